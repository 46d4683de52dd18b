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

// Keep takes links from senders[i] to receivers[i], and for each that survives writes its tag and its
// receiver, in order. It returns how many. The outputs need room for all, and Slack more.
func (l Loss) Keep(outTags, outReceivers, tags, senders, receivers []int32) int {
	_, _, _, _ = outTags[len(senders)+Slack-1], outReceivers[len(senders)+Slack-1], tags[:len(senders)], receivers[:len(senders)]
	done, n := 0, 0
	if vector && len(senders) >= 8 {
		done = len(senders) &^ 7
		n = keepAVX2(&outTags[0], &outReceivers[0], &tags[0], senders[:done], &receivers[0], l.SenderKey, l.ReceiverKey, l.Below)
	}
	for i := done; i < len(senders); i++ {
		outTags[n], outReceivers[n] = tags[i], receivers[i]
		n += count(l.Survives(senders[i], receivers[i]))
	}
	return n
}
