package boids_test

import (
	"fmt"
	"log"

	"github.com/retick/retick/models/boids"
	"github.com/retick/retick/sim"
)

func Example() {
	world, err := boids.Model.New(sim.Config{Values: map[string]string{"birds": "1"}})
	for step := 0; step < 10 && err == nil; step++ {
		err = world.Step(nil)
	}
	if err != nil {
		log.Fatal(err)
	}
	var metrics sim.Metrics
	world.Metrics(&metrics)
	order, _ := metrics.Get("polarization")
	fmt.Printf("a lone bird agrees with itself: %.2f\n", order.Value)
	// Output: a lone bird agrees with itself: 1.00
}
