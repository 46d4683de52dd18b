package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// pierce cuts each way to the part that is in each solid's box, and tests the point of that part which is deepest in its ball.
func pierce() {
	TEXT("pierceAVX2", NOSPLIT, "func(hits *uint8, solids *float32, ways *float32, n int)")
	Pragma("noescape")
	hits, ways, n := Load(Param("hits"), GP64()), Load(Param("ways"), GP64()), Load(Param("n"), GP64())
	solids := Mem{Base: Load(Param("solids"), GP64())}
	field := func(k int) Mem { return solids.Offset(32 * k) }
	const low, high, center, round, outside = 0, 3, 6, 9, 10
	number := func(v float32) VecVirtual { return constant32(math.Float32bits(v)) }
	none, one, most, least := number(0), number(1), number(1e18), number(-1e18)
	inverse := func(v VecVirtual) VecVirtual {
		r := YMM()
		VRCPPS(v, r)
		VMINPS(most, r, r)
		VMAXPS(least, r, r)
		return r
	}

	Label("way")
	enter, exit, a, b := YMM(), YMM(), YMM(), YMM()
	for axis := range 3 {
		h, from, to, t := YMM(), YMM(), YMM(), YMM()
		VBROADCASTSS(Mem{Base: ways, Disp: 4 * axis}, h)
		per := inverse(h)
		VMULPS(field(low+axis), per, from)
		VMULPS(field(high+axis), per, to)
		VMINPS(from, to, t)
		VMAXPS(from, to, to)
		if axis == 0 {
			VMAXPS(none, t, enter)
			VMINPS(one, to, exit)
			VMULPS(field(center), h, b)
			VMULPS(h, h, a)
			continue
		}
		VMAXPS(t, enter, enter)
		VMINPS(to, exit, exit)
		VMULPS(field(center+axis), h, t)
		VADDPS(t, b, b)
		VMULPS(h, h, h)
		if axis == 2 {
			VMULPS(field(round), h, h)
		}
		VADDPS(h, a, a)
	}
	t, bits := inverse(a), GP64()
	VMULPS(b, t, t)
	VMAXPS(enter, t, t)
	VMINPS(exit, t, t)
	VMULPS(t, a, a)
	VADDPS(b, b, b)
	VSUBPS(b, a, a)
	VMULPS(t, a, a)
	VADDPS(field(outside), a, a)
	VCMPPS(lessOrEqual, none, a, a)
	VCMPPS(lessOrEqual, exit, enter, enter)
	VANDPS(enter, a, a)
	VMOVMSKPS(a, bits.As32())
	MOVB(bits.As8(), Mem{Base: hits})
	INCQ(hits)
	ADDQ(U8(12), ways)
	DECQ(n)
	JG(LabelRef("way"))

	VZEROUPPER()
	RET()
}
