package kernel

import "math/bits"

// Loss decides which bundles of one step are lost: All, or those whose draw is below Below.
type Loss struct {
	SenderKey, ReceiverKey, Below uint32
	All                           bool
}

// mix32 is a 32-bit bijection with little bias. The constants are those of Wellons' lowbias32.
func mix32(x uint32) uint32 {
	x = (x ^ x>>16) * 0x7feb352d
	x = (x ^ x>>15) * 0x846ca68b
	return x ^ x>>16
}

// OfSender returns the sender's half of a draw.
func (l Loss) OfSender(id int32) uint32 { return mix32(uint32(id) + l.SenderKey) }

// OfReceiver returns the other half.
func (l Loss) OfReceiver(id int32) uint32 { return mix32(uint32(id) + l.ReceiverKey) }

// Drops reports whether the bundle on one directed link is lost.
func (l Loss) Drops(sender, receiver int32) bool {
	return l.All || l.Below > 0 && mix32(l.OfSender(sender)^l.OfReceiver(receiver)) < l.Below
}

// Drop clears the bit of each link from senders[i] to receivers[i] that is lost.
func (l Loss) Drop(mask *Mask, senders, receivers *[BatchSize]int32, n int) {
	if l.All {
		*mask = Mask{}
	}
	if l.All || l.Below == 0 {
		return
	}
	if vector && n > 0 {
		dropAVX2(&mask[0], senders[:(n+7)&^7], &receivers[0], l.SenderKey, l.ReceiverKey, l.Below)
		return
	}
	for k, word := range mask {
		var lost uint64
		for ; word != 0; word &= word - 1 {
			bit := bits.TrailingZeros64(word) & 63
			lost |= uint64(OneIf(mix32(l.OfSender(senders[64*k+bit])^l.OfReceiver(receivers[64*k+bit])) < l.Below)) << bit
		}
		mask[k] &^= lost
	}
}
