package link

import (
	"math"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

func diff(t *testing.T, s *Session, r DiffRequest) Difference {
	t.Helper()
	for {
		if d := ask[Difference](t, s, OpDiff, r); !d.Pending {
			return d
		}
	}
}

func TestADifferenceNamesAnAgentThatOneBranchLacks(t *testing.T) {
	s := start(t, 5, nil)
	add := sim.Input{Kind: "add", Args: []float64{1, 2}}
	ask[Place](t, s, OpInput, InputRequest{Place: Place{"main", 2}, Inputs: []sim.Input{add}, Fork: "more"})
	d := diff(t, s, DiffRequest{"main", "more"})
	equal(t, "the difference", []any{d.Step, d.Agent, d.Text}, []any{int64(3), int64(3), "agent 3 exists only in more"})
}

func TestALongComparisonLeavesTheTimelineFreeBetweenItsSlices(t *testing.T) {
	s := start(t, 5, map[string]string{"delay_ms": "30"})
	fork := set(t, s, Place{"main", 4}, "label", "x")
	r := DiffRequest{"main", fork.Branch}
	equal(t, "pending after one slice", ask[Difference](t, s, OpDiff, r).Pending, true)

	// The first difference is in a key alone, and the agents part only in steps that are yet to be run.
	set(t, s, Place{fork.Branch, 5}, "speed", "2")
	set(t, s, Place{"main", 5}, "speed", "1")
	equal(t, "the first difference", diff(t, s, r).Step, int64(5))
	d := diff(t, s, r)
	equal(t, "the effect", []any{d.Agent, d.Effect.Step, d.Effect.Agent}, []any{int64(-1), int64(6), int64(0)})

	equal(t, "another is pending", ask[Difference](t, s, OpDiff, DiffRequest{fork.Branch, "main"}).Pending, true)
	equal(t, "closing in the middle of it", s.Close(), nil)
}

func TestADifferenceIsWordedWithTheDigitsThatTellItApart(t *testing.T) {
	for text, values := range map[string][2]float64{
		"x: 30.189 | 30.209":           {30.189133219413648, 30.20909861012251},
		"x: 0.30000000000000004 | 0.3": {math.Nextafter(0.3, 1), 0.3},
		"x: NaN | 1":                   {math.NaN(), 1},
	} {
		f := timeline.FieldDifference{Field: "x", Agent: -1, A: values[0], B: values[1]}
		equal(t, "the text", changeOf(f, 0, DiffRequest{}).Text, text)
	}
}
