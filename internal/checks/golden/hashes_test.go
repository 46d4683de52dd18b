package golden

import (
	"fmt"
	"strings"
	"testing"

	"github.com/retick/retick/internal/builtin"
	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
	"github.com/retick/retick/timeline"
)

// swarms reach every integrator, field, boundary and controller. Those with thousands of agents are
// large enough to be split among workers. The swarm's own tests hold such worlds to a plain reference.
var swarms = []struct {
	name, keys string
	steps      int64
	hash       string
}{
	{"flocking", "num_agents=5000 bound=60 dt=0.1 init_speed=2 integrator=velocity_verlet controller=flocking ctl_predictor=const_vel " +
		"collision_radius=0.6 collision_restitution=0.8 comm_range=9 comm_loss_prob=0.1 comm_latency_steps=2 comm_ttl_steps=2 fault_prob=0.002", 6, "787747df9b0a07e1"},
	{"metered", "num_agents=9000 bound=70 dt=0.1 integrator=rk4 field_type=uniform field_vx=0.3 field_vz=-0.1 velocity_noise=0.02 " +
		"actuator_noise=0.1 energy_rate=0.01 comm_range=5 comm_mode=meter comm_loss_prob=0.3 comm_latency_steps=1", 4, "b0edfebaa36e8111"},
	{"rendezvous", "num_agents=150 bound=8 dt=0.2 boundary=reflect init_speed=3 controller=rendezvous collision_radius=0.4 " +
		"collision_restitution=0 comm_range=5 comm_period_steps=3 comm_latency_steps=4", 40, "c37df437812c4506"},
	{"vicsek", "num_agents=100 bound=2.5 dims=2 init_speed=0.03 velocity_noise=2 controller=vicsek comm_range=1 fault_prob=0", 40, "76aa6bd648d90847"},
	{"consensus", "num_agents=60 bound=5 controller=consensus ctl_gain=0.02 comm_range=4 comm_loss_prob=0.2 comm_latency_steps=3", 40, "b7af6c26ea8e2e3d"},
	{"orbits", "num_agents=20 bound=3 dt=0.01 boundary=open init_speed=0.5 field_type=central integrator=rk4 controller=none fault_prob=0", 500, "2715c892c967279d"},
}

func TestSwarmHashes(t *testing.T) {
	for _, c := range swarms {
		t.Run(c.name, func(t *testing.T) {
			config := sim.Config{Values: map[string]string{}}
			for pair := range strings.FieldsSeq(c.keys) {
				key, value, _ := strings.Cut(pair, "=")
				config.Values[key] = value
			}
			if got := oneHash(t, swarm.Model, config, c.steps); got != c.hash {
				t.Errorf("the hash is %s, and was %s", got, c.hash)
			}
		})
	}
}

// The recordings pin these models' hashes.
func TestEveryModelIgnoresWorkersAndObservers(t *testing.T) {
	for _, model := range builtin.Models() {
		t.Run(model.Describe().Name, func(t *testing.T) { oneHash(t, model, testkit.Small(model), 10) })
	}
}

// oneHash runs with 1, 2 and 7 workers, logged and not, and returns the hash that all must give.
func oneHash(t *testing.T, model sim.Model, config sim.Config, steps int64) string {
	t.Helper()
	var first string
	for i, way := range []struct {
		workers int
		logged  bool
	}{{1, false}, {1, true}, {2, false}, {7, true}} {
		config.Workers = way.workers
		tl, err := timeline.New(model, config, timeline.Options{NoHistory: !way.logged})
		for err == nil && tl.Current() < steps {
			if way.logged {
				observe(tl.World())
			}
			err = tl.Step()
		}
		if err != nil {
			t.Fatal(err)
		}
		if hash := fmt.Sprintf("%016x", tl.Hash()); i == 0 {
			first = hash
		} else if hash != first {
			t.Errorf("with %+v the hash is %s, and with one worker unlogged it is %s", way, hash, first)
		}
	}
	return first
}

// observe makes every call that logging and drawing make.
func observe(w sim.World) {
	w.Metrics(new(sim.Metrics))
	w.Draw(new(sim.Frame))
	if table, ok := w.(sim.Tabulator); ok {
		table.Tabulate("agents", new(sim.Rows))
	}
}
