package grid_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualQuotesTheModels(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	var source strings.Builder
	paths, _ := filepath.Glob("../models/*/*.go")
	for _, path := range paths {
		source.WriteString(read(path))
	}
	snippets := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read("../docs/grid.md"), -1)
	for _, snippet := range snippets {
		if !strings.Contains(source.String(), snippet[1]) {
			t.Errorf("no model has this code:\n%s", snippet[1])
		}
	}
	if len(snippets) == 0 {
		t.Error("the page has no code")
	}
}
