package binding

import (
	"strconv"

	"github.com/retick/retick/internal/kit/swarmview"
	"github.com/retick/retick/sim"
)

// recycling lets a batch start episodes in the worlds that it has. A new world costs as much as
// dozens of steps of a small one, and most are never looked at by anything but their batch.
type recycling struct {
	// untouched says that a batch made the world, and that nothing else has called it since.
	untouched bool
	// stale says that the world has started again behind its timeline's back: with these seeds, when
	// the timeline had counted that many steps.
	stale       bool
	seeds       seeds
	stepsBefore int64
}

// seeds are an episode's keys seed and comm_seed.
type seeds struct{ physics, radio int64 }

func (e seeds) values() map[string]string {
	return map[string]string{"seed": strconv.FormatInt(e.physics, 10), "comm_seed": strconv.FormatInt(e.radio, 10)}
}

// recycle starts an episode in place if it can. If not, the caller must give it a new timeline.
func (s *simulation) recycle(next seeds) bool {
	world, ok := s.swarm.(swarmview.Respawner)
	if !ok || !s.untouched || !world.Respawn(next.physics, next.radio) {
		return false
	}
	s.stale, s.seeds, s.stepsBefore = true, next, s.timeline.Current()
	return true
}

// touch readies the simulation for a call of its own, by giving a recycled world a timeline that knows of it.
func (s *simulation) touch() error {
	if s.untouched = false; !s.stale {
		return nil
	}
	t, err := s.respawn(sim.Config{Values: s.seeds.values()})
	if err == nil {
		err = t.Restart(s.timeline.Current()-s.stepsBefore, s.timeline.Snapshot(nil))
	}
	if err == nil {
		s.attach(t)
	}
	return err
}
