package traders

import (
	"github.com/retick/retick/behavior"
	"github.com/retick/retick/dmath"
)

// The roles of ships.
const (
	miner = iota
	hauler
	scout
)

var roles = [...]struct {
	name, firstState string
	hold             int64
}{
	miner:  {"miner", "mine", 25},
	hauler: {"hauler", "fetch", 15},
	scout:  {"scout", "explore", 2},
}

// fleet is the order in which ships get their roles.
var fleet = [...]int{miner, hauler, scout, miner, hauler, miner, hauler}

type ship struct {
	Position dmath.Vec2
	Role     int
	Place    behavior.Place
	// Target is the station that the ship last chose, and Good what it last bought. Either may be nothing.
	Target, Good int
	Cargo, Money int64
}

func newShip(role int, position dmath.Vec2) ship {
	return ship{
		Position: position, Role: role, Place: routines.Start(roles[role].firstState),
		Target: nothing, Good: nothing, Money: startingMoney,
	}
}

// turn is what a behaviour gets: a ship, and the world around it.
type turn struct {
	*ship
	galaxy  *galaxy
	context *context
}

type (
	state = behavior.State[turn]
	list  = []behavior.Behavior[turn]
)

// routines is what each role does. A ship that cannot fill or empty its hold starts its list again.
var routines = behavior.New(
	state{Name: "mine", Do: list{scan(sells(ore, ice)), move, behavior.Wait[turn](8), trade}, Then: "supply"},
	state{Name: "supply", Do: list{scan(buysCargo), move, trade}, Then: "mine"},

	state{Name: "fetch", Do: list{scan(sells(metal, food)), move, trade}, Then: "deliver"},
	state{Name: "deliver", Do: list{scan(buysCargo), move, trade}, Then: "fetch"},

	state{Name: "explore", Do: list{scan(longUnseen), move, trade}},
)

// An appeal says what a visit to a station is worth, by the news. Zero rules it out.
type appeal func(t turn, s *station) int64

func sells(one, other int) appeal {
	return func(t turn, s *station) int64 {
		good := s.recipe().makes
		if good != one && good != other {
			return 0
		}
		margin := 2*basePrice[good] - s.News.Price[good]
		return 1 + margin*min(s.News.Stock[good], roles[t.Role].hold)
	}
}

func buysCargo(t turn, s *station) int64 {
	if !s.wants(t.ship) {
		return 0
	}
	return 1 + s.News.Price[t.Good]*min(capacity-s.News.Stock[t.Good], t.Cargo)
}

func longUnseen(t turn, s *station) int64 { return t.context.Step - s.News.Step }

func (s *station) wants(ship *ship) bool { return ship.Cargo > 0 && s.recipe().uses[ship.Good] > 0 }
