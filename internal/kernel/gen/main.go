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
	rank()
	keep()
	sum()
	Generate()
}

// pack32 and pack64 hold, for each mask, the permutation that moves the chosen lanes to the front.
// packIDs does so for four pairs of IDs, laid out a0 a1 b0 b1 a2 a3 b2 b3, with a half for the As and one for the Bs.
var pack32, pack64, packIDs, lanes Mem

func tables() {
	pack32 = packTable("pack32", 8, 1)
	pack64 = packTable("pack64", 4, 2)
	packIDs = GLOBL("packIDs", RODATA|NOPTR)
	for mask := range 16 {
		var entry uint64
		shift := 0
		for pair, word := range []uint64{0, 1, 4, 5} {
			if mask>>pair&1 == 1 {
				entry |= (word | (word+2)<<32) << shift
				shift += 8
			}
		}
		DATA(8*mask, U64(entry))
	}
	lanes = GLOBL("lanes", RODATA|NOPTR)
	for i := range 8 {
		DATA(4*i, U32(i))
	}
}

// packTable has one byte for each 32-bit word, to be widened as it is loaded.
func packTable(name string, lanes, words int) Mem {
	table := GLOBL(name, RODATA|NOPTR)
	for mask := range 1 << lanes {
		var entry uint64
		shift := 0
		for word := range 8 {
			if mask>>(word/words)&1 == 1 {
				entry |= uint64(word) << shift
				shift += 8
			}
		}
		DATA(8*mask, U64(entry))
	}
	return table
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
