// Package config turns what people type or send into a checked [sim.Config].
//
// A file, flags or a map become a list of [Setting], and [Load] makes a [Run] of that list. Every
// fault is a [*sim.ConfigError] that says where the key was set, and all are reported at once.
//
// It links the Parquet reader, so the timeline and the WebAssembly engine must not import it.
package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/retick/retick/internal/files/textfile"
	"github.com/retick/retick/sim"
)

// Setting is one key as someone gave it.
type Setting struct {
	// Key is in canonical form.
	Key   string
	Value string
	// Items is not nil where the value was a list. Value then holds them joined by commas.
	Items []string
	// Source is the file or flag that set it, if any, and Line its line in a file.
	Source string
	Line   int
}

// Errorf returns a fault at the setting's place, which reads "key: " and then the cause.
func (s Setting) Errorf(format string, args ...any) error {
	return &sim.ConfigError{Key: s.Key, File: s.Source, Line: s.Line, Cause: fmt.Sprintf("%.80s: ", s.Key) + fmt.Sprintf(format, args...)}
}

// ParseSets reads the KEY=VALUE arguments of --set. The last one for a key wins.
func ParseSets(args []string) ([]Setting, error) {
	var settings []Setting
	var faults []error
	for _, arg := range args {
		key, value, ok := strings.Cut(arg, "=")
		if !ok {
			faults = append(faults, &sim.ConfigError{File: "--set", Cause: fmt.Sprintf("%.80q is not KEY=VALUE", arg)})
			continue
		}
		s := Setting{Key: textfile.Name(key), Source: "--set"}
		if err := s.scanValue(value); err != nil {
			faults = append(faults, err)
			continue
		}
		settings = append(settings, s)
	}
	return settings, errors.Join(faults...)
}

// FromMap reads keys in any letter case, with values that are strings, numbers, bools or lists of
// those. A nil value leaves its key unset. Decode JSON with UseNumber, to keep large seeds exact.
func FromMap[V any](values map[string]V) ([]Setting, error) {
	var settings []Setting
	var faults []error
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if value := any(values[key]); value != nil {
			s := Setting{Key: textfile.Name(key)}
			if err := s.setValue(value); err != nil {
				faults = append(faults, err)
				continue
			}
			settings = append(settings, s)
		}
	}
	settings, err := dropRepeats(settings)
	return settings, errors.Join(append(faults, err)...)
}

func (s *Setting) setValue(value any) error {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	items := make([]string, len(list))
	for i, item := range list {
		switch item.(type) {
		case string, json.Number, bool, float64, int, int64:
			items[i] = fmt.Sprint(item)
		default:
			return s.Errorf("the value must be a string or a number")
		}
	}
	if s.Value = strings.Join(items, ", "); isList {
		s.Items = items
	}
	return nil
}

// dropRepeats keeps the first setting of each key, and reports the others.
func dropRepeats(settings []Setting) ([]Setting, error) {
	var faults []error
	first := map[string]Setting{}
	settings = slices.DeleteFunc(settings, func(s Setting) bool {
		earlier, repeated := first[s.Key]
		switch {
		case !repeated:
			first[s.Key] = s
		case earlier.Line > 0:
			faults = append(faults, s.Errorf("the key is given twice, first on line %d", earlier.Line))
		default:
			faults = append(faults, s.Errorf("the key is given twice"))
		}
		return repeated
	})
	return settings, errors.Join(faults...)
}

// Join joins faults in the order of their lines, each once, and cuts a list too long to read.
func Join(errs ...error) error {
	const most = 50
	seen := map[string]bool{}
	faults := slices.DeleteFunc(Split(errors.Join(errs...)), func(err error) bool {
		repeated := seen[err.Error()]
		seen[err.Error()] = true
		return repeated
	})
	place := func(err error) sim.ConfigError {
		if fault, ok := errors.AsType[*sim.ConfigError](err); ok {
			return *fault
		}
		return sim.ConfigError{}
	}
	slices.SortStableFunc(faults, func(x, y error) int {
		a, b := place(x), place(y)
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	if len(faults) > most {
		faults = append(faults[:most], &sim.ConfigError{File: place(faults[most]).File, Line: place(faults[most]).Line, Cause: "and more faults from here on"})
	}
	return errors.Join(faults...)
}

// Split returns the single faults that were joined into err.
func Split(err error) []error {
	joined, ok := err.(interface{ Unwrap() []error })
	switch {
	case err == nil:
		return nil
	case !ok || !isJoin(err, joined.Unwrap()):
		return []error{err}
	}
	var faults []error
	for _, part := range joined.Unwrap() {
		faults = append(faults, Split(part)...)
	}
	return faults
}

// isJoin tells a plain list of errors from a message that wraps several.
func isJoin(err error, parts []error) bool {
	plain := errors.Join(parts...)
	return plain != nil && plain.Error() == err.Error()
}
