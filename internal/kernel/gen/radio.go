package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func keep() {
	TEXT("keepAVX2", NOSPLIT, "func(outTags, outR, tags *int32, senders []int32, receivers *int32, senderKey, receiverKey, below uint32) int")
	Pragma("noescape")
	outTags, outR, tags := Load(Param("outTags"), GP64()), Load(Param("outR"), GP64()), Load(Param("tags"), GP64())
	senders, receivers := Load(Param("senders").Base(), GP64()), Load(Param("receivers"), GP64())
	count := Load(Param("senders").Len(), GP64())
	word := func(name string) VecVirtual { return splat32(Load(Param(name), GP32())) }
	senderKey, receiverKey, below := word("senderKey"), word("receiverKey"), word("below")
	first, second := constant32(0x7feb352d), constant32(0x846ca68b)
	table, i, n := address(pack32), zero(), zero()
	mix := func(x VecVirtual) {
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

	Label("loop")
	s, r, draw, t := YMM(), YMM(), YMM(), YMM()
	VMOVDQU(at(senders, i, 4, 0), s)
	VMOVDQU(at(receivers, i, 4, 0), r)
	VPADDD(senderKey, s, draw)
	mix(draw)
	VPADDD(receiverKey, r, t)
	mix(t)
	VPXOR(t, draw, draw)
	mix(draw)
	VPMAXUD(below, draw, t)
	VPCMPEQD(draw, t, t)
	mask := GP64()
	VMOVMSKPS(t, mask.As32())
	VPMOVZXBD(at(table, mask, 8, 0), t)
	VPERMD(at(tags, i, 4, 0), t, s)
	VPERMD(r, t, r)
	VMOVDQU(s, at(outTags, n, 4, 0))
	VMOVDQU(r, at(outR, n, 4, 0))
	POPCNTL(mask.As32(), mask.As32())
	ADDQ(mask, n)
	ADDQ(U8(8), i)
	CMPQ(i, count)
	JL(LabelRef("loop"))

	Store(n, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

func sum() {
	TEXT("sumAVX2", NOSPLIT, "func(terms []float64, toCoarse, toFine float64) (coarse, fine uint64)")
	Pragma("noescape")
	terms, count := Load(Param("terms").Base(), GP64()), Load(Param("terms").Len(), GP64())
	toCoarse, toFine, i := floatParam("toCoarse"), floatParam("toFine"), zero()
	sums := [2]VecVirtual{YMM(), YMM()}
	for _, v := range sums {
		VPXOR(v, v, v)
	}

	Label("loop")
	x, rounded := YMM(), YMM()
	VMOVUPD(at(terms, i, 8, 0), x)
	VADDPD(toCoarse, x, rounded)
	VPADDQ(rounded, sums[0], sums[0])
	VSUBPD(toCoarse, rounded, rounded)
	VSUBPD(rounded, x, x)
	VADDPD(toFine, x, x)
	VPADDQ(x, sums[1], sums[1])
	ADDQ(U8(4), i)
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
