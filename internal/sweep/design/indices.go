package design

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/retick/retick/rng"
)

const resamples = 400

// ErrConstant is the error of an output that no key changes.
var ErrConstant = errors.New("it is the same in every run")

// Estimate is a share of the variance, with its 95% bootstrap interval.
type Estimate struct{ Value, Low, High float64 }

// Index is how much one key matters: First by itself, and Total with all that it does together with others.
type Index struct{ First, Total Estimate }

// Indices returns each key's Sobol indices, from an output for each row of [Saltelli]. The first-order
// estimator is Saltelli's of 2010, and the total one Jansen's.
//
// It leaves out the samples that have a row without a finite output, and returns how many it used.
// If that is under nine in ten, the rest no longer stand for the ranges, and it fails.
func Indices(outputs []float64, keys int) (indices []Index, used int, err error) {
	width := int(BlockRows(keys))
	var y []float64
	for block := range slices.Chunk(outputs, width) {
		if !slices.ContainsFunc(block, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
			y = append(y, block...)
		}
	}
	samples, used := len(outputs)/width, len(y)/width
	if used < 2 || used*10 < samples*9 {
		return nil, used, fmt.Errorf("%d of %d samples have a run that failed or gave no number", samples-used, samples)
	}
	if !standardize(y) {
		return nil, used, ErrConstant
	}
	picks := make([]int, used)
	for i := range picks {
		picks[i] = i
	}
	whole := shares(y, keys, picks)
	if whole == nil {
		return nil, used, errors.New("it varies in too few runs; raise samples")
	}
	spreads := make([][]float64, len(whole))
	draws := rng.NewKey(0).For("bootstrap").Stream()
	for range resamples {
		for i := range picks {
			picks[i] = draws.IntN(used)
		}
		for i, share := range shares(y, keys, picks) {
			spreads[i] = append(spreads[i], share)
		}
	}
	estimate := func(i int) Estimate {
		spread := slices.Sorted(slices.Values(append(spreads[i], whole[i])))
		tail := len(spread) / 40
		return Estimate{whole[i], min(spread[tail], whole[i]), max(spread[len(spread)-1-tail], whole[i])}
	}
	for key := range keys {
		indices = append(indices, Index{estimate(key), estimate(keys + key)})
	}
	return indices, used, nil
}

// standardize moves y to a mean of 0 and a span of 1, and reports false if it differs only by rounding.
func standardize(y []float64) bool {
	low, high := float64(slices.Min(y)/2), float64(slices.Max(y)/2) // Halves cannot overflow.
	if high-low <= 1e-13*max(-low, high) {
		return false
	}
	sum := 0.0
	for i, v := range y {
		y[i] = (float64(v/2) - low) / (high - low)
		sum += y[i]
	}
	mean := sum / float64(len(y))
	for i := range y {
		y[i] -= mean
	}
	return true
}

// shares returns the first-order and then the total indices over the picked samples, or nil if those do not vary.
func shares(y []float64, keys int, picks []int) []float64 {
	sums := make([]float64, 2*keys)
	var sum, squares float64
	for _, sample := range picks {
		block := y[sample*(keys+2):][:keys+2]
		a, b := block[0], block[keys+1]
		sum, squares = sum+(a+b), squares+(float64(a*a)+float64(b*b))
		for key, mixed := range block[1 : keys+1] {
			sums[key] += float64(b * (mixed - a))
			sums[keys+key] += float64((mixed - a) * (mixed - a) / 2)
		}
	}
	n := float64(len(picks))
	mean := sum / (2 * n)
	variance := squares/(2*n) - float64(mean*mean)
	if variance <= 1e-12*(squares/n) {
		return nil
	}
	for i := range sums {
		sums[i] = sums[i]/(n*variance) + 0
	}
	return sums
}
