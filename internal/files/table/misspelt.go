package table

import (
	"regexp"
	"slices"
	"strings"

	"github.com/retick/retick/internal/core/suggest"
)

// unitSuffix matches what tools that clean names, such as R's janitor, leave of a unit of length or speed.
var unitSuffix = regexp.MustCompile(`_[kcm]?m(_s|_per_s|ps|s|/s)?$`)

// checkUnused refuses a column that was probably meant as one that the file lacks. Unused columns
// are allowed, but passing over a misspelt one would quietly change a result.
func (c *collector) checkUnused(header []string, line int) {
	for j, typed := range header {
		if slices.Contains(c.at, j) {
			continue
		}
		name := strings.ReplaceAll(ColumnName(typed), ".", "_")
		bare := unitSuffix.ReplaceAllString(name, "")
		for i, names := range c.want.Columns {
			withUnit := slices.ContainsFunc(names, func(name string) bool { return sameColumn(bare, name) })
			if c.at[i] < 0 && (withUnit || resembles(name, strings.ToLower(names[0]))) {
				c.fault(line, "column %d: %.40q is not read; did you mean %q? If not, give it a name less like that", j+1, typed, names[0])
				break
			}
		}
	}
}

// resembles takes velocty_x, vel_x and x_velocity for velocity_x, but not velocity or velocity_w,
// and enrgy for energy, but not energy_used or energy2.
func resembles(typed, name string) bool {
	if more, ok := strings.CutPrefix(typed, name); ok {
		return more == "s"
	}
	at := strings.LastIndex(name, "_")
	if at < 0 {
		return suggest.Slip(typed, name)
	}
	stem, axis := squeeze(name[:at]), name[at+1:]
	rest, ok := strings.CutSuffix(squeeze(typed), axis)
	if !ok || squeeze(typed) == stem {
		rest, ok = strings.CutPrefix(squeeze(typed), axis)
	}
	const shortestStem = 3
	return ok && (suggest.Slip(rest, stem) || len(rest) >= shortestStem && strings.HasPrefix(stem, rest))
}
