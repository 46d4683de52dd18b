package binding

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/retick/retick/internal/kit/swarmview"
	"github.com/retick/retick/internal/python/rl"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

var batchCalls = map[string]func(*batch, request) (any, error){
	"layout":  func(b *batch, _ request) (any, error) { return b.Layout, nil },
	"start":   (*batch).start,
	"act":     func(b *batch, r request) (any, error) { return nil, b.Step(cast[float64](r.in), b.outcome(r.out)) },
	"observe": func(b *batch, r request) (any, error) { return nil, b.Observe(cast[bool](r.in), b.outcome(r.out)) },
	"state":   func(b *batch, r request) (any, error) { return nil, b.WriteState(cast[float32](r.out)) },
	"gather":  (*batch).gather,
}

// batch is a task over simulations, which keep their own handles.
type batch struct {
	mu sync.Mutex
	*rl.Batch
	sims  []*simulation
	share int64 // of the memory, for each world
}

func (e *Engine) newBatch(r request) (any, error) {
	var args struct {
		Task   rl.Task
		Worlds []int64
		// Agents is the least number of rows for a world.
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
	if err := b.lock(); err != nil {
		return nil, err
	}
	for _, s := range b.sims {
		if s.swarm == nil {
			return nil, s.notSwarm("environments")
		}
		args.Agents = max(args.Agents, s.agents)
	}
	layout, err := rl.NewLayout(args.Task, b.sims[0].swarm, args.Agents)
	if err == nil {
		b.share, err = shareOfMemory(layout, b.sims)
	}
	if err == nil {
		b.Batch, err = rl.NewBatch(layout, worlds, args.Workers)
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
func (b *batch) outcome(out []byte) (o rl.Outcome) {
	worlds := len(out) / int(b.OutcomeBytes())
	rows := worlds * len(b.Learners)
	o.Rewards, o.Positions = carve[float64](&out, rows), carve[float64](&out, worlds*b.Positions)
	o.Observations = carve[float32](&out, rows*b.Observation)
	o.State, o.Faulty = carve[float32](&out, worlds*b.Agents*b.State), carve[bool](&out, rows)
	o.Done = carve[bool](&out, worlds)
	o.Adjacency = cast[bool](out)
	return o
}

// gather takes an array's bare name.
func (b *batch) gather(r request) (any, error) {
	var result reply
	name := string(r.in)
	err := b.Gather(name, func(numbers int) (_ []float64, err error) {
		if err = b.sims[0].afford("batch."+name, 8*int64(numbers), "lower num_envs or num_agents"); err != nil {
			return nil, err
		}
		var rooms [][]byte
		result, rooms, err = blankReply(nil, 8*numbers)
		return cast[float64](rooms[0]), err
	})
	return result, err
}

// episode is a row of the array that start takes.
type episode struct {
	world, seed, number int64
	// fixedRadio is 1 if the world keeps its comm_seed, and changes is its place in the list of those.
	fixedRadio, changes int64
}

// start begins an episode in each world that its array names: all of them, or after an error none.
// It returns the seeds of every world that it started.
func (b *batch) start(r request) (any, error) {
	var args struct {
		Changes []map[string]string
		Dir     folder
		// Automatic keeps what was set in a world, since its caller has not asked for a reset.
		Automatic bool
	}
	parts, err := r.decode(&args, 1)
	if err != nil {
		return nil, err
	}
	changes := make([]sim.Config, len(args.Changes))
	for i, values := range args.Changes {
		if changes[i], err = b.readChanges(args.Dir, values); err != nil {
			return nil, err
		}
	}
	rows := cast[episode](parts[0])
	episodes, made, started := make([]*episode, len(b.sims)), make([]*timeline.Timeline, len(b.sims)), make([]seeds, len(b.sims))
	// That cannot be undone, so it is only for a start that has no key to refuse.
	inPlace := !slices.ContainsFunc(changes, func(c sim.Config) bool { return len(c.Values) > 0 })
	for i := range rows {
		episodes[rows[i].world] = &rows[i]
	}
	_, err = b.Each(func(i, _ int) (err error) {
		row := episodes[i]
		if row == nil {
			return nil
		}
		s, c := b.sims[i], changes[row.changes]
		physics, radio := rl.EpisodeSeeds(row.seed, row.number)
		if row.fixedRadio != 0 {
			radio, _ = strconv.ParseInt(cmp.Or(c.Values["comm_seed"], s.timeline.Config().Values["comm_seed"]), 10, 64)
		}
		if started[i] = (seeds{physics, radio}); inPlace && s.recycle(started[i]) {
			return nil
		}
		c.Values, c.MaxMemory = merged(c.Values, started[i].values()), b.share
		if made[i], err = s.respawn(c); err != nil {
			return err
		}
		swarm, _ := swarmview.Of(made[i].World())
		return b.Fits(swarm)
	})
	if err != nil {
		return nil, err
	}
	for i, t := range made {
		if t == nil {
			continue
		}
		s, changed := b.sims[i], b.sims[i].changed
		if s.attach(t); args.Automatic {
			s.changed = changed
			for _, key := range slices.Sorted(maps.Keys(changed)) {
				s.pending = append(s.pending, sim.Set(key, changed[key]))
			}
		}
		s.untouched = !s.History && s.output == nil && len(s.pending) == 0
	}
	return arrayReply(started)
}

func (b *batch) readChanges(dir folder, values map[string]string) (sim.Config, error) {
	if len(values) == 0 {
		return sim.Config{}, nil
	}
	settings, readErr := dir.settings("", values)
	run, err := dir.load(b.sims[0].timeline.Model(), settings, b.sims[0].memoryLimit())
	switch err = errors.Join(readErr, err); {
	case err != nil:
		return sim.Config{}, err
	case run.Output.Path != "":
		return sim.Config{}, sim.BadKey("output_path", "this key cannot change between episodes")
	case len(b.KindNames) > 0 && run.Config.Values["num_agents"] != "":
		return sim.Config{}, sim.BadKey("num_agents", "an environment with kinds cannot change this key")
	}
	return run.Config, nil
}
