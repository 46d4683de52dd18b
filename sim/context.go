package sim

import (
	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/rng"
)

// Context is what the functions of a [Definition] know besides the state. A world has one for life.
type Context[P any] struct {
	// Params holds the keys' present values. Only Init may write to it, to derive unset ones.
	Params P `sim:"params,params"`
	// Seed is the value of the key "seed", which every defined model has.
	Seed int64 `sim:"params.seed,key"`
	// Step is 0 in Init, s in the step that makes state s, and s from then until the next.
	Step int64 `sim:"sim.step"`
	// Inputs holds the inputs of the step under way, each of which has passed
	// [Description.CheckInput]. Changes of keys are in Params already.
	Inputs []Input `sim:"-"`

	config Config         `sim:"-"`
	team   *parallel.Team `sim:"-"`
}

// Rand returns the draws of one agent for one purpose in this step. The same arguments give the
// same draws again, so keep the stream for as long as you draw from it.
func (c *Context[P]) Rand(purpose string, agent int64) *rng.Stream {
	s := stream(c.Seed, purpose, c.Step, agent)
	return &s
}

// stream is apart so that Rand is small enough to inline, which keeps the stream off the heap.
//
//go:noinline
func stream(seed int64, purpose string, step, agent int64) rng.Stream {
	return *rng.NewKey(seed).For(purpose).At(step).At(agent).Stream()
}

// Key returns the key behind Rand, for loops that draw for many agents.
func (c *Context[P]) Key(purpose string) rng.Key { return rng.NewKey(c.Seed).For(purpose).At(c.Step) }

// Config returns the config that made the world, which tells whether the user set a key.
func (c *Context[P]) Config() Config { return c.config }

// Workers returns the bound on the worker numbers that Parallel hands out.
func (c *Context[P]) Workers() int { return c.team.Workers() }

// Parallel calls task for each number in [0, tasks), on several cores, and waits for all of them.
// Use worker only to pick scratch memory: results must not depend on it. Calls cannot nest.
func (c *Context[P]) Parallel(tasks int, task func(task, worker int)) { c.team.Run(tasks, task) }

// CheckMemory returns an error if that many bytes are over the config's limit. It names the keys to lower.
func (c *Context[P]) CheckMemory(bytes int64, key string, moreKeys ...string) error {
	if limit := c.config.MaxMemory; limit <= 0 || bytes <= limit {
		return nil
	}
	return memoryError(bytes, c.config.MaxMemory, append([]string{key}, moreKeys...))
}
