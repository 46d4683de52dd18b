package swarm

import (
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/neighbors"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
)

// Sighting is another agent as a sensor sees it now, blurred by sensing_noise.
type Sighting struct {
	ID int
	// Kind is the name of its kind, or empty in a swarm without kinds.
	Kind string
	// Offset is the shortest way to it.
	Offset, Velocity dmath.Vec3
}

// sensors is a cache. Readings follow from the state, so a controller and an observer get the same ones.
type sensors struct {
	index *neighbors.Index
	key   rng.Key
	ready bool
}

// sense readies the sensors for the agents as they stand, in the state of that number.
func (e *engine) sense(step int64) error {
	if e.sensors == nil {
		e.sensors = &sensors{index: neighbors.NewIndex(e.host, e.box, true, e.room("sensor_range"))}
	}
	s := e.sensors
	if s.ready || e.sight == 0 {
		return nil
	}
	err := s.index.Update(e.Position, e.sight, step)
	s.key, s.ready = rng.NewKey(*e.seed).For("sensing").At(step), err == nil
	return err
}

// forgetReadings notes that the agents may have moved.
func (e *engine) forgetReadings() {
	if e.sensors != nil {
		e.sensors.ready = false
	}
}

// dropSensors gives back the memory of the search.
func (e *engine) dropSensors() {
	if e.forgetReadings(); e.sensors != nil {
		e.sensors.index.Release()
	}
}

func rayAngle(k, rays int) float64 { return 2 * math.Pi * float64(k) / float64(rays) }

// rayDirections is exact along the axes, so that such a ray runs beside a wall and not into it.
func rayDirections(rays int) []dmath.Vec3 {
	directions := make([]dmath.Vec3, rays)
	for k := range directions {
		sin, cos := dmath.SinCos(rayAngle(k, rays))
		if 4*k%rays == 0 {
			sin, cos = math.Round(sin), math.Round(cos)
		}
		directions[k] = dmath.Vec3{X: cos, Y: sin}
	}
	return directions
}

// sightOf returns how far an agent sees.
func (e *engine) sightOf(agent int) float64 {
	if e.Faulty[agent] {
		return 0
	}
	return e.kind(agent).sensorRange
}

// sightings appends what an agent sees, by ascending ID, after sense.
func (e *engine) sightings(dst []Sighting, agent int) []Sighting {
	sight := e.sightOf(agent)
	if sight == 0 {
		return dst
	}
	points, ids := e.sensors.index.Sorted()
	_, places := e.sensors.index.Row(agent)
	here, sigma := e.Position[agent], e.p.SensingNoise
	for _, place := range places {
		offset := e.box.Offset(here, points[place].Vec3)
		if !(offset.Len() <= sight) || e.walls != nil && e.walls.Blocks(here, offset) {
			continue
		}
		other := int(ids[place])
		seen := Sighting{ID: other, Kind: e.kind(other).name, Offset: offset, Velocity: e.Velocity[other]}
		if sigma > 0 {
			key := e.sensors.key.At(int64(agent))
			seen.Offset = seen.Offset.Add(gaussian(key.For("offset"), other, sigma, e.p.Dims))
			seen.Velocity = seen.Velocity.Add(gaussian(key.For("velocity"), other, sigma, e.p.Dims))
		}
		dst = append(dst, seen)
	}
	return dst
}

// rays appends an agent's distances to obstacles, in the state of that number. A ray that hits nothing
// reads exactly the agent's range.
func (e *engine) rays(dst []float64, agent int, step int64) []float64 {
	sight, sigma := e.sightOf(agent), e.p.SensingNoise
	for k, direction := range e.directions {
		distance := sight
		if e.walls != nil && sight > 0 {
			distance = e.walls.Cast(e.Position[agent], direction, sight)
		}
		if sigma > 0 && distance < sight {
			draws := rng.NewKey(*e.seed).For("rays").At(step).At(int64(agent)).At(int64(k)).Stream()
			distance = min(max(distance+dmath.Mul(sigma, draws.Normal()), 0), sight)
		}
		dst = append(dst, distance)
	}
	return dst
}

// observedSightings returns what an agent sees in scratch memory, after sense.
func (e *engine) observedSightings(agent int) []Sighting {
	w := &e.workers[0]
	w.sensed = e.sightings(w.sensed[:0], agent)
	return w.sensed
}

// tabulateSensed has a row for each agent that each agent sees.
func (e *engine) tabulateSensed(rows *sim.Rows) {
	n := 0
	if wantsCells(rows) {
		err := e.sense(*e.step)
		for id := 0; id < e.n && err == nil; id++ {
			n += len(e.observedSightings(id))
		}
		rows.Fail(err)
	}
	n = e.fitRows(rows, "sensed", n, 10)
	agents, others, kinds := rows.Ints("agent_id", n), rows.Ints("other", n), rows.Texts("kind", n)
	offsets, velocities := offerVector(rows, offsetColumns, n), offerVector(rows, velocityColumns, n)
	for id, row := 0, 0; row < n; id++ {
		for _, seen := range e.observedSightings(id) {
			put(agents, row, int64(id))
			put(others, row, int64(seen.ID))
			put(kinds, row, seen.Kind)
			offsets.put(row, seen.Offset)
			velocities.put(row, seen.Velocity)
			row++
		}
	}
}

// tabulateRays has a row for each ray of each agent.
func (e *engine) tabulateRays(rows *sim.Rows) {
	each, w := len(e.directions), &e.workers[0]
	n := e.fitRows(rows, "rays", e.n*each, 4)
	agents, rays, angles, distances := rows.Ints("agent_id", n), rows.Ints("ray", n), rows.Floats("angle", n), rows.Floats("distance", n)
	for id, row := 0, 0; row < n; id++ {
		w.rays = e.rays(w.rays[:0], id, *e.step)
		for k, distance := range w.rays {
			put(agents, row, int64(id))
			put(rays, row, int64(k))
			put(angles, row, rayAngle(k, each))
			put(distances, row, distance)
			row++
		}
	}
}
