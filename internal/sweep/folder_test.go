package sweep

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retick/retick/internal/files/atomicfile"
	"github.com/retick/retick/internal/files/atomicfile/powercut"
	"github.com/retick/retick/sim"
)

// counted returns a study's results, and how many steps it took to get them.
func counted(t *testing.T, text, dir string, how Resume) (results string, steps int64) {
	t.Helper()
	before := stepsTaken.Load()
	return complete(t, text, dir, 1, how), stepsTaken.Load() - before
}

func TestAStudyGrowsAndKeepsItsRuns(t *testing.T) {
	const sobol = "design: sobol\nslope: uniform(0, 1)\nseries: height\n"
	for _, stages := range [][]string{
		{"slope: 2\nlimit: [9, 8]", "slope: [1, 2]\nlimit: [9, 8]\nreplicates: 2", "slope: [3, 2, 1]\nlimit: [7, 8, 9]\nreplicates: 3"},
		{sobol + "samples: 2\nlimit: [9]", sobol + "samples: 4\nlimit: [8, 9]\nreplicates: 2"},
		{"design: lhs\nsamples: 3\nslope: uniform(0, 1)", "design: lhs\nsamples: 3\nslope: uniform(0, 1)\nreplicates: 2"},
		{"design: t.csv\n--\nslope\n1\n2\n1", "design: t.csv\nreplicates: 2\n--\nslope\n1\n2\n1\n7"},
	} {
		dir, shard, had := t.TempDir(), t.TempDir(), int64(0)
		complete(t, "steps: 1\n"+stages[0], shard, 1, Resume{})
		for i, text := range stages {
			text = "steps: 1\n" + text
			want, runs := counted(t, text, t.TempDir(), Resume{})
			if got, made := counted(t, text, dir, Resume{}); got != want || made != runs-had {
				t.Errorf("%q made %d runs of %d, where it had %d:\n%s", text, made, runs, had, got)
			}
			if got, made := counted(t, text, t.TempDir(), Resume{Merge: []string{shard}}); i == 1 && (got != want || made != runs-had) {
				t.Errorf("%q made %d runs after a merge:\n%s", text, made, got)
			}
			had = runs
		}
		smaller, err := readText("steps: 1\n"+stages[0], 1, "")
		must(t, err)
		if _, err := Open(dir, smaller, Resume{}); err == nil || !strings.Contains(err.Error(), "replicates was") {
			t.Errorf("%q, after it grew: %v", stages[0], err)
		}
	}
}

func TestANewHypercubeIsAnotherStudy(t *testing.T) {
	const text = "steps: 1\ndesign: lhs\nslope: uniform(0, 1)\nsamples: "
	dir := t.TempDir()
	complete(t, text+"2", dir, 1, Resume{})
	s, err := readText(text+"3", 1, "")
	must(t, err)
	if _, err := Open(dir, s, Resume{}); err == nil || !strings.Contains(err.Error(), "samples was 2 and is now 3") {
		t.Errorf("got %v", err)
	}
}

func asProgram(t *testing.T, name string) {
	was := thisProgram
	thisProgram = func() string { return name }
	t.Cleanup(func() { thisProgram = was })
}

func TestAnEditedModelNeverMixesWithTheOldOne(t *testing.T) {
	const text = "steps: 1\nslope: [1, 2, 3]\nreplicates: 2"
	dir, half := t.TempDir(), Shard{0, 2}
	asProgram(t, "first")
	complete(t, text, dir, 1, Resume{Shard: half})
	described := string(readFile(t, dir, studyFile))

	asProgram(t, "edited")
	for _, how := range []Resume{{}, {Merge: []string{dir}}} {
		s, err := readFor(editedRamp(1, func(slope float64) float64 { return min(slope, 2.5) }), text+"0", "")
		must(t, err)
		into := map[bool]string{false: dir, true: t.TempDir()}[how.Merge != nil]
		if _, _, err := Start(t.Context(), into, s, how, 1); err == nil || !strings.Contains(err.Error(), "the model has changed") {
			t.Errorf("got %v", err)
		}
	}
	if journals, _ := journalsIn(dir); len(journals) != 1 || string(readFile(t, dir, studyFile)) != described {
		t.Error("the refusal changed the folder")
	}

	asProgram(t, "rebuilt")
	for _, want := range []int64{3 + 3, 0} { // The agreement is proved once.
		if _, made := counted(t, text, dir, Resume{}); made != want {
			t.Errorf("a rebuild made %d runs, want %d", made, want)
		}
	}
}

func TestAChangedMetricIsAChangedModel(t *testing.T) {
	row := Result{Cells: []Cell{{Name: "speed", Float: 1}}}
	if got := row.changeTo(Result{Cells: []Cell{{Name: "speed", Float: 2}}}); got != "gave speed 1, and now gives 2" {
		t.Error(got)
	}
}

func TestADriversOwnColumnsMayDifferInAnAudit(t *testing.T) {
	s, err := readText("steps: 1", 1, "")
	must(t, err)
	s.Driven = true
	row, _ := s.Execute(t.Context(), 0, 1, 0)
	timed := func(seconds float64) Result {
		r := row
		r.Program, r.Cells = "first", append(slices.Clone(row.Cells), Cell{Name: "seconds", Type: sim.FloatColumn, Float: seconds})
		return r
	}
	f, _, err := Start(t.Context(), t.TempDir(), s, Resume{}, 1)
	must(t, err, f.Add(timed(1)), f.Close())
	doubts, err := f.Doubts()
	must(t, err, f.Confirm(timed(2)))
	if row.Cells[0].Float++; doubts != 1 || f.Confirm(timed(1)) == nil {
		t.Errorf("another height passed, among %d doubts", doubts)
	}
}

func TestAPowerCutLosesOnlyTheLastSecond(t *testing.T) {
	const small, large = "steps: 1\nreplicates: 2", "steps: 1\nreplicates: 3"
	want := complete(t, large, t.TempDir(), 1, Resume{})
	disk := powercut.New(t)
	for _, text := range []string{small, large} {
		s, err := readText(text, 1, "")
		must(t, err)
		f, q, err := Start(t.Context(), filepath.Join(disk.Dir, "study"), s, Resume{}, 1)
		must(t, err)
		synctest.Test(t, func(t *testing.T) { // Finish stays outside: Parquet's compressor shares channels among its users.
			must(t, f.Run(t.Context(), q, 1, func(int64) {}))
			time.Sleep(syncDelay + time.Millisecond)
		})
		disk.Mark(s.Runs())
		_, err = f.Finish()
		must(t, err)
	}
	for i, cut := range disk.Cuts() {
		for _, seed := range []uint64{0, 2 + uint64(i)} {
			promised, _ := cut.Mark.(int64)
			if got, made := counted(t, large, filepath.Join(cut.Folder(t, seed), "study"), Resume{}); got != want || made > 3-promised {
				t.Fatalf("after cut %d, seed %d, it made %d runs, where %d were safe:\n%s", i, seed, made, promised, got)
			}
		}
	}
}

func TestJournalsRestoreALostDescription(t *testing.T) {
	dir := t.TempDir()
	want := complete(t, rampFile, dir, 1, Resume{})
	must(t, os.Truncate(filepath.Join(dir, studyFile), 0))
	other, err := readText("steps: 1", 1, "")
	must(t, err)
	if _, err := Open(dir, other, Resume{}); err == nil || !strings.Contains(err.Error(), "run the sweep file that began the folder") {
		t.Errorf("another study got %v", err)
	}
	if got, made := counted(t, rampFile, dir, Resume{}); got != want || made != 0 {
		t.Errorf("it took %d steps:\n%s", made, got)
	}
}

func TestForceSparesAStudyThatIsRunning(t *testing.T) {
	dir := t.TempDir()
	s, err := readText(rampFile, 1, "")
	must(t, err)
	f, q, err := Start(t.Context(), dir, s, Resume{}, 1)
	must(t, err, f.Run(t.Context(), q, 1, func(int64) {}))
	defer f.Close()
	if _, _, err := Start(t.Context(), dir, s, Resume{Force: true}, 1); !errors.Is(err, atomicfile.ErrLocked) {
		t.Errorf("got %v", err)
	}
}
