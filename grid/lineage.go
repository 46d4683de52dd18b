package grid

import (
	"cmp"
	"slices"

	"github.com/retick/retick/rng"
)

// idsPerStep is how many IDs each step has for its newborns, under [Definition.Lineage].
// So IDs still rise with age and are never used again, and one can read the step of birth off an ID.
const idsPerStep = 1_000_000_000

// A birth is a newborn of the step under way, whose row is not yet in ID order.
type birth struct {
	row   int32
	tries int32 // how many later births first drew this one's ID, as siblings do
}

// christen gives a newborn an ID that follows from its parent's, or from its cell if it has no parent.
func (u *Universe[P, C, E, G]) christen(e *Entity[E]) {
	w := u.w
	if w.context.Step >= maxID/idsPerStep {
		w.fail("with Lineage, no entity can be born after step %d", int64(maxID/idsPerStep-1))
		return
	}
	origin := int64(-1 - w.number(e.Pos()))
	if u.self != nil {
		origin = u.self.id
	}
	first, family := w.context.Step*idsPerStep, w.key.At(birthDraws).At(origin)
	eldest := first + idOf(family, 0)
	b, taken := w.newborns[eldest]
	for e.id = eldest; taken; _, taken = w.newborns[e.id] {
		b.tries++
		w.newborns[eldest], e.id = b, first+idOf(family, b.tries)
	}
	w.newborns[e.id], w.nextID = birth{row: e.row}, first+idsPerStep
}

func idOf(family rng.Key, try int32) int64 { return int64(family.At(int64(try)) % idsPerStep) }

// sortNewborns puts the rows in ID order again. Their numbers and groups are then out of date.
func (p *population[E]) sortNewborns() {
	adults := p.everyone.adults
	slices.SortFunc(p.rows[adults:], func(a, b Entity[E]) int { return cmp.Compare(a.id, b.id) })
	if p.continuous {
		slices.SortFunc(p.places[adults:], func(a, b placed) int { return cmp.Compare(a.id, b.id) })
	}
	if p.linking != unlinked {
		slices.SortFunc(p.nodes[adults:], func(a, b node) int { return cmp.Compare(a.id, b.id) })
	}
	clear(p.newborns)
}

// rankQueue orders the queue by a draw for each entity, so that no two swap because of a third.
func (w *world[P, C, E, G]) rankQueue(ranks rng.Key) {
	w.decisions = w.decisions[:0]
	for _, row := range w.queue {
		w.decisions = append(w.decisions, decision{rank: ranks.At(w.rows[row].id), row: row})
	}
	for i, d := range w.sorter.sort(w.decisions) {
		w.queue[i] = d.row
	}
}
