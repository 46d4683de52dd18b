// Command gen writes the AVX2 kernels. It is a module of its own, so that users never download avo.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	tables()
	sweep()
	filter()
	gather()
	prefetch()
	drift()
	stream()
	rank()
	turns()
	drop()
	sum()
	near()
	measure()
	indices()
	spread()
	arrive()
	overlap()
	hear()
	sums()
	pierce()
	graze()
	Generate()
}

// packing holds, for each mask, the permutation that moves the chosen lanes to the front, a byte for each lane.
var packing, lanes Mem

func tables() {
	packing = GLOBL("packing", RODATA|NOPTR)
	for mask := range 256 {
		var entry uint64
		for lane := 7; lane >= 0; lane-- {
			if mask>>lane&1 == 1 {
				entry = entry<<8 | uint64(lane)
			}
		}
		DATA(8*mask, U64(entry))
	}
	lanes = GLOBL("lanes", RODATA|NOPTR)
	for i := range 8 {
		DATA(4*i, U32(i))
	}
}

func address(m Mem) GPVirtual {
	r := GP64()
	LEAQ(m, r)
	return r
}

func at(base, index Register, scale uint8, disp int) Mem {
	return Mem{Base: base, Index: index, Scale: scale, Disp: disp}
}

func splat32(r Register) VecVirtual {
	v := YMM()
	VMOVD(r, v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}

func constant32(c uint32) VecVirtual {
	r := GP32()
	MOVL(U32(c), r)
	return splat32(r)
}

func paramAddress(name string) Mem {
	p, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return p.Addr
}

func floatParam(name string) VecVirtual {
	v := YMM()
	VBROADCASTSD(paramAddress(name), v)
	return v
}

func zero() GPVirtual {
	r := GP64()
	XORQ(r, r)
	return r
}

const lessOrEqual = U8(2)
