package swarm_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/testkit/validation"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/simtest"
	"github.com/retick/retick/swarm"
)

// town has every kind of radio, and a wall that stops signals beside one that only weakens them.
var town = keys{
	"kinds":     csv("kind,count,comm_range,comm_tx_dbm,jam_dbm a,30,,, b,15,20,5, mute,3,0,, jammer,1,,,-45"),
	"obstacles": csv("shape,x,y,size_x,size_y,loss_db box,5,0,1,20, box,-9,4,1,20,6"),
	"bound":     25, "dims": 2, "dt": 0.03, "init_speed": 20, "controller": "none", "fault_prob": 0.01,
	"comm_range": 12, "comm_loss_prob": 0.1, "comm_tx_dbm": -28,
}

func randomPowers(r *rng.Stream, n int) sim.Input {
	in := sim.Input{Kind: "transmit"}
	for range n {
		in.Args = append(in.Args, []float64{0, 0.25, 1, 1}[r.IntN(4)])
	}
	return in
}

// The table links, the counters and the views are three separate paths through the radio.
func TestLinksCountersAndViewsTellOneStory(t *testing.T) {
	type link struct{ receiver, sender int64 }
	r := rng.NewKey(1).Stream()
	for _, way := range []string{"links", "csma", "aloha", "slotted", "tdma", "links", "csma", "links", "csma"} {
		latency, ttl, period, meter := r.IntN(3), 1+2*r.IntN(2), 1+r.IntN(2), r.Chance(0.3)
		k := town.with(keys{"comm_latency_steps": latency, "comm_ttl_steps": ttl, "comm_period_steps": period})
		if way != "links" {
			k = k.with(keys{"comm_channel": "shared", "comm_mac": way})
		}
		if meter {
			k["comm_mode"] = "meter"
		}
		w, fates, heard := start(t, k), map[string]float64{}, [][]link{nil}
		for step := 1; step <= 25; step++ {
			links := w.run(1, randomPowers(r, 49)).table("links")
			heard = append(heard, nil)
			for row, fate := range links["fate"].Texts {
				if fates[fate]++; fate == "delivered" || meter && fate != "blocked" {
					heard[step] = append(heard[step], link{links["receiver"].Ints[row], links["sender"].Ints[row]})
				}
			}
			want, got := map[link]int64{}, map[link]int64{}
			_, _, _, faulty := w.Agents()
			for sent := max(step-latency-ttl+1, 1); sent <= step-latency; sent++ {
				for _, l := range heard[sent] {
					if !faulty[l.receiver] {
						want[l] = int64(step - sent)
					}
				}
			}
			peers := w.table("peers")
			for row, age := range peers["age"].Ints {
				got[link{peers["receiver"].Ints[row], peers["sender"].Ints[row]}] = age
			}
			if !maps.Equal(got, want) {
				t.Fatalf("%v, step %d: the views have %d entries, and the links give %d", k, step, len(got), len(want))
			}
		}
		offers := 0.0
		for fate, n := range fates {
			var counted float64
			if offers += n; fate == "delivered" {
				counted = w.metric("comm_delivered") + w.metric("comm_dropped_fault") + w.metric("comm_bytes_in_flight")/100
			} else {
				counted = w.metric("comm_dropped_" + fate)
			}
			if counted != n {
				t.Errorf("%s: the table has %v offers of fate %s, and the counters %v", way, n, fate, counted)
			}
		}
		if offers != w.metric("comm_attempted") || fates["blocked"] == 0 || fates["delivered"] == 0 {
			t.Errorf("%s: the fates are %v, of %v attempts", way, fates, w.metric("comm_attempted"))
		}
	}
}

func TestOnLinksTheSendersRangeAndPowerDecide(t *testing.T) {
	w, r := start(t, town.with(keys{"fault_prob": 0, "battery_j": 1e-6})), rng.NewKey(2).Stream()
	ranges := slices.Concat(slices.Repeat([]float64{12}, 30), slices.Repeat([]float64{20}, 15))
	powers := randomPowers(r, 49)
	links := w.run(1, powers).table("links")
	row, talkers := 0, 0.0
	_, _, energy, _ := w.Agents()
	for sender, reach := range ranges {
		joules := 0.0
		for receiver := range ranges {
			d := w.Offset(w.positions()[sender], w.positions()[receiver]).Len()
			if sender == receiver || d > reach*math.Sqrt(powers.Args[sender]) {
				continue
			}
			if links["sender"].Ints[row] != int64(sender) || links["receiver"].Ints[row] != int64(receiver) {
				t.Fatalf("row %d is not from %d to %d", row, sender, receiver)
			}
			row, joules = row+1, joules+800*2e-10*d*d/1e6
		}
		talkers += math.Ceil(powers.Args[sender])
		if spent := (1 - energy[sender]) * 1e-6; math.Abs(spent-joules) > 1e-9*joules {
			t.Errorf("agent %d spent %v J, want %v", sender, spent, joules)
		}
	}
	if row != links["fate"].Len() || w.metric("comm_dropped_range") != talkers*44-float64(row) {
		t.Errorf("%d offers and %v out of range, want %d of %v", links["fate"].Len(), w.metric("comm_dropped_range"), row, talkers*44)
	}
}

func TestValidJammer(t *testing.T) {
	for _, c := range []struct{ jamDBm, thresholdDB, exponent float64 }{{10, 4, 3}, {-5, 10, 2.5}} {
		const jammerAt = 100
		want := jammerAt * math.Pow(10, -(c.jamDBm+c.thresholdDB)/10/c.exponent)
		rows := fmt.Sprintf("position_x,position_y,kind 0,0,a 0,%d,jammer", jammerAt)
		for k := range 200 {
			rows += fmt.Sprintf(" %v,0,a", want*(0.9+(float64(k)+0.5)/1000))
		}
		links := start(t, air.with(keys{
			"kinds": csv(fmt.Sprint("kind,jam_dbm a, jammer,", c.jamDBm)), "init_file": csv(rows), "boundary": "open", "dt": 1, "comm_mac": "tdma",
			"comm_range": 150, "comm_noise_dbm": -200, "comm_decoder": "threshold", "comm_sinr_db": c.thresholdDB, "comm_path_exponent": c.exponent,
		})).run(1).table("links")
		farthest := 0.0
		for row, fate := range links["fate"].Texts {
			if links["receiver"].Ints[row] == 0 && fate == "delivered" {
				farthest = max(farthest, links["distance"].Floats[row])
			} else if links["receiver"].Ints[row] == 0 && fate != "interference" {
				t.Errorf("a jammed bundle has the fate %s", fate)
			}
		}
		what := fmt.Sprintf("Longest link 100 m from a jammer of %g dBm, at a threshold of %g dB and exponent %g", c.jamDBm, c.thresholdDB, c.exponent)
		validation.Scenes.Within(t, what, farthest, want, 0.1)
	}
}

func TestAWallTakesItsLossOffSignalsAndInterference(t *testing.T) {
	// Agents 1 and 2 are equally far from agent 0, and send at once.
	k := star(10, -10).with(keys{"dt": 0.001, "comm_mac": "slotted", "comm_decoder": "threshold"})
	silent := sim.Input{Kind: "transmit", Agents: []int64{0}, Args: []float64{0}}
	for loss, want := range map[string]string{"1": "interference interference", "6": "interference delivered", "": "blocked delivered"} {
		links := start(t, k.with(keys{"obstacles": csv("shape,x,y,size_x,size_y,loss_db box,5,0,1,4," + loss)})).run(1, silent).table("links")
		if got := links["fate"].Texts[0] + " " + links["fate"].Texts[2]; got != want {
			t.Errorf("loss_db %q: the fates are %s, want %s", loss, got, want)
		}
		if gap := links["rssi_dbm"].Floats[2] - links["rssi_dbm"].Floats[0]; loss == "6" && math.Abs(gap-6) > 1e-9 {
			t.Errorf("the wall takes off %v dB, want 6", gap)
		}
	}
}

func TestFadingLastsItsStepsAndIsTheSameBothWays(t *testing.T) {
	w := start(t, star(10).with(keys{"comm_fading": "rayleigh", "comm_fading_steps": 4, "comm_shadow_db": 5}))
	last := 0.0
	for step := 1; step <= 12; step++ {
		levels := w.run(1).table("links")["rssi_dbm"].Floats
		if levels[0] != levels[1] || (levels[0] != last) != (step == 1 || step%4 == 0) {
			t.Errorf("step %d: %v dBm, after %v", step, levels, last)
		}
		last = levels[0]
	}
}

func TestABroadcastCostsItsPowerTimesItsAirtimeOnce(t *testing.T) {
	w := start(t, star(5, 10).with(keys{"comm_tx_dbm": 20, "comm_message_size": 25, "battery_j": 1}))
	w.run(1, sim.Input{Kind: "transmit", Args: []float64{1, 0.5, 0}})
	const joules = 0.1 * 0.002 // 800 bits and 25 floats of 32, at 800 kbit/s
	table := 0.0
	for _, share := range w.table("links")["joules"].Floats {
		table += share
	}
	_, _, energy, _ := w.Agents()
	for what, got := range map[string]float64{"the counter": w.metric("comm_energy_j"), "the table": table, "the batteries": 3 - energy[0] - energy[1] - energy[2]} {
		if math.Abs(got/(1.5*joules)-1) > 1e-9 {
			t.Errorf("%s: %v J, want %v", what, got, 1.5*joules)
		}
	}
}

func TestCarrierSenseHelpsOnlyThoseThatHearEachOther(t *testing.T) {
	atCentre := func(distance float64, mac string) (share float64) {
		w := start(t, star(distance, -distance).with(keys{"comm_mac": mac, "comm_decoder": "threshold", "comm_sinr_db": 0.5, "dt": 0.008}))
		for range 1000 {
			fates := w.run(1, sim.Input{Kind: "transmit", Args: []float64{0, 1, 1}}).table("links")["fate"].Texts
			if fates[0] == "delivered" {
				share += 0.001
			}
		}
		return share
	}
	if near, hidden, aloha := atCentre(20, "csma"), atCentre(90, "csma"), atCentre(20, "aloha"); near < 0.95 || math.Abs(hidden-0.75) > 0.05 || math.Abs(aloha-0.75) > 0.05 {
		t.Errorf("of two senders' bundles, %v arrive under CSMA, %v if they are hidden from each other, and %v under ALOHA", near, hidden, aloha)
	}
}

func TestTheSharedChannelWarnsOfItsCutOffs(t *testing.T) {
	for want, k := range map[string]keys{
		"comm_range cuts off":              {"comm_range": 50, "comm_interference_range": 200},
		"comm_interference_range cuts off": {"comm_range": 120, "comm_interference_range": 120},
		"locks on only above -5 dB":        {"comm_range": 200, "comm_decoder": "threshold", "comm_sinr_db": -9},
	} {
		if got := start(t, air.with(k).with(keys{"bound": 500})).warnings(); !strings.Contains(got, want) || strings.Contains(got, "\n") {
			t.Errorf("got %q, want only %q", got, want)
		}
	}
	for _, k := range []keys{{"bound": 500, "comm_range": 120}, {"bound": 10, "comm_range": 20}} {
		if got := start(t, air.with(k)).warnings(); got != "" {
			t.Errorf("%v: %s", k, got)
		}
	}
}

func TestTheSharedChannelIsExactUnderRewindWhileItsKeysChange(t *testing.T) {
	k := air.with(keys{
		"num_agents": 40, "bound": 150, "init_speed": 50, "controller": "flocking", "fault_prob": 0.01,
		"comm_range": 120, "comm_latency_steps": 2, "comm_ttl_steps": 3,
	})
	simtest.Check(t, swarm.Model, simtest.Options{Config: k.config(), Steps: 14, NoScan: true, Inputs: map[int64][]sim.Input{
		3: {sim.Set("comm_mac", "slotted")}, 5: {sim.Set("comm_shadow_db", "4"), sim.Set("comm_range", "90")},
		7: {sim.Set("comm_bundle_kb", "0.2"), sim.Set("comm_mac", "aloha")}, 9: {sim.Set("comm_fading", "rayleigh"), sim.Set("comm_seed", "5")},
	}})
}

func TestACrowdOnTheSharedChannelStopsAtTheMemoryLimit(t *testing.T) {
	config := air.with(keys{"init_file": placed(make([]vec, 1500), nil), "comm_range": 5, "comm_mac": "tdma", "dt": 2}).config()
	config.MaxMemory = 4 << 20
	if err := open(t, swarm.Model, config).Step(nil); err == nil || !strings.Contains(err.Error(), "comm_range") {
		t.Errorf("got %v, want a refusal that names comm_range", err)
	}
}
