package netsim

import (
	"errors"
	"testing"
	"time"

	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/sim"
)

func TestEveryModeSeesWhatWaitsInAPausedWorld(t *testing.T) {
	w := newWorld(t, 1, stir, nil)
	for _, mode := range []wire.Mode{wire.Thin, wire.Hybrid, wire.Fat} {
		w.join(mode, 10*ms, 0)
	}
	w.settle()
	w.clients[0].submit(add(7))
	w.run(time.Second)
	for _, c := range w.clients {
		if waiting := c.Waiting(); len(waiting) != 1 || waiting[0].Args[0] != 7 {
			t.Errorf("%s sees %v waiting", c.name, waiting)
		}
	}
	w.step(1)
	w.settle()
	for _, c := range w.clients {
		if waiting := c.Waiting(); len(waiting) > 0 {
			t.Errorf("after the step %s sees %v waiting", c.name, waiting)
		}
	}
}

func TestNoClientPassesTheEndOfAWorld(t *testing.T) {
	type state struct{ N int }
	brief := sim.Define(sim.Definition[struct{}, state]{
		Name: "brief", Inputs: []sim.InputKind{{Name: "add", Args: []string{"id"}}},
		Step: func(*sim.Context[struct{}], *state) error { return nil },
		Done: func(c *sim.Context[struct{}], _ *state) bool { return c.Step >= 3 },
	})
	w := newWorld(t, 1, brief, nil)
	thin, fat := w.join(wire.Thin, ms, 0), w.join(wire.Fat, ms, 0)
	w.hub.Paced(30) // The fat client's clock runs on, and the server is slow.
	w.flush()
	if w.run(time.Second); fat.View().Step != 3 {
		t.Errorf("the fat client guessed its way to step %d", fat.View().Step)
	}
	w.step(3)
	w.settle()
	ticket := thin.submit(add(1))
	if w.run(time.Second); !thin.View().About.Done || !errors.Is(ticket.Err, sim.ErrRefused) {
		t.Errorf("the thin client sees %+v, and its input gave %v", thin.View().About, ticket.Err)
	}
}
