package rl

import (
	"math"

	"github.com/retick/retick/internal/kit/swarmview"
	"github.com/retick/retick/sim"
)

// A continuous action is an acceleration for each axis, then the message, then the power to send at.
//
// A discrete one is move + moves × talk. The moves are to stay, and to push towards -x, +x, -y and
// so on. The talks are silence, if that may be chosen, then a message of zeros, and then each
// message that has a single 1.
func actionSizes(task Task, shape swarmview.Shape) (width, choices int) {
	silence := 0
	if task.Transmit {
		silence = 1
	}
	if task.Actions == "discrete" {
		return 1, moves(shape.Dims) * (silence + 1 + shape.MessageSize)
	}
	return shape.Dims + shape.MessageSize + silence, 0
}

func moves(dims int) int { return 1 + 2*dims }

// checkActions refuses what is not finite, or not one of the choices, unless it is for a faulty agent.
func (b *Batch) checkActions(actions []float64) error {
	learners, choices := len(b.Learners), float64(b.Choices)
	if want := len(b.worlds) * learners * b.Action; len(actions) != want {
		return sim.Refuse("actions: got %d numbers, not %d", len(actions), want)
	}
	if choices == 0 && allFinite(actions) {
		return nil
	}
	for at, a := range actions {
		if choices == 0 && math.Abs(a) <= math.MaxFloat64 || a >= 0 && a < choices && a == math.Trunc(a) {
			continue
		}
		world, agent := at/b.Action/learners, b.Learners[at/b.Action%learners]
		switch _, _, _, faulty := b.worlds[world].Swarm().Agents(); {
		case agent >= len(faulty) || faulty[agent]:
		case choices == 0:
			return b.named(world, sim.Refuse("the action of agent %d holds %v", agent, a))
		default:
			return b.named(world, sim.Refuse("the action of agent %d is %v, and must be a whole number from 0 to %d", agent, a, b.Choices-1))
		}
	}
	return nil
}

func allFinite(numbers []float64) bool {
	const exponent = 0x7ff << 52
	var carries uint64
	for _, a := range numbers {
		carries |= math.Float64bits(a)&exponent + 1<<52
	}
	return carries>>63 == 0
}

// inputs turns a world's rows of actions into accelerations, messages and powers.
func (b *Batch) inputs(s *scratch, world int, actions []float64) []sim.Input {
	_, _, _, faulty := b.worlds[world].Swarm().Agents()
	n := min(len(b.Learners), len(faulty))
	s.push = zeros(s.push, 3*n)
	actions = actions[world*len(b.Learners)*b.Action:]
	talks := b.Message > 0 || b.task.Transmit
	if talks {
		s.say, s.power = zeros(s.say, b.Message*n), zeros(s.power, n)
	}
	pushes, width, dims, most := s.push, b.Action, b.Dims, b.task.MaxAcceleration
	for i, agent := range b.Learners[:n] {
		push, row := (*[3]float64)(pushes[3*i:]), actions[i*width:]
		switch {
		case faulty[agent]:
		case b.Choices > 0:
			move, talk := int(row[0])%moves(dims), int(row[0])/moves(dims)
			if move > 0 {
				push[(move-1)/2] = float64(1-2*(move%2)) * most
			}
			if talks {
				s.power[i] = b.choose(talk, s.say[b.Message*i:])
			}
		default:
			if push[0], push[1] = clip(row[0], -1)*most, clip(row[1], -1)*most; dims == 3 {
				push[2] = clip(row[2], -1) * most
			}
			if talks {
				s.power[i] = clip(row[width-1], 0)
				for k := range b.Message {
					s.say[b.Message*i+k] = clip(row[dims+k], -1)
				}
			}
		}
	}
	s.inputs = append(s.inputs[:0], sim.Input{Kind: "actions", Agents: b.learnerIDs, Args: s.push})
	if b.Message > 0 {
		s.inputs = append(s.inputs, sim.Input{Kind: "messages", Agents: b.learnerIDs, Args: s.say})
	}
	if b.task.Transmit {
		s.inputs = append(s.inputs, sim.Input{Kind: "transmit", Agents: b.learnerIDs, Args: s.power})
	}
	return s.inputs
}

// choose writes a discrete talk into a message of zeros, and returns the power to send at.
func (b *Batch) choose(talk int, say []float64) (power float64) {
	if b.task.Transmit {
		if talk == 0 {
			return 0
		}
		talk--
	}
	if talk > 0 {
		say[talk-1] = 1
	}
	return 1
}

// clip holds a finite number between least and 1.
func clip(a, least float64) float64 {
	if a < least {
		return least
	}
	if a > 1 {
		return 1
	}
	return a
}

func zeros(memory []float64, n int) []float64 { return append(memory[:0], make([]float64, n)...) }
