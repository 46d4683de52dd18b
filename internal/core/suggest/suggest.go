// Package suggest finds the name that someone probably meant to type.
package suggest

import (
	"fmt"
	"strings"
)

// Hint returns `; did you mean "x"?` for the nearest of names, or "" if none is near.
func Hint(typed string, names []string) string {
	const longest = 64 // Bounds the quadratic cost.
	typed = strings.ToLower(typed[:min(len(typed), longest)])
	best, least := "", len(typed)/2+1
	for _, name := range names {
		d := distance(typed, name)
		if len(typed) > 2 && (strings.Contains(name, typed) || len(name) > 2 && strings.Contains(typed, name)) {
			d = min(d, 2)
		}
		if d < least {
			best, least = name, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// distance counts insertions, deletions, substitutions and swaps of neighbours.
func distance(a, b string) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = min(old[j+1], row[j], old[j]) + 1
			if a[i] == b[j] {
				row[j+1] = min(row[j+1], old[j])
			}
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}

// Slip reports whether typed is name but for one slip of the fingers, or two in a long name.
// It is far stricter than [Hint], for places where a name that is not known is no error.
func Slip(typed, name string) bool {
	const shortest, long = 5, 8
	most := 1
	if len(name) >= long {
		most = 2
	}
	return len(name) >= shortest && len(typed) <= len(name)+most && distance(typed, name) <= most
}
