package binding

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/internal/kit/swarmview"
	"github.com/retick/retick/internal/sweep"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

var simulationCalls = map[string]func(*simulation, request) (any, error){
	"step":      (*simulation).step,
	"step_with": (*simulation).stepWith,
	"run":       (*simulation).run,
	"seek":      (*simulation).seek,
	"set":       (*simulation).set,
	"send":      (*simulation).send,
	"reset":     (*simulation).reset,
	"fork":      (*simulation).fork,

	"describe":   (*simulation).describe,
	"step_index": func(s *simulation, _ request) (any, error) { return s.timeline.Current(), nil },
	"hash":       func(s *simulation, _ request) (any, error) { return fmt.Sprintf("%016x", s.timeline.Hash()), nil },
	"warnings":   func(s *simulation, _ request) (any, error) { return s.newWarnings(), nil },
	"keys":       (*simulation).keys,
	"metrics":    (*simulation).metrics,
	"table":      (*simulation).table,
	"done":       func(s *simulation, _ request) (any, error) { return s.Done(), nil },
	"branches":   func(s *simulation, _ request) (any, error) { return s.timeline.Branches(), nil },
	"render":     (*simulation).render,

	"positions":     onSwarm(positions),
	"velocities":    onSwarm(velocities),
	"energies":      onSwarm(energies),
	"faulty":        onSwarm(faulty),
	"edges":         onSwarm(edges),
	"peers":         onSwarm(peers),
	"memory":        onSwarm(outsideMemory),
	"kinds":         onSwarm(kinds),
	"sensed":        onSwarm(sensed),
	"rays":          onSwarm(rays),
	"rng_state":     onSwarm(rngState),
	"set_state":     onSwarm(setState),
	"set_rng_state": onSwarm(setRNGState),

	"checkpoint": (*simulation).checkpoint,
	"restore":    (*simulation).restore,
	"recording":  (*simulation).recording,
	"save":       (*simulation).save,
	"freeze":     (*simulation).freeze,
}

// simulation is Python's Simulation: a timeline, and what waits for its next step.
type simulation struct {
	mu sync.Mutex
	options
	recycling
	timeline *timeline.Timeline // nil once closed
	swarm    swarmview.Swarm    // nil for other models
	agents   int                // of a swarm
	pending  []sim.Input
	changed  map[string]string // the keys that were set since the spawn, but for seeds
	inputs   []sim.Input       // scratch
	output   *output
	notes    []string // the warnings of a file that is no longer open
	warned   []string
	trial    *sweep.Trial // of a study's run, whose row gets the warnings
}

// options are the choices that outlast a reset or a restore.
type options struct {
	History   bool  `json:"history"`
	Workers   int   `json:"workers"`
	MaxMemory int64 `json:"max_memory"`
	// Steps is the key steps, if it was set.
	Steps *int64 `json:"steps"`
}

func (o options) memoryLimit() int64 {
	if o.MaxMemory == 0 {
		return 8 << 30
	}
	return o.MaxMemory
}

func (o options) forTimeline() timeline.Options {
	return timeline.Options{NoHistory: !o.History, Workers: o.Workers, MaxMemory: o.memoryLimit(), GuardActions: true}
}

// afford refuses a result of that many bytes if it is over the limit.
func (o options) afford(what string, bytes int64, advice string) error {
	return memory.Check(what, bytes, o.memoryLimit(), advice)
}

func newSimulation(t *timeline.Timeline, o options) *simulation {
	s := &simulation{options: o}
	s.attach(t)
	return s
}

// attach replaces the timeline.
func (s *simulation) attach(t *timeline.Timeline) {
	if s.timeline != nil {
		_ = s.timeline.Close() // It was only ever read from a file.
	}
	s.timeline, s.pending, s.changed, s.recycling = t, nil, nil, recycling{}
	if s.swarm, _ = swarmview.Of(t.World()); s.swarm != nil {
		_, _, _, faulty := s.swarm.Agents()
		s.agents = len(faulty)
	}
	s.restartTrial()
}

// restartTrial drops what a study's run has averaged, if its caller has given it a new state 0.
func (s *simulation) restartTrial() {
	if s.trial != nil && s.timeline.Current() == 0 {
		s.trial.Observe(0, s.timeline.World())
	}
}

func (s *simulation) call(name []byte, r request) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timeline == nil {
		return nil, errClosed
	}
	if err := s.touch(); err != nil {
		return nil, err
	}
	return invoke(simulationCalls, s, name, r)
}

func (s *simulation) close() ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.timeline
	if t == nil {
		return nil, nil
	}
	defer func() {
		_ = t.Close() // As in attach.
		s.timeline, s.swarm = nil, nil
	}()
	err := s.output.close(t)
	return append(s.newWarnings(), s.output.warnings()...), err
}

// newWarnings returns those that the caller has not had yet.
func (s *simulation) newWarnings() []string {
	if s.trial != nil {
		return nil
	}
	all := slices.Concat(s.notes, s.timeline.Warnings())
	if w, ok := s.timeline.World().(sim.Warner); ok {
		all = append(all, w.Warnings()...)
	}
	fresh := slices.DeleteFunc(slices.Clone(all), func(text string) bool { return slices.Contains(s.warned, text) })
	s.warned = all
	return fresh
}

// values returns the keys as the next step will have them.
func (s *simulation) values() map[string]string {
	values := s.timeline.Values()
	for _, in := range s.pending {
		if in.Kind == sim.SetKind {
			values[in.Key] = in.Value
		}
	}
	return values
}

func (s *simulation) describe(request) (any, error) {
	given := map[string]string{}
	maps.Copy(given, s.timeline.Config().Values)
	values := s.values()
	if s.trial != nil {
		values["steps"] = fmt.Sprint(*s.Steps)
	}
	return map[string]any{
		"model": s.timeline.Model().Describe().Name, "config": values, "given": given,
		"branch": s.timeline.Branch().Name, "history": s.History, "steps": s.Steps,
	}, nil
}

// keys names all the model's keys, whether they are set or not.
func (s *simulation) keys(request) (any, error) {
	var keys []string
	for _, p := range s.timeline.Model().Describe().Params {
		keys = append(keys, p.Key)
	}
	return keys, nil
}
