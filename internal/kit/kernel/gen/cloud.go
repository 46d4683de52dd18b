package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func measure() {
	TEXT("measureAVX2", NOSPLIT, "func(d2 *float64, within *uint8, x []float64, y, z, from *float64, side, limit float64)")
	Pragma("noescape")
	out, within, count := Load(Param("d2"), GP64()), Load(Param("within"), GP64()), Load(Param("x").Len(), GP64())
	axes := []Register{Load(Param("x").Base(), GP64()), Load(Param("y"), GP64()), Load(Param("z"), GP64())}
	point := Mem{Base: Load(Param("from"), GP64())}
	from := []VecVirtual{splat64(point), splat64(point.Offset(8)), splat64(point.Offset(16))}
	side, limit, magnitude, i := floatParam("side"), floatParam("limit"), magnitudes(), zero()

	Label("loop")
	var bits [2]GPVirtual
	for half := range bits {
		d := []VecVirtual{YMM(), YMM(), YMM()}
		for k, v := range d {
			VSUBPD(at(axes[k], i, 8, 32*half), from[k], v)
		}
		dist2(d, side, magnitude)
		VMOVUPD(d[0], at(out, i, 8, 32*half))
		VCMPPD(lessOrEqual, limit, d[0], d[0])
		bits[half] = GP32()
		VMOVMSKPD(d[0], bits[half])
	}
	SHLL(U8(4), bits[1])
	ORL(bits[1], bits[0])
	MOVB(bits[0].As8(), Mem{Base: within})
	INCQ(within)
	ADDQ(U8(8), i)
	CMPQ(i, count)
	JL(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

func indices() {
	TEXT("indicesAVX2", NOSPLIT, "func(dst *int32, bits []uint8) int")
	Pragma("noescape")
	dst, bits, left := Load(Param("dst"), GP64()), Load(Param("bits").Base(), GP64()), Load(Param("bits").Len(), GP64())
	table, n, eight, first := address(packing), zero(), constant32(8), YMM()
	VPXOR(first, first, first)
	Label("loop")
	some, v := GP64(), YMM()
	MOVBLZX(Mem{Base: bits}, some.As32())
	VPMOVZXBD(at(table, some, 8, 0), v)
	VPADDD(first, v, v)
	VMOVDQU(v, at(dst, n, 4, 0))
	VPADDD(eight, first, first)
	POPCNTL(some.As32(), some.As32())
	ADDQ(some, n)
	INCQ(bits)
	DECQ(left)
	JG(LabelRef("loop"))
	Store(n, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

func spread() {
	TEXT("spreadAVX2", NOSPLIT, "func(power *float64, start *int64, notable *uint8, felt []int32, signals, d2 *float64, least float64)")
	Pragma("noescape")
	power, start, notable := Load(Param("power"), GP64()), Load(Param("start"), GP64()), Load(Param("notable"), GP64())
	felt, count := Load(Param("felt").Base(), GP64()), Load(Param("felt").Len(), GP64())
	signals, squares := Load(Param("signals"), GP64()), Load(Param("d2"), GP64())
	least, one, i := floatParam("least"), constant64(1), zero()

	Label("loop")
	var bits [2]GPVirtual
	for half := range bits {
		var lanes [4]VecVirtual
		s := transpose(func(k int) Mem {
			p := GP64()
			MOVL(at(felt, i, 4, 16*half+4*k), p.As32())
			lanes[k] = YMM()
			VBROADCASTSD(at(squares, p, 8, 0), lanes[k])
			if k > 0 {
				VBLENDPD(U8(1<<k), lanes[k], lanes[0], lanes[0])
			}
			SHLQ(U8(5), p)
			return at(signals, p, 1, 0)
		})
		d2, root, near := lanes[0], YMM(), s[1]
		VMOVDQU(s[2], at(start, i, 8, 32*half))
		VCMPPD(lessOrEqual, s[1], d2, near)
		VMAXPD(one, d2, d2)
		VSQRTPD(d2, root)
		VMULPD(root, d2, d2)
		VDIVPD(d2, s[0], d2)
		VMOVUPD(d2, at(power, i, 8, 32*half))
		VCMPPD(lessOrEqual, d2, least, d2)
		VORPD(near, d2, d2)
		bits[half] = GP32()
		VMOVMSKPD(d2, bits[half])
	}
	SHLL(U8(4), bits[1])
	ORL(bits[1], bits[0])
	MOVB(bits[0].As8(), Mem{Base: notable})
	INCQ(notable)
	ADDQ(U8(8), i)
	CMPQ(i, count)
	JL(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

// scan adds, to four running sums, the powers of the signals that overlap signal k on one side. It
// looks at eight at once, which are nearly always enough, so its branch is predictable. Unless weigh
// is nil, it turns the times of overlap into weights.
func scan(side string, sum VecVirtual, power, start, k Register, length VecVirtual, weigh func(time VecVirtual)) {
	edge, j, on, bits := YMM(), GP64(), YMM(), GP32()
	VPBROADCASTQ(at(start, k, 8, 0), edge)
	MOVQ(k, j)
	offsets, step, farthest := []int{-32, -64}, -8, 1
	if side == "before" {
		VPSUBQ(length, edge, edge)
	} else {
		VPADDQ(length, edge, edge)
		offsets, step, farthest = []int{8, 40}, 8, 8
	}
	Label(side)
	for _, offset := range offsets {
		early, late, t := edge, YMM(), YMM()
		VMOVDQU(at(start, j, 8, offset), late)
		if side == "after" {
			early, late = late, early
		}
		VPCMPGTQ(early, late, on)
		VANDPD(at(power, j, 8, offset), on, t)
		if weigh != nil {
			time := YMM()
			VPSUBQ(early, late, time)
			VPAND(on, time, time)
			weigh(time)
			VMULPD(time, t, t)
		}
		VADDPD(t, sum, sum)
	}
	LEAQ(Mem{Base: j, Disp: step}, j)
	VMOVMSKPD(on, bits)
	TESTL(U32(farthest), bits)
	JNZ(LabelRef(side))
}

// storeSum stores the floor plus addFour.
func storeSum(sum, floor VecVirtual, to Mem) {
	half, other := XMM(), XMM()
	VEXTRACTF128(U8(1), sum, half)
	VADDPD(sum.AsX(), half, half)
	VSHUFPD(U8(1), half, half, other)
	VADDSD(other, half, half)
	VADDSD(floor.AsX(), half, half)
	VMOVSD(half, to)
}

func arrive() {
	TEXT("arriveAVX2", NOSPLIT, "func(out *float64, notable []int32, power *float64, start *int64, felt *int32, signals, d2 *float64, length int64, floor float64)")
	Pragma("noescape")
	out := Mem{Base: Load(Param("out"), GP64())}
	notable, left := Load(Param("notable").Base(), GP64()), Load(Param("notable").Len(), GP64())
	power, start, felt := Load(Param("power"), GP64()), Load(Param("start"), GP64()), Load(Param("felt"), GP64())
	signals, squares := Load(Param("signals"), GP64()), Load(Param("d2"), GP64())
	length, floor := splat64(paramAddress("length")), floatParam("floor")

	Label("loop")
	k, sum := GP64(), YMM()
	MOVL(Mem{Base: notable}, k.As32())
	VXORPD(sum, sum, sum)
	scan("before", sum, power, start, k, length, nil)
	storeSum(sum, floor, out.Offset(8))
	member, x := GP64(), XMM()
	MOVL(at(felt, k, 4, 0), member.As32())
	MOVQ(at(power, k, 8, 0), k)
	MOVQ(k, out)
	VMOVSD(at(squares, member, 8, 0), x)
	SHLQ(U8(5), member)
	XORL(k.As32(), k.As32())
	VUCOMISD(at(signals, member, 1, 8), x)
	SETLS(k.As8())
	VMOVDQU(at(signals, member, 1, 16), x) // Start and ID
	VMOVDQU(x, out.Offset(16))
	MOVL(k.As32(), out.Offset(28))
	ADDQ(U8(32), out.Base)
	ADDQ(U8(4), notable)
	DECQ(left)
	JG(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

func overlap() {
	TEXT("overlapAVX2", NOSPLIT, "func(arrivals *float64, chosen []int32, notable *int32, power *float64, start *int64, length int64, slope, floor float64)")
	Pragma("noescape")
	arrivals, chosen, left := Load(Param("arrivals"), GP64()), Load(Param("chosen").Base(), GP64()), Load(Param("chosen").Len(), GP64())
	notable, power, start := Load(Param("notable"), GP64()), Load(Param("power"), GP64()), Load(Param("start"), GP64())
	length, slope, floor := splat64(paramAddress("length")), floatParam("slope"), floatParam("floor")
	one, toFloat := constant64(1), constant64(0x1p52)

	Label("loop")
	i, k, sum := GP64(), GP64(), YMM()
	MOVL(Mem{Base: chosen}, i.As32())
	MOVL(at(notable, i, 4, 0), k.As32())
	VXORPD(sum, sum, sum)
	for _, side := range []string{"before", "after"} {
		scan(side, sum, power, start, k, length, func(time VecVirtual) {
			VPOR(toFloat, time, time)
			VSUBPD(toFloat, time, time)
			VMULPD(slope, time, time)
			VMINPD(one, time, time)
		})
	}
	SHLQ(U8(5), i)
	storeSum(sum, floor, at(arrivals, i, 1, 8))
	ADDQ(U8(4), chosen)
	DECQ(left)
	JG(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

func constant64(c float64) VecVirtual {
	r, v := GP64(), YMM()
	MOVQ(U64(math.Float64bits(c)), r)
	VMOVQ(r, v.AsX())
	VPBROADCASTQ(v.AsX(), v)
	return v
}
