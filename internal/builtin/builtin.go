// Package builtin lists the models that ship with Retick, for the mains and for tests of every model.
package builtin

import (
	"github.com/retick/retick/models/ants"
	"github.com/retick/retick/models/boids"
	"github.com/retick/retick/models/colors"
	"github.com/retick/retick/models/epidemic"
	"github.com/retick/retick/models/evacuate"
	"github.com/retick/retick/models/fish"
	"github.com/retick/retick/models/life"
	"github.com/retick/retick/models/noise"
	"github.com/retick/retick/models/schelling"
	"github.com/retick/retick/models/slime"
	"github.com/retick/retick/models/traders"
	"github.com/retick/retick/models/wolfsheep"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

// Models returns the built-in models, in the order in which they are listed to users.
func Models() []sim.Model {
	return []sim.Model{
		swarm.Model,
		fish.Model,
		traders.Model,
		schelling.Model,
		wolfsheep.Model,
		boids.Model,
		life.Model,
		ants.Model,
		noise.Model,
		colors.Model,
		epidemic.Model,
		slime.Model,
		evacuate.Model,
	}
}
