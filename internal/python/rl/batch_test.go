package rl

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/swarmview"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

type world struct {
	sim.World
	swarm swarmview.Swarm
}

func (w world) Swarm() swarmview.Swarm { return w.swarm }

func (w world) Done() bool { return sim.Done(w.World) }

// fixture is a batch with random actions, and room for their outcome.
type fixture struct {
	*Batch
	actions []float64
	out     Outcome
}

func newFixture(t rapid.TB, task Task, worlds, agents int, keys map[string]any) fixture {
	values := map[string]string{"num_agents": fmt.Sprint(agents), "fault_prob": "0"}
	for key, value := range keys {
		values[key] = fmt.Sprint(value)
	}
	var all []World
	for range worlds {
		w, err := swarm.Model.New(sim.Config{Values: values, Workers: 1})
		if err != nil {
			t.Fatal(err)
		}
		direct, _ := swarmview.Of(w)
		all = append(all, world{w, direct})
	}
	layout, err := NewLayout(task, all[0].Swarm(), agents)
	if err != nil {
		t.Fatal(err)
	}
	b, err := NewBatch(layout, all, 1)
	if err != nil {
		t.Fatal(err)
	}
	rows, draws := worlds*agents, rng.NewKey(1).Stream()
	f := fixture{b, make([]float64, rows*b.Action), Outcome{make([]float64, rows), make([]float32, rows*b.Observation), make([]float64, worlds*b.Positions), make([]float32, rows*b.State), make([]bool, rows), make([]bool, worlds), nil}}
	for i := range f.actions {
		f.actions[i] = draws.Range(-1, 1)
	}
	return f
}

func (f fixture) step(t rapid.TB) {
	if err := f.Step(f.actions, f.out); err != nil {
		t.Fatal(err)
	}
}

func TestCoverageAgreesWithAllPairs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.Float64Range(0.1, 40).Draw(t, "cap")
		f := newFixture(t, Task{Reward: new("coverage"), MaxAcceleration: 1, CoverageCap: &limit}, 1, rapid.IntRange(1, 90).Draw(t, "agents"), map[string]any{
			"bound": 10, "fault_prob": 0.2, "seed": rapid.Uint32().Draw(t, "seed"), "dims": rapid.IntRange(2, 3).Draw(t, "dims"),
			"boundary": rapid.SampledFrom([]string{"periodic", "reflect", "open"}).Draw(t, "boundary"),
		})
		f.step(t)
		s := f.worlds[0].Swarm()
		position, _, _, faulty := s.Agents()
		for i := range position {
			want := limit
			for j := range position {
				if j != i && !faulty[j] {
					want = min(want, s.Offset(position[i], position[j]).Len())
				}
			}
			if faulty[i] {
				want = 0
			}
			if got := f.out.Rewards[i]; got != want {
				t.Fatalf("agent %d earned %v, want %v", i, got, want)
			}
		}
	})
}

func TestNearestIsAStableSortByDistance(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		xs, k := rapid.SliceOfN(rapid.IntRange(-9, 9), 0, 40).Draw(t, "offsets"), rapid.IntRange(0, 45).Draw(t, "k")
		var s scratch
		var want []int
		for i, x := range xs {
			s.peers, want = append(s.peers, swarmview.Peer{Offset: dmath.Vec3{X: float64(x)}}), append(want, i)
		}
		slices.SortStableFunc(want, func(a, b int) int { return xs[a]*xs[a] - xs[b]*xs[b] })
		if got := s.nearestPeers(k); !slices.Equal(got, want[:min(k, len(want))]) {
			t.Fatalf("got %v of %v", got, want)
		}
	})
}

// uncharted hides a swarm's [swarmview.Charter].
type uncharted struct{ swarmview.Swarm }

func TestAChartGivesWhatThePeersDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(key string, values ...any) any { return rapid.SampledFrom(values).Draw(t, key) }
		keys := map[string]any{"bound": 5, "init_speed": 1, "energy_rate": 0.01, "seed": rapid.Uint32().Draw(t, "seed")}
		for _, choice := range [][]any{
			{"dims", 2, 3}, {"init_spread", 5, 5, 5, 0}, {"boundary", "periodic", "open"}, {"comm_range", 4, 100}, {"comm_loss_prob", 0, 0, 0.3, 1},
			{"comm_latency_steps", 0, 2}, {"comm_period_steps", 1, 1, 2}, {"comm_ttl_steps", 1}, {"comm_mode", "gate", "meter"},
			{"comm_message_size", 0, 0, 2}, {"fault_prob", 0, 0.1}, {"comm_bw_kbps", 0, 0, 0.1}, {"battery_j", 0, 0, 1e-10},
		} {
			keys[choice[0].(string)] = draw(choice[0].(string), choice[1:]...)
		}
		task := Task{Peers: rapid.IntRange(0, 9).Draw(t, "peers"), MaxAcceleration: 1, OwnPosition: rapid.Bool().Draw(t, "own"), Transmit: rapid.Bool().Draw(t, "transmit")}
		agents := draw("agents", 8, 1, 2, 5, 8, 9, 32).(int)
		fast, plain := newFixture(t, task, 1, agents, keys), newFixture(t, task, 1, agents, keys)
		w := plain.worlds[0].(world)
		plain.worlds[0] = world{w.World, uncharted{w.swarm}}
		for step := range 5 {
			fast.step(t)
			if plain.step(t); !reflect.DeepEqual(fast.out, plain.out) {
				t.Fatalf("step %d: got %v, want %v", step+1, fast.out, plain.out)
			}
		}
		if !w.swarm.(swarmview.Charter).Chart(new(swarmview.Chart)) {
			t.Fatal("the swarm gave no chart")
		}
	})
}

func TestKeysThatDifferOnlyInTheirLastBitsAreSorted(t *testing.T) {
	if got := new(scratch).nearest([]uint64{19, 17, 99, 18}, 4); !slices.Equal(got, []int{1, 3, 0, 2}) {
		t.Errorf("got %v", got)
	}
}

func TestMeanRewardsAreTheMetrics(t *testing.T) {
	for reward, metric := range map[string]string{"rendezvous": "dispersion", "flocking": "polarization"} {
		f := newFixture(t, Task{Reward: &reward, MaxAcceleration: 1}, 1, 50, map[string]any{"fault_prob": 0.2})
		f.step(t)
		var metrics sim.Metrics
		f.worlds[0].(world).Metrics(&metrics)
		want, _ := metrics.Get(metric)
		failed, _ := metrics.Get("num_faulty")
		sum := 0.0
		for _, r := range f.out.Rewards {
			sum += r
		}
		if got := math.Abs(sum) / (50 - failed.Value); failed.Value == 0 || math.Abs(got/want.Value-1) > 1e-12 {
			t.Errorf("%s pays %v on average, and %s is %v", reward, got, metric, want.Value)
		}
	}
}

func plane(t rapid.TB, worlds int) fixture {
	task := Task{Reward: new("coverage"), Peers: 7, MaxAcceleration: 1, OwnPosition: true}
	return newFixture(t, task, worlds, 8, map[string]any{"dims": 2, "boundary": "open", "bound": 1, "dt": 0.1, "comm_range": 100})
}

func TestASteadyStepAllocatesNothingForEachWorld(t *testing.T) {
	f := plane(t, 50)
	for range 10 {
		f.step(t)
	}
	if allocations := testing.AllocsPerRun(10, func() { f.step(t) }); allocations > 3 {
		t.Errorf("%v allocations a step", allocations)
	}
}

// BenchmarkStep shows what a world costs in the cache, and among too many to stay there.
func BenchmarkStep(b *testing.B) {
	for _, worlds := range []int{8, 128, 1024} {
		b.Run(fmt.Sprint(worlds), func(b *testing.B) {
			f := plane(b, worlds)
			for b.Loop() {
				for i := range f.actions { // To and fro, so that the agents stay in range.
					f.actions[i] = -f.actions[i]
				}
				f.step(b)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*worlds), "ns/world")
		})
	}
}
