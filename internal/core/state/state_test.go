package state_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"strings"
	"testing"
	"unsafe"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
)

type animal struct {
	Tame   bool
	Pos    dmath.Vec3
	name   string
	Meals  []int16
	Senses [2]float32
	Recent sim.Ring[uint8]
	Age    int32  `sim:",optional"`
	Tag    string `sim:",optional"`
	cache  []int  `sim:"-"`
}

type day struct {
	Visits []int32
	Hours  sim.Ring[[]int8]
	Rain   []uint8 `sim:",optional"`
}

// zoo has a field of every shape.
type zoo struct {
	NextID  uint64
	Animals sim.Table[animal]
	Days    sim.Ring[day]
	Pens    [2]struct{ Signs []string }
	Grid    [][]int
	Annex   struct {
		Open  bool
		Shows sim.Ring[struct {
			Seats int16
			Sold  int8 `sim:",optional"`
		}]
	} `sim:",optional"`
	Renamed int8 `sim:"old_name"`
	cache   *int `sim:"-"`
}

func randomZoo(seed int64) *zoo {
	r := rng.NewKey(seed).Stream()
	z := &zoo{NextID: r.Uint64(), Days: sim.NewRing[day](3), Renamed: int8(r.IntN(256))}
	for range r.IntN(5) {
		a := animal{Tame: r.Chance(0.5), Pos: dmath.Vec3{Y: r.Float64()}, name: "lion"[:r.IntN(5)], Recent: sim.NewRing[uint8](2)}
		a.Senses[1] = float32(r.Float64())
		for range r.IntN(4) {
			a.Meals, *a.Recent.Push() = append(a.Meals, int16(r.Uint64())), uint8(r.Uint64())
		}
		if r.Chance(0.3) {
			a.Age, a.Tag = int32(r.IntN(3)), "ab"[:r.IntN(3)]
		}
		z.Animals.Add(a)
	}
	for range r.IntN(7) {
		d := z.Days.Push()
		*d = day{Visits: []int32{int32(r.Uint64()), 2}[:r.IntN(3)], Hours: sim.NewRing[[]int8](2), Rain: make([]uint8, r.IntN(4)/3)}
		for range r.IntN(4) {
			*d.Hours.Push() = []int8{int8(r.Uint64())}
		}
		z.Pens[1].Signs, z.Grid = append(z.Pens[1].Signs, fmt.Sprint(r.IntN(99))), append(z.Grid, make([]int, r.IntN(3)))
	}
	if z.Annex.Open = r.Chance(0.3); r.Chance(0.5) {
		z.Annex.Shows.Push().Sold = int8(r.IntN(2))
	}
	return z
}

func planOf(t testing.TB, root any) *state.Plan {
	t.Helper()
	plan, err := state.PlanOf(root)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// The example of docs/format.md.
func TestSnapshotBytes(t *testing.T) {
	root := &struct {
		Step int16
		Rows [][]uint8
	}{258, [][]uint8{{7, 8}, {9}}}
	want := "02000000" +
		"04000000" + hex.EncodeToString([]byte("rows")) + "06000000" + hex.EncodeToString([]byte("[][]u8")) +
		"0300000000000000" + "070809" + "1800000000000000" + "0200000000000000" + "0200000000000000" + "0100000000000000" +
		"04000000" + hex.EncodeToString([]byte("step")) + "03000000" + hex.EncodeToString([]byte("i16")) +
		"0200000000000000" + "0201" + "0000000000000000"
	if got := hex.EncodeToString(planOf(t, root).Append(nil, root)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestRestoreOverAnyOtherState(t *testing.T) {
	used := randomZoo(-1)
	used.cache = new(int)
	plan, hashes := planOf(t, used), map[uint64]bool{}
	for seed := range int64(300) {
		want := randomZoo(seed)
		if err := plan.Restore(used, plan.Append(nil, want)); err != nil {
			t.Fatal(err)
		}
		for _, z := range []*zoo{used, want} { // The rings now start at different places in memory.
			hashes[plan.Hash(z)] = true
			*z.Days.Push() = day{Visits: []int32{5}}
			z.Animals.Add(animal{name: "new"})
		}
		if d := plan.Diff(used, want); len(d) > 0 || plan.Hash(used) != plan.Hash(want) || used.cache == nil {
			t.Fatalf("seed %d: the restored state differs: %v", seed, d)
		}
	}
	if len(hashes) != 300 {
		t.Errorf("300 states have %d hashes", len(hashes))
	}
}

func TestRestoreSeparatesSlicesThatShareMemoryAndClearsTheirCaches(t *testing.T) {
	var want, used zoo
	shared := []int16{0}
	for i := range int16(2) {
		want.Animals.Add(animal{Meals: []int16{i}})
		used.Animals.Add(animal{Meals: shared, cache: []int{1}})
	}
	plan := planOf(t, &want)
	if err := plan.Restore(&used, plan.Append(nil, &want)); err != nil {
		t.Fatal(err)
	}
	if d := plan.Diff(&used, &want); len(d) > 0 || used.Animals.Get(0).cache != nil {
		t.Errorf("the restored state differs: %v", d)
	}
}

func TestTheHashSeesLengthsAndSignsButNotPadding(t *testing.T) {
	type padded struct {
		Flag bool
		X    float64
		Rows [][]int
	}
	base := padded{Rows: [][]int{{1}, {2}}}
	plan, dirty := planOf(t, &base), base
	*(*byte)(unsafe.Add(unsafe.Pointer(&dirty), 3)) = 0xff
	if plan.Hash(&dirty) != plan.Hash(&base) {
		t.Error("padding changes the hash")
	}
	for _, other := range []padded{{Rows: [][]int{{1, 2}, {}}}, {Rows: base.Rows, X: math.Copysign(0, -1)}} {
		if plan.Hash(&other) == plan.Hash(&base) || len(plan.Diff(&other, &base)) != 1 {
			t.Errorf("%v passes for %v", other, base)
		}
	}
}

func TestDiffNamesFieldAgentAndValues(t *testing.T) {
	var a, b zoo
	for _, z := range []*zoo{&a, &b} {
		for range 4 {
			z.Animals.Add(animal{Meals: []int16{1, 2}})
		}
		z.Animals.RemoveIf(func(id int64, _ *animal) bool { return id == 0 })
	}
	b.Animals.Get(3).Pos.Y, b.Animals.Get(2).Meals[1], b.Animals.Get(1).name = 0.5, -7, "x"
	b.Grid, b.Renamed = make([][]int, 2), -1
	want := "animals.meals [1 1] 2 2 -7; animals.name [0] 1  x; animals.pos.y [2] 3 0 0.5; grid (length) [] -1 0 2; old_name [] -1 0 -1"
	plan := planOf(t, &a)
	if got := worded(plan.Diff(&a, &b)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	_, before := plan.FindNaN(&b)
	b.Animals.Get(3).Senses[1] = float32(math.NaN())
	if name, _ := plan.FindNaN(&b); before || name != "animals.senses" {
		t.Errorf("the NaN was found in %q", name)
	}
}

func worded(all []state.Difference) string {
	var words []string
	for _, d := range all {
		words = append(words, strings.TrimSpace(fmt.Sprintln(d.Field, d.Index, d.Agent, d.A, d.B, d.Only)))
	}
	return strings.Join(words, "; ")
}

func TestDiffPairsAgentsByID(t *testing.T) {
	var a, b zoo
	for i, z := range []*zoo{&a, &b} {
		for id := range 6 {
			z.Animals.Add(animal{Pos: dmath.Vec3{X: float64(id)}})
		}
		z.Animals.RemoveIf(func(id int64, _ *animal) bool { return id == []int64{3, 1}[i] })
	}
	plan := planOf(t, &a)
	if got := worded(plan.Diff(&a, &b)); got != "animals.id [1] 1 true false A" {
		t.Errorf("after two deaths: %s", got)
	}
	a.Animals.Get(2).Tame = true
	if got := worded(plan.Diff(&b, &a)); got != "animals.id [1] 1 false true B; animals.tame [1] 2 false true" {
		t.Errorf("after a change too: %s", got)
	}
}

type mood int8

func (m mood) String() string { return []string{"calm", "cross"}[m] }

type field struct {
	Cells []mood `sim:",cells"`
}

func (*field) GridWidth() int { return 3 }

func TestDiffNamesACellAndItsEnum(t *testing.T) {
	a, b := &field{make([]mood, 12)}, &field{make([]mood, 12)}
	b.Cells[7] = 1
	if d := planOf(t, a).Diff(a, b); len(d) != 1 || fmt.Sprint(d[0].Cell, d[0].Labels) != "[1 2] [calm cross]" {
		t.Errorf("got %v", d)
	}
}

type tree struct{ Children []tree }

func TestWhatCannotBeSavedIsRefusedByName(t *testing.T) {
	for want, root := range map[string]any{
		`"inner.seen" is a map`:       &struct{ Inner struct{ Seen map[int]bool } }{},
		`"rows.next" is a *int`:       &struct{ Rows []struct{ Next *int } }{},
		`"rule" is a func()`:          &struct{ Rule func() }{},
		`"children" contains itself`:  &tree{},
		`two state fields are named`:  &struct{ NextID, nextID int }{},
		`must be a pointer to plain `: zoo{},
	} {
		if _, err := state.PlanOf(root); err == nil || !strings.Contains(strings.ReplaceAll(err.Error(), "children.", ""), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzRestore(f *testing.F) {
	plan := planOf(f, new(zoo))
	for seed := range int64(4) {
		snapshot := plan.Append(nil, randomZoo(seed))
		f.Add(snapshot)
		f.Add(snapshot[:len(snapshot)/2])
		f.Add(bytes.ReplaceAll(snapshot, []byte{2, 0, 0, 0, 0, 0, 0, 0}, []byte{2, 0, 0, 0, 0, 0, 0, 0x7f}))
	}
	sound := plan.Append(nil, randomZoo(9))
	f.Fuzz(func(t *testing.T, snapshot []byte) {
		z := randomZoo(1)
		if plan.Restore(z, snapshot) != nil {
			snapshot = sound // A failed restore must not keep the next from working.
			if err := plan.Restore(z, snapshot); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(plan.Append(nil, z), snapshot) || plan.Hash(z) != referenceHash(parseSnapshot(snapshot)) {
			t.Error("the restored state is not the snapshot's")
		}
	})
}
