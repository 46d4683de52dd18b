package sweep

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/internal/builtin"
	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/sim"
)

// The first release made half of each of these studies, and the whole of each CSV. The pattern is in Windows-1252.
func TestTheFirstReleasesStudiesGoOn(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/first-release")))
	for _, name := range []string{"flock", "life"} {
		path := filepath.Join(dir, name)
		f, err := Load(path, findBuiltIn)
		must(t, err)
		row, err := f.Result(0)
		again, _ := f.Study.Execute(t.Context(), 0, 1, 0)
		must(t, err, row.Check(again.Hash))

		settings, err := config.ReadFile(path + ".sweep")
		s, readErr := Read(settings, Options{Find: findBuiltIn, Open: config.FromDisk, DefaultModel: "swarm"})
		must(t, err, readErr)
		results, _ := finish(t, s, path, 1, Resume{})
		got := columnsOf(t, strings.ReplaceAll(results, ".0,", ","))
		want := columnsOf(t, string(readFile(t, path+".csv")))
		for column := range got {
			if column != "build" && got[column] != want[column] || len(got) != len(want) {
				t.Errorf("%s: %s is %s, want %s", name, column, got[column], want[column])
			}
		}
	}
}

func findBuiltIn(name string) (sim.Model, error) {
	for _, m := range builtin.Models() {
		if m.Describe().Name == name {
			return m, nil
		}
	}
	return nil, os.ErrNotExist
}
