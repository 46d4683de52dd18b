package determinism

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/retick/retick/sim"
)

const (
	probeTrial = "giving each live key and kind of input"
	probeStep  = 2 // Late enough for the world to have some history.

	panicCause = "Context.Inputs holds every input of the step, changes of keys too, which have no Args: test each input's Kind. " +
		"Turn down a wrong input with sim.Refuse"
	refusalCause = "A step may refuse an input only before it has changed any state"
	staleCause   = `A field tagged sim:"-" keeps what it worked out before the input; rebuild it in Step too`
)

// probeInputs gives each probe to the same state. The model may refuse one, or fail with an error.
func (c *checker) probeInputs() (err error) {
	var worlds [2]sim.World
	for i := range worlds {
		if worlds[i], err = c.newWorld(1); err != nil {
			return err
		}
	}
	for c.step = 0; c.step < min(probeStep, c.Steps); c.step++ {
		if err := c.advance(worlds[0], c.step); err != nil {
			return err
		}
	}
	start, from := c.plan.Append(nil, worlds[0].State()), c.step
	for _, in := range c.probes(worlds[0]) {
		if err := c.ctx.Err(); err != nil {
			return err
		}
		c.step, c.snapshot = from, append(c.snapshot[:0], start...)
		if fault := c.probe(worlds[0], worlds[1], in); fault != nil {
			fault.Trial, fault.Step, fault.What = probeTrial, c.step, fmt.Sprintf("after %s, %s", describe(in), fault.What)
			return fault
		}
	}
	return nil
}

// probe gives both worlds the input, and then takes a plain step, which b starts from a restored state.
func (c *checker) probe(a, b sim.World, in sim.Input) (fault *Fault) {
	defer func() {
		if r := recover(); r != nil {
			fault = &Fault{What: fmt.Sprint("the model panics: ", r), Cause: panicCause}
		}
	}()
	if err := errors.Join(c.restore(a), c.restore(b)); err != nil {
		return &Fault{What: "an earlier state cannot be restored: " + err.Error(), Cause: staleCause}
	}
	switch err := a.Step([]sim.Input{in}); {
	case errors.Is(err, sim.ErrRefused):
		return c.compare(a, b, refusalCause)
	case err != nil || b.Step([]sim.Input{in}) != nil:
		return nil
	}
	c.step++
	if fault := c.compare(a, b, twiceCause); fault != nil {
		return fault
	}
	c.snapshot = c.plan.Append(c.snapshot[:0], a.State())
	if err := c.restore(b); err != nil {
		return &Fault{What: "the state cannot be restored: " + err.Error(), Cause: "Restored must accept every state that Step makes"}
	}
	if a.Step(nil) != nil || b.Step(nil) != nil {
		return nil
	}
	c.step++
	return c.compare(a, b, staleCause)
}

func (c *checker) compare(a, b sim.World, cause string) *Fault {
	if c.plan.Hash(a.State()) == c.plan.Hash(b.State()) {
		return nil
	}
	return c.fault(trial{cause: cause}, a, b)
}

// probes returns a change of each live key, to each of its choices, and one input of each kind.
func (c *checker) probes(w sim.World) (inputs []sim.Input) {
	desc, now := c.Model.Describe(), c.plan.LiveValues(w.State())
	for _, p := range desc.Params {
		if p.Live {
			for _, value := range otherValues(p, now[p.Key]) {
				inputs = append(inputs, sim.Set(p.Key, value))
			}
		}
	}
	rows := sim.Rows{Want: []string{"agent_id"}}
	_ = sim.Tabulate(w, "agents", &rows) // A world may have no agents.
	ids, _ := rows.Column("agent_id")
	for _, kind := range desc.Inputs {
		in := sim.Input{Kind: kind.Name, Args: make([]float64, len(kind.Args))}
		if kind.PerAgent {
			in.Args = make([]float64, max(len(kind.Args), 1)*len(ids.Ints))
		}
		inputs = append(inputs, in)
	}
	return inputs
}

// otherValues stays near a number's present value, so that a probe costs about what a step does.
func otherValues(p sim.Param, now string) []string {
	switch {
	case len(p.Choices) > 1:
		return slices.DeleteFunc(slices.Clone(p.Choices), func(choice string) bool { return choice == now })
	case p.Type == sim.BoolParam:
		return []string{strconv.FormatBool(now != "true")}
	case p.Type == sim.IntParam || p.Type == sim.FloatParam:
		v, _ := strconv.ParseFloat(now, 64)
		for _, near := range []float64{v / 2, v + 0.25, v + 1, v - 1, v * 2} {
			if text, err := p.Parse(strconv.FormatFloat(near, 'g', -1, 64)); err == nil && near != v {
				return []string{text}
			}
		}
	}
	return []string{now}
}

func describe(in sim.Input) string {
	if in.Kind == sim.SetKind {
		return fmt.Sprintf("setting %s to %s", in.Key, in.Value)
	}
	return fmt.Sprintf("the input %s with zeros", in.Kind)
}
