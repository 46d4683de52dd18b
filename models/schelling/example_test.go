package schelling_test

import (
	"fmt"
	"log"

	"github.com/retick/retick/models/schelling"
	"github.com/retick/retick/sim"
)

func Example() {
	world, err := schelling.Model.New(sim.Config{Values: map[string]string{"width": "20", "height": "20", "agents": "300", "wanted": "5"}})
	for step := 0; step < 30 && err == nil; step++ {
		err = world.Step(nil)
	}
	if err != nil {
		log.Fatal(err)
	}
	var metrics sim.Metrics
	world.Metrics(&metrics)
	happy, _ := metrics.Get("happy")
	fmt.Println(happy, "residents are happy")
	// Output: 300 residents are happy
}
