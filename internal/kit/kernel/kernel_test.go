package kernel

import (
	"math"
	"math/big"
	"os"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/rng"
)

// twins runs a case on both paths, for every length up to a batch, and wants the same result.
func twins(t *testing.T, run func(r *rng.Stream, n int) any) {
	t.Helper()
	if !vector {
		t.Skip("this CPU has only the portable path")
	}
	defer func() { vector = true }()
	for n := range BatchSize + 1 {
		vector = true
		got := run(rng.NewKey(int64(n)).Stream(), n)
		vector = false
		if want := run(rng.NewKey(int64(n)).Stream(), n); !reflect.DeepEqual(got, want) {
			t.Fatalf("length %d:\n    avx2 %.300v\nportable %.300v", n, got, want)
		}
	}
}

func vectors(r *rng.Stream, n int, half float64) []dmath.Vec3 {
	all := make([]dmath.Vec3, n)
	for i := range all {
		all[i] = dmath.Vec3{X: r.Range(-half, half), Y: r.Range(-half, half), Z: r.Range(-half, half)}
	}
	return all
}

func ints(r *rng.Stream, n, below int) []int32 {
	all := make([]int32, n)
	for i := range all {
		all[i] = int32(r.IntN(below))
	}
	return all
}

func points(r *rng.Stream, n int, half float64) []Point {
	all := make([]Point, n)
	Gather(all, vectors(r, 300, half), ints(r, n, 300))
	return all
}

func randomMask(r *rng.Stream, n int) (m Mask) {
	for i := range n {
		m[i/64] |= r.Uint64() & 1 << (i % 64)
	}
	return m
}

func TestGatherTwins(t *testing.T) {
	twins(t, func(r *rng.Stream, n int) any { return points(r, n, 1) })
}

func TestStreamTwins(t *testing.T) {
	twins(t, func(r *rng.Stream, n int) any {
		dst := make([]dmath.Vec3, 2048)
		Stream(dst[n%5:], vectors(r, n, 1))
		return dst[:n+9]
	})
}

func TestFilterTwins(t *testing.T) {
	twins(t, func(r *rng.Stream, n int) any {
		var batch Batch
		Filter(&batch, points(r, 99, 5), ints(r, n, 99), ints(r, n, 99), n, []float64{10, math.Inf(1)}[n%2], 20)
		return batch
	})
}

func TestDriftTwins(t *testing.T) {
	twins(t, func(r *rng.Stream, n int) any {
		return Drift(points(r, n, []float64{1, 1e9, 1e18}[n%3]), ints(r, n, 1<<32), ints(r, n, 1<<32), ints(r, n, 1<<32), 12345.678)
	})
}

func TestTurnsAreTheMultiplesOnBothPaths(t *testing.T) {
	twins(t, func(r *rng.Stream, n int) any {
		period, step := 1+r.IntN([]int{12, 1_000_000}[n%2]), int64(r.IntN(1<<52))
		turns, senders, mask := NewTurns(period, step), (*[BatchSize]int32)(ints(r, BatchSize, 1e8)), randomMask(r, n)
		senders[0] = int32(turns.Next(int(senders[0])))
		want := mask
		for i, id := range senders {
			want.ClearIf(i, (step+int64(id))%int64(period) != 0)
		}
		if turns.Keep(&mask, senders, n); mask != want || (step+int64(senders[0]))%int64(period) != 0 {
			t.Fatalf("period %d, step %d: got %x, want %x", period, step, mask, want)
		}
		return mask
	})
}

func TestCloudTwins(t *testing.T) {
	twins(t, func(r *rng.Stream, n int) any {
		var c Cloud
		c.Resize(n)
		start := int64(-50)
		for i, v := range vectors(r, n, 5) {
			start += int64(r.IntN(10))
			c.X[i], c.Y[i], c.Z[i], c.Signals[i] = v.X, v.Y, v.Z, Signal{Power: r.Float64(), Limit: r.Range(0, 20), Start: start, ID: int32(i)}
		}
		c.Measure(vectors(r, 1, 5)[0], []float64{10, math.Inf(1)}[n%2], 30)
		c.Spread(0.01)
		c.Arrive(int64(n%150), 0.001)
		atStart := slices.Clone(c.Arrivals)
		c.Overlap(ints(r, len(atStart)/2, len(atStart)), int64(n%150), []float64{1, 0.01, 0.1}[n%3], 0.001)
		return []any{c.D2, c.Felt, c.Power, c.Start, c.Notable, atStart, c.Arrivals}
	})
}

func bundles(r *rng.Stream, n int) []Bundle {
	all := make([]Bundle, n)
	for i := range all {
		v := vectors(r, 2, 5)
		all[i] = Bundle{Position: v[0], Velocity: v[1], Draw: uint32(r.Uint64()), ID: int32(r.IntN(1e8))}
	}
	return all
}

func TestHearTwins(t *testing.T) {
	twins(t, func(r *rng.Stream, n int) any {
		sent := bundles(r, 99)
		sent[7].Position.X = math.NaN()
		ear := Ear{At: vectors(r, 1, 5)[0], Side: []float64{10, math.Inf(1)}[n%2], Limit: 40, Draw: uint32(r.Uint64()), Below: uint32(n%3) << 30}
		heard := ear.Hear(make([]int32, n+Slack), sent, ints(r, n+Slack, 99)[:n])
		if slices.Contains(heard, 7) {
			t.Fatal("a silent agent was heard")
		}
		return heard
	})
}

func TestSumsTwins(t *testing.T) {
	twins(t, func(r *rng.Stream, n int) any {
		sent := bundles(r, 99)
		sums := Sums{From: sent[0].Position, Velocity: sent[0].Velocity, Half: []float64{5, math.Inf(1)}[n%2], Spacing: float64(n % 5)}
		for i := range sent[:n%100] { // Some views have no offset through a face, or only late ones.
			sent[i].Position = sums.From.Add(sent[i].Position.Scale(0.3))
		}
		sums.Over(sent, ints(r, n/(1+n%7), 99))
		return [...]dmath.Vec3{sums.Offset, sums.Velocity, sums.Crowding}
	})
}

func TestDropTwins(t *testing.T) {
	twins(t, func(r *rng.Stream, n int) any {
		mask, loss := randomMask(r, n), Loss{uint32(r.Uint64()), uint32(r.Uint64()), uint32(r.Uint64()), false}
		loss.Drop(&mask, (*[BatchSize]int32)(ints(r, BatchSize, 1<<31)), (*[BatchSize]int32)(ints(r, BatchSize, 1<<31)), n)
		return mask
	})
}

func TestSortTwins(t *testing.T) {
	twins(t, func(r *rng.Stream, n int) any {
		ids, places := make([]int32, n+n/8), make([]int32, n+n/8)
		for i := range ids {
			ids[i], places[i] = int32(3*i), int32(i)
		}
		rng.Shuffle(r, ids)
		new(Sorter).Sort(places, ids)
		if !slices.IsSortedFunc(places, func(a, b int32) int { return int(ids[a] - ids[b]) }) {
			t.Fatalf("%d places are not sorted", len(places))
		}
		return places
	})
}

func TestSweepTwins(t *testing.T) {
	twins(t, func(r *rng.Stream, n int) any {
		const rows, cells = 3, 6
		column := func(below int) []int32 { return ints(r, n+Slack, below) }
		s := Sweep{
			X: column(1 << 32), Y: column(1 << 32), Z: column(1 << 32), Name: column(1 << 31), Cell: make([]int32, n+Slack),
			Start: append(ints(r, rows*cells, n+1), int32(n)), Rows: [9]int32{cells, 0, 2 * cells}, NumRows: rows, Both: n%2 == 0, Reach2: 0x1p62,
		}
		slices.Sort(s.Start)
		for cell := range int32(cells) {
			for i := s.Start[cells+cell]; i < s.Start[cells+cell+1]; i++ {
				s.Cell[i] = cell
			}
		}
		a, b := make([]int32, 4000), make([]int32, 4000)
		next, found := s.Run(int(s.Start[cells+1]), int(s.Start[2*cells-1]), a, b)
		return []any{next, a[:found], b[:found]}
	})
}

func TestSumIsExactOnBothPaths(t *testing.T) {
	check := func(r *rng.Stream, n int) any {
		most := math.Ldexp(r.Range(1, 2), r.IntN(200)-100)
		sum, exact := NewSum(most), new(big.Float).SetPrec(500)
		for range 3 {
			var terms [BatchSize]float64
			mask := randomMask(r, n)
			for i := range terms {
				if terms[i] = math.Inf(1); mask.Has(i) {
					terms[i] = math.Ldexp(most*r.Range(0.5, 1), -r.IntN(30))
					exact.Add(exact, big.NewFloat(terms[i]))
				}
			}
			sum.Add(&mask, &terms, n)
		}
		if want, _ := exact.Float64(); sum.Value() != want {
			t.Fatalf("the sum of %d terms is %v, want %v", n, sum.Value(), want)
		}
		return sum
	}
	check(rng.NewKey(0).Stream(), BatchSize)
	twins(t, check)
}

// The generator takes registers that only AVX-512 has if it runs out of others.
func TestKernelsNeedOnlyAVX2(t *testing.T) {
	source, err := os.ReadFile("avx2_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	if found := regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|[ZK]\d+)\b`).Find(source); found != nil {
		t.Errorf("a kernel uses %s", found)
	}
}
