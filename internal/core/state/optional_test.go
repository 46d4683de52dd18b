package state_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/sim"
)

type oldFarm struct {
	Cows sim.Table[struct{ Milk int32 }]
	Days sim.Ring[struct{ Rain int8 }]
}

type newCow struct {
	Age  [4]int64 `sim:",optional"`
	Milk int32
}

type newDay struct {
	Rain int8
	Wind []int8 `sim:",optional"`
}

type newFarm struct {
	Barn struct {
		Name  string
		Bales []struct{ Mass float64 }
	} `sim:",optional"`
	Cows sim.Table[newCow]
	Days sim.Ring[newDay]
}

func TestATypeThatGainsOptionalFieldsKeepsItsSnapshotsAndHashes(t *testing.T) {
	var old oldFarm
	for i := range int32(50) {
		old.Cows.Add(struct{ Milk int32 }{i})
	}
	old.Days.Push().Rain = 3
	snapshot, hash := planOf(t, &old).Append(nil, &old), planOf(t, &old).Hash(&old)

	now := new(newFarm)
	plan, hashes := planOf(t, now), map[uint64]bool{hash: true}
	for i, use := range []func(){
		func() { now.Barn.Name = "red" },
		func() { now.Barn.Bales = make([]struct{ Mass float64 }, 1) },
		func() { now.Cows.Get(49).Age[3] = 1 },
		func() { *now.Days.Push() = newDay{3, []int8{0}} },
		func() {},
	} {
		if err := plan.Restore(now, snapshot); err != nil {
			t.Fatal(err)
		}
		if plan.Hash(now) != hash || !bytes.Equal(plan.Append(nil, now), snapshot) {
			t.Fatalf("after %d uses, the old snapshot gives another state: %+v", i, now)
		}
		use()
		hashes[plan.Hash(now)] = true
	}
	if len(hashes) != 5 {
		t.Errorf("4 uses and none give %d hashes", len(hashes))
	}
}

func TestOptionalFieldsAreHashedWithTheirNames(t *testing.T) {
	type pair struct {
		A, B int `sim:",optional"`
	}
	if plan := planOf(t, new(pair)); plan.Hash(&pair{A: 1}) == plan.Hash(&pair{B: 1}) {
		t.Error("two states have one hash")
	}
}

func TestAMisfitNamesWhatWasGainedLostAndChanged(t *testing.T) {
	old := &struct {
		Age        int32
		Hay, Straw bool
		Pens       []struct{ Size int } `sim:",optional"`
	}{Pens: make([]struct{ Size int }, 1)}
	for want, now := range map[string]any{
		`it has gained "milk" and lost "hay", "pens.size", "straw" and changed the type of "age" from "i32" to "i64"; tag a new field`: &struct{ Age, Milk int64 }{},
		`it has gained "pens.gate"`: &struct {
			Age        int32
			Hay, Straw bool
			Pens       []struct{ Gate, Size int } `sim:",optional"`
		}{},
	} {
		err := planOf(t, now).Restore(now, planOf(t, old).Append(nil, old))
		if !errors.Is(err, state.ErrMisfit) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestASliceMustSaveItsLength(t *testing.T) {
	type late struct {
		Age int `sim:",optional"`
	}
	if _, err := state.PlanOf(&struct{ Rows []late }{}); err == nil || !strings.Contains(err.Error(), `"rows" is optional`) {
		t.Errorf("got %v", err)
	}
	type fixed struct {
		Rows []late `sim:",fixed"`
	}
	used, plan := &fixed{[]late{{1}, {2}}}, planOf(t, new(fixed))
	if err := plan.Restore(used, plan.Append(nil, &fixed{make([]late, 2)})); err != nil || len(used.Rows) != 2 || used.Rows[1].Age != 0 {
		t.Errorf("got %v, %v", used, err)
	}
}
