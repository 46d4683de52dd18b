package swarm

import (
	"math"

	"github.com/retick/retick/dmath"
)

// upset flips one bit in the position or velocity of some of the agents from lo up to hi.
func (e *engine) upset(w *worker, lo, hi int) {
	p, key := e.p, e.key.For("upset")
	for i := lo; i < hi; i++ {
		draws := key.At(int64(i)).Stream()
		if !draws.Chance(p.SEURate) || e.Faulty[i] || e.kind(i).fixed {
			continue
		}
		v := [...]*dmath.Vec3{&e.Position[i], &e.Velocity[i]}[draws.IntN(2)]
		number := [...]*float64{&v.X, &v.Y, &v.Z}[draws.IntN(p.Dims)]
		if math.IsNaN(*number) { // Its bits differ between CPUs, and the agent is about to fail.
			continue
		}
		bit := p.SEUBitLow + draws.IntN(p.SEUBitHigh-p.SEUBitLow+1)
		*number = math.Float64frombits(math.Float64bits(*number) ^ 1<<bit)
		w.flips++
	}
}

// radiated reports whether the run has had upsets. Numbers that are not finite are then to be
// expected, so they fail their agent where they would otherwise stop the run.
func (e *engine) radiated() bool { return e.p.SEURate > 0 || e.Flips > 0 }

// fail makes an agent faulty. The stage that the worker is in takes it off the count of the working.
func (e *engine) fail(w *worker, agent int) {
	if !e.Faulty[agent] {
		e.Faulty[agent] = true
		w.failed++
	}
}

// wreck deals with an agent whose position or velocity is not finite, and which was last at a sound place.
func (e *engine) wreck(w *worker, agent int, last dmath.Vec3) {
	if !e.radiated() {
		w.broken = min(w.broken, agent)
		return
	}
	e.Position[agent], e.Velocity[agent] = last, dmath.Vec3{}
	e.confine(agent)
	e.fail(w, agent)
}

// garble deals with an agent whose controller has left a value or a message that is not finite.
func (e *engine) garble(w *worker, agent int) {
	if !e.radiated() {
		w.broken = min(w.broken, agent)
		return
	}
	clear(e.message(agent))
	if e.hasValue {
		e.Value[agent] = 0
	}
	e.fail(w, agent)
}
