package state

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A ParamField is one key of a params struct, however deeply that nests it. Its Index and Offset
// are from the root of the struct.
type ParamField struct {
	reflect.StructField
	Key string
	// Optional, Group and Needs come from the field's tags and those of the structs around it.
	Optional bool
	Group    string
	Needs    []string
	// Hidden marks a key that a kit gained later, tagged optional:"engine", whose name the model
	// has given to a key of its own. It cannot be set, and stays at its default.
	Hidden bool

	engine bool
}

// ParamFields lists the keys of a params struct.
func ParamFields(t reflect.Type) []ParamField {
	fields := appendParams(nil, t, ParamField{})
	for i := range fields {
		f := &fields[i]
		f.Hidden = f.engine && slices.ContainsFunc(fields, func(own ParamField) bool { return !own.engine && own.Key == f.Key })
	}
	return fields
}

func appendParams(fields []ParamField, t reflect.Type, around ParamField) []ParamField {
	for sf := range t.Fields() {
		tag := sf.Tag.Get
		f := ParamField{
			StructField: sf, Key: cmp.Or(tag("key"), SnakeCase(sf.Name)),
			Optional: around.Optional || tag("optional") == "true" || tag("optional") == "engine",
			engine:   around.engine || tag("optional") == "engine",
			Group:    cmp.Or(tag("group"), around.Group), Needs: slices.Clip(around.Needs),
		}
		f.Index, f.Offset = slices.Concat(around.Index, sf.Index), around.Offset+sf.Offset
		if tag("needs") != "" {
			f.Needs = append(f.Needs, strings.Split(tag("needs"), ",")...)
		}
		if sf.Type.Kind() == reflect.Struct && !isFile(sf.Type) && (sf.IsExported() || sf.Anonymous) {
			fields = appendParams(fields, sf.Type, f)
		} else {
			fields = append(fields, f)
		}
	}
	return fields
}

// isFile knows sim.File by name, since sim imports this package.
func isFile(t reflect.Type) bool {
	return t.Name() == "File" && t.PkgPath() == "github.com/retick/retick/sim"
}

// SetDefault gives v, which is of the field's type, the default that the field's tags name.
// Package sim has checked those tags.
func (f ParamField) SetDefault(v reflect.Value) {
	text, choices := strings.TrimSpace(f.Tag.Get("default")), strings.Split(f.Tag.Get("choices"), ",")
	if text == "" && f.Tag.Get("unset") == "" {
		text = choices[0]
	}
	if i := slices.IndexFunc(choices, func(c string) bool { return strings.EqualFold(c, text) }); i >= 0 {
		text = choices[i]
	}
	SetKey(v, text)
}

// SetKey stores a key's value, which has been checked. A file's contents come from elsewhere.
func SetKey(v reflect.Value, text string) {
	number, _ := strconv.ParseFloat(text, 64)
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(slices.Contains([]string{"true", "on", "yes", "1"}, strings.ToLower(text)))
	case reflect.Int, reflect.Int64:
		whole, err := strconv.ParseInt(text, 10, 64)
		if err != nil { // A tag may say 1e6.
			whole = int64(number)
		}
		v.SetInt(whole)
	case reflect.Float64:
		v.SetFloat(number)
	case reflect.String:
		v.SetString(text)
	default:
	}
}

// addParams adds the live keys, by their own names.
func (p *Plan) addParams(t reflect.Type, at place) error {
	for _, f := range ParamFields(t) {
		if f.Tag.Get("live") != "true" || f.Hidden {
			continue
		}
		in := at
		in.offset, in.key, in.name, in.options = at.offset+f.Offset, f.Key, join(at.name, f.Key), nil
		if f.Optional {
			in = in.markOptional()
			v := reflect.New(f.Type)
			if f.SetDefault(v.Elem()); f.Type.Kind() == reflect.String {
				in.unset = v.Elem().String()
			} else {
				in.unset = string(bytesAt(v.UnsafePointer(), 0, int(f.Type.Size())))
			}
		}
		if err := p.add(f.Type, in); err != nil {
			return err
		}
	}
	return nil
}

// LiveValues returns the present value of each key that may change during a run, as config text.
// That includes the optional keys that are at their defaults.
func (p *Plan) LiveValues(root any) map[string]string {
	base, values := p.pointer(root), map[string]string{}
	for _, f := range p.stored {
		switch {
		case f.key == "":
		case len(f.levels) == 1 && f.levels[0].kind == reflect.String:
			values[f.key] = f.levels[0].text(base)
		default:
			values[f.key] = fmt.Sprint(f.value(base, 0))
		}
	}
	if defined, ok := root.(interface{ AddCells(map[string]string) }); ok {
		defined.AddCells(values)
	}
	return values
}
