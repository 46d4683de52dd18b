package swarm_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

func pick[T any](r *rng.Stream, options ...T) T { return options[r.IntN(len(options))] }

// liveKeys draws values for the keys that may change during a run.
func liveKeys(r *rng.Stream) keys {
	return keys{
		"comm_loss_prob": pick(r, 0, 0.1, 0.1, 0.5, 0.5, 1), "comm_bw_kbps": pick(r, 0, 0, 1e3, 8), "comm_bundle_kb": pick(r, 0.1, 0.25),
		"comm_seed": r.IntN(99), "velocity_noise": pick(r, 0, 0, 0.05), "actuator_noise": pick(r, 0, 0, 0.3),
		"field_type": pick(r, "none", "none", "uniform", "central"), "field_strength": pick(r, 1, 0.3), "field_vx": 0.2, "field_vz": -0.1,
		"collision_radius": pick(r, 0, 0, 0.1, 0.4), "collision_restitution": pick(r, 0, 0.6, 1),
		"energy_rate": pick(r, 0, 0, 0.4), "fault_prob": pick(r, 0, 0, 0.004, 0.03), "ctl_predictor": pick(r, "none", "const_vel"),
	}
}

func randomKeys(r *rng.Stream) keys {
	bound := pick(r, 3.1, 5, 12)
	k := liveKeys(r).with(keys{
		"num_agents": pick(r, 1, 2, 9, 30, 30, 55), "bound": bound, "init_spread": bound * pick(r, 1, 1, 0.4), "dims": pick(r, 2, 3),
		"boundary": pick(r, "periodic", "periodic", "reflect", "open"), "integrator": pick(r, "euler", "velocity_verlet", "rk4"),
		"dt": pick(r, 0.01, 0.1, 0.3), "seed": r.IntN(1 << 32), "init_speed": pick(r, 0.1, 1.5),
		"controller": pick(r, "none", "random", "flocking", "flocking", "rendezvous", "vicsek", "consensus"), "ctl_spacing": 1.1,
		"comm_range": pick(r, 0, 1, 2.5, 2.5, 4, 30), "comm_mode": pick(r, "gate", "gate", "meter"), "comm_message_size": pick(r, 0, 2),
		"comm_latency_steps": pick(r, 0, 1, 4), "comm_ttl_steps": pick(r, 1, 1, 2, 6), "comm_period_steps": pick(r, 1, 1, 3),
	})
	if k["controller"] == "vicsek" {
		k["dims"], k["integrator"] = 2, "euler"
	}
	return k
}

func TestEngineEqualsThePlainReference(t *testing.T) {
	for seed := range int64(160) {
		r := rng.NewKey(seed).Stream()
		t.Run(fmt.Sprint(seed), func(t *testing.T) { race(t, r, randomKeys(r), 24) })
	}
}

// Only a swarm of several tasks goes through the workers.
func TestLargeSwarmEqualsThePlainReference(t *testing.T) {
	r := rng.NewKey(1).Stream()
	race(t, r, randomKeys(r).with(keys{
		"num_agents": 2100, "bound": 14.0, "init_spread": 14.0, "dims": 3, "boundary": "open", "controller": "flocking", "dt": 0.02,
		"comm_range": 2.5, "comm_loss_prob": 0.3, "comm_bw_kbps": 0.0, "comm_latency_steps": 1, "comm_ttl_steps": 2, "comm_period_steps": 1,
		"fault_prob": 0.02, "collision_radius": 0.3,
	}), 4)
}

// race steps both with the same inputs, now and then through a save and a load, and compares them.
func race(t *testing.T, r *rng.Stream, k keys, steps int) {
	config := k.config()
	config.Workers = pick(r, 2, 7)
	w, ref := open(t, swarm.Model, config), newReference(k)
	lookEvery := pick(r, 1, 1, 3, 8)
	for step := range steps {
		inputs, actions, messages := randomInputs(r, ref)
		w.run(1, inputs...)
		ref.advance(actions, messages)
		if r.Chance(0.1) {
			saved := w.snapshot()
			if r.Chance(0.5) {
				w = open(t, swarm.Model, config)
			} else {
				w.run(2)
			}
			if err := w.restore(saved); err != nil {
				t.Fatal(err)
			}
		}
		if step%lookEvery == 0 || step == steps-1 {
			if err := compare(w, ref); err != nil {
				t.Fatalf("step %d: %v\n%v", ref.step, err, ref.keys)
			}
		}
	}
}

func randomInputs(r *rng.Stream, ref *reference) (inputs []sim.Input, actions map[int]vec, messages map[int][]float64) {
	if r.Chance(0.15) {
		changes := liveKeys(r).with(keys{"seed": r.IntN(9), "comm_range": ref.num("comm_range") * 1.1})
		key := pick(r, "comm_loss_prob", "comm_bw_kbps", "comm_bundle_kb", "comm_seed", "comm_range", "seed", "field_type", "fault_prob", "collision_radius")
		inputs, ref.keys[key] = append(inputs, sim.Set(key, fmt.Sprint(changes[key]))), changes[key]
		if key == "seed" {
			ref.mt.Seed(uint32(ref.whole(key)))
		}
	}
	rows := func(kind string, width int) map[int][]float64 {
		in, byAgent, all := sim.Input{Kind: kind}, map[int][]float64{}, r.Chance(0.5)
		for id := range ref.bodies {
			if all || r.Chance(0.5) {
				for range width {
					byAgent[id] = append(byAgent[id], r.Range(-1, 1))
				}
				if in.Args = append(in.Args, byAgent[id]...); !all {
					in.Agents = append(in.Agents, int64(id))
				}
			}
		}
		inputs = append(inputs, in)
		return byAgent
	}
	if r.Chance(0.1) {
		actions = map[int]vec{}
		for id, a := range rows("actions", 3) {
			actions[id] = vec{X: a[0], Y: a[1], Z: a[2]}
		}
	}
	if size := ref.whole("comm_message_size"); size > 0 && r.Chance(0.4) {
		messages = rows("messages", size)
	}
	return inputs, actions, messages
}

func compare(w world, ref *reference) error {
	position, velocity, energy, faulty := w.Agents()
	var ages, entries, inFlight, bundles float64
	for id, b := range ref.bodies {
		if position[id] != b.x || velocity[id] != b.v || energy[id] != b.energy || faulty[id] != b.faulty {
			return fmt.Errorf("agent %d is %v %v %v %v, want %v %v %v %v", id, position[id], velocity[id], energy[id], faulty[id], b.x, b.v, b.energy, b.faulty)
		}
		peers, err := w.Peers(nil, id)
		view := ref.view(id)
		if err != nil {
			return err
		}
		if len(peers) != len(view) {
			return fmt.Errorf("agent %d sees %d peers, want %d", id, len(peers), len(view))
		}
		for i, p := range peers {
			want := view[i]
			if p.ID != want.from || p.Age != ref.step-want.sent || p.Position != want.sender.x || p.Velocity != want.sender.v ||
				p.Offset != ref.offset(b.x, want.sender.x) || !slices.Equal(p.Message, want.sender.message) {
				return fmt.Errorf("agent %d sees %+v, want %+v", id, p, want)
			}
			ages, entries = ages+float64(p.Age), entries+1
		}
	}
	for _, b := range ref.queue {
		if b.counted {
			inFlight, bundles = inFlight+b.bits, bundles+1
		}
	}
	want := map[string]float64{
		"comm_energy_j": ref.joules, "comm_eb_mean_j_per_bit": ref.joules / max(ref.onAir, 1),
		"comm_bytes_in_flight": inFlight / 8, "comm_mean_age_steps": ages / max(entries, 1),
	}
	for _, name := range []string{"collisions_last_step", "comm_attempted", "comm_delivered", "comm_dropped_range", "comm_dropped_bandwidth", "comm_dropped_loss", "comm_dropped_fault"} {
		want[name] = float64(ref.counters[name])
	}
	var got sim.Metrics
	w.Metrics(&got)
	for name, value := range want {
		if m, _ := got.Get(name); m.Value != value {
			return fmt.Errorf("%s is %v, want %v", name, m.Value, value)
		}
	}
	if ended := want["comm_delivered"] + want["comm_dropped_bandwidth"] + want["comm_dropped_loss"] + want["comm_dropped_fault"]; want["comm_attempted"] != ended+bundles {
		return fmt.Errorf("%v bundles were attempted, but %v ended and %v are in flight", want["comm_attempted"], ended, bundles)
	}
	return nil
}
