package grid

import (
	"slices"
	"testing"
)

// breeding has births by parents, in litters, and by an Edit. With the key agents at 1, it adds a stranger in step 3.
func breeding(s schedule, lineage bool) testDefinition {
	def := definition(Edit(func(u *testUniverse) {
		if u.Step() == 3 && u.Params.Agents == 1 {
			u.Spawn(prey, Pos{}, 0)
		}
		u.Spawn(prey, Pos{u.Rand().IntN(200), 0}, 0)
	}), s(Any, func(t *testTurn) {
		if other, ok := t.Nearest(Any, At(t.Pos())); ok {
			t.Remove(other.id)
		}
		for range t.Rand().Poisson(0.4) {
			t.Spawn(prey, int64(t.Rand().IntN(1000)))
		}
		t.Wander()
	}))
	def.Lineage, def.Init = lineage, func(u *testUniverse) error {
		for range 300 {
			u.Spawn(prey, u.RandomPos(), 0)
		}
		return nil
	}
	return def
}

func TestUnderLineageAWhatIfStaysLocal(t *testing.T) {
	eachSchedule(t, func(t *testing.T, s schedule) {
		for _, lineage := range []bool{false, true} {
			far := func(keys string) (all []testEntity) {
				r := start(t, breeding(s, lineage), "width=200 height=4 "+keys).run(15)
				if err := start(t, breeding(s, lineage), "width=200 height=4").load(r); err != nil {
					t.Fatal(err)
				}
				for e := range r.own().read().AllEntities(Any) {
					if e.row = 0; e.x > 50 {
						all = append(all, e)
					}
				}
				return all
			}
			if a, b := far(""), far("agents=1"); len(a) < 100 || slices.Equal(a, b) != lineage {
				t.Errorf("with Lineage %t there are %d and %d far away, and whether they are the same is %t", lineage, len(a), len(b), !lineage)
			}
		}
	})
}

func TestUnderLineageANewbornIsFoundAtOnceAndNoIDRepeats(t *testing.T) {
	seen := map[int64]bool{}
	def := definition(Edit(func(u *testUniverse) {
		for range 60_000 { // So many that some draw the same ID.
			e := u.Spawn(prey, Pos{u.Rand().IntN(8), 0}, 0)
			if found, _ := u.Entity(e.id); found != e || seen[e.id] || e.id/idsPerStep != u.Step() {
				t.Fatalf("step %d: the ID %d is repeated, of another step, or not found", u.Step(), e.id)
			}
			seen[e.id] = true
		}
	}))
	def.Lineage = true
	r := start(t, def, "agents=3").run(2)
	if err := start(t, def, "").load(r); err != nil {
		t.Error(err)
	}
}

func TestUnderLineageEveryOrderIsAsLikely(t *testing.T) {
	def := definition(Shuffled(Any, noteID))
	def.Lineage = true
	orders := map[[3]int64]int{}
	for order := range slices.Chunk(start(t, def, "agents=3").run(6000).log(), 3) {
		orders[[3]int64(order)]++
	}
	for order, n := range orders {
		if abs(n-1000) > 120 {
			t.Errorf("the order %v came %d times in 6000", order, n)
		}
	}
}
