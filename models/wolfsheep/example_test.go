package wolfsheep_test

import (
	"fmt"
	"log"

	"github.com/retick/retick/models/wolfsheep"
	"github.com/retick/retick/sim"
)

func Example() {
	world, err := wolfsheep.Model.New(sim.Config{Values: map[string]string{"sheep": "0"}})
	for step := 0; step < 27 && err == nil; step++ {
		err = world.Step(nil)
	}
	if err != nil {
		log.Fatal(err)
	}
	var metrics sim.Metrics
	world.Metrics(&metrics)
	wolves, _ := metrics.Get("wolves")
	fmt.Println(wolves, "wolves outlast their energy")
	// Output: 0 wolves outlast their energy
}
