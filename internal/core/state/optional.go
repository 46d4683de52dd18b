package state

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

func (at place) markOptional() place {
	at.marks = append(slices.Clip(at.marks), len(at.levels))
	return at
}

// mark is what a stored type shows of the tags at one depth, so that a reader can compute the hash.
func (at place) mark(depth int) string {
	if slices.Contains(at.marks, depth) {
		return "?"
	}
	return ""
}

// savesLength reports whether the field is in every snapshot in which that level has an element.
func (f *field) savesLength(depth int) bool { return depth >= f.outer }

// checkLengthsAreSaved refuses a slice whose length would be lost whenever its elements are zero.
func (p *Plan) checkLengthsAreSaved() error {
	for _, f := range p.stored {
		for _, l := range f.levels {
			if l.kind == reflect.Slice && l.minBytes == 0 && !l.fixed {
				return fmt.Errorf("every field of the elements of %q is optional, so its length would not be saved; "+
					"tag the slice as optional instead", l.prefix)
			}
		}
	}
	return nil
}

// unused reports whether every slice under the field's tag is empty, and every other value is zero.
func (f *field) unused(base unsafe.Pointer, depth int) bool {
	if depth == len(f.levels) {
		value := bytesAt(base, f.offset, f.size)
		if f.unset != "" {
			return string(value) == f.unset
		}
		return !slices.ContainsFunc(value, func(b byte) bool { return b != 0 })
	}
	l := f.levels[depth]
	if l.kind == reflect.String {
		return l.text(base) == f.unset
	}
	r := l.open(base)
	if l.kind == reflect.Slice && f.savesLength(depth) {
		return r.n == 0
	}
	for i := range r.n {
		if !f.unused(r.at(i), depth+1) {
			return false
		}
	}
	return true
}

// unfill makes unused a field that the snapshot lacks. It fails if another field of the snapshot has
// put elements in a slice under the tag: then this one is new, and needs a tag of its own.
func (d *decoder) unfill(base unsafe.Pointer, depth int) bool {
	if depth == len(d.levels) {
		value := bytesAt(base, d.offset, d.size)
		clear(value)
		copy(value, d.unset)
		return true
	}
	l := d.levels[depth]
	r := l.open(base)
	switch {
	case l.kind == reflect.String:
		*(*string)(unsafe.Add(base, l.offset)) = d.unset
	case l.kind == reflect.Slice && d.savesLength(depth):
		if d.sizedBy[l.number] != nil {
			return r.n == 0
		}
		l.resize(base, 0)
	default:
		for i := range r.n {
			if !d.unfill(r.at(i), depth+1) {
				return false
			}
		}
	}
	return true
}

// ErrMisfit marks a snapshot that is of another version of the state's type.
var ErrMisfit = errors.New("the model's state no longer fits")

// A misfit is how a type's fields have changed since a snapshot was made.
type misfit struct{ gained, lost, changed []string }

func (m *misfit) err() error {
	var parts []string
	list := func(verb, format string, names []string) {
		const most = 8
		var words []string
		for _, name := range names[:min(len(names), most)] {
			words = append(words, fmt.Sprintf(format, name))
		}
		if len(names) > most {
			words = append(words, fmt.Sprintf("%d more", len(names)-most))
		}
		if len(words) > 0 {
			parts = append(parts, verb+" "+strings.Join(words, ", "))
		}
	}
	list("gained", "%.80q", m.gained)
	list("lost", "%.80q", m.lost)
	list("changed the type of", "%s", m.changed)
	if len(parts) == 0 {
		return nil
	}
	var hints string
	isKey := func(name string) bool { return strings.HasPrefix(name, "params.") }
	if slices.ContainsFunc(m.gained, isKey) {
		hints += `; tag a new live key optional:"true"`
	}
	if slices.ContainsFunc(m.gained, func(name string) bool { return !isKey(name) }) {
		hints += `; tag a new field sim:",optional"`
	}
	if len(m.gained) > 0 && len(m.lost) > 0 {
		hints += `; tag a renamed field sim:"old_name"`
	}
	return fmt.Errorf("%w: it has %s%s", ErrMisfit, strings.Join(parts, " and "), hints)
}
