package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// mixer loads the constants of mix32, and returns the function that applies it in place.
func mixer() func(VecVirtual) {
	first, second := constant32(0x7feb352d), constant32(0x846ca68b)
	return func(x VecVirtual) {
		fold := func(shift U8) {
			t := YMM()
			VPSRLD(shift, x, t)
			VPXOR(t, x, x)
		}
		fold(16)
		VPMULLD(first, x, x)
		fold(15)
		VPMULLD(second, x, x)
		fold(16)
	}
}

func drop() {
	TEXT("dropAVX2", NOSPLIT, "func(mask *uint64, senders []int32, receivers *int32, senderKey, receiverKey, below uint32)")
	Pragma("noescape")
	mask := Load(Param("mask"), GP64())
	senders, receivers := Load(Param("senders").Base(), GP64()), Load(Param("receivers"), GP64())
	count := Load(Param("senders").Len(), GP64())
	word := func(name string) VecVirtual { return splat32(Load(Param(name), GP32())) }
	senderKey, receiverKey, below := word("senderKey"), word("receiverKey"), word("below")
	mix := mixer()
	i := zero()

	Label("loop")
	draw, t := YMM(), YMM()
	VPADDD(at(senders, i, 4, 0), senderKey, draw)
	mix(draw)
	VPADDD(at(receivers, i, 4, 0), receiverKey, t)
	mix(t)
	VPXOR(t, draw, draw)
	mix(draw)
	VPMAXUD(below, draw, t)
	VPCMPEQD(draw, t, t)
	bits := GP32()
	VMOVMSKPS(t, bits)
	ANDB(bits.As8(), Mem{Base: mask})
	INCQ(mask)
	ADDQ(U8(8), i)
	CMPQ(i, count)
	JL(LabelRef("loop"))

	VZEROUPPER()
	RET()
}

func turns() {
	TEXT("turnsAVX2", NOSPLIT, "func(mask *uint64, senders []int32, turns *uint32)")
	Pragma("noescape")
	mask, senders, count := Load(Param("mask"), GP64()), Load(Param("senders").Base(), GP64()), Load(Param("senders").Len(), GP64())
	fields := Mem{Base: Load(Param("turns"), GP64())}
	field := func(k int) VecVirtual {
		v := YMM()
		VPBROADCASTD(fields.Offset(4*k), v)
		return v
	}
	phase, inverse, right, most, left, i := field(1), field(2), field(3), field(4), constant32(32), zero()
	VPSUBD(right, left, left)

	Label("loop")
	x, t, bits := YMM(), YMM(), GP32()
	VPADDD(at(senders, i, 4, 0), phase, x)
	VPMULLD(inverse, x, x)
	VPSLLVD(left, x, t)
	VPSRLVD(right, x, x)
	VPOR(t, x, x)
	VPMINUD(most, x, t)
	VPCMPEQD(x, t, t)
	VMOVMSKPS(t, bits)
	ANDB(bits.As8(), Mem{Base: mask})
	INCQ(mask)
	ADDQ(U8(8), i)
	CMPQ(i, count)
	JL(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

func sum() {
	toSign := GLOBL("toSign", RODATA|NOPTR) // Shifts that take each bit of a byte to a lane's sign.
	for bit := range 8 {
		DATA(8*bit, U64(63-bit))
	}
	TEXT("sumAVX2", NOSPLIT, "func(mask *uint64, terms []float64, toCoarse, toFine float64) (coarse, fine uint64)")
	Pragma("noescape")
	mask, shifts := Load(Param("mask"), GP64()), [2]VecVirtual{YMM(), YMM()}
	VMOVDQU(toSign, shifts[0])
	VMOVDQU(toSign.Offset(32), shifts[1])
	terms, count := Load(Param("terms").Base(), GP64()), Load(Param("terms").Len(), GP64())
	toCoarse, toFine, i := floatParam("toCoarse"), floatParam("toFine"), zero()
	sums := [2]VecVirtual{YMM(), YMM()}
	for _, v := range sums {
		VPXOR(v, v, v)
	}

	Label("loop")
	bits := YMM()
	VPBROADCASTB(Mem{Base: mask}, bits)
	for half, shift := range shifts {
		x, rounded := YMM(), YMM()
		VPSLLVQ(shift, bits, x)
		VMASKMOVPD(at(terms, i, 8, 32*half), x, x)
		VADDPD(toCoarse, x, rounded)
		VPADDQ(rounded, sums[0], sums[0])
		VSUBPD(toCoarse, rounded, rounded)
		VSUBPD(rounded, x, x)
		VADDPD(toFine, x, x)
		VPADDQ(x, sums[1], sums[1])
	}
	INCQ(mask)
	ADDQ(U8(8), i)
	CMPQ(i, count)
	JL(LabelRef("loop"))

	for k, v := range sums {
		half, total := XMM(), GP64()
		VEXTRACTI128(U8(1), v, half)
		VPADDQ(half, v.AsX(), v.AsX())
		VPSRLDQ(U8(8), v.AsX(), half)
		VPADDQ(half, v.AsX(), half)
		VMOVQ(half, total)
		Store(total, ReturnIndex(k))
	}
	VZEROUPPER()
	RET()
}
