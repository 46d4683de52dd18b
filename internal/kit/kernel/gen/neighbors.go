package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func sweep() {
	TEXT("sweepAVX2", NOSPLIT, "func(x, y, z, id, cell, start *int32, rows []int32, both int, reach2 float32, lo, hi int, a []int32, b *int32) (next, n int)")
	Pragma("noescape")
	spill := func(r Register) Mem {
		m := AllocLocal(8)
		MOVQ(r, m)
		return m
	}
	var columns [4]Register
	for k, name := range []string{"x", "y", "z", "id"} {
		columns[k] = Load(Param(name), GP64())
	}
	cells, starts := spill(Load(Param("cell"), GP64())), spill(Load(Param("start"), GP64()))
	rows, numRows := spill(Load(Param("rows").Base(), GP64())), spill(Load(Param("rows").Len(), GP64()))
	both, reach := spill(Load(Param("both"), GP64())), YMM()
	VBROADCASTSS(paramAddress("reach2"), reach)
	i, hi := spill(Load(Param("lo"), GP64())), spill(Load(Param("hi"), GP64()))
	a, b := spill(Load(Param("a").Base(), GP64())), spill(Load(Param("b"), GP64()))
	room := Load(Param("a").Len(), GP64())
	SUBQ(U8(8), room)
	most := spill(room)
	n := zero()
	whole, cellStart, row := spill(n), AllocLocal(8), AllocLocal(8)
	table, lane := address(packing), YMM()
	VMOVDQU(lanes, lane)
	own := [4]VecVirtual{YMM(), YMM(), YMM(), YMM()}
	fetch := func(m Mem) GPVirtual {
		r := GP64()
		MOVQ(m, r)
		return r
	}
	bound := func(k Register, disp int) GPVirtual {
		r := GP64()
		MOVLQSX(at(fetch(rows), k, 4, 0), r)
		MOVLQSX(at(fetch(cellStart), r, 4, disp), r)
		return r
	}
	// scan pairs the point with those from j up to end. An empty run makes one idle pass, which
	// costs less than a branch.
	scan := func(label string, j, end GPVirtual) {
		SUBQ(j, end)
		need := GP64()
		LEAQ(at(n, end, 1, 0), need)
		CMPQ(need, most)
		JG(LabelRef("done"))
		outA, outB := fetch(a), fetch(b)
		Label(label)
		d := [3]VecVirtual{YMM(), YMM(), YMM()}
		for k := range d {
			VPSUBD(at(columns[k], j, 4, 0), own[k], d[k])
			VCVTDQ2PS(d[k], d[k])
			VMULPS(d[k], d[k], d[k])
		}
		VADDPS(d[1], d[0], d[0])
		VADDPS(d[2], d[0], d[0])
		VCMPPS(lessOrEqual, reach, d[0], d[0])
		inRun := splat32(end.As32())
		VPCMPGTD(lane, inRun, inRun)
		VPAND(inRun, d[0], d[0])
		mask, ids := GP64(), YMM()
		VMOVMSKPS(d[0], mask.As32())
		VPMOVZXBD(at(table, mask, 8, 0), ids)
		VPERMD(at(columns[3], j, 4, 0), ids, ids)
		VMOVDQU(own[3], at(outA, n, 4, 0))
		VMOVDQU(ids, at(outB, n, 4, 0))
		POPCNTL(mask.As32(), mask.As32())
		ADDQ(mask, n)
		ADDQ(U8(8), j)
		SUBQ(U8(8), end)
		JG(LabelRef(label))
	}

	Label("point")
	point := fetch(i)
	CMPQ(point, hi)
	JGE(LabelRef("done"))
	for k := range own {
		VPBROADCASTD(at(columns[k], point, 4, 0), own[k])
	}
	cell := GP64()
	MOVLQSX(at(fetch(cells), point, 4, 0), cell)
	LEAQ(at(fetch(starts), cell, 4, 0), cell)
	MOVQ(cell, cellStart)
	CMPQ(both, U8(0))
	JE(LabelRef("forward"))
	scan("before", bound(zero(), -4), fetch(i))
	Label("forward")
	next := fetch(i)
	INCQ(next)
	scan("after", next, bound(zero(), 8))
	MOVQ(U32(0), row)
	Label("row")
	k := fetch(row)
	INCQ(k)
	MOVQ(k, row)
	CMPQ(k, numRows)
	JGE(LabelRef("finished"))
	scan("beside", bound(k, -4), bound(k, 8))
	JMP(LabelRef("row"))
	Label("finished")
	MOVQ(n, whole)
	INCQ(i)
	JMP(LabelRef("point"))

	Label("done")
	Store(fetch(i), Return("next"))
	Store(fetch(whole), Return("n"))
	VZEROUPPER()
	RET()
}

// transpose loads four points, and returns their xs, ys, zs and IDs.
func transpose(point func(k int) Mem) [4]VecVirtual {
	var xy, zid [2]VecVirtual
	for k := range 2 {
		xy[k], zid[k] = YMM(), YMM()
		low := point(k)
		VBROADCASTF128(low, xy[k])
		VBROADCASTF128(low.Offset(16), zid[k])
		high := point(k + 2)
		VINSERTF128(U8(1), high, xy[k], xy[k])
		VINSERTF128(U8(1), high.Offset(16), zid[k], zid[k])
	}
	x, z := YMM(), YMM()
	VUNPCKLPD(xy[1], xy[0], x)
	VUNPCKHPD(xy[1], xy[0], xy[0])
	VUNPCKLPD(zid[1], zid[0], z)
	VUNPCKHPD(zid[1], zid[0], zid[0])
	return [4]VecVirtual{x, xy[0], z, zid[0]}
}

// lowWords picks the low 32 bits of each 64-bit lane of two vectors.
const lowWords = U8(0x88)

func filter() {
	TEXT("filterAVX2", NOSPLIT, "func(outA, outB *int32, outD2 *float64, mask *uint64, points *float64, a []int32, b *int32, lead int, side, limit float64)")
	Pragma("noescape")
	outA, outB, outD2 := Load(Param("outA"), GP64()), Load(Param("outB"), GP64()), Load(Param("outD2"), GP64())
	mask, points := Load(Param("mask"), GP64()), Load(Param("points"), GP64())
	a, b, count := Load(Param("a").Base(), GP64()), Load(Param("b"), GP64()), Load(Param("a").Len(), GP64())
	side, limit, magnitude, i := floatParam("side"), floatParam("limit"), magnitudes(), zero()
	ahead := Load(Param("lead"), GP64())
	SHLQ(U8(5), ahead)
	ADDQ(points, ahead)

	Label("loop")
	PREFETCHT0(at(a, i, 4, 1024)) // The lists lie in small pages, at each of which the CPU's own prefetch stops.
	PREFETCHT0(at(b, i, 4, 1024))
	var bits [2]GPVirtual
	for half := range bits {
		listed := func(list Register) func(int) Mem {
			return func(k int) Mem {
				p := GP64()
				MOVL(at(list, i, 4, 16*half+4*k), p.As32())
				SHLQ(U8(5), p)
				if list == a && k == 0 {
					PREFETCHT0(at(ahead, p, 1, 0))
				}
				return at(points, p, 1, 0)
			}
		}
		p, d := transpose(listed(a)), transpose(listed(b))
		for k, v := range d[:3] {
			VSUBPD(p[k], v, v)
		}
		dist2(d[:], side, magnitude)
		VMOVUPD(d[0], at(outD2, i, 8, 32*half))
		VCMPPD(lessOrEqual, limit, d[0], d[0])
		bits[half] = GP32()
		VMOVMSKPD(d[0], bits[half])
		VSHUFPS(lowWords, d[3], p[3], d[3])
		VPERMQ(U8(0b11_01_10_00), d[3], d[3])
		VMOVDQU(d[3].AsX(), at(outA, i, 4, 16*half))
		VEXTRACTI128(U8(1), d[3], at(outB, i, 4, 16*half))
	}
	SHLL(U8(4), bits[1])
	ORL(bits[1], bits[0])
	MOVB(bits[0].As8(), Mem{Base: mask})
	INCQ(mask)
	ADDQ(U8(8), i)
	CMPQ(i, count)
	JL(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

// rank counts, for each ID, those below it.
func rank() {
	TEXT("rankAVX2", NOSPLIT, "func(ranks *int32, ids []int32)")
	Pragma("noescape")
	ranks, ids, n := Load(Param("ranks"), GP64()), Load(Param("ids").Base(), GP64()), Load(Param("ids").Len(), GP64())
	i := zero()
	Label("block")
	block, below := [2]VecVirtual{YMM(), YMM()}, [2]VecVirtual{YMM(), YMM()}
	for k := range block {
		VMOVDQU(at(ids, i, 4, 32*k), block[k])
		VPXOR(below[k], below[k], below[k])
	}
	j := zero()
	Label("other")
	other, greater := YMM(), YMM()
	VPBROADCASTD(at(ids, j, 4, 0), other)
	for k := range block {
		VPCMPGTD(other, block[k], greater)
		VPSUBD(greater, below[k], below[k])
	}
	INCQ(j)
	CMPQ(j, n)
	JL(LabelRef("other"))
	for k := range block {
		VMOVDQU(below[k], at(ranks, i, 4, 32*k))
	}
	ADDQ(U8(16), i)
	CMPQ(i, n)
	JL(LabelRef("block"))
	VZEROUPPER()
	RET()
}
