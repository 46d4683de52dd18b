package grid

import (
	"fmt"
	"math"
	"testing"
)

func TestTheBestAndTheEmptyAreFairlyPicked(t *testing.T) {
	picks := map[string]int{}
	def := definition(Edit(func(u *testUniverse) {
		cell, _ := u.BestCell(Square(Pos{1, 1}, 1), func(p Pos, _ int64) float64 { return float64(p.X * (p.Y - 1) * (p.Y - 1)) })
		e, _ := u.BestEntity(Any, At(Pos{1, 1}), func(e testEntity) float64 { return []float64{1, math.NaN(), 1, 0}[e.id] })
		empty, _ := u.RandomEmptyIn(Diamond(Pos{1, 0}, 1))
		picks[fmt.Sprint("cell", cell)]++
		picks[fmt.Sprint("entity", e.id)]++
		picks[fmt.Sprint("empty", empty)]++
		_, ruledOut := u.BestCell(Square(Pos{}, 2), func(Pos, int64) float64 { return math.Inf(-1) })
		_, nobody := u.View.BestEntity(hunter, Square(Pos{}, 9), func(testEntity) float64 { return 0 })
		if _, full := u.RandomEmptyIn(At(Pos{1, 1})); full || ruledOut || nobody {
			t.Fatal("something was found where there is nothing")
		}
	}))
	start(t, def, "agents=4").run(1200)
	for pick, want := range map[string]int{
		"cell{2 0}": 600, "cell{2 2}": 600, "entity0": 600, "entity2": 600, "empty{0 0}": 400, "empty{1 0}": 400, "empty{2 0}": 400,
	} {
		if abs(picks[pick]-want) > 70 || len(picks) != 7 {
			t.Fatal(picks)
		}
	}
}

// The expected values are numpy's.
func TestSamples(t *testing.T) {
	s := Sample{9, 1, 4, 2, 10}
	got := fmt.Sprint(s.Mean(), s.Quantile(0), s.Quantile(0.625), s.Quantile(1), s.Histogram(2, 10, 4), s, Sample{}.Mean(), Sample{}.Quantile(0.5))
	if got != "5.2 1 6.5 10 [1 1 0 2] [9 1 4 2 10] NaN NaN" {
		t.Error(got)
	}
}
