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
	table, lane := address(pack32), YMM()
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

func filter() {
	TEXT("filterAVX2", NOSPLIT, "func(outA, outB *int32, outD2, points *float64, a []int32, b *int32, side, limit float64) int")
	Pragma("noescape")
	outA, outB, outD2 := Load(Param("outA"), GP64()), Load(Param("outB"), GP64()), Load(Param("outD2"), GP64())
	points := Load(Param("points"), GP64())
	a, b, left := Load(Param("a").Base(), GP64()), Load(Param("b"), GP64()), Load(Param("a").Len(), GP64())
	side, limit, magnitude := floatParam("side"), floatParam("limit"), YMM()
	VPCMPEQQ(magnitude, magnitude, magnitude)
	VPSRLQ(U8(1), magnitude, magnitude)
	table32, table64, n := address(pack32), address(pack64), zero()

	// two loads (x, y) and (y, z) of points k and k+2 of a list. No load passes a point's end.
	two := func(list Register, k int) (xy, yz VecVirtual) {
		xy, yz = YMM(), YMM()
		p := GP64()
		MOVL(Mem{Base: list, Disp: 4 * k}, p.As32())
		LEAQ(at(p, p, 2, 0), p)
		VMOVUPD(at(points, p, 8, 0), xy.AsX())
		VMOVUPD(at(points, p, 8, 8), yz.AsX())
		MOVL(Mem{Base: list, Disp: 4 * (k + 2)}, p.As32())
		LEAQ(at(p, p, 2, 0), p)
		VINSERTF128(U8(1), at(points, p, 8, 0), xy, xy)
		VINSERTF128(U8(1), at(points, p, 8, 8), yz, yz)
		return xy, yz
	}

	Label("loop")
	var xy, yz [2]VecVirtual
	for k := range 2 {
		xyA, yzA := two(a, k)
		xy[k], yz[k] = two(b, k)
		VSUBPD(xyA, xy[k], xy[k])
		VSUBPD(yzA, yz[k], yz[k])
	}
	d := [3]VecVirtual{YMM(), YMM(), YMM()}
	VUNPCKLPD(xy[1], xy[0], d[0])
	VUNPCKHPD(xy[1], xy[0], d[1])
	VUNPCKHPD(yz[1], yz[0], d[2])
	for _, v := range d {
		around := YMM()
		VANDPD(magnitude, v, v)
		VSUBPD(v, side, around)
		VMINPD(v, around, v)
		VMULPD(v, v, v)
	}
	VADDPD(d[1], d[0], d[0])
	VADDPD(d[2], d[0], d[0])
	VCMPPD(lessOrEqual, limit, d[0], d[1])
	mask, wide, narrow, ids := GP64(), YMM(), XMM(), XMM()
	VMOVMSKPD(d[1], mask.As32())
	VPMOVZXBD(at(table64, mask, 8, 0), wide)
	VPERMD(d[0], wide, wide)
	VMOVDQU(wide, at(outD2, n, 8, 0))
	VPMOVZXBD(at(table32, mask, 8, 0), narrow)
	for _, list := range [][2]Register{{a, outA}, {b, outB}} {
		VMOVDQU(Mem{Base: list[0]}, ids)
		VPERMILPS(narrow, ids, ids)
		VMOVDQU(ids, at(list[1], n, 4, 0))
		ADDQ(U8(16), list[0])
	}
	POPCNTL(mask.As32(), mask.As32())
	ADDQ(mask, n)
	SUBQ(U8(4), left)
	JG(LabelRef("loop"))

	Store(n, ReturnIndex(0))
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
