package swarm_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/kit/swarmview"
	"github.com/retick/retick/internal/testkit/validation"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

func TestNobodyPassesAThinWall(t *testing.T) {
	// Two walls cut even a periodic box in two.
	walls := csv("shape,x,y,size_x,size_y box,-5,0,1e-6,40 box,5,0,1e-6,40")
	for _, boundary := range []string{"periodic", "reflect", "teleport"} {
		for name, k := range map[string]keys{
			"fast":    {"init_speed": 1e4, "collision_restitution": 1},
			"crowded": {"collision_radius": 0.9, "field_type": "uniform", "field_vx": 5, "collision_restitution": 0, "dt": 0.2},
			"upset":   {"seu_rate": 0.2, "seu_bit_high": 63, "seu_bit_low": 45, "init_speed": 1},
		} {
			w := start(t, k.with(keys{"num_agents": 80, "dims": 2, "bound": 10, "boundary": boundary, "obstacles": walls}))
			between := func(i int) bool { return math.Abs(w.positions()[i].X) < 5 }
			var first [80]bool
			for i := range first {
				first[i] = between(i)
			}
			for step := range 60 {
				w.run(1)
				for i := range first {
					if between(i) != first[i] {
						t.Fatalf("%s, %s: agent %d crossed in step %d", boundary, name, i, step+1)
					}
				}
			}
		}
	}
}

func TestABallBouncesOffAWallWithItsRestitution(t *testing.T) {
	w := start(t, keys{
		"obstacles": csv("shape,x,y,size_x,size_y box,6,0,2,50"), "init_file": placed([]vec{{}}, []vec{{X: 8, Y: 1}}),
		"controller": "none", "collision_radius": 1, "collision_restitution": 0.5,
	}).run(1)
	if x, v := w.positions()[0], w.velocities()[0]; x.Sub(vec{X: 2, Y: 1}).Len() > 1e-6 || v != (vec{X: -4, Y: 1}) {
		t.Errorf("at %v with velocity %v", x, v)
	}
}

func TestAMapIsSolidWhereItIsDarkAndNobodySpawnsThere(t *testing.T) {
	dark, light := sim.RGB(0x202020), sim.RGB(0xcdcdcd)
	picture := sim.File{Name: "map.png", Width: 2, Height: 2, Pixels: []sim.Color{dark, light, dark, dark}}
	w := start(t, keys{"num_agents": 500, "dims": 2, "bound": 10, "obstacles": picture, "obstacle_scale": 10, "boundary": "reflect"})
	for step := range 20 {
		for i, x := range w.positions() {
			if x.X < 0 || x.Y < 0 {
				t.Fatalf("step %d: agent %d is at %v, and only the top right is free", step, i, x)
			}
		}
		w.run(1)
	}
	var f sim.Frame
	if w.Draw(&f); f.CellsMin.X != -10 || f.CellsMax.Y != 10 || f.Cells[3].A != 0 || f.Cells[1].A == 0 {
		t.Errorf("the map is drawn as %v from %v to %v", f.Cells, f.CellsMin, f.CellsMax)
	}
}

func TestValidLineOfSightAmongDiscs(t *testing.T) {
	// Pairs 20 m apart stand far from each other, among discs that cover none of them.
	const side, density, length, spacing = 56, 0.01, 20.0, 42.0
	var ends []vec
	for i := range side * side {
		at := vec{X: (float64(i%side) - side/2 + 0.25) * spacing, Y: (float64(i/side) - side/2 + 0.5) * spacing / 2}
		ends = append(ends, at, at.Add(vec{X: length}))
	}
	const width, height = side * spacing, side * spacing / 2
	r, discs := rng.NewKey(2).Stream(), new(strings.Builder)
	discs.WriteString("shape,x,y,radius")
	for range int(math.Round(density * width * height)) {
		at := vec{X: r.Range(-width/2, width/2), Y: r.Range(-height/2, height/2)}
		pair := 2 * (int((at.Y+height/2)/(spacing/2))*side + int((at.X+width/2)/spacing))
		if at.Sub(ends[pair]).Len() > 1 && at.Sub(ends[pair+1]).Len() > 1 {
			fmt.Fprintf(discs, " cylinder,%g,%g,1", at.X, at.Y)
		}
	}
	w := start(t, keys{
		"init_file": placed(ends, nil), "obstacles": csv(discs.String()), "dims": 2, "bound": 2000, "boundary": "open", "controller": "none", "comm_range": 20.5,
	}).run(1)
	if w.metric("comm_attempted") != 2*side*side {
		t.Fatalf("%g offers", w.metric("comm_attempted"))
	}
	validation.Scenes.Near(t, "Share of 20 m links that are clear among discs of radius 1 at density 0.01",
		1-w.metric("comm_dropped_blocked")/w.metric("comm_attempted"), math.Exp(-density*(2*length-math.Pi)), 0.025)
}

func TestValidRays(t *testing.T) {
	w := start(t, keys{
		"obstacles": csv("shape,x,y,z,size_x,size_y,size_z,radius box,10,0,0,4,30,2, cylinder,1,12,0,,,,3 sphere,-9,0,3,,,,5 box,0,-5,5,9,1,2,"),
		"init_file": placed([]vec{{}}, nil), "sensor_range": 40, "sensor_rays": 8,
	})
	got := w.Rays(nil, 0)
	for _, c := range []struct {
		ray  int
		what string
		want float64
	}{
		{0, "a box, head on", 8}, {1, "a box, at 45°", 8 * math.Sqrt2}, {2, "a cylinder, off its axis", 12 - math.Sqrt(8)},
		{4, "a sphere above the ray's plane", 5}, {6, "nothing, under a box", 40},
	} {
		validation.Scenes.Near(t, "Length of a ray to "+c.what, got[c.ray], c.want, 1e-12)
	}
}

func TestSensorsSeeWhatIsNearAndInSight(t *testing.T) {
	type memory struct{ Sum float64 }
	model := swarm.Define(swarm.Controller[struct{}, memory]{Name: "watch", Decide: func(_ *struct{}, a *swarm.Agent, m *memory) vec {
		m.Sum = a.Rays[0]
		for _, seen := range a.Sensed {
			m.Sum += seen.Offset.X + seen.Velocity.Y + float64(len(seen.Kind))
		}
		return vec{}
	}})
	k := keys{
		"kinds": csv("kind,count,sensor_range a,100,6 bb,100,2"), "obstacles": csv("shape,x,y,radius cylinder,0,0,4"),
		"dims": 2, "bound": 15, "init_speed": 1, "sensor_rays": 3, "boundary": "reflect",
	}
	w := open(t, model, k.config()).run(5)
	x := w.positions()
	for i := range x {
		var want []int
		for j := range x {
			h := x[j].Sub(x[i])
			nearest := x[i].Add(h.Scale(min(max(-x[i].Dot(h)/h.Dot(h), 0), 1)))
			if i != j && h.Len() <= map[bool]float64{true: 6, false: 2}[i < 100] && nearest.Len() > 4 {
				want = append(want, j)
			}
		}
		seen, _ := w.Sensed(nil, i)
		for k, s := range seen {
			if len(seen) != len(want) || s.ID != want[k] || s.Offset != x[s.ID].Sub(x[i]) || s.Velocity != w.velocities()[s.ID] || s.Kind != s.ID/100 {
				t.Fatalf("agent %d sees %v, want %v", i, seen, want)
			}
		}
		if len(seen) != len(want) {
			t.Fatalf("agent %d sees nobody, want %v", i, want)
		}
	}

	w.run(1, sim.Set("sensing_noise", "0.5"))
	var sums []float64
	var squares, count float64
	for i := range x {
		sum := w.Rays(nil, i)[0]
		seen, _ := w.Sensed(nil, i)
		for _, s := range seen {
			sum += s.Offset.X + s.Velocity.Y + float64(1+s.Kind)
			miss := s.Offset.Sub(x[s.ID].Sub(x[i]))
			squares, count = squares+miss.Dot(miss), count+2
		}
		sums = append(sums, sum)
	}
	if sigma := math.Sqrt(squares / count); math.Abs(sigma-0.5) > 0.025 {
		t.Errorf("the noise is %g", sigma)
	}
	if got := w.run(1).table("agents")["sum"].Floats; fmt.Sprint(got) != fmt.Sprint(sums) {
		t.Error("the controller sensed something else than an observer did")
	}
}

func TestEveryLinkAmongObstaclesHasTheFateOfItsOwnLine(t *testing.T) {
	// The table of links tests each line afresh. Counters and views rest on what earlier steps found.
	r, shapes := rng.NewKey(3).Stream(), new(strings.Builder)
	shapes.WriteString("shape,x,y,z,size_x,size_y,size_z,radius")
	for i := range 60 {
		fmt.Fprintf(shapes, " %s,%g,%g,%g,%s", []string{"box", "cylinder", "sphere", "box"}[i%4],
			r.Range(-12, 12), r.Range(-12, 12), r.Range(-12, 12), []string{"2,3,1,", ",,2,1", ",,,1.3", "0.01,2,,"}[i%4])
	}
	for _, boundary := range []string{"periodic", "teleport"} {
		w := start(t, keys{
			"num_agents": 300, "bound": 12, "boundary": boundary, "obstacles": csv(shapes.String()), "controller": "none",
			"init_speed": 1, "dt": 0.05, "comm_range": 5, "comm_latency_steps": 1,
		})
		var due [300][]int
		blocked := 0.0
		for step := range 40 {
			if w.run(1); step == 25 {
				_ = w.restore(w.snapshot())
			}
			for receiver, want := range due {
				view, _ := w.Peers(nil, receiver)
				if !slices.EqualFunc(view, want, func(p swarmview.Peer, id int) bool { return p.ID == id }) {
					t.Fatalf("%s, step %d: agent %d hears %v, want %v", boundary, step+1, receiver, view, want)
				}
				due[receiver] = nil
			}
			links := w.table("links")
			for row, fate := range links["fate"].Texts {
				if to := links["receiver"].Ints[row]; fate == "delivered" {
					due[to] = append(due[to], int(links["sender"].Ints[row]))
				} else {
					blocked++
				}
			}
		}
		if got := w.metric("comm_dropped_blocked"); got != blocked || blocked < 5000 {
			t.Errorf("%s: %g are counted as blocked, want %g", boundary, got, blocked)
		}
	}
}
