// Package manual holds the tests that keep the README and docs/ true.
package manual

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const root = "../../.."

// A block is fenced text. Its note is "skip", or the name of a file to save it as.
type block struct{ language, note, text string }

var fenced = regexp.MustCompile("(?ms)^```(\\w*) ?(\\S*)\n(.*?)^```")

// eachPage runs a subtest for the README and for each page of docs/.
func eachPage(t *testing.T, test func(t *testing.T, path, text string, blocks []block)) {
	paths, _ := filepath.Glob(root + "/docs/*.md")
	for _, path := range append(paths, root+"/README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var blocks []block
		for _, m := range fenced.FindAllStringSubmatch(string(text), -1) {
			blocks = append(blocks, block{m[1], m[2], m[3]})
		}
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, string(text), blocks) })
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`(?:\]\(|src=")([^):"#]*)(#[^)]*)?[)"]`)
	eachPage(t, func(t *testing.T, path, text string, _ []block) {
		for _, m := range link.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
			target := path
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(path), m[1])
			}
			page, _ := os.ReadFile(target) // A folder reads as nothing.
			heading := regexp.MustCompile("(?im)^#+ `?" + strings.ReplaceAll(strings.TrimPrefix(m[2], "#"), "-", "[ -]"))
			if _, err := os.Stat(target); err != nil || m[2] != "" && !heading.Match(page) {
				t.Errorf("%s%s is not there", m[1], m[2])
			}
		}
	})
}

func TestGoSnippetsAreFromCodeThatCompiles(t *testing.T) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	var source strings.Builder
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, ".go.txt") {
			return err
		}
		text, err := os.ReadFile(path)
		source.WriteString(squeeze(string(text)))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	eachPage(t, func(t *testing.T, _, _ string, blocks []block) {
		for _, b := range blocks {
			if b.language == "go" && b.note == "" && !strings.Contains(source.String(), squeeze(b.text)) {
				t.Errorf("this is in no Go file:\n%s", b.text)
			}
		}
	})
}

func TestCommandsRun(t *testing.T) {
	for _, program := range []string{"bash", "curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
			t.Skip("needs " + program)
		}
	}
	checkout, _ := filepath.Abs(root)
	prelude, err := os.ReadFile("testdata/prelude.sh")
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-C", root, "-o", bin, "./cmd/retick").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	eachPage(t, func(t *testing.T, path, _ string, blocks []block) {
		if filepath.Base(path) == "tutorial.md" {
			return // The tests of app follow it, in a project of its own.
		}
		t.Parallel()
		dir := t.TempDir()
		script := commands(t, dir, blocks)
		cmd := exec.CommandContext(t.Context(), "bash", "-c", string(prelude)+strings.ReplaceAll(script, "127.0.0.1:8080", "$ADDRESS"))
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "CHECKOUT="+checkout, "BIN="+bin, "ADDRESS="+freeAddress(t), "BROWSER=true")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out[max(len(out)-3000, 0):])
		}
	})
}

// commands saves a page's files into dir, and returns its script.
func commands(t *testing.T, dir string, blocks []block) string {
	var script strings.Builder
	for _, b := range blocks {
		switch {
		case b.language == "sh" && b.note == "":
			script.WriteString(b.text)
		case b.language == "sh":
			for line := range strings.Lines(strings.ReplaceAll(b.text, "\\\n", "")) {
				if command, _, _ := strings.Cut(line, " #"); strings.HasPrefix(command, "retick ") {
					fmt.Fprintf(&script, "\"$BIN\"/%s --help\n", strings.TrimSpace(command))
				}
			}
		case b.note != "":
			if err := os.WriteFile(filepath.Join(dir, b.note), []byte(b.text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
	return script.String()
}

func freeAddress(t *testing.T) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return l.Addr().String()
}
