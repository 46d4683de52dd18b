// Package validation lets a test compare the engine with a published or theoretical result, and
// puts that comparison on the validation page.
//
// "go run ./internal/testkit/validation/page" runs the tests whose names start with TestValid, and writes
// docs/validation.md from their rows.
package validation

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"testing"
)

// Attr is the key of the test attribute that holds a [Row] as JSON.
const Attr = "validation"

// Row is one line of the page.
type Row struct {
	Section, What, Expected, Ours string
	OK                            bool
}

// Section is a heading of the page. Each of its methods adds a row, and fails the test if ours is wrong.
type Section string

// The sections of the page.
const (
	Integrators Section = "Integrators"
	Collisions  Section = "Collisions"
	Neighbours  Section = "Neighbours"
	Radio       Section = "Radio"
	Channel     Section = "Shared channel"
	Scenes      Section = "Scenes"
	Vicsek      Section = "Vicsek"
	Grids       Section = "Grids"
	Modelling   Section = "Networks, walks and fields"
	Studies     Section = "Studies"
	Random      Section = "Random numbers"
)

// Near wants ours within an absolute tolerance of expected.
func (s Section) Near(t testing.TB, what string, ours, expected, tolerance float64) {
	t.Helper()
	s.add(t, what, short(ours), short(expected)+" ± "+short(tolerance), math.Abs(ours-expected) <= tolerance)
}

// Within wants ours within that many percent of expected.
func (s Section) Within(t testing.TB, what string, ours, expected, percent float64) {
	t.Helper()
	s.add(t, what, short(ours), short(expected)+" ± "+short(percent)+"%", math.Abs(ours-expected) <= math.Abs(expected)*percent/100)
}

// Above wants ours to exceed a bound.
func (s Section) Above(t testing.TB, what string, ours, bound float64) {
	t.Helper()
	s.add(t, what, short(ours), "above "+short(bound), ours > bound)
}

// Below wants ours to stay under a bound.
func (s Section) Below(t testing.TB, what string, ours, bound float64) {
	t.Helper()
	s.add(t, what, short(ours), "below "+short(bound), ours < bound)
}

// Equal wants ours to print exactly as expected does.
func (s Section) Equal(t testing.TB, what string, ours, expected any) {
	t.Helper()
	s.add(t, what, fmt.Sprint(ours), fmt.Sprint(expected), fmt.Sprint(ours) == fmt.Sprint(expected))
}

func (s Section) add(t testing.TB, what, ours, expected string, ok bool) {
	t.Helper()
	row, _ := json.Marshal(Row{string(s), what, expected, ours, ok}) // Strings and a bool always encode.
	t.Attr(Attr, string(row))
	if !ok {
		t.Errorf("%s: got %s, want %s", what, ours, expected)
	}
}

func short(v float64) string { return strconv.FormatFloat(v, 'g', 4, 64) }
