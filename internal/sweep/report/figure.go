package report

import (
	"errors"
	"slices"
	"strings"

	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/sim"
)

// Figure is the plot_ keys of a sweep file. The zero value lets the report choose.
type Figure struct {
	// Y holds a measure for each panel: a column, or columns joined by "+".
	Y []string
	// X is a swept key, or a measure to trade Y against. By is the swept key that picks the colour.
	X, By      string
	LogX, LogY bool
}

// Check tests the names. With nil for the measures, any name may be one.
func (f Figure) Check(axes []Axis, sampled []Sampled, measures []string) error {
	var keys []string
	for _, a := range axes {
		keys = append(keys, a.Name)
	}
	lists := slices.Clip(keys)
	for _, s := range sampled {
		keys = append(keys, s.Name)
	}
	var faults []error
	check := func(key, measure string, names []string) {
		for _, name := range terms(measure, func(name string) bool { return slices.Contains(names, name) }) {
			if measures != nil && !slices.Contains(names, name) {
				faults = append(faults, sim.BadKey(key, "the results have no such column as %.40q%s", name, suggest.Hint(name, names)))
			}
		}
	}
	for _, y := range f.Y {
		check("plot_y", y, measures)
	}
	if f.X != "" && !slices.Contains(keys, f.X) {
		check("plot_x", f.X, slices.Concat(measures, keys))
		if len(f.Y) == 0 {
			faults = append(faults, sim.BadKey("plot_x", "a column that is not swept needs plot_y too"))
		}
	}
	if f.By != "" && (!slices.Contains(lists, f.By) || f.By == f.X) {
		faults = append(faults, sim.BadKey("plot_by", "%.40q must be a key with a list of values, and not that of plot_x%s", f.By, suggest.Hint(f.By, lists)))
	}
	return errors.Join(faults...)
}

// terms returns the columns that a measure adds up.
func terms(measure string, isColumn func(string) bool) []string {
	if isColumn(measure) {
		return []string{measure}
	}
	names := strings.Split(measure, "+")
	for i, name := range names {
		if names[i] = strings.TrimSpace(name); !isColumn(names[i]) {
			names[i] = strings.ToLower(names[i])
		}
	}
	return names
}
