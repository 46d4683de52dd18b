package radio

import (
	"cmp"
	"slices"

	"github.com/retick/retick/internal/kit/neighbors"
)

// Edge is one bundle that was attempted.
type Edge struct {
	Sender, Receiver int32
	// Carried says that it survived the cap and loss.
	Carried bool
}

// Edges returns the newest step's attempts, by sender and then receiver, in memory that the next
// call reuses. If there are more than most, the error is [neighbors.ErrCrowded].
func (r *Radio) Edges(most int) ([]Edge, error) {
	if r.state.Slots.Len() == 0 {
		return nil, nil
	}
	r.focus(0)
	if err := r.sending.Update(r.slot.Position, r.slot.Range, r.sentAt); err != nil {
		return nil, err
	}
	w := &r.workers[0]
	r.edges = r.edges[:0]
	for task := range r.sending.Tasks() {
		for scan := r.sending.Scan(task); scan.Next(&w.pairs); {
			for _, d := range [...]direction{fromA, fromB} {
				offered := r.offered(&w.pairs, d)
				carried := offered
				r.loss.drop(&carried, &w.pairs, d)
				senders, receivers := d.ends(&w.pairs)
				for i := range offered.All() {
					r.edges = append(r.edges, Edge{senders[i], receivers[i], carried.Has(i)})
				}
			}
			if len(r.edges) > most {
				return nil, neighbors.ErrCrowded
			}
		}
	}
	slices.SortFunc(r.edges, func(a, b Edge) int { return cmp.Or(int(a.Sender-b.Sender), int(a.Receiver-b.Receiver)) })
	return r.edges, nil
}
