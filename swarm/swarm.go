// Package swarm is agents that fly in a box, collide, run down their batteries, fail, and talk over
// a radio with a range, a bandwidth, a delay, a loss rate and an energy cost.
//
// [Model] has the built-in controllers, and [Define] makes the same model around one of your own.
// A controller sees only an [Agent]: its own state, and what the radio delivered. Either model also
// takes the inputs "actions" and "messages" from outside, and offers the tables "agents" and "peers".
//
// The package touches no clock, file or network.
package swarm

import (
	"cmp"
	"maps"
	"math"
	"slices"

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
	"swarm", "Agents that fly, collide, fail and coordinate over a physical radio", revision, nil,
	randomRule[gains, struct{}](), rule[gains, struct{}]{name: "none"}, flocking, rendezvous, vicsek, consensus,
)

// Define returns a swarm model steered by c. The key "controller" may also choose none or random.
// Like [sim.Define], it panics if P or M is not plain data.
func Define[P, M any](c Controller[P, M]) sim.Model {
	if c.Decide == nil || c.Name == "none" || c.Name == "random" || c.MessageSize < 0 {
		panic("swarm.Define: a controller needs a Decide function and a Name of its own")
	}
	own := rule[P, M]{name: c.Name, messageSize: c.MessageSize, value: true, looks: true, init: c.Init, decide: c.Decide}
	// A change to either the engine or the controller must change the sum.
	return define(c.Name, c.Summary, revision-1+cmp.Or(c.Revision, 1), c.Defaults, own, rule[P, M]{name: "none"}, randomRule[P, M]())
}

// keys is a swarm's params and its controllers'.
type keys[P any] struct {
	params
	Own P
}

// core is the state that every swarm has, with agents in ID order.
type core struct {
	radio.Agents `sim:",inline"`
	Energy       []float64 `sim:",agents"`
	Value        []float64 `sim:",agents"`
	Collisions   int64     `sim:"collisions_last_step"`
	RNG          mt19937.State
	Radio        radio.State
}

type memories[M any] struct {
	Memory []M `sim:",agents"`
}

type saved[M any] struct {
	core        `sim:",inline"`
	memories[M] `sim:",inline"`
	engine      *engine `sim:"-"`
}

// Arrays serves [swarmview.Of].
func (s *saved[M]) Arrays() swarmview.Swarm { return direct{s.engine} }

func define[P, M any](name, summary string, revision int, defaults map[string]string, rules ...rule[P, M]) sim.Model {
	type context = sim.Context[keys[P]]
	named := func(name string) rule[P, M] {
		return rules[slices.IndexFunc(rules, func(r rule[P, M]) bool { return r.name == name })]
	}
	// given is the config, with the keys that the controller's defaults set counted as set.
	given := func(c *context) sim.Config {
		config := c.Config()
		if len(defaults) > 0 {
			config.Values = maps.Clone(defaults)
			maps.Copy(config.Values, c.Config().Values)
		}
		return config
	}
	memoryPlan, _ := state.PlanOf((*memories[M])(nil)) // sim.Define reports any fault in M.
	model := sim.Define(sim.Definition[keys[P], saved[M]]{
		Name: name, Summary: summary, Revision: revision,
		Inputs: []sim.InputKind{
			{Name: "actions", Args: []string{"ax", "ay", "az"}, PerAgent: true, Help: "accelerations, in place of the controller's; an agent left out gets zero"},
			{Name: "messages", PerAgent: true, Help: "comm_message_size floats for each agent, which it sends until they are replaced"},
		},
		EditParam: func(p *sim.Param) {
			p.Default = cmp.Or(defaults[p.Key], p.Default)
			switch p.Key {
			case "controller":
				for _, r := range rules {
					p.Choices = append(p.Choices, r.name)
				}
			case "seed":
				p.Max, p.Help = new(float64(math.MaxUint32)), "seeds everything random except the radio"
			}
		},
		Check: func(c *context) error { return c.Params.check(given(c)) },
		Memory: func(c *context) (int64, []string) {
			return footprintOf(&c.Params.params, given(c), named(c.Params.Controller).needs()).atStart()
		},
		Init: func(c *context, s *saved[M]) error {
			first := named(c.Params.Controller)
			s.engine = newEngine(c, given(c), &c.Params.params, &c.Step, &c.Seed, &s.core, first.needs())
			s.Memory = make([]M, c.Params.agents())
			for _, r := range rules {
				s.engine.pilots = append(s.engine.pilots, r.bind(&c.Params.Own, &s.memories))
			}
			if own, ok := any(&c.Params.Own).(*gains); ok && !isSet(given(c), "ctl_spacing") {
				own.Spacing = float64(0.4 * c.Params.CommRange)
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
		Metrics:   func(_ *context, s *saved[M], m *sim.Metrics) { s.engine.metrics(m) },
		Draw:      func(_ *context, s *saved[M], f *sim.Frame) { s.engine.draw(f) },
		DrawAgent: func(_ *context, s *saved[M], id int64, f *sim.Frame) { s.engine.drawBeliefs(id, f) },
		Warnings:  func(_ *context, s *saved[M]) []string { return s.engine.warnings() },
		Tabulate: func(_ *context, s *saved[M], table string, rows *sim.Rows) {
			switch table {
			case "agents":
				s.engine.tabulateAgents(rows)
				memoryPlan.AgentColumns(&s.memories, rows)
			case "peers":
				s.engine.tabulatePeers(rows)
			}
		},
		StepSeconds: func(c *context) float64 { return c.Params.DT },
	})
	if _, err := model.Describe().Resolve(defaults); err != nil {
		panic("swarm.Define: Defaults: " + err.Error())
	}
	return model
}

// flatten drops z in a world of two dimensions.
func flatten(v dmath.Vec3, dims int) dmath.Vec3 {
	if dims == 2 {
		v.Z = 0
	}
	return v
}
