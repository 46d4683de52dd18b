package swarm

import (
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/radio"
)

// Respawn is [engine.spawn] again in the same memory, for the swarms that need no more than their seeds for it.
func (d direct) Respawn(seed, commSeed int64) bool {
	e := d.e
	if e.p.InitFile.Name != "" || e.hasValue || len(e.Arrays) > 0 ||
		slices.ContainsFunc(e.kinds, func(k kind) bool { return e.pilots[k.pilot].init != nil }) {
		return false
	}
	*e.step, *e.seed, e.p.CommSeed = 0, seed, commSeed
	clear(e.Velocity)
	clear(e.Faulty)
	clear(e.Message)
	e.Collisions, e.Flips, e.Pairings, e.working = 0, 0, e.Pairings[:0], e.n
	e.RNG.Seed(uint32(seed))
	e.nextKey()
	e.scatter()
	if e.leaveWalls() != nil {
		return false
	}
	for i := range e.n {
		if e.confine(i); e.kind(i).fixed {
			e.Velocity[i] = dmath.Vec3{}
		}
	}
	if e.forgetReadings(); e.radio != nil {
		e.radio.Empty()
		e.Radio.Counters = radio.Counters{}
		_ = e.radio.Restored(0, nil) // It has no slot to find fault with.
	}
	return e.survey(0) == nil
}
