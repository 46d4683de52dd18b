package swarm

import (
	"math"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
)

type collider struct {
	index   *neighbors.Index
	account neighbors.Account
	pairs   []uint64 // the lower ID, then the higher, so that they sort
}

// collide resolves the overlaps that integration left, one at a time, in ascending order of their IDs.
func (e *engine) collide() error {
	if err := e.insist((*engine).findOverlaps); err != nil {
		return err
	}
	for _, pair := range e.pairs {
		e.resolve(int(pair>>32), int(uint32(pair)))
	}
	e.beginStage()
	for _, pair := range e.pairs {
		for _, i := range [...]int{int(pair >> 32), int(uint32(pair))} {
			if !e.confine(i) { // A push is short, so it is the velocity that has overflowed.
				e.wreck(&e.workers[0], i, e.Position[i])
			}
		}
	}
	return e.endStage("position or velocity")
}

func (e *engine) findOverlaps() error {
	if e.index == nil {
		e.account.Room = e.room("collision_radius")
		e.index = neighbors.NewIndex(e.host, e.box, false, e.account.Room)
		for i := range e.workers {
			e.workers[i].batch = new(kernel.Batch)
		}
	}
	if err := e.index.Update(e.Position, e.radius+e.radius, *e.step); err != nil {
		return err
	}
	usual := e.n/4 + 64 // Room for this many spares a steady run any later growth.
	for i := range e.workers {
		e.workers[i].contacts = e.workers[i].contacts[:0]
		neighbors.Grow(&e.account, &e.workers[i].contacts, usual)
	}
	e.host.Parallel(e.index.Tasks(), e.touchTask)
	e.pairs = e.pairs[:0]
	for i := range e.workers {
		if found := e.workers[i].contacts; neighbors.Grow(&e.account, &e.pairs, max(len(e.pairs)+len(found), usual)) {
			e.pairs = append(e.pairs, found...)
		}
	}
	slices.Sort(e.pairs)
	return e.account.Refusal()
}

func (e *engine) touchSome(task, worker int) {
	w := &e.workers[worker]
	for scan := e.index.Scan(task); scan.Next(w.batch); {
		if !neighbors.Grow(&e.account, &w.contacts, len(w.contacts)+w.batch.Mask.Count()) {
			return
		}
		for i := range w.batch.Mask.All() {
			if a, b := w.batch.A[i], w.batch.B[i]; math.Sqrt(w.batch.D2[i]) < contactDistance(e.kind(int(a)), e.kind(int(b))) {
				w.contacts = append(w.contacts, uint64(min(a, b))<<32|uint64(max(a, b)))
			}
		}
	}
}

// contactDistance returns how near two agents must be to collide, or 0 if they never do.
func contactDistance(a, b *kind) float64 {
	if a.radius == 0 || b.radius == 0 || a.fixed && b.fixed {
		return 0
	}
	return a.radius + b.radius
}

// shares returns the parts of an impulse or a push that go to each of two agents. A fixed one takes none.
func shares(a, b *kind) (toA, toB float64) {
	switch {
	case a.fixed:
		return 0, 1
	case b.fixed:
		return 1, 0
	case a.mass == b.mass:
		return 0.5, 0.5
	}
	return b.mass / (a.mass + b.mass), a.mass / (a.mass + b.mass)
}

func (e *engine) resolve(a, b int) {
	reach := contactDistance(e.kind(a), e.kind(b))
	offset := e.box.Offset(e.Position[a], e.Position[b])
	distance := offset.Len()
	if !(distance < reach) { // An earlier pair has moved them apart.
		return
	}
	normal := dmath.Vec3{X: 1}
	if distance > 0 {
		normal = offset.Div(distance)
	}
	toA, toB := shares(e.kind(a), e.kind(b))
	va, vb := e.Velocity[a], e.Velocity[b]
	if closing := vb.Sub(va).Dot(normal); closing < 0 {
		e.Collisions++
		switch restitution := e.p.CollisionRestitution; {
		case restitution > 0:
			va, vb = va.Add(normal.Scale((1+restitution)*toA*closing)), vb.Sub(normal.Scale((1+restitution)*toB*closing))
		case toA == toB:
			va = va.Add(vb).Scale(0.5)
			vb = va
		default:
			va = va.Scale(toB).Add(vb.Scale(toA))
			vb = va
		}
	}
	if toA > 0 {
		e.shove(a, e.Position[a].Sub(normal.Scale((reach-distance)*toA)), va)
	}
	if toB > 0 {
		e.shove(b, e.Position[b].Add(normal.Scale((reach-distance)*toB)), vb)
	}
}

// shove gives an agent its place and velocity after a collision. It pushes nobody into an obstacle.
func (e *engine) shove(agent int, to, velocity dmath.Vec3) {
	switch e.Velocity[agent] = velocity; {
	case e.walls == nil:
		e.Position[agent] = to
	case finite(velocity):
		e.travel(agent, e.Position[agent], to)
	}
}
