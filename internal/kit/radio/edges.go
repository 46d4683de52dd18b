package radio

import (
	"cmp"
	"slices"

	"github.com/retick/retick/internal/kit/channel"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
)

// Edge is one bundle that was offered to one receiver.
type Edge struct {
	Sender, Receiver int32
	Fate             channel.Fate
	// Carried says that its fate is Delivered, unless the receiver fails before it is due.
	Carried bool
	shares  int32 // the offers of the same broadcast
}

// audit is the memory of the questions that are asked about single bundles and senders.
type audit struct {
	account neighbors.Account
	edges   []Edge
	onAir   []bool
	spent   []float64
	payers  *neighbors.Index // directed, so that each sender adds its links in one order
}

func (a *audit) dropAudit() {
	neighbors.Free(&a.account, &a.edges)
	if a.payers != nil {
		a.payers.Release()
	}
}

// Edges returns the newest step's Offers to everyone.
func (r *Radio) Edges(most int) ([]Edge, error) { return r.Offers(0, -1, most) }

// Offers returns what was offered in the slot of that age to one receiver, or to all for -1, by sender
// and then receiver, in memory that the next call reuses. If there are more than most, the error is
// [neighbors.ErrCrowded].
func (r *Radio) Offers(age, receiver, most int) ([]Edge, error) {
	if r.state.Slots.Back(age) == nil {
		return nil, nil
	}
	var err error
	switch r.edges = r.edges[:0]; {
	case r.Shared:
		err = r.sharedEdges(age, int32(receiver), most)
	case receiver < 0:
		err = r.linkEdges(age, most)
	default:
		err = r.linkEdgesTo(age, int32(receiver), most)
	}
	if err != nil {
		neighbors.Free(&r.account, &r.edges)
		return nil, err
	}
	slices.SortFunc(r.edges, func(a, b Edge) int { return cmp.Or(int(a.Sender-b.Sender), int(a.Receiver-b.Receiver)) })
	return r.edges, nil
}

func (r *Radio) addEdge(sender, receiver int32, fate channel.Fate, most int) error {
	if len(r.edges) >= most {
		return neighbors.ErrCrowded
	}
	if !neighbors.Grow(&r.account, &r.edges, len(r.edges)+1) {
		return r.account.Refusal()
	}
	r.edges = append(r.edges, Edge{Sender: sender, Receiver: receiver, Fate: fate, Carried: fate == channel.Delivered})
	return nil
}

// linkFate is the fate of an offer in the slot in focus.
func (r *Radio) linkFate(sender, receiver int32) channel.Fate {
	switch {
	case r.slot.Capped:
		return channel.Bandwidth
	case r.blocks(r.slot, sender, receiver):
		return channel.Blocked
	case r.loss.Drops(sender, receiver):
		return channel.Lost
	}
	return channel.Delivered
}

func (r *Radio) linkEdges(age, most int) error {
	r.focus(&r.focused, age)
	if err := r.sending.Update(r.slot.Position, r.slot.Range, r.sentAt); err != nil {
		return err
	}
	pairs := batches.Get().(*kernel.Batch)
	defer batches.Put(pairs)
	for task := range r.sending.Tasks() {
		for scan := r.sending.Scan(task); scan.Next(pairs); {
			for _, d := range [...]direction{fromA, fromB} {
				offered := r.offered(pairs, d)
				senders, receivers := d.ends(pairs)
				for i := range offered.All() {
					if err := r.addEdge(senders[i], receivers[i], r.linkFate(senders[i], receivers[i]), most); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

func (r *Radio) linkEdgesTo(age int, receiver int32, most int) error {
	r.focus(&r.focused, age)
	limit := neighbors.SquaredLimit(r.slot.Range)
	for sender := range int32(r.Agents) {
		if d2 := r.dist2(r.slot, sender, receiver); d2 <= limit && sender != receiver && r.offers(sender, receiver, d2) {
			if err := r.addEdge(sender, receiver, r.linkFate(sender, receiver), most); err != nil {
				return err
			}
		}
	}
	return nil
}

// sharedEdges plays the slot again, since a step keeps only the offers that go into views.
func (r *Radio) sharedEdges(age int, receiver int32, most int) error {
	var all channel.Outcome
	defer r.medium.Drop(&all)
	if err := r.play(age, channel.AllFates, &all); err != nil {
		return err
	}
	shares := make([]int32, r.Agents)
	for id := range int32(r.Agents) {
		for _, offer := range all.To(id) {
			if shares[offer.Sender()]++; receiver >= 0 && id != receiver {
				continue
			}
			if err := r.addEdge(offer.Sender(), id, offer.Fate(), most); err != nil {
				return err
			}
		}
	}
	for i := range r.edges {
		if e := &r.edges[i]; all.OnAir[e.Sender] {
			e.shares = shares[e.Sender]
		}
	}
	return nil
}

func (r *Radio) dist2(s *Slot, a, b int32) float64 {
	offset := r.Box.Offset(s.Position[a], s.Position[b])
	return offset.Dot(offset)
}
