package config

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/internal/files/textfile"
	"github.com/retick/retick/sim"
)

const maxTextBytes = 64 << 20

// Opener opens the file that a setting names, and returns its name for messages. [Load] closes what is an [io.Closer].
type Opener func(Setting) (name string, contents io.Reader, err error)

// FromDisk opens a path. A relative one in a config file is relative to that file.
func FromDisk(s Setting) (string, io.Reader, error) {
	path := expandHome(s.Value)
	if s.Line > 0 && !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(s.Source), path)
	}
	f, err := os.Open(standIn(path))
	if err != nil {
		return path, nil, err
	}
	return f.Name(), f, nil
}

// expandHome does for a path in a config what a shell does for one in a command.
func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[2:])
	}
	return path
}

// standIn returns the file that a path means: itself, the same with the slashes of Windows turned,
// or the last part of a run's Parquet output.
func standIn(path string) string {
	for _, candidate := range []string{path, strings.ReplaceAll(path, `\`, "/"), table.Parts.Target(path)} {
		if parts, _ := table.ListParts(candidate); len(parts) > 0 {
			return parts[len(parts)-1].Path
		}
		if _, err := os.Stat(candidate); err == nil {
			return candidate
		}
	}
	return path
}

// FromBytes opens only the files that it is given, by name, and never the disk.
func FromBytes(files map[string][]byte) Opener {
	return func(s Setting) (string, io.Reader, error) {
		data, ok := files[s.Value]
		if !ok {
			return s.Value, nil, errors.New("no file of that name was sent along")
		}
		return s.Value, bytes.NewReader(data), nil
	}
}

// Files reads the files that a config's keys name.
type Files struct {
	Model sim.Description
	Open  Opener
	// IsSet reports whether the config gives a key a value.
	IsSet func(key string) bool
	// MaxBytes bounds the memory of one table or picture. Zero is no bound.
	MaxBytes int64
}

// Read returns the file that a setting of p names. Faults are [*sim.ConfigError].
func (f Files) Read(p sim.Param, s Setting) (sim.File, error) {
	want := table.Wanted{Columns: p.Columns, Texts: p.TextColumns, Blanks: p.Blanks}
	// A column kind refers to the rows of the table kinds. Without that table it is a note, and is not read.
	if kinds, err := f.Model.Param("kinds"); err == nil && p.Key != kinds.Key && (kinds.Type != sim.TableParam || !f.IsSet(kinds.Key)) {
		want.Columns = slices.DeleteFunc(slices.Clone(p.Columns), func(names []string) bool {
			return names[0] == "kind" && slices.Contains(p.TextColumns, "kind")
		})
	}
	return f.read(p, s, want)
}

// ReadTable is [Files.Read] for a table that is no key of the model.
func (f Files) ReadTable(s Setting, want table.Wanted) (sim.File, error) {
	return f.read(sim.Param{Type: sim.TableParam}, s, want)
}

func (f Files) read(p sim.Param, s Setting, want table.Wanted) (sim.File, error) {
	name, contents, err := f.Open(s)
	var file sim.File
	if err == nil {
		if closer, ok := contents.(io.Closer); ok {
			defer closer.Close()
		}
		file, err = f.decode(p, name, contents, want)
	}
	if file.Name = name; err != nil && !errors.As(err, new(*sim.ConfigError)) {
		return file, s.Errorf("cannot read %.200q: %s", name, reason(err))
	}
	return file, err
}

func (f Files) decode(p sim.Param, name string, contents io.Reader, want table.Wanted) (sim.File, error) {
	in := table.Buffer(contents)
	head, _ := in.Peek(magicBytes) // A read error comes again.
	switch err := refuseFormat(head); {
	case p.Picture && bytes.HasPrefix(head, pngMagic):
		return readPNG(in, f.MaxBytes)
	case p.Picture && pgmMagic.Match(head):
		return readPGM(in.Reader, f.MaxBytes)
	case err != nil:
		return sim.File{}, err
	case p.Type == sim.TextParam:
		return readText(name, in)
	}
	want.MaxBytes = f.MaxBytes
	return table.Read(name, in, want)
}

// textComments matches what the formats of patterns and maps take for comments. RLE ends at "!".
var textComments = regexp.MustCompile(`(?m)(?s:[bo$\d]!.*)|(#|!|//).*`)

func readText(name string, contents io.Reader) (sim.File, error) {
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(contents), maxTextBytes+1))
	text := string(data)
	switch {
	case len(text) > maxTextBytes:
		err = errors.New("a text file may hold at most 64 MiB")
	case err == nil && textfile.Garbled(text):
		bare := textComments.ReplaceAllString(text, "")
		if before, _, found := strings.Cut(bare, "\ufffd"); found {
			err = &sim.ConfigError{File: name, Line: strings.Count(before, "\n") + 1, Cause: "the line " + textfile.NotUTF8}
		}
	}
	return sim.File{Text: text}, err
}

// reason returns an error's text without the path that the message already has.
func reason(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return err.Error()
}
