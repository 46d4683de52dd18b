package server

import (
	"slices"

	"github.com/retick/retick/internal/hosting"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

type stepRequest struct {
	Steps      *whole        `json:"steps,omitempty" minimum:"0" doc:"1 unless given. A run that is done takes no more."`
	Actions    *agentRows    `json:"actions,omitempty" doc:"Held for each of the steps. An agent left out gets zero."`
	Messages   *agentRows    `json:"messages,omitempty" doc:"Each stays until it is replaced."`
	Transmit   *agentNumbers `json:"transmit,omitempty" doc:"From 0 (silent) to 1 (full power). Held for each of the steps."`
	Inputs     inputList     `json:"inputs,omitempty" doc:"Further inputs, for the first of the steps."`
	ExpectStep *whole        `json:"expect_step,omitempty" doc:"If the simulation is at any other step, the answer is 409."`
}

type inputsRequest struct {
	Inputs     inputList `json:"inputs" nullable:"false" doc:"Of the kinds that the model lists, or {kind: set, key, value}."`
	ExpectStep *whole    `json:"expect_step,omitempty" doc:"If the simulation is at any other step, the answer is 409."`
}

type inputList []sim.Input

func (l *inputList) UnmarshalJSON(raw []byte) error {
	// As sim.Input, with IDs that may be written as 2.0.
	var given []struct {
		Kind   string    `json:"kind"`
		Args   []float64 `json:"args"`
		Agents []whole   `json:"agents"`
		Key    string    `json:"key"`
		Value  string    `json:"value"`
		Sender string    `json:"sender"`
	}
	err := decodeFew(raw, &given, "inputs", maxInputs)
	*l = make(inputList, len(given))
	for i, in := range given {
		(*l)[i] = sim.Input{Kind: in.Kind, Args: in.Args, Key: in.Key, Value: in.Value}
		for _, id := range in.Agents {
			(*l)[i].Agents = append((*l)[i].Agents, int64(id))
		}
	}
	return err
}

func (s *Server) sendInputs(c *call, in *inputsRequest) (*status, error) {
	if len(in.Inputs) == 0 {
		return nil, invalid(`inputs: give at least one, like {"kind": "set", "key": "seed", "value": "2"}`)
	}
	return s.step(c, &stepRequest{Inputs: in.Inputs, ExpectStep: in.ExpectStep})
}

func (s *Server) step(c *call, in *stepRequest) (_ *status, err error) {
	steps := hosting.Steps{Count: 1, Expect: in.ExpectStep.orNil()}
	if in.Steps != nil {
		steps.Count = int64(*in.Steps)
	}
	if steps.Count < 0 {
		return nil, invalid("steps: %d is negative; to go back, use the seek route", steps.Count)
	}
	if steps.First, steps.Held, err = in.inputs(c); err != nil {
		return nil, err
	}
	if steps.Count == 0 && len(steps.First) > 0 {
		return nil, invalid("steps: inputs take effect in a step, so it cannot be 0")
	}
	return c.statusOf(c.sim.Step(c, steps))
}

// inputs returns those of the first step, and those of each step after it.
func (in *stepRequest) inputs(c *call) (first, held []sim.Input, err error) {
	if in.Actions == nil && in.Messages == nil && in.Transmit == nil && len(in.Inputs) == 0 {
		return nil, nil, nil
	}
	setup, err := c.sim.Setup(c)
	if err != nil {
		return nil, nil, err
	}
	for _, given := range []struct {
		kind string
		rows *agentRows
		held bool
	}{{"actions", in.Actions, true}, {"messages", in.Messages, false}, {"transmit", (*agentRows)(in.Transmit), true}} {
		if given.rows == nil {
			continue
		}
		input, err := given.rows.input(given.kind, setup.Model)
		if err != nil {
			return nil, nil, err
		}
		input.Sender = c.Sender()
		if first = append(first, input); given.held {
			held = append(held, input)
		}
	}
	first = append(first, in.Inputs...)
	for i := range first {
		first[i].Sender = c.Sender()
		if err := setup.Model.CheckInput(first[i]); err != nil {
			return nil, nil, invalid("%v", err)
		}
	}
	return first, slices.Clip(held), nil
}

type playRequest struct {
	StepsPerSecond float64 `json:"steps_per_second" minimum:"0" maximum:"10000" doc:"0 pauses. A world too slow for it runs as fast as it can."`
}

func (s *Server) play(c *call, in *playRequest) (*status, error) {
	return c.statusOf(c.sim.Play(c, in.StepsPerSecond))
}

type seekRequest struct {
	Step   *whole `json:"step,omitempty" minimum:"0" doc:"Past the end, the branch is run on. With only a branch, its last step."`
	Branch string `json:"branch,omitempty" doc:"The current one unless given."`
}

func (s *Server) seek(c *call, in *seekRequest) (*status, error) {
	if in.Step == nil && in.Branch == "" {
		return nil, invalid(`give a step or a branch, like {"step": 40}`)
	}
	return c.statusOf(c.sim.Seek(c, in.Branch, in.Step.orNil()))
}

type forkRequest struct {
	Name          string `json:"name,omitempty" doc:"Unless given, one such as branch-1."`
	Step          *whole `json:"step,omitempty" minimum:"0" doc:"The last step that it shares with the current branch. The current one unless given."`
	DropInputs    bool   `json:"drop_inputs,omitempty" doc:"Leave the parent's later inputs behind."`
	ReplayActions bool   `json:"replay_actions,omitempty" doc:"Go on with the parent's logged actions, even in states that they did not answer."`
}

func (s *Server) fork(c *call, in *forkRequest) (*status, error) {
	if in.DropInputs && in.ReplayActions {
		return nil, invalid("drop_inputs leaves the parent's actions behind, and replay_actions keeps them; give only one")
	}
	options := timeline.ForkOptions{DropInputs: in.DropInputs, ReplayActions: in.ReplayActions}
	return c.statusOf(c.sim.Fork(c, in.Name, in.Step.orNil(), options))
}
