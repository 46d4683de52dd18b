//go:build !js

package app

import (
	"bytes"
	"regexp"
	"testing"

	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/simtest/testdata/broken"
)

func init() {
	testPrograms["faulty"] = func() { Main(append(broken.Models(), testkit.Model)...) }
}

// Scripts have no Go build cache, so the scan is tried here.
func TestCheckNamesTheLinesOfTheSource(t *testing.T) {
	var out bytes.Buffer
	p := &program{name: "faulty", models: broken.Models(), stdout: &out, stderr: &out}
	code := p.execute(t.Context(), []string{"check", "map_order", "--source", "../simtest/testdata/broken"})
	for _, want := range []string{"a range over a map", "time.Now", "rand.Float64", "arm64 fuses", "math.Sin"} {
		if code != 1 || !regexp.MustCompile(`broken\.go:\d+: `+want).Match(out.Bytes()) {
			t.Errorf("exit code %d, and no line about %s in:\n%s", code, want, &out)
		}
	}
}
