package hosting

import (
	"maps"
	"os"
	"time"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// usage is what was last measured of a simulation.
type usage struct {
	// A world counts as at least the model's estimate, and as twice its state, which leaves room for a snapshot.
	estimate, state int64
	files           int64 // that the config names
	remeasure       time.Time
	disk            int64
}

// measure brings the tenant's meters up to date with what the simulation took without asking. It needs the lock.
func (s *Simulation) measure() {
	u := &s.usage
	var disk int64
	if s.tl != nil {
		if !s.used.Before(u.remeasure) { // A world may grow. Measuring it takes a hundredth of the time at most.
			began := time.Now()
			u.state, u.estimate = stateBytes(s.tl), estimateNow(s.tl)
			u.remeasure = began.Add(max(slice, 100*time.Since(began)))
		}
		var history int64
		history, disk = s.tl.Size()
		if s.page.Session != nil {
			history += s.page.Size()
		}
		world := max(u.estimate, 2*u.state)
		spare := world - max(u.estimate, u.state) // The history counts the snapshot that it is writing too.
		s.account.observe(world, max(history-spare, 0)+u.files)
	} else if info, err := os.Stat(s.recordingPath(s.record.Load().Generation)); err == nil {
		disk = info.Size()
	}
	if s.foreign {
		disk = 0
	} else if disk > 0 {
		disk = table.DiskBytes(disk)
	}
	s.tenant.Disk.add(disk - u.disk)
	u.disk = disk
}

func stateBytes(tl *timeline.Timeline) int64 {
	root := tl.World().State()
	plan, err := state.PlanOf(root)
	if err != nil { // The timeline has made the same plan.
		return 0
	}
	return int64(plan.Size(root))
}

// fileBytes is the memory of the files that a config holds.
func fileBytes(config sim.Config) (bytes int64) {
	for _, f := range config.Files {
		bytes += int64(len(f.Text) + 8*len(f.Lines) + 4*len(f.Pixels))
		for _, c := range f.Columns {
			bytes += int64(8*c.Len() + 24*len(c.Texts))
		}
	}
	return bytes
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
