package hub

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

func (r *rig) submit(s *Session, n int, args ...float64) {
	r.check(s.Receive(wire.Append(nil, &wire.Submit{N: int64(n), Input: sim.Input{Kind: "push", Args: args}})))
}

func TestAnAppliedInputIsInTheFileBeforeItsReceipt(t *testing.T) {
	r := newRig(t)
	path := filepath.Join(t.TempDir(), "world.retick")
	r.check(r.tl.Record(path, false))
	defer r.tl.Close()
	r.check(r.tl.Flush())
	s := r.join(wire.Hybrid, 1)
	r.submit(s, 1)
	r.step()
	if got := string(r.drain(s)); !strings.Contains(got, `"applied"`) {
		t.Fatalf("the sender was told %q", got)
	}
	left, err := os.ReadFile(path) // This is all that the death of the process would leave.
	r.check(err)
	tl, err := timeline.Load(left, []sim.Model{counter}, timeline.Options{})
	r.check(err)
	if end := tl.Branch().End; end != 1 {
		t.Errorf("the file ends at step %d", end)
	}
}

func TestABadInputInACrowdCostsFewSteps(t *testing.T) {
	steps := 0
	picky := sim.Define(sim.Definition[struct{}, struct{ Sum float64 }]{
		Name: "picky", Inputs: []sim.InputKind{{Name: "push", Args: []string{"x"}}},
		Step: func(c *sim.Context[struct{}], s *struct{ Sum float64 }) error {
			if slices.ContainsFunc(c.Inputs, func(in sim.Input) bool { return in.Args[0] < 0 }) {
				return sim.Refuse("negative")
			}
			for _, in := range c.Inputs {
				s.Sum += in.Args[0]
			}
			steps++
			return nil
		},
		Metrics: func(_ *sim.Context[struct{}], s *struct{ Sum float64 }, m *sim.Metrics) { m.Float("sum", s.Sum) },
	})
	r := rigOf(t, picky)
	s := r.join(wire.Hybrid, 1)
	for n := 1; n <= 128; n++ {
		if n == 40 || n == 128 {
			r.submit(s, n, -1)
		} else {
			r.submit(s, n, float64(n))
		}
	}
	r.step()
	var metrics sim.Metrics
	r.tl.World().Metrics(&metrics)
	refused := strings.Count(string(r.drain(s)), `"refused"`)
	if sum := metrics[0].Value; sum != 127*128/2-40 || refused != 2 || steps > 2*7+2 {
		t.Errorf("the sum is %g, %d inputs were refused, and the world made %d steps", sum, refused, steps)
	}
}
