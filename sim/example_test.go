package sim_test

import (
	"fmt"

	"github.com/retick/retick/sim"
)

// Everyone starts with a coin, and in each step gives one away if they can.
func Example() {
	type params struct {
		People int `default:"100" min:"2" max:"1000000" help:"how many there are"`
	}
	type economy struct {
		Coins []int `sim:",agents"`
	}
	type context = sim.Context[params]

	model := sim.Define(sim.Definition[params, economy]{
		Name: "gifts",
		Init: func(c *context, e *economy) error {
			for range c.Params.People {
				e.Coins = append(e.Coins, 1)
			}
			return nil
		},
		Step: func(c *context, e *economy) error {
			for id := range e.Coins {
				if e.Coins[id] > 0 {
					e.Coins[id]--
					e.Coins[c.Rand("receiver", int64(id)).IntN(len(e.Coins))]++
				}
			}
			return nil
		},
		Metrics: func(_ *context, e *economy, m *sim.Metrics) {
			total := 0
			for _, coins := range e.Coins {
				total += coins
			}
			m.Count("coins", int64(total))
		},
	})

	_, err := model.New(sim.Config{Values: map[string]string{"peolpe": "50"}})
	fmt.Println(err)

	world, _ := model.New(sim.Config{Values: map[string]string{"people": "50"}})
	for range 100 {
		_ = world.Step(nil)
	}
	var metrics sim.Metrics
	world.Metrics(&metrics)
	fmt.Println(metrics[0].Name, metrics[0])
	// Output:
	// unknown key "peolpe"; did you mean "people"?
	// coins 50
}
