package timeline

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/retick/retick/internal/history/recording"
	"github.com/retick/retick/sim"
)

// OpenKeyframes is [Open] for a recording whose model has changed, and so cannot be replayed.
//
// A seek gives any step's logged hash, inputs and keys, but its state only where [Timeline.Reachable]
// says so. Elsewhere the world has no metrics and no tables. Columns for fields that the model has
// gained are left out, and so are the metrics if there is such a field. The timeline takes no new step.
func OpenKeyframes(path string, models []sim.Model, opts Options) (*Timeline, error) {
	store, err := recording.Open(path, false, opts.MaxMemory)
	if err != nil {
		return nil, err
	}
	t, err := salvage(store, models, opts)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), store.Close())
	}
	return t, nil
}

func salvage(store *recording.Store, models []sim.Model, opts Options) (*Timeline, error) {
	meta := store.Meta()
	model, err := pickModel(meta, models)
	if err != nil {
		i := slices.IndexFunc(models, func(m sim.Model) bool { return m.Describe().Name == meta.Model })
		if i < 0 {
			return nil, changedError{err}
		}
		model = models[i]
	}
	h := historyOf(store, model, opts)
	h.disagreement = fmt.Errorf("%w, so this recording can only be looked at", ErrModelChanged)
	maps.DeleteFunc(h.config.Values, func(key, _ string) bool {
		_, err := h.desc.Param(key)
		return err != nil
	})
	h.salvaged = new(salvagedWorld)
	t := &Timeline{history: h, world: h.salvaged, branch: store.Branches()[0]}
	snapshot, hash, err := store.Keyframe(t.branch, t.First())
	if err != nil {
		return nil, err
	}
	h.firstHash = hash
	c, err := h.newCursor()
	if err == nil {
		h.salvaged.world = c.world
		err = t.loadSalvaged(snapshot)
	}
	if h.cursors = []*Timeline{t}; err != nil {
		h.salvaged.world = nil
		h.warn("this build cannot read the recording's states: %v", err)
	} else if missing := h.salvaged.missing; len(missing) > 0 {
		h.warn("the recording has no values for %.400s, so their columns and the metrics are left out", strings.Join(missing, ", "))
	}
	return t, t.seekSalvaged(t.branch, t.First())
}

// Reachable reports whether a seek gives the state of a logged step of the cursor's branch. It always
// does, except after [OpenKeyframes].
func (t *Timeline) Reachable(step int64) bool { return t.reachable(t.branch, step) }

func (h *history) reachable(b *recording.Branch, step int64) bool {
	return h.salvaged == nil || h.salvaged.world != nil && h.store.KeyframeBefore(b, step) == step
}

func (t *Timeline) seekSalvaged(b *recording.Branch, step int64) error {
	if err := t.checkLogged(b, step); err != nil {
		return err
	}
	hash, err := t.hashAt(b, step)
	if err != nil {
		return err
	}
	t.branch, t.step, t.target, t.hash, t.hashed = b, step, step, hash, true
	if t.salvaged.shown = false; !t.reachable(b, step) {
		return nil
	}
	snapshot, _, err := t.store.Keyframe(b, step)
	if err != nil {
		return err
	}
	return t.loadSalvaged(snapshot)
}

func (h *history) loadSalvaged(snapshot []byte) (err error) {
	defer contain(&err)
	w := h.salvaged
	if w.missing, err = h.plan.Salvage(w.world.State(), snapshot); err == nil {
		err = w.world.Restored()
	}
	w.shown = err == nil
	return err
}

// loggedValues returns the keys that inputs have set before the current step.
func (t *Timeline) loggedValues() map[string]string {
	values := map[string]string{}
	steps, err := t.InputSteps(t.First(), t.step)
	for _, step := range steps {
		inputs, stepErr := t.Inputs(step)
		for _, in := range inputs {
			if in.Kind == sim.SetKind {
				values[in.Key] = in.Value
			}
		}
		err = errors.Join(err, stepErr)
	}
	if err != nil {
		t.warn("some changes of keys could not be read: %.400v", err)
	}
	return values
}

// salvagedWorld shows what a keyframe of an older model holds, and nothing that it would have to make up.
type salvagedWorld struct {
	world   sim.World // nil if no keyframe can be read
	shown   bool      // it holds the state of the current step
	missing []string  // fields
}

func (w *salvagedWorld) Step([]sim.Input) error { return ErrModelChanged }
func (w *salvagedWorld) Restored() error        { return ErrModelChanged }
func (w *salvagedWorld) Draw(*sim.Frame)        {}

func (w *salvagedWorld) State() any {
	if w.world == nil {
		return new(struct{})
	}
	return w.world.State()
}

func (w *salvagedWorld) Metrics(m *sim.Metrics) {
	if w.shown && len(w.missing) == 0 {
		w.world.Metrics(m)
	}
}

func (w *salvagedWorld) Tabulate(table string, rows *sim.Rows) {
	if t, ok := w.world.(sim.Tabulator); ok && w.shown {
		t.Tabulate(table, rows)
		rows.Columns = slices.DeleteFunc(rows.Columns, w.madeUp)
	}
}

// madeUp reports whether a column is named after a missing field, or after a part of one.
func (w *salvagedWorld) madeUp(c sim.Column) bool {
	return slices.ContainsFunc(w.missing, func(field string) bool {
		if _, inner, nested := strings.Cut(field, "."); nested {
			field = inner
		}
		field = strings.ReplaceAll(field, ".", "_")
		whole := c.Name
		if part := strings.LastIndexByte(whole, '_'); part > 0 && strings.Trim(whole[part+1:], "xyz0123456789") == "" {
			whole = whole[:part]
		}
		return slices.ContainsFunc([]string{c.Name, whole}, func(name string) bool { return field == name || strings.HasSuffix(field, "_"+name) })
	})
}

func (w *salvagedWorld) Tables() []string {
	if lister, ok := w.world.(sim.TableLister); ok && w.shown {
		return lister.Tables()
	}
	return nil
}

func (w *salvagedWorld) StepSeconds() float64 {
	if timed, ok := w.world.(sim.Timed); ok {
		return timed.StepSeconds()
	}
	return 1
}
