package ants

import (
	"math"
	"slices"
	"testing"

	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
)

// colony has its nest at (50, 40), and one pile 35 cells to the right and 20 down.
func colony(t *testing.T, settings string) sim.World {
	w := testkit.Start(t, Model, "width=100 height=80 ants=150 piles=0 "+settings, 0)
	testkit.Run(t, w, 800, sim.Input{Kind: "food", Args: []float64{85, 60}})
	return w
}

// onTrail returns the share of the ants that are within 5 cells of the line from the nest to the pile.
func onTrail(t *testing.T, w sim.World) float64 {
	xs, ys := testkit.Column(t, w, "agents", "position_x").Ints, testkit.Column(t, w, "agents", "position_y").Ints
	near := 0.0
	for i := range xs {
		x, y := float64(xs[i]-50), float64(ys[i]-40)
		along := min(max((35*x+20*y)/(35*35+20*20), 0), 1)
		if math.Hypot(x-35*along, y-20*along) < 5 {
			near++
		}
	}
	return near / float64(len(xs))
}

func TestAntsFormATrailThatFeedsThem(t *testing.T) {
	scented, plain := colony(t, ""), colony(t, "deposit=0")
	if with, without := onTrail(t, scented), onTrail(t, plain); with < 0.5 || without > 0.2 {
		t.Errorf("%.2f of the ants are on the trail, and %.2f without pheromone", with, without)
	}
	if with, without := testkit.Metric(t, scented, "delivered"), testkit.Metric(t, plain, "delivered"); with < 4*without || without == 0 {
		t.Errorf("%v were delivered, and %v without pheromone", with, without)
	}
}

func TestFoodIsConservedAndTheColumnsShowTheWork(t *testing.T) {
	w := colony(t, "")
	food := testkit.Metric(t, w, "food") + testkit.Metric(t, w, "delivered")
	for _, laden := range testkit.Column(t, w, "agents", "laden").Ints {
		food += float64(laden)
	}
	if food != foodPerPile {
		t.Errorf("there is %v of food, want %d", food, foodPerPile)
	}
	roles, scents := testkit.Column(t, w, "agents", "role").Texts, testkit.Column(t, w, "agents", "pheromone").Ints
	if !slices.Contains(roles, "forager") || !slices.Contains(roles, "carrier") || slices.Max(scents) == 0 {
		t.Errorf("the roles are %v, and the scents %v", roles, scents)
	}
}

func TestPheromoneSpreadsAndFades(t *testing.T) {
	w := colony(t, "")
	scent := func() (total int64, cells int) {
		for _, level := range testkit.Column(t, w, "cells", "pheromone").Ints {
			total, cells = total+level, cells+int(min(level, 1))
		}
		return total, cells
	}
	total, cells := scent()
	testkit.Run(t, w, 10, sim.Set("deposit", "0"), sim.Set("diffusion", "1"))
	left, reached := scent()
	if kept := float64(left) / float64(total); math.Abs(kept-math.Pow(0.985, 10)) > 0.01 || reached <= cells {
		t.Errorf("%.3f of it is left, on %d cells from %d", kept, reached, cells)
	}
}
