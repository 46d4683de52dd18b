package rng_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/retick/retick/internal/testkit/validation"
	"github.com/retick/retick/rng"
)

func logFactorial(n int) float64 {
	v, _ := math.Lgamma(float64(n + 1))
	return v
}

func TestValidDistributions(t *testing.T) {
	const draws = 20000
	s := rng.NewKey(3).Stream()
	// Kolmogorov's statistic exceeds this bound with a chance under 0.001.
	check := func(what string, draw func() int, chance func(k int) float64) {
		counts, most := map[int]float64{}, 0
		for range draws {
			k := draw()
			counts[k], most = counts[k]+1, max(most, k)
		}
		var gap, widest float64
		for k := range most + 1 {
			gap += counts[k]/draws - chance(k)
			widest = max(widest, math.Abs(gap))
		}
		validation.Random.Below(t, what+": greatest gap from the exact distribution function", widest, 1.95/math.Sqrt(draws))
	}
	for _, mean := range []float64{0.7, 40, 5000} {
		check(fmt.Sprint("Poisson of mean ", mean), func() int { return s.Poisson(mean) },
			func(k int) float64 { return math.Exp(float64(k)*math.Log(mean) - mean - logFactorial(k)) })
	}
	for _, n := range []int{10, 33, 3000} {
		check(fmt.Sprintf("binomial of %d trials at 0.3", n), func() int { return s.Binomial(n, 0.3) }, func(k int) float64 {
			return math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) + float64(k)*math.Log(0.3) + float64(n-k)*math.Log(0.7))
		})
	}
	check("exponential of mean 25", func() int { return int(s.Exponential(25)) },
		func(k int) float64 { return math.Exp(-float64(k)/25) - math.Exp(-float64(k+1)/25) })
	check("weights 1, 0, 5 and 2", func() int { return s.Weighted(1, 0, 5, 2) }, func(k int) float64 { return []float64{1, 0, 5, 2}[k] / 8 })
}

func TestDistributionsAtTheirEdges(t *testing.T) {
	s := rng.NewKey(4).Stream()
	for range 100 {
		got := fmt.Sprint(s.Poisson(0), s.Binomial(1000, 0), s.Binomial(1000, 1), s.Binomial(-1, 1), s.Exponential(0), s.Weighted(0, 1e-320, 0), s.Weighted(0))
		if got != "0 0 1000 0 0 1 0" {
			t.Fatal(got)
		}
	}
}
