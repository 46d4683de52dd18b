package sim

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/retick/retick/internal/core/suggest"
)

// Input is anything that reaches a world from outside: a click, agents' actions, a changed key.
type Input struct {
	// Kind is the name of one of the model's input kinds, or [SetKind].
	Kind string `json:"kind"`
	// Args holds the kind's arguments. A per-agent kind has a row of them for each agent.
	Args []float64 `json:"args,omitempty"`
	// Agents says whose each row of a per-agent kind is. If it is empty, the rows are all the
	// agents' in ID order, or there are no rows.
	Agents []int64 `json:"agents,omitempty"`
	// Key and Value are the change that a [SetKind] input makes.
	Key   string `json:"key,omitempty"`
	Value string `json:"value,omitempty"`
	// Sender names the client of a shared world that sent the input.
	Sender string `json:"sender,omitempty"`
}

// SetKind is the kind of input that changes a live key. Every model takes it.
const SetKind = "set"

// Set returns the input that changes a live key.
func Set(key, value string) Input { return Input{Kind: SetKind, Key: key, Value: value} }

// InputKind describes one kind of input that a model takes.
type InputKind struct {
	Name string `json:"name"`
	Help string `json:"help"`
	// Args names the arguments. The viewer fills "x" and "y" from a click, in the frame's units.
	// A per-agent kind without names has rows whose width depends on the config.
	Args []string `json:"args,omitempty"`
	// PerAgent marks the answers of an outside controller, which hold only for the states that it saw.
	PerAgent bool `json:"per_agent,omitempty"`
}

// ErrRefused marks the error of a step that did not take its inputs, and so changed nothing.
var ErrRefused = errors.New("input refused")

// Refuse returns an error that is [ErrRefused]. A step may return it only before it has changed any state.
func Refuse(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrRefused, fmt.Errorf(format, args...))
}

// CheckInput refuses an input that no world of this model could take. A world may refuse others too.
func (d Description) CheckInput(in Input) error {
	if in.Kind == SetKind {
		p, err := d.Param(in.Key)
		if err == nil && !p.Live {
			err = BadKey(p.Key, "this key cannot change during a run")
		}
		if err == nil {
			_, err = p.Parse(in.Value)
		}
		if err != nil {
			return Refuse("%w", err)
		}
		return nil
	}
	for _, kind := range d.Inputs {
		if kind.Name == in.Kind {
			return kind.check(in)
		}
	}
	names := []string{SetKind}
	for _, kind := range d.Inputs {
		names = append(names, kind.Name)
	}
	return Refuse("%s has no input %.40q, only %s%s", d.Name, in.Kind, strings.Join(names, ", "), suggest.Hint(in.Kind, names))
}

func (k InputKind) check(in Input) error {
	width := len(k.Args)
	switch {
	case !k.PerAgent && len(in.Agents) > 0:
		return Refuse("%s is not given by agent", k.Name)
	case !k.PerAgent && len(in.Args) != width:
		return Refuse("%s takes %d numbers (%s), not %d", k.Name, width, strings.Join(k.Args, ", "), len(in.Args))
	case width > 0 && (len(in.Args)%width != 0 || len(in.Agents) > 0 && len(in.Args) != width*len(in.Agents)):
		return Refuse("%s takes %d numbers (%s) for each agent, and got %d in all",
			k.Name, width, strings.Join(k.Args, ", "), len(in.Args))
	}
	i := slices.IndexFunc(in.Args, func(v float64) bool { return !finite(v) })
	switch {
	case i < 0:
		return nil
	case !k.PerAgent || width == 0:
		return Refuse("%s: number %d is %v", k.Name, i+1, in.Args[i])
	}
	agent := int64(i / width)
	if len(in.Agents) > 0 {
		agent = in.Agents[agent]
	}
	return Refuse("%s: %s of agent %d is %v", k.Name, k.Args[i%width], agent, in.Args[i])
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
