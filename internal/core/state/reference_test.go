package state_test

// This file computes the state hash from a snapshot's bytes, by docs/format.md alone.

import (
	"encoding/binary"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/retick/retick/internal/builtin"
	"github.com/retick/retick/internal/testkit"
)

var le = binary.LittleEndian

type storedField struct {
	name            []string
	levels          []string // "" for a slice, "4" for an array, "r2" for a ring
	marks           []int    // how many levels stand before each "?"
	inner           int      // the parts of the name that belong to rings around a slot
	size            int
	values, lengths []byte
}

var (
	levelPattern  = regexp.MustCompile(`\[(r?\d*)\]|\?`)
	scalarPattern = regexp.MustCompile(`(bool|string|[iuf](\d+))(?:x(\d+))?$`)
)

func parseSnapshot(b []byte) (fields []*storedField) {
	take := func(n int) []byte {
		part := b[:n]
		b = b[n:]
		return part
	}
	for range le.Uint32(take(4)) {
		f := &storedField{name: strings.Split(string(take(int(le.Uint32(take(4))))), ".")}
		typ := string(take(int(le.Uint32(take(4)))))
		f.values = take(int(le.Uint64(take(8))))
		f.lengths = take(int(le.Uint64(take(8))))
		for _, m := range levelPattern.FindAllStringSubmatch(typ, -1) {
			if m[0] == "?" {
				f.marks = append(f.marks, len(f.levels))
			} else {
				f.levels = append(f.levels, m[1])
			}
		}
		m := scalarPattern.FindStringSubmatch(typ)
		bits, _ := strconv.Atoi(m[2])
		width, _ := strconv.Atoi(m[3])
		if f.size = max(bits/8, 1) * max(width, 1); m[1] == "string" {
			f.levels = append(f.levels, "")
		}
		fields = append(fields, f)
	}
	return fields
}

// count consumes the length of the level at that depth.
func (f *storedField) count(depth int) int {
	if n, err := strconv.Atoi(f.levels[depth]); err == nil {
		return n
	}
	n := le.Uint64(f.lengths)
	f.lengths = f.lengths[8:]
	return int(n)
}

// skip consumes one element at that depth.
func (f *storedField) skip(depth int) {
	if depth == len(f.levels) {
		f.values = f.values[f.size:]
		return
	}
	for range f.count(depth) {
		f.skip(depth + 1)
	}
}

// used consumes one element at that depth, and reports whether it holds anything but zeros and,
// under the last mark, empty slices.
func (f *storedField) used(depth int) (used bool) {
	if depth == len(f.levels) {
		value := f.values[:f.size]
		f.values = f.values[f.size:]
		return slices.Max(value) > 0
	}
	_, notArray := strconv.Atoi(f.levels[depth])
	for range f.count(depth) {
		used = f.used(depth+1) || used || notArray != nil && depth >= slices.Max(f.marks)
	}
	return used
}

// ring returns the depth of the field's outermost ring and the parts in that ring's name, or -1.
func (f *storedField) ring() (depth, parts int) {
	if depth = slices.IndexFunc(f.levels, func(l string) bool { return strings.HasPrefix(l, "r") }); depth >= 0 {
		parts, _ = strconv.Atoi(f.levels[depth][1:])
	}
	return depth, parts
}

func referenceHash(fields []*storedField) uint64 {
	groups := map[string][]*storedField{}
	var names []string
	for _, f := range fields {
		name := f.name
		if depth, parts := f.ring(); depth >= 0 {
			name = name[:parts]
		}
		key := strings.Join(name, ".")
		groups[key], names = append(groups[key], f), append(names, key)
	}
	slices.Sort(names)
	var digests []byte
	for _, name := range slices.Compact(names) {
		f := groups[name][0]
		lengths, values := f.lengths, f.values
		optional := len(f.marks) > 0
		if depth, parts := f.ring(); depth >= 0 {
			lengths, values, optional = nil, nil, optional && f.marks[0] <= depth
			hashSlots(groups[name], 0, depth, parts, &lengths, &values)
		}
		if optional {
			digests = le.AppendUint64(digests, xxh3.HashString(strings.Join(strings.Split(name, ".")[f.inner:], ".")))
		}
		digests = le.AppendUint64(le.AppendUint64(digests, xxh3.Hash(lengths)), xxh3.Hash(values))
	}
	return xxh3.Hash(digests)
}

func hashSlots(fields []*storedField, depth, ring, parts int, lengths, values *[]byte) {
	if depth > ring {
		var slot []*storedField
		for _, f := range fields {
			before := *f
			f.skip(depth)
			part := storedField{
				name: f.name, levels: f.levels[depth:], inner: parts, size: f.size,
				values: before.values[:len(before.values)-len(f.values)], lengths: before.lengths[:len(before.lengths)-len(f.lengths)],
			}
			for _, mark := range f.marks {
				if mark >= depth {
					part.marks = append(part.marks, mark-depth)
				}
			}
			if probe := part; len(part.marks) == 0 || probe.used(0) {
				slot = append(slot, &part)
			}
		}
		*values = le.AppendUint64(*values, referenceHash(slot))
		return
	}
	before, n := fields[0].lengths, 0
	for _, f := range fields {
		n = f.count(depth)
	}
	*lengths = append(*lengths, before[:len(before)-len(fields[0].lengths)]...)
	for range n {
		hashSlots(fields, depth+1, ring, parts, lengths, values)
	}
}

func TestTheHashIsAsTheFormatPageSays(t *testing.T) {
	check := func(name string, root any) {
		plan := planOf(t, root)
		if got, want := plan.Hash(root), referenceHash(parseSnapshot(plan.Append(nil, root))); got != want {
			t.Errorf("%s: the hash is %016x, and by the page %016x", name, got, want)
		}
	}
	for seed := range int64(50) {
		check("random", randomZoo(seed))
	}
	for _, model := range builtin.Models() {
		w, err := model.New(testkit.Small(model))
		for step := 0; step < 10 && err == nil; step++ {
			check(model.Describe().Name, w.State())
			err = w.Step(nil)
		}
		if err != nil {
			t.Error(err)
		}
	}
}
