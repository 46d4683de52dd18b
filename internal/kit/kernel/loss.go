package kernel

import "math/bits"

// Loss decides which bundles of one step are lost: those whose draw is below Below.
type Loss struct{ SenderKey, ReceiverKey, Below uint32 }

// mix32 is a 32-bit bijection with little bias. The constants are those of Wellons' lowbias32.
func mix32(x uint32) uint32 {
	x = (x ^ x>>16) * 0x7feb352d
	x = (x ^ x>>15) * 0x846ca68b
	return x ^ x>>16
}

// Survives reports whether the bundle on one directed link gets through.
func (l Loss) Survives(sender, receiver int32) bool {
	return mix32(mix32(uint32(sender)+l.SenderKey)^mix32(uint32(receiver)+l.ReceiverKey)) >= l.Below
}

// Drop clears the bit of each link from senders[i] to receivers[i] that does not survive.
func (l Loss) Drop(mask *Mask, senders, receivers *[BatchSize]int32, n int) {
	if vector && n > 0 {
		dropAVX2(&mask[0], senders[:(n+7)&^7], &receivers[0], l.SenderKey, l.ReceiverKey, l.Below)
		return
	}
	for k, word := range mask {
		var lost uint64
		for ; word != 0; word &= word - 1 {
			bit := bits.TrailingZeros64(word) & 63
			lost |= uint64(OneIf(!l.Survives(senders[64*k+bit], receivers[64*k+bit]))) << bit
		}
		mask[k] &^= lost
	}
}
