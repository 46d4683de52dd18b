package sim

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/retick/retick/internal/core/suggest"
)

// Config is everything that a model is given to make a world. Only Values and Files affect results.
type Config struct {
	// Values holds the keys that the user set, in lower case. The others take their defaults.
	Values map[string]string
	// Files holds the contents for each key that names a file, by key.
	Files map[string]File
	// Workers bounds the goroutines of one step. Zero means one for each core.
	Workers int
	// MaxMemory bounds the world's size in bytes. Zero means no bound.
	MaxMemory int64
	// Steps is how long the caller means to run, or zero if unknown. It only words warnings.
	Steps int64
	// Reserve, if set, is asked before a world takes memory, with all the bytes that the world will
	// then need. A host that shares a limit among worlds gives each its own, and refuses with an error.
	Reserve func(bytes int64) error `json:"-"`
}

// File is an input file, read by the front end and handed down as data.
// A field of this type in a params struct makes its key name a file.
type File struct {
	// Name is for messages. It is empty if the key is unset.
	Name string
	// Text is the whole of a text file, as UTF-8.
	Text string
	// Columns holds those of a table's [Param.Columns] that the file has, by their full names. They are
	// floats, apart from the [Param.TextColumns]. Where [Param.Blanks] allows it, an empty cell is NaN or "".
	Columns []Column
	// Lines holds the line number of each row of a table, or its row number where there are no lines.
	Lines []int
	// Pixels holds a picture, in Height rows of Width from the top left, where [Param.Picture] allows one.
	Width, Height int
	Pixels        []Color
}

// ConfigError is one thing wrong with a config. Front ends add where the key was set.
type ConfigError struct {
	// Key is the key at fault, if there is one.
	Key string
	// File and Line are set where the fault lies inside an input file.
	File string
	Line int
	// Cause is a whole message that names the key: what is wrong, and what to do.
	Cause string
}

func (e *ConfigError) Error() string {
	switch {
	case e.File == "":
		return e.Cause
	case e.Line == 0:
		return e.File + ": " + e.Cause
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause)
}

// BadKey returns a [*ConfigError] that reads "key: " and then the formatted cause.
func BadKey(key, format string, args ...any) error {
	return &ConfigError{Key: key, Cause: key + ": " + fmt.Sprintf(format, args...)}
}

// Param returns the parameter with that key, which may be one of a table's [Param.Cells].
// For any other key the error suggests the nearest.
func (d Description) Param(key string) (Param, error) {
	for i := range d.Params {
		if d.Params[i].Key == key {
			return d.Params[i], nil
		}
	}
	var keys []string
	dot := strings.LastIndexByte(key, '.')
	for _, p := range d.Params {
		keys = append(keys, p.Key)
		for _, cell := range p.Cells {
			if dot <= 0 {
				break
			}
			if cell.Key = key[:dot+1] + cell.Key; cell.Key == key {
				cell.Optional = true
				return cell, nil
			}
			keys = append(keys, cell.Key)
		}
	}
	return Param{}, &ConfigError{Key: key, Cause: fmt.Sprintf("unknown key %.80q%s", key, suggest.Hint(key, keys))}
}

// Resolve checks values and returns every key that is set or has a default, in canonical form, but
// for the optional keys that are not set. It reports all faults at once, as joined [*ConfigError] values.
func (d Description) Resolve(values map[string]string) (map[string]string, error) {
	resolved := make(map[string]string, len(d.Params))
	for _, p := range d.Params {
		if p.Default != "" && !p.Optional {
			resolved[p.Key] = p.Default
		}
	}
	var faults []error
	for _, key := range slices.Sorted(maps.Keys(values)) {
		p, err := d.Param(key)
		if err == nil {
			resolved[key], err = p.Parse(values[key])
		}
		faults = append(faults, err)
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	return resolved, nil
}

// Applies reports whether a key does anything in a run with these canonical values, by its [Param.Needs].
func (d Description) Applies(p Param, values map[string]string) bool {
	holds := func(condition string) bool {
		key, want, exact := strings.Cut(condition, "=")
		value, set := values[key]
		if !set {
			other, _ := d.Param(key)
			value = other.Default
		}
		if exact {
			return value == want
		}
		return !slices.Contains([]string{"", "0", "false", "none"}, value)
	}
	return !slices.ContainsFunc(p.Needs, func(need string) bool { return !slices.ContainsFunc(strings.Split(need, "|"), holds) })
}
