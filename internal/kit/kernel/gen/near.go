package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// near works on one point at a time, with x and y side by side. It stores every point, and keeps
// those in sight by moving on, since a branch there could not be predicted.
func near() {
	TEXT("nearAVX2", NOSPLIT, "func(out *int, points *float64, set []uint64, list *int32, lookout *float64) int")
	Pragma("noescape")
	first, points, lookout := Load(Param("out"), GP64()), Load(Param("points"), GP64()), Load(Param("lookout"), GP64())
	set, words := Load(Param("set").Base(), GP64()), Load(Param("set").Len(), GP64())
	out, list := GP64(), Load(Param("list"), GP64())
	n := listBits(list, set, words)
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

	k := zero()
	TESTQ(n, n)
	JZ(LabelRef("done"))
	Label("nextPoint")
	index, d, t, u := GP64(), XMM(), XMM(), XMM()
	MOVL(at(list, k, 4, 0), index.As32())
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
	INCQ(k)
	CMPQ(k, n)
	JB(LabelRef("nextPoint"))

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

// listBits writes the positions of a set's bits to list, and returns how many there are. It reads
// eight at a time, needed or not, so that most words take one pass and the branch is predictable.
func listBits(list, set, words Register) GPVirtual {
	n, end, base, word := zero(), zero(), zero(), GP64()
	Label("nextWord")
	MOVQ(Mem{Base: set}, word)
	bits := GP64()
	POPCNTQ(word, bits)
	ADDQ(bits, end)
	Label("nextBits")
	for i := range 8 {
		bit, rest := GP64(), GP64()
		LEAQ(Mem{Base: word, Disp: -1}, rest)
		TZCNTQ(word, bit) // Older CPUs take this for BSF, which differs only for zero.
		ANDQ(rest, word)
		ADDL(base.As32(), bit.As32())
		MOVL(bit.As32(), at(list, n, 4, 4*i))
	}
	ADDQ(U8(8), n)
	CMPQ(n, end)
	JB(LabelRef("nextBits"))
	MOVQ(end, n)
	ADDQ(U8(64), base)
	ADDQ(U8(8), set)
	DECQ(words)
	JNZ(LabelRef("nextWord"))
	return n
}
