package dmath

import (
	"math"
	"math/big"
	"sync"
)

// The reference functions sum plain series in math/big, and share nothing with the code under test.

const (
	precision = 192
	// Reducing the largest float64 by π needs its 1,024 integer bits as well.
	piPrecision = 1400
)

func num(x float64) *big.Float { return new(big.Float).SetPrec(precision).SetFloat64(x) }

func add(a, b *big.Float) *big.Float { return new(big.Float).Add(a, b) }
func sub(a, b *big.Float) *big.Float { return new(big.Float).Sub(a, b) }
func mul(a, b *big.Float) *big.Float { return new(big.Float).Mul(a, b) }
func div(a, b *big.Float) *big.Float { return new(big.Float).Quo(a, b) }
func neg(a *big.Float) *big.Float    { return new(big.Float).Neg(a) }
func root(a *big.Float) *big.Float   { return new(big.Float).Sqrt(a) }

func shifted(a *big.Float, k int) *big.Float { return new(big.Float).SetMantExp(a, k) }

func rounded(a *big.Float) float64 {
	x, _ := a.Float64()
	return x
}

// series sums terms from first on, where term n is the one before times ratio*above/below.
func series(first, ratio *big.Float, factor func(n float64) (above, below float64)) *big.Float {
	total, term := new(big.Float).Set(first), new(big.Float).Set(first)
	small := big.NewFloat(0)
	for n := 1.0; term.Sign() != 0 && term.MantExp(nil) > total.MantExp(nil)-int(first.Prec()); n++ {
		above, below := factor(n)
		term.Mul(term, ratio).Mul(term, small.SetFloat64(above)).Quo(term, small.SetFloat64(below))
		total.Add(total, term)
	}
	return total
}

func oddPowers(n float64) (above, below float64) { return 2*n - 1, 2*n + 1 }
func atanSeries(x *big.Float) *big.Float         { return series(x, neg(mul(x, x)), oddPowers) }
func atanhSeries(x *big.Float) *big.Float        { return series(x, mul(x, x), oddPowers) }

var bigLn2 = sync.OnceValue(func() *big.Float { return shifted(atanhSeries(div(num(1), num(3))), 1) })

// bigHalfPi uses Machin's formula.
var bigHalfPi = sync.OnceValue(func() *big.Float {
	one := num(1).SetPrec(piPrecision)
	return sub(shifted(atanSeries(div(one, num(5))), 3), shifted(atanSeries(div(one, num(239))), 1))
})

func bigExp(x *big.Float) *big.Float {
	k := math.Round(rounded(x) / math.Ln2)
	r := sub(x, mul(num(k), bigLn2()))
	return shifted(series(num(1), r, func(n float64) (float64, float64) { return 1, n }), int(k))
}

func bigLog(x float64) *big.Float {
	m, k := math.Frexp(x)
	if m < 0.7 {
		m, k = 2*m, k-1
	}
	return add(shifted(atanhSeries(div(sub(num(m), num(1)), add(num(m), num(1)))), 1), mul(num(float64(k)), bigLn2()))
}

// bigSin returns the sine of x plus some quarter turns.
func bigSin(x float64, quarters int64) *big.Float {
	turns, _ := add(div(num(x), bigHalfPi()), num(math.Copysign(0.5, x))).Int(nil)
	r := sub(num(x), mul(new(big.Float).SetInt(turns), bigHalfPi())).SetPrec(precision)
	turns.Add(turns, big.NewInt(quarters))
	first, odd := r, 1.0
	if turns.Bit(0) == 1 {
		first, odd = num(1), 0
	}
	if turns.Bit(1) == 1 {
		first = neg(first)
	}
	return series(first, neg(mul(r, r)), func(n float64) (float64, float64) { return 1, (2*n + odd) * (2*n + odd - 1) })
}

// bigAtan2 halves the angle until the series converges quickly.
func bigAtan2(y, x *big.Float) *big.Float {
	if x.Sign() < 0 {
		return sub(mul(num(math.Copysign(2, rounded(y))), bigHalfPi()), bigAtan2(y, neg(x)))
	}
	for range 4 {
		x = add(x, root(add(mul(x, x), mul(y, y))))
	}
	return shifted(atanSeries(div(y, x)), 4)
}

func bigOtherLeg(x float64) *big.Float { return root(sub(num(1), mul(num(x), num(x)))) }

func bigTanh(x float64) *big.Float {
	if math.Abs(x) < 0x1p-60 {
		return num(x)
	}
	e := bigExp(num(2 * max(-100, min(x, 100))))
	return div(sub(e, num(1)), add(e, num(1)))
}

// ulps returns how far got lies from want, in units of want's last place as a float64.
func ulps(got float64, want *big.Float) float64 {
	if got == rounded(want) && (got == 0 || math.IsInf(got, 0)) {
		return 0
	}
	if !finite(got) {
		return math.Inf(1)
	}
	return math.Abs(rounded(shifted(sub(num(got), want), -max(want.MantExp(nil)-53, -1074))))
}
