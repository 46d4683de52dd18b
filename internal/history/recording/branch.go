package recording

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/retick/retick/sim"
)

// Main is the name of the first branch.
const Main = "main"

// Inherit says which of its parent's inputs a branch takes as it grows.
type Inherit uint32

// Actions are inherited only beside the other inputs.
const (
	InheritActions Inherit = 2
	InheritAll     Inherit = 3
	// InheritStaleActions says that the user asked for the actions even where the states differ.
	InheritStaleActions Inherit = 4
)

// Branch is one line of history. Its exported fields are the store's to change.
type Branch struct {
	Name   string
	Parent *Branch // nil for the first
	// Start is the last state that it shares with its parent, and End its last state.
	Start, End int64
	Inherit    Inherit
	// Planned holds inputs for steps that it has yet to take.
	Planned map[int64][]sim.Input

	id        uint32
	unsaved   bool    // its chunk has yet to be queued
	spans     []entry // its written steps, in order
	keyframes []entry // in order of step
	tail      block   // its steps that are in no chunk yet
}

// Owner returns the branch that made the state of that step: b or one of its ancestors.
func (b *Branch) Owner(step int64) *Branch {
	for b.Parent != nil && step <= b.Start {
		b = b.Parent
	}
	return b
}

// Branches returns the branches, oldest first.
func (s *Store) Branches() []*Branch { return s.branches }

// Find returns the branch of that name, or nil.
func (s *Store) Find(name string) *Branch {
	if i := slices.IndexFunc(s.branches, func(b *Branch) bool { return b.Name == name }); i >= 0 {
		return s.branches[i]
	}
	return nil
}

// CheckName refuses a name that FILE@NAME or a URL could not hold as it is.
func CheckName(name string) error {
	const longest = 64
	odd := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) && !strings.ContainsRune("-_.=+", r)
	}
	if name == "" || len(name) > longest || strings.ContainsFunc(name, odd) {
		return fmt.Errorf("%.80q cannot name a branch; use 1 to %d letters, digits and - _ . = +", name, longest)
	}
	return nil
}

// CheckFork returns the error that Fork would give for that name.
func (s *Store) CheckFork(name string) error {
	switch {
	case s.Find(name) != nil:
		return fmt.Errorf("there is a branch named %q already", name)
	case len(s.branches) == MaxBranches:
		return fmt.Errorf("a timeline can have at most %d branches", MaxBranches)
	}
	return CheckName(name)
}

// Fork adds a branch that shares its parent's states up to that step.
func (s *Store) Fork(name string, parent *Branch, step int64, inherit Inherit) (*Branch, error) {
	if err := s.CheckFork(name); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.saveSignature()
	s.seal(parent.Owner(step)) // A file cut anywhere must hold the step that a branch starts from.
	b := s.addBranch(name, parent, step, inherit)
	b.unsaved, s.unsaved = true, true
	return b, nil
}

func (s *Store) addBranch(name string, parent *Branch, step int64, inherit Inherit) *Branch {
	b := &Branch{Name: name, Parent: parent, Start: step, End: step, Inherit: inherit, id: uint32(len(s.branches))}
	b.tail.first = step
	s.branches = append(s.branches, b)
	return b
}

// Plan adds inputs for steps that b has yet to take. It keeps the slices.
func (s *Store) Plan(b *Branch, inputs map[int64][]sim.Input) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b.Planned == nil {
		b.Planned = map[int64][]sim.Input{}
	}
	for step, list := range inputs {
		b.Planned[step] = append(slices.Clip(b.Planned[step]), list...)
	}
	b.unsaved, s.unsaved = true, true
}

// saveBranches queues the chunk of each branch that is new or has a new plan. Putting that off
// until a step follows means that no file holds a fork without the changes that it was made for.
func (s *Store) saveBranches() {
	if !s.unsaved {
		return
	}
	s.unsaved = false
	for _, b := range s.branches {
		if b.unsaved {
			b.unsaved = false
			s.enqueue(header{kind: kindBranch, branch: b.id, step: b.Start}, b.payload())
		}
	}
}

func (b *Branch) payload() []byte {
	var parent uint32
	if b.Parent != nil {
		parent = b.Parent.id
	}
	dst := le.AppendUint32(le.AppendUint32(appendText(nil, b.Name), parent), uint32(b.Inherit))
	for _, step := range slices.Sorted(maps.Keys(b.Planned)) {
		if step >= b.tail.first {
			dst = appendInputs(le.AppendUint64(dst, uint64(step)), Inputs{List: b.Planned[step]})
		}
	}
	return dst
}

func (s *Store) parseBranch(e entry, payload []byte) error {
	in := scanner{rest: payload}
	name, parent, inherit := in.text(), in.number(4), Inherit(in.number(4))
	planned := map[int64][]sim.Input{}
	for len(in.rest) > 0 {
		step := int64(in.number(8))
		planned[step] = in.inputs(true).List
	}
	switch count := uint32(len(s.branches)); {
	case in.err != nil:
		return in.err
	case e.branch < count:
	case e.branch == 0 && name == Main:
		s.addBranch(name, nil, e.step, 0)
	case e.branch > count || parent >= uint64(count):
		return errors.New("its parent is missing")
	case e.step < s.branches[0].Start || e.step > s.branches[parent].End:
		return errors.New("it starts outside its parent")
	default:
		if err := s.CheckFork(name); err != nil {
			return err
		}
		s.addBranch(name, s.branches[parent], e.step, inherit)
	}
	s.branches[e.branch].Planned = planned
	return nil
}
