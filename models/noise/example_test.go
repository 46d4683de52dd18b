package noise_test

import (
	"fmt"
	"log"

	"github.com/retick/retick/models/noise"
	"github.com/retick/retick/sim"
)

func Example() {
	world, err := noise.Model.New(sim.Config{Values: map[string]string{"width": "64", "height": "64", "scale": "8"}})
	for step := 0; step < 1 && err == nil; step++ {
		err = world.Step(nil)
	}
	if err != nil {
		log.Fatal(err)
	}
	var metrics sim.Metrics
	world.Metrics(&metrics)
	land, _ := metrics.Get("land")
	fmt.Println("about half is land:", land.Count > 1600 && land.Count < 2500)
	// Output: about half is land: true
}
