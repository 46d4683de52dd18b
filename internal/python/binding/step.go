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

// stepWith takes two arrays for each input, its agents and its rows, then one for each array of
// memory, and then one for each column.
func (s *simulation) stepWith(r request) (any, error) {
	var args struct {
		Inputs []struct {
			Kind  string
			All   bool
			Shape [2]int
		}
		// Memory holds the name and the type of each array. An empty type deletes it.
		Memory  [][2]string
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
		rows := cast[float64](parts[1])
		if in.Kind == "actions" && in.Shape[1] == 2 {
			rows = withZ(rows)
		}
		inputs = append(inputs, sim.Input{Kind: in.Kind, Agents: cast[int64](parts[0]), Args: rows})
		parts = parts[2:]
	}
	for _, array := range args.Memory {
		if s.swarm == nil {
			return nil, s.notSwarm("memory arrays")
		}
		inputs = append(inputs, sim.Input{Kind: "memory", Key: array[0], Value: array[1], Args: cast[float64](parts[0])})
		parts = parts[1:]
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

func withZ(pairs []float64) []float64 {
	rows := make([]float64, 0, len(pairs)/2*3)
	for pair := range slices.Chunk(pairs, 2) {
		rows = append(rows, pair[0], pair[1], 0)
	}
	return rows
}

func (s *simulation) checkRows(kind string, shape [2]int, all bool) error {
	if s.swarm == nil {
		return s.notSwarm(kind)
	}
	width := 3
	switch {
	case kind == "messages":
		width = s.swarm.Shape().MessageSize
	case kind == "transmit":
		width = 1
	case shape[1] == 2:
		width = s.swarm.Shape().Dims
	}
	switch {
	case width == 0:
		return badInput("messages need the key comm_message_size")
	case all && shape[0] != s.agents && kind == "transmit":
		return badInput("transmit must have the shape (%d,), not (%d,)", s.agents, shape[0])
	case all && shape != [2]int{s.agents, width}:
		return badInput("%s must have the shape (%d, %d), not (%d, %d)", kind, s.agents, width, shape[0], shape[1])
	case shape[0] > 0 && shape[1] != width:
		return badInput("%s must be %d numbers for each agent, not %d", kind, width, shape[1])
	}
	return nil
}

// Step takes one step with the inputs, after any that are pending. The caller holds the lock.
func (s *simulation) Step(inputs []sim.Input) error { return s.advance(inputs, nil) }

// Done reports whether the model has come to its end. The caller holds the lock.
func (s *simulation) Done() bool { return sim.Done(s.timeline.World()) }

func (s *simulation) advance(given []sim.Input, columns []sim.Column) error {
	if s.Done() {
		if len(given)+len(s.pending) == 0 {
			return nil
		}
		s.pending = nil
		return badInput("the run has come to its end, and takes no more inputs; reset it, or seek back")
	}
	if err := s.output.prepare(s.timeline, columns); err != nil {
		return err
	}
	inputs := given
	if len(s.pending) > 0 {
		inputs = slices.Concat(s.pending, given)
	}
	if err := s.timeline.Step(inputs...); err != nil {
		return s.failure(err, len(given) > 0)
	}
	if s.pending = nil; s.trial != nil {
		s.trial.Observe(s.timeline.Current(), s.timeline.World())
	}
	return s.output.log(s.timeline, columns)
}

// failure words the error of a step, and drops what is pending if that would refuse every step.
func (s *simulation) failure(err error, hadInputs bool) error {
	if refusal, ok := errors.AsType[*timeline.ActionsError](err); ok {
		return inCalls(refusal)
	}
	switch {
	case errors.Is(err, timeline.ErrModelChanged):
		return err
	case !errors.Is(err, sim.ErrRefused):
		s.recycling = recycling{} // A spoiled world must stay with the timeline that knows it is.
		return fault{"simulation", err}
	case len(s.pending) == 0:
		return err
	case hadInputs:
		if alone := s.timeline.Try(s.pending...); alone == nil || alone.Error() != err.Error() {
			return err
		}
	}
	s.pending = nil
	return fmt.Errorf("%w; what was set or sent since the last step has been dropped", err)
}

func (s *simulation) flushAfter(err error) error {
	if s.output == nil {
		return err
	}
	return errors.Join(err, s.output.flush())
}

// run returns how many of the steps are left, which is none once the world is done.
func (s *simulation) run(r request) (any, error) {
	var args struct{ Steps int64 }
	_, err := r.decode(&args, 0)
	for start := time.Now(); err == nil && args.Steps > 0 && time.Since(start) < timeSlice; args.Steps-- {
		if len(s.pending) == 0 && s.Done() {
			return 0, s.flushAfter(nil)
		}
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
	from, branch := s.timeline.Current(), s.timeline.Branch().Name
	if len(s.pending) > 0 && args.Step > from && args.Branch == branch {
		return false, s.Step(nil)
	}
	arrived, err := s.timeline.SeekUntil(context.Background(), time.Now().Add(timeSlice), args.Branch, args.Step, nil)
	if refusal, ok := errors.AsType[*timeline.ActionsError](err); ok {
		err = inCalls(refusal)
	} else if errors.Is(err, timeline.ErrDone) {
		arrived, err = true, nil
	}
	if s.timeline.Current() == from && s.timeline.Branch().Name == branch {
		return arrived, orKind("input", err)
	}
	s.pending = nil
	return arrived, orKind("simulation", err)
}

// set checks changes of keys now, alone and together, and leaves them for the next step.
func (s *simulation) set(r request) (any, error) {
	var args struct{ Values map[string]string }
	if _, err := r.decode(&args, 0); err != nil {
		return nil, err
	}
	settings, err := config.FromMap(args.Values)
	model, pending, changed := s.timeline.Model(), slices.Clone(s.pending), merged(s.changed, nil)
	for _, setting := range settings {
		in := sim.Set(setting.Key, setting.Value)
		if refusal := model.Describe().CheckInput(in); refusal != nil {
			err = errors.Join(err, refusal)
			continue
		}
		p, _ := model.Describe().Param(in.Key)
		if in.Value, _ = p.Parse(in.Value); !p.Seed {
			changed[in.Key] = in.Value
		}
		pending = append(slices.DeleteFunc(pending, func(old sim.Input) bool { return old.Key == in.Key }), in)
	}
	if err == nil {
		err = s.checkTogether(pending)
	}
	if err == nil {
		s.pending, s.changed = pending, changed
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
	for key, value := range now {
		p, _ := s.timeline.Model().Describe().Param(key)
		if _, given := c.Values[key]; p.Live && (given || p.Optional || p.Default != "" && value != p.Default) {
			c.Values[key] = value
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
		return nil, badInput("%q is not for send: give keys to set, and what is by agent to step", in.Kind)
	}
	if s.swarm != nil && (in.Kind == "fail" || in.Kind == "place") && len(in.Args) > 0 {
		if agent := in.Args[0]; agent < 0 || agent >= float64(s.agents) || agent != math.Trunc(agent) {
			return nil, badInput("%s: there is no agent %v, only 0 to %d", in.Kind, agent, s.agents-1)
		}
	}
	if err = model.CheckInput(in); err == nil {
		s.pending = append(s.pending, in)
	}
	return nil, err
}
