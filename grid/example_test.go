package grid_test

import (
	"fmt"
	"log"

	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
)

type (
	params struct {
		Size int `default:"128" min:"1" help:"cells along each side"`
	}
	cell struct{ Black bool }
	ant  struct{ Heading int }

	view     = grid.View[params, cell, ant, grid.None]
	turn     = grid.Turn[params, cell, ant, grid.None]
	universe = grid.Universe[params, cell, ant, grid.None]
)

var langton = grid.Define(grid.Definition[params, cell, ant, grid.None]{
	Name:  "langton",
	Kinds: []grid.KindInfo{{Name: "ants"}},
	Size:  func(p params) grid.Size { return grid.Size{Width: p.Size, Height: p.Size, Wrap: true} },
	Init: func(u *universe) error {
		u.Spawn(0, grid.Pos{X: u.Width() / 2, Y: u.Height() / 2}, ant{})
		return nil
	},
	Step: grid.InOrder(grid.Any, crawl),
})

// crawl turns right on white and left on black, flips the cell, and moves on.
func crawl(t *turn) {
	black := t.Cell(t.Pos()).Black
	heading := t.State().Heading + 2
	if black {
		heading -= 4
	}
	t.SetCell(t.Pos(), cell{Black: !black})
	t.Set(ant{Heading: heading})
	t.Move(grid.Direction(heading))
}

func blackAfter(steps int) (black int) {
	world, err := langton.New(sim.Config{})
	for i := 0; i < steps && err == nil; i++ {
		err = world.Step(nil)
	}
	if err == nil {
		err = grid.Read(world, func(v *view) {
			for _, c := range v.AllCells() {
				if c.Black {
					black++
				}
			}
		})
	}
	if err != nil {
		log.Fatal(err)
	}
	return black
}

// Langton's ant.
func Example() {
	fmt.Println(blackAfter(10_000), "black cells")
	// Output: 720 black cells
}
