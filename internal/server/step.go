package server

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

type stepRequest struct {
	Steps      *int64     `json:"steps,omitempty" minimum:"0" doc:"1 unless given."`
	Actions    *agentRows `json:"actions,omitempty" doc:"Held for each of the steps. An agent left out gets zero."`
	Messages   *agentRows `json:"messages,omitempty" doc:"Each stays until it is replaced."`
	Inputs     inputList  `json:"inputs,omitempty" doc:"Further inputs, for the first of the steps."`
	ExpectStep *int64     `json:"expect_step,omitempty" doc:"If the simulation is at any other step, the answer is 409."`
}

// decodeQuickly reads the commonest bodies, {} and {"steps": N}, and leaves all others to the decoder.
func (in *stepRequest) decodeQuickly(body []byte) bool {
	digits, opens := bytes.CutPrefix(body, []byte(`{"steps":`))
	digits, closes := bytes.CutSuffix(bytes.TrimPrefix(digits, []byte(" ")), []byte("}"))
	if !opens || !closes || len(digits) == 0 || digits[0] < '1' {
		return string(body) == "{}"
	}
	n, err := strconv.ParseInt(string(digits), 10, 64)
	if err == nil {
		in.Steps = &n
	}
	return err == nil
}

type inputsRequest struct {
	Inputs     inputList `json:"inputs" nullable:"false" doc:"Of the kinds that the model lists, or {kind: set, key, value}."`
	ExpectStep *int64    `json:"expect_step,omitempty" doc:"If the simulation is at any other step, the answer is 409."`
}

type inputList []sim.Input

func (l *inputList) UnmarshalJSON(raw []byte) error {
	return decodeFew(raw, (*[]sim.Input)(l), "inputs", maxInputs)
}

func (s *Server) sendInputs(c *call, in *inputsRequest) (*status, error) {
	if len(in.Inputs) == 0 {
		return nil, invalid(`inputs: give at least one, like {"kind": "set", "key": "seed", "value": "2"}`)
	}
	return s.step(c, &stepRequest{Inputs: in.Inputs, ExpectStep: in.ExpectStep})
}

func (s *Server) step(c *call, in *stepRequest) (*status, error) {
	run := &advance{sim: c.sim, left: 1}
	if in.Steps != nil {
		run.left = *in.Steps
	}
	if run.left < 0 {
		return nil, invalid("steps: %d is negative; to go back, use the seek route", run.left)
	}
	if err := s.checkSteps(run.left); err != nil {
		return nil, err
	}
	prepare := func(tl *timeline.Timeline) (err error) {
		if in.ExpectStep != nil && *in.ExpectStep != tl.Current() {
			return problemf(http.StatusConflict, "the simulation is at step %d, and expect_step was %d; nothing was run", tl.Current(), *in.ExpectStep)
		}
		if run.first, run.held, err = in.inputs(c, tl); err == nil && run.left == 0 && len(run.first) > 0 {
			return invalid("steps: inputs take effect in a step, so it cannot be 0")
		}
		return err
	}
	return c.move(once(prepare), run.some)
}

func (s *Server) checkSteps(n int64) error {
	if n > s.limits.Steps {
		return tooLarge("this would run %d steps, over the limit of %d for one request (--max-steps)", n, s.limits.Steps)
	}
	return nil
}

// inputs returns those of the first step, and those of each step after it.
func (in *stepRequest) inputs(c *call, tl *timeline.Timeline) (first, held []sim.Input, err error) {
	if in.Actions == nil && in.Messages == nil && len(in.Inputs) == 0 {
		return nil, nil, nil
	}
	model := tl.Model().Describe()
	for _, given := range []struct {
		kind string
		rows *agentRows
	}{{"actions", in.Actions}, {"messages", in.Messages}} {
		if given.rows != nil {
			input, err := given.rows.input(given.kind, model)
			if err != nil {
				return nil, nil, err
			}
			first = append(first, input)
		}
	}
	first = append(first, in.Inputs...)
	for i := range first {
		first[i].Sender = c.sender()
		if err := model.CheckInput(first[i]); err != nil {
			return nil, nil, err
		}
	}
	if in.Actions != nil {
		held = slices.Clip(first[:1])
	}
	return first, held, nil
}

// advance is a number of forward steps.
type advance struct {
	sim         *simulation
	left        int64
	first, held []sim.Input
}

// some is a job.
func (a *advance) some(tl *timeline.Timeline, deadline time.Time) (done bool, err error) {
	s, before := a.sim, a.left
	if a.left > 0 && (len(a.first) > 0 || tl.Current()+a.left > tl.Branch().End) {
		if err := s.tenant.checkGrowth(); err != nil {
			return false, err
		}
	}
	for a.left > 0 && (a.left == before || time.Now().Before(deadline)) {
		if err = s.step(tl, a.first); err != nil {
			break
		}
		a.left, a.first = a.left-1, a.held
	}
	return a.left == 0, err
}

// step is the one way in which a simulation's own cursor steps forward. It needs the lock.
func (s *simulation) step(tl *timeline.Timeline, inputs []sim.Input) (err error) {
	if s.follower != nil {
		err = s.follower.Step(tl, inputs)
	} else {
		err = tl.Step(inputs...)
	}
	if err == nil {
		s.tenant.steps.Inc()
	}
	if slices.ContainsFunc(inputs, func(in sim.Input) bool { return in.Kind == sim.SetKind }) {
		s.usage.remeasure = time.Time{} // The world may have grown, and then be left alone.
	}
	return err
}
