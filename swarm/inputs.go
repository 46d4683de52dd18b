package swarm

import (
	"fmt"
	"math"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/sim"
)

var inputKinds = []sim.InputKind{
	{Name: "actions", Args: []string{"ax", "ay", "az"}, PerAgent: true, Help: "accelerations, in place of the controller's; an agent left out gets zero"},
	{Name: "messages", PerAgent: true, Help: "comm_message_size floats for each agent, which it sends until they are replaced"},
	{Name: "transmit", Args: []string{"power"}, PerAgent: true, Help: "the share of its full power that each agent sends with in this step; 0 is silent"},
	{Name: "memory", PerAgent: true, Help: "an outside controller's array, which the state keeps; its key is the name, and its value a type such as float64[8,3]"},
	{Name: "fail", Args: []string{"agent"}, Help: "makes an agent faulty"},
	{Name: "place", Args: []string{"agent", "x", "y", "z"}, Help: "puts an agent somewhere else, with the velocity that it has"},
}

func (e *engine) checkInputs(inputs []sim.Input) error {
	remembers := false
	for _, in := range inputs {
		var err error
		switch in.Kind {
		case "actions":
			err = e.checkRows(in, 3)
		case "messages":
			if e.messageSize == 0 {
				return sim.Refuse("messages: bundles carry none; set comm_message_size")
			}
			err = e.checkRows(in, e.messageSize)
		case "transmit":
			err = e.checkTransmit(in)
		case "fail", "place":
			err = e.checkEvent(in)
		case "memory":
			remembers = true
		}
		if err != nil {
			return sim.Refuse("%s: %w", in.Kind, err)
		}
	}
	if remembers {
		if err := e.checkArrays(inputs); err != nil {
			return sim.Refuse("memory: %w", err)
		}
	}
	return nil
}

func (e *engine) noSuchAgent(id any) error {
	return fmt.Errorf("there is no agent %v; IDs are 0 to %d", id, e.n-1)
}

// checkRows checks an input that has that many numbers for each agent.
func (e *engine) checkRows(in sim.Input, width int) error {
	rows := len(in.Agents)
	if rows == 0 && len(in.Args) > 0 {
		rows = e.n
	}
	if len(in.Args) != rows*width {
		return fmt.Errorf("want %d numbers for each of %d agents, and got %d in all", width, rows, len(in.Args))
	}
	if len(in.Agents) == 0 {
		return nil
	}
	e.clearNamed()
	for _, id := range in.Agents {
		if id < 0 || id >= int64(e.n) {
			return e.noSuchAgent(id)
		}
		if e.named[id] {
			return fmt.Errorf("agent %d is given twice", id)
		}
		e.named[id] = true
	}
	return nil
}

func (e *engine) clearNamed() {
	e.named = slices.Grow(e.named[:0], e.n)[:e.n]
	clear(e.named)
}

func (e *engine) checkTransmit(in sim.Input) error {
	if e.radio == nil {
		return fmt.Errorf("this swarm has no radio; set comm_range")
	}
	if err := e.checkRows(in, 1); err != nil {
		return err
	}
	if row := slices.IndexFunc(in.Args, func(power float64) bool { return power < 0 || power > 1 }); row >= 0 {
		return fmt.Errorf("the power of agent %d, %g, is not from 0 to 1", rowAgent(in, row), in.Args[row])
	}
	return nil
}

func (e *engine) checkEvent(in sim.Input) error {
	if id := in.Args[0]; id < 0 || id >= float64(e.n) || id != math.Floor(id) {
		return e.noSuchAgent(id)
	}
	if in.Kind != "place" {
		return nil
	}
	switch to := e.destination(in); {
	case e.firstOutside([]dmath.Vec3{to}, e.p.farthest()) >= 0:
		return fmt.Errorf("(%g, %g, %g) is outside the box, whose bound is %g", to.X, to.Y, to.Z, e.p.Bound)
	case e.inWall(e.box.Wrap(to)):
		return fmt.Errorf("(%g, %g, %g) is inside an obstacle", to.X, to.Y, to.Z)
	}
	return nil
}

func (e *engine) destination(place sim.Input) dmath.Vec3 {
	return flatten(dmath.Vec3{X: place.Args[1], Y: place.Args[2], Z: place.Args[3]}, e.p.Dims)
}

func rowAgent(in sim.Input, row int) int {
	if len(in.Agents) == 0 {
		return row
	}
	return int(in.Agents[row])
}

// happen applies the inputs that come before anyone acts.
func (e *engine) happen(inputs []sim.Input) {
	for _, in := range inputs {
		switch in.Kind {
		case sim.SetKind:
			if in.Key == "seed" {
				e.RNG.Seed(uint32(*e.seed))
			}
		case "fail":
			if agent := int(in.Args[0]); !e.Faulty[agent] {
				e.Faulty[agent] = true
				e.working--
			}
		case "place":
			e.Position[int(in.Args[0])] = e.box.Wrap(e.destination(in))
			e.forgetReadings()
		case "memory":
			e.keepArray(in)
		}
	}
}

// act takes the step's actions, messages and transmit powers: the caller's if it gave any, else the controllers'.
func (e *engine) act(inputs []sim.Input) error {
	e.action, e.transmit = nil, nil
	e.driven = slices.ContainsFunc(inputs, func(in sim.Input) bool { return in.Kind == "actions" })
	if e.decides(inputs) {
		if err := e.steer(deciding); err != nil {
			return err
		}
		e.gatherPowers()
	}
	for _, in := range inputs {
		switch in.Kind {
		case "actions":
			if e.action == nil {
				if e.useActions(); len(in.Args) < 3*e.n {
					clear(e.action)
				}
			}
			for row := range len(in.Args) / 3 {
				a := in.Args[3*row : 3*row+3]
				e.action[rowAgent(in, row)] = dmath.Vec3{X: a[0], Y: a[1], Z: a[2]}
			}
		case "messages":
			for row := range len(in.Args) / e.messageSize {
				if agent := rowAgent(in, row); !e.Faulty[agent] {
					copy(e.message(agent), in.Args[row*e.messageSize:])
				}
			}
		case "transmit":
			for row, power := range in.Args {
				e.setPower(rowAgent(in, row), power)
			}
		}
	}
	return nil
}

// decides reports whether any controller runs in this step. Where the caller gives actions, only the
// kinds with a controller of their own do, for the agents that it leaves out.
func (e *engine) decides(inputs []sim.Input) bool {
	some := false
	for i := range e.kinds {
		k := &e.kinds[i]
		some = some || e.pilots[k.pilot].decide != nil && (k.steered || !e.driven)
	}
	if !some || !e.driven {
		return some
	}
	e.clearNamed()
	for _, in := range inputs {
		for row := 0; in.Kind == "actions" && row < len(in.Args)/3; row++ {
			e.named[rowAgent(in, row)] = true
		}
	}
	return true
}

func (e *engine) useActions() {
	if e.actions == nil {
		e.actions = kernel.Make[dmath.Vec3](e.n, e.n)
	}
	e.action = e.actions
}

func (e *engine) message(agent int) []float64 {
	return e.Message[agent*e.messageSize : (agent+1)*e.messageSize : (agent+1)*e.messageSize]
}

// setPower sets the share of its full power that an agent sends with in this step.
func (e *engine) setPower(agent int, power float64) {
	if e.transmit == nil {
		if power == 1 {
			return
		}
		e.powers = slices.Grow(e.powers[:0], e.n)[:e.n]
		for i := range e.powers {
			e.powers[i] = 1
		}
		e.transmit = e.powers
	}
	e.transmit[agent] = power + 0 // Never -0, which would hash differently.
}

// gatherPowers takes what the controllers wrote to [Agent.Transmit].
func (e *engine) gatherPowers() {
	for i := range e.workers {
		for _, c := range e.workers[i].chosen {
			e.setPower(c.agent, c.power)
		}
	}
}
