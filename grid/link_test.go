package grid

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/internal/testkit/validation"
	"github.com/retick/retick/sim"
)

// network is a model with links, whose Init ends with build.
func network(links Linking, build func(*testUniverse), phases ...testPhase) testDefinition {
	def := definition(phases...)
	populate := def.Init
	def.Links, def.Init = links, func(u *testUniverse) error {
		err := populate(u)
		build(u)
		return err
	}
	return def
}

func nothing(*testUniverse) {}

func neighborIDs(v *testView, id int64) (ids []int64) {
	for e := range v.Linked(id) {
		ids = append(ids, e.id)
	}
	return ids
}

// Each world is loaded from the one before, so the lists that are caches get rebuilt at every step.
func TestLinksEqualAMapOfPairs(t *testing.T) {
	for mode := range 4 {
		linking, want := []Linking{Undirected, Directed}[mode%2], map[[2]int64]float64{}
		def := network(linking, nothing, Edit(func(u *testUniverse) {
			for range 60 {
				all := slices.Collect(u.AllEntities(Any))
				a, b := all[u.Rand().IntN(len(all))], all[u.Rand().IntN(len(all))]
				pairs := [][2]int64{{a.id, b.id}, {b.id, a.id}}[:2-mode%2]
				switch do := u.Rand().IntN(20); {
				case do == 0:
					u.Spawn(hunter, u.RandomPos(), 0)
				case do == 1 && len(all) > 5:
					u.Remove(a)
					u.Link(a.id, b.id, 1)
					maps.DeleteFunc(want, func(pair [2]int64, _ float64) bool { return slices.Contains(pair[:], a.id) })
				case do < 8:
					u.Unlink(a.id, b.id)
					maps.DeleteFunc(want, func(pair [2]int64, _ float64) bool { return slices.Contains(pairs, pair) })
				default:
					u.Link(a.id, b.id, float64(do))
					for _, pair := range pairs {
						if a != b {
							want[pair] = float64(do)
						}
					}
				}
			}
		}))
		def.Lineage, def.Continuous = mode >= 2, mode >= 2
		r := start(t, def, "agents=12")
		for range 30 {
			before := r.run(1)
			if r = start(t, def, ""); r.load(before) != nil {
				t.Fatal(r.load(before))
			}
			for _, v := range []*testView{before.own().read(), r.own().read()} {
				out, in := map[[2]int64]float64{}, map[[2]int64]float64{}
				for e := range v.AllEntities(Any) {
					for other, weight := range v.Linked(e.id) {
						if w, ok := v.Weight(e.id, other.id); ok && w == weight {
							out[[2]int64{e.id, other.id}] = weight
						}
					}
					for other, weight := range v.Incoming(e.id) {
						in[[2]int64{other.id, e.id}] = weight
					}
					if ids := neighborIDs(v, e.id); !slices.IsSorted(ids) || len(ids) != v.Degree(e.id) {
						t.Fatalf("%d has the neighbours %v and the degree %d", e.id, ids, v.Degree(e.id))
					}
				}
				if !maps.Equal(out, want) || !maps.Equal(in, want) || v.LinkCount()*(2-mode%2) != len(want) {
					t.Fatalf("mode %d: the links are %v and %v, want %v", mode, out, in, want)
				}
			}
		}
	}
}

func TestALoopOverLinksMayChangeThem(t *testing.T) {
	r := start(t, network(Undirected, func(u *testUniverse) { u.LinkRandom(Any, 4) }, Edit(func(u *testUniverse) {
		for e := range u.Linked(2) {
			u.Unlink(2, e.id)
			u.Link(2, u.Spawn(prey, Pos{}, 0).id, 1)
			u.Globals().Log = append(u.Globals().Log, e.id)
		}
	}), InOrder(Any, func(t *testTurn) { t.Unlink(5); t.Link(8, 1) })), "agents=5").run(1)
	if got := fmt.Sprint(r.log(), neighborIDs(r.own().read(), 2), r.own().read().Degree(8)); got != "[0 1 3 4] [6 7 8] 5" {
		t.Error(got)
	}
}

func TestLinksAreListedDrawnDiffedAndChecked(t *testing.T) {
	def := network(Undirected, func(u *testUniverse) { u.Link(2, 1, 0.5); u.Link(0, 2, 3); u.LayOutRing(Any) })
	a, b := start(t, def, "agents=3"), start(t, def, "agents=3")
	column := func(name string) sim.Column { return testkit.Column(t, a.World, "links", name) }
	var f sim.Frame
	a.Draw(&f)
	got := fmt.Sprint(sim.Tables(a.World), column("source").Ints, column("target").Ints, column("weight").Floats, len(f.Lines), f.Lines[0].From)
	if got != "[agents cells links] [0 1] [2 2] [3 0.5] 2 {4.5 0.5 0}" {
		t.Error(got)
	}
	b.own().edit().Link(1, 2, 7)
	if d := a.plan().Diff(a.State(), b.State()); len(d) != 1 || d[0].Field != "links.weight" || d[0].Agent != 1 {
		t.Errorf("the difference is %+v", d)
	}
	for _, target := range []int64{0, 1, 9} {
		b.own().nodes[1].out[0].id = target
		wantError(t, a.load(b), "the link from entity 1")
	}
}

func TestLinksAreCountedBeforeTheyAreMade(t *testing.T) {
	c := config("agents=20000")
	c.MaxMemory = 16 << 20
	_, err := Define(network(Undirected, func(u *testUniverse) { u.LinkScaleFree(Any, 10000) })).New(c)
	wantError(t, err, "with 100000000 links: this world needs about")
	_, err = Define(network(Directed, func(u *testUniverse) { u.LinkRandom(Any, 3) })).New(config("agents=3"))
	wantError(t, err, "3 entities cannot have a mean degree of 3")
}

var generators = map[string]func(u *testUniverse, degree float64){
	"random":      func(u *testUniverse, degree float64) { u.LinkRandom(Any, degree) },
	"small world": func(u *testUniverse, degree float64) { u.LinkSmallWorld(Any, degree, 0.5) },
	"scale-free":  func(u *testUniverse, degree float64) { u.LinkScaleFree(Any, degree) },
}

func TestGeneratorsMeetTheDegree(t *testing.T) {
	for name, generate := range generators {
		for i, degree := range []float64{0, 0.6, 2, 5, 12} {
			v := start(t, network([]Linking{Undirected, Directed}[i%2], func(u *testUniverse) { generate(u, degree) }), "agents=4000").own().read()
			if mean := v.Sample(Any, func(e testEntity) float64 { return float64(v.Degree(e.id)) }).Mean(); math.Abs(mean-degree) > 4*math.Sqrt(2*degree/4000) {
				t.Errorf("%s: the mean degree is %v, want %v", name, mean, degree)
			}
		}
		for n := range 7 { // None may hang or panic on a graph that is tiny or complete.
			for half := range max(2*n-1, 1) {
				start(t, network(Undirected, func(u *testUniverse) { generate(u, float64(half)/2); u.LayOutSprings(Any, 3) }), fmt.Sprint("agents=", n))
			}
		}
	}
}

func TestValidSmallWorld(t *testing.T) {
	for _, c := range []struct{ k, p float64 }{{10, 0}, {10, 0.1}, {6, 0.3}} {
		v := start(t, network(Undirected, func(u *testUniverse) { u.LinkSmallWorld(Any, c.k, c.p) }), "agents=5000").own().read()
		var closed, triples float64
		for e := range v.AllEntities(Any) {
			ids := neighborIDs(v, e.id)
			for i, a := range ids {
				for _, b := range ids[:i] {
					if _, linked := v.Weight(a, b); linked {
						closed++
					}
					triples++
				}
			}
		}
		what := fmt.Sprintf("clustering of a small world of degree %v, rewired with chance %v", c.k, c.p)
		validation.Modelling.Near(t, what, closed/triples, 3*(c.k-2)/(4*(c.k-1))*(1-c.p)*(1-c.p)*(1-c.p), 0.015)
	}
}

func TestValidPreferentialAttachment(t *testing.T) {
	const n, m = 40000, 3.0
	v := start(t, network(Undirected, func(u *testUniverse) { u.LinkScaleFree(Any, 2*m) }), fmt.Sprint("agents=", n)).own().read()
	counts := v.Sample(Any, func(e testEntity) float64 { return float64(v.Degree(e.id)) }).Histogram(0, 32, 32)
	for _, k := range []float64{3, 4, 8, 20} {
		want := 2 * m * (m + 1) / (k * (k + 1) * (k + 2))
		what := fmt.Sprintf("share of nodes with %v links, under preferential attachment of 3 a node", k)
		validation.Modelling.Near(t, what, float64(counts[int(k)])/n, want, 4*math.Sqrt(want/n))
	}
}

func TestSpringsPullLinkedEntitiesTogether(t *testing.T) {
	for _, agents := range []int{100, 1500} { // The second takes a sample of the pairs.
		v := start(t, network(Undirected, func(u *testUniverse) {
			u.LinkScaleFree(Any, 2)
			u.LayOutSprings(Any, 60)
		}), fmt.Sprint("width=100 height=100 agents=", agents)).own().read()
		apart := func(other func(id int64) int64) float64 {
			return v.Sample(Any, func(e testEntity) float64 {
				to, _ := v.Entity(other(e.id))
				return math.Sqrt(float64(to.Pos().Sub(e.Pos()).length2()))
			}).Mean()
		}
		linked := apart(func(id int64) int64 { return neighborIDs(v, id)[0] })
		if random := apart(func(int64) int64 { return int64(v.Rand().IntN(agents)) }); random < 25 || linked > random/3 {
			t.Errorf("linked entities are %v apart, and others %v", linked, random)
		}
	}
}

func TestEdgeLists(t *testing.T) {
	for rows, want := range map[string]string{
		"ann bob 2;cy ann 1;bob ann 2": "[ann bob cy] [ann ann] [bob cy] [2 1] []",
		"ann Ann 1":                    `[ann Ann] [ann] [Ann] [1] [e.csv has both "ann" and "Ann", which count as two nodes]`,
		"ann bob 2;bob ann 3":          "e.csv:3: this link has the weight 3, but an earlier row gives it 2",
		"ann bob 2;cy cy 1":            `e.csv:3: "cy" is linked to itself`,
		"ann bob NaN":                  "e.csv:2: the row has an empty cell",
		"":                             "e.csv: an edge list needs the columns source and target",
	} {
		file := sim.File{Name: "e.csv", Columns: []sim.Column{{Name: "source"}, {Name: "target"}, {Name: "weight"}}}
		for i, row := range strings.FieldsFunc(rows, func(c rune) bool { return c == ';' }) {
			var from, to string
			var weight float64
			if _, err := fmt.Sscan(row, &from, &to, &weight); err != nil {
				t.Fatal(err)
			}
			c := file.Columns
			c[0].Texts, c[1].Texts, c[2].Floats = append(c[0].Texts, from), append(c[1].Texts, to), append(c[2].Floats, weight)
			file.Lines = append(file.Lines, i+2)
		}
		def := network(Undirected, nothing)
		def.Init = func(u *testUniverse) error { return u.SpawnNetwork(prey, file) }
		w, err := Define(def).New(config(""))
		got := fmt.Sprint(err)
		if err == nil {
			links := func(name string) sim.Column { return testkit.Column(t, w, "links", name) }
			got = fmt.Sprint(testkit.Column(t, w, "agents", "name").Texts, links("source_name").Texts, links("target_name").Texts, links("weight").Floats,
				w.(sim.Warner).Warnings())
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %s, want %s", rows, got, want)
		}
	}
}
