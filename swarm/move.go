package swarm

import (
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/rng"
)

// A force is the acceleration of one agent as a function of its position.
type force struct {
	constant dmath.Vec3
	central  float64
}

func (f force) at(x dmath.Vec3) dmath.Vec3 {
	r2 := x.Dot(x)
	if f.central == 0 || r2 == 0 {
		return f.constant
	}
	return f.constant.Sub(x.Scale(f.central / (r2 * math.Sqrt(r2))))
}

var integrators = map[string]func(x, v dmath.Vec3, f force, dt float64) (dmath.Vec3, dmath.Vec3){
	"euler": euler, "velocity_verlet": verlet, "rk4": rk4,
}

func euler(x, v dmath.Vec3, f force, dt float64) (dmath.Vec3, dmath.Vec3) {
	v = v.Add(f.at(x).Scale(dt))
	return x.Add(v.Scale(dt)), v
}

func verlet(x, v dmath.Vec3, f force, dt float64) (dmath.Vec3, dmath.Vec3) {
	v = v.Add(f.at(x).Scale(dt / 2))
	x = x.Add(v.Scale(dt))
	return x, v.Add(f.at(x).Scale(dt / 2))
}

func rk4(x, v dmath.Vec3, f force, dt float64) (dmath.Vec3, dmath.Vec3) {
	a1 := f.at(x)
	v2, a2 := v.Add(a1.Scale(dt/2)), f.at(x.Add(v.Scale(dt/2)))
	v3, a3 := v.Add(a2.Scale(dt/2)), f.at(x.Add(v2.Scale(dt/2)))
	v4, a4 := v.Add(a3.Scale(dt)), f.at(x.Add(v3.Scale(dt)))
	return x.Add(v.Add(v2.Add(v3).Scale(2)).Add(v4).Scale(dt / 6)), v.Add(a1.Add(a2.Add(a3).Scale(2)).Add(a4).Scale(dt / 6))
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

// moveSome integrates, adds noise and applies the boundary. Each is a pass of its own over agents
// that are in the cache, so that a module that is off costs nothing.
func (e *engine) moveSome(task, worker int) {
	lo, hi := parallel.Span(task, agentsPerTask, e.n)
	p := e.p
	position, velocity, faulty := e.Position[lo:hi], e.Velocity[lo:hi], e.Faulty[lo:hi]

	push, field := e.pushes(&e.workers[worker], lo, hi), p.field()
	if field.central == 0 && p.Integrator != "rk4" {
		coast(position, velocity, push, field.constant, p.DT, p.Integrator == "velocity_verlet")
	} else {
		integrate := integrators[p.Integrator]
		for i := range position {
			position[i], velocity[i] = integrate(position[i], velocity[i], force{push[i].Add(field.constant), field.central}, p.DT)
		}
	}

	if p.VelocityNoise > 0 && !e.pilot.turns {
		key := e.key.For("velocity noise")
		for i := range velocity {
			if !faulty[i] {
				velocity[i] = velocity[i].Add(gaussian(key, lo+i, p.VelocityNoise, p.Dims))
			}
		}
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
			e.workers[worker].broken = min(e.workers[worker].broken, lo+i)
		}
	}
	if p.CollisionRadius == 0 { // Nothing comes between, and the agents are still in the cache.
		e.settleSome(task, worker)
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
	if sigma == 0 && dims == 3 && e.working == e.n {
		return push
	}
	key := e.key.For("actuator noise")
	for i, faulty := range e.Faulty[lo:hi] {
		switch {
		case faulty:
			push[i] = dmath.Vec3{}
		case sigma > 0:
			push[i] = flatten(push[i], dims).Add(gaussian(key, lo+i, sigma, dims))
		default:
			push[i] = flatten(push[i], dims)
		}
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
	if e.p.Boundary == "reflect" {
		e.Position[i], e.Velocity[i] = e.box.Reflect(e.Position[i], e.Velocity[i])
	} else {
		e.Position[i] = e.box.Wrap(e.Position[i])
	}
	return true
}
