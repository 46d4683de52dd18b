package ants_test

import (
	"fmt"
	"log"

	"github.com/retick/retick/models/ants"
	"github.com/retick/retick/sim"
)

func Example() {
	world, err := ants.Model.New(sim.Config{Values: map[string]string{"width": "60", "height": "60"}})
	for step := 0; step < 100 && err == nil; step++ {
		err = world.Step(nil)
	}
	if err != nil {
		log.Fatal(err)
	}
	var metrics sim.Metrics
	world.Metrics(&metrics)
	delivered, _ := metrics.Get("delivered")
	fmt.Println("food has come home:", delivered.Count > 0)
	// Output: food has come home: true
}
