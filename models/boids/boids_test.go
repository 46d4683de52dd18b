package boids

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
)

func start(t testing.TB, settings string) (sim.World, *state) {
	w := testkit.Start(t, Model, settings, 0)
	return w, w.State().(interface{ Own() any }).Own().(*state)
}

// plainStep is the benchmark's rule, over all pairs.
func plainStep(birds []bird, order []int) {
	short := func(d float64) float64 { return d - dmath.Mul(150, math.Round(d/150)) }
	inside := func(x float64) float64 { return x - dmath.Mul(150, math.Floor((x+75)/150)) }
	for _, i := range order {
		var all, crowding, velocities dmath.Vec2
		n, b := 0.0, &birds[i]
		for j, other := range birds {
			h := dmath.Vec2{X: short(other.Position.X - b.Position.X), Y: short(other.Position.Y - b.Position.Y)}
			if j != i && h.Dot(h) <= 15*15 {
				n, all, velocities = n+1, all.Add(h), velocities.Add(other.Velocity)
				if h.Dot(h) < 1 {
					crowding = crowding.Add(h)
				}
			}
		}
		b.Velocity = b.Velocity.Add(all.Scale(0.03).Sub(crowding.Scale(0.015)).Add(velocities.Scale(0.05)).Div(max(n, 1))).Unit()
		b.Position = dmath.Vec2{X: inside(b.Position.X + b.Velocity.X), Y: inside(b.Position.Y + b.Velocity.Y)}
	}
}

func TestSameBitsAsAllPairs(t *testing.T) {
	w, s := start(t, "")
	want := slices.Clone(s.Birds)
	for step := range int64(100) {
		order := make([]int, len(want))
		for i := range order {
			order[i] = i
		}
		rng.Shuffle(rng.NewKey(0).For("order").At(step+1).Stream(), order)
		plainStep(want, order)
		if testkit.Run(t, w, 1); !slices.Equal(s.Birds, want) {
			t.Fatalf("step %d differs from the plain rule", step+1)
		}
	}
}

func TestBirdsTurnTheShortWayAcrossAnEdge(t *testing.T) {
	w, s := start(t, "birds=2")
	north := dmath.Vec2{Y: 1}
	s.Birds[0], s.Birds[1] = bird{dmath.Vec2{X: 72}, north}, bird{dmath.Vec2{X: -72}, north}
	if err := w.Restored(); err != nil {
		t.Fatal(err)
	}
	if testkit.Run(t, w, 1); s.Birds[0].Velocity.X <= 0 || s.Birds[1].Velocity.X >= 0 {
		t.Errorf("the birds turned inland: %v", s.Birds)
	}
}

// flocking returns how many birds each one sees, and the mean cosine between their headings and its own.
func flocking(s *state) (seen, agreement float64) {
	for i, b := range s.Birds {
		for _, other := range s.bins.Near(i) {
			seen, agreement = seen+1, agreement+b.Velocity.Dot(s.Birds[other.Index].Velocity)
		}
	}
	return seen / float64(len(s.Birds)), agreement / seen
}

func TestCohesionGathersAndMatchingAligns(t *testing.T) {
	const scattered = 399 * math.Pi * 15 * 15 / (150 * 150)
	for _, c := range []struct {
		cohere, match     string
		gathered, aligned bool
	}{{"0", "0", false, false}, {"0.03", "0", true, false}, {"0.03", "1", true, true}} {
		w, s := start(t, "separate=0 cohere="+c.cohere+" match="+c.match)
		testkit.Run(t, w, 200)
		if seen, agreement := flocking(s); seen > 1.5*scattered != c.gathered || agreement > 0.5 != c.aligned {
			t.Errorf("%+v: a bird sees %.1f others, with a mean cosine of %.2f", c, seen, agreement)
		}
		if n := testing.AllocsPerRun(10, func() { testkit.Run(t, w, 1) }); n != 0 {
			t.Errorf("a step allocates %v times", n)
		}
	}
}

func TestRestoredRefusesImpossibleBirds(t *testing.T) {
	for name, spoil := range map[string]func(*state){
		"missing": func(s *state) { s.Birds = s.Birds[1:] },
		"outside": func(s *state) { s.Birds[3].Position.Y = 76 },
		"NaN":     func(s *state) { s.Birds[3].Velocity.X = math.NaN() },
	} {
		w, s := start(t, "")
		if spoil(s); w.Restored() == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	for seed := 0; b.Loop(); seed++ {
		w, s := start(b, fmt.Sprint("seed=", seed%8))
		testkit.Run(b, w, 100)
		b.ReportMetric(float64(s.Sightings)/40000, "seen/bird")
	}
}
