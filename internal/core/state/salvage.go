package state

import (
	"errors"
	"fmt"
	"iter"
)

// A storedField is the name, type, values and lengths of one field of a snapshot.
type storedField [4][]byte

// storedFields yields a snapshot's fields, up to the first that is cut short.
func storedFields(snapshot []byte) iter.Seq[storedField] {
	return func(yield func(storedField) bool) {
		for rest := snapshot[min(4, len(snapshot)):]; ; {
			var f storedField
			for k, prefix := range [...]int{4, 4, 8, 8} {
				var ok bool
				if f[k], rest, ok = cut(rest, prefix); !ok {
					return
				}
			}
			if !yield(f) {
				return
			}
		}
	}
}

// Salvage is [Plan.Restore] for a snapshot of another version of the type. It restores the fields that
// both versions have, and names those of root that it had no values for. Such a state is only fit to look at.
func (p *Plan) Salvage(root any, snapshot []byte) (missing []string, err error) {
	base, found := p.pointer(root), make([]entry, len(p.stored))
	if err := p.match(snapshot, found); err != nil && !errors.Is(err, ErrMisfit) {
		return nil, err
	}
	types := map[string]string{}
	for f := range storedFields(snapshot) {
		types[string(f[0])] = string(f[1])
	}
	d := decoder{budget: len(snapshot), sizedBy: make([]*field, len(p.slices))}
	for i, f := range p.stored {
		if d.field, d.entry = f, found[i]; types[f.name] != f.typ {
			continue
		}
		if err := d.decode(base); err != nil {
			return nil, fmt.Errorf("field %q: %w", f.name, err)
		}
	}
	for i, f := range p.stored {
		if d.field = f; types[f.name] != f.typ && (found[i].present || !f.optional || !d.unfill(base, 0)) {
			missing = append(missing, f.name)
		}
	}
	return missing, nil
}
