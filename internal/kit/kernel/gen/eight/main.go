// Command eight writes the AVX2 kernel of kernel.Eight.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The offsets of the fields of kernel.Eight.
const (
	vec          = 24
	position     = 0
	velocity     = position + 9*vec
	sentPosition = velocity + 9*vec
	sentVelocity = sentPosition + 9*vec
	energy       = sentVelocity + 9*vec
	heard        = energy + 64
	half         = heard + 32
	toPosition   = half + 8
	toOffset     = toPosition + 8
	toSpeed      = toOffset + 8
	age          = toSpeed + 8
	agents       = age + 8
	dims         = agents + 8
	peers        = dims + 8
)

const less, lessOrEqual, greater, ordered = U8(0x11), U8(0x12), U8(0x1e), U8(7)

// kernel is the registers and the stack that its stages share. Sizes are in bytes.
type kernel struct {
	e                     Mem
	state, rows           Register
	vector, slot, rowSize GPVirtual
	// places holds, by sender and then by receiver, the address of that pair's slot, or of spare.
	places, spare Mem
	// constants holds vectors for which there are not registers enough.
	constants Mem
}

// The vectors in kernel.constants.
const halves, lessHalves, sides, lessSides, slotSizes, mostPeers, spares, firstSlots = 0, 32, 64, 96, 128, 160, 192, 224

func main() {
	TEXT("eightAVX2", 0, "func(e *float64, state, rows *float32)")
	Pragma("noescape")
	k := kernel{e: Mem{Base: Load(Param("e"), GP64())}, state: Load(Param("state"), GP64()), rows: Load(Param("rows"), GP64())}
	k.places, k.spare, k.constants = AllocLocal(8*64), AllocLocal(32), AllocLocal(firstSlots+64)
	k.prepare()
	k.own()
	infinity := GP64()
	MOVQ(U64(math.Float64bits(math.Inf(1))), infinity)
	CMPQ(infinity, k.e.Offset(half))
	JNE(LabelRef("periodic"))
	k.pairs(false)
	JMP(LabelRef("done"))
	Label("periodic")
	k.pairs(true)
	Label("done")
	VZEROUPPER()
	RET()
	Generate()
}

func (k *kernel) splat(field int) VecVirtual {
	v := YMM()
	VBROADCASTSD(k.e.Offset(field), v)
	return v
}

func (k *kernel) keep(r Register, constant int) {
	v := YMM()
	VMOVQ(r, v.AsX())
	VPBROADCASTQ(v.AsX(), v)
	VMOVDQU(v, k.constants.Offset(constant))
}

func (k *kernel) prepare() {
	k.vector, k.slot, k.rowSize = GP64(), GP64(), GP64()
	MOVQ(k.e.Offset(dims), k.vector)
	SHLQ(U8(2), k.vector)
	LEAQ(Mem{Base: k.vector, Index: k.vector, Scale: 1, Disp: 8}, k.slot)
	MOVQ(k.e.Offset(peers), k.rowSize)
	k.keep(k.rowSize, mostPeers)
	IMULQ(k.slot, k.rowSize)
	LEAQ(Mem{Base: k.rowSize, Index: k.slot, Scale: 1, Disp: -4}, k.rowSize)
	k.keep(k.slot, slotSizes)

	address := GP64()
	LEAQ(k.spare, address)
	k.keep(address, spares)
	LEAQ(Mem{Base: k.rows, Index: k.slot, Scale: 1, Disp: -4}, address)
	for i := range 8 {
		MOVQ(address, k.constants.Offset(firstSlots+8*i))
		ADDQ(k.rowSize, address)
	}

	bound, negative := k.splat(half), YMM()
	for _, at := range [][2]int{{halves, lessHalves}, {sides, lessSides}} {
		VXORPD(negative, negative, negative)
		VSUBPD(bound, negative, negative)
		VMOVUPD(bound, k.constants.Offset(at[0]))
		VMOVUPD(negative, k.constants.Offset(at[1]))
		VADDPD(bound, bound, bound)
	}
}

// put scales a vector and stores four float32, of which later stores overwrite those past the vector.
func put(v, scale VecVirtual, to Mem) {
	narrow := XMM()
	VMULPD(scale, v, v)
	VCVTPD2PSY(v, narrow)
	VMOVUPS(narrow, to)
}

// own writes the state, and the start of each row.
func (k *kernel) own() {
	from, charge, state, row, left := GP64(), GP64(), GP64(), GP64(), GP64()
	MOVQ(k.e.Base, from)
	LEAQ(k.e.Offset(energy), charge)
	MOVQ(k.state, state)
	MOVQ(k.rows, row)
	MOVQ(k.e.Offset(agents), left)
	byPosition, bySpeed := k.splat(toPosition), k.splat(toSpeed)
	Label("own")
	x, v, full := YMM(), YMM(), XMM()
	VMULPD(Mem{Base: from, Disp: position}, byPosition, x)
	VMULPD(Mem{Base: from, Disp: velocity}, bySpeed, v)
	VMOVSD(Mem{Base: charge}, full)
	VCVTPD2PSY(x, x.AsX())
	VCVTPD2PSY(v, v.AsX())
	VCVTSD2SS(full, full, full)
	VMOVUPS(x.AsX(), Mem{Base: state})
	VMOVUPS(v.AsX(), Mem{Base: state, Index: k.vector, Scale: 1})
	VMOVSS(full, Mem{Base: state, Index: k.vector, Scale: 2})
	MOVL(U32(math.Float32bits(1)), Mem{Base: state, Index: k.vector, Scale: 2, Disp: 4})
	// A row has no room for the velocity's fourth number. In a plane, the energy overwrites its third.
	VMOVUPS(x.AsX(), Mem{Base: row})
	VMOVQ(v.AsX(), Mem{Base: row, Index: k.vector, Scale: 1})
	VEXTRACTPS(U8(2), v.AsX(), Mem{Base: row, Index: k.vector, Scale: 1, Disp: 8})
	VMOVSS(full, Mem{Base: row, Index: k.vector, Scale: 2})
	ADDQ(U8(vec), from)
	ADDQ(U8(8), charge)
	ADDQ(k.slot, state)
	ADDQ(k.rowSize, row)
	DECQ(left)
	JNE(LabelRef("own"))
}

// wrap takes the shorter way through the faces, as space.Box.Offset does.
func (k *kernel) wrap(d VecVirtual) {
	over, under := YMM(), YMM()
	VCMPPD(greater, k.constants.Offset(halves), d, over)
	VCMPPD(less, k.constants.Offset(lessHalves), d, under)
	VANDPD(k.constants.Offset(sides), over, over)
	VANDPD(k.constants.Offset(lessSides), under, under)
	VORPD(over, under, over)
	VSUBPD(over, d, d)
}

func (k *kernel) pairs(periodic bool) {
	k.rank(0, periodic)
	k.rank(4, periodic)
	byOffset, bySpeed, tail := k.splat(toOffset), k.splat(toSpeed), GP64()
	low := GP64()
	MOVQ(U64(uint64(math.Float32bits(1))<<32), tail)
	MOVL(k.e.Offset(age), low.As32())
	ORQ(low, tail)
	for sender := range 8 {
		there, moving := YMM(), YMM()
		VMOVUPD(k.e.Offset(sentPosition+vec*sender), there)
		VMOVUPD(k.e.Offset(sentVelocity+vec*sender), moving)
		for receiver := range 8 {
			if receiver == sender {
				continue
			}
			slot, d := GP64(), YMM()
			MOVQ(k.places.Offset(64*sender+8*receiver), slot)
			if VSUBPD(k.e.Offset(position+vec*receiver), there, d); periodic {
				k.wrap(d)
			}
			put(d, byOffset, Mem{Base: slot})
			VSUBPD(k.e.Offset(velocity+vec*receiver), moving, d)
			put(d, bySpeed, Mem{Base: slot, Index: k.vector, Scale: 1})
			MOVQ(tail, Mem{Base: slot, Index: k.vector, Scale: 2})
		}
	}
}

// rank finds the places of four receivers, one in each lane, by counting the senders that come before each.
func (k *kernel) rank(first int, periodic bool) {
	var here [3]VecVirtual
	for axis := range here {
		here[axis] = k.splat(position + vec*first + 8*axis)
		for lane := 1; lane < 4; lane++ {
			VBLENDPD(U8(1<<lane), k.splat(position+vec*(first+lane)+8*axis), here[axis], here[axis])
		}
	}
	unheard := YMM()
	VPMOVZXDQ(k.e.Offset(heard+4*first), unheard)
	ones := YMM()
	VPCMPEQD(ones, ones, ones)
	VPXOR(ones, unheard, unheard)
	var keys [8]VecVirtual // Squared distances, and NaN for a sender that was not heard.
	for sender := range keys {
		for axis := range here {
			d := k.splat(sentPosition + vec*sender + 8*axis)
			if VSUBPD(here[axis], d, d); periodic {
				k.wrap(d)
			}
			if VMULPD(d, d, d); axis > 0 {
				VADDPD(keys[sender], d, d)
			}
			keys[sender] = d
		}
		bit := YMM()
		VPSLLD(U8(31-sender), unheard, bit)
		VPSRAD(U8(31), bit, bit)
		VPSHUFD(U8(0b10_10_00_00), bit, bit)
		VORPD(bit, keys[sender], keys[sender])
	}
	for sender, key := range keys {
		rank, before := YMM(), YMM()
		VPXOR(rank, rank, rank)
		for other := range keys {
			if other < sender {
				VCMPPD(lessOrEqual, key, keys[other], before)
			} else if other > sender {
				VCMPPD(less, key, keys[other], before)
			} else {
				continue
			}
			VPSUBQ(before, rank, rank)
		}
		shown, place := YMM(), YMM()
		VMOVDQU(k.constants.Offset(mostPeers), shown)
		VPCMPGTQ(rank, shown, shown)
		VCMPPD(ordered, key, key, before)
		VPAND(before, shown, shown)
		VPMULUDQ(k.constants.Offset(slotSizes), rank, rank)
		VPADDQ(k.constants.Offset(firstSlots+8*first), rank, rank)
		VMOVDQU(k.constants.Offset(spares), place)
		VBLENDVPD(shown, rank, place, place)
		VMOVDQU(place, k.places.Offset(64*sender+8*first))
	}
}
