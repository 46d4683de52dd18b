package swarm

import (
	"math"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
)

type collider struct {
	index *neighbors.Index
	pairs []uint64 // the lower ID, then the higher, so that they sort
}

// contacts is one worker's share of the overlapping pairs.
type contacts struct {
	batch kernel.Batch
	pairs []uint64
}

// collide resolves the overlaps that integration left, one at a time, in ascending order of their IDs.
func (e *engine) collide() error {
	reach := e.p.CollisionRadius + e.p.CollisionRadius
	if e.index == nil {
		e.index, e.pairs = neighbors.New(e.host, e.box, false, e.footprint.maxPairs()), make([]uint64, 0, e.n/4+64)
		for i := range e.workers {
			e.workers[i].contacts = &contacts{pairs: make([]uint64, 0, cap(e.pairs))}
		}
	}
	if err := e.index.Update(e.Position, reach, *e.step); err != nil {
		return err
	}
	for i := range e.workers {
		e.workers[i].contacts.pairs = e.workers[i].contacts.pairs[:0]
	}
	e.host.Parallel(e.index.Tasks(), e.touchTask)
	e.pairs = e.pairs[:0]
	for i := range e.workers {
		e.pairs = append(e.pairs, e.workers[i].contacts.pairs...)
	}
	slices.Sort(e.pairs)
	for _, pair := range e.pairs {
		e.resolve(int(pair>>32), int(uint32(pair)), reach)
	}
	broken := e.n
	for _, pair := range e.pairs {
		for _, i := range [...]int{int(pair >> 32), int(uint32(pair))} {
			if !e.confine(i) {
				broken = min(broken, i)
			}
		}
	}
	if broken < e.n {
		return notFinite(broken, "position or velocity")
	}
	return nil
}

func (e *engine) touchSome(task, worker int) {
	c, reach := e.workers[worker].contacts, e.p.CollisionRadius+e.p.CollisionRadius
	for scan := e.index.Scan(task); scan.Next(&c.batch); {
		for i := range c.batch.Mask.All() {
			if a, b := c.batch.A[i], c.batch.B[i]; math.Sqrt(c.batch.D2[i]) < reach {
				c.pairs = append(c.pairs, uint64(min(a, b))<<32|uint64(max(a, b)))
			}
		}
	}
}

func (e *engine) resolve(a, b int, reach float64) {
	offset := e.box.Offset(e.Position[a], e.Position[b])
	distance := offset.Len()
	if !(distance < reach) { // An earlier pair has moved them apart.
		return
	}
	normal := dmath.Vec3{X: 1}
	if distance > 0 {
		normal = offset.Div(distance)
	}
	va, vb := e.Velocity[a], e.Velocity[b]
	if closing := vb.Sub(va).Dot(normal); closing < 0 {
		e.Collisions++
		if restitution := e.p.CollisionRestitution; restitution == 0 {
			mean := va.Add(vb).Scale(0.5)
			e.Velocity[a], e.Velocity[b] = mean, mean
		} else {
			impulse := normal.Scale((1 + restitution) / 2 * closing)
			e.Velocity[a], e.Velocity[b] = va.Add(impulse), vb.Sub(impulse)
		}
	}
	push := normal.Scale((reach - distance) / 2)
	e.Position[a], e.Position[b] = e.Position[a].Sub(push), e.Position[b].Add(push)
}
