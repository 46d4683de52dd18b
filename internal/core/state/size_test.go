package state

import "testing"

func TestSizeIsTheSnapshotsWithoutItsNames(t *testing.T) {
	type row struct {
		X    float64
		Path []int16
	}
	root := &struct{ Rows []row }{}
	plan, err := PlanOf(root)
	if err != nil {
		t.Fatal(err)
	}
	names := len(plan.Append(nil, root)) - plan.Size(root)
	root.Rows = []row{{Path: make([]int16, 1000)}, {}, {Path: make([]int16, 7)}}
	if got, want := plan.Size(root), len(plan.Append(nil, root))-names; got != want || got < 3*8+1007*2 {
		t.Errorf("got %d, want %d", got, want)
	}
}
