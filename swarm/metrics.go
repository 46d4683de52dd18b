package swarm

import (
	"math"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
)

func (e *engine) metrics(m *sim.Metrics) {
	var energy, kinetic, potential float64
	var headings dmath.Vec3
	field := e.p.field()
	for i, x := range e.Position {
		v, mass := e.Velocity[i], e.kind(i).mass
		energy += e.Energy[i]
		kinetic += dmath.Mul(mass, v.Dot(v))
		potential -= dmath.Mul(mass, field.constant.Dot(x))
		if r2 := x.Dot(x); field.central != 0 && r2 > 0 {
			potential -= dmath.Mul(mass, field.central/math.Sqrt(r2))
		}
		if e.flies(i) {
			headings = headings.Add(direction(v))
		}
	}
	flying := float64(max(e.flying(), 1))

	m.Count("num_agents", int64(e.n))
	m.Count("num_faulty", int64(e.n-e.working))
	m.Float("avg_energy", energy/float64(e.n))
	m.Count("collisions_last_step", e.Collisions)
	e.radioMetrics(m)
	m.Float("kinetic_energy", kinetic/2)
	m.Float("potential_energy", potential)
	m.Float("polarization", headings.Len()/flying)
	m.Float("dispersion", e.dispersion()/flying)
	m.Float("value_variance", e.valueSpread()/float64(max(e.working, 1)))

	// These come only with their features.
	e.channelMetrics(m)
	if e.radio != nil && e.p.CommStats {
		e.statsMetrics(m)
	}
	if isSet(e.config, "seu_rate") {
		m.Count("seu_flips_total", e.Flips)
	}
}

// overlay adds a controller's metrics to the engine's. One that has the name of the engine's takes its place.
func overlay(metrics, own sim.Metrics) sim.Metrics {
	for _, metric := range own {
		if i := slices.IndexFunc(metrics, func(m sim.Metric) bool { return m.Name == metric.Name }); i >= 0 {
			metrics[i] = metric
		} else {
			metrics = append(metrics, metric)
		}
	}
	return metrics
}

// flies reports whether an agent works and is not fixed. Only those count toward the swarm's order and shape.
func (e *engine) flies(agent int) bool {
	return !e.Faulty[agent] && (e.kindOf == nil || !e.kinds[e.kindOf[agent]].fixed)
}

func (e *engine) flying() int {
	n := e.working
	for i, k := range e.kindOf {
		if !e.Faulty[i] && e.kinds[k].fixed {
			n--
		}
	}
	return n
}

func (e *engine) radioMetrics(m *sim.Metrics) {
	c := &e.Radio.Counters
	var inFlight, meanAge, perBit float64
	if e.radio != nil {
		inFlight, meanAge = e.radio.BytesInFlight(), e.radio.MeanAge()
	}
	if c.OnAir > 0 {
		perBit = c.Joules / c.OnAir
	}
	m.Count("comm_attempted", c.Attempted)
	m.Count("comm_delivered", c.Delivered)
	m.Count("comm_dropped_loss", c.DroppedLoss)
	if low, high := c.DroppedRange[0], c.DroppedRange[1]; high == 0 && low <= math.MaxInt64 {
		m.Count("comm_dropped_range", int64(low))
	} else {
		m.Float("comm_dropped_range", math.Ldexp(float64(high), 64)+float64(low))
	}
	m.Count("comm_dropped_bandwidth", c.DroppedBandwidth)
	m.Count("comm_dropped_fault", c.DroppedFault)
	m.Float("comm_bytes_in_flight", inFlight)
	m.Float("comm_energy_j", c.Joules)
	m.Float("comm_eb_mean_j_per_bit", perBit)
	m.Float("comm_mean_age_steps", meanAge)
}

// centroid returns the centre of the flying agents. In a periodic box it is the circular mean.
func (e *engine) centroid() dmath.Vec3 {
	var sum, sines, cosines dmath.Vec3
	perMetre := math.Pi / e.p.Bound
	for i, x := range e.Position {
		switch {
		case !e.flies(i):
		case e.box.Periodic:
			var sin, cos dmath.Vec3
			angle := x.Scale(perMetre)
			sin.X, cos.X = dmath.SinCos(angle.X)
			sin.Y, cos.Y = dmath.SinCos(angle.Y)
			sin.Z, cos.Z = dmath.SinCos(angle.Z)
			sines, cosines = sines.Add(sin), cosines.Add(cos)
		default:
			sum = sum.Add(x)
		}
	}
	if !e.box.Periodic {
		return sum.Div(float64(max(e.flying(), 1)))
	}
	angle := dmath.Vec3{X: dmath.Atan2(sines.X, cosines.X), Y: dmath.Atan2(sines.Y, cosines.Y), Z: dmath.Atan2(sines.Z, cosines.Z)}
	return e.box.Wrap(angle.Div(perMetre))
}

// dispersion sums the flying agents' distances to their centroid.
func (e *engine) dispersion() float64 {
	centre, sum := e.centroid(), 0.0
	for i, x := range e.Position {
		if e.flies(i) {
			sum += e.box.Offset(centre, x).Len()
		}
	}
	return sum
}

// valueSpread sums the squared deviations of the working agents' values.
func (e *engine) valueSpread() float64 {
	var mean, sum float64
	for i, v := range e.Value {
		if !e.Faulty[i] {
			mean += v
		}
	}
	mean /= float64(max(e.working, 1))
	for i, v := range e.Value {
		if !e.Faulty[i] {
			sum += dmath.Mul(v-mean, v-mean)
		}
	}
	return sum
}
