package swarm_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/retick/retick/internal/testkit/validation"
	"github.com/retick/retick/sim"
)

var couple = keys{"init_file": placed([]vec{{}, {X: 300, Y: 400}}, nil), "bound": 1000, "controller": "none", "comm_range": 500}

func TestValidEnergyOfTwoBundles(t *testing.T) {
	w := start(t, couple.with(keys{"comm_latency_steps": 1})).run(1)
	validation.Radio.Equal(t, "Bundles in one step of two agents 500 m apart", w.metric("comm_attempted"), 2)
	validation.Radio.Equal(t, "Their bits", 8*w.metric("comm_bytes_in_flight"), 1600)
	validation.Radio.Within(t, "Their joules", w.metric("comm_energy_j"), 8e-8, 1e-12)
	validation.Radio.Within(t, "Their joules per bit", w.metric("comm_eb_mean_j_per_bit"), 5e-11, 1e-12)
}

func TestBandwidthIsComparedInWholeBits(t *testing.T) {
	for kbps, dropped := range map[float64]float64{8: 0, 7.99: 2} {
		w := start(t, couple.with(keys{"dt": 0.1, "comm_bw_kbps": kbps})).run(1)
		if got := w.metric("comm_dropped_bandwidth"); got != dropped || (w.metric("comm_energy_j") == 0) != (dropped > 0) {
			t.Errorf("%v kbps: %v dropped, %v J", kbps, got, w.metric("comm_energy_j"))
		}
	}
}

func TestLatencyInMillisecondsRoundsHalvesUp(t *testing.T) {
	for ms, want := range map[float64]int{49: 0, 50: 1, 149: 1, 150: 2, 300: 3, 350: 4} {
		if got := start(t, couple.with(keys{"dt": 0.1, "comm_latency_ms": ms})).Shape().LatencySteps; got != want {
			t.Errorf("%v ms: %d steps, want %d", ms, got, want)
		}
	}
}

func TestValidMeanAge(t *testing.T) {
	for _, c := range [][2]float64{{0.2, 0}, {0.5, 3}, {0.8, 10}} {
		loss, latency := c[0], c[1]
		w := start(t, keys{"num_agents": 40, "controller": "none", "comm_range": 500, "comm_loss_prob": loss, "comm_latency_steps": latency, "comm_ttl_steps": 100}).run(100)
		var mean float64
		for range 200 {
			mean += w.run(1).metric("comm_mean_age_steps") / 200
		}
		validation.Radio.Within(t, fmt.Sprintf("Mean age in view, loss %g, latency %g", loss, latency), mean, latency+loss/(1-loss), 2)
	}
}

func TestValidTheGate(t *testing.T) {
	k := flock.with(keys{"num_agents": 300})
	fly := func(more keys) world { return start(t, k.with(more)).run(100) }
	same := func(a, b world) bool {
		return slices.Equal(a.positions(), b.positions()) && slices.Equal(a.velocities(), b.velocities())
	}
	lossless, metered := fly(keys{"comm_loss_prob": 0}), fly(keys{"comm_mode": "meter", "comm_loss_prob": 0.7})
	validation.Radio.Equal(t, "A flock with loss 1 moves exactly as with no radio", same(fly(keys{"comm_loss_prob": 1}), fly(keys{"comm_range": 0})), true)
	validation.Radio.Equal(t, "A metered flock with loss 0.7 moves exactly as one with no loss", same(metered, lossless), true)
	validation.Radio.Equal(t, "A gated one does", same(fly(keys{"comm_loss_prob": 0.7}), lossless), false)
	validation.Radio.Near(t, "Share of the metered flock's bundles counted as lost", metered.metric("comm_dropped_loss")/metered.metric("comm_attempted"), 0.7, 0.01)
}

func TestValidFlocking(t *testing.T) {
	polarization := func(more keys) float64 {
		return start(t, flock.with(keys{"collision_radius": 0}).with(more)).run(3000).metric("polarization")
	}
	validation.Radio.Above(t, "Polarization of the example flock at step 3,000", polarization(nil), 0.9)
	validation.Radio.Below(t, "The same with loss 1", polarization(keys{"comm_loss_prob": 1}), 0.1)
	late, predicted := polarization(keys{"comm_latency_ms": 3000}), polarization(keys{"comm_latency_ms": 3000, "ctl_predictor": "const_vel"})
	validation.Radio.Below(t, "The same with a latency of 30 steps (another implementation reached 0.66)", late, 0.9)
	validation.Radio.Above(t, "The same with const_vel, against that (the other reached 0.92)", predicted, late)
}

func TestValidConsensusWithDelay(t *testing.T) {
	ring := make([]vec, 10)
	for i := range ring {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / 10)
		ring[i] = vec{X: cos, Y: sin}
	}
	variance := func(latency int) float64 {
		return start(t, keys{"init_file": placed(ring, nil), "controller": "consensus", "comm_range": 0.7, "comm_latency_steps": latency}).run(4000).metric("value_variance")
	}
	validation.Radio.Below(t, "Variance of consensus on a ring of 10 after 4,000 steps, gain 0.05, latency 7", variance(7), 1e-6)
	validation.Radio.Above(t, "The same at latency 8, past the limit of stability", variance(8), 1e6)
}

func TestValidVicsek(t *testing.T) {
	for _, row := range []struct {
		agents int
		side   float64
		want   []float64
	}{{40, 3.1, []float64{0.99, 0.96, 0.84, 0.65, 0.43, 0.21}}, {100, 5, []float64{0.99, 0.95, 0.82, 0.62, 0.33, 0.13}}} {
		for k, noise := range []float64{0.5, 1, 2, 3, 4, 5} {
			w := start(t, keys{
				"controller": "vicsek", "dims": 2, "num_agents": row.agents, "bound": row.side / 2, "init_speed": 0.03, "comm_range": 1, "velocity_noise": noise,
			}).run(1500)
			var mean float64
			for range 500 {
				mean += w.run(5).metric("polarization") / 500
			}
			validation.Vicsek.Near(t, fmt.Sprintf("Mean polarization, %d agents, side %g, noise %g", row.agents, row.side, noise), mean, row.want[k], 0.04)
		}
	}
}

func TestLossFollowsOnlyTheRadiosSeed(t *testing.T) {
	edges := func(more keys, inputs ...sim.Input) [][2]int32 {
		got, err := start(t, keys{"num_agents": 20, "comm_range": 1000, "comm_loss_prob": 0.5}.with(more)).run(3, inputs...).Edges(nil)
		if err != nil {
			t.Fatal(err)
		}
		return got
	}
	base := edges(nil)
	if !slices.Equal(base, edges(keys{"seed": 9, "velocity_noise": 1, "controller": "flocking", "comm_latency_steps": 2})) {
		t.Error("other keys changed the losses")
	}
	if len(base) == 0 || slices.Equal(base, edges(keys{"comm_seed": 1})) {
		t.Error("comm_seed did not change the losses")
	}
}
