package wasm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

// own returns the engine of a user's main. The executable is its key, so once it is cached it
// stays that executable's, whatever becomes of the source.
func own(ctx context.Context, info *debug.BuildInfo) (Files, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	key, built, err := identify(path)
	if err != nil {
		return nil, err
	}
	return cached(key, func(out string) error {
		t, pkg := toolchain{dir: mainFolder()}, info.Path
		if pkg == "command-line-arguments" {
			pkg = "."
		}
		var flags []string
		for _, setting := range info.Settings {
			if setting.Key == "-tags" {
				flags = append(flags, "-tags="+setting.Value)
			}
		}
		files, err := t.run(ctx, append(append([]string{"list", "-deps", "-f", localFiles}, flags...), pkg)...)
		if err != nil {
			return fmt.Errorf("it is built from this program's source; if that has moved, run the program in its module's folder: %w", err)
		}
		// "go run" has just checked the source, and may reuse an older executable.
		if !strings.Contains(path, "go-build") && !strings.HasSuffix(filepath.Dir(path), "-d") {
			if err := unchangedSince(built, files); err != nil {
				return err
			}
		}
		return build(ctx, t, pkg, out, flags...)
	})
}

// localFiles lists the files that go into a build, apart from those that a version pins.
const localFiles = `{{if and .Module (or .Module.Main .Module.Replace)}}` +
	`{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{range .EmbedFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`

func unchangedSince(built time.Time, files string) error {
	for name := range strings.Lines(files) {
		name = strings.TrimSpace(name)
		if info, err := os.Stat(name); err == nil && info.ModTime().After(built) {
			return fmt.Errorf("%s has changed since this program was built, so the engine would differ from it; build the program again", name)
		}
	}
	return nil
}

func identify(executable string) (key string, built time.Time, err error) {
	f, err := os.Open(executable)
	if err != nil {
		return "", built, err
	}
	defer f.Close()
	hash := xxh3.New()
	_, readErr := io.Copy(hash, f)
	info, err := f.Stat()
	if err = errors.Join(readErr, err); err != nil {
		return "", built, err
	}
	return fmt.Sprintf("%x", hash.Sum128().Bytes()), info.ModTime(), nil
}

var mainFrame = regexp.MustCompile(`(?m)^main\.main\(\)\n\t(.+):\d+`)

// mainFolder returns where func main was compiled, or "" for the working folder if that is not there.
// Build information has no paths, but the main goroutine's stack has, and it is listed early.
func mainFolder() string {
	stacks := make([]byte, 256<<10)
	match := mainFrame.FindSubmatch(stacks[:runtime.Stack(stacks, true)])
	if match == nil || !filepath.IsAbs(string(match[1])) {
		return ""
	}
	if _, err := os.Stat(string(match[1])); err != nil {
		return ""
	}
	return filepath.Dir(string(match[1]))
}
