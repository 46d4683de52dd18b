package epidemic

import (
	"slices"

	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

func populate(u *universe) error {
	if err := connect(u); err != nil {
		return err
	}
	p, people := u.Params, u.Population(grid.Any)
	if p.FirstCases > people {
		return sim.BadKey("first_cases", "%d is more than the %d nodes", p.FirstCases, people)
	}
	for u.Globals().Infected < int64(p.FirstCases) {
		infect{int64(u.Rand().IntN(people))}.Apply(u, nil)
	}
	if p.Layout == "springs" || p.Layout == "auto" && people <= 1000 {
		u.LayOutSprings(grid.Any, 100)
	} else {
		u.LayOutRing(grid.Any)
	}
	return nil
}

func connect(u *universe) error {
	p := u.Params
	if p.Edges.Name != "" {
		for _, column := range p.Edges.Columns {
			if len(column.Floats) > 0 && slices.Min(column.Floats) < 0 {
				return sim.BadKey("edges", "a weight multiplies spread, so it cannot be %v", slices.Min(column.Floats))
			}
		}
		return u.SpawnNetwork(0, p.Edges)
	}
	if p.Degree > float64(p.Nodes-1) {
		return sim.BadKey("degree", "%v is more than the %d other nodes", p.Degree, p.Nodes-1)
	}
	for range p.Nodes {
		u.Spawn(0, grid.Pos{}, person{})
	}
	switch p.Graph {
	case "random":
		u.LinkRandom(grid.Any, p.Degree)
	case "small_world":
		u.LinkSmallWorld(grid.Any, p.Degree, p.Rewire)
	case "scale_free":
		u.LinkScaleFree(grid.Any, p.Degree)
	}
	return nil
}
