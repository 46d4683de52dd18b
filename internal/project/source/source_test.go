package source

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// A package that is missing here needs its folder added to the root package's embed directive.
func TestCopyHoldsEveryPublicPackage(t *testing.T) {
	dir := t.TempDir()
	if err := Write(dir); err != nil {
		t.Fatal(err)
	}
	list := exec.CommandContext(t.Context(), "go", "list", "-C", dir, "-deps", "./...")
	if out, err := list.CombinedOutput(); err != nil {
		t.Errorf("the copy does not load: %v\n%s", err, out)
	}
	docs, err := filepath.Glob("../../../*/example_test.go")
	if err != nil || len(docs) == 0 {
		t.Fatalf("found no public packages: %v", err)
	}
	for _, doc := range docs {
		if _, err := os.Stat(filepath.Join(dir, filepath.Base(filepath.Dir(doc)))); err != nil {
			t.Error(err)
		}
	}
	if tests, _ := filepath.Glob(filepath.Join(dir, "*", "*_test.go")); len(tests) > 0 {
		t.Errorf("the copy holds tests: %v", tests)
	}
}
