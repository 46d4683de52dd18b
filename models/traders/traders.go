// Package traders is a galactic economy, and the example of behaviour lists in continuous space.
//
// Miners bring ore and ice from mines to factories, haulers bring metal and food from factories to
// markets, and scouts keep everyone's news of prices fresh. Nothing is random after spawning. Money
// is only ever moved, and goods are made and used only by the stations' recipes.
package traders

import (
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
)

// Model is the model "traders".
var Model = sim.Define(sim.Definition[params, galaxy]{
	Name:      "traders",
	Summary:   "ships that mine, haul and scout between stations, as prices follow stock",
	Memory:    func(c *context) (int64, []string) { return 128 * int64(c.Params.Ships), []string{"ships"} },
	Init:      spawn,
	Step:      step,
	Restored:  validate,
	Metrics:   measure,
	Draw:      draw,
	DrawAgent: drawChoices,
	Tabulate:  tabulate,
})

type params struct {
	Ships    int     `default:"140" min:"0" max:"1000000" help:"how many ships there are: of every 7, 3 mine, 3 haul and 1 scouts"`
	Stations int     `default:"60" min:"6" max:"10000" help:"how many stations there are: a third each are mines, factories and markets"`
	Speed    float64 `default:"3" above:"0" max:"1000" live:"true" help:"how far a ship flies in a step, in a galaxy 1000 across"`
}

type context = sim.Context[params]

type galaxy struct {
	Ships    []ship `sim:",agents"`
	Stations []station
	// Treasury holds the tax that could not be shared out evenly.
	Treasury int64
	Trades   int64
	// Made and Used count what all recipes have done so far.
	Made, Used goods
}

const (
	galaxyRadius  = 500
	goldenAngle   = 2 * math.Pi / (math.Phi * math.Phi)
	startingMoney = 20000
	// Everyone pays this fraction of their money in tax in each step.
	taxDivisor = 512
)

// spawn puts the stations roughly on a sunflower's spiral, which keeps them apart, and each ship near one of them.
func spawn(c *context, g *galaxy) error {
	g.Stations, g.Ships = make([]station, c.Params.Stations), make([]ship, c.Params.Ships)
	for i := range g.Stations {
		r := c.Rand("station", int64(i))
		out := math.Sqrt((float64(i) + r.Float64()) / float64(len(g.Stations)))
		sin, cos := dmath.SinCos(dmath.Mul(float64(i), goldenAngle) + r.Range(-0.25, 0.25))
		g.Stations[i] = newStation(i%len(recipes), dmath.Vec2{X: cos, Y: sin}.Scale(out*0.95*galaxyRadius))
	}
	for i := range g.Ships {
		r := c.Rand("ship", int64(i))
		home := &g.Stations[r.IntN(len(g.Stations))]
		g.Ships[i] = newShip(fleet[i%len(fleet)], home.Position.Add(r.Unit2().Scale(r.Range(0, 0.04*galaxyRadius))))
	}
	return nil
}

func step(c *context, g *galaxy) error {
	for i := range g.Ships {
		s := &g.Ships[i]
		s.Place = routines.Step(s.Place, turn{s, g, c})
	}
	for i := range g.Stations {
		g.Stations[i].work(g)
		g.Stations[i].reprice()
	}
	g.shareTax()
	return nil
}

// shareTax hands a tax on wealth back in equal parts. Without it all money would end up at the
// mines and on the ships, and the markets could buy no more.
func (g *galaxy) shareTax() {
	heads := int64(len(g.Ships) + len(g.Stations))
	share := g.Treasury / heads
	settle := func(money *int64) {
		owed := *money/taxDivisor - share
		*money, g.Treasury = *money-owed, g.Treasury+owed
	}
	for i := range g.Ships {
		settle(&g.Ships[i].Money)
	}
	for i := range g.Stations {
		settle(&g.Stations[i].Money)
	}
}
