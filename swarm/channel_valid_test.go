package swarm_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/retick/retick/internal/kit/channel"
	"github.com/retick/retick/internal/testkit/validation"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
)

// air is still agents on the shared channel, whose bundles take a millisecond.
var air = keys{"comm_channel": "shared", "controller": "none", "dims": 2, "dt": 0.01, "comm_bw_kbps": 800}

// huddle is agents within a metre of each other, so that all signals are equally strong and any overlap is fatal.
var huddle = air.with(keys{"bound": 0.3, "comm_range": 2, "comm_decoder": "threshold"})

// star is agent 0 at the origin, and one more at each distance along x. Each has a slot of its own.
func star(distances ...float64) keys {
	positions := []vec{{}}
	for _, x := range distances {
		positions = append(positions, vec{X: x})
	}
	return air.with(keys{"init_file": placed(positions, nil), "boundary": "open", "comm_range": 500, "comm_mac": "tdma"})
}

// snrAt sets the noise so that a signal is that many dB over it at that distance.
func snrAt(db, distance, exponent float64) keys {
	return keys{"comm_path_exponent": exponent, "comm_noise_dbm": -46.68 - 10*exponent*math.Log10(distance) - db}
}

func (w world) delivery() float64 { return w.metric("comm_delivered") / w.metric("comm_attempted") }

// sigmas is four standard errors of a share p among n independent trials.
func sigmas(p, n float64) float64 { return 4 * math.Sqrt(p*(1-p)/n) }

func TestValidPathLoss(t *testing.T) {
	k := star(10, 20, 40, 80, 0.25).with(keys{"comm_tx_dbm": 10 * math.Log10(50.35702), "comm_path_loss_db": 40.045997})
	links := start(t, k).run(1).table("links")
	for row, watts := range []float64{4.98265e-9, 6.22831e-10, 7.78539e-11, 9.73173e-12} {
		what := fmt.Sprintf("Watts received at %g m of 0.05035702, with 40.045997 dB at 1 m and exponent 3", links["distance"].Floats[row])
		validation.Channel.Within(t, what, math.Pow(10, links["rssi_dbm"].Floats[row]/10-3), watts, 0.0002)
	}
	for _, exponent := range []float64{0, 2, 2.7, 4, 10} {
		links := start(t, k.with(keys{"comm_path_exponent": exponent, "comm_tx_dbm": 3, "comm_path_loss_db": 50})).run(1).table("links")
		for row, distance := range links["distance"].Floats {
			if got, want := links["rssi_dbm"].Floats[row], -47-10*exponent*math.Log10(max(distance, 1)); math.Abs(got-want) > 1e-8 {
				t.Errorf("exponent %g at %g m: %v dBm, want %v", exponent, distance, got, want)
			}
		}
	}
}

func TestValidErrorCurve(t *testing.T) {
	for _, c := range [][2]float64{{2, 5.13e-7}, {-1, 0.00115}, {-4, 0.0392}, {-7, 0.175}} {
		validation.Channel.Within(t, fmt.Sprintf("802.15.4's bit error rate at %g dB", c[0]), channel.BitErrorRate(math.Pow(10, c[0]/10)), c[1], 0.3)
	}
	for _, c := range [][2]float64{{1, 0.9897}, {0, 0.8788}, {-1, 0.3986}} {
		w := start(t, air.with(snrAt(c[0], 1, 3)).with(keys{"num_agents": 60, "bound": 0.3, "comm_range": 2, "comm_mac": "tdma", "dt": 1})).run(50)
		validation.Channel.Near(t, fmt.Sprintf("Share of bundles of 800 bits that arrive at %g dB", c[0]), w.delivery(), c[1], sigmas(c[1], w.metric("comm_attempted"))+1e-4)
	}
}

func TestValidShadowingAndFading(t *testing.T) {
	for _, c := range []struct {
		what           string
		keys           keys
		exponent, want float64
	}{
		{"shadowing of 4 dB, exponent 3", keys{"comm_shadow_db": 4}, 3, 1.2075},
		{"shadowing of 6 dB, exponent 4", keys{"comm_shadow_db": 6}, 4, math.Exp(2 * (6 * math.Ln10 / 40) * (6 * math.Ln10 / 40))},
		{"Rayleigh fading, exponent 4", keys{"comm_fading": "rayleigh"}, 4, 0.8862},
	} {
		k := air.with(snrAt(4, 10, c.exponent)).with(keys{
			"num_agents": 2500, "bound": 130, "comm_range": 40, "comm_interference_range": 40, "comm_mac": "tdma", "dt": 10, "comm_decoder": "threshold",
		})
		growth := start(t, k.with(c.keys)).run(1).metric("comm_delivered") / start(t, k).run(1).metric("comm_delivered")
		validation.Channel.Within(t, "Growth of the mean degree under "+c.what, growth, c.want, 2.5)
	}
}

func TestValidAloha(t *testing.T) {
	for _, c := range []struct{ agents, slots, chance float64 }{{10, 10, 1}, {30, 5, 0.2}} {
		w := start(t, huddle.with(keys{"comm_mac": "slotted", "num_agents": c.agents, "dt": c.slots / 1000, "comm_send_prob": c.chance})).run(3000)
		want := math.Pow(1-c.chance/c.slots, c.agents-1)
		what := fmt.Sprintf("Slotted: chance to be heard, %g agents, %g slots, send chance %g", c.agents, c.slots, c.chance)
		validation.Channel.Near(t, what, w.delivery(), want, 1.5*sigmas(want, w.metric("comm_sent")))
	}
	for _, c := range []struct{ agents, steps float64 }{{10, 40}, {3, 5}} {
		w := start(t, huddle.with(keys{"comm_mac": "aloha", "num_agents": c.agents, "dt": c.steps / 1000})).run(3000)
		want := math.Pow(1-2/c.steps, c.agents-1)
		what := fmt.Sprintf("Pure ALOHA: chance to be heard, %g agents, an airtime of 1/%g step", c.agents, c.steps)
		validation.Channel.Near(t, what, w.delivery(), want, 1.5*sigmas(want, w.metric("comm_sent")))
	}
	for _, c := range []struct {
		mac        string
		load, want float64
	}{{"slotted", 1, 1 / math.E}, {"aloha", 0.5, 1 / (2 * math.E)}} {
		throughput := func(load float64) float64 {
			w := start(t, huddle.with(keys{"comm_mac": c.mac, "num_agents": 60, "dt": 0.06 / load})).run(200)
			return load * w.delivery()
		}
		best := throughput(c.load)
		validation.Channel.Within(t, fmt.Sprintf("Best throughput of 60 agents under %s, at a load of %g", c.mac, c.load), best, c.want, 5)
		if low, high := throughput(c.load/2), throughput(2*c.load); max(low, high) >= best {
			t.Errorf("%s: the throughput is %v, but %v at half the load and %v at twice", c.mac, best, low, high)
		}
	}
}

func meanAge(w world, steps int) (mean float64) {
	w.run(200)
	for range steps {
		mean += w.run(1).metric("comm_aoi_steps") / float64(steps)
	}
	return mean
}

func TestValidAgeOfInformation(t *testing.T) {
	k := huddle.with(keys{"num_agents": 10, "dt": 0.001, "comm_stats": "on"})
	validation.Channel.Within(t, "Age of information: 10 agents, one slot, send chance 0.1",
		meanAge(start(t, k.with(keys{"comm_mac": "slotted", "comm_send_prob": 0.1})), 20_000), 24.81, 7)
	validation.Channel.Within(t, "The same with 10 slots, send chance 1 and a latency of 3",
		meanAge(start(t, k.with(keys{"comm_mac": "slotted", "dt": 0.01, "comm_latency_steps": 3})), 2000), 3+math.Pow(0.9, -9)-1, 4)
	w := start(t, k.with(keys{"comm_mac": "tdma"}))
	validation.Channel.Within(t, "TDMA: age of information of 10 agents with one slot a step", meanAge(w, 50), 4.5, 1e-9)
	validation.Channel.Equal(t, "TDMA: share of bundles that arrive", w.delivery(), 1)
	if w := start(t, k.with(keys{"comm_mac": "tdma", "dt": 0.003})).run(20); w.delivery() != 1 || w.metric("comm_sent") != 60 || math.Abs(w.metric("comm_busy_share")-1) > 1e-8 {
		t.Errorf("three slots a step: %v sent, %v delivered, %v busy", w.metric("comm_sent"), w.delivery(), w.metric("comm_busy_share"))
	}
}

// field is a Poisson field with Rayleigh fading, exponent 4 and no noise to speak of.
var field = air.with(keys{
	"comm_mac": "slotted", "comm_fading": "rayleigh", "comm_path_exponent": 4, "comm_noise_dbm": -250, "comm_decoder": "threshold",
})

func TestValidPoissonField(t *testing.T) {
	const distance, density, half, pairs = 10.0, 0.001, 1500.0, 9000 // λr² = 0.1, with one pair for each sender
	draws := rng.NewKey(3).Stream()
	var positions []vec
	sends := sim.Input{Kind: "transmit"}
	for range pairs {
		sender := vec{X: draws.Range(-half, half), Y: draws.Range(-half, half)}
		receiver := sender.Add(draws.Unit2().Scale(distance).Vec3())
		receiver.X, receiver.Y = math.Remainder(receiver.X, 2*half), math.Remainder(receiver.Y, 2*half)
		positions, sends.Args = append(positions, sender, receiver), append(sends.Args, 1, 0)
	}
	for _, c := range [][2]float64{{2, 0.6593}, {3, 0.6321}, {5, 0.6182}, {10, 0.6124}} {
		w := start(t, field.with(keys{
			"init_file": placed(positions, nil), "bound": half, "dt": 0.001, "comm_sinr_db": 0, "comm_range": 1.001 * distance, "comm_interference_range": c[0] * distance,
		}))
		heard := 0.0
		links := w.run(1, sends).table("links")
		for row, fate := range links["fate"].Texts {
			if fate == "delivered" && links["receiver"].Ints[row] == links["sender"].Ints[row]+1 {
				heard++
			}
		}
		what := fmt.Sprintf("Poisson field with fading: success at distance r, with λr² = %g and interference cut off at %g r", density*distance*distance, c[0])
		validation.Channel.Near(t, what, heard/pairs, c[1], sigmas(c[1], pairs))
	}

	w := start(t, field.with(keys{"num_agents": 3000, "bound": 500, "comm_sinr_db": 10, "comm_range": 70, "comm_interference_range": 250})).run(3)
	validation.Channel.Within(t, "The same in 10 slots at a threshold of 10 dB: receivers of a broadcast", w.metric("comm_delivered")/w.metric("comm_sent"), 1.812, 4)
}

func TestValidGiantComponent(t *testing.T) {
	const agents = 20_000
	for _, c := range []struct{ dims, critical, ball float64 }{{2, 4.512, math.Pi}, {3, 2.735, 4 * math.Pi / 3}} {
		largest := func(degree float64) float64 {
			k := keys{"num_agents": agents, "dims": c.dims, "bound": math.Pow(agents*c.ball/degree, 1/c.dims) / 2, "comm_range": 1, "comm_stats": "on"}
			return start(t, k).metric("comm_largest_component") / agents
		}
		what := fmt.Sprintf("Share in the largest component in %g dimensions, at %%d%%%% of the critical degree %g", c.dims, c.critical)
		validation.Channel.Below(t, fmt.Sprintf(what, 88), largest(0.88*c.critical), 0.1)
		validation.Channel.Above(t, fmt.Sprintf(what, 112), largest(1.12*c.critical), 0.5)
	}
}

// The expected figures were measured with ns-3 3.37, by bench/peers/ns3/beacons.cc on these layouts.
func TestValidAgainstNS3(t *testing.T) {
	for _, c := range []struct{ degree, period, receptions float64 }{
		{5, 1, 5.60}, {5, 0.1, 5.04}, {15, 1, 15.24}, {15, 0.1, 11.33}, {30, 0.1, 16.51}, {60, 0.1, 20.87}, {15, 0.03, 5.41},
	} {
		side, draws := math.Sqrt(200*math.Pi*1e4/c.degree), rng.NewKey(1).Stream()
		positions := make([]vec, 200)
		for i := range positions {
			positions[i] = vec{X: draws.Range(0, side), Y: draws.Range(0, side)}
		}
		const steps = 40
		w := start(t, keys{
			"comm_channel": "shared", "controller": "none", "dims": 2, "boundary": "open", "init_file": placed(positions, nil),
			"dt": c.period, "comm_bundle_kb": 0.05, "comm_range": 130,
		}).run(steps)
		what := fmt.Sprintf("Receptions of a beacon under CSMA, against ns-3: degree %g, period %g s", c.degree, c.period)
		validation.Channel.Within(t, what, w.metric("comm_delivered")/(200*steps), c.receptions, 5)
	}
}
