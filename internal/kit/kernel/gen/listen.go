package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const lessThan, greaterThan = U8(1), U8(14)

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
	soon, plane := GP64(), GP64()
	MOVQ(ear.Offset(48), soon)
	MOVQ(ear.Offset(56), plane)
	SHLQ(U8(6), soon)
	SHLQ(U8(6), plane)
	for range 3 {
		PREFETCHT1(at(bundles, soon, 1, 0))
		PREFETCHT1(at(bundles, soon, 1, 64))
		SUBQ(plane, soon)
	}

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
// Few bundles are close, so it marks those of up to 64 in a word, and only then takes their roots.
func sums() {
	TEXT("sumsAVX2", NOSPLIT, "func(s, bundles *float64, places []int32)")
	Pragma("noescape")
	s, bundles := Mem{Base: Load(Param("s"), GP64())}, Load(Param("bundles"), GP64())
	places, left := Load(Param("places").Base(), GP64()), Load(Param("places").Len(), GP64())
	vector := func(m Mem) VecVirtual { // The caller has just stored it in parts, so a wider load would stall.
		v, z := YMM(), XMM()
		VMOVSD(m, v.AsX())
		VMOVHPD(m.Offset(8), v.AsX(), v.AsX())
		VMOVSD(m.Offset(16), z)
		VINSERTF128(U8(1), z, v, v)
		return v
	}
	from, half, spacing, near := vector(s), splat64(s.Offset(32)), splat64(s.Offset(40)), YMM()
	side, magnitude := YMM(), magnitudes()
	VMULPD(spacing, spacing, near)
	VADDPD(half, half, side)
	offsets, velocities, crowding := YMM(), vector(s.Offset(80)), YMM()
	VXORPD(offsets, offsets, offsets)
	VXORPD(crowding, crowding, crowding)
	bundle := func(i Register, disp int) Mem {
		p := GP64()
		MOVL(at(places, i, 4, disp), p.As32())
		SHLQ(U8(6), p)
		return at(bundles, p, 1, 0)
	}
	offset := func(b Mem, wraps bool) VecVirtual {
		h := YMM()
		VBLENDPD(U8(7), b, from, h) // The fourth lane is no float, and becomes 0.
		VSUBPD(from, h, h)
		if wraps {
			far, t := YMM(), YMM()
			VANDPD(magnitude, h, far)
			VXORPD(far, h, t)
			VCMPPD(greaterThan, half, far, far)
			VORPD(side, t, t)
			VANDPD(far, t, t)
			VSUBPD(t, h, h)
		}
		return h
	}
	length2 := func(h VecVirtual) VecVirtual {
		t, d2, z := YMM(), XMM(), XMM()
		VMULPD(h, h, t)
		VSHUFPD(U8(1), t.AsX(), t.AsX(), d2)
		VEXTRACTF128(U8(1), t, z)
		VADDSD(t.AsX(), d2, d2)
		VADDSD(z, d2, d2)
		return d2
	}
	add := func(b Mem, wraps bool) VecVirtual {
		h := offset(b, wraps)
		VADDPD(h, offsets, offsets)
		VADDPD(b.Offset(32), velocities, velocities)
		return h
	}

	Label("block")
	count, isClose, i, bits := GP64(), zero(), zero(), GP64()
	MOVQ(U32(64), count)
	CMPQ(left, count)
	CMOVQLT(left, count)
	mark := func(d2, near Op) {
		VCMPPD(lessThan, near, d2, d2)
		VMOVMSKPD(d2, bits.As32())
	}

	// Four at a time, as if there were no faces. If that gives any offset over half the box, those
	// four are done again with thought of the faces, and so are all after them.
	for _, wraps := range []bool{false, true} {
		name := map[bool]string{false: "direct", true: "wrapped"}[wraps]
		Label(name)
		LEAQ(Mem{Base: i, Disp: 4}, bits)
		CMPQ(bits, count)
		JG(LabelRef("rest"))
		before := [2]VecVirtual{YMM(), YMM()}
		if !wraps {
			VMOVAPD(offsets, before[0])
			VMOVAPD(velocities, before[1])
		}
		var pairs [2]VecVirtual
		for k := range pairs {
			a := add(bundle(i, 8*k), wraps)
			VMULPD(a, a, a)
			b := add(bundle(i, 8*k+4), wraps)
			VMULPD(b, b, b)
			VHADDPD(b, a, a) // x² + y² of both, then z² of both
			pairs[k] = a
		}
		d2 := YMM()
		VPERM2F128(U8(0x21), pairs[1], pairs[0], d2)
		VBLENDPD(U8(12), pairs[1], pairs[0], pairs[0])
		VADDPD(pairs[0], d2, d2)
		if !wraps {
			VMULPD(half, half, pairs[0])
			VCMPPD(lessOrEqual, d2, pairs[0], pairs[0])
			VMOVMSKPD(pairs[0], bits.As32())
			TESTL(bits.As32(), bits.As32())
			JZ(LabelRef("inside"))
			VMOVAPD(before[0], offsets)
			VMOVAPD(before[1], velocities)
			JMP(LabelRef("wrapped"))
			Label("inside")
		}
		mark(d2, near)
		SHLXQ(i, bits, bits)
		ORQ(bits, isClose)
		ADDQ(U8(4), i)
		JMP(LabelRef(name))
	}

	Label("rest")
	CMPQ(i, count)
	JGE(LabelRef("close"))
	mark(length2(add(bundle(i, 0), true)), near.AsX())
	ANDL(U8(1), bits.As32())
	SHLXQ(i, bits, bits)
	ORQ(bits, isClose)
	INCQ(i)
	JMP(LabelRef("rest"))

	Label("close")
	TZCNTQ(isClose, i)
	JCS(LabelRef("next"))
	BLSRQ(isClose, isClose)
	h := offset(bundle(i, 0), true)
	d, share, t := length2(h), XMM(), YMM()
	VMOVQ(d, bits)
	TESTQ(bits, bits)
	JZ(LabelRef("close"))
	VSQRTSD(d, d, d)
	VDIVSD(spacing.AsX(), d, share)
	VSUBSD(share, constant64(1).AsX(), share)
	VDIVSD(d, share, share)
	VBROADCASTSD(share, t)
	VMULPD(t, h, h)
	VADDPD(h, crowding, crowding)
	JMP(LabelRef("close"))

	Label("next")
	ADDQ(U32(4*64), places)
	SUBQ(U8(64), left)
	JG(LabelRef("block"))
	for k, v := range []VecVirtual{offsets, velocities, crowding} {
		VMOVUPD(v, s.Offset(48+32*k))
	}
	VZEROUPPER()
	RET()
}
