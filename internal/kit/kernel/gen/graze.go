package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// graze is pierce for four sights at a time, each against its own solid, both grown and shrunk.
func graze() {
	TEXT("grazeAVX2", NOSPLIT, "func(points, solids *float64, sights *int32, n int, pad, longest float64) (hit, open uint64)")
	Pragma("noescape")
	points, solids := Load(Param("points"), GP64()), Load(Param("solids"), GP64())
	sights, n := Load(Param("sights"), GP64()), Load(Param("n"), GP64())
	keep := func(v VecVirtual) Mem { // There are too few registers for all that a round needs.
		m := AllocLocal(32)
		VMOVUPD(v, m)
		return m
	}
	number := func(x float64) Mem {
		r, v := GP64(), YMM()
		MOVQ(U64(math.Float64bits(x)), r)
		VMOVQ(r, v.AsX())
		VBROADCASTSD(v.AsX(), v)
		return keep(v)
	}
	none, one, most, least, tiny := number(0), number(1), number(1e150), number(-1e150), number(1e-300)
	magnitude, pad, longest := keep(magnitudes()), keep(floatParam("pad")), keep(floatParam("longest"))
	fetch := func(base Register, field int, shift uint8, disp int) [4]VecVirtual {
		return transpose(func(k int) Mem {
			p := GP64()
			MOVL(Mem{Base: sights, Disp: 16*k + 4*field}, p.As32())
			SHLQ(U8(shift), p)
			return at(base, p, 1, disp)
		})
	}
	op := func(instruction func(...Op), a Op, b VecVirtual) VecVirtual {
		v := YMM()
		instruction(a, b, v)
		return v
	}
	load := func(m Mem) VecVirtual {
		v := YMM()
		VMOVUPD(m, v)
		return v
	}
	hit, open, i := zero(), zero(), zero()

	Label("sights")
	from, to := fetch(points, 0, 5, 0), fetch(points, 1, 5, 0)
	var way, center, per [3]Mem
	for axis := range 3 {
		VSUBPD(from[axis], to[axis], to[axis])
		way[axis] = keep(to[axis])
		per[axis] = keep(op(VMAXPD, least, op(VMINPD, most, op(VDIVPD, to[axis], load(one)))))
	}
	c := fetch(solids, 2, 6, 0)
	for axis := range 3 {
		VSUBPD(from[axis], c[axis], c[axis])
		center[axis] = keep(c[axis])
	}
	round, level := keep(c[3]), op(VADDPD, op(VMULPD, to[0], to[0]), op(VMULPD, to[1], to[1]))
	long, bits := YMM(), GP64()
	VCMPPD(greaterThan, longest, op(VADDPD, op(VMULPD, to[2], to[2]), level), long)
	z := op(VMULPD, c[3], to[2])
	toward := op(VADDPD, op(VMULPD, c[2], z), op(VADDPD, op(VMULPD, c[0], to[0]), op(VMULPD, c[1], to[1])))
	nearest := keep(op(VDIVPD, op(VADDPD, tiny, op(VADDPD, op(VMULPD, z, z), level)), toward))
	half := fetch(solids, 2, 6, 32)

	touches := func(grow func(...Op)) VecVirtual {
		enter, exit := load(none), load(one)
		for axis := range 3 {
			middle := op(VMULPD, center[axis], load(per[axis]))
			width := op(VMULPD, op(grow, pad, half[axis]), op(func(o ...Op) { VANDPD(o...) }, magnitude, load(per[axis])))
			VMAXPD(op(VSUBPD, width, middle), enter, enter)
			VMINPD(op(VADDPD, width, middle), exit, exit)
		}
		t := op(VMINPD, exit, op(VMAXPD, nearest, enter))
		radius := op(grow, pad, half[3])
		VMULPD(radius, radius, radius)
		VCMPPD(lessOrEqual, exit, enter, enter)
		for axis := range 3 {
			miss := op(VSUBPD, center[axis], op(VMULPD, way[axis], t))
			if axis == 2 {
				VMULPD(round, miss, miss)
			}
			VSUBPD(op(VMULPD, miss, miss), radius, radius)
		}
		VCMPPD(lessOrEqual, radius, load(none), radius)
		VANDPD(radius, enter, enter)
		return enter
	}
	sure := touches(VSUBPD)
	VANDNPD(sure, long, sure)
	maybe := touches(VADDPD)
	VORPD(long, maybe, maybe)
	VANDNPD(maybe, sure, maybe)
	for _, found := range []struct {
		lanes VecVirtual
		word  GPVirtual
	}{{sure, hit}, {maybe, open}} {
		VMOVMSKPD(found.lanes, bits.As32())
		SHLXQ(i, bits, bits)
		ORQ(bits, found.word)
	}
	ADDQ(U8(64), sights)
	ADDQ(U8(4), i)
	CMPQ(i, n)
	JL(LabelRef("sights"))

	Store(hit, Return("hit"))
	Store(open, Return("open"))
	VZEROUPPER()
	RET()
}
