package grid

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/retick/retick/rng"
)

// reach is the plain definition of an area: the squared distance of p, if it lies within.
func reach(p keys, a Area, to Pos) (int, bool) {
	axis := func(from, to, size int) int {
		d := abs(to - from)
		if p.Wrap {
			d = min(d%size, size-d%size)
		}
		return d
	}
	x, y, r := axis(a.center.X, to.X, p.Width), axis(a.center.Y, to.Y, p.Height), a.radius
	return x*x + y*y, r >= 0 && [...]bool{square: max(x, y) <= r, diamond: x+y <= r, circle: x*x+y*y <= r*r}[a.shape]
}

func randomArea(v *testView, r *rng.Stream) Area {
	center := Pos{r.IntN(v.Width()+6) - 3, r.IntN(v.Height()+6) - 3}
	radius := []int{-1, 0, 0, 1, 2, 3, 5, 9, 20, 1 << 30}[r.IntN(10)]
	return []func(Pos, int) Area{Square, Diamond, Circle}[r.IntN(3)](center, radius)
}

func checkEntitySearch(t *testing.T, v *testView, kind Kind, a Area) {
	want := map[int64]int{}
	for e := range v.AllEntities(Any) {
		if d, ok := reach(v.Params, a, e.Pos()); ok && (kind == Any || e.Kind() == kind) && (v.self == nil || v.self.id != e.id) {
			want[e.id] = d
		}
	}
	found := slices.Collect(v.Entities(kind, a))
	got := map[int64]int{}
	for i, e := range found {
		if got[e.id] = want[e.id]; i > 0 && want[e.id] < want[found[i-1].id] {
			t.Fatalf("%+v: not nearest first: %+v", a, found)
		}
	}
	nearest, ok := v.Nearest(kind, a)
	if len(found) != len(want) || !maps.Equal(got, want) || v.Count(kind, a) != len(want) || ok != (len(want) > 0) || ok && nearest != found[0] {
		t.Fatalf("%+v in %+v: found %v, counted %d, nearest %v; want %v", a, v.Params, got, v.Count(kind, a), nearest, want)
	}
}

func checkCellSearch(t *testing.T, v *testView, a Area) {
	want, got, seen, nearest := map[Pos]int64{}, map[Pos]int64{}, 0, -1
	for p, c := range v.AllCells() {
		if d, ok := reach(v.Params, a, p); ok {
			if want[p] = c; c == 0 && (nearest < 0 || d < nearest) {
				nearest = d
			}
		}
	}
	for p, c := range v.Cells(a) {
		got[p] = c
		seen++
	}
	p, ok := v.NearestCell(a, func(c int64) bool { return c == 0 })
	d, within := reach(v.Params, a, p)
	if seen != len(want) || !maps.Equal(got, want) || ok != (nearest >= 0) || ok && (d != nearest || !within || v.Cell(p) != 0) {
		t.Fatalf("%+v in %+v: %d cells, want %d; nearest %v, want one at √%d", a, v.Params, seen, len(want), p, nearest)
	}
	for i, c := range slices.Collect(v.Neighbors(a.center)) {
		if c != v.Cell(a.center.Add(Direction(i))) {
			t.Fatalf("neighbour %d of %v is %d", i, a.center, c)
		}
	}
}

// Entities move, breed and die between the searches, which so meet every state of the index.
func TestSearchesAgreeWithLookingAtEverything(t *testing.T) {
	churn := func(turn *testTurn) {
		r := turn.Rand()
		checkEntitySearch(t, &turn.View, Kind(r.IntN(3)-1), randomArea(&turn.View, r))
		switch r.IntN(5) {
		case 0:
			turn.Die()
		case 1:
			turn.Spawn(Kind(r.IntN(2)), 0)
		case 2:
			turn.MoveTo(turn.RandomPos())
		default:
			turn.Wander()
		}
	}
	def := definition(Shuffled(prey, churn), Simultaneous(Any, churn), Edit(func(u *testUniverse) {
		checkEntitySearch(t, &u.View, Any, randomArea(&u.View, u.Rand()))
		for range 8 {
			checkCellSearch(t, &u.View, randomArea(&u.View, u.Rand()))
		}
	}))
	def.Init = func(u *testUniverse) error {
		for _, c := range u.AllCells() {
			*c = int64(u.Rand().IntN(60))
		}
		for i := range u.Params.Agents {
			u.Spawn(Kind(i%2), u.RandomPos(), 0)
		}
		return nil
	}
	r := rng.NewKey(1).Stream()
	for seed := range 120 {
		sides := []int{1, 2, 3, 4, 7, 12, 30}
		start(t, def, fmt.Sprintf("seed=%d width=%d height=%d wrap=%t agents=%d",
			seed, sides[r.IntN(7)], sides[r.IntN(7)], seed%2 == 0, []int{2, 15, 80}[seed%3])).run(3)
	}
}

func TestTiesFavorNoDirectionAndNoID(t *testing.T) {
	center := Pos{4, 4}
	around, on, cells := map[int64]int{}, map[int64]int{}, map[Pos]int{}
	def := definition(Edit(func(u *testUniverse) {
		e, _ := u.Nearest(prey, Square(center, 1))
		around[e.ID()]++
		e, _ = u.Nearest(hunter, At(center))
		on[e.ID()]++
		p, _ := u.NearestCell(Circle(center, 3), func(c int64) bool { return c > 0 })
		cells[p]++
	}))
	def.Init = func(u *testUniverse) error {
		for i := range 4 {
			u.Spawn(prey, center.Add(Direction(2*i)), 0)
			u.Spawn(hunter, center, 0)
			*u.Cell(center.Add(Direction(2*i + 1))) = 1
		}
		return nil
	}
	start(t, def, "").run(2000)
	wantUniform(t, around, 4)
	wantUniform(t, on, 4)
	wantUniform(t, cells, 4)
}

func TestAUniverseMayBeEditedWithinASearch(t *testing.T) {
	r := start(t, definition(Edit(func(u *testUniverse) {
		for e := range u.Entities(Any, Square(Pos{}, 8)) {
			u.MoveTo(e, Pos{5, 5})
			u.Spawn(hunter, Pos{6, 6}, 0)
			for other := range u.Entities(prey, At(Pos{1, 1})) {
				u.Remove(other)
				break
			}
		}
		*u.Cell(Pos{-1, 0}) = 3
		note{*u.Cell(Pos{-1, 0})}.Apply(u, nil)
	})), "agents=10").run(1)
	if v := r.own().read(); v.Count(prey, At(Pos{5, 5})) != 5 || v.Population(prey) != 5 || v.Population(hunter) != 5 || r.log()[0] != 0 {
		t.Errorf("left %+v, and %d beyond the wall", r.own().rows, r.log()[0])
	}
}

func TestRandomEmptyIsUniformInACrowdAndFailsInAFullGrid(t *testing.T) {
	counts := map[Pos]int{}
	def := definition(Edit(func(u *testUniverse) {
		if p, ok := u.RandomEmpty(); ok {
			counts[p]++
		}
	}))
	def.Init = func(u *testUniverse) error {
		for range u.Params.Agents {
			p, _ := u.RandomEmpty()
			u.Spawn(prey, p, 0)
		}
		return nil
	}
	start(t, def, "width=20 height=20 agents=400").run(5)
	start(t, def, "width=20 height=20 agents=397").run(1500)
	wantUniform(t, counts, 3)
}

func TestNearestCellFindsTheSameAmongCellsOfOneByte(t *testing.T) {
	if small, large := nearestCells[uint8](t), nearestCells[int64](t); !slices.Equal(small, large) || len(small) < 300 {
		t.Errorf("found %v\nand %v", small, large)
	}
}

func nearestCells[C uint8 | int64](t *testing.T) (found []Pos) {
	model := Define(Definition[keys, C, None, None]{Name: "test", Size: definition().Size, Init: func(u *Universe[keys, C, None, None]) error {
		for _, c := range u.AllCells() {
			*c = C(u.Rand().IntN(3) * u.Rand().IntN(3))
		}
		for range 400 {
			want := C(u.Rand().IntN(3))
			if p, ok := u.NearestCell(Circle(u.RandomPos(), 2), func(c C) bool { return c == want }); ok {
				found = append(found, p)
			}
		}
		return nil
	}})
	if _, err := model.New(config("width=20 height=20")); err != nil {
		t.Fatal(err)
	}
	return found
}
