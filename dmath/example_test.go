package dmath_test

import (
	"fmt"

	"github.com/retick/retick/dmath"
)

// Every digit printed here is the same on every CPU.
func Example() {
	sin, cos := dmath.SinCos(1)
	heading := dmath.Vec2{X: cos, Y: sin}
	fmt.Println(dmath.Vec2{X: 10}.Add(heading.Scale(2)))
	fmt.Println(dmath.Exp(1), dmath.Int(1e300))
	// Output:
	// {11.08060461173628 1.682941969615793}
	// 2.718281828459045 9223372036854775807
}
