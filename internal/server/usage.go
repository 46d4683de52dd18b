package server

import (
	"fmt"
	"maps"
	"os"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

const (
	// overheadBytes is what a simulation costs in memory whatever its world: buffers, mostly.
	overheadBytes = 64 << 10
	// yieldAfter is how long a simulation must go unused before another may have its memory.
	yieldAfter = 10 * time.Second
)

// usage is what a simulation counts for against its tenant's quotas.
type usage struct {
	memory, disk int64
	// A world counts as the larger of the model's estimate and twice its state.
	estimate, state int64
	remeasure       time.Time
}

func (u *usage) world() int64 { return max(u.estimate, 2*u.state+overheadBytes) }

// measure brings the tenant's meters up to date. It needs the lock.
func (s *simulation) measure() {
	u := &s.usage
	var memory, disk int64
	if s.tl != nil {
		if s.used.After(u.remeasure) { // A world may grow. Measuring it takes a hundredth of the time at most.
			began := time.Now()
			u.state = int64(len(s.tl.Snapshot(nil)))
			u.estimate = max(u.estimate, estimateNow(s.tl))
			u.remeasure = began.Add(max(time.Second, 100*time.Since(began)))
		}
		memory, disk = s.tl.Size()
		memory += u.world() * (1 + s.page.worlds())
	} else if info, err := os.Stat(s.recordingPath(s.record.Load().Generation)); err == nil {
		disk = info.Size()
	}
	if s.foreign {
		disk = 0
	}
	s.tenant.memory.add(memory - u.memory)
	s.tenant.disk.add(disk - u.disk)
	u.memory, u.disk = memory, disk
}

// estimateNow is the model's estimate with the live keys as they stand, or zero if it has none.
func estimateNow(tl *timeline.Timeline) int64 {
	estimator, ok := tl.Model().(sim.Estimator)
	if !ok {
		return 0
	}
	config, now := tl.Config(), tl.Values()
	config.Values, config.MaxMemory = map[string]string{}, 0
	maps.Copy(config.Values, tl.Config().Values)
	for _, p := range tl.Model().Describe().Params {
		if value, set := now[p.Key]; set && p.Live {
			config.Values[p.Key] = value
		}
	}
	bytes, err := estimator.EstimateMemory(config)
	if err != nil { // Not every state that a world can come to is one that it can start from.
		return 0
	}
	return min(bytes, 1<<58)
}

// checkGrowth refuses to let a simulation run on once its tenant has outgrown a quota.
func (t *tenant) checkGrowth() error {
	if t.memory.used.Load() > t.memory.limit {
		if err := t.checkRoom(1); err != nil {
			return err
		}
	}
	return t.checkDisk()
}

// checkRoom is reserve for memory that the next measure will count.
func (t *tenant) checkRoom(bytes int64) error {
	err := t.reserve(bytes)
	if err == nil {
		t.memory.release(bytes)
	}
	return err
}

// reserve claims memory, and moves resting simulations to disk if that makes it fit.
func (t *tenant) reserve(bytes int64) error {
	if bytes > t.memory.limit {
		return tooLarge("this needs about %s of memory, over the quota of %s (--max-memory)", formatBytes(bytes), formatBytes(t.memory.limit))
	}
	if t.memory.take(bytes) {
		return nil
	}
	for _, other := range t.list() {
		if other.trySleep(yieldAfter); t.memory.take(bytes) {
			return nil
		}
	}
	return overQuota("simulations in use hold %s of memory, and the quota of %s (--max-memory) has no room for this; delete one, or let one rest",
		formatBytes(t.memory.used.Load()), formatBytes(t.memory.limit))
}

// A reservation claims a world's memory before the world is made, and holds it until the simulation is measured.
type reservation struct {
	tenant *tenant
	bytes  int64
	held   bool
}

// meter returns models whose first world, however the timeline comes by its config, makes the claim.
func (r *reservation) meter(models []sim.Model) []sim.Model {
	metered := make([]sim.Model, len(models))
	for i, m := range models {
		metered[i] = meteredModel{m, r}
	}
	return metered
}

func (r *reservation) release() {
	if r.held {
		r.held = false
		r.tenant.memory.release(r.bytes)
	}
}

type meteredModel struct {
	sim.Model
	room *reservation
}

func (m meteredModel) New(config sim.Config) (sim.World, error) {
	if m.room.bytes == 0 {
		bytes, err := m.EstimateMemory(config)
		if err != nil {
			return nil, err
		}
		bytes = min(max(bytes, 0), 1<<62) + overheadBytes
		if err := m.room.tenant.reserve(bytes); err != nil {
			return nil, err
		}
		m.room.bytes, m.room.held = bytes, true
	}
	return m.Model.New(config)
}

func (m meteredModel) EstimateMemory(config sim.Config) (int64, error) {
	if estimator, ok := m.Model.(sim.Estimator); ok {
		return estimator.EstimateMemory(config)
	}
	return 0, nil
}

func (s *Server) timelineOptions() timeline.Options {
	return timeline.Options{
		Workers: s.options.Workers, MaxMemory: s.limits.MemoryBytes,
		KeyframeMemory: max(min(256<<20, s.limits.MemoryBytes/16), 1),
	}
}

func formatBytes(n int64) string {
	if n < 10<<10 {
		return fmt.Sprint(n, " bytes")
	}
	size, units := float64(n)/1024, "KMGTPE"
	for size >= 1000 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.3g %ciB", size, units[0])
}
