package obstacles

import (
	"math"
	"slices"
	"testing"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/space"
)

type vec = dmath.Vec3

func within(r *rng.Stream, half float64) vec {
	return vec{X: r.Range(-half, half), Y: r.Range(-half, half), Z: r.Range(-half, half)}
}

// clutter is shapes of every form in and around a world of half-width 20.
func clutter(r *rng.Stream, n int, boundary Boundary) *Set {
	shapes := make([]Shape, n)
	for i := range shapes {
		size := r.Range(0.2, 2)
		s := Shape{Form: Form(r.IntN(3)), Center: within(r, 21), Half: vec{X: size, Y: size, Z: size}, LossDB: float64(1 + r.IntN(9))}
		if s.Form == Box {
			s.Half.Y = r.Range(0.001, 3)
		}
		if s.Form != Sphere && r.Chance(0.1) {
			s.Half.Z = math.Inf(1)
		}
		shapes[i] = s
	}
	set := New(shapes, World{Half: 20, Boundary: boundary})
	set.Expect(0.3, r.Range(0, 6))
	return set
}

// holds is the definition of each form.
func (s *Shape) holds(p vec) bool {
	p = p.Sub(s.Center)
	switch s.Form {
	case Sphere:
		return p.Len() < s.Half.X
	case Cylinder:
		return math.Hypot(p.X, p.Y) < s.Half.X && math.Abs(p.Z) < s.Half.Z
	}
	return math.Abs(p.X) < s.Half.X && math.Abs(p.Y) < s.Half.Y && math.Abs(p.Z) < s.Half.Z
}

func (s *Set) outside(r *rng.Stream, radius float64) vec {
	for {
		if p := within(r, 20); s.Clearance(p) > radius {
			return p
		}
	}
}

func TestSpansAgreeWithTheDefinitions(t *testing.T) {
	r := rng.NewKey(1).Stream()
	for _, s := range clutter(r, 300, Open).shapes {
		from, offset := s.Center.Add(within(r, 2)), within(r, 3)
		in := s.span(from, offset, 0)
		for range 50 {
			at := r.Range(-1, 2)
			p := from.Add(offset.Scale(at))
			if want := s.holds(p); want != (in.enter < at && at < in.exit) || want != (s.gap(p) < 0) {
				t.Fatalf("%+v holds %v: %v, but the span is %v and the gap %v", s, p, want, in, s.gap(p))
			}
		}
	}
}

func TestTheGridChangesNoAnswer(t *testing.T) {
	for seed := range int64(12) {
		r := rng.NewKey(seed).Stream()
		set := clutter(r, []int{1, 7, 400}[seed%3], Open)
		for range 1000 {
			from, offset := set.outside(r, 0), within(r, []float64{1, 8, 90}[r.IntN(3)])
			loss, first := 0.0, 1.0
			for i := range set.shapes {
				if in := set.shapes[i].span(from, offset, 0); in.touches() {
					loss, first = loss+set.shapes[i].LossDB, min(first, in.enter)
				}
			}
			if got := set.LossDB(from, offset); got != loss || set.Blocks(from, offset) != (loss > 0) {
				t.Fatalf("seed %d: the loss from %v by %v is %v, want %v", seed, from, offset, got, loss)
			}
			if got := set.Cast(from, offset.Unit(), offset.Len()); math.Abs(got-first*offset.Len()) > 1e-9 {
				t.Fatalf("seed %d: the ray from %v by %v goes %v, want %v", seed, from, offset, got, first*offset.Len())
			}
		}
	}
}

func TestSegmentsPassAPeriodicFace(t *testing.T) {
	set := New([]Shape{{Center: vec{X: -8}, Half: vec{X: 0.5, Y: 1, Z: 1}, LossDB: 3}}, World{Half: 10, Boundary: Periodic})
	set.Expect(0, 1)
	if loss, short, ray := set.LossDB(vec{X: 9}, vec{X: 5}), set.Blocks(vec{X: 9}, vec{X: 2}), set.Cast(vec{X: 9}, vec{X: 1}, 50); loss != 3 || short || math.Abs(ray-2.5) > 1e-12 {
		t.Errorf("loss %v, blocked short of it %v, ray %v; want 3, false and 2.5", loss, short, ray)
	}
}

func TestNoMoveEndsInsideAShapeOrOutsideTheWorld(t *testing.T) {
	for seed := range int64(16) {
		r, boundary := rng.NewKey(seed).Stream(), Boundary(seed%4)
		set, hits := clutter(r, 400, boundary), 0
		b := Body{Radius: []float64{0, 0.3}[seed/4%2], Restitution: []float64{0, 0.8}[seed/8]}
		for step := range 2000 {
			if step%20 == 0 {
				b.Position = set.outside(r, b.Radius)
			}
			b.Velocity = within(r, []float64{0.5, 5, 5, 200, 1e300}[r.IntN(5)])
			speed := b.Velocity.Len()
			hits += set.Move(&b, b.Position.Add(b.Velocity))
			wrapped := space.Box{Half: 20, Periodic: boundary == Periodic}.Wrap(b.Position)
			if boundary != Open && !(longest(b.Position) <= 20 && wrapped == b.Position) || b.Velocity.Len() > speed*(1+1e-9) {
				t.Fatalf("seed %d: the body became %+v", seed, b)
			}
			for i := range set.shapes {
				if set.shapes[i].holds(b.Position) || boundary == Reflect && set.shapes[i].gap(b.Position) < b.Radius {
					t.Fatalf("seed %d: %+v is in %+v", seed, b, set.shapes[i])
				}
			}
		}
		if hits < 100 {
			t.Errorf("seed %d: only %d hits", seed, hits)
		}
	}
}

func TestAMapsWallHasNoSeams(t *testing.T) {
	// The top of the wall is level, but made of many boxes.
	shapes := traced(20, 4, func(x, y int) bool { return y == 3 && x%2 == 0 || y == 2 }, 1)
	more := traced(20, 4, func(x, y int) bool { return y == 2 && x%2 == 1 }, 1)
	set := New(append(more, shapes...), World{})
	set.Expect(0.1, 1)
	b := Body{Position: vec{X: -9, Y: 1}, Radius: 0.1}
	for range 18 {
		set.Move(&b, b.Position.Add(vec{X: 1, Y: -2}))
	}
	if b.Position.Sub(vec{X: 9, Y: 0.1}).Len() > 1e-6 || !set.Blocks(vec{Y: 1}, vec{Y: -5}) {
		t.Errorf("the slide ended at %v, or a link passed a seam", b.Position)
	}
}

func TestBoxesCoverExactlyTheDarkPixels(t *testing.T) {
	const width, height = 23, 17
	dark := func(x, y int) bool { return x > 15 || rng.NewKey(3).At(int64(x/2)).At(int64(y/3)).Stream().Chance(0.4) }
	shapes := traced(width, height, dark, 0.5)
	for i := range width * height {
		x, y, covers := i%width, i/width, 0
		for _, s := range shapes {
			if s.holds(vec{X: (float64(x) + 0.5 - width/2.0) / 2, Y: (height/2.0 - float64(y) - 0.5) / 2}) {
				covers++
			}
		}
		if covers > 1 || dark(x, y) != (covers == 1) {
			t.Fatalf("%d boxes cover pixel %d, %d", covers, x, y)
		}
	}
	if len(shapes) > 40 {
		t.Errorf("%d boxes", len(shapes))
	}
}

func traced(width, height int, dark func(x, y int) bool, scale float64) (shapes []Shape) {
	Trace(width, height, dark, scale, func(s Shape) { shapes = append(shapes, s) })
	return shapes
}

func TestASeamIsSolidAndASurfaceIsNot(t *testing.T) {
	set := New(traced(2, 2, func(x, y int) bool { return x == 0 || y == 1 }, 1), World{})
	set.Expect(0, 1)
	if !set.Holds(vec{X: -0.5}) || set.Holds(vec{X: 0.5}) || set.Holds(vec{X: -1}) {
		t.Error("only the point between two boxes is inside")
	}
}

func TestAForecastHoldsForEverySegmentWithinItsPad(t *testing.T) {
	for seed := range int64(12) {
		r := rng.NewKey(seed).Stream()
		box, reach, pad := space.Box{Half: 20, Periodic: seed%2 == 1}, []float64{3, 9}[seed/2%2], []float64{0, 0.1, 0.5}[seed/4]
		set, seen, fan := clutter(r, 400, []Boundary{Open, Periodic}[seed%2]), map[Forecast]int{}, new(Fan)
		set.ExpectFans(reach, pad)
		for range 150 {
			from, ends := within(r, 20), make([]vec, 70)
			set.Open(fan, from, reach, pad)
			for i := range ends {
				way := r.Unit3().Scale(r.Range(0, reach))
				*component(&way, i%3) *= float64(min(i%4, 1))
				ends[i] = box.Wrap(from.Add(way))
				fan.Add(way)
			}
			shadows := fan.Foresee()
			for i, end := range ends {
				a, b := box.Wrap(from.Add(r.Unit3().Scale(pad))), box.Wrap(end.Add(r.Unit3().Scale(pad)))
				blocked := false
				for ; len(shadows) > 0 && int(shadows[0].Way) == i; shadows = shadows[1:] {
					forecast := shadows[0].Forecast
					blocks := set.BlocksGiven(forecast, a, box.Offset(a, b))
					if blocked = blocked || blocks; forecast >= 0 {
						sights := slices.Repeat([]kernel.Sight{{B: 1, Solid: int32(forecast)}}, 5)
						if hit, open := set.Graze([]kernel.Point{{Vec3: a}, {Vec3: b}}, sights, reach); open&1 == 0 && (hit&1 == 1) != blocks || open>>4 != 1 {
							t.Fatalf("seed %d: Graze is wrong from %v to %v", seed, a, b)
						}
					}
					seen[min(shadows[0].Forecast, 0)]++
				}
				if blocked != set.Blocks(a, box.Offset(a, b)) {
					t.Fatalf("seed %d: the forecast is wrong from %v to %v", seed, a, b)
				}
			}
		}
		if seen[Blocked] < 100 || seen[0] == 0 || seen[Unknown] > 20 {
			t.Errorf("seed %d: the forecasts were %v", seed, seen)
		}
	}
}
