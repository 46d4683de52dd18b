package render_test

import (
	"bytes"
	"fmt"
	"image/gif"
	"log"
	"time"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/render"
	"github.com/retick/retick/sim"
)

func Example() {
	// A world's Draw method fills a frame like this one.
	var frame sim.Frame
	cells := frame.Raster(8, 2)
	for i := range cells {
		cells[i] = sim.RGB(0x202020).Mix(sim.RGB(0xffffff), float64(i%8)/7)
	}
	frame.Points = append(frame.Points, sim.Point{Pos: dmath.Vec3{X: 2.5, Y: 0.5}, Color: sim.RGB(0xff8000)})

	var r render.Renderer
	width, height := render.Fit(&frame, 500, 500)
	fmt.Println(r.Image(&frame, width, height).Bounds())
	fmt.Printf("%s", r.Text(&frame, 16, 10))
	// Output:
	// (0,0)-(496,124)
	//   ::;o==++++**##
	//   ::;;==++++**##
}

func ExampleGIF() {
	var file bytes.Buffer
	var r render.Renderer
	animation := render.NewGIF(&file, 50*time.Millisecond)
	for x := range 10 {
		frame := sim.Frame{Max: dmath.Vec3{X: 10, Y: 2}}
		frame.Points = []sim.Point{{Pos: dmath.Vec3{X: float64(x), Y: 1}, Radius: 0.5, Color: sim.RGB(0xff8000)}}
		if err := animation.Add(r.Image(&frame, 200, 40)); err != nil {
			log.Fatal(err)
		}
	}
	if err := animation.Close(); err != nil {
		log.Fatal(err)
	}
	decoded, err := gif.DecodeAll(&file)
	fmt.Println(len(decoded.Image), err)
	// Output: 10 <nil>
}
