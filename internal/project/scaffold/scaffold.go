// Package scaffold writes a new project: a model from a template, its test, and a copy of the engine.
//
// The templates are real packages, so that they are built and linted with everything else.
package scaffold

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/retick/retick/internal/project/source"
)

//go:embed templates/*/model.go templates/*.txt
var templates embed.FS

// placeholder stands for the model's name in the templates.
const placeholder = "mymodel"

const engineDir = "third_party/retick"

// ErrRefused marks an error after which nothing has been written.
var ErrRefused = errors.New("cannot make a project")

// Create writes a project into dir, which must be new or hold only hidden files, and returns its model's name.
func Create(dir, kind string) (name string, err error) {
	model, err := templates.ReadFile("templates/" + kind + "/model.go")
	if err != nil {
		return "", fmt.Errorf("%w of the kind %.40q; choose grid, swarm or plain", ErrRefused, kind)
	}
	path, err := filepath.Abs(dir)
	if err == nil {
		err = checkEmpty(dir)
	}
	if err != nil {
		return "", fmt.Errorf("%w in %q: %w", ErrRefused, dir, err)
	}
	name = modelName(filepath.Base(path))
	named := func(text []byte) string { return strings.ReplaceAll(string(text), placeholder, name) }
	files := map[string]string{
		"main.go":             named(mustRead(templates, "templates/main.go.txt")),
		"model/model.go":      named(model),
		"model/model_test.go": named(mustRead(templates, "templates/model_test.go.txt")),
		"README.md":           named(mustRead(templates, "templates/README.md.txt")),
		"go.mod":              goMod(name),
		"go.sum":              string(mustRead(source.FS(), "go.sum")),
	}
	err = cmp.Or(source.Write(filepath.Join(dir, engineDir)), os.Mkdir(filepath.Join(dir, "model"), 0o777))
	for file, text := range files {
		err = cmp.Or(err, os.WriteFile(filepath.Join(dir, file), []byte(text), 0o666))
	}
	if err != nil { // Half a project would only be in the way of the next try.
		files[engineDir] = ""
		for file := range files {
			top, _, _ := strings.Cut(file, "/")
			_ = os.RemoveAll(filepath.Join(dir, top))
		}
	}
	return name, err
}

func checkEmpty(dir string) error {
	if dir == "" {
		return errors.New("name a folder")
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			return fmt.Errorf("it already holds %q; name a new or empty folder", entry.Name())
		}
	}
	return nil
}

var (
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
	// The swarm has controllers of the first two names, and Go refuses the rest in a module's path.
	reserved = regexp.MustCompile(`^(none|random|con|prn|aux|nul|com\d|lpt\d|v\d+|vendor)$`)
)

// modelName makes a folder's name safe in Go source, a module path and a shell.
func modelName(folder string) string {
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(folder), "-"), "-")
	if name == "" || reserved.MatchString(name) {
		return placeholder
	}
	return name
}

var (
	goLine      = regexp.MustCompile(`(?m)^go \S+`)
	requirement = regexp.MustCompile(`(?m)^(?:require |\t)(\S+ v\S+)`)
)

// exclusion cannot stand in the engine's own go.mod, which "go install" would then refuse.
const exclusion = `
// "go doc" looks up every module in the graph, and not every proxy has this one. Retick does not build it.
exclude github.com/gofiber/schema v1.9.0
`

// goMod lists all of the engine's requirements, so that the project builds without "go mod tidy".
func goMod(name string) string {
	engine := string(mustRead(source.FS(), "go.mod"))
	var b strings.Builder
	fmt.Fprintf(&b, "module example.com/%s\n\n%s\n\nrequire %s v0.0.0\n\nreplace %[3]s => ./%s\n\nrequire (\n",
		name, goLine.FindString(engine), source.Module, engineDir)
	for _, match := range requirement.FindAllStringSubmatch(engine, -1) {
		fmt.Fprintf(&b, "\t%s // indirect\n", match[1])
	}
	return b.String() + ")\n" + exclusion
}

func mustRead(embedded fs.FS, name string) []byte {
	data, err := fs.ReadFile(embedded, name)
	if err != nil {
		panic(err)
	}
	return data
}
