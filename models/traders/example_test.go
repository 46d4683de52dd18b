package traders_test

import (
	"fmt"
	"log"

	"github.com/retick/retick/models/traders"
	"github.com/retick/retick/sim"
)

func Example() {
	world, err := traders.Model.New(sim.Config{Values: map[string]string{"ships": "40"}})
	for step := 0; step < 2000 && err == nil; step++ {
		err = world.Step(nil)
	}
	if err != nil {
		log.Fatal(err)
	}
	var metrics sim.Metrics
	world.Metrics(&metrics)
	trades, _ := metrics.Get("trades")
	fmt.Println("ships have traded:", trades.Count > 0)
	// Output: ships have traded: true
}
