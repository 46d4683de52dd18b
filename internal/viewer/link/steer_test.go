package link

import (
	"errors"
	"strings"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
	"github.com/retick/retick/timeline"
)

func wantRefusal(t *testing.T, s *Session, op, body, cause string) {
	t.Helper()
	before := s.timeline.Branches()
	_, err := s.Ask(t.Context(), Question{Op: op, Body: []byte(body), MaySteer: true})
	if !errors.Is(err, ErrBadRequest) || !strings.Contains(err.Error(), cause) {
		t.Errorf("%s %s gave %v, want %q", op, body, err, cause)
	}
	equal(t, "branches after a refusal", s.timeline.Branches(), before)
}

func TestNothingPassesTheEndOfAWorld(t *testing.T) {
	s := start(t, 0, map[string]string{"ends": "4"})
	h := headerAt(t, s, OpAdvance, Place{"main", 9})
	equal(t, "the end", []any{h.Step, h.Done}, []any{int64(4), true})
	wantRefusal(t, s, OpInput, `{"branch": "main", "step": 4, "inputs": [{"kind": "clear"}]}`, "come to its end")
	equal(t, "a change before it", set(t, s, Place{"main", 3}, "speed", "2"), Place{"branch-1", 4})
}

func TestABranchDoesNotFlyOnAnothersActionsUnasked(t *testing.T) {
	config := sim.Config{Values: map[string]string{"num_agents": "1", "comm_range": "10"}}
	tl, err := timeline.New(swarm.Model, config, timeline.Options{GuardActions: true})
	for err == nil && tl.Current() < 5 {
		err = tl.Step(sim.Input{Kind: "actions", Args: []float64{1, 0, 0}})
	}
	if err != nil {
		t.Fatal(err)
	}
	s := NewSession(tl)
	const lossy = `"inputs": [{"kind": "set", "key": "comm_loss_prob", "value": "1"}]`
	wantRefusal(t, s, OpInput, `{"branch": "main", "step": 2, `+lossy+`}`, "or replay its actions")
	wantRefusal(t, s, OpInput, `{"branch": "main", "step": 2, "fork": "b", `+lossy+`}`, "set controller to")

	inherited := func(at Place) int {
		t.Helper()
		headerAt(t, s, OpAdvance, Place{at.Branch, 5})
		c, err := s.onBranch(t.Context(), at.Branch)
		if err != nil {
			t.Fatal(err)
		}
		inputs, _ := c.Inputs(4)
		return len(inputs)
	}
	replayed := ask[Place](t, s, OpInput, InputRequest{
		Place: Place{"main", 2}, Inputs: []sim.Input{sim.Set("comm_loss_prob", "1")}, ReplayActions: true,
	})
	equal(t, "actions on a branch that replays them", inherited(replayed), 1)
	handedOver := set(t, s, Place{"main", 2}, "controller", "flocking")
	equal(t, "actions after a hand-over", inherited(handedOver), 0)
	equal(t, "running on", headerAt(t, s, OpAdvance, Place{handedOver.Branch, 8}).Step, int64(8))
}
