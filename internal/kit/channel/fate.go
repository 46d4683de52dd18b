package channel

// Fate is what became of a bundle on its way to one receiver in range.
type Fate uint8

// The fates. Bandwidth happens only on separate links, and the last four only on the shared channel.
const (
	Delivered    Fate = iota
	Lost              // to the draw of comm_loss_prob
	Bandwidth         // it is too large for the link
	Blocked           // by an obstacle
	Access            // the sender never found the channel free
	Deaf              // the receiver was sending
	Weak              // it would have failed in the noise alone
	Interference      // it would have been decoded, but for other senders or jammers

	// Fates is their number.
	Fates = iota
)

func (f Fate) String() string {
	return [Fates]string{"delivered", "loss", "bandwidth", "blocked", "access", "deaf", "weak", "interference"}[f]
}

// FateSet has a bit for each fate.
type FateSet uint8

// AllFates is the full set.
const AllFates FateSet = 1<<Fates - 1

// Offer is a sender and the fate of its bundle. Offers sort by sender.
type Offer int32

func offerOf(sender int32, fate Fate) Offer { return Offer(sender<<3 | int32(fate)) }

// Sender returns the sender's ID.
func (o Offer) Sender() int32 { return int32(o >> 3) }

// Fate returns the fate.
func (o Offer) Fate() Fate { return Fate(o & 7) }
