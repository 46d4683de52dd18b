package main

import "testing"

func TestLineageCutsTheNoiseOfAPairedStudy(t *testing.T) {
	var noise [2]float64
	for i := range noise {
		effects, err := effectsOfRelease(moor(i == 1), 12)
		if err != nil {
			t.Fatal(err)
		}
		noise[i] = variance(effects)
	}
	if !(noise[1] > 0 && noise[0] > 5*noise[1]) {
		t.Errorf("the variance of the effect is %v without Lineage and %v with it", noise[0], noise[1])
	}
}
