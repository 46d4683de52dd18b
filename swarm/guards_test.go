package swarm_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want %q", err, part)
	}
}

func TestWrongConfigsNameTheirCause(t *testing.T) {
	xy := func(more columns) keys {
		more["position_x"], more["position_y"] = []float64{1, 2}, []float64{0, 0}
		return keys{"init_file": more}
	}
	for want, k := range map[string]keys{
		"comm_latency_steps is 2": {"dt": 0.1, "comm_latency_ms": 300, "comm_latency_steps": 2},
		"the most is 1000000":     {"comm_latency_ms": 1e12},
		"vicsek needs dims: 2":    {"controller": "vicsek"},
		"needs euler":             {"controller": "vicsek", "dims": 2, "integrator": "rk4"},
		"above acc_max":           {"acc_min": 2},
		"does not fit":            {"collision_radius": 101},
		"the most is 4294967295":  {"seed": 1 << 32},
		"agents.csv:3: column position_x: 2 is outside the box":  xy(columns{}).with(keys{"bound": 1.5}),
		"agents.csv:3: column agent_id: 4 is repeated from line": xy(columns{"agent_id": {4, 4}}),
		"agents.csv:2: column energy: 1.5":                       xy(columns{"energy": {1.5, 1}}),
		"agents.csv:3: column position_z: 1 is not 0":            xy(columns{"position_z": {0, 1}}).with(keys{"dims": 2}),
		"needs the columns":                                      {"init_file": columns{"position_x": {0}}},
		"lower num_agents, or raise":                             {"num_agents": 1e8},
		"num_agents or comm_latency_steps, or":                   {"num_agents": 1e4, "comm_range": 1, "comm_latency_steps": 1e5},
		"num_agents or comm_range, or":                           {"num_agents": 1e5, "comm_range": 500},
	} {
		config := k.config()
		config.MaxMemory = 1 << 30
		_, err := swarm.Model.New(config)
		if wantError(t, err, want); !errors.As(err, new(*sim.ConfigError)) {
			t.Errorf("%v is not a ConfigError", err)
		}
	}
}

func TestRefusedStepsChangeNothing(t *testing.T) {
	w := start(t, keys{"num_agents": 2, "comm_range": 500, "comm_latency_steps": 2}).run(3)
	before := w.hash()
	for want, in := range map[string]sim.Input{
		"for each of 2 agents":   {Kind: "actions", Args: []float64{1, 2, 3}},
		"ay of agent 1 is NaN":   {Kind: "actions", Args: []float64{0, 0, 0, 0, math.NaN(), 0}},
		"there is no agent 2":    {Kind: "actions", Agents: []int64{2}, Args: []float64{1, 2, 3}},
		"agent 1 is given twice": {Kind: "actions", Agents: []int64{1, 1}, Args: make([]float64, 6)},
		"set comm_message_size":  {Kind: "messages", Args: []float64{1, 2}},
		"must start with it":     sim.Set("controller", "consensus"),
		"cannot be removed":      sim.Set("comm_range", "0"),
	} {
		err := w.Step([]sim.Input{sim.Set("seed", "3"), in})
		if wantError(t, err, want); !errors.Is(err, sim.ErrRefused) || w.hash() != before {
			t.Errorf("%v: not refused, or the state changed", err)
		}
	}
}

func TestARunThatBlowsUpNamesTheStepAndTheAgent(t *testing.T) {
	w := start(t, keys{"num_agents": 3, "boundary": "open", "controller": "none"}).run(4)
	push := []sim.Input{{Kind: "actions", Agents: []int64{2}, Args: []float64{1e308, 0, 0}}}
	wantError(t, errors.Join(w.Step(push), w.Step(push)), "step 6: the position or velocity of agent 2")

	lost := swarm.Define(swarm.Controller[struct{}, struct{}]{
		Name: "lost", Decide: func(*struct{}, *swarm.Agent, *struct{}) vec { return vec{X: math.NaN()} },
	})
	wantError(t, open(t, lost, keys{"acc_limit": 1, "speed_limit": 1}.config()).Step(nil), "step 1: the position or velocity of agent 0")

	w = start(t, keys{"controller": "consensus", "comm_range": 500, "ctl_gain": 1e200}).run(2)
	wantError(t, w.Step(nil), "step 3: the value or message of agent 0")
}

func TestASwarmThatBunchesUpStopsAtTheMemoryLimit(t *testing.T) {
	config := keys{"num_agents": 3000, "controller": "rendezvous", "comm_range": 20, "boundary": "reflect", "field_type": "uniform", "field_vx": 9, "field_vy": 9, "field_vz": 9, "dt": 0.5}.config()
	config.MaxMemory = 8 << 20
	w := open(t, swarm.Model, config).run(1)
	var err error
	for range 500 {
		if err = w.Step(nil); err != nil {
			break
		}
	}
	wantError(t, err, "over the limit of 8 MiB; lower num_agents or comm_range")
}

func TestARefusalNamesTheKeyThatCausedIt(t *testing.T) {
	for key, value := range map[string]string{"collision_radius": "100", "comm_range": "200"} {
		config := keys{"num_agents": 3000, "comm_range": 1, "collision_radius": 0.1}.config()
		config.MaxMemory = 8 << 20
		w := open(t, swarm.Model, config)
		wantError(t, w.Step([]sim.Input{sim.Set(key, value)}), "lower num_agents or "+key+", or raise")
		config.Values[key] = value
		_, err := swarm.Model.New(config)
		wantError(t, err, "lower num_agents or "+key+", or raise")
	}
}

func TestTheHostIsAskedBeforeListsGrow(t *testing.T) {
	full := errors.New("the quota is used up")
	config := keys{"init_file": placed(make([]vec, 1200), nil), "comm_range": 1, "controller": "flocking"}.config()
	config.Reserve = func(bytes int64) error {
		if bytes > 2<<20 {
			return full
		}
		return nil
	}
	if err := open(t, swarm.Model, config).Step(nil); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

func TestLookingNeverStopsARun(t *testing.T) {
	// Fast agents meet new peers in every step and remember them, so views outgrow the neighbours.
	config := keys{
		"num_agents": 400, "controller": "none", "init_speed": 50, "comm_range": 40, "comm_ttl_steps": 30, "sensor_range": 100,
	}.config()
	for _, limit := range []int64{15 << 17, 5 << 19, 7 << 19} {
		config.MaxMemory = limit
		watched, alone := open(t, swarm.Model, config), open(t, swarm.Model, config).run(40)
		for range 40 {
			watched.run(1).Metrics(new(sim.Metrics))
			_, _ = watched.Sensed(nil, 0)
		}
		if watched.hash() != alone.hash() {
			t.Errorf("within %d bytes, looking changed the run", limit)
		}
	}
}

func TestATableIsCountedBeforeItIsBuilt(t *testing.T) {
	config := keys{"num_agents": 300, "comm_range": 1000, "comm_message_size": 1024}.config()
	config.MaxMemory = 64 << 20
	w := open(t, swarm.Model, config).run(1)
	for table, limit := range map[string]int64{"peers": 0, "links": 1 << 20} {
		rows := sim.Rows{MaxBytes: limit}
		wantError(t, sim.Tabulate(w.World, table, &rows), "the table "+table+" needs about")
		if slices.ContainsFunc(rows.Columns, func(c sim.Column) bool { return c.Len() > 0 }) {
			t.Errorf("part of %s was built", table)
		}
	}
	if err := sim.Tabulate(w.run(1).World, "peers", &sim.Rows{Want: []string{"sender"}}); err != nil {
		t.Errorf("one column fits: %v", err)
	}
}

func TestWarnings(t *testing.T) {
	warnings := func(config sim.Config, steps int) string {
		return strings.Join(open(t, swarm.Model, config).run(steps).World.(sim.Warner).Warnings(), "\n")
	}
	if got := warnings(flock.config(), 1); got != "" {
		t.Errorf("a sound config warns: %s", got)
	}
	wantError(t, errors.New(warnings(sim.Config{Values: map[string]string{"num_agents": "1000"}, Steps: 100}, 0)), "about 366 of 1000 agents working after 100 steps")
	for want, k := range map[string]keys{
		"comm_loss_prob has no effect without comm_range": {"comm_loss_prob": 0.1},
		"field_vx has no effect without field_type":       {"field_vx": 1},
		"rounds to 0 steps":                               {"comm_range": 1, "comm_latency_ms": 300},
		"all are dropped":                                 {"comm_range": 1, "comm_bw_kbps": 0.1},
		"sees no peers":                                   {"controller": "flocking"},
		"flat batteries took out 10 of 10":                {"energy_rate": 1, "init_speed": 5},
		"wrong periodic image":                            {"collision_radius": 41},
		"comm_energy_j loses its precision":               {"comm_range": 1e13},
		"drag * dt is 3":                                  {"drag": 3},
		"comm_mac does nothing":                           {"comm_range": 1, "comm_mac": "tdma"},
		"eve.jam_dbm jams nothing":                        {"kinds": csv("kind,count,jam_dbm eve,1,0")},
		"add up to 1, and they decide":                    {"kinds": csv("kind,count a,1"), "num_agents": 5},
		"1 of the 1 shapes":                               {"obstacles": csv("shape,x,y,radius sphere,500,0,1")},
		"renumbered":                                      {"init_file": columns{"agent_id": {1}, "position_x": {0}, "position_y": {0}}},
	} {
		wantError(t, errors.New(warnings(k.config(), 1)), want)
	}
}

func TestSetStateAndRNGStateResumeARun(t *testing.T) {
	k := keys{"num_agents": 50, "velocity_noise": 0.1, "fault_prob": 0.01, "energy_rate": 1e-4, "comm_range": 60, "comm_loss_prob": 0.5}
	straight, resumed := start(t, k).run(20), start(t, k.with(keys{"seed": 9}))
	position, velocity, energy, faulty := straight.Agents()
	wantError(t, resumed.SetState(position[1:], velocity, energy, faulty, 20), "number of agents")
	wantError(t, resumed.SetState(slices.Repeat([]vec{{X: 101}}, 50), velocity, energy, faulty, 20), "agent 0")
	if err := errors.Join(resumed.SetState(position, velocity, energy, faulty, 20), resumed.SetRNGState(straight.RNGState())); err != nil {
		t.Fatal(err)
	}
	want, _ := straight.run(20).Edges(nil)
	got, _ := resumed.run(20).Edges(nil)
	if !slices.Equal(resumed.positions(), straight.positions()) || !slices.Equal(got, want) || len(want) == 0 {
		t.Error("the resumed run differs")
	}
}

func TestASteadyStepAllocatesNothing(t *testing.T) {
	for name, k := range map[string]keys{
		"gas":   flock.with(keys{"num_agents": 5000, "bound": 85, "controller": "random", "acc_min": -0.01, "acc_max": 0.01, "fault_prob": 1e-4}),
		"views": flock.with(keys{"ctl_cohesion": 0, "ctl_alignment": 0, "comm_ttl_steps": 3, "comm_period_steps": 2}),
	} {
		config := k.config()
		config.Workers = 2
		w := open(t, swarm.Model, config).run(100)
		// A worker makes its scratch memory in its first task, which may come late.
		allocations := func() float64 { return testing.AllocsPerRun(1, func() { w.run(30) }) }
		if n := min(allocations(), allocations(), allocations()); n != 0 {
			t.Errorf("%s: %v allocations in 30 steps", name, n)
		}
	}
}

// FuzzRestore wants any state that passes validation to step, draw and measure without a panic.
func FuzzRestore(f *testing.F) {
	k := keys{
		"bound": 2, "controller": "consensus", "comm_range": 3, "comm_latency_steps": 1, "comm_ttl_steps": 2, "collision_radius": 0.5,
		"comm_stats": true, "kinds": csv("kind,count,mass a,2,1 b,2,3"), "b.drag": 0.1, "obstacles": csv("shape,x,y,radius sphere,0,0,0.5"),
	}
	saved := start(f, k).run(5, sim.Input{Kind: "memory", Key: "m", Value: "float64[4]", Args: []float64{1, 2, 3, 4}}).snapshot()
	for at := 0; at < len(saved); at += 23 {
		f.Add(at, []byte{0xff, 0x7f})
	}
	f.Fuzz(func(t *testing.T, at int, patch []byte) {
		damaged := slices.Clone(saved)
		copy(damaged[uint(at)%uint(len(damaged)):], patch)
		w := start(t, k)
		for ok, step := w.restore(damaged) == nil, 0; ok && step < 4; step++ {
			w.Metrics(new(sim.Metrics))
			w.Draw(new(sim.Frame))
			ok = w.Step(nil) == nil
		}
	})
}
