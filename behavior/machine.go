package behavior

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/retick/retick/internal/core/suggest"
)

// State is a named list of behaviours, and where it leads.
type State[A any] struct {
	Name string
	Do   []Behavior[A]
	// Then names the state that follows the end of the list, and Else the one that follows a
	// failure. If either is empty, this state starts again.
	Then, Else string
}

// Place is how far an agent has got. The zero value is the start of a machine's first state.
type Place struct {
	// State and Behavior are positions in the lists that the machine was given.
	State, Behavior int32
	// Steps counts how often the current behaviour has answered Running.
	Steps int64
}

// Machine is a set of states. It is safe for concurrent use, so declare one for the whole package.
type Machine[A any] struct {
	names  []string
	states []linked[A]
}

type linked[A any] struct {
	list         []Behavior[A]
	done, failed Place
}

// New returns a machine. It panics, naming the state, if one is empty, repeated or leads nowhere.
// Places refer to the states' order, so a change to it is a new revision of the model.
func New[A any](states ...State[A]) *Machine[A] {
	if len(states) == 0 {
		panic("behavior: a machine needs a state")
	}
	m := &Machine[A]{}
	for _, s := range states {
		switch {
		case s.Name == "" || slices.Contains(m.names, s.Name):
			panic(fmt.Sprintf("behavior: state %q needs a name of its own", s.Name))
		case len(s.Do) == 0 || slices.ContainsFunc(s.Do, func(b Behavior[A]) bool { return b.run == nil }):
			panic(fmt.Sprintf("behavior: state %q has no behaviours, or one that is not yet set", s.Name))
		}
		m.names = append(m.names, s.Name)
	}
	for _, s := range states {
		m.states = append(m.states, linked[A]{slices.Clone(s.Do), m.Start(cmp.Or(s.Then, s.Name)), m.Start(cmp.Or(s.Else, s.Name))})
	}
	return m
}

// Start returns the place at the top of a state's list. It panics if there is no such state.
func (m *Machine[A]) Start(state string) Place {
	i := slices.Index(m.names, state)
	if i < 0 {
		panic(fmt.Sprintf("behavior: no state is named %q%s", state, suggest.Hint(state, m.names)))
	}
	return Place{State: int32(i)}
}

// Step runs the behaviour at p once, and returns the agent's place for the next step.
func (m *Machine[A]) Step(p Place, agent A) Place {
	s := &m.states[p.State]
	b := &s.list[p.Behavior]
	status := b.run(agent)
	if p.Steps++; status == Running && b.expiry != nil {
		status = b.expiry(agent, p.Steps)
	}
	switch {
	case status == Running:
		return p
	case status != Done:
		return s.failed
	case int(p.Behavior) == len(s.list)-1:
		return s.done
	}
	return Place{State: p.State, Behavior: p.Behavior + 1}
}

// Names returns the names of the state and the behaviour at p.
func (m *Machine[A]) Names(p Place) (state, behavior string) {
	return m.names[p.State], m.states[p.State].list[p.Behavior].name
}

// Check returns an error if p is no place in this machine. Call it on a state that was loaded.
func (m *Machine[A]) Check(p Place) error {
	if uint(p.State) >= uint(len(m.states)) || uint(p.Behavior) >= uint(len(m.states[p.State].list)) || p.Steps < 0 {
		return fmt.Errorf("there is no step %d of behaviour %d in state %d", p.Steps, p.Behavior, p.State)
	}
	return nil
}
