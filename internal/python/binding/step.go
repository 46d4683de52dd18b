package binding

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// timeSlice is how long a call goes on stepping before it returns, so that Python can see a Ctrl-C.
const timeSlice = 20 * time.Millisecond

// step takes the input as bare actions. With none, the controller acts.
func (s *simulation) step(r request) (any, error) {
	if len(r.in) == 0 {
		return nil, s.flushAfter(s.Step(nil))
	}
	actions := cast[float64](r.in)
	if s.swarm == nil || len(actions) != 3*s.agents {
		return nil, s.checkRows("actions", [2]int{len(actions) / 3, 3}, true)
	}
	s.inputs = append(s.inputs[:0], sim.Input{Kind: "actions", Args: actions})
	err := s.Step(s.inputs)
	s.inputs[0].Args = nil // That memory is Python's.
	return nil, s.flushAfter(err)
}

// stepWith takes two arrays for each input, its agents and its rows, and then one for each column.
func (s *simulation) stepWith(r request) (any, error) {
	var args struct {
		Inputs []struct {
			Kind  string
			All   bool
			Shape [2]int
		}
		Columns []sim.Column
	}
	parts, err := r.decodeAll(&args)
	if err != nil {
		return nil, err
	}
	var inputs []sim.Input
	for _, in := range args.Inputs {
		if err := s.checkRows(in.Kind, in.Shape, in.All); err != nil {
			return nil, err
		}
		inputs = append(inputs, sim.Input{Kind: in.Kind, Agents: cast[int64](parts[0]), Args: cast[float64](parts[1])})
		parts = parts[2:]
	}
	for i := range args.Columns {
		c := &args.Columns[i]
		if c.Type == sim.IntColumn {
			c.Ints = cast[int64](parts[i])
		} else {
			c.Floats = cast[float64](parts[i])
		}
		switch {
		case s.swarm == nil:
			return nil, s.notSwarm("columns")
		case c.Len() != s.agents:
			return nil, badInput("the column %.40q must have the shape (%d,), not (%d,)", c.Name, s.agents, c.Len())
		case slices.ContainsFunc(c.Floats, math.IsNaN):
			return nil, badInput("the column %.40q holds NaN", c.Name)
		}
	}
	return nil, s.flushAfter(s.advance(inputs, args.Columns))
}

func (s *simulation) checkRows(kind string, shape [2]int, all bool) error {
	if s.swarm == nil {
		return s.notSwarm(kind)
	}
	width := 3
	if kind == "messages" {
		width = s.swarm.Shape().MessageSize
	}
	switch {
	case width == 0:
		return badInput("messages need the key comm_message_size")
	case all && shape != [2]int{s.agents, width}:
		return badInput("%s must have the shape (%d, %d), not (%d, %d)", kind, s.agents, width, shape[0], shape[1])
	case shape[0] > 0 && shape[1] != width:
		return badInput("%s must be %d numbers for each agent, not %d", kind, width, shape[1])
	}
	return nil
}

// Step takes one step with the inputs, after any that are pending. The caller holds the lock.
func (s *simulation) Step(inputs []sim.Input) error { return s.advance(inputs, nil) }

func (s *simulation) advance(given []sim.Input, columns []sim.Column) error {
	if err := s.output.prepare(s.timeline, columns); err != nil {
		return err
	}
	inputs := given
	if len(s.pending) > 0 {
		inputs = slices.Concat(s.pending, given)
	}
	err := s.timeline.Step(inputs...)
	switch {
	case err == nil:
		if s.pending = nil; s.trial != nil {
			s.trial.Observe(s.timeline.Current(), s.timeline.World())
		}
		return s.output.log(s.timeline, columns)
	case !errors.Is(err, sim.ErrRefused):
		return fault{"simulation", err}
	case len(given) == 0 && len(s.pending) > 0: // Kept, they would refuse every step.
		s.pending = nil
		return fmt.Errorf("%w; what was set or sent since the last step has been dropped", err)
	}
	return err
}

func (s *simulation) flushAfter(err error) error {
	if s.output == nil {
		return err
	}
	return errors.Join(err, s.output.flush())
}

// run returns how many of the steps are left.
func (s *simulation) run(r request) (any, error) {
	var args struct{ Steps int64 }
	_, err := r.decode(&args, 0)
	for start := time.Now(); err == nil && args.Steps > 0 && time.Since(start) < timeSlice; args.Steps-- {
		err = s.Step(nil)
	}
	return args.Steps, s.flushAfter(err)
}

// seek reports whether it has arrived.
func (s *simulation) seek(r request) (any, error) {
	var args struct {
		Step   int64
		Branch string
	}
	if _, err := r.decode(&args, 0); err != nil {
		return nil, err
	}
	if !s.History {
		return nil, errors.New("seek needs a simulation that was made with history=True")
	}
	if args.Branch == "" {
		args.Branch = s.timeline.Branch().Name
	}
	// The clock is read after a step, so that each call gains ground however slow a restore is.
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	start, from, branch := time.Now(), s.timeline.Current(), s.timeline.Branch().Name
	if len(s.pending) > 0 && args.Step > from && args.Branch == branch {
		return false, s.Step(nil)
	}
	err := s.timeline.SeekBranch(ctx, args.Branch, args.Step, func(int64) {
		if time.Since(start) > timeSlice {
			stop()
		}
	})
	if s.timeline.Current() != from || s.timeline.Branch().Name != branch {
		s.pending = nil
	} else if err != nil {
		return nil, orKind("input", err)
	}
	if _, mismatch := errors.AsType[*timeline.MismatchError](err); errors.Is(err, context.Canceled) && !mismatch {
		return false, nil
	}
	return true, orKind("simulation", err)
}

// set checks changes of keys now, alone and together, and leaves them for the next step.
func (s *simulation) set(r request) (any, error) {
	var args struct{ Values map[string]string }
	if _, err := r.decode(&args, 0); err != nil {
		return nil, err
	}
	settings, err := config.FromMap(args.Values)
	model, pending := s.timeline.Model(), slices.Clone(s.pending)
	for _, setting := range settings {
		in := sim.Set(setting.Key, setting.Value)
		if refusal := model.Describe().CheckInput(in); refusal != nil {
			err = errors.Join(err, refusal)
			continue
		}
		p, _ := model.Describe().Param(in.Key)
		in.Value, _ = p.Parse(in.Value)
		pending = append(slices.DeleteFunc(pending, func(old sim.Input) bool { return old.Key == in.Key }), in)
	}
	if err == nil {
		err = s.checkTogether(pending)
	}
	if err == nil {
		s.pending = pending
	}
	return nil, err
}

// checkTogether has the model check its keys against each other, which an estimate does on the way.
func (s *simulation) checkTogether(pending []sim.Input) error {
	estimator, ok := s.timeline.Model().(sim.Estimator)
	if !ok {
		return nil
	}
	c, now := s.timeline.Config(), s.timeline.Values()
	c.Values = merged(c.Values, nil)
	for _, p := range s.timeline.Model().Describe().Params {
		if _, given := c.Values[p.Key]; p.Live && (given || p.Default != "" && now[p.Key] != p.Default) {
			c.Values[p.Key] = now[p.Key]
		}
	}
	for _, in := range pending {
		if in.Kind == sim.SetKind {
			c.Values[in.Key] = in.Value
		}
	}
	_, err := estimator.EstimateMemory(c)
	return err
}

func (s *simulation) send(r request) (any, error) {
	var in sim.Input
	parts, err := r.decode(&in, 1)
	if err != nil {
		return nil, err
	}
	in.Args = slices.Clone(cast[float64](parts[0]))
	model := s.timeline.Model().Describe()
	if in.Kind == sim.SetKind || slices.ContainsFunc(model.Inputs, func(k sim.InputKind) bool { return k.Name == in.Kind && k.PerAgent }) {
		return nil, badInput("%q is not for send: give keys to set, and actions and messages to step", in.Kind)
	}
	if err = model.CheckInput(in); err == nil {
		s.pending = append(s.pending, in)
	}
	return nil, err
}
