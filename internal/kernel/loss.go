package kernel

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

// Keep copies the links (senders[i], receivers[i]) that survive to dst.A and dst.B, in order.
// There are at most BatchSize, and they may be dst's own.
func (l Loss) Keep(dst *Batch, senders, receivers []int32) {
	_, _ = dst.A[len(senders)+Slack-1], receivers[:len(senders)]
	done, n := 0, 0
	if vector && len(senders) >= 8 {
		done = len(senders) &^ 7
		n = keepAVX2(&dst.A[0], &dst.B[0], senders[:done], &receivers[0], l.SenderKey, l.ReceiverKey, l.Below)
	}
	for i := done; i < len(senders); i++ {
		sender, receiver := senders[i], receivers[i]
		dst.A[n], dst.B[n] = sender, receiver
		n += count(l.Survives(sender, receiver))
	}
	dst.N = n
}
