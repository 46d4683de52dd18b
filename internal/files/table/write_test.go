package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/retick/retick/internal/files/atomicfile"
	"github.com/retick/retick/sim"
)

func floats(name string, cells ...float64) sim.Column {
	return sim.Column{Name: name, Type: sim.FloatColumn, Floats: cells}
}

func texts(name string, cells ...string) sim.Column {
	return sim.Column{Name: name, Type: sim.TextColumn, Texts: cells}
}

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestFloatsReadBackExactly(t *testing.T) {
	cells := []float64{0, 0, math.Copysign(0, -1), 0.1, 0.1, 1e-4, 1e16, 1e21, 5e-324, math.MaxFloat64}
	for random := rand.New(rand.NewPCG(1, 2)); len(cells) < 5*chunkRows; {
		cells = append(cells, math.Float64frombits(random.Uint64()&^(1<<52)), random.NormFloat64())
	}
	for _, format := range []Format{CSV, Parquet} {
		path := filepath.Join(t.TempDir(), "new", "out")
		w, err := Create(path, format, false)
		must(t, err)
		must(t, w.Write(0, []sim.Column{floats("x", cells[:7]...)}), w.Write(1, []sim.Column{floats("x", cells[7:]...)}), w.Close())
		file, err := Read("out", strings.NewReader(mustRead(t, path)), wanted)
		must(t, err)
		if !slices.EqualFunc(file.Columns[0].Floats, cells, func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }) {
			t.Errorf("%s changed a float", format)
		}
	}
}

func TestNumbersShowTheirType(t *testing.T) {
	var out bytes.Buffer
	w := NewCSVWriter(&out)
	chips := sim.Column{Name: "n", Type: sim.IntColumn, Ints: []int64{-1, 0, 1, 2, 3}, Unsigned: true}
	must(t, w.Write(0, []sim.Column{floats("x", 0, -3, 1e16, math.Inf(1), math.NaN()), chips}), w.Close())
	if want := "x,n\n0.0,18446744073709551615\n-3.0,0\n1e+16,1\ninf,2\nNaN,3\n"; out.String() != want {
		t.Errorf("got %s", &out)
	}
}

func TestATableInUseOrUnfinishedReplacesNothing(t *testing.T) {
	for _, format := range []Format{CSV, Parts} {
		path := filepath.Join(t.TempDir(), "out")
		first := map[Format]string{CSV: path, Parts: PartPath(path+".parts", 0)}[format]
		w, err := Create(path, format, false)
		must(t, err)
		must(t, w.Write(0, []sim.Column{floats("x", 1)}))
		if _, err := Create(path, format, true); !errors.Is(err, atomicfile.ErrLocked) {
			t.Errorf("%s, while it is written: %v", format, err)
		}
		must(t, w.Close())
		for _, end := range []func(FileWriter) error{FileWriter.Discard, FileWriter.Close} {
			if got, err := read(mustRead(t, first)); got != "position_x[1]" {
				t.Errorf("%s: got %s, %v", format, got, err)
			}
			d, err := CreateDraft(path, format, true)
			must(t, err)
			must(t, d.Write(0, []sim.Column{floats("x", 2)}), end(d))
		}
		got, err := read(mustRead(t, first))
		if left, _ := os.ReadDir(filepath.Dir(first)); got != "position_x[2]" || len(left) != 1 {
			t.Errorf("%s: got %s, %v, beside %v", format, got, err, left)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	var out bytes.Buffer
	w := NewCSVWriter(&out)
	must(t, w.Write(0, []sim.Column{texts("=name", "=1+1", " @x", "-2", "a,\"b\"\nc"), floats("none")}), w.Close())
	rows, err := csv.NewReader(&out).ReadAll()
	if got := fmt.Sprintf("%q", rows); err != nil || got != `[["'=name" "none"] ["'=1+1" ""] ["' @x" ""] ["-2" ""] ["a,\"b\"\nc" ""]]` {
		t.Errorf("got %s, %v", got, err)
	}
}

// smallDisk is a file that is full at some size.
type smallDisk struct {
	data []byte
	room int
}

func (d *smallDisk) Write(p []byte) (int, error) {
	n := min(len(p), d.room-len(d.data))
	if d.data = append(d.data, p[:n]...); n < len(p) {
		return n, syscall.ENOSPC
	}
	return n, nil
}

func (d *smallDisk) Truncate(size int64) error { d.data = d.data[:size]; return nil }

func TestAFullDiskKeepsEveryWholeStep(t *testing.T) {
	const header, line = len("x\n"), len("0.5\n")
	for _, rows := range []int{3, 9 * chunkRows} {
		batch := []sim.Column{floats("x", slices.Repeat([]float64{0.5}, rows)...)}
		for _, room := range []int{1, 2, 13, 14, 15, 100_001, flushBytes + 77} {
			disk := &smallDisk{room: room}
			w := NewCSVWriter(disk)
			var err error
			for err == nil {
				err = w.Write(0, batch)
			}
			want := header + (room-header)/(rows*line)*rows*line
			if room < header {
				want = 0
			}
			if must(t, w.Close()); !errors.Is(err, syscall.ENOSPC) || len(disk.data) != want {
				t.Errorf("%d rows, room for %d: %d bytes are left, want %d; %v", rows, room, len(disk.data), want, err)
			}
		}
	}
}

func TestPartsNeverMix(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	write := func(force bool, steps ...int64) error {
		w, err := Create(path, Parts, force)
		for _, step := range steps {
			if err == nil {
				err = w.Write(step, []sim.Column{floats("x", float64(step)), texts("a", "t")})
			}
		}
		if err == nil {
			err = w.Close()
		}
		return err
	}
	must(t, write(false, 0, 5, 7))
	if err := write(false, 0); !errors.Is(err, ErrExists) {
		t.Errorf("without force: %v", err)
	}
	must(t, write(true, 9, 10))
	parts, err := ListParts(path + ".parts")
	if err != nil || len(parts) != 2 || parts[0].Step != 9 || parts[1].Step != 10 {
		t.Fatalf("got %v, %v", parts, err)
	}
	last := mustRead(t, parts[1].Path)
	if got, err := read(last); err != nil || got != "position_x[10]" {
		t.Errorf("got %s, %v", got, err)
	}
	must(t, os.WriteFile(filepath.Join(path+".parts", "thesis.parquet"), nil, 0o666))
	if err := write(true, 0); err == nil || mustRead(t, parts[1].Path) != last {
		t.Errorf("beside a stranger's file: %v", err)
	}
}

func BenchmarkWrite(b *testing.B) {
	const rows = 100_000
	batch := []sim.Column{floats("timestamp", make([]float64, rows)...), {Name: "agent_id", Type: sim.IntColumn}, floats("x"), floats("y"), floats("z")}
	for i := range rows {
		batch[1].Ints = append(batch[1].Ints, int64(i))
		for k := 2; k < 5; k++ {
			batch[k].Floats = append(batch[k].Floats, rand.Float64()*100)
		}
	}
	var encoder parquetEncoder
	encoder.start(io.Discard, batch)
	w := NewCSVWriter(io.Discard)
	for name, write := range map[string]func() error{"csv": func() error { return w.Write(0, batch) }, "parquet": func() error { return encoder.write(batch) }} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(b, write())
			}
			b.ReportMetric(float64(b.N)*rows/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
