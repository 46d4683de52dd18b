package config

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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

func (r *Run) setFile(p sim.Param, s Setting, open Opener) error {
	if s.Value == "" {
		return nil
	}
	name, contents, err := open(s)
	if err != nil {
		return s.Errorf("cannot read %.200q: %s", name, reason(err))
	}
	if closer, ok := contents.(io.Closer); ok {
		defer closer.Close()
	}
	var file sim.File
	if p.Type == sim.TableParam {
		file, err = table.Read(name, contents, p.Columns)
	} else {
		file, err = readText(name, contents)
	}
	if err != nil && !errors.As(err, new(*sim.ConfigError)) {
		return s.Errorf("cannot read %.200q: %s", name, reason(err))
	}
	r.Config.Values[s.Key], r.Config.Files[s.Key], r.Sources = s.Value, file, append(r.Sources, name)
	return err
}

func readText(name string, contents io.Reader) (sim.File, error) {
	text, err := io.ReadAll(io.LimitReader(textfile.NewReader(contents), maxTextBytes+1))
	if len(text) > maxTextBytes {
		err = errors.New("a text file may hold at most 64 MiB")
	}
	return sim.File{Name: name, Text: string(text)}, err
}

// reason returns an error's text without the path that the message already has.
func reason(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return err.Error()
}
