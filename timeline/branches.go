package timeline

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/history/recording"
	"github.com/retick/retick/sim"
)

// Main is the name of a timeline's first branch.
const Main = recording.Main

// Branch describes one line of history.
type Branch struct {
	Name string `json:"name"`
	// Parent is empty for the first branch.
	Parent string `json:"parent,omitempty"`
	// Start is the last step that the branch shares with its parent, and End its last step so far.
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// Branch describes the branch that the cursor is on.
func (t *Timeline) Branch() Branch { return t.describe(t.branch) }

// Branches describes all the branches, oldest first.
func (t *Timeline) Branches() []Branch {
	var all []Branch
	for _, b := range t.store.Branches() {
		all = append(all, t.describe(b))
	}
	return all
}

func (t *Timeline) describe(b *recording.Branch) Branch {
	d := Branch{Name: b.Name, Start: b.Start, End: b.End}
	if b.Parent != nil {
		d.Parent = b.Parent.Name
	}
	if t.opts.NoHistory {
		d.End = t.step
	}
	return d
}

func (h *history) find(name string) (*recording.Branch, error) {
	if b := h.store.Find(name); b != nil {
		return b, nil
	}
	var names []string
	for _, b := range h.store.Branches() {
		names = append(names, b.Name)
	}
	return nil, fmt.Errorf("there is no branch %.80q, only %.400s", name, strings.Join(names, ", "))
}

// ForkOptions say how a branch differs from its parent.
type ForkOptions struct {
	// DropInputs leaves the parent's later inputs behind.
	DropInputs bool
	// DropActions leaves behind only those of an outside controller, which answered other states.
	DropActions bool
	// ReplayActions keeps those whatever the states, in spite of [Options.GuardActions].
	ReplayActions bool
}

// Fork starts a branch at the current step and moves the cursor to it. An empty name picks one.
//
// As the branch grows it inherits its parent's later inputs, apart from changes to keys that it has
// set itself, and an outside controller's inputs at steps where it is given its own.
// [Options.GuardActions] makes that rule stricter.
func (t *Timeline) Fork(name string, opts ForkOptions) error {
	if err := errors.Join(t.needHistory(), t.store.Err()); err != nil {
		return err
	}
	if err := t.admitNew(context.Background()); err != nil {
		return err
	}
	if name == "" {
		name = t.freeName()
	}
	inherit := recording.InheritAll
	switch {
	case opts.DropInputs:
		inherit = 0
	case opts.DropActions:
		inherit &^= recording.InheritActions
	case opts.ReplayActions:
		inherit |= recording.InheritStaleActions
	}
	b, err := t.store.Fork(name, t.branch, t.step, inherit)
	if err != nil {
		return err
	}
	t.branch, t.target = b, t.step
	if t.spoiled == nil && t.step > t.First() { // Whoever forks will be back here.
		t.keepKeyframe()
	}
	return nil
}

// nextBranch returns the branch that a new input in the past would start. It is not in the history yet.
func (t *Timeline) nextBranch() *recording.Branch {
	inherit := recording.InheritAll | t.branch.Inherit&recording.InheritStaleActions
	return &recording.Branch{Name: t.freeName(), Parent: t.branch, Start: t.step, End: t.step, Inherit: inherit}
}

func (h *history) freeName() string {
	const prefix = "branch-"
	n := 1
	for _, b := range h.store.Branches() {
		if strings.HasPrefix(b.Name, prefix) {
			n++
		}
	}
	for ; ; n++ {
		if name := prefix + strconv.Itoa(n); h.store.Find(name) == nil {
			return name
		}
	}
}

// Reseed returns the inputs that give each of a model's seeds a new value.
func Reseed(model sim.Model, seed int64) []sim.Input {
	var inputs []sim.Input
	for _, p := range model.Describe().Params {
		if p.Seed && p.Live {
			inputs = append(inputs, sim.Set(p.Key, strconv.FormatInt(seed, 10)))
		}
	}
	return inputs
}

// Rollback goes back to a step and forgets the branch's future, so that a wrong guess is replaced
// and makes no branch. It is refused if a file, another branch or another cursor holds that future.
func (t *Timeline) Rollback(step int64) error {
	if err := t.checkRollback(step); err != nil {
		return err
	}
	t.target = step
	t.trail.dropAfter(t.branch, step)
	have := t.step
	if have > step || t.spoiled != nil {
		have = -1
	}
	if err := t.approach(t.branch, step, have); err != nil {
		return err
	}
	if err := t.replay(context.Background(), step, 0, nil); err != nil {
		return err
	}
	if err := t.store.Truncate(t.branch, step); err != nil {
		return err
	}
	t.keyframes.dropAfter(t.branch, step)
	delete(t.changes, t.branch)
	for _, c := range t.cursors {
		c.trail.dropAfter(c.branch, step)
	}
	// The next wrong guess will be a little after this one.
	t.trail.stack = t.trail.stack[:0]
	t.trail.push(t)
	return nil
}

func (t *Timeline) checkRollback(step int64) error {
	switch b := t.branch; {
	case t.opts.NoHistory:
		return ErrNoHistory
	case t.salvaged != nil:
		return t.disagreement
	case t.store.Recording():
		return errors.New("a timeline that is being recorded cannot roll back; fork it")
	case step < b.Start || step > b.End:
		return fmt.Errorf("cannot roll back to step %d: branch %q has steps %d to %d", step, b.Name, b.Start, b.End)
	}
	for _, b := range t.store.Branches() {
		if b.Parent == t.branch && b.Start > step {
			return fmt.Errorf("cannot roll back to step %d: branch %q starts after it", step, b.Name)
		}
	}
	for _, c := range t.cursors {
		if c != t && c.branch == t.branch && c.step > step {
			return fmt.Errorf("cannot roll back to step %d: another cursor is at step %d", step, c.step)
		}
	}
	return nil
}
