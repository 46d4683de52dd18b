package frames

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/sim"
)

// writeRun logs agents(step) rows at each of the steps, and returns the folder and its bytes.
func writeRun(t *testing.T, dt float64, steps []int64, agents func(step int64) int) (dir string, size int64) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "run")
	w, err := table.Create(path, table.Parts, false)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	var rows sim.Rows
	for _, step := range steps {
		n := agents(step)
		rows.Reset()
		times, ids := rows.Floats("timestamp", n), rows.Ints("agent_id", n)
		x, y, z := rows.Floats("position_x", n), rows.Floats("position_y", n), rows.Floats("position_z", n)
		for i := range n {
			times[i], ids[i] = float64(step)*dt, int64(i)
			x[i], y[i], z[i] = random.Float64(), random.Float64(), random.Float64()
		}
		if err := w.Write(step, rows.Columns); err != nil {
			t.Fatal(err)
		}
	}
	parts, _ := table.ListParts(path + ".parts")
	for _, part := range parts {
		info, _ := os.Stat(part.Path)
		size += info.Size()
	}
	return path + ".parts", size
}

func upTo(n, every int64) (steps []int64) {
	for step := int64(0); step < n; step += every {
		steps = append(steps, step)
	}
	return steps
}

// spy notes which files are opened.
type spy struct {
	fs.FS
	opened map[string]bool
}

func (s spy) Open(name string) (fs.File, error) {
	s.opened[name] = true
	return s.FS.Open(name)
}

func read(t *testing.T, run fs.FS, from, to float64, names ...string) (first []float64, bytes int64) {
	t.Helper()
	slice, err := Select(run, from, to, names)
	if err == nil {
		err = slice.Each(func(batch []sim.Column) error {
			first = append(first, batch[0].Floats...)
			return nil
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return first, slice.BytesRead
}

func TestAOnePercentSliceOfAMillionRows(t *testing.T) {
	dir, size := writeRun(t, 0.1, upTo(200, 1), func(int64) int { return 5000 })
	run := spy{os.DirFS(dir), map[string]bool{}}
	times, all := read(t, run, 7.1, 7.2)
	if len(times) != 10_000 || float64(all) > 0.03*float64(size) {
		t.Errorf("%d rows took %d of %d bytes", len(times), all, size)
	}
	if len(run.opened) != 4 { // The folder, two parts, and the last one's footer.
		t.Errorf("opened %v", run.opened)
	}
	if _, one := read(t, run, 7.1, 7.2, "position_y"); float64(one) > 0.4*float64(all) {
		t.Errorf("one of three random columns took %d bytes, and all took %d", one, all)
	}
	t.Logf("read %.2f%% of the bytes", 100*float64(all)/float64(size))
}

func TestBoundsGoToTheNearestStep(t *testing.T) {
	const dt = 0.1 // 3 × 0.1 is not 0.3.
	one := func(int64) int { return 1 }
	dense, _ := writeRun(t, dt, upTo(10, 1), one)
	sparse, _ := writeRun(t, dt, upTo(30, 10), one)
	start, _ := writeRun(t, dt, []int64{0}, one)
	extinct, _ := writeRun(t, dt, upTo(10, 1), func(step int64) int { return int(min(1, max(4-step, 0))) })
	for _, c := range []struct {
		dir      string
		from, to float64
		want     []int64
	}{
		{dense, 0.3, 0.3, []int64{3}},
		{dense, 0.34, 0.56, []int64{3, 4, 5, 6}},
		{dense, 0.36, 0.54, []int64{4, 5}},
		{dense, 0.05, 0.25, []int64{1, 2}},
		{dense, math.Inf(-1), 0.1, []int64{0, 1}},
		{dense, 0.8, math.Inf(1), []int64{8, 9}},
		{dense, 5, 6, nil},
		{sparse, 0.1, 0.9, nil},
		{sparse, 0.1, 1.96, []int64{10, 20}},
		{start, 0, 1, []int64{0}},
		{start, 0.2, 1, nil},
		{extinct, 0.2, 1, []int64{2, 3}},
	} {
		var want []float64
		for _, step := range c.want {
			want = append(want, float64(step)*dt)
		}
		if got, _ := read(t, os.DirFS(c.dir), c.from, c.to); !slices.Equal(got, want) {
			t.Errorf("%v to %v: got %v, want %v", c.from, c.to, got, want)
		}
	}
}

func TestDamageMattersOnlyInRange(t *testing.T) {
	dir, _ := writeRun(t, 1, upTo(6, 1), func(int64) int { return 2 })
	parts, _ := table.ListParts(dir)
	for _, i := range []int{0, 5} {
		if err := os.WriteFile(parts[i].Path, []byte("PAR1 not really"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := read(t, os.DirFS(dir), 1, 2); fmt.Sprint(got) != "[1 1 2 2]" {
		t.Errorf("got %v", got)
	}
	slice, _ := Select(os.DirFS(dir), 0, 2, nil)
	if err := slice.Each(func([]sim.Column) error { return nil }); err == nil {
		t.Error("a damaged part was passed over")
	}
	if _, err := Select(os.DirFS(dir), 1, 2, []string{"positon_x"}); !errors.Is(err, ErrNoColumn) {
		t.Errorf("an unknown column: %v", err)
	}
}
