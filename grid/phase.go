package grid

// Phase is one part of a step: [Simultaneous], [Shuffled], [InOrder], [EachCell], [Diffuse] or
// [Edit], or several [Phases]. The zero value does nothing.
type Phase[P, C, E, G any] struct {
	parts []func(*world[P, C, E, G])
}

func phaseOf[P, C, E, G any](run func(*world[P, C, E, G])) Phase[P, C, E, G] {
	return Phase[P, C, E, G]{parts: []func(*world[P, C, E, G]){run}}
}

// Phases runs phases one after another. Each sees all that the earlier ones did.
func Phases[P, C, E, G any](phases ...Phase[P, C, E, G]) Phase[P, C, E, G] {
	var all Phase[P, C, E, G]
	for _, phase := range phases {
		all.parts = append(all.parts, phase.parts...)
	}
	return all
}

// Edit is middleware that may change anything. Put it first to run before each step's other
// phases, or last to run after them. It is part of the model, so it is replayed; see also [Observe].
func Edit[P, C, E, G any](edit func(u *Universe[P, C, E, G])) Phase[P, C, E, G] {
	return phaseOf(func(w *world[P, C, E, G]) { edit(w.edit()) })
}

// The families of draws within a phase.
const (
	editDraws = iota
	viewDraws
	orderDraws
	birthDraws
	headingDraws
)

// adults returns the rows of a kind that there were when the step began.
func (w *world[P, C, E, G]) adults(kind Kind) []int32 {
	g := w.group(kind)
	return g.rows[:g.adults]
}

// beginTurns returns a turn for each of n tasks, ready for this phase.
func (w *world[P, C, E, G]) beginTurns(n int) []*Turn[P, C, E, G] {
	w.phase++
	for len(w.turns) < n {
		w.turns = append(w.turns, new(Turn[P, C, E, G]))
	}
	for _, t := range w.turns[:n] {
		t.begin(w, w.key.At(viewDraws))
		t.forget()
	}
	return w.turns[:n]
}
