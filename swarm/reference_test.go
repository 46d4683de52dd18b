package swarm_test

import (
	"cmp"
	"maps"
	"math"
	"math/big"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/mt19937"
	"github.com/retick/retick/internal/kit/radio"
	"github.com/retick/retick/rng"
)

// The reference is docs/swarm.md written out plainly: agents are structs, every pair is tested, and
// every bundle is an object in a queue. It shares only the random draws with the engine.

type body struct {
	x, v          vec
	energy, value float64
	faulty        bool
	message       []float64
	inbox         map[int]bundle
}

type bundle struct {
	from, to, sent, due int
	sender, receiver    body // as they stood
	bits                float64
	counted             bool // false for one that only meter mode shows
}

type reference struct {
	keys   keys
	bodies []body
	mt     mt19937.State
	step   int
	queue  []bundle

	counters      map[string]int64
	joules, onAir float64
}

func (r *reference) num(key string) float64 {
	if n, ok := r.keys[key].(int); ok {
		return float64(n)
	}
	return r.keys[key].(float64)
}

func (r *reference) whole(key string) int { return r.keys[key].(int) }

func (r *reference) key() rng.Key {
	high := uint64(r.mt.Uint32())
	return rng.Key(high<<32 | uint64(r.mt.Uint32()))
}

func (r *reference) flat(v vec) vec {
	if r.whole("dims") == 2 {
		v.Z = 0
	}
	return v
}

func newReference(k keys) *reference {
	r := &reference{keys: maps.Clone(k), counters: map[string]int64{}}
	r.mt.Seed(uint32(r.whole("seed")))
	key, s := r.key(), r.num("init_spread")
	size := r.whole("comm_message_size")
	if k["controller"] == "consensus" {
		size = max(size, 1)
	}
	for id := range int64(r.whole("num_agents")) {
		b := body{energy: 1, message: make([]float64, size), inbox: map[int]bundle{}}
		d := key.For("position").At(id).Stream()
		b.x = r.flat(vec{X: d.Range(-s, s), Y: d.Range(-s, s), Z: d.Range(-s, s)})
		if d = key.For("heading").At(id).Stream(); r.whole("dims") == 2 {
			b.v = d.Unit2().Vec3().Scale(r.num("init_speed"))
		} else {
			b.v = d.Unit3().Scale(r.num("init_speed"))
		}
		if k["controller"] == "consensus" {
			b.value = key.For("value").At(id).Stream().Float64()
			b.message[0] = b.value
		}
		r.bodies = append(r.bodies, b)
	}
	return r
}

func axes(v *vec) []*float64 { return []*float64{&v.X, &v.Y, &v.Z} }

// wrapped brings a point or an offset back into a periodic box.
func (r *reference) wrapped(v vec) vec {
	bound := r.num("bound")
	for _, x := range axes(&v) {
		if r.keys["boundary"] == "periodic" {
			if *x = math.Remainder(*x, 2*bound); *x == bound {
				*x = -bound
			}
		}
	}
	return v
}

func (r *reference) offset(from, to vec) vec { return r.wrapped(to.Sub(from)) }

func (r *reference) confine(b *body) {
	b.x = r.wrapped(b.x)
	for k, x := range axes(&b.x) {
		for bound := r.num("bound"); r.keys["boundary"] == "reflect" && math.Abs(*x) > bound; {
			*x = math.Copysign(2*bound, *x) - *x
			*axes(&b.v)[k] *= -1
		}
	}
}

func (r *reference) view(id int) []bundle {
	var view []bundle
	for _, b := range r.bodies[id].inbox {
		if !r.bodies[id].faulty && r.step <= b.due+r.whole("comm_ttl_steps")-1 {
			view = append(view, b)
		}
	}
	slices.SortFunc(view, func(a, b bundle) int { return cmp.Compare(a.from, b.from) })
	return view
}

func (r *reference) decide(id int, draws *rng.Stream) vec {
	me, view, dt := &r.bodies[id], r.view(id), r.num("dt")
	var offsets, velocities, crowding vec
	heading, gap, n := me.v, 0.0, float64(len(view))
	for _, b := range view {
		there := b.sender.x
		if r.keys["ctl_predictor"] == "const_vel" {
			there = r.wrapped(there.Add(b.sender.v.Scale(float64(r.step-b.sent) * dt)))
		}
		h := r.offset(me.x, there)
		offsets, velocities, heading = offsets.Add(h), velocities.Add(b.sender.v), heading.Add(b.sender.v)
		if d, spacing := h.Len(), r.num("ctl_spacing"); d > 0 && d < spacing {
			crowding = crowding.Add(h.Scale((1 - d/spacing) / d))
		}
		if r.keys["controller"] == "consensus" {
			gap += b.sender.message[0] - b.receiver.message[0]
		}
	}
	switch r.keys["controller"] {
	case "random":
		return vec{X: draws.Range(-1, 1), Y: draws.Range(-1, 1), Z: draws.Range(-1, 1)}
	case "flocking":
		a := me.v.Unit().Scale(2 - me.v.Len())
		if n > 0 {
			a = a.Add(offsets.Scale(0.3 / n / r.num("comm_range"))).Add(velocities.Div(n).Sub(me.v)).Sub(crowding.Scale(1.5))
		}
		return a
	case "rendezvous":
		return offsets.Scale(0.05 / max(n, 1)).Sub(me.v.Scale(0.5))
	case "vicsek":
		sin, cos := dmath.SinCos(r.num("velocity_noise") * draws.Range(-0.5, 0.5))
		u := heading.Unit()
		turned := vec{X: dmath.Mul(u.X, cos) - dmath.Mul(u.Y, sin), Y: dmath.Mul(u.Y, cos) + dmath.Mul(u.X, sin)}
		return turned.Scale(r.num("init_speed")).Sub(me.v).Div(dt)
	case "consensus":
		me.value += dmath.Mul(0.05, gap)
		me.message[0] = me.value
	}
	return vec{}
}

func (r *reference) noise(key rng.Key, id int, sigma float64) vec {
	d := key.At(int64(id)).Stream()
	xy := d.Normal2()
	return r.flat(vec{X: xy.X, Y: xy.Y, Z: d.Normal()}).Scale(sigma)
}

func (r *reference) integrate(b *body, action vec) {
	dt, strength := r.num("dt"), r.num("field_strength")
	a := func(x vec) vec {
		switch r2 := x.Dot(x); {
		case r.keys["field_type"] == "uniform":
			return action.Add(r.flat(vec{X: r.num("field_vx"), Z: r.num("field_vz")}.Scale(strength)))
		case r.keys["field_type"] == "central" && r2 > 0:
			return action.Sub(x.Scale(strength / (r2 * math.Sqrt(r2))))
		}
		return action
	}
	x, v := b.x, b.v
	switch r.keys["integrator"] {
	case "euler":
		b.v = v.Add(a(x).Scale(dt))
		b.x = x.Add(b.v.Scale(dt))
	case "velocity_verlet":
		half := v.Add(a(x).Scale(dt / 2))
		b.x = x.Add(half.Scale(dt))
		b.v = half.Add(a(b.x).Scale(dt / 2))
	case "rk4":
		dx, dv := [4]vec{v}, [4]vec{a(x)}
		for k, h := range []float64{dt / 2, dt / 2, dt} {
			dx[k+1], dv[k+1] = v.Add(dv[k].Scale(h)), a(x.Add(dx[k].Scale(h)))
		}
		mean := func(k [4]vec) vec { return k[0].Add(k[1].Add(k[2]).Scale(2)).Add(k[3]).Scale(dt / 6) }
		b.x, b.v = x.Add(mean(dx)), v.Add(mean(dv))
	}
}

func (r *reference) collide() {
	reach, e := 2*r.num("collision_radius"), r.num("collision_restitution")
	var pairs [][2]*body
	for i := range r.bodies {
		for j := i + 1; j < len(r.bodies); j++ {
			if r.offset(r.bodies[i].x, r.bodies[j].x).Len() < reach {
				pairs = append(pairs, [2]*body{&r.bodies[i], &r.bodies[j]})
			}
		}
	}
	r.counters["collisions_last_step"] = 0
	for _, pair := range pairs {
		a, b := pair[0], pair[1]
		h := r.offset(a.x, b.x)
		if h.Len() >= reach {
			continue
		}
		normal := cmp.Or(h.Unit(), vec{X: 1})
		if closing := b.v.Sub(a.v).Dot(normal); closing < 0 {
			r.counters["collisions_last_step"]++
			if impulse := normal.Scale((1 + e) / 2 * closing); e > 0 {
				a.v, b.v = a.v.Add(impulse), b.v.Sub(impulse)
			} else {
				a.v = a.v.Add(b.v).Div(2)
				b.v = a.v
			}
		}
		push := normal.Scale((reach - h.Len()) / 2)
		a.x, b.x = a.x.Sub(push), b.x.Add(push)
	}
	for i := range r.bodies {
		r.confine(&r.bodies[i])
	}
}

func (r *reference) send() {
	bits, limit := math.Round(r.num("comm_bundle_kb")*8000), math.Round(r.num("comm_bw_kbps")*1000*r.num("dt"))
	squares, onAir := new(big.Float).SetPrec(2000), 0.0
	for from, sender := range r.bodies {
		if sender.faulty || (r.step+from)%r.whole("comm_period_steps") != 0 {
			continue
		}
		for to, receiver := range r.bodies {
			if to == from || receiver.faulty {
				continue
			}
			h := r.offset(sender.x, receiver.x)
			if h.Len() > r.num("comm_range") {
				r.counters["comm_dropped_range"]++
				continue
			}
			r.counters["comm_attempted"]++
			b := bundle{from: from, to: to, sent: r.step, due: r.step + r.whole("comm_latency_steps"), sender: sender, receiver: receiver, bits: bits}
			b.sender.message, b.receiver.message = slices.Clone(sender.message), slices.Clone(receiver.message)
			if r.num("comm_bw_kbps") > 0 && bits > limit {
				r.counters["comm_dropped_bandwidth"]++
			} else {
				squares.Add(squares, big.NewFloat(h.Dot(h)))
				onAir += bits
				if b.counted = !radio.Lost(int64(r.whole("comm_seed")), r.num("comm_loss_prob"), int64(r.step), from, to); !b.counted {
					r.counters["comm_dropped_loss"]++
				}
			}
			if b.counted || r.keys["comm_mode"] == "meter" {
				r.queue = append(r.queue, b)
			}
		}
	}
	sum, _ := squares.Float64()
	r.joules += dmath.Mul(bits*(2e-10/1e6), sum)
	r.onAir += onAir
}

func (r *reference) deliver() {
	for ; len(r.queue) > 0 && r.queue[0].due == r.step; r.queue = r.queue[1:] {
		b, outcome := r.queue[0], "comm_delivered"
		if r.bodies[b.to].faulty {
			outcome = "comm_dropped_fault"
		}
		r.bodies[b.to].inbox[b.from] = b
		if b.counted {
			r.counters[outcome]++
		}
	}
}

// advance takes the caller's actions, if they are not nil, and messages.
func (r *reference) advance(actions map[int]vec, messages map[int][]float64) {
	key := r.key()
	if actions == nil {
		actions = map[int]vec{}
		for id, b := range r.bodies {
			if !b.faulty {
				actions[id] = r.decide(id, key.For("controller").At(int64(id)).Stream())
			}
		}
	}
	r.step++
	for id := range r.bodies {
		b := &r.bodies[id]
		if b.faulty {
			r.integrate(b, vec{})
		} else {
			copy(b.message, messages[id])
			r.integrate(b, r.flat(actions[id]).Add(r.noise(key.For("actuator noise"), id, r.num("actuator_noise"))))
			if r.keys["controller"] != "vicsek" {
				b.v = b.v.Add(r.noise(key.For("velocity noise"), id, r.num("velocity_noise")))
			}
		}
		r.confine(b)
	}
	r.collide()
	for id := range r.bodies {
		if b := &r.bodies[id]; !b.faulty {
			b.energy = max(b.energy-dmath.Mul(r.num("energy_rate")*b.v.Dot(b.v), r.num("dt")), 0)
			b.faulty = b.energy == 0 || key.For("fault").At(int64(id)).Stream().Chance(r.num("fault_prob"))
		}
	}
	if r.num("comm_range") > 0 {
		r.send()
		r.deliver()
	}
}
