package rng

import (
	"math"

	"github.com/retick/retick/dmath"
)

// Exponential returns a waiting time with that mean.
func (s *Stream) Exponential(mean float64) float64 {
	return dmath.Mul(mean, 0-dmath.Log(1-s.Float64()))
}

// fewEvents is the size up to which counting events one by one is quicker than halving the problem.
const fewEvents = 32

// Poisson returns a count of independent events with that mean. It panics unless the mean is from 0 to 1e15.
func (s *Stream) Poisson(mean float64) int {
	if !(mean >= 0 && mean <= 1e15) {
		panic("rng: Poisson needs a mean from 0 to 1e15")
	}
	count := 0
	for mean > fewEvents { // Draw the time of the nth event, and go on with what lies after or before it.
		n := int(mean * 0.875)
		time := s.gamma(n)
		if time >= mean {
			return count + s.Binomial(n-1, mean/time)
		}
		count, mean = count+n, mean-time
	}
	for product, least := s.Float64(), dmath.Exp(-mean); product > least; count++ {
		product *= s.Float64()
	}
	return count
}

// Binomial returns how many of n trials succeed, each with the chance p.
func (s *Stream) Binomial(n int, p float64) int {
	count := 0
	for n > fewEvents { // Draw the median of n uniform numbers, and go on with the side on which p lies.
		rank := 1 + n/2
		lower := s.gamma(rank)
		if median := lower / (lower + s.gamma(n+1-rank)); median < p {
			count, n, p = count+rank, n-rank, (p-median)/(1-median)
		} else {
			n, p = rank-1, p/median
		}
	}
	for range n {
		if s.Chance(p) {
			count++
		}
	}
	return count
}

// gamma returns the sum of n waiting times of mean 1, by the method of Marsaglia and Tsang.
func (s *Stream) gamma(n int) float64 {
	d := float64(n) - 1.0/3
	c := 1 / math.Sqrt(9*d)
	for {
		x := s.Normal()
		root := 1 + dmath.Mul(c, x)
		v := dmath.Mul(root*root, root)
		if v > 0 && dmath.Log(1-s.Float64()) < dmath.Mul(0.5*x, x)+dmath.Mul(d, 1-v+dmath.Log(v)) {
			return dmath.Mul(d, v)
		}
	}
}

// Weighted returns an index, with a chance in proportion to its weight. If all weights are 0, all indexes
// are equally likely. It panics if there is no weight, or one is negative or not finite.
func (s *Stream) Weighted(weights ...float64) int {
	var total, least float64
	for _, w := range weights {
		total, least = total+w, min(least, w)
	}
	switch {
	case len(weights) == 0 || least < 0 || !(total <= math.MaxFloat64):
		panic("rng: Weighted needs weights that are finite and not negative")
	case total == 0:
		return s.IntN(len(weights))
	}
	pick, sum, last := dmath.Mul(s.Float64(), total), 0.0, 0
	for i, w := range weights {
		if w > 0 {
			last = i
		}
		if sum += w; pick < sum {
			break
		}
	}
	return last
}
