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

// inputs turns a world's rows of actions into accelerations, messages and powers.
func (b *Batch) inputs(s *scratch, world int, actions []float64) []sim.Input {
	_, _, _, faulty := b.worlds[world].Swarm().Agents()
	n := min(len(b.Learners), len(faulty))
	s.push, s.say, s.power = zeros(s.push, 3*n), zeros(s.say, b.Message*n), zeros(s.power, n)
	actions = actions[world*len(b.Learners)*b.Action:]
	for i, agent := range b.Learners[:n] {
		if faulty[agent] {
			continue
		}
		push, say := s.push[3*i:][:b.Dims], s.say[b.Message*i:][:b.Message]
		if b.Choices > 0 {
			s.power[i] = b.choose(int(actions[i]), push, say)
			continue
		}
		row := actions[i*b.Action:][:b.Action]
		for k := range push {
			push[k] = clip(row[k], -1) * b.task.MaxAcceleration
		}
		for k := range say {
			say[k] = clip(row[b.Dims+k], -1)
		}
		if b.task.Transmit {
			s.power[i] = clip(row[b.Action-1], 0)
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

// choose writes a discrete action into rows of zeros, and returns the power to send at.
func (b *Batch) choose(action int, push, say []float64) (power float64) {
	move, talk := action%moves(b.Dims), action/moves(b.Dims)
	if move > 0 {
		push[(move-1)/2] = float64(1-2*(move%2)) * b.task.MaxAcceleration
	}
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
