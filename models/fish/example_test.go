package fish_test

import (
	"fmt"
	"log"

	"github.com/retick/retick/models/fish"
	"github.com/retick/retick/sim"
)

func Example() {
	world, err := fish.Model.New(sim.Config{Values: map[string]string{"predators": "0", "fish": "100"}})
	for step := 0; step < 10 && err == nil; step++ {
		err = world.Step(nil)
	}
	if err != nil {
		log.Fatal(err)
	}
	var metrics sim.Metrics
	world.Metrics(&metrics)
	food, _ := metrics.Get("food")
	fmt.Println("food has fallen:", food.Count > 0)
	// Output: food has fallen: true
}
