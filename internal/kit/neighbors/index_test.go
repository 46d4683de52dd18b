package neighbors

import (
	"cmp"
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/testkit/validation"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/space"
)

type team struct{ *parallel.Team }

func (t team) Parallel(tasks int, task func(int, int)) { t.Run(tasks, task) }

func newIndex(box space.Box, directed bool) *Index {
	return NewIndex(team{parallel.NewTeam(3)}, box, directed, nil)
}

type pair struct {
	a, b int32
	d2   float64
}

func byIDs(p, q pair) int { return cmp.Or(cmp.Compare(p.a, q.a), cmp.Compare(p.b, q.b)) }

func allPairs(box space.Box, points []dmath.Vec3, radius float64, directed bool) []pair {
	var pairs []pair
	for a := range points {
		for b := range points {
			if h := box.Offset(points[a], points[b]); (a < b || directed && a > b) && h.Len() <= radius {
				pairs = append(pairs, pair{int32(a), int32(b), h.Dot(h)})
			}
		}
	}
	return pairs
}

func found(t *testing.T, ix *Index) []pair {
	t.Helper()
	var pairs []pair
	var batch kernel.Batch
	for task := range ix.Tasks() {
		first := len(pairs)
		for scan := ix.Scan(task); scan.Next(&batch); {
			for i := range batch.Mask.All() {
				p := pair{batch.A[i], batch.B[i], batch.D2[i]}
				if !ix.directed && p.a > p.b {
					p.a, p.b = p.b, p.a
				}
				pairs = append(pairs, p)
			}
		}
		if !ix.directed {
			continue
		}
		rest := pairs[first:]
		for _, a := range ix.Points(task) {
			for last := int32(-1); len(rest) > 0 && rest[0].a == a && rest[0].b > last; rest = rest[1:] {
				last = rest[0].b
			}
		}
		if len(rest) > 0 {
			t.Fatalf("pair %v is out of order", rest[0])
		}
	}
	slices.SortFunc(pairs, byIDs)
	return pairs
}

func uniform(r *rng.Stream, half float64) dmath.Vec3 {
	return dmath.Vec3{X: r.Range(-half, half), Y: r.Range(-half, half), Z: r.Range(-half, half)}
}

func pick[T any](r *rng.Stream, options ...T) T { return options[r.IntN(len(options))] }

// awkward places points on faces, on each other, on a lattice at exactly the radius, in one cell and far away.
func awkward(r *rng.Stream, box space.Box, n int, radius float64) []dmath.Vec3 {
	points := make([]dmath.Vec3, n)
	spread, flat, centre := box.Half*pick(r, 1, 1, 0.3, 1e-3), r.Chance(0.3), uniform(r, pick(r, 0, box.Half))
	for i := range points {
		p := centre.Add(uniform(r, spread))
		switch r.IntN(12) {
		case 0:
			p.X, p.Y = pick(r, -box.Half, math.Nextafter(box.Half, 0)), pick(r, p.Y, -box.Half)
		case 1:
			p = points[r.IntN(i+1)]
		case 2:
			p = points[r.IntN(i+1)].Add(dmath.Vec3{Y: radius})
		case 3:
			if !box.Periodic {
				p.X = pick(r, 1e7, -1e13, 1e15, 1.7e308, -1.7e308)
			}
		}
		if flat {
			p.Z = 0
		}
		points[i] = box.Wrap(p)
	}
	return points
}

func TestAgreesWithAllPairs(t *testing.T) {
	for seed := range int64(300) {
		r := rng.NewKey(seed).Stream()
		box := space.Box{Half: pick(r, 1, 3.1, 50, 1e9), Periodic: r.Chance(0.6)}
		radius := box.Half * pick(r, 1e-19, 1e-15, 1e-11, 1e-7, 1e-4, 0.05, 0.13, 0.4, 0.65, 2.0/3, 0.7, 1, 1.3, 5)
		n, steps := pick(r, 1, 2, 3, 17, 25, 60, 150), 12
		if seed%100 == 0 {
			n, steps, radius = 2100, 3, box.Half*0.07
		}
		points, directed := awkward(r, box, n, radius), r.Chance(0.5)
		velocities, speed := make([]dmath.Vec3, n), radius*pick(r, 0, 0.003, 0.03, 0.5)
		for i := range velocities {
			velocities[i] = uniform(r, speed)
		}
		ix := newIndex(box, directed)
		for step := range steps {
			if err := ix.Update(points, radius, int64(step)); err != nil {
				t.Fatal(err)
			}
			if got, want := found(t, ix), allPairs(box, points, radius, directed); !slices.Equal(got, want) {
				t.Fatalf("seed %d, step %d: %d pairs, want %d (%+v, radius %g)", seed, step, len(got), len(want), box, radius)
			}
			if step == 0 {
				checkGrid(t, box, points, radius, found(t, ix))
			}
			for i := range points {
				points[i] = box.Wrap(points[i].Add(velocities[i]))
			}
			switch r.IntN(16) {
			case 0:
				points[r.IntN(n)] = points[r.IntN(n)]
			case 1:
				radius *= 1.25
			}
		}
	}
}

func degree(t *testing.T, box space.Box, points []dmath.Vec3, radius float64) float64 {
	t.Helper()
	ix := newIndex(box, true)
	if err := ix.Update(points, radius, 0); err != nil {
		t.Fatal(err)
	}
	return float64(len(found(t, ix))) / float64(len(points))
}

func TestValidRangeBeyondTheTorusCountsEachNeighbourOnce(t *testing.T) {
	points := []dmath.Vec3{{X: -40, Y: 10}, {X: 45, Y: -45}, {X: 3, Y: 49}}
	validation.Neighbours.Equal(t, "Neighbours of each of 3 agents on a torus of side 100, range 100", degree(t, space.Box{Half: 50, Periodic: true}, points, 100), 2)
}

func TestValidMeanDegreeOfAUniformGas(t *testing.T) {
	const runs = 100
	var mean float64
	points := make([]dmath.Vec3, 1000)
	for seed := range int64(runs) {
		r := rng.NewKey(seed).Stream()
		for i := range points {
			points[i] = uniform(r, 50)
		}
		mean += degree(t, space.Box{Half: 50, Periodic: true}, points, 10) / runs
	}
	// 999 times the ball's share of the box. The standard error is 0.009.
	validation.Neighbours.Near(t, "Mean degree of 1,000 uniform agents in a periodic cube of side 100, range 10", mean, 4.185, 0.03)
}

func TestMemoryFollowsThePointsNotTheVolume(t *testing.T) {
	r := rng.NewKey(1).Stream()
	points := make([]dmath.Vec3, 5000)
	for i := range points {
		points[i] = uniform(r, 1e12)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	degree(t, space.Box{}, points, 1)
	runtime.ReadMemStats(&after)
	if perPoint := (after.TotalAlloc - before.TotalAlloc) / 5000; perPoint > 200 {
		t.Errorf("%d bytes a point", perPoint)
	}
}

func checkGrid(t *testing.T, box space.Box, points []dmath.Vec3, radius float64, pairs []pair) {
	t.Helper()
	var grid Grid
	grid.Fit(box, points, radius)
	for _, p := range pairs {
		cells := slices.Sorted(slices.Values(grid.Around(new([27]int32), grid.Cell(points[p.a]))))
		if !slices.Contains(cells, grid.Cell(points[p.b])) || len(slices.Compact(cells)) != len(cells) || int(cells[len(cells)-1]) >= grid.Cells() {
			t.Fatalf("the cells around point %d are %v, and point %d is in %d", p.a, cells, p.b, grid.Cell(points[p.b]))
		}
	}
}

func TestCostFollowsThePairsNotTheBox(t *testing.T) {
	r := rng.NewKey(1).Stream()
	points := make([]dmath.Vec3, 5000)
	for i := range points {
		points[i] = uniform(r, 100)
	}
	for _, half := range []float64{1e3, 1e9, 1e11, 1e13} {
		ix := newIndex(space.Box{Half: half, Periodic: true}, false)
		if err := ix.Update(points, 5, 0); err != nil {
			t.Fatal(err)
		}
		if listed, pairs := ix.listed.Load(), len(found(t, ix)); float64(listed) > 1.1*float64(pairs) {
			t.Errorf("bound %g: %d pairs are listed to find %d", half, listed, pairs)
		}
	}
}

func TestACrowdIsRefusedAndTheIndexRecovers(t *testing.T) {
	var held int64
	full := errors.New("full")
	ix := NewIndex(team{parallel.NewTeam(2)}, space.Box{}, false, func(more int64) error {
		if held+more > 2<<20 {
			return full
		}
		held += more
		return nil
	})
	points := make([]dmath.Vec3, 100_000)
	if err := ix.Update(points, 1, 0); !errors.Is(err, full) || held != 0 {
		t.Fatalf("got %v with %d bytes held, want the room's error and none", err, held)
	}
	for i := range points {
		points[i].X = 2 * float64(i)
	}
	points[7].X = 0.5
	if err := ix.Update(points, 1, 1); err != nil || !slices.Equal(found(t, ix), []pair{{0, 7, 0.25}}) {
		t.Errorf("after the crowd left: %v, %v", err, found(t, ix))
	}
	var used int64
	for _, l := range ix.lists {
		used += 4 * int64(cap(l.a)+cap(l.b))
	}
	if held != used {
		t.Errorf("the lists take %d bytes, and asked for %d", used, held)
	}
}
