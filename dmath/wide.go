package dmath

import "math"

// nan is the one NaN that the functions return, since the payload of a computed one depends on the CPU.
func nan() float64 { return math.NaN() }

// mad returns a*b + c with two roundings.
func mad(a, b, c float64) float64 { return float64(a*b) + c }

// pow2 returns 2^k, for k from -1022 to 1023.
func pow2(k int) float64 { return math.Float64frombits(uint64(k+1023) << 52) }

// nearest rounds x, which is under 2⁵¹ in size, to an integer.
func nearest(x float64) (float64, int) {
	const shift = 0x1.8p52
	s := float64(x) + shift
	return s - shift, int(int64(math.Float64bits(s)) << 13 >> 13)
}

// wide is the unevaluated sum hi + lo, which carries more precision than a float64.
type wide struct{ hi, lo float64 }

// sum returns a + b exactly.
func sum(a, b float64) wide {
	s := a + b
	t := s - a
	return wide{s, (a - (s - t)) + (b - t)}
}

// quickSum returns a + b exactly, given that a is a multiple of b's last place, as when |a| >= |b|.
func quickSum(a, b float64) wide {
	s := a + b
	return wide{s, (a - s) + b}
}

// split cuts a into a head of 26 bits and the rest.
func split(a float64) (head, rest float64) {
	head = math.Float64frombits(math.Float64bits(a) &^ (1<<27 - 1))
	return head, a - head
}

// product returns a * b to about 100 bits.
func product(a, b float64) wide {
	ah, al := split(a)
	bh, bl := split(b)
	p := float64(a * b)
	return wide{p, mad(al, bl, mad(al, bh, mad(ah, bl, mad(ah, bh, -p))))}
}

// quotient returns n / d, rounded once.
func quotient(n, d wide) float64 {
	n, d = quickSum(n.hi, n.lo), quickSum(d.hi, d.lo)
	q := n.hi / d.hi
	p := product(q, d.hi)
	return q + mad(-q, d.lo, n.hi-p.hi-p.lo+n.lo)/d.hi
}
