package app_test

import (
	"github.com/retick/retick/app"
	"github.com/retick/retick/models/life"
	"github.com/retick/retick/swarm"
)

// A whole main, with every command for these two models.
func ExampleMain() {
	app.Main(life.Model, swarm.Model)
}
