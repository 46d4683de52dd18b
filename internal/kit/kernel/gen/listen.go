package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const greaterThan = U8(14)

func splat64(m Mem) VecVirtual {
	v := YMM()
	VBROADCASTSD(m, v)
	return v
}

// magnitudes returns the mask that clears the sign of each float.
func magnitudes() VecVirtual {
	v := YMM()
	VPCMPEQQ(v, v, v)
	VPSRLQ(U8(1), v, v)
	return v
}

// dist2 turns three offsets into their squared length, in the first of them.
func dist2(d []VecVirtual, side, magnitude VecVirtual) {
	for _, v := range d[:3] {
		around := YMM()
		VANDPD(magnitude, v, v)
		VSUBPD(v, side, around)
		VMINPD(v, around, v)
		VMULPD(v, v, v)
	}
	VADDPD(d[1], d[0], d[0])
	VADDPD(d[2], d[0], d[0])
}

// hear tests up to 64 places into a word of bits, and only then packs them, so that no load of a
// bundle waits behind a store whose address depends on a test.
func hear() {
	TEXT("hearAVX2", NOSPLIT, "func(dst *int32, bundles *float64, places []int32, ear *float64) int")
	Pragma("noescape")
	dst, bundles := Load(Param("dst"), GP64()), Load(Param("bundles"), GP64())
	places, left := Load(Param("places").Base(), GP64()), Load(Param("places").Len(), GP64())
	ear := Mem{Base: Load(Param("ear"), GP64())}
	from := []VecVirtual{splat64(ear), splat64(ear.Offset(8)), splat64(ear.Offset(16))}
	side, magnitude, mix := splat64(ear.Offset(24)), magnitudes(), mixer()
	table, n := address(packing), zero()

	Label("block")
	count, heard, i := GP64(), zero(), zero()
	MOVQ(U32(64), count)
	CMPQ(left, count)
	CMOVQLT(left, count)

	Label("test")
	PREFETCHT0(at(places, i, 4, 512))
	var near, draws [2]VecVirtual
	for half := range near {
		// Taking places 0 1 4 5, then 2 3 6 7, leaves them in order once the low words are picked.
		d := transpose(func(k int) Mem {
			p := GP64()
			MOVL(at(places, i, 4, 4*(2*half+k%2+k/2*4)), p.As32())
			SHLQ(U8(6), p)
			return at(bundles, p, 1, 0)
		})
		for k, v := range d[:3] {
			VSUBPD(from[k], v, v)
		}
		dist2(d[:], side, magnitude)
		VCMPPD(lessOrEqual, splat64(ear.Offset(32)), d[0], d[0])
		near[half], draws[half] = d[0], d[3]
	}
	VSHUFPS(lowWords, near[1], near[0], near[0])
	VSHUFPS(lowWords, draws[1], draws[0], draws[0])
	t, bits := YMM(), GP64()
	VPBROADCASTD(ear.Offset(40), t)
	VPXOR(t, draws[0], draws[0])
	mix(draws[0])
	VPBROADCASTD(ear.Offset(44), t)
	VPMAXUD(draws[0], t, t)
	VPCMPEQD(draws[0], t, t)
	VPAND(near[0], t, t)
	VMOVMSKPS(t, bits.As32())
	SHLXQ(i, bits, bits)
	ORQ(bits, heard)
	ADDQ(U8(8), i)
	CMPQ(i, count)
	JL(LabelRef("test"))

	BZHIQ(count, heard, heard)
	Label("pack")
	v := YMM()
	MOVBLZX(heard.As8(), bits.As32())
	VPMOVZXBD(at(table, bits, 8, 0), v)
	VPERMD(Mem{Base: places}, v, v)
	VMOVDQU(v, at(dst, n, 4, 0))
	POPCNTL(bits.As32(), bits.As32())
	ADDQ(bits, n)
	SHRQ(U8(8), heard)
	ADDQ(U8(32), places)
	SUBQ(U8(8), i)
	JG(LabelRef("pack"))
	SUBQ(U8(64), left)
	JG(LabelRef("block"))

	Store(n, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// sums keeps x, y and z in the lanes of one vector, so that the bundles are added in their order.
func sums() {
	TEXT("sumsAVX2", NOSPLIT, "func(s, bundles *float64, places []int32)")
	Pragma("noescape")
	s, bundles := Mem{Base: Load(Param("s"), GP64())}, Load(Param("bundles"), GP64())
	places, count := Load(Param("places").Base(), GP64()), Load(Param("places").Len(), GP64())
	vector := func(m Mem) VecVirtual { // The caller has just stored it in parts, so a wider load would stall.
		v, z := YMM(), XMM()
		VMOVSD(m, v.AsX())
		VMOVHPD(m.Offset(8), v.AsX(), v.AsX())
		VMOVSD(m.Offset(16), z)
		VINSERTF128(U8(1), z, v, v)
		return v
	}
	from, half, spacing, near, one := vector(s), splat64(s.Offset(32)), XMM(), XMM(), constant64(1).AsX()
	VMOVSD(s.Offset(40), spacing)
	VMULSD(spacing, spacing, near)
	side, magnitude, i := YMM(), magnitudes(), zero()
	VADDPD(half, half, side)
	offsets, velocities, crowding := YMM(), vector(s.Offset(80)), YMM()
	VXORPD(offsets, offsets, offsets)
	VXORPD(crowding, crowding, crowding)

	Label("loop")
	p, h, t, wraps := GP64(), YMM(), YMM(), YMM()
	MOVL(at(places, i, 4, 0), p.As32())
	SHLQ(U8(6), p)
	VBLENDPD(U8(7), at(bundles, p, 1, 0), from, h) // The fourth lane is no float, and becomes 0.
	VSUBPD(from, h, h)
	VANDPD(magnitude, h, wraps)
	VXORPD(wraps, h, t)
	VCMPPD(greaterThan, half, wraps, wraps)
	VORPD(side, t, t)
	VANDPD(wraps, t, t)
	VSUBPD(t, h, h)
	VADDPD(h, offsets, offsets)
	VADDPD(at(bundles, p, 1, 32), velocities, velocities)
	d2, other := XMM(), XMM()
	VMULPD(h, h, t)
	VSHUFPD(U8(1), t.AsX(), t.AsX(), d2)
	VEXTRACTF128(U8(1), t, other)
	VADDSD(t.AsX(), d2, d2)
	VADDSD(other, d2, d2)
	VUCOMISD(d2, near)
	JHI(LabelRef("close"))
	Label("next")
	INCQ(i)
	CMPQ(i, count)
	JL(LabelRef("loop"))

	for k, v := range []VecVirtual{offsets, velocities, crowding} {
		VMOVUPD(v, s.Offset(48+32*k))
	}
	VZEROUPPER()
	RET()

	Label("close")
	word := GP64()
	VMOVQ(d2, word)
	TESTQ(word, word)
	JZ(LabelRef("next"))
	VSQRTSD(d2, d2, d2)
	VDIVSD(spacing, d2, other)
	VSUBSD(other, one, other)
	VDIVSD(d2, other, other)
	VBROADCASTSD(other, t)
	VMULPD(t, h, h)
	VADDPD(h, crowding, crowding)
	JMP(LabelRef("next"))
}
