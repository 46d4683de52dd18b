package grid

import (
	"fmt"
	"math"
	"testing"

	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/internal/testkit/validation"
)

// diffusing returns a view of a world after some steps, whose cells start as fill says.
func diffusing[C any, T float32 | float64](
	t *testing.T, settings string, steps int, share, evaporation float64, level func(*C) *T, fill func(Pos) C,
) *View[keys, C, None, None] {
	w, _ := worldOf[keys, C, None, None](testkit.Start(t, Define(Definition[keys, C, None, None]{
		Name: "test", Size: definition().Size,
		Init: func(u *Universe[keys, C, None, None]) error {
			for p, c := range u.AllCells() {
				*c = fill(p)
			}
			return nil
		},
		Step: Diffuse(level, func(*View[keys, C, None, None]) (float64, float64) { return share, evaporation }),
	}), settings, steps))
	return w.read()
}

func itself[T any](level *T) *T { return level }

func speckle(p Pos) float64 { return float64((p.X*7919 + p.Y*104729) % 97) }

func TestDiffuseEqualsHandingOutShares(t *testing.T) {
	type mixed struct {
		Tag   int8
		Level float32
	}
	for _, size := range []Pos{{1, 1}, {2, 1}, {1, 5}, {11, 3}, {9000, 20}} {
		for _, wrap := range []bool{false, true} {
			settings := fmt.Sprintf("width=%d height=%d wrap=%t", size.X, size.Y, wrap)
			dense := diffusing(t, settings, 1, 0.3, 0.25, itself[float64], speckle)
			among := diffusing(t, settings, 1, 0.3, 0.25, func(c *mixed) *float32 { return &c.Level },
				func(p Pos) mixed { return mixed{int8(p.X), float32(speckle(p))} })
			want := make([]float64, size.X*size.Y)
			for p := range dense.AllCells() {
				want[dense.w.number(p)] += 0.7 * speckle(p)
				for way := range 8 {
					want[dense.w.number(dense.w.confine(p.Add(Direction(way))))] += 0.3 / 8 * speckle(p)
				}
			}
			for p, got := range dense.AllCells() {
				want, other := 0.75*want[dense.w.number(p)], among.Cell(p)
				if math.Abs(got-want) > 1e-12 || math.Abs(float64(other.Level)-want) > 1e-4 || other.Tag != int8(p.X) {
					t.Fatalf("%s: the cell %v has %v, and among other fields %v, want %v", settings, p, got, other, want)
				}
			}
		}
	}
}

func TestValidDiffusion(t *testing.T) {
	const share, steps = 0.6, 30
	var variance float64
	for p, level := range diffusing(t, "width=81 height=81", steps, share, 0, itself[float64], func(p Pos) float64 {
		return map[Pos]float64{{40, 40}: 1}[p]
	}).AllCells() {
		variance += level * float64((p.X-40)*(p.X-40))
	}
	validation.Modelling.Near(t, "variance on an axis after 30 steps in which a share of 0.6 diffuses", variance, 0.75*share*steps, 1e-9)
	var before, after, afterNarrow float64
	narrow := diffusing(t, "width=30 height=20", 1000, 0.1, 0, itself[float32], func(p Pos) float32 { return float32(speckle(p)) })
	for p, level := range diffusing(t, "width=30 height=20", 1000, 0.1, 0, itself[float64], speckle).AllCells() {
		before, after, afterNarrow = before+speckle(p), after+level, afterNarrow+float64(narrow.Cell(p))
	}
	validation.Modelling.Below(t, "share of mass lost or gained in 1,000 steps of diffusion between walls", math.Abs(after/before-1), 1e-13)
	validation.Modelling.Below(t, "the same in float32", math.Abs(afterNarrow/before-1), 1e-5)
}

func TestDiffuseRefusesAShareAbove1(t *testing.T) {
	w := testkit.Start(t, Define(Definition[keys, float32, None, None]{
		Name: "test", Size: definition().Size,
		Step: Diffuse(itself[float32], func(*View[keys, float32, None, None]) (float64, float64) { return 2, 0 }),
	}), "", 0)
	wantError(t, w.Step(nil), "each must be from 0 to 1")
}
