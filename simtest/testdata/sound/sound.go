// Package sound looks like trouble to a careless scan, and is not.
package sound

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/retick/retick/sim"
)

// Rounded rounds its product, and uses only what is exact.
func Rounded(a, b, c float64) float64 { return float64(a*b) + math.Sqrt(math.Floor(c)) }

// Draw reaches no state.
func Draw(f *sim.Frame, a, b float64) { f.Max.X = math.Sin(a)*b + a }

// Started is for a log.
func Started() time.Time { return time.Now() } //retick:allow

// Own has a generator of its own.
func Own(state *rand.PCG) int { return rand.New(state).Int() }

// Count does not depend on the map's order.
func Count(m map[int]int) (sum int) {
	for _, v := range m {
		sum += v
	}
	return sum
}
