package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// gather also reads that many IDs past the end of ids.
func gather() {
	TEXT("gatherAVX2", NOSPLIT, "func(dst, vectors *float64, ids []int32, ahead int)")
	Pragma("noescape")
	dst, vectors := Load(Param("dst"), GP64()), Load(Param("vectors"), GP64())
	ids, left, ahead := Load(Param("ids").Base(), GP64()), Load(Param("ids").Len(), GP64()), Load(Param("ahead"), GP64())
	Label("loop")
	p, id, xy, zid := GP64(), GP64(), XMM(), XMM()
	MOVL(at(ids, ahead, 4, 0), p.As32())
	LEAQ(at(p, p, 2, 0), p)
	PREFETCHT0(at(vectors, p, 8, 0))
	PREFETCHT0(at(vectors, p, 8, 16))
	MOVL(Mem{Base: ids}, id.As32())
	LEAQ(at(id, id, 2, 0), p)
	VMOVUPD(at(vectors, p, 8, 0), xy)
	VMOVSD(at(vectors, p, 8, 16), zid)
	VPINSRQ(U8(1), id, zid, zid)
	VMOVUPD(xy, Mem{Base: dst})
	VMOVUPD(zid, Mem{Base: dst, Disp: 16})
	ADDQ(U8(32), dst)
	ADDQ(U8(4), ids)
	DECQ(left)
	JG(LabelRef("loop"))
	RET()
}

func prefetch() {
	TEXT("prefetchAVX2", NOSPLIT, "func(elements *byte, size int, ids []int32)")
	Pragma("noescape")
	elements, size := Load(Param("elements"), GP64()), Load(Param("size"), GP64())
	ids, left := Load(Param("ids").Base(), GP64()), Load(Param("ids").Len(), GP64())
	Label("loop")
	p := GP64()
	MOVL(at(ids, left, 4, -4), p.As32())
	IMULQ(size, p)
	ADDQ(elements, p)
	PREFETCHT0(Mem{Base: p})
	PREFETCHT0(at(p, size, 1, -1))
	DECQ(left)
	JG(LabelRef("loop"))
	RET()
}

func drift() {
	TEXT("driftAVX2", NOSPLIT, "func(points *float64, x []int32, y, z *int32, scale float64) uint32")
	Pragma("noescape")
	points, count := Load(Param("points"), GP64()), Load(Param("x").Len(), GP64())
	was := []Register{Load(Param("x").Base(), GP64()), Load(Param("y"), GP64()), Load(Param("z"), GP64())}
	scale, toTurns, toInteger, most, i := floatParam("scale"), constant64(0x1.8p84), constant64(0x1.8p52), YMM(), zero()
	VPXOR(most, most, most)

	Label("loop")
	var halves [2][4]VecVirtual
	for h := range halves {
		// Taking points 0 1 4 5, then 2 3 6 7, leaves them in order once the low words are picked.
		halves[h] = transpose(func(k int) Mem { return Mem{Base: points, Disp: 32 * (2*h + k%2 + k/2*4)} })
		for _, v := range halves[h][:3] {
			turns := YMM()
			VMULPD(scale, v, v)
			VADDPD(toTurns, v, turns)
			VSUBPD(toTurns, turns, turns)
			VSUBPD(turns, v, v)
			VADDPD(toInteger, v, v)
		}
	}
	d := halves[0]
	for k, v := range d[:3] {
		VSHUFPS(lowWords, halves[1][k], v, v)
		VPSUBD(at(was[k], i, 4, 0), v, v)
		VCVTDQ2PS(v, v)
		VMULPS(v, v, v)
	}
	VADDPS(d[1], d[0], d[0])
	VADDPS(d[2], d[0], d[0])
	VPMAXUD(d[0], most, most)
	ADDQ(U32(8*32), points)
	ADDQ(U8(8), i)
	CMPQ(i, count)
	JL(LabelRef("loop"))

	half, result := XMM(), GP32()
	VEXTRACTI128(U8(1), most, half)
	for _, bytes := range []U8{8, 4} {
		VPMAXUD(half, most.AsX(), most.AsX())
		VPSRLDQ(bytes, most.AsX(), half)
	}
	VPMAXUD(half, most.AsX(), half)
	VMOVD(half, result)
	Store(result, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

func stream() {
	TEXT("streamAVX2", NOSPLIT, "func(dst, src *float64, bytes int)")
	Pragma("noescape")
	dst, src, bytes, i := Load(Param("dst"), GP64()), Load(Param("src"), GP64()), Load(Param("bytes"), GP64()), zero()
	Label("loop")
	v := YMM()
	VMOVUPD(at(src, i, 1, 0), v)
	VMOVNTPD(v, at(dst, i, 1, 0))
	ADDQ(U8(32), i)
	CMPQ(i, bytes)
	JL(LabelRef("loop"))
	SFENCE()
	VZEROUPPER()
	RET()
}
