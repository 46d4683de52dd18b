// Lineage is a paired study of a small change: how many hares do three more lynxes cost?
// It shows how many fewer replicates that takes in a model that sets Lineage.
package main

import (
	"fmt"
	"log"
	"math"
	"strconv"

	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

const steps = 15

func main() {
	if err := study(200); err != nil {
		log.Fatal(err)
	}
}

func study(pairs int) error {
	var variances []float64
	for _, lineage := range []bool{false, true} {
		effects, err := effectsOfRelease(moor(lineage), pairs)
		if err != nil {
			return err
		}
		v := variance(effects)
		variances = append(variances, v)
		fmt.Printf("Lineage %t: %.1f ± %.1f hares; the middle half of the pairs give %.0f to %.0f\n",
			lineage, effects.Mean(), 1.96*math.Sqrt(v/float64(pairs)), effects.Quantile(0.25), effects.Quantile(0.75))
		fmt.Printf("  pairs in bins of 20 from -100 to 100: %v\n", effects.Histogram(-100, 100, 10))
		fmt.Printf("  pairs needed to know the effect to ± 2 hares: %.0f\n", math.Ceil(v*1.96*1.96/4))
	}
	fmt.Printf("Lineage needs %.0f times fewer.\n", variances[0]/variances[1])
	return nil
}

// effectsOfRelease runs each seed with and without the release, and returns the differences in hares.
func effectsOfRelease(model sim.Model, pairs int) (effects grid.Sample, err error) {
	for seed := range pairs {
		without, err := haresAfter(model, seed, nil)
		if err != nil {
			return nil, err
		}
		with, err := haresAfter(model, seed, []sim.Input{{Kind: "release", Args: []float64{100, 100}}})
		if err != nil {
			return nil, err
		}
		effects = append(effects, with-without)
	}
	return effects, nil
}

func haresAfter(model sim.Model, seed int, firstInputs []sim.Input) (float64, error) {
	world, err := model.New(sim.Config{Values: map[string]string{"seed": strconv.Itoa(seed)}})
	for step, inputs := 0, firstInputs; step < steps && err == nil; step, inputs = step+1, nil {
		err = world.Step(inputs)
	}
	if err != nil {
		return 0, err
	}
	var metrics sim.Metrics
	world.Metrics(&metrics)
	hares, _ := metrics.Get("hares")
	return hares.Value, nil
}

func variance(s grid.Sample) (v float64) {
	mean := s.Mean()
	for _, x := range s {
		v += (x - mean) * (x - mean) / float64(len(s)-1)
	}
	return v
}
