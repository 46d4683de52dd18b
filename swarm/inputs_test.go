package swarm_test

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/retick/retick/internal/testkit/validation"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/simtest"
	"github.com/retick/retick/swarm"
)

func event(kind string, args ...float64) sim.Input { return sim.Input{Kind: kind, Args: args} }

func remember(name, typ string, cells ...float64) sim.Input {
	return sim.Input{Kind: "memory", Key: name, Value: typ, Args: cells}
}

func TestWrongEventsChangeNothing(t *testing.T) {
	w := start(t, keys{"kinds": csv("kind,count a,2"), "comm_range": 500, "obstacles": csv("shape,x,y,radius sphere,0,0,5")}).run(3)
	before := w.hash()
	for want, in := range map[string]sim.Input{
		"fail: there is no agent 2":    event("fail", 2),
		"there is no agent 0.5":        event("place", 0.5, 9, 9, 9),
		"is outside the box":           event("place", 0, 101, 0, 0),
		"is inside an obstacle":        event("place", 0, 1, 0, 0),
		"agent 1, 2, is not from 0 to": event("transmit", 1, 2),
		"as 4 numbers, and got 1":      remember("m", "float64[2,2]", 1),
		"not a type such as":           remember("m", "float64", 1),
		"letters, digits":              remember("a,b", "float64[]", 1),
		"cannot change during a run":   sim.Set("a.count", "3"),
		"cannot be removed":            sim.Set("a.comm_range", "0"),
	} {
		err := w.Step([]sim.Input{event("fail", 0), sim.Set("a.drag", "0.5"), in})
		if wantError(t, err, want); !errors.Is(err, sim.ErrRefused) || w.hash() != before {
			t.Errorf("%v: not refused, or the state changed", err)
		}
	}
}

// addsUp checks that every offer has exactly one fate. Bundles have 100 bytes.
func (w world) addsUp() {
	w.t.Helper()
	var m sim.Metrics
	w.Metrics(&m)
	sum := w.metric("comm_delivered") + w.metric("comm_bytes_in_flight")/100
	for _, fate := range []string{"loss", "bandwidth", "fault", "blocked", "access", "deaf", "weak", "interference"} {
		metric, _ := m.Get("comm_dropped_" + fate)
		sum += metric.Value
	}
	if sum != w.metric("comm_attempted") || sum == 0 {
		w.t.Errorf("the fates add up to %g: %v", sum, m)
	}
}

func TestFailAndPlaceLeaveTheRadioAlone(t *testing.T) {
	w := start(t, keys{"num_agents": 3, "controller": "none", "comm_range": 500, "comm_latency_steps": 2}).run(4)
	was := w.positions()[1]
	w.run(1, event("fail", 2), event("fail", 2), event("place", 1, 7, 8, 9)).addsUp()
	view, _ := w.Peers(nil, 0)
	if w.positions()[1] != (vec{X: 7, Y: 8, Z: 9}) || w.metric("num_faulty") != 1 || len(view) != 2 || view[0].Position != was {
		t.Errorf("agent 1 is at %v, and agent 0 believes %v", w.positions()[1], view)
	}
	position, velocity, energy, faulty := w.Agents()
	if err := w.SetState(position, velocity, energy, faulty, 5); err != nil {
		t.Fatal(err)
	}
	w.addsUp()
}

func TestAnAgentThatHearsNobodyHasNoAge(t *testing.T) {
	k := keys{"init_file": placed([]vec{{}, {X: 1}, {X: 50}}, nil), "controller": "none", "comm_range": 5, "comm_latency_steps": 1}
	if got := fmt.Sprint(start(t, k).run(3).table("agents")["aoi"].Floats); got != "[1 1 NaN]" {
		t.Errorf("aoi is %s", got)
	}
}

func TestTransmitHoldsForOneStepAndTalkCostsBattery(t *testing.T) {
	quiet := swarm.Define(swarm.Controller[struct{}, struct{}]{Name: "quiet", Decide: func(_ *struct{}, a *swarm.Agent, _ *struct{}) vec {
		if a.ID == 0 && a.Step == 3 {
			a.Transmit = 0
		}
		return vec{}
	}})
	for channel, joules := range map[string]float64{"links": 800 * 1e-9 * (100 + 900), "shared": 1e-3 * 800 / 250e3} {
		w := open(t, quiet, keys{
			"init_file": placed([]vec{{}, {X: 10}, {X: 30}}, nil), "comm_range": 35, "comm_channel": channel, "comm_mac": "tdma",
			"comm_eb0_j_per_bit": 1e-9, "comm_d0_m": 1, "battery_j": 2.5 * joules,
		}.config())
		heard := func(inputs ...sim.Input) bool {
			view, _ := w.run(1, inputs...).Peers(nil, 1)
			w.addsUp()
			return len(view) > 0 && view[0].ID == 0
		}
		got := []bool{heard(sim.Input{Kind: "transmit", Agents: []int64{0}, Args: []float64{0}}), heard(), heard()}
		if _, _, energy, _ := w.Agents(); fmt.Sprint(got) != "[false true false]" || math.Abs(energy[0]-0.6) > 1e-12 {
			t.Errorf("%s: heard %v, with %g of the battery left", channel, got, energy[0])
		}
		if _, _, _, faulty := w.run(3).Agents(); !faulty[2] {
			t.Errorf("%s: a flat battery still works", channel)
		}
	}
}

func TestTheTableOfLinksAgreesWithTheCounters(t *testing.T) {
	for _, channel := range []string{"links", "shared"} {
		w := start(t, keys{
			"num_agents": 150, "dims": 2, "bound": 150, "dt": 0.05, "comm_range": 130, "comm_channel": channel, "comm_loss_prob": 0.2,
			"obstacles": csv("shape,x,y,radius cylinder,0,0,20"),
		}).run(1)
		links, count, joules := w.table("links"), map[string]float64{}, 0.0
		for row, fate := range links["fate"].Texts {
			count[fate]++
			joules += links["joules"].Floats[row]
			a, b := w.positions()[links["sender"].Ints[row]], w.positions()[links["receiver"].Ints[row]]
			d, rssi := w.Offset(a, b).Len(), links["rssi_dbm"].Floats[row]
			if links["distance"].Floats[row] != d || channel == "shared" && fate == "delivered" && math.Abs(rssi+46.68+30*math.Log10(max(d, 1))) > 1e-3 {
				t.Fatalf("%s: row %d is wrong", channel, row)
			}
		}
		for fate, n := range count {
			if name := map[bool]string{true: "comm_", false: "comm_dropped_"}[fate == "delivered"] + fate; w.metric(name) != n {
				t.Errorf("%s: %g rows say %s, and the counter is %g", channel, n, fate, w.metric(name))
			}
		}
		if w.addsUp(); math.Abs(joules/w.metric("comm_energy_j")-1) > 1e-9 || len(count) < map[string]int{"links": 3, "shared": 6}[channel] {
			t.Errorf("%s: %g J in the table, with fates %v", channel, joules, count)
		}
	}
}

func TestTheAgeOfInformationGrowsWhileNothingArrives(t *testing.T) {
	w := start(t, keys{
		"init_file": placed([]vec{{}, {X: 4}, {X: 8}, {X: 40}, {X: 44}, {X: 70}}, nil), "controller": "none",
		"comm_range": 5, "comm_latency_steps": 2, "comm_stats": "on",
	})
	stats := func() string {
		return fmt.Sprint(w.metric("comm_aoi_steps"), w.metric("comm_components"), w.metric("comm_largest_component"))
	}
	got := []string{stats()}
	w.run(9)
	got = append(got, stats())
	w.run(1, sim.Set("comm_loss_prob", "1")).run(9, event("fail", 1))
	if got = append(got, stats()); !slices.Equal(got, []string{"0 3 3", "2 3 3", "10 4 2"}) {
		t.Errorf("got %q", got)
	}
}

func TestTheInspectorSaysWhyAPeerIsNotHeard(t *testing.T) {
	w := start(t, keys{
		"init_file":  placed([]vec{{}, {X: 9}, {X: -9}, {Y: 9}, {Y: -9}, {X: 60}}, []vec{{}, {Y: 1}, {}, {}, {}, {}}),
		"controller": "none", "comm_range": 20, "comm_latency_steps": 2, "obstacles": csv("shape,x,y,radius sphere,-4,0,1"),
	}).run(3, event("fail", 3), event("transmit", 1, 1, 1, 1, 0, 1))
	var f sim.Frame
	w.World.(sim.AgentDrawer).DrawAgent(0, &f)
	beliefs, unheard := f.Panels[0].Columns, f.Panels[1].Columns
	if got := fmt.Sprint(beliefs[0].Ints, beliefs[1].Ints, beliefs[2].Floats, unheard[0].Ints, unheard[2].Texts, len(f.BoldLines)); got != "[1] [2] [2] [2 3 4] [blocked failed silent] 1" {
		t.Errorf("got %s", got)
	}
}

func TestMemoryFromOutsideIsPartOfTheState(t *testing.T) {
	k := keys{"num_agents": 2}
	w, plain := start(t, k), start(t, k).run(3)
	w.run(1, remember("total", "float32[2,2]", 1, 2, 3, 4), remember("gain", "float64[]", 7))
	saved, other := w.snapshot(), start(t, k).run(1, remember("total", "float32[2,2]", 1, 2, 9, 4), remember("gain", "float64[]", 7))
	if diffs := w.plan().Diff(w.State(), other.State()); len(diffs) != 1 || diffs[0].Agent != 1 {
		t.Errorf("the diff is %+v", diffs)
	}
	if w.run(1, remember("total", "")).run(1, remember("gain", "")); w.hash() != plain.hash() {
		t.Error("a swarm without arrays has another hash than one that never had any")
	}
	if err := w.restore(saved); err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(w.run(1).Memory(), w.table("agents")["memory_total_1"].Floats, w.table("memory")["agent_id"].Ints)
	if got != "[{gain float64[] [7]} {total float32[2,2] [1 2 3 4]}] [2 4] [-1 0 0 1 1]" {
		t.Errorf("got %s", got)
	}
}

func TestTeleportDropsTheOvershoot(t *testing.T) {
	w := start(t, keys{"init_file": placed([]vec{{X: 9, Y: -9, Z: 9}}, []vec{{X: 5, Y: -3, Z: 1}}), "bound": 10, "boundary": "teleport", "controller": "none"})
	if x := w.run(1).positions()[0]; x != (vec{X: -10, Y: 10, Z: 10}) {
		t.Errorf("at %v", x)
	}
}

func TestValidUpsets(t *testing.T) {
	const n, rate, low, high = 60_000, 0.3, 3, 22
	still := slices.Repeat([]vec{{X: 1, Y: 1, Z: 1}}, n)
	w := start(t, keys{
		"init_file": placed(still, still), "controller": "none", "dt": 0.5, "seu_rate": rate, "seu_bit_low": low, "seu_bit_high": high,
	}).run(1)
	var counts [6][64]float64
	flips := 0.0
	for i, x := range w.positions() {
		v := w.velocities()[i]
		for k, number := range []float64{x.X, x.Y, x.Z, v.X, v.Y, v.Z} {
			if flipped := math.Float64bits(number) ^ math.Float64bits([]float64{1.5, 1}[k/3]); flipped != 0 {
				counts[k][bits.TrailingZeros64(flipped)]++
				flips += float64(bits.OnesCount64(flipped))
			}
		}
	}
	const cells = 6 * (high - low + 1)
	chi2 := 0.0
	for k := range counts {
		for _, count := range counts[k][low : high+1] {
			chi2 += (count - flips/cells) * (count - flips/cells) / (flips / cells)
		}
	}
	if flips != w.metric("seu_flips_total") || w.metric("num_faulty") != 0 {
		t.Errorf("%g bits differ, and %g are counted", flips, w.metric("seu_flips_total"))
	}
	validation.Scenes.Near(t, "Bits flipped in one step of 60,000 agents at `seu_rate` 0.3", flips, n*rate, 4*math.Sqrt(n*rate*(1-rate)))
	validation.Scenes.Near(t, "χ² of those flips against an even spread over 6 numbers and 20 bits", chi2, cells-1, 4*math.Sqrt(2*(cells-1)))
}

func TestHugeNumbersFromUpsetsFailAgentsAndNotTheRun(t *testing.T) {
	for i, boundary := range []string{"periodic", "reflect", "open", "teleport"} {
		w := start(t, flock.with(keys{
			"num_agents": 100, "bound": 15, "boundary": boundary, "seu_rate": 0.1, "seu_bit_low": 60, "seu_bit_high": 62, "ctl_predictor": "const_vel",
			"comm_channel": []string{"links", "shared"}[i/2], "comm_bw_kbps": 250, "comm_stats": "on", "sensor_range": 5,
		}))
		for range 100 {
			w.run(1).Metrics(new(sim.Metrics))
		}
		w.Draw(new(sim.Frame))
		w.table("sensed")
		if err := w.restore(w.snapshot()); err != nil || w.metric("num_faulty") == 0 {
			t.Errorf("%s: %v, with %g faulty", boundary, err, w.metric("num_faulty"))
		}
	}
}

func TestScenesAreExactUnderRewindAndWorkers(t *testing.T) {
	scene := keys{
		"kinds":     csv("kind,count,controller,mass,comm_range,fixed,jam_dbm a,40,flocking,2,,, b,20,consensus,,12,, c,2,,,,1, j,1,random,,,,-20"),
		"obstacles": csv("shape,x,y,size_x,size_y,radius,loss_db box,5,0,1,20,,6 sphere,-9,4,,,5,"), "bound": 15, "dt": 0.2, "init_speed": 3,
		"collision_radius": 0.8, "comm_range": 9, "comm_latency_steps": 2, "comm_ttl_steps": 2, "comm_stats": "on", "battery_j": 2e-5,
		"seu_rate": 0.05, "seu_bit_high": 63, "drag": 0.1, "speed_limit": 4, "sensor_range": 5,
	}
	inputs := map[int64][]sim.Input{
		3: {sim.Set("a.collision_radius", "1.2"), event("fail", 5)}, 5: {event("place", 1, 14, 14, 14), remember("m", "float64[1]", 1)},
		7: {{Kind: "transmit", Agents: []int64{2, 3}, Args: []float64{0, 0.5}}, sim.Set("b.comm_range", "20")},
	}
	for _, channel := range []string{"links", "shared"} {
		simtest.Check(t, swarm.Model, simtest.Options{Config: scene.with(keys{"comm_channel": channel}).config(), Steps: 15, Inputs: inputs, NoScan: true})
	}
}
