package main

import (
	"fmt"
	"math"

	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

// Each cell rule is here twice, for the kit and as a plain loop over slices. Both work on a torus of this side.
const torusSide, torusSteps = 1024, 20

type (
	lifeView = grid.View[grid.None, uint8, grid.None, grid.None]
	heatView = grid.View[grid.None, float64, grid.None, grid.None]
)

var (
	lifeByCell = grid.EachCell(func(v *lifeView, p grid.Pos, alive uint8) uint8 {
		var around uint8
		for neighbor := range v.Neighbors(p) {
			around += neighbor
		}
		return conway(alive, around)
	})
	heatByCell = grid.EachCell(func(v *heatView, p grid.Pos, heat float64) float64 {
		var around float64
		for neighbor := range v.Neighbors(p) {
			around += neighbor
		}
		return spread(heat, around)
	})
	heatByKernel = grid.Diffuse(func(heat *float64) *float64 { return heat }, func(*heatView) (float64, float64) { return 0.5, 0 })
)

// conway has no branch, so that mispredictions, which would cost both sides alike, do not hide the difference.
func conway(alive, around uint8) uint8 { return uint8(uint32(1<<3) >> ((around | alive) & 31) & 1) }

func spread(heat, around float64) float64 { return 0.5*heat + 0.0625*around }

func plainLife(next, above, row, below []uint8) {
	next, above, row, below = next[:torusSide], above[:torusSide], row[:torusSide], below[:torusSide] // No bounds are checked after this.
	for x := range torusSide {
		l, r := (x-1)&(torusSide-1), (x+1)&(torusSide-1)
		next[x] = conway(row[x], row[r]+below[r]+below[x]+below[l]+row[l]+above[l]+above[x]+above[r])
	}
}

func plainHeat(next, above, row, below []float64) {
	next, above, row, below = next[:torusSide], above[:torusSide], row[:torusSide], below[:torusSide] // No bounds are checked after this.
	for x := range torusSide {
		l, r := (x-1)&(torusSide-1), (x+1)&(torusSide-1)
		next[x] = spread(row[x], row[r]+below[r]+below[x]+below[l]+row[l]+above[l]+above[x]+above[r])
	}
}

func firstCell[C uint8 | float64](i int) C { return C(uint32(i*i) * 2654435761 >> 13 % 3 & 1) }

// cellSides returns the nanoseconds for each cell in a phase and in its plain twin. The second fails if their cells differ.
func cellSides[C uint8 | float64](phase grid.Phase[grid.None, C, grid.None, grid.None], plainRow func(next, above, row, below []C)) (ours, plain side) {
	const perCell = 1e9 / (torusSide * torusSide * torusSteps)
	var world sim.World
	ours = func() (_ float64, err error) {
		world, err = grid.Define(grid.Definition[grid.None, C, grid.None, grid.None]{
			Name: "cells", Step: phase,
			Size: func(grid.None) grid.Size { return grid.Size{Width: torusSide, Height: torusSide, Wrap: true} },
			Init: func(u *grid.Universe[grid.None, C, grid.None, grid.None]) error {
				for p, c := range u.AllCells() {
					*c = firstCell[C](p.Y*torusSide + p.X)
				}
				return nil
			},
		}).New(sim.Config{Workers: 1})
		if err != nil {
			return 0, err
		}
		seconds, err := timed(func() error { return stepTimes(world, torusSteps) })
		return seconds * perCell, err
	}
	plain = func() (float64, error) {
		cells := make([]C, torusSide*torusSide)
		for i := range cells {
			cells[i] = firstCell[C](i)
		}
		row := func(cells []C, y int) []C { return cells[y&(torusSide-1)*torusSide:][:torusSide] }
		seconds, _ := timed(func() error {
			next := make([]C, len(cells))
			for range torusSteps {
				for y := range torusSide {
					plainRow(row(next, y), row(cells, y-1), row(cells, y), row(cells, y+1))
				}
				cells, next = next, cells
			}
			return nil
		})
		var gap float64
		err := grid.Read(world, func(v *grid.View[grid.None, C, grid.None, grid.None]) {
			for p, c := range v.AllCells() {
				gap = max(gap, math.Abs(float64(c)-float64(row(cells, p.Y)[p.X])))
			}
		})
		if gap > 1e-12 {
			err = fmt.Errorf("the plain loop's cells differ by %v", gap)
		}
		return seconds * perCell, err
	}
	return ours, plain
}

func stepTimes(w sim.World, steps int) (err error) {
	for i := 0; i < steps && err == nil; i++ {
		err = w.Step(nil)
	}
	return err
}
