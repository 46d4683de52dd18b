package binding

import (
	"cmp"
	"maps"
	"strings"

	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// defaultModel names the model of a config that names none: the only one, or else the swarm.
func (e *Engine) defaultModel() string {
	if len(e.models) == 1 {
		return e.models[0].Describe().Name
	}
	return "swarm"
}

func (e *Engine) model(name string) (sim.Model, error) {
	names := make([]string, len(e.models))
	for i, m := range e.models {
		if names[i] = m.Describe().Name; strings.EqualFold(names[i], name) {
			return m, nil
		}
	}
	return nil, sim.BadKey("model", "%.40q is not one of %s%s", name, strings.Join(names, ", "), suggest.Hint(name, names))
}

func (e *Engine) newSimulation(r request) (any, error) {
	var args struct {
		options
		Model, File string
		Dir         folder
		Layers      []map[string]string
		Force       bool
		Environment *environment
	}
	if _, err := r.decode(&args, 0); err != nil {
		return nil, err
	}
	settings, readErr := args.Dir.settings(args.File, args.Layers...)
	name := e.defaultModel()
	for _, s := range settings {
		if s.Key == "model" {
			name = s.Value
		}
	}
	model, err := e.model(cmp.Or(args.Model, name))
	if err != nil {
		return nil, err
	}
	if args.Environment != nil {
		if settings, err = args.Environment.settings(model, settings, &args.Dir); err != nil {
			return nil, err
		}
	}
	run, err := args.Dir.load(model, settings, args.memoryLimit())
	if err = config.Join(readErr, err); err != nil {
		return nil, err
	}
	run.Config.Workers, run.Config.MaxMemory = args.Workers, args.memoryLimit()
	if run.HasSteps {
		args.Steps = &run.Config.Steps
	}
	if args.Environment != nil {
		if err := args.Environment.prepare(model, run); err != nil {
			return nil, run.Locate(err)
		}
	}
	t, err := timeline.New(model, run.Config, args.forTimeline())
	if err != nil {
		return nil, run.Locate(err)
	}
	s := newSimulation(t, args.options)
	run.Output.Path, run.Output.Force = args.Dir.resolve(run.Output.Path), args.Force
	run.Output.MaxBytes = args.memoryLimit()
	if s.output, err = newOutput(run.Output, t); err != nil {
		return nil, run.Locate(err)
	}
	return e.add(s), nil
}

// twin makes another world from a simulation's config, without reading its files again.
func (e *Engine) twin(r request) (any, error) {
	var args struct{ Of int64 }
	if _, err := r.decode(&args, 0); err != nil {
		return nil, err
	}
	s, err := e.findSimulation(args.Of)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	t, err := s.respawn(sim.Config{})
	if err != nil {
		return nil, err
	}
	return e.add(newSimulation(t, s.options)), nil
}

// respawn returns a new timeline from the simulation's config, with some keys and files changed.
func (s *simulation) respawn(changes sim.Config) (*timeline.Timeline, error) {
	c := s.timeline.Config()
	c.Values, c.Files = merged(c.Values, changes.Values), merged(c.Files, changes.Files)
	c.MaxMemory = cmp.Or(changes.MaxMemory, c.MaxMemory)
	return timeline.New(s.timeline.Model(), c, s.forTimeline())
}

func merged[V any](base, over map[string]V) map[string]V {
	all := make(map[string]V, len(base)+len(over))
	maps.Copy(all, base)
	maps.Copy(all, over)
	return all
}

func (s *simulation) reset(r request) (any, error) {
	var changes sim.Config
	if _, err := r.decode(&changes, 0); err != nil {
		return nil, err
	}
	t, err := s.respawn(changes)
	if err == nil {
		s.attach(t)
	}
	return nil, err
}
