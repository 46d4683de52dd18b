package golden

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/retick/retick/internal/builtin"
	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// A recording is never rewritten: a model whose results change gets a new revision, and the old one keeps replaying.
var writeMissing = flag.Bool("write-missing", false, "record each model revision that has no golden recording")

func TestEveryRevisionHasARecording(t *testing.T) {
	for _, model := range builtin.Models() {
		d := model.Describe()
		path := filepath.Join("testdata", fmt.Sprintf("%s-r%d.retick", d.Name, d.Revision))
		_, err := os.Stat(path)
		if err != nil && *writeMissing {
			err = record(t, model, path)
		}
		if err != nil {
			t.Errorf("%v; \"go test ./internal/checks/golden -write-missing\" writes it", err)
		}
	}
}

// record writes 100 steps with each kind of input, and a reseeded branch.
func record(t *testing.T, model sim.Model, path string) error {
	tl, err := timeline.New(model, testkit.Small(model), timeline.Options{})
	if err != nil {
		return err
	}
	var out bytes.Buffer
	for _, stage := range []func() error{
		func() error { return tl.Schedule(testkit.Inputs(model)) },
		func() error { return tl.Seek(t.Context(), 100, nil) },
		func() error { return tl.Seek(t.Context(), 0, nil) },
		func() error { return tl.Step(timeline.Reseed(model, 7)...) },
		func() error { return tl.Seek(t.Context(), 40, nil) },
		func() error { _, err := tl.WriteTo(&out); return err },
	} {
		if err := stage(); err != nil {
			return err
		}
	}
	return os.WriteFile(path, out.Bytes(), 0o666)
}

func TestRecordingsReplay(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.retick")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no recordings: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			tl, err := timeline.Open(path, builtin.Models(), timeline.Options{})
			if err != nil {
				t.Fatal(err)
			}
			defer tl.Close()
			if err := tl.Verify(t.Context(), nil); err != nil {
				t.Error(err)
			}
			// A replay starts from the stored state, so it does not pin how state 0 is made.
			fresh, err := timeline.New(tl.Model(), tl.Config(), timeline.Options{NoHistory: true})
			if err != nil {
				t.Fatal(err)
			}
			if fresh.Hash() != tl.Hash() {
				t.Errorf("state 0 has the hash %016x, and had %016x", fresh.Hash(), tl.Hash())
			}
		})
	}
}
