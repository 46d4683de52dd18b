package colors_test

import (
	"fmt"
	"log"

	"github.com/retick/retick/models/colors"
	"github.com/retick/retick/sim"
)

func Example() {
	world, err := colors.Model.New(sim.Config{Values: map[string]string{"width": "20", "height": "10"}})
	for step := 0; step < 60 && err == nil; step++ {
		err = world.Step(nil)
	}
	if err != nil {
		log.Fatal(err)
	}
	var metrics sim.Metrics
	world.Metrics(&metrics)
	painted, _ := metrics.Get("painted")
	fmt.Println(painted, "cells are painted")
	// Output: 200 cells are painted
}
