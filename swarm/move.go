package swarm

import (
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/rng"
)

// A force is the acceleration of one agent as a function of its position and velocity.
type force struct {
	constant      dmath.Vec3
	central, drag float64
}

func (f force) at(x, v dmath.Vec3) dmath.Vec3 {
	a := f.constant
	if r2 := x.Dot(x); f.central != 0 && r2 != 0 {
		a = a.Sub(x.Scale(f.central / (r2 * math.Sqrt(r2))))
	}
	if f.drag != 0 {
		a = a.Sub(v.Scale(f.drag))
	}
	return a
}

// An integrator returns how far an agent goes in a step, and its new velocity.
type integrator func(x, v dmath.Vec3, f force, dt float64) (dmath.Vec3, dmath.Vec3)

var integrators = map[string]integrator{"euler": euler, "velocity_verlet": verlet, "rk4": rk4}

func euler(x, v dmath.Vec3, f force, dt float64) (dmath.Vec3, dmath.Vec3) {
	v = v.Add(f.at(x, v).Scale(dt))
	return v.Scale(dt), v
}

func verlet(x, v dmath.Vec3, f force, dt float64) (dmath.Vec3, dmath.Vec3) {
	v = v.Add(f.at(x, v).Scale(dt / 2))
	way := v.Scale(dt)
	// The second kick takes drag at the velocity that it ends with, which keeps the method of second order.
	drag := f.drag
	f.drag = 0
	return way, v.Add(f.at(x.Add(way), v).Scale(dt / 2)).Div(1 + dmath.Mul(drag, dt/2))
}

func rk4(x, v dmath.Vec3, f force, dt float64) (dmath.Vec3, dmath.Vec3) {
	a1 := f.at(x, v)
	v2 := v.Add(a1.Scale(dt / 2))
	a2 := f.at(x.Add(v.Scale(dt/2)), v2)
	v3 := v.Add(a2.Scale(dt / 2))
	a3 := f.at(x.Add(v2.Scale(dt/2)), v3)
	v4 := v.Add(a3.Scale(dt))
	a4 := f.at(x.Add(v3.Scale(dt)), v4)
	return v.Add(v2.Add(v3).Scale(2)).Add(v4).Scale(dt / 6), v.Add(a1.Add(a2.Add(a3).Scale(2)).Add(a4).Scale(dt / 6))
}

// atMost shortens a vector to a length, where 0 is no limit.
func atMost(v dmath.Vec3, length float64) dmath.Vec3 {
	if length == 0 || !(v.Dot(v) > length*length) { // A NaN stays, for the step to find.
		return v
	}
	return direction(v).Scale(length)
}

// direction is [dmath.Vec3.Unit], also for a vector whose square overflows.
func direction(v dmath.Vec3) dmath.Vec3 {
	if v.Dot(v) > math.MaxFloat64 {
		v = v.Scale(0x1p-600)
	}
	return v.Unit()
}

func (p *params) field() force {
	switch p.FieldType {
	case "uniform":
		return force{constant: flatten(dmath.Vec3{X: p.FieldVX, Y: p.FieldVY, Z: p.FieldVZ}.Scale(p.FieldStrength), p.Dims)}
	case "central":
		return force{central: p.FieldStrength}
	}
	return force{}
}

func gaussian(key rng.Key, agent int, sigma float64, dims int) dmath.Vec3 {
	draws := key.At(int64(agent)).Stream()
	noise := draws.Normal2().Vec3()
	if dims == 3 {
		noise.Z = draws.Normal()
	}
	return noise.Scale(sigma)
}

// moveSome integrates, adds noise and upsets, and applies obstacles and the boundary. Each is a pass
// of its own over agents that are in the cache, so that a module that is off costs nothing.
func (e *engine) moveSome(task, worker int) {
	lo, hi := parallel.Span(task, agentsPerTask, e.n)
	p, w := e.p, &e.workers[worker]
	position, velocity := e.Position[lo:hi], e.Velocity[lo:hi]
	before := position
	if e.walls != nil || e.radiated() {
		w.before = append(w.before[:0], position...)
		before = w.before
	}

	if push, field := e.pushes(w, lo, hi), p.field(); field.central == 0 && p.Integrator != "rk4" && !e.limited {
		coast(position, velocity, push, field.constant, p.DT, p.Integrator == "velocity_verlet")
	} else {
		e.integrate(lo, push, field)
	}
	if p.VelocityNoise > 0 {
		e.jitter(lo, hi)
	}
	if e.limited {
		e.limitSpeeds(lo, hi)
	}
	if p.SEURate > 0 {
		e.upset(w, lo, hi)
	}
	if e.walls != nil {
		e.sweep(lo, before)
	}

	inside := p.Bound
	if p.Boundary == "open" {
		inside = math.Inf(1)
	}
	for i := range position {
		x, v := &position[i], &velocity[i]
		// This clears the usual agent, which is finite and not at a face.
		if max(magnitude(x.X), magnitude(x.Y), magnitude(x.Z)) < magnitude(inside) && magnitude(v.X+v.Y+v.Z) < magnitude(math.Inf(1)) {
			continue
		}
		if !e.confine(lo + i) {
			e.wreck(w, lo+i, before[i])
		}
	}
	if e.radius == 0 { // Nothing comes between, and the agents are still in the cache.
		e.settleSome(task, worker)
	}
}

// integrate moves the agents from lo on, each by the rules of its kind.
func (e *engine) integrate(lo int, push []dmath.Vec3, field force) {
	step, dt := integrators[e.p.Integrator], e.p.DT
	for i := range push {
		if k, x, v := e.kind(lo+i), &e.Position[lo+i], &e.Velocity[lo+i]; !k.fixed {
			var way dmath.Vec3
			way, *v = step(*x, *v, force{push[i].Add(field.constant), field.central, k.drag}, dt)
			*x = x.Add(atMost(way, dmath.Mul(k.speedLimit, dt)))
		}
	}
}

// jitter adds velocity_noise.
func (e *engine) jitter(lo, hi int) {
	key := e.key.For("velocity noise")
	for i := lo; i < hi; i++ {
		if k := e.kind(i); !e.Faulty[i] && !k.fixed && !e.pilots[k.pilot].turns {
			e.Velocity[i] = e.Velocity[i].Add(gaussian(key, i, e.p.VelocityNoise, e.p.Dims))
		}
	}
}

func (e *engine) limitSpeeds(lo, hi int) {
	for i := lo; i < hi; i++ {
		e.Velocity[i] = atMost(e.Velocity[i], e.kind(i).speedLimit)
	}
}

// magnitude orders floats by their size, with NaN last.
func magnitude(x float64) uint64 { return math.Float64bits(x) << 1 }

var noPush [agentsPerTask]dmath.Vec3

// pushes returns the accelerations that the agents' actuators really give.
func (e *engine) pushes(w *worker, lo, hi int) []dmath.Vec3 {
	sigma, dims := e.p.ActuatorNoise, e.p.Dims
	var push []dmath.Vec3
	switch {
	case e.action != nil:
		push = e.action[lo:hi]
	case sigma == 0:
		return noPush[:hi-lo]
	default:
		w.push = append(w.push[:0], noPush[:hi-lo]...)
		push = w.push
	}
	if sigma == 0 && dims == 3 && e.working == e.n && !e.limited {
		return push
	}
	key := e.key.For("actuator noise")
	for i, faulty := range e.Faulty[lo:hi] {
		a := flatten(push[i], dims)
		if e.limited {
			a = atMost(a, e.kind(lo+i).accLimit)
		}
		switch {
		case faulty:
			a = dmath.Vec3{}
		case sigma > 0:
			a = a.Add(gaussian(key, lo+i, sigma, dims))
		}
		push[i] = a
	}
	return push
}

// coast is euler, or verlet, for a force that does not depend on position: the same operations, without the calls.
func coast(position, velocity, push []dmath.Vec3, field dmath.Vec3, dt float64, verlet bool) {
	velocity, push = velocity[:len(position)], push[:len(position)]
	if !verlet {
		for i := range position {
			v := velocity[i].Add(push[i].Add(field).Scale(dt))
			position[i], velocity[i] = position[i].Add(v.Scale(dt)), v
		}
		return
	}
	for i := range position {
		kick := push[i].Add(field).Scale(dt / 2)
		v := velocity[i].Add(kick)
		position[i], velocity[i] = position[i].Add(v.Scale(dt)), v.Add(kick)
	}
}

// confine applies the boundary to an agent. It reports false if the agent is not finite.
func (e *engine) confine(i int) bool {
	if !finite(e.Position[i]) || !finite(e.Velocity[i]) {
		return false
	}
	switch x, half := &e.Position[i], e.box.Half; e.p.Boundary {
	case "reflect":
		*x, e.Velocity[i] = e.box.Reflect(*x, e.Velocity[i])
	case "teleport":
		*x = dmath.Vec3{X: teleport(x.X, half), Y: teleport(x.Y, half), Z: teleport(x.Z, half)}
	default:
		*x = e.box.Wrap(*x)
	}
	return true
}

// teleport puts a coordinate that has passed a face on the opposite one.
func teleport(x, half float64) float64 {
	if math.Abs(x) > half {
		return -math.Copysign(half, x)
	}
	return x
}
