package swarm_test

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/testkit/validation"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

func TestBadScenesNameTheirCause(t *testing.T) {
	two := csv("kind,count a,1 b,1")
	for want, k := range map[string]keys{
		"kinds.csv: it needs the column kind":                   {"kinds": csv("count 3")},
		`kinds.csv:3: column kind: "A" is repeated from line 2`: {"kinds": csv("kind,count a,1 A,1")},
		"kinds.csv:2: column count: 1.5 is not a whole number":  {"kinds": csv("kind,count a,1.5")},
		`kinds.csv:3: column count: "b" has none`:               {"kinds": csv("kind,count a,1 b,")},
		"kinds.csv:2: column mass: 0 is out of range":           {"kinds": csv("kind,count,mass a,1,0")},
		`did you mean "flocking"`:                               {"kinds": csv("kind,count,controller a,1,floking")},
		`column color: "reed" is neither`:                       {"kinds": csv("kind,count,color a,1,reed")},
		"its counts add up to 0":                                {"kinds": csv("kind,count a,0")},
		`c.drag: there is no kind "c", only a, b`:               {"kinds": two, "c.drag": 1},
		"the same cell as A.drag":                               {"kinds": two, "a.drag": 1, "A.drag": 2},
		"kinds.csv:4: this row adds up the others":              {"kinds": two + " Total,2"},
		"the key kinds is not set":                              {"a.drag": 1},
		`init_file.csv:3: column kind: "c" is not in`:           {"kinds": two, "init_file": csv("position_x,position_y,kind 0,0,a 1,1,c")},
		"add up to 2, but init_file.csv has 1":                  {"kinds": two, "init_file": csv("position_x,position_y 0,0")},
		`obstacles.csv:2: column shape: "bax"`:                  {"obstacles": csv("shape,x,y bax,0,0")},
		"obstacles.csv:2: column size_y: a box needs it":        {"obstacles": csv("shape,x,y,size_x box,0,0,1")},
		"obstacles.csv:2: column radius: -1 is not from":        {"obstacles": csv("shape,x,y,radius sphere,0,0,-1")},
		"leave the cell empty":                                  {"obstacles": csv("shape,x,y,radius,size_z cylinder,0,0,1,0")},
		"they leave no room":                                    {"obstacles": csv("shape,x,y,radius sphere,0,0,900")},
		"init_file.csv:2: (1, 0, 0) is inside an obstacle":      {"obstacles": csv("shape,x,y,radius sphere,0,0,2"), "init_file": csv("position_x,position_y 1,0")},
		"longer than a step":                                    {"comm_channel": "shared", "comm_range": 9, "dt": 0.001},
		"52 is above seu_bit_high":                              {"seu_bit_low": 52},
	} {
		_, err := swarm.Model.New(k.config())
		if wantError(t, err, want); !errors.As(err, new(*sim.ConfigError)) {
			t.Errorf("%v is not a ConfigError", err)
		}
	}
}

func TestOneKindWithEmptyCellsIsThePlainSwarm(t *testing.T) {
	k := flock.with(keys{"num_agents": 200, "bound": 20, "velocity_noise": 0.01, "fault_prob": 0.01})
	plain, kinded := start(t, k).run(30), start(t, k.with(keys{"kinds": csv("kind,count,mass a,150, b,50,1")})).run(30)
	if !slices.Equal(plain.positions(), kinded.positions()) || plain.metric("comm_delivered") != kinded.metric("comm_delivered") {
		t.Error("the two differ")
	}
}

func TestEachKindFollowsItsRow(t *testing.T) {
	w := start(t, keys{
		"kinds":    csv("kind,count,controller,speed_limit,acc_limit,fixed Fast-One,2,,3,, slow,1,none,,, weak,1,,,0.25, base,1,,,,1"),
		"boundary": "open", "acc_min": 1, "init_speed": 1e-9, "velocity_noise": 1e-12, "speed_limit": 100, "dims": 2,
	})
	base := w.positions()[4]
	speeds := func(want ...float64) {
		t.Helper()
		for i, v := range w.velocities() {
			if math.Abs(v.Len()-want[i]) > 1e-6 {
				t.Errorf("agent %d has speed %g, want %g", i, v.Len(), want[i])
			}
		}
	}
	from := w.run(7).positions()[0]
	w.run(1)
	speeds(3, 3, 0, 2, 0)
	if gone := w.positions()[0].Sub(from).Len(); math.Abs(gone-3) > 1e-9 || w.positions()[4] != base {
		t.Errorf("the fast one went %g m, and the base is at %v", gone, w.positions()[4])
	}
	before := w.snapshot()
	w.run(1, sim.Set("fast_one.speed_limit", "2"), sim.Set("slow.controller", "random"))
	speeds(2, 2, math.Sqrt2, 2.25, 0)
	// Only a kind that names its controller goes on under it when the caller steers others.
	w.run(1, sim.Input{Kind: "actions", Agents: []int64{4}, Args: []float64{5, 5, 0}})
	speeds(2, 2, 2*math.Sqrt2, 2.25, 0)
	if err := w.restore(before); err != nil {
		t.Fatal(err)
	}
	w.run(1)
	speeds(3, 3, 0, 2.25, 0)
	if got := w.table("agents")["kind"].Texts; fmt.Sprint(got) != "[Fast-One Fast-One slow weak base]" {
		t.Errorf("the kinds are %v", got)
	}
}

func TestValidTerminalSpeed(t *testing.T) {
	for _, integrator := range integrators {
		k := keys{
			"num_agents": 1, "boundary": "open", "controller": "none", "integrator": integrator, "dt": 0.1,
			"field_type": "uniform", "field_vz": -9.81, "drag": 0.4,
		}
		validation.Scenes.Within(t, "Speed of a fall at g 9.81 with drag 0.4, "+integrator, start(t, k).run(600).velocities()[0].Len(), 9.81/0.4, 1e-6)
		miss := func(steps int) float64 {
			return math.Abs(start(t, k.with(keys{"dt": 2 / float64(steps)})).run(steps).velocities()[0].Len() - 9.81/0.4*(1-math.Exp(-0.8)))
		}
		if cut, want := miss(20)/miss(40), map[string]float64{"euler": 2, "velocity_verlet": 4, "rk4": 16}[integrator]; math.Abs(cut/want-1) > 0.1 {
			t.Errorf("%s: halving dt cuts the error under drag by %g, want %g", integrator, cut, want)
		}
	}
}

func TestValidUnequalMasses(t *testing.T) {
	w := start(t, keys{
		"kinds": csv("kind,count,mass,collision_radius light,60,1,0.3 heavy,40,7.5,0.7"), "controller": "none", "bound": 6, "dt": 0.02, "init_speed": 2,
	})
	momentum := func() (sum vec) {
		for i, v := range w.velocities() {
			sum = sum.Add(v.Scale(map[bool]float64{true: 1, false: 7.5}[i < 60]))
		}
		return sum
	}
	first, collisions := momentum(), 0.0
	for range 500 {
		collisions += w.run(1).metric("collisions_last_step")
	}
	if collisions < 200 {
		t.Fatalf("only %g collisions", collisions)
	}
	validation.Scenes.Within(t, "Kinetic energy of masses 1 and 7.5 after hundreds of elastic collisions", w.metric("kinetic_energy"), (60+40*7.5)*2, 1e-9)
	validation.Scenes.Below(t, "Change in their total momentum", momentum().Sub(first).Len(), 1e-10)
}

func TestAFixedAgentIsAWallAndOneWithoutARadiusAGhost(t *testing.T) {
	w := start(t, keys{
		"kinds":      csv("kind,fixed,collision_radius ball,,1 post,1,1 mark,1,0"),
		"init_file":  csv("position_x,position_y,velocity_x,kind 0,0,1,ball 2,0,5,mark 6,0,5,post"),
		"controller": "none", "dt": 0.25,
	}).run(20)
	if x, v := w.positions(), w.velocities(); v[0].X != -1 || x[0].X < 3 || x[1].X != 2 || x[2].X != 6 || v[2].X != 0 {
		t.Errorf("positions %v, velocities %v", x, v)
	}
}

func TestAControllerKeepsItsOwnKeysMetricsAndColumns(t *testing.T) {
	type own struct {
		Drag, SpeedLimit, SensorRange, SeuRate float64
		Kinds                                  int
	}
	type memory struct{ Kind int }
	model := swarm.Define(swarm.Controller[own, memory]{
		Name:   "old",
		Decide: func(k *own, _ *swarm.Agent, m *memory) vec { m.Kind = k.Kinds; return vec{X: k.Drag + k.SpeedLimit} },
	})
	w := open(t, model, keys{"drag": 1, "speed_limit": 2, "sensor_range": 3, "kinds": 4, "seu_rate": 1}.config()).run(2)
	var m sim.Metrics
	w.Metrics(&m)
	if _, flips := m.Get("seu_flips_total"); flips || w.velocities()[0].X != 6 || w.table("agents")["kind"].Ints[0] != 4 {
		t.Errorf("velocity %v, metrics %v", w.velocities()[0], m)
	}
}

func TestAControllerKnowsKindsAndAddsMetricsAndColours(t *testing.T) {
	type memory struct{ Kind, Heard int }
	red := sim.RGB(0xff0000)
	model := swarm.Define(swarm.Controller[struct{}, memory]{
		Name: "census",
		Decide: func(_ *struct{}, a *swarm.Agent, m *memory) vec {
			for _, peer := range a.Peers {
				if a.KindOf(peer.ID) != a.Kind {
					m.Heard++
				}
			}
			return vec{}
		},
		Metrics: func(_ *struct{}, agents iter.Seq2[*swarm.Agent, *memory], m *sim.Metrics) {
			var heard int64
			for _, memory := range agents {
				heard += int64(memory.Heard)
			}
			m.Count("strangers", heard)
			m.Count("seu_flips_total", -1)
		},
		Color: func(_ *struct{}, a *swarm.Agent, _ *memory) sim.Color { return map[string]sim.Color{"a": red}[a.Kind] },
	})
	kinds := csv("kind,count,comm_range,color a,2,, b,3,,#00f mute,1,0,")
	w := open(t, model, keys{"kinds": kinds, "comm_range": 500, "seu_rate": 0}.config()).run(2)
	var f sim.Frame
	w.Draw(&f)
	if w.metric("strangers") != 12 || w.metric("seu_flips_total") != -1 || f.Points[0].Color != red || f.Points[2].Color != sim.RGB(0x0000ff) {
		t.Errorf("%g strangers heard; points %v", w.metric("strangers"), f.Points)
	}
	if w.table("agents")["kind"].Type != sim.IntColumn {
		t.Error("the engine's column kind hides the controller's")
	}
}

func TestEveryKeyHasAGroupAndNeedsKeysThatExist(t *testing.T) {
	d := swarm.Model.Describe()
	for _, p := range d.Params {
		if p.Group == "" {
			t.Errorf("%s has no group", p.Key)
		}
		for _, need := range strings.FieldsFunc(strings.Join(p.Needs, "|"), func(r rune) bool { return r == '|' }) {
			key, value, exact := strings.Cut(need, "=")
			other, err := d.Param(key)
			if err == nil && exact {
				_, err = other.Parse(value)
			}
			if err != nil {
				t.Errorf("%s needs %s: %v", p.Key, need, err)
			}
		}
	}
}
