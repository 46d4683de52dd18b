package determinism

import (
	"reflect"
	"slices"
	"strings"
)

// unsaved names the fields tagged sim:"-" that a model's author declared in a state type.
func unsaved(t reflect.Type) (names []string) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return unsaved(t.Elem())
	case reflect.Struct:
		kit := slices.Contains([]string{"/sim", "/grid", "/swarm", "/behavior"}, strings.TrimPrefix(t.PkgPath(), engine))
		for f := range t.Fields() {
			if f.Tag.Get("sim") != "-" {
				names = append(names, unsaved(f.Type)...)
			} else if !kit {
				names = append(names, f.Name)
			}
		}
	}
	return names
}
