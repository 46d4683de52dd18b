package swarm_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/retick/retick/internal/testkit/validation"
	"github.com/retick/retick/rng"
)

func orbit(t *testing.T, integrator string, e, dt float64) world {
	return start(t, keys{
		"init_file":  placed([]vec{{X: 1 - e}}, []vec{{Y: math.Sqrt((1 + e) / (1 - e))}}),
		"field_type": "central", "boundary": "open", "controller": "none", "integrator": integrator, "dt": dt,
	})
}

var integrators = []string{"euler", "velocity_verlet", "rk4"}

func TestValidOrbitEnergy(t *testing.T) {
	for _, row := range []struct {
		e, dt float64
		want  [3]float64
	}{{0, 0.01, [3]float64{1.0e-4, 2.5e-9, 2.8e-9}}, {0.5, 0.01, [3]float64{1.5e-2, 2.7e-4, 5e-7}}, {0.5, 0.1, [3]float64{0.24, 0.028, 0.65}}} {
		for k, integrator := range integrators {
			w, worst := orbit(t, integrator, row.e, row.dt), 0.0
			for range 100_000 {
				x, v := w.run(1).positions()[0], w.velocities()[0]
				worst = max(worst, math.Abs((v.Dot(v)/2-1/x.Len())/-0.5-1))
			}
			what := fmt.Sprintf("Largest relative energy error of an orbit in 100,000 steps, e %g, dt %g, %s", row.e, row.dt, integrator)
			validation.Integrators.Within(t, what, worst, row.want[k], 10)
		}
	}
}

func TestValidOrderOfConvergence(t *testing.T) {
	const e, end = 0.5, 2.0
	anomaly := end // Kepler's equation gives the true position.
	for range 100 {
		anomaly = end + e*math.Sin(anomaly)
	}
	truth := vec{X: math.Cos(anomaly) - e, Y: math.Sqrt(1-e*e) * math.Sin(anomaly)}
	for k, integrator := range integrators {
		miss := func(steps int) float64 {
			return orbit(t, integrator, e, end/float64(steps)).run(steps).positions()[0].Sub(truth).Len()
		}
		validation.Integrators.Within(t, "Cut in the position error from halving dt, "+integrator, miss(400)/miss(800), []float64{2, 4, 16}[k], 10)
	}
}

func TestEnergyMetricsOfAnOrbit(t *testing.T) {
	w := orbit(t, "rk4", 0.5, 0.01)
	if kinetic, potential := w.metric("kinetic_energy"), w.metric("potential_energy"); math.Abs(kinetic-1.5) > 1e-12 || potential != -2 {
		t.Errorf("kinetic %v and potential %v, want 1.5 and -2", kinetic, potential)
	}
}

// hardSpheres is 500 spheres of radius 0.5 at a volume fraction, with a velocity variance of 1 per axis.
// It also returns Enskog's collisions per agent per second.
func hardSpheres(t *testing.T, fraction, restitution float64) (world, float64) {
	const n = 500
	side := math.Cbrt(n * math.Pi / 6 / fraction)
	r, positions, velocities := rng.NewKey(5).Stream(), make([]vec, n), make([]vec, n)
	var mean vec
	for i := range positions {
		positions[i] = vec{X: float64(i%8) - 3.5, Y: float64(i/8%8) - 3.5, Z: float64(i/64) - 3.5}.Scale(side / 8)
		velocities[i] = vec{X: r.Normal(), Y: r.Normal(), Z: r.Normal()}
		mean = mean.Add(velocities[i].Div(n))
	}
	var variance float64
	for i := range velocities {
		velocities[i] = velocities[i].Sub(mean)
		variance += velocities[i].Dot(velocities[i]) / (3 * n)
	}
	for i := range velocities {
		velocities[i] = velocities[i].Div(math.Sqrt(variance))
	}
	k := keys{"init_file": placed(positions, velocities), "bound": side / 2, "dt": 0.01, "controller": "none", "collision_radius": 0.5}
	melted := start(t, k).run(500)
	k = k.with(keys{"init_file": placed(melted.positions(), melted.velocities()), "collision_restitution": restitution})
	contact := (1 - fraction/2) / ((1 - fraction) * (1 - fraction) * (1 - fraction))
	return start(t, k), 4 * n / (side * side * side) * contact * math.Sqrt(math.Pi)
}

func momentum(w world) (sum vec) {
	for _, v := range w.velocities() {
		sum = sum.Add(v)
	}
	return sum
}

func TestValidCollisionRate(t *testing.T) {
	for _, c := range [][2]float64{{0.05, 0.770}, {0.1, 1.765}} {
		w, enskog := hardSpheres(t, c[0], 1)
		if math.Abs(enskog-c[1]) > 0.001 {
			t.Fatalf("the test's own theory gives %v, not %v", enskog, c[1])
		}
		before, energy, collisions := momentum(w), w.metric("kinetic_energy"), 0.0
		for range 3000 {
			collisions += w.run(1).metric("collisions_last_step")
		}
		validation.Collisions.Within(t, fmt.Sprintf("Collisions per agent per second, volume fraction %g (Enskog)", c[0]), 2*collisions/500/30, c[1], 5)
		validation.Collisions.Below(t, fmt.Sprintf("Change of momentum in %g elastic collisions", collisions), momentum(w).Sub(before).Len(), 1e-11)
		validation.Collisions.Below(t, "Relative change of kinetic energy in them", math.Abs(w.metric("kinetic_energy")/energy-1), 1e-12)
	}
}

func TestValidHaffCooling(t *testing.T) {
	w, _ := hardSpheres(t, 0.05, 0.9)
	before, energy := momentum(w), w.metric("kinetic_energy")
	validation.Collisions.Within(t, "Share of the temperature left at t = 41, restitution 0.9 (Haff)", w.run(4100).metric("kinetic_energy")/energy, 0.25, 10)
	validation.Collisions.Below(t, "Change of momentum meanwhile", momentum(w).Sub(before).Len(), 1e-11)
}

func TestValidSticking(t *testing.T) {
	w := start(t, keys{
		"init_file": placed([]vec{{X: -0.5}, {X: 0.5, Y: 0.2}}, []vec{{X: 3, Z: 1}, {X: -1}}),
		"dt":        0.1, "controller": "none", "collision_radius": 0.5, "collision_restitution": 0,
	}).run(5)
	validation.Collisions.Equal(t, "Velocities after (3, 0, 1) meets (-1, 0, 0) at restitution 0", w.velocities(), []vec{{X: 1, Z: 0.5}, {X: 1, Z: 0.5}})
}

func TestCoincidentSpheresPartAlongX(t *testing.T) {
	w := start(t, keys{"num_agents": 2, "init_spread": 0, "controller": "none", "collision_radius": 0.5}).run(1)
	if got := w.positions(); got[0] != (vec{X: -0.5}) || got[1] != (vec{X: 0.5}) {
		t.Errorf("they are at %v", got)
	}
}

func TestBoundariesKeepAnyOvershoot(t *testing.T) {
	for _, c := range []struct {
		boundary    string
		speed, x, v float64
	}{
		{"periodic", 3, -8, 3}, {"periodic", 1, -10, 1}, {"periodic", -1003, 6, -1003},
		{"reflect", 3, 8, -3}, {"reflect", 26, -5, 26}, {"reflect", 1, 10, 1}, {"open", 26, 35, 26},
	} {
		w := start(t, keys{"init_file": placed([]vec{{X: 9}}, []vec{{X: c.speed}}), "bound": 10, "boundary": c.boundary, "controller": "none"}).run(1)
		if x, v := w.positions()[0].X, w.velocities()[0].X; x != c.x || v != c.v {
			t.Errorf("%+v: at %v with velocity %v", c, x, v)
		}
	}
}

func TestNoiseHasItsStandardDeviation(t *testing.T) {
	for key, want := range map[string]float64{"velocity_noise": 0.3, "actuator_noise": 0.3 * 0.5} {
		w := start(t, keys{"num_agents": 20000, "dt": 0.5, "controller": "none", key: 0.3}).run(1)
		if got := math.Sqrt(2 * w.metric("kinetic_energy") / 60000); math.Abs(got/want-1) > 0.01 {
			t.Errorf("%s: %v, want %v", key, got, want)
		}
	}
}

func TestFaultsAndBatteries(t *testing.T) {
	failed := start(t, keys{"num_agents": 20000, "fault_prob": 0.01}).run(50).metric("num_faulty")
	if want := 20000 * (1 - math.Pow(0.99, 50)); math.Abs(failed-want) > 4*69 {
		t.Errorf("%v failed, want about %v", failed, want)
	}
	w := start(t, keys{"init_file": placed([]vec{{}}, []vec{{X: 2}}), "controller": "none", "energy_rate": 0.125, "dt": 0.75})
	if energy, faulty := w.run(2).metric("avg_energy"), w.metric("num_faulty"); energy != 0.25 || faulty != 0 {
		t.Errorf("after 2 steps: energy %v, %v faulty", energy, faulty)
	}
	if energy, faulty := w.run(2).metric("avg_energy"), w.metric("num_faulty"); energy != 0 || faulty != 1 || w.positions()[0].X != 6 {
		t.Errorf("after 4 steps: energy %v, %v faulty, at %v", energy, faulty, w.positions())
	}
}

func TestDispersionTakesTheShortWay(t *testing.T) {
	k := keys{"init_file": placed([]vec{{X: -9}, {X: 9}}, nil), "bound": 10}
	if got := start(t, k).metric("dispersion"); math.Abs(got-1) > 1e-12 {
		t.Errorf("periodic: %v, want 1", got)
	}
	if got := start(t, k.with(keys{"boundary": "reflect"})).metric("dispersion"); got != 9 {
		t.Errorf("walled: %v, want 9", got)
	}
}
