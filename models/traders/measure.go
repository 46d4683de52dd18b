package traders

import "github.com/retick/retick/sim"

// columns names each good's metrics and columns.
var columns = [numGoods]struct{ good, price, stock string }{
	ore:   {"ore", "ore_price", "ore_stock"},
	ice:   {"ice", "ice_price", "ice_stock"},
	metal: {"metal", "metal_price", "metal_stock"},
	food:  {"food", "food_price", "food_stock"},
}

// measure reports each good's mean price at the stations that buy it, and its stock ashore and aboard.
func measure(_ *context, g *galaxy, m *sim.Metrics) {
	money := g.Treasury
	var stock, bids, buyers goods
	for i := range g.Ships {
		s := &g.Ships[i]
		if money += s.Money; s.Cargo > 0 {
			stock[s.Good] += s.Cargo
		}
	}
	for i := range g.Stations {
		s := &g.Stations[i]
		money += s.Money
		for good, needed := range s.recipe().uses {
			if stock[good] += s.Stock[good]; needed > 0 {
				bids[good], buyers[good] = bids[good]+s.Price[good], buyers[good]+1
			}
		}
	}
	m.Count("total_money", money)
	m.Count("trades", g.Trades)
	for good, names := range columns {
		m.Float(names.price, float64(bids[good])/float64(max(buyers[good], 1)))
	}
	for good, names := range columns {
		m.Count(names.stock, stock[good])
	}
}

// tabulate puts the ships' numbers into words, and offers the table "stations".
func tabulate(_ *context, g *galaxy, table string, rows *sim.Rows) {
	switch n := len(g.Stations); table {
	case "agents":
		fill(rows.Texts("role", len(g.Ships)), g.Ships, func(s *ship) string { return roles[s.Role].name })
		fill(rows.Texts("state", len(g.Ships)), g.Ships, func(s *ship) string { name, _ := routines.Names(s.Place); return name })
		fill(rows.Texts("behavior", len(g.Ships)), g.Ships, func(s *ship) string { _, name := routines.Names(s.Place); return name })
		fill(rows.Texts("good", len(g.Ships)), g.Ships, (*ship).cargoName)
	case "stations":
		ids := rows.Ints("station", n)
		for i := range ids {
			ids[i] = int64(i)
		}
		fill(rows.Texts("recipe", n), g.Stations, func(s *station) string { return s.recipe().name })
		fill(rows.Floats("position_x", n), g.Stations, func(s *station) float64 { return s.Position.X })
		fill(rows.Floats("position_y", n), g.Stations, func(s *station) float64 { return s.Position.Y })
		fill(rows.Ints("money", n), g.Stations, func(s *station) int64 { return s.Money })
		for good, names := range columns {
			fill(rows.Ints(names.price, n), g.Stations, func(s *station) int64 { return s.Price[good] })
			fill(rows.Ints(names.stock, n), g.Stations, func(s *station) int64 { return s.Stock[good] })
		}
	}
}

func (s *ship) cargoName() string {
	if s.Cargo == 0 {
		return ""
	}
	return columns[s.Good].good
}

func fill[Cell, Row any](cells []Cell, rows []Row, cell func(*Row) Cell) {
	for i := range cells {
		cells[i] = cell(&rows[i])
	}
}
