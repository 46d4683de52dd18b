package grid

import (
	"fmt"

	"github.com/retick/retick/sim"
)

type observer[P, C, E, G any] struct{ before, after func(*View[P, C, E, G]) }

// Observe adds middleware to one world that only watches, and so cannot change a hash. In each step
// that is not refused, before sees the old state and after the new. Either may be nil.
// It fails unless the world is of a grid model with these types.
func Observe[P, C, E, G any](of sim.World, before, after func(v *View[P, C, E, G])) error {
	w, err := worldOf[P, C, E, G](of)
	if err == nil {
		w.observers = append(w.observers, observer[P, C, E, G]{before, after})
	}
	return err
}

// Read calls read once with a view of a world as it is now, for tests and analysis.
// It fails unless the world is of a grid model with these types.
func Read[P, C, E, G any](of sim.World, read func(v *View[P, C, E, G])) error {
	w, err := worldOf[P, C, E, G](of)
	if err == nil {
		read(w.read())
	}
	return err
}

func worldOf[P, C, E, G any](of sim.World) (*world[P, C, E, G], error) {
	if root, ok := of.State().(interface{ Own() any }); ok {
		if w, ok := root.Own().(*world[P, C, E, G]); ok {
			return w, nil
		}
	}
	return nil, fmt.Errorf("the world has no %T", View[P, C, E, G]{})
}

func (w *world[P, C, E, G]) notifyBefore() {
	for _, o := range w.observers {
		if o.before != nil {
			o.before(w.read())
		}
	}
}

func (w *world[P, C, E, G]) notifyAfter() {
	for _, o := range w.observers {
		if o.after != nil {
			o.after(w.read())
		}
	}
}
