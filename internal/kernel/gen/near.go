package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// near works on one point at a time, with x and y side by side. It stores every point, and keeps
// those in sight by moving on, since a branch there could not be predicted.
func near() {
	TEXT("nearAVX2", NOSPLIT, "func(out *int, points *float64, set []uint64, lookout *float64) int")
	Pragma("noescape")
	first, points, lookout := Load(Param("out"), GP64()), Load(Param("points"), GP64()), Load(Param("lookout"), GP64())
	set, words := Load(Param("set").Base(), GP64()), Load(Param("set").Len(), GP64())
	out, base := GP64(), zero()
	MOVQ(first, out)

	// Along each axis only the nearer face can be crossed, by an offset that points away from it.
	from, half, limit, away, shift := XMM(), XMM(), XMM(), XMM(), XMM()
	VMOVSD(Mem{Base: lookout}, from)
	VMOVHPD(Mem{Base: lookout, Disp: 8}, from, from) // A wide load would wait for both of the caller's stores.
	VMOVDDUP(Mem{Base: lookout, Disp: 16}, half)
	VMOVSD(Mem{Base: lookout, Disp: 24}, limit)
	sign := XMM()
	VPCMPEQQ(from, from, sign)
	VPSLLQ(U8(63), sign, sign)
	VANDNPD(sign, from, away)
	VADDPD(half, half, shift)
	VORPD(away, shift, shift)

	word := GP64()
	Label("nextWord")
	SUBQ(U8(1), words)
	JB(LabelRef("done"))
	MOVQ(Mem{Base: set}, word)
	ADDQ(U8(8), set)
	TESTQ(word, word)
	JZ(LabelRef("wordDone"))

	Label("nextPoint")
	index, scratch, d, t, u := zero(), GP64(), XMM(), XMM(), XMM()
	BSFQ(word, index)
	ADDQ(base, index)
	MOVQ(index, Mem{Base: out})
	SHLQ(U8(4), index)
	VMOVUPD(at(points, index, 1, 0), d)
	VSUBPD(from, d, d)
	VXORPD(away, d, t)
	VCMPPD(U8(1), t, half, t) // less than
	VANDPD(shift, t, t)
	VSUBPD(t, d, d)
	VMOVUPD(d, Mem{Base: out, Disp: 8})
	VMULPD(d, d, t)
	VUNPCKHPD(t, t, u)
	VADDSD(u, t, t)
	VMOVSD(t, Mem{Base: out, Disp: 24})
	advance(out, limit, t)
	LEAQ(Mem{Base: word, Disp: -1}, scratch)
	ANDQ(scratch, word)
	JNZ(LabelRef("nextPoint"))

	Label("wordDone")
	ADDQ(U8(64), base)
	JMP(LabelRef("nextWord"))

	Label("done")
	SUBQ(first, out)
	SHRQ(U8(5), out)
	Store(out, ReturnIndex(0))
	RET()
}

// advance moves out to the next record of 32 bytes if dist2 is at most limit.
func advance(out, limit, dist2 Register) {
	next := GP64()
	LEAQ(Mem{Base: out, Disp: 32}, next)
	VUCOMISD(dist2, limit)
	CMOVQCC(next, out)
}
