package traders

import "github.com/retick/retick/behavior"

// detour is the distance that any visit is reckoned to cost, besides the way there.
const detour = 60

// scan returns the behaviour that picks the station with the most appeal for its distance, shared
// among the ships that are bound there already.
func scan(worth appeal) behavior.Behavior[turn] {
	return behavior.Func("scan", func(t turn) behavior.Status {
		t.Target = nothing
		best := 0.0
		for i := range t.galaxy.Stations {
			s := &t.galaxy.Stations[i]
			if value := worth(t, s); value > 0 {
				cost := (s.Position.Sub(t.Position).Len() + detour) * float64(1+s.Inbound)
				if score := float64(value) / cost; score > best {
					t.Target, best = i, score
				}
			}
		}
		if t.Target == nothing {
			return behavior.Failed
		}
		t.galaxy.Stations[t.Target].Inbound++
		return behavior.Done
	})
}

// move flies straight to the target.
var move = behavior.Func("move", func(t turn) behavior.Status {
	s, speed := &t.galaxy.Stations[t.Target], t.context.Params.Speed
	if way := s.Position.Sub(t.Position); way.Len() > speed {
		t.Position = t.Position.Add(way.Unit().Scale(speed))
		return behavior.Running
	}
	t.Position = s.Position
	s.Inbound--
	return behavior.Done
})

// trade sells the cargo or, if there is none, buys what the station makes. Either way it spreads the
// news. It is done if the ship came laden and leaves empty, or the reverse.
var trade = behavior.Func("trade", func(t turn) behavior.Status {
	s, cameLaden := &t.galaxy.Stations[t.Target], t.Cargo > 0
	switch good := s.recipe().makes; {
	case s.wants(t.ship):
		load(t, s, -min(t.Cargo, capacity-s.Stock[t.Good], s.Money/s.Price[t.Good]))
	case !cameLaden && good != nothing:
		t.Good = good
		load(t, s, min(roles[t.Role].hold, s.Stock[good], t.Money/s.Price[good]))
	}
	s.News = news{t.context.Step, s.Stock, s.Price}
	if cameLaden == (t.Cargo > 0) {
		return behavior.Failed
	}
	return behavior.Done
})

// load moves units of the ship's good aboard, or ashore if negative, and their price the other way.
func load(t turn, s *station, units int64) {
	if units == 0 {
		return
	}
	cost := units * s.Price[t.Good]
	t.Cargo, s.Stock[t.Good] = t.Cargo+units, s.Stock[t.Good]-units
	t.Money, s.Money = t.Money-cost, s.Money+cost
	t.galaxy.Trades++
}
