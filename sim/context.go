package sim

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/core/state"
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
	// Inputs holds all the inputs of the step under way, each of which has passed
	// [Description.CheckInput]. That includes those of [SetKind], which have no Args, so test each
	// input's Kind. Their changes are in Params already.
	Inputs []Input `sim:"-"`

	cells  []cell         `sim:"params.cells,optional"` // by key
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

// CheckMemory returns an error if a world of that many bytes in all is over the config's limit, or its
// host has no room for it. The error names the keys to lower.
func (c *Context[P]) CheckMemory(bytes int64, key string, moreKeys ...string) error {
	var err error
	if limit := c.config.MaxMemory; limit > 0 && bytes > limit {
		err = &ConfigError{Key: key, Cause: fmt.Sprintf(
			"this world needs about %s of memory, over the limit of %s; lower %s, or raise --max-memory",
			memory.Format(bytes), memory.Format(limit), either(key, moreKeys))}
	} else if c.config.Reserve != nil {
		if err = c.config.Reserve(bytes); err != nil {
			err = fmt.Errorf("%w; this world needs less with a lower %s", err, either(key, moreKeys))
		}
	}
	if err != nil && c.Step > 0 {
		return memory.Shortage{Err: err}
	}
	return err
}

func either(key string, more []string) string {
	return strings.Join(append([]string{key}, more...), " or ")
}

// A cell is a key that stands for one cell of a table.
type cell struct{ key, value string }

// Cells yields each of the [Param.Cells] that is set, as "ROW.COLUMN" and a canonical value, in the
// order of the keys. The model's Check should refuse a row that its table lacks.
func (c *Context[P]) Cells() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, cell := range c.cells {
			if !yield(cell.key, cell.value) {
				return
			}
		}
	}
}

// set stores a value that Parse has made canonical.
func (c *Context[P]) set(k *keys, key, value string) {
	if index := k.fields[key]; index != nil {
		state.SetKey(reflect.ValueOf(c).Elem().FieldByIndex(index), value)
		return
	}
	c.cells = slices.Clone(c.cells) // A refused step goes back to the old ones.
	i, found := slices.BinarySearchFunc(c.cells, key, func(c cell, key string) int { return strings.Compare(c.key, key) })
	if !found {
		c.cells = slices.Insert(c.cells, i, cell{key: key})
	}
	c.cells[i].value = value
}
