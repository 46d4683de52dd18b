package traders

import "fmt"

// validate checks a galaxy that may have come from a file, so that no step can fail on it.
func validate(c *context, g *galaxy) error {
	if len(g.Ships) != c.Params.Ships || len(g.Stations) != c.Params.Stations {
		return fmt.Errorf("there are %d ships and %d stations, not %d and %d",
			len(g.Ships), len(g.Stations), c.Params.Ships, c.Params.Stations)
	}
	for i := range g.Stations {
		if !g.Stations[i].valid() {
			return fmt.Errorf("station %d is impossible: %+v", i, g.Stations[i])
		}
	}
	for i := range g.Ships {
		if !g.Ships[i].valid(len(g.Stations)) {
			return fmt.Errorf("ship %d is impossible: %+v", i, g.Ships[i])
		}
	}
	return nil
}

func (s *station) valid() bool {
	for good := range numGoods {
		if s.Price[good] < 1 || s.Stock[good] < 0 || s.Stock[good] > capacity {
			return false
		}
	}
	return uint(s.Recipe) < uint(len(recipes)) && s.Money >= 0 && s.Inbound >= 0 && s.Position.Len() <= galaxyRadius
}

func (s *ship) valid(stations int) bool {
	// Every list starts with the scan that picks a target.
	targetOK := uint(s.Target) < uint(stations) || s.Target == nothing && s.Place.Behavior == 0
	goodOK := uint(s.Good) < numGoods || s.Good == nothing && s.Cargo == 0
	return targetOK && goodOK && routines.Check(s.Place) == nil && uint(s.Role) < uint(len(roles)) &&
		s.Cargo >= 0 && s.Money >= 0 && s.Position.Len() <= galaxyRadius
}
