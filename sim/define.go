package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"

	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/core/state"
)

// Definition is a model as functions over a params struct P and a state struct S.
// Only Name and Step are required.
//
// Each field of P is a config key: a bool, int, int64, float64, string or [File], or a struct of
// more keys. These tags describe it:
//
//	key:"comm_range"     the key, if not the field's name in snake case
//	default:"10"         otherwise zero, or the first choice
//	unset:"the bound"    in place of a default: words for what Init derives
//	min:"0" max:"1"      an inclusive range; above:"0" is an exclusive lower bound
//	choices:"a,b"        all that a string may be
//	unit:"m" help:"…"    for people
//	live:"true"          it may change during a run, and is part of the state
//	seed:"true"          it is a further seed, beside the key "seed" that every model gets
//	columns:"a|x,b"      the file is a table with these columns, each with any short names; "a:text" holds text
//	blanks:"true"        the table may have empty cells
//	picture:"true"       the file may be a PNG or a PGM instead
//	optional:"true"      while unset, it changes no hash: give it to a key that a model gains later
//	group:"radio"        a heading for lists of keys
//	needs:"a,b=c"        it does nothing unless a is on and b is c; see [Param.Needs]
//
// The last three may also stand on a struct of keys, for all of them.
//
// S is plain data: numbers, bools, strings, arrays, slices and structs, exported or not, and
// [Table] and [Ring]. Fields are stored by name in snake case. The tag sim:"name" keeps an old name,
// sim:",agents" marks a slice indexed by agent ID, and sim:"-" marks a cache of any type, which is
// not saved and which Restored rebuilds. No two slices in S may share memory.
//
// A field tagged sim:",optional" is left out of recordings and hashes while it is zero, or an empty
// slice, and is zero in a recording that lacks it. So a model can gain one and keep its recordings.
type Definition[P, S any] struct {
	Name    string
	Summary string
	// Revision is 1 unless set. Raise it when the same config and inputs would give other hashes.
	Revision int
	Inputs   []InputKind
	// EditParam adjusts a key's description where a tag cannot say it.
	EditParam func(*Param)

	// Check tests the keys against each other, before Init and after any change. Use [BadKey].
	Check func(c *Context[P]) error
	// Memory estimates a world's bytes, before Init, and names the keys that lower them.
	Memory func(c *Context[P]) (bytes int64, keys []string)
	// Init makes state 0.
	Init func(c *Context[P], s *S) error
	// Step makes the next state. It may [Refuse] its inputs before it has changed anything.
	Step func(c *Context[P], s *S) error
	// Restored validates a state that was loaded, and rebuilds its caches.
	Restored func(c *Context[P], s *S) error

	// The rest only read the state.
	Metrics   func(c *Context[P], s *S, m *Metrics)
	Draw      func(c *Context[P], s *S, f *Frame)
	DrawAgent func(c *Context[P], s *S, id int64, f *Frame)
	Warnings  func(c *Context[P], s *S) []string
	// Tabulate offers columns. Unless it offers agent_id, the table "agents" also gets a column for
	// each field of the first Table or slice of agents in S, and any other is a table by its own name.
	Tabulate func(c *Context[P], s *S, table string, rows *Rows)
	// Tables names the further tables that Tabulate offers, for lists.
	Tables func(c *Context[P], s *S) []string
	// Done reports that the run has come to its end, and that runners should step no further.
	Done func(c *Context[P], s *S) bool
	// StepSeconds is the time that a step stands for.
	StepSeconds func(c *Context[P]) float64
}

// Define returns the model. It panics, naming the field, if P or S is not as [Definition] describes.
func Define[P, S any](def Definition[P, S]) Model {
	m, err := newModel(def)
	if err != nil {
		panic(fmt.Sprintf("sim.Define(%q): %v", def.Name, err))
	}
	return m
}

type model[P, S any] struct {
	def  Definition[P, S]
	desc Description
	keys keys // rooted at a Context
	plan *state.Plan
}

func newModel[P, S any](def Definition[P, S]) (*model[P, S], error) {
	if def.Name == "" || def.Step == nil {
		return nil, errors.New("a Name and a Step are required")
	}
	context := reflect.TypeFor[Context[P]]()
	params, _ := context.FieldByName("Params")
	seed, _ := context.FieldByName("Seed")
	m := &model[P, S]{def: def, keys: keys{fields: map[string][]int{"seed": seed.Index}}}
	if err := m.keys.add(params.Type, params.Index); err != nil {
		return nil, err
	}
	m.keys.params = append(m.keys.params, Param{
		Key: "seed", Type: IntParam, Help: "seeds the random draws", Min: new(float64), Live: true, Seed: true,
	})
	if def.EditParam != nil {
		for i := range m.keys.params {
			def.EditParam(&m.keys.params[i])
		}
	}
	if err := m.keys.settleDefaults(); err != nil {
		return nil, err
	}
	m.desc = Description{
		Name: def.Name, Summary: def.Summary, Revision: cmp.Or(def.Revision, 1),
		Params: m.keys.params, Inputs: append([]InputKind{}, def.Inputs...),
	}
	var err error
	m.plan, err = state.PlanOf((*saved[P, S])(nil))
	return m, err
}

func (m *model[P, S]) Describe() Description { return m.desc }

// configure fills c from a config, and checks it.
func (m *model[P, S]) configure(c *Context[P], config Config) error {
	values, err := m.desc.Resolve(config.Values)
	if err != nil {
		return err
	}
	config.Values = maps.Clone(config.Values)
	c.config, c.team = config, parallel.NewTeam(config.Workers)
	root := reflect.ValueOf(c).Elem()
	for _, f := range m.keys.hidden {
		f.SetDefault(root.FieldByIndex(f.Index))
	}
	for key, value := range values {
		if m.keys.fields[key] == nil {
			c.set(&m.keys, key, value)
		}
	}
	for _, p := range m.desc.Params {
		value, set := values[p.Key]
		if !set {
			value = p.Default
		}
		file, given := config.Files[p.Key]
		switch {
		case p.Type != TextParam && p.Type != TableParam:
			c.set(&m.keys, p.Key, value)
		case given:
			file.Name = cmp.Or(file.Name, value, p.Key)
			root.FieldByIndex(m.keys.fields[p.Key]).Set(reflect.ValueOf(file))
		case value != "":
			return BadKey(p.Key, "the contents of %.80q were not given", value)
		}
	}
	return m.check(c)
}

func (m *model[P, S]) check(c *Context[P]) error {
	if m.def.Check == nil {
		return nil
	}
	return m.def.Check(c)
}

func (m *model[P, S]) EstimateMemory(config Config) (int64, error) {
	var c Context[P]
	if err := m.configure(&c, config); err != nil || m.def.Memory == nil {
		return 0, err
	}
	if config.Reserve != nil {
		return m.reserve(&c)
	}
	bytes, _ := m.def.Memory(&c)
	return bytes, nil
}

// reserve estimates a world's bytes, and checks that it may have them.
func (m *model[P, S]) reserve(c *Context[P]) (int64, error) {
	bytes, keys := m.def.Memory(c)
	if len(keys) == 0 {
		keys = []string{"its size"}
	}
	return bytes, c.CheckMemory(bytes, keys[0], keys[1:]...)
}

func (m *model[P, S]) New(config Config) (World, error) {
	w := &world[P, S]{model: m}
	c := &w.saved.context
	if err := m.configure(c, config); err != nil {
		return nil, err
	}
	if m.def.Memory != nil {
		if _, err := m.reserve(c); err != nil {
			return nil, err
		}
	}
	if m.def.Init != nil {
		if err := m.def.Init(c, &w.saved.state); err != nil {
			return nil, err
		}
	}
	return w, nil
}
