package space

import (
	"math"
	"slices"
	"testing"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/rng"
)

func nearByAllPairs(box Box, radius float64, positions []dmath.Vec2, i int) (near []Near) {
	for j, p := range positions {
		if d := box.Offset(positions[i].Vec3(), p.Vec3()); j != i && d.Dot(d) <= radius*radius {
			near = append(near, Near{j, dmath.Vec2{X: d.X, Y: d.Y}, d.Dot(d)})
		}
	}
	return near
}

func TestBinsMatchAllPairs(t *testing.T) {
	for seed := range int64(400) {
		r := rng.NewKey(seed).Stream()
		pick := func(choices ...float64) float64 { return choices[r.IntN(len(choices))] }
		box := Box{Half: pick(8, 8, 5, 0.3, 1e6), Periodic: r.Chance(0.7)}
		if !box.Periodic && r.Chance(0.2) {
			box.Half = 0
		}
		unit := max(box.Half, 0.1) / 8
		radius := unit * pick(0, 0.01, 1, 2, 3, 3.99, 4, 5, 8, 20, math.Inf(1))
		// On the lattice agents coincide, sit on faces and between strips, and are exactly a radius apart.
		coordinate := func() float64 { return unit * pick(float64(r.IntN(21)-10), r.Range(-9, 9), r.Range(-40, 40)) }

		positions := make([]dmath.Vec2, 1+r.IntN(140))
		bins := NewBins(box, radius, len(positions))
		if seed%2 == 1 {
			bins.masks, bins.lists = nil, newBinLists(box, radius, len(positions))
		}
		for move := range 3 * len(positions) {
			i, to := move%len(positions), dmath.Vec2{X: coordinate(), Y: coordinate()}
			if positions[i] = bins.Move(i, to); positions[i].Vec3() != box.Wrap(to.Vec3()) {
				t.Fatalf("seed %d: Move(%v) = %v", seed, to, positions[i])
			}
			if move < len(positions) {
				continue
			}
			i = r.IntN(len(positions))
			if got, want := bins.Near(i), nearByAllPairs(box, radius, positions, i); !slices.Equal(got, want) {
				t.Fatalf("seed %d, %+v, radius %v, from %v:\n got %v\nwant %v", seed, box, radius, positions[i], got, want)
			}
		}
	}
}

func TestBinsSurviveLostAgents(t *testing.T) {
	for _, n := range []int{5, maxMaskAgents + 1} {
		for _, periodic := range []bool{false, true} {
			bins := NewBins(Box{Half: 10, Periodic: periodic}, 1, n)
			for i := range n {
				bins.Move(i, dmath.Vec2{X: 5, Y: 5})
			}
			for i, x := range []float64{0, 0.5, math.NaN(), math.Inf(1), math.Inf(-1)} {
				bins.Move(i, dmath.Vec2{X: x})
			}
			for i, want := range []int{1, 1, 0, 0, 0} {
				if got := len(bins.Near(i)); got != want {
					t.Errorf("%d agents, periodic %v: agent %d sees %d, want %d", n, periodic, i, got, want)
				}
			}
		}
	}
}
