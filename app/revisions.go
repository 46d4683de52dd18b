package app

import (
	"cmp"
	"slices"

	"github.com/retick/retick/sim"
)

// newestFirst puts the revisions of each model together, highest first, since a look-up by name takes the first.
func newestFirst(models []sim.Model) []sim.Model {
	place := func(d sim.Description) int {
		return slices.IndexFunc(models, func(m sim.Model) bool { return m.Describe().Name == d.Name })
	}
	return slices.SortedStableFunc(slices.Values(models), func(a, b sim.Model) int {
		da, db := a.Describe(), b.Describe()
		return cmp.Or(cmp.Compare(place(da), place(db)), cmp.Compare(db.Revision, da.Revision))
	})
}
