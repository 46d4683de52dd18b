package traders

import "github.com/retick/retick/dmath"

// The goods.
const (
	ore = iota
	ice
	metal
	food
	numGoods
	nothing = -1
)

// goods holds a number for each good.
type goods [numGoods]int64

// basePrice is a good's price at a station whose store is half full.
var basePrice = goods{ore: 20, ice: 16, metal: 90, food: 70}

// capacity is how much of each good a station can store.
const capacity = 100

// A recipe uses some goods, and makes one unit of another, once in so many steps.
type recipe struct {
	name  string
	uses  goods
	makes int
	steps int64
}

// No recipe needs two goods, so a glut of one can never fill every hold and stop trade for good.
var recipes = [...]recipe{
	{name: "ore mine", makes: ore, steps: 3},
	{name: "ice mine", makes: ice, steps: 3},
	{name: "smelter", uses: goods{ore: 2}, makes: metal, steps: 6},
	{name: "farm", uses: goods{ice: 2}, makes: food, steps: 6},
	{name: "metal market", uses: goods{metal: 1}, makes: nothing, steps: 6},
	{name: "food market", uses: goods{food: 1}, makes: nothing, steps: 6},
}

type station struct {
	Position     dmath.Vec2
	Recipe       int
	Progress     int64
	Money        int64
	Stock, Price goods
	// News is all that ships know of this station.
	News news
	// Inbound counts the ships on their way here.
	Inbound int64
}

// news is a station's stock and prices as the last ship to call found them.
type news struct {
	Step         int64
	Stock, Price goods
}

func newStation(recipe int, position dmath.Vec2) station {
	s := station{Position: position, Recipe: recipe, Money: startingMoney, Price: basePrice}
	s.News.Price = s.Price
	return s
}

func (s *station) recipe() *recipe { return &recipes[s.Recipe] }

// work follows the recipe for a step, if there are goods to use and room for what it makes.
func (s *station) work(g *galaxy) {
	r := s.recipe()
	for good, needed := range r.uses {
		if s.Stock[good] < needed {
			return
		}
	}
	if r.makes != nothing && s.Stock[r.makes] == capacity {
		return
	}
	if s.Progress++; s.Progress < r.steps {
		return
	}
	s.Progress = 0
	for good, needed := range r.uses {
		s.Stock[good] -= needed
		g.Used[good] += needed
	}
	if r.makes != nothing {
		s.Stock[r.makes]++
		g.Made[r.makes]++
	}
}

// reprice moves each price by 1 toward its due: from 1½ times the base when there is none in stock, to ½ when full.
func (s *station) reprice() {
	for good, base := range basePrice {
		due := base*3/2 - base*s.Stock[good]/capacity
		s.Price[good] += max(-1, min(due-s.Price[good], 1))
	}
}
