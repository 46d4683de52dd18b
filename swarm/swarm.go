// Package swarm is agents that fly in a box, collide, run down their batteries, fail, and talk over
// a radio with a range, a bandwidth, a delay, a loss rate and an energy cost.
//
// [Model] has the built-in controllers, and [Define] makes the same model around one of your own.
// A controller sees only an [Agent]: its own state, what the radio delivered, and what it senses.
// Either model also takes inputs from outside, such as "actions" and "messages", and offers tables, such as "agents" and "peers".
//
// The package touches no clock, file or network.
package swarm

import (
	"cmp"
	"maps"
	"reflect"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/internal/kit/mt19937"
	"github.com/retick/retick/internal/kit/radio"
	"github.com/retick/retick/internal/kit/swarmview"
	"github.com/retick/retick/sim"
)

// revision counts the changes to the engine's results.
const revision = 1

// Model is the swarm with its built-in controllers.
var Model = define(
	Controller[gains, struct{}]{Name: "swarm", Summary: "Agents that fly, collide, fail and coordinate over a physical radio"}, revision,
	randomRule[gains, struct{}](), rule[gains, struct{}]{name: "none"}, flocking, rendezvous, vicsek, consensus,
)

// Define returns a swarm model steered by c. The key "controller" may also choose none or random.
// Like [sim.Define], it panics if P or M is not plain data.
func Define[P, M any](c Controller[P, M]) sim.Model {
	if c.Decide == nil || c.Name == "none" || c.Name == "random" || c.MessageSize < 0 {
		panic("swarm.Define: a controller needs a Decide function and a Name of its own")
	}
	own := rule[P, M]{name: c.Name, messageSize: c.MessageSize, value: true, looks: true, lazy: c.LazyPeers, sums: c.LazyPeers, senses: true, init: c.Init, decide: c.Decide}
	// A change to either the engine or the controller must change the sum.
	return define(c, revision-1+cmp.Or(c.Revision, 1), own, rule[P, M]{name: "none"}, randomRule[P, M]())
}

// keys is a swarm's params and its controllers'.
type keys[P any] struct {
	params
	Own P `group:"controller"`
}

// core is the state that every swarm has, with agents in ID order.
type core struct {
	radio.Agents `sim:",inline"`
	Energy       []float64 `sim:",agents,fixed"`
	Value        []float64 `sim:",agents"`
	Collisions   int64     `sim:"collisions_last_step"`
	RNG          mt19937.State
	Radio        radio.State
	Flips        int64     `sim:"seu_flips_total,optional"`
	Pairings     []pairing `sim:",optional"`
	Arrays       []array   `sim:",optional"`
}

type memories[M any] struct {
	Memory []M `sim:",agents,fixed"`
}

type saved[M any] struct {
	core        `sim:",inline"`
	memories[M] `sim:",inline"`
	engine      *engine `sim:"-"`
}

// Direct serves [swarmview.Of].
func (s *saved[M]) Direct() swarmview.Swarm { return direct{s.engine} }

// define makes the model that d names, whose key "controller" chooses among the rules.
func define[P, M any](d Controller[P, M], revision int, rules ...rule[P, M]) sim.Model {
	type context = sim.Context[keys[P]]
	controllers := new(roster)
	for _, r := range rules {
		controllers.names, controllers.needs = append(controllers.names, r.name), append(controllers.needs, r.needs())
	}
	own := map[string]bool{}
	for _, f := range state.ParamFields(reflect.TypeFor[struct{ Own P }]()) {
		own[f.Key] = true
	}
	// setupOf counts the keys that the controller's defaults set as set, and leaves out its own.
	setupOf := func(c *context) (setup, error) {
		config := c.Config()
		if len(d.Defaults) > 0 || hasAny(config.Values, own) {
			config.Values = make(map[string]string)
			maps.Copy(config.Values, d.Defaults)
			maps.Copy(config.Values, c.Config().Values)
			maps.DeleteFunc(config.Values, func(key, _ string) bool { return own[key] })
		}
		return newSetup(&c.Params.params, config, c.Cells(), controllers)
	}
	_, builtIn := any((*P)(nil)).(*gains)
	memoryPlan, _ := state.PlanOf((*memories[M])(nil)) // sim.Define reports any fault in M.
	def := sim.Definition[keys[P], saved[M]]{
		Name: d.Name, Summary: d.Summary, Revision: revision, Inputs: inputKinds,
		EditParam: func(p *sim.Param) {
			p.Default = cmp.Or(d.Defaults[p.Key], p.Default)
			if builtIn || !own[p.Key] {
				editParam(p, controllers.names)
			}
		},
		Check: func(c *context) error {
			_, err := setupOf(c)
			return err
		},
		Memory: func(c *context) (int64, []string) {
			s, _ := setupOf(c) // Check has passed it, here and below.
			return s.estimate()
		},
		Init: func(c *context, s *saved[M]) error {
			first, _ := setupOf(c)
			s.engine = newEngine(c, first, controllers, &c.Step, &c.Seed, &s.core)
			s.Memory = make([]M, first.n)
			for _, r := range rules {
				s.engine.pilots = append(s.engine.pilots, r.bind(&c.Params.Own, &s.memories))
			}
			if g, ok := any(&c.Params.Own).(*gains); ok && !isSet(c.Config(), "ctl_spacing") {
				g.Spacing = float64(0.4 * cmp.Or(c.Params.CommRange, first.reach))
			}
			return s.engine.spawn()
		},
		Step: func(c *context, s *saved[M]) error { return s.engine.advance(c.Inputs) },
		Restored: func(_ *context, s *saved[M]) error {
			if len(s.Memory) != s.engine.n {
				return errCount
			}
			return s.engine.restored()
		},
		Metrics: func(c *context, s *saved[M], m *sim.Metrics) {
			first := len(*m)
			if s.engine.metrics(m); d.Metrics != nil {
				var added sim.Metrics
				d.Metrics(&c.Params.Own, s.everyone(), &added)
				*m = append((*m)[:first], overlay((*m)[first:], added)...)
			}
		},
		Draw: func(c *context, s *saved[M], f *sim.Frame) {
			var colorOf func(id int) sim.Color
			if d.Color != nil {
				a := new(Agent)
				colorOf = func(id int) sim.Color { return d.Color(&c.Params.Own, s.engine.portray(a, id), &s.Memory[id]) }
			}
			s.engine.draw(f, colorOf, d.Legend)
		},
		DrawAgent: func(_ *context, s *saved[M], id int64, f *sim.Frame) { s.engine.inspect(id, f) },
		Warnings:  func(_ *context, s *saved[M]) []string { return s.engine.warnings() },
		Tabulate: func(_ *context, s *saved[M], table string, rows *sim.Rows) {
			s.engine.tabulate(table, rows, func() { memoryPlan.AgentColumns(&s.memories, rows) })
		},
		Tables:      func(_ *context, s *saved[M]) []string { return s.engine.tables() },
		StepSeconds: func(c *context) float64 { return c.Params.DT },
	}
	if d.Done != nil {
		def.Done = func(c *context, s *saved[M]) bool { return d.Done(&c.Params.Own, s.everyone()) }
	}
	model := sim.Define(def)
	if _, err := model.Describe().Resolve(d.Defaults); err != nil {
		panic("swarm.Define: Defaults: " + err.Error())
	}
	return model
}

func hasAny(values map[string]string, keys map[string]bool) bool {
	for key := range values {
		if keys[key] {
			return true
		}
	}
	return false
}

// flatten drops z in a world of two dimensions.
func flatten(v dmath.Vec3, dims int) dmath.Vec3 {
	if dims == 2 {
		v.Z = 0
	}
	return v
}
