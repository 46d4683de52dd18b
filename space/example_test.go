package space_test

import (
	"fmt"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/space"
)

// Two agents at opposite faces of a periodic box are neighbours.
func Example() {
	bins := space.NewBins(space.Box{Half: 50, Periodic: true}, 5, 3)
	for i, x := range []float64{49, 0, -48} {
		bins.Move(i, dmath.Vec2{X: x})
	}
	for _, near := range bins.Near(0) {
		fmt.Println(near.Index, near.Offset)
	}
	// Output: 2 {3 0}
}
