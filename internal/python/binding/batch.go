package binding

import (
	"cmp"
	"errors"
	"strconv"
	"sync"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/internal/kit/swarmview"
	"github.com/retick/retick/internal/python/rl"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

var batchCalls = map[string]func(*batch, request) (any, error){
	"layout":  func(b *batch, _ request) (any, error) { return b.Layout, nil },
	"start":   (*batch).start,
	"act":     func(b *batch, r request) (any, error) { return nil, b.Step(cast[float64](r.in), b.outcome(r.out)) },
	"observe": func(b *batch, r request) (any, error) { return nil, b.Observe(b.outcome(r.out)) },
	"state":   func(b *batch, r request) (any, error) { return nil, b.WriteState(cast[float32](r.out)) },
}

// batch is a task over simulations, which keep their own handles.
type batch struct {
	mu sync.Mutex
	*rl.Batch
	sims []*simulation
}

// prepareEnvironment gives the config of an environment its own defaults, and checks it for that many worlds.
func prepareEnvironment(model sim.Model, run *config.Run, worlds int64) error {
	values := run.Config.Values
	bound, _ := model.Describe().Param("bound")
	values["fault_prob"] = cmp.Or(values["fault_prob"], "0")
	values["comm_range"] = cmp.Or(values["comm_range"], values["bound"], bound.Default)
	estimator, ok := model.(sim.Estimator)
	switch {
	case worlds == 1 || !ok:
		return nil
	case run.Output.Path != "":
		return sim.BadKey("output_path", "many worlds cannot write one file; pass history=True, and save the episodes that you want")
	}
	const overhead = 32 << 10 // A world's config, generator and timeline.
	need, err := estimator.EstimateMemory(run.Config)
	if most := run.Config.MaxMemory / (need + overhead); err == nil && worlds > most {
		return sim.BadKey("num_envs", "%d such worlds need more than %d MiB of memory; the most is %d, unless you raise max_memory", worlds, run.Config.MaxMemory>>20, most)
	}
	return err
}

func (e *Engine) newBatch(r request) (any, error) {
	var args struct {
		Task            rl.Task
		Worlds          []int64
		Agents, Workers int
	}
	if _, err := r.decode(&args, 0); err != nil {
		return nil, err
	}
	b, worlds := new(batch), make([]rl.World, len(args.Worlds))
	for i, handle := range args.Worlds {
		s, err := e.findSimulation(handle)
		if err != nil {
			return nil, err
		}
		b.sims, worlds[i] = append(b.sims, s), s
	}
	defer b.unlock()
	err := b.lock()
	if err == nil {
		b.Batch, err = rl.NewBatch(args.Task, worlds, args.Agents, args.Workers)
	}
	if err != nil {
		return nil, err
	}
	return e.add(b), nil
}

// lock takes every lock, and then reports whether all the worlds are still open.
func (b *batch) lock() (err error) {
	b.mu.Lock()
	for _, s := range b.sims {
		if s.mu.Lock(); s.timeline == nil {
			err = errClosed
		}
	}
	return err
}

func (b *batch) unlock() {
	for _, s := range b.sims {
		s.mu.Unlock()
	}
	b.mu.Unlock()
}

func (b *batch) call(name []byte, r request) (any, error) {
	defer b.unlock()
	if err := b.lock(); err != nil {
		return nil, err
	}
	return invoke(batchCalls, b, name, r)
}

func (b *batch) close() ([]string, error) { return nil, nil }

// outcome divides the caller's memory, widest type first so that each array is aligned.
func (b *batch) outcome(out []byte) rl.Outcome {
	rows := len(b.sims) * b.Agents
	return rl.Outcome{Rewards: carve[float64](&out, rows), Observations: carve[float32](&out, rows*b.Observation), Faulty: carve[bool](&out, rows)}
}

// start begins an episode in each world that its array names: all of them, or after an error none.
func (b *batch) start(r request) (any, error) {
	var args struct {
		Values     map[string]string
		Dir        folder
		FixedRadio bool `json:"fixed_radio"`
	}
	parts, err := r.decode(&args, 1)
	if err != nil {
		return nil, err
	}
	changes, err := b.readChanges(args.Dir, args.Values)
	if err != nil {
		return nil, err
	}
	type start struct{ world, seed, episode int64 }
	starts, made := make([]*start, len(b.sims)), make([]*timeline.Timeline, len(b.sims))
	for _, row := range cast[start](parts[0]) {
		starts[row.world] = &row
	}
	_, err = b.Each(func(i, _ int) (err error) {
		if starts[i] == nil {
			return nil
		}
		physics, radio := rl.EpisodeSeeds(starts[i].seed, starts[i].episode)
		seeds := map[string]string{"seed": strconv.FormatInt(physics, 10)}
		if !args.FixedRadio {
			seeds["comm_seed"] = strconv.FormatInt(radio, 10)
		}
		if made[i], err = b.sims[i].respawn(sim.Config{Values: merged(changes.Values, seeds), Files: changes.Files}); err != nil {
			return err
		}
		swarm, _ := swarmview.Of(made[i].World())
		return b.Fits(swarm)
	})
	for i, t := range made {
		if t != nil && err == nil {
			b.sims[i].attach(t)
		}
	}
	return nil, err
}

func (b *batch) readChanges(dir folder, values map[string]string) (sim.Config, error) {
	if len(values) == 0 {
		return sim.Config{}, nil
	}
	settings, readErr := dir.settings("", values)
	run, err := dir.load(b.sims[0].timeline.Model(), settings)
	switch err = errors.Join(readErr, err); {
	case err != nil:
		return sim.Config{}, err
	case run.Output.Path != "":
		return sim.Config{}, sim.BadKey("output_path", "this key cannot change between episodes")
	}
	return run.Config, nil
}
