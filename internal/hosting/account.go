package hosting

import (
	"sync"
	"time"

	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

const (
	// overheadBytes is what a world costs in memory whatever its size: buffers, mostly.
	overheadBytes = 64 << 10
	// yieldAfter is how long a simulation must go unused before another may have its memory.
	yieldAfter = 10 * time.Second
)

// An account is what one timeline holds of its tenant's memory quota. Each of its worlds counts as the
// most that any of them has needed, since any of them can be taken to the step that needed it.
type account struct {
	tenant *Tenant

	mu            sync.Mutex
	world, worlds int64 // the bytes of one, and how many there are
	history       int64
}

func (t *Tenant) newAccount() *account { return &account{tenant: t, worlds: 1} }

// reserve is the [sim.Config.Reserve] of the timeline's worlds.
func (a *account) reserve(bytes int64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	bytes = min(bytes, 1<<58) + overheadBytes
	if bytes <= a.world {
		return nil
	}
	if limit := a.tenant.Memory.limit; bytes > limit {
		return errorf(TooLarge, "this needs about %s of memory, over the quota of %s (--max-memory)", memory.Format(bytes), memory.Format(limit))
	}
	err := a.tenant.reserve((bytes - a.world) * a.worlds)
	if err == nil {
		a.world = bytes
	}
	return err
}

// addWorlds claims room for more cursors.
func (a *account) addWorlds(n int64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	err := a.tenant.reserve(n * a.world)
	if err == nil {
		a.worlds += n
	}
	return err
}

// force counts more cursors whether or not they fit, or with a negative number gives their room back.
func (a *account) force(n int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.tenant.Memory.add(n * a.world)
	a.worlds += n
}

// observe counts what has been taken without asking.
func (a *account) observe(world, history int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	world = max(world+overheadBytes, a.world)
	a.tenant.Memory.add((world-a.world)*a.worlds + history - a.history)
	a.world, a.history = world, history
}

func (a *account) worldBytes() int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.world
}

// close gives back the timeline's own world and its history. Other cursors are their users' to give back.
func (a *account) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.tenant.Memory.release(a.world + a.history)
	a.worlds, a.history = a.worlds-1, 0
}

// meter returns models whose worlds ask the account, however the timeline comes by their config.
func (a *account) meter(models ...sim.Model) []sim.Model {
	metered := make([]sim.Model, len(models))
	for i, m := range models {
		metered[i] = meteredModel{m, a}
	}
	return metered
}

type meteredModel struct {
	sim.Model
	account *account
}

func (m meteredModel) New(config sim.Config) (sim.World, error) {
	config.Reserve = m.account.reserve
	unbounded := config // so that the refusal is the account's, which tells "never" from "not now"
	unbounded.MaxMemory = 0
	bytes, err := m.EstimateMemory(unbounded)
	if err == nil {
		err = m.account.reserve(bytes)
	}
	if err != nil {
		return nil, err
	}
	return m.Model.New(config)
}

func (m meteredModel) EstimateMemory(config sim.Config) (int64, error) {
	if estimator, ok := m.Model.(sim.Estimator); ok {
		return estimator.EstimateMemory(config)
	}
	return 0, nil
}

// reserve claims memory, and moves resting simulations to disk if that makes it fit.
func (t *Tenant) reserve(bytes int64) error {
	if t.Memory.take(bytes) {
		return nil
	}
	for _, other := range t.list() {
		if other.trySleep(yieldAfter); t.Memory.take(bytes) {
			return nil
		}
	}
	return t.noRoom()
}

func (t *Tenant) noRoom() error {
	return errorf(OverQuota, "simulations in use hold %s of memory, and the quota of %s (--max-memory) has no room for this; delete one, or let one rest",
		memory.Format(t.Memory.Used()), memory.Format(t.Memory.limit))
}

// checkMemory refuses to compute more steps once what is counted afterwards, such as keyframes, has
// outgrown the quota. Any simulation that no call is using first moves to disk, which frees its keyframes.
func (t *Tenant) checkMemory() error {
	fits := func() bool { return t.Memory.free() >= -t.host.keyframeBytes() }
	if fits() {
		return nil
	}
	for _, other := range t.list() {
		if other.trySleep(0); fits() {
			return nil
		}
	}
	return t.noRoom()
}

// checkGrowth refuses new steps once the tenant has outgrown a quota.
func (t *Tenant) checkGrowth() error {
	if err := t.checkMemory(); err != nil {
		return err
	}
	return t.checkDisk()
}

func (h *Host) keyframeBytes() int64 { return max(min(256<<20, h.options.Limits.MemoryBytes/16), 1) }

func (h *Host) timelineOptions() timeline.Options {
	return timeline.Options{
		Workers: h.options.Workers, MaxMemory: h.options.Limits.MemoryBytes, KeyframeMemory: h.keyframeBytes(),
		GuardActions: true, Sync: h.options.Sync,
	}
}
