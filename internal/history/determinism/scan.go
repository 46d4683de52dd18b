package determinism

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Finding is a line of source that can make a run differ from another.
type Finding struct {
	File string `json:"file"`
	Line int    `json:"line"`
	What string `json:"what"`
	// Suspect marks what is often harmless, and so is worth naming only after a trial has failed.
	Suspect bool `json:"suspect,omitempty"`
}

func (f Finding) String() string { return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.What) }

const engine = "github.com/retick/retick"

// listed is what the go command says of a package.
type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	DepOnly         bool
	Module          *struct {
		Path string
		Main bool
	}
}

// Scan reads the package in dir, and those of its own module that it imports, but not their tests.
// It needs the go command. File names are relative to the working directory where they lie below it.
func Scan(ctx context.Context, dir string) ([]Finding, error) {
	packages, err := ownPackages(ctx, dir)
	if err != nil || len(packages) == 0 {
		return nil, err
	}
	src := source{exempt: map[string][]span{}}
	var compile []string
	for _, p := range packages {
		if err := src.read(p); err != nil {
			return nil, err
		}
		if src.computes { // Compiling a thin main would compile the whole command line.
			compile = append(compile, p.ImportPath)
		}
	}
	var assembly []byte
	if len(compile) > 0 {
		args := append([]string{"list", "-export", "-trimpath=false", "-gcflags=-S"}, compile...)
		if _, assembly, err = goForArm64(ctx, dir, args...); err != nil {
			return nil, err
		}
	}
	for _, m := range fused.FindAllSubmatch(assembly, -1) {
		line, _ := strconv.Atoi(string(m[2])) // The pattern has matched digits.
		src.add(Finding{File: filepath.Clean(string(m[1])), Line: line, What: "arm64 fuses this multiply and add, and rounds once; write float64(a*b) + c"})
	}
	slices.SortFunc(src.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.What, b.What))
	})
	findings := slices.Compact(src.findings)
	here, _ := os.Getwd() // Without one the names stay absolute.
	for i, f := range findings {
		if rel, err := filepath.Rel(here, f.File); err == nil && filepath.IsLocal(rel) {
			findings[i].File = rel
		}
	}
	return findings, nil
}

var fused = regexp.MustCompile(`(?m)^\s+0x[0-9a-f]+ \d+ \((.+\.go):(\d+)\S*\)\s+FN?M(?:ADD|SUB)[SD]\b`)

func ownPackages(ctx context.Context, dir string) (own []listed, err error) {
	out, _, err := goForArm64(ctx, dir, "list", "-deps", "-json=ImportPath,Dir,GoFiles,DepOnly,Module", ".")
	for list := json.NewDecoder(bytes.NewReader(out)); err == nil && list.More(); {
		var p listed
		err = list.Decode(&p)
		if len(p.GoFiles) > 0 && (!p.DepOnly || p.Module != nil && p.Module.Main && p.Module.Path != engine) {
			own = append(own, p)
		}
	}
	return own, err
}

func goForArm64(ctx context.Context, dir string, args ...string) (stdout, stderr []byte, err error) {
	var out, said bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &said
	cmd.Env = append(cmd.Environ(), "GOOS=linux", "GOARCH=arm64", "CGO_ENABLED=0")
	if err := cmd.Run(); err != nil {
		tail := strings.TrimSpace(string(said.Bytes()[max(said.Len()-1000, 0):]))
		return nil, nil, fmt.Errorf("scanning the source in %s: %w\n%s", dir, err, tail)
	}
	return out.Bytes(), said.Bytes(), nil
}
