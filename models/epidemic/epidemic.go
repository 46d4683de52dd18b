// Package epidemic is the SIR model on a network: an illness passes along links, and leaves those who
// recover immune. It ends when nobody is ill.
package epidemic

import (
	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

type params struct {
	Nodes      int      `default:"400" min:"1" max:"1e8" help:"people in the network"`
	Graph      string   `choices:"random,small_world,scale_free" help:"how they are linked"`
	Degree     float64  `default:"4" min:"0" help:"the mean number of links that a person has"`
	Rewire     float64  `default:"0.1" min:"0" max:"1" needs:"graph=small_world" help:"the share of a small world's links that lead far away"`
	Edges      sim.File `columns:"source|from:text,target|to:text,weight" help:"an edge list, in place of nodes, graph and degree; a weight multiplies spread"`
	Layout     string   `choices:"auto,springs,ring" help:"how the network is drawn; auto is springs up to 1,000 nodes"`
	Spread     float64  `default:"0.08" min:"0" max:"1" live:"true" help:"the chance that the illness crosses a link in a step"`
	IllSteps   int      `default:"8" min:"1" max:"1e9" live:"true" unit:"steps" help:"how long someone is ill"`
	FirstCases int      `default:"3" min:"0" help:"people who are ill at the start"`
}

type health uint8

const (
	susceptible health = iota
	infected
	recovered
)

func (h health) String() string {
	return [...]string{"susceptible", "infected", "recovered"}[min(h, recovered)]
}

type (
	person struct {
		Health health
		IllFor int32 // steps so far
	}
	census struct{ Infected, Recovered int64 }

	view     = grid.View[params, grid.None, person, census]
	turn     = grid.Turn[params, grid.None, person, census]
	universe = grid.Universe[params, grid.None, person, census]
	entity   = grid.Entity[person]
)

// Model is the outbreak.
var Model = grid.Define(grid.Definition[params, grid.None, person, census]{
	Name:       "epidemic",
	Summary:    "an illness spreads over a network, and leaves people immune",
	Links:      grid.Undirected,
	Lineage:    true,
	Size:       func(p params) grid.Size { return grid.Size{Width: 400, Height: 400, Entities: p.Nodes} },
	Init:       populate,
	Step:       grid.Simultaneous(grid.Any, cough),
	Done:       func(v *view) bool { return v.Globals().Infected == 0 },
	Metrics:    count,
	DrawEntity: drawPerson,
	DrawLink:   drawLink,
	Draw:       drawLegend,
})

// cough is one person's turn. Those whom it infects pass the illness on from the next step.
func cough(t *turn) {
	if t.State().Health != infected {
		return
	}
	for other, weight := range t.Linked(t.ID()) {
		// The draw comes first, so that each link keeps its own luck on every branch.
		if t.Rand().Chance(t.Params.Spread*weight) && other.State.Health == susceptible {
			grid.Do(t, infect{other.ID()})
		}
	}
	grid.Do(t, heal{})
}

type infect struct{ id int64 }

func (a infect) Apply(u *universe, _ *entity) {
	if e, _ := u.Entity(a.id); e.State.Health == susceptible { // Another may have got there first.
		e.State.Health = infected
		u.Globals().Infected++
	}
}

type heal struct{}

func (heal) Apply(u *universe, self *entity) {
	if self.State.IllFor++; int(self.State.IllFor) >= u.Params.IllSteps {
		self.State.Health = recovered
		u.Globals().Infected--
		u.Globals().Recovered++
	}
}

func count(v *view, m *sim.Metrics) {
	c := v.Globals()
	m.Count("susceptible", int64(v.Population(grid.Any))-c.Infected-c.Recovered)
	m.Count("infected", c.Infected)
	m.Count("recovered", c.Recovered)
}
