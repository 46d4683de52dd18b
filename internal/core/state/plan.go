// Package state saves, hashes, compares and lists any plain Go value, from one plan of its type.
//
// A plan splits a type into fields, each of one scalar type, and each gathering its values across
// all the slices and arrays around it. Struct tags under the key "sim" steer it:
//
//	sim:"name"       the stored name, in place of the Go name in snake case
//	sim:"-"          a cache: neither saved nor hashed
//	sim:",optional"  left out of the snapshot and the hash while it is zero or empty
//	sim:",inline"    adds no name of its own
//	sim:",agents"    a slice with an element for each agent
//	sim:",id"        the agent ID of such an element; without one the ID is the index
//	sim:",cells"     a grid's cells, row by row, in a state that has a method GridWidth() int
//	sim:",fixed"     a slice whose length follows from the config, so that all its fields may be optional
//	sim:",params"    a params struct, of which only the live keys are state
//	sim:",key"       a live key that stands outside such a struct
//	sim:",ring"      the slots of a ring, whose struct starts with a RingHead
//
// The package touches no clock, file or network.
package state

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unsafe"

	"github.com/retick/retick/dmath"
)

// Values are copied as they lie in memory, which suits 64-bit little-endian CPUs only.
const _ = uint(unsafe.Sizeof(0) - 8)

// Plan is the list of a type's fields.
type Plan struct {
	typ    reflect.Type
	stored []*field // in name order
	hashed []*field // in name order; a ring is one field here
	agents []*level // the slices of agents outside any other, as declared
	slices []*level // every slice and ring
}

// A level is one slice, array, string or ring on the way from the root to a field's values.
type level struct {
	offset   uintptr // within the element of the level above
	kind     reflect.Kind
	typ      reflect.Type
	stride   uintptr
	count    int  // of an array
	ring     bool // then head is the RingHead's offset
	head     uintptr
	agents   bool
	cells    bool
	fixed    bool
	hasID    bool
	id       uintptr
	prefix   string
	number   int  // in the plan's list of slices
	minBytes int  // the least that one element takes in a snapshot
	reset    bool // elements hold slices or caches, which must not outlive a restore
}

type field struct {
	name   string
	typ    string // as stored
	levels []*level
	offset uintptr
	kind   reflect.Kind
	width  int // scalars in one value
	size   int // bytes in one value
	vector bool
	enum   reflect.Type // of a whole number that has a String method
	key    string       // of a live parameter
	slot   *Plan        // of a ring's slots, in the hashed list

	optional bool
	outer    int    // how many of the levels lie outside the innermost tag that makes it optional
	unset    string // the bytes of an optional key's default; any other field is unused at zero
}

var plans sync.Map // from reflect.Type to *Plan

// PlanOf returns the plan for the value that root points to. It refuses pointers, maps, functions,
// channels and interfaces, naming the field.
func PlanOf(root any) (*Plan, error) {
	t := reflect.TypeOf(root)
	if t == nil || t.Kind() != reflect.Pointer {
		return nil, fmt.Errorf("the state must be a pointer to plain data, not %v", t)
	}
	return planType(t.Elem())
}

func planType(t reflect.Type) (*Plan, error) {
	if p, ok := plans.Load(t); ok {
		return p.(*Plan), nil
	}
	if one := uint16(1); *(*byte)(unsafe.Pointer(&one)) == 0 {
		return nil, fmt.Errorf("big-endian CPUs are not supported")
	}
	p := &Plan{typ: t}
	if err := p.add(t, place{}); err != nil {
		return nil, err
	}
	byName := func(a, b *field) int { return cmp.Compare(a.name, b.name) }
	slices.SortStableFunc(p.stored, byName)
	slices.SortStableFunc(p.hashed, byName)
	for i, f := range p.stored {
		if i > 0 && p.stored[i-1].name == f.name {
			return nil, fmt.Errorf("two state fields are named %q; rename one", f.name)
		}
	}
	if err := p.checkLengthsAreSaved(); err != nil {
		return nil, err
	}
	plans.Store(t, p)
	return p, nil
}

// A place is where the walk over a type has got to.
type place struct {
	name    string
	levels  []*level
	offset  uintptr
	parent  uintptr // offset of the enclosing struct
	options []string
	key     string
	inRing  bool
	within  []reflect.Type
	marks   []int // for each tag ",optional" on the way, how many levels lie outside it
	unset   string
}

func (at place) has(option string) bool { return slices.Contains(at.options, option) }

func (at place) enter(l *level) place {
	l.offset, l.prefix = at.offset, at.name
	at.levels = append(slices.Clip(at.levels), l)
	at.offset, at.options = 0, nil
	return at
}

func (p *Plan) add(t reflect.Type, at place) error {
	switch kind := t.Kind(); {
	case scalarNames[kind] != "":
		f := p.addField(at, kind, 1, int(t.Size()))
		if kind >= reflect.Int && kind <= reflect.Uint64 && t.Implements(reflect.TypeFor[fmt.Stringer]()) {
			f.enum = t
		}
	case t == reflect.TypeFor[dmath.Vec3]() || t == reflect.TypeFor[dmath.Vec2]():
		p.addField(at, reflect.Float64, t.NumField(), int(t.Size())).vector = true
	case kind == reflect.Array && t.Len() == 0:
	case kind == reflect.Array && scalarNames[t.Elem().Kind()] != "":
		p.addField(at, t.Elem().Kind(), t.Len(), int(t.Size()))
	case kind == reflect.Array:
		return p.add(t.Elem(), at.enter(&level{kind: kind, stride: t.Elem().Size(), count: t.Len()}))
	case kind == reflect.String:
		p.addField(at.enter(&level{kind: kind, stride: 1}), reflect.Uint8, 1, 1)
	case kind == reflect.Slice:
		return p.addSlice(t, at)
	case kind == reflect.Struct && at.has("params"):
		return p.addParams(t, at)
	case kind == reflect.Struct:
		return p.addStruct(t, at)
	default:
		return fmt.Errorf("state field %q is a %v, which cannot be saved; use numbers, bools, "+
			`strings, arrays, slices and structs, or tag a cache sim:"-"`, at.name, t)
	}
	return nil
}

func (p *Plan) addSlice(t reflect.Type, at place) error {
	if slices.Contains(at.within, t) {
		return fmt.Errorf("state field %q contains itself; link its parts by index", at.name)
	}
	at.within = append(slices.Clip(at.within), t)
	l := &level{
		kind: reflect.Slice, typ: t, stride: t.Elem().Size(), number: len(p.slices),
		agents: at.has("agents"), cells: at.has("cells"), fixed: at.has("fixed"),
	}
	p.slices = append(p.slices, l)
	if l.agents && len(at.levels) == 0 {
		p.agents = append(p.agents, l)
	}
	l.ring, l.head = at.has("ring"), at.parent
	inner := at.enter(l)
	inner.inRing = at.inRing || l.ring
	if err := p.add(t.Elem(), inner); err != nil || !l.ring || at.inRing {
		return err
	}
	slot, err := planType(t.Elem())
	ring := inner.field()
	ring.slot = slot
	p.hashed = append(p.hashed, ring)
	return err
}

func (p *Plan) addStruct(t reflect.Type, at place) error {
	for sf := range t.Fields() {
		tag := strings.Split(sf.Tag.Get("sim"), ",")
		if tag[0] == "-" || sf.Name == "_" {
			at.markReset()
			continue
		}
		in := at
		in.parent, in.offset, in.options = at.offset, at.offset+sf.Offset, tag[1:]
		if !in.has("inline") {
			in.name = join(at.name, cmp.Or(tag[0], SnakeCase(sf.Name)))
		}
		if in.has("optional") {
			in = in.markOptional()
		}
		if in.has("key") {
			in.key = in.name[strings.LastIndexByte(in.name, '.')+1:]
		}
		if in.has("ring") && t.Field(0).Type != reflect.TypeFor[RingHead]() {
			return fmt.Errorf("state field %q: only sim.Ring can be a ring", in.name)
		}
		if in.has("id") {
			if len(at.levels) == 0 || sf.Type.Kind() != reflect.Int64 && sf.Type.Kind() != reflect.Int {
				return fmt.Errorf("state field %q: an ID is an int64 in an element of a slice", in.name)
			}
			l := at.levels[len(at.levels)-1]
			l.hasID, l.id = true, in.offset
		}
		if err := p.add(sf.Type, in); err != nil {
			return err
		}
	}
	return nil
}

func (at place) markReset() {
	for _, l := range at.levels {
		l.reset = true
	}
}

func (at place) field() *field {
	f := &field{name: at.name, levels: at.levels, offset: at.offset, key: at.key, unset: at.unset}
	if f.optional = len(at.marks) > 0; f.optional {
		f.outer = at.marks[len(at.marks)-1]
	}
	return f
}

func (p *Plan) addField(at place, kind reflect.Kind, width, size int) *field {
	f := at.field()
	f.kind, f.width, f.size, f.typ = kind, width, size, at.mark(len(at.levels))+scalarNames[kind]
	if width > 1 {
		f.typ += fmt.Sprintf("x%d", width)
	}
	bytes, nested := size, false
	for depth, l := range slices.Backward(at.levels) {
		if f.savesLength(depth) {
			l.minBytes += bytes
		}
		l.reset = l.reset || nested
		switch l.kind {
		case reflect.Array:
			f.typ, bytes = fmt.Sprintf("[%d]%s", l.count, f.typ), bytes*l.count
		case reflect.String:
			f.typ, bytes, nested = "string", 8, true
		default:
			f.typ, bytes, nested = l.brackets()+f.typ, 8, true
		}
		f.typ = at.mark(depth) + f.typ
	}
	p.stored = append(p.stored, f)
	if !at.inRing {
		p.hashed = append(p.hashed, f)
	}
	return f
}

// brackets marks a ring with the number of parts in its name, so that a reader can compute the hash.
func (l *level) brackets() string {
	if l.ring {
		return fmt.Sprintf("[r%d]", 1+strings.Count(l.prefix, "."))
	}
	return "[]"
}

var scalarNames = map[reflect.Kind]string{
	reflect.Bool: "bool", reflect.Float32: "f32", reflect.Float64: "f64",
	reflect.Int8: "i8", reflect.Int16: "i16", reflect.Int32: "i32", reflect.Int64: "i64", reflect.Int: "i64",
	reflect.Uint8: "u8", reflect.Uint16: "u16", reflect.Uint32: "u32", reflect.Uint64: "u64", reflect.Uint: "u64",
}

func join(prefix, name string) string {
	if prefix == "" {
		return name
	}
	return prefix + "." + name
}

// SnakeCase turns a Go name such as NextID or HTTPPort into next_id or http_port.
func SnakeCase(name string) string {
	var out []rune
	in := []rune(name)
	for i, r := range in {
		if i > 0 && unicode.IsUpper(r) && in[i-1] != '_' &&
			(!unicode.IsUpper(in[i-1]) || i+1 < len(in) && unicode.IsLower(in[i+1])) {
			out = append(out, '_')
		}
		out = append(out, unicode.ToLower(r))
	}
	return string(out)
}

func (p *Plan) pointer(root any) unsafe.Pointer {
	v := reflect.ValueOf(root)
	if v.Type().Elem() != p.typ {
		panic(fmt.Sprintf("state: a plan of %v was given a %T", p.typ, root))
	}
	return v.UnsafePointer()
}

// New returns a pointer to a zero value of the planned type, to decode a snapshot into.
func (p *Plan) New() any { return reflect.New(p.typ).Interface() }
