package fish

import (
	"slices"
	"testing"

	"github.com/retick/retick/grid"
	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
)

func click(kind string, p grid.Pos) sim.Input {
	return sim.Input{Kind: kind, Args: []float64{float64(p.X), float64(p.Y)}}
}

func read(t *testing.T, w sim.World, look func(*view)) {
	t.Helper()
	if err := grid.Read(w, look); err != nil {
		t.Fatal(err)
	}
}

func TestFishGatherAtFood(t *testing.T) {
	w := testkit.Start(t, Model, "width=200 height=200 fish=400 predators=0 cluster_chance=0 cluster_radius=15", 0)
	table := grid.Pos{X: 100, Y: 100}
	for range 60 {
		testkit.Run(t, w, 10, click("food", table))
	}
	read(t, w, func(v *view) {
		even := 400 * 3.14 * 20 * 20 / (200 * 200)
		if n := v.Count(fish, grid.Circle(table, 20)); float64(n) < 5*even {
			t.Errorf("%d fish are at the food, where an even spread gives %.0f", n, even)
		}
	})
}

func TestEveryFishThatSeesAPredatorFlees(t *testing.T) {
	w := testkit.Start(t, Model, "width=60 height=60 fish=600 predators=3", 5)
	fled := 0
	for range 100 {
		type escape struct {
			id            int64
			from, towards grid.Pos
		}
		var escapes []escape
		read(t, w, func(v *view) {
			for e := range v.AllEntities(fish) {
				if seen := slices.Collect(v.Entities(predator, grid.Square(e.Pos(), 2))); len(seen) == 1 && seen[0].Pos() != e.Pos() {
					escapes = append(escapes, escape{e.ID(), e.Pos(), v.Offset(e.Pos(), seen[0].Pos())})
				}
			}
		})
		testkit.Run(t, w, 1)
		read(t, w, func(v *view) {
			for _, s := range escapes {
				if e, alive := v.Entity(s.id); alive {
					fled++
					if move := v.Offset(s.from, e.Pos()); move.X*s.towards.X+move.Y*s.towards.Y >= 0 {
						t.Fatalf("with a predator at %v, a fish moved by %v", s.towards, move)
					}
				}
			}
		})
	}
	if fled < 200 {
		t.Errorf("only %d fish fled", fled)
	}
}

func TestTheBooksBalance(t *testing.T) {
	w := testkit.Start(t, Model, "width=60 height=60 fish=200 predators=0 cluster_chance=0 cluster_crumbs=0", 0)
	at := grid.Pos{X: 30, Y: 30}
	testkit.Run(t, w, 300, click("predator", at), click("predator", at))
	caught := testkit.Metric(t, w, "caught")
	if caught < 4 || caught+testkit.Metric(t, w, "fish") != 200 || testkit.Metric(t, w, "predators") != 2 {
		t.Errorf("%v fish were caught, and %v are left", caught, testkit.Metric(t, w, "fish"))
	}
	testkit.Run(t, w, 300, sim.Set("cluster_crumbs", "300"), sim.Set("cluster_chance", "1"))
	var crumbs int64
	for _, food := range testkit.Column(t, w, "cells", "food").Ints {
		crumbs += food
	}
	if n := testkit.Metric(t, w, "fish"); float64(crumbs) != testkit.Metric(t, w, "food") || n < 198 || n > 200 {
		t.Errorf("with food there are %v fish, and %d crumbs against a metric of %v", n, crumbs, testkit.Metric(t, w, "food"))
	}
}
