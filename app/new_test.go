//go:build !js

package app

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	// The module's requirements are in Go's cache, since this test was built.
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%s%v", script, out, err)
	}
	return string(out)
}

// The command "retick" is a copy of this test in a temporary folder, and knows of no checkout.
// Every project has the same path, so that Go compiles its copy of the engine only once.
func TestNewProjects(t *testing.T) {
	if _, err := exec.LookPath("sh"); testing.Short() || err != nil && os.Getenv("CI") == "" {
		t.Skip("it builds whole programs, from a shell")
	}
	t.Parallel()
	home := t.TempDir()
	project := filepath.Join(home, "outbreak")
	for _, kind := range []string{"grid", "swarm", "plain"} {
		shell(t, home, "retick new outbreak --kind "+kind+"; cd outbreak; go test ./...; go run . render outbreak --steps 20 --size 80 --out x.gif")
		if g, err := readGIF(filepath.Join(project, "x.gif")); err != nil || len(g.Image) != 21 || len(g.Image[20].Pix) == 1 {
			t.Errorf("%s: the GIF does not move for 21 pictures: %v", kind, err)
		}
		if err := os.RemoveAll(project); err != nil {
			t.Fatal(err)
		}
	}
	followTutorial(t, home, project)
}

// followTutorial runs the page's sh blocks, saves its go blocks, and looks for its text blocks in the last output.
func followTutorial(t *testing.T, dir, project string) {
	page, err := os.ReadFile("../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	var output string
	for _, block := range regexp.MustCompile("(?ms)^```(\\w+) ?(\\S*)\n(.*?)^```").FindAllStringSubmatch(string(page), -1) {
		switch language, file, text := block[1], block[2], block[3]; language {
		case "sh":
			output, dir = shell(t, dir, text), project
		case "go":
			if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		default:
			for line := range strings.Lines(text) {
				if !strings.Contains(output, line) {
					t.Errorf("the tutorial promises %q, but the output is:\n%s", line, output)
				}
			}
		}
	}
	if !strings.Contains(output, "ok  \texample.com/outbreak/model") {
		t.Errorf("the tutorial does not end with passing tests:\n%s", output)
	}
}
