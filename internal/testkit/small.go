package testkit

import (
	"github.com/retick/retick/sim"
)

// small holds a busy little config for each built-in model. The swarm's is so crowded that some
// agents touch, and some bundles are in flight, at every step.
var small = map[string]map[string]string{
	"swarm": {
		"num_agents": "24", "bound": "3", "dt": "0.1", "init_speed": "2", "integrator": "velocity_verlet", "controller": "flocking",
		"collision_radius": "0.6", "collision_restitution": "0.8", "comm_range": "2.5", "comm_bw_kbps": "40", "comm_loss_prob": "0.2",
		"comm_latency_steps": "3", "velocity_noise": "0.1", "energy_rate": "0.0001", "fault_prob": "0.0002",
	},
	"fish":      {"width": "40", "height": "40", "fish": "40", "predators": "2", "cluster_crumbs": "20", "cluster_radius": "5"},
	"traders":   {"ships": "12", "stations": "8"},
	"schelling": {"width": "16", "height": "16", "agents": "200"},
	"wolfsheep": {"width": "20", "height": "20", "sheep": "40", "wolves": "8"},
	"boids":     {"birds": "24", "size": "40"},
	"life":      {"width": "32", "height": "32"},
	"ants":      {"width": "32", "height": "24", "ants": "20", "piles": "2"},
	"noise":     {"width": "16", "height": "12", "scale": "8"},
	"epidemic":  {"nodes": "40", "spread": "0.03", "ill_steps": "100000"},
	"slime":     {"width": "24", "height": "16", "agents": "30", "sensor_distance": "4"},
	"evacuate":  {"people": "100", "reaction_steps": "3000"},
	"colors":    {"width": "20", "height": "16", "drops": "4"},
}

// Small returns a config for a built-in model that is quick to run, and does not end within 8,000 steps.
// For any other it is the default.
func Small(model sim.Model) sim.Config { return sim.Config{Values: small[model.Describe().Name]} }

// Inputs returns, for the first 40 steps of a Small world, a new seed and each kind of input with named arguments.
func Inputs(model sim.Model) map[int64][]sim.Input {
	inputs := map[int64][]sim.Input{30: {sim.Set("seed", "99")}}
	for i, kind := range model.Describe().Inputs {
		in := sim.Input{Kind: kind.Name}
		for k := range kind.Args {
			value := float64(3 + i + k)
			if kind.PerAgent || k > 0 && kind.Args[0] == "agent" { // A share of power, or a place in the swarm's small box.
				value = 0.5
			}
			in.Args = append(in.Args, value)
		}
		if kind.PerAgent {
			in.Agents = []int64{1}
		}
		if len(in.Args) > 0 {
			inputs[int64(10+i)] = []sim.Input{in}
		}
	}
	return inputs
}
