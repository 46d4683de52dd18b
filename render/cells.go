package render

import (
	"encoding/binary"
	"image"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
)

// drawCells gives each pixel the mean colour of the cells under it, weighted by area.
func (r *Renderer) drawCells(f *sim.Frame) {
	area := r.view.area
	w, h := area.Dx(), area.Dy()
	whole := w%f.Width == 0 && h%f.Height == 0
	var above []byte
	previous := -1 // the row of cells that alone made the pixels above
	for i := range h {
		y := area.Min.Y + i
		if f.YUp {
			y = area.Max.Y - 1 - i
		}
		row := r.canvas.row(y, area.Min.X, area.Max.X)
		first, last := i*f.Height/h, ((i+1)*f.Height-1)/h
		switch {
		case last == previous:
			copy(row, above)
		case whole:
			repeatCells(row, f.Cells[first*f.Width:][:f.Width], pack(r.background))
		default:
			r.sumRows(f, i, h)
			averageColumns(row, r.sums, len(r.sums)*f.Height)
		}
		above, previous = row, -1
		if first == last {
			previous = last
		}
	}
}

// repeatCells fills a row of pixels that has the same whole number of them for each cell.
func repeatCells(row []byte, cells []sim.Color, background uint32) {
	span := len(row) / len(cells)
	for _, cell := range cells {
		color := background
		if cell.A != 0 {
			color = blend(background, pack(cell), opacity(cell))
		}
		binary.LittleEndian.PutUint32(row, color)
		for i := 4; i < span; i += 4 {
			binary.LittleEndian.PutUint32(row[i:], color)
		}
		row = row[span:]
	}
}

// overlap returns how much of a cell lies under a pixel, where pixels cover cells. In these units
// a pixel is cells long, and a cell is pixels long.
func overlap(pixel, pixels, cell, cells int) uint64 {
	return uint64(min((pixel+1)*cells, (cell+1)*pixels) - max(pixel*cells, cell*pixels))
}

func (r *Renderer) sumRows(f *sim.Frame, pixel, pixels int) {
	sums, background := resize(r.sums, f.Width), pack(r.background)
	clear(sums)
	for y := pixel * f.Height / pixels; y*pixels < (pixel+1)*f.Height; y++ {
		weight := overlap(pixel, pixels, y, f.Height)
		for x, cell := range f.Cells[y*f.Width:][:len(sums)] {
			color := uint64(blend(background, pack(cell), opacity(cell)))
			s := &sums[x]
			s[0] += color & 0xff * weight
			s[1] += color >> 8 & 0xff * weight
			s[2] += color >> 16 & 0xff * weight
		}
	}
	r.sums = sums
}

// averageColumns fills a row of pixels from sums, where the weights under each pixel add up to total.
func averageColumns(row []byte, sums [][3]uint64, total int) {
	const shift, half = 55, 1 << 54
	pixels, inverse, x := len(row)/4, 1<<shift/uint64(total), 0
	for pixel := range pixels {
		var red, green, blue uint64
		for end := (pixel + 1) * len(sums); ; x++ {
			weight, s := overlap(pixel, pixels, x, len(sums)), &sums[x]
			red, green, blue = red+s[0]*weight, green+s[1]*weight, blue+s[2]*weight
			if (x+1)*pixels >= end {
				break
			}
		}
		color := (red*inverse+half)>>shift | (green*inverse+half)>>shift<<8 | (blue*inverse+half)>>shift<<16
		binary.LittleEndian.PutUint32(row[4*pixel:], uint32(color)|opaque)
	}
}

// maxSamples bounds the cells that one pixel of a map looks at, along each side.
const maxSamples = 4

// drawMap draws cells that lie on the floor of a 3D world, or over only a part of any world.
func (r *Renderer) drawMap(f *sim.Frame) {
	v := &r.view
	area, least, size, n := v.area, v.min, v.max.Sub(v.min), 1
	if v.solid {
		area = image.Rect(0, 0, r.canvas.width, r.canvas.height)
	}
	placed := f.CellsMin != f.CellsMax
	if placed { // Cells smaller than a pixel are sampled several times, or a thin wall would have gaps.
		least, size = f.CellsMin.Vec3(), f.CellsMax.Sub(f.CellsMin).Vec3()
		n = max(1, min(dmath.Int(float64(f.Width)/size.X/v.scale+0.99), maxSamples))
	}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			covered := uint32(0)
			var strongest sim.Color
			for i := range n * n {
				p := v.atHeight(float64(x)+(float64(i%n)+0.5)/float64(n), float64(y)+(float64(i/n)+0.5)/float64(n), v.min.Z-v.centre.Z)
				u, w := (p.X-least.X)/size.X, (p.Y-least.Y)/size.Y
				if !(u >= 0 && u < 1 && w >= 0 && w < 1) || placed && (p.X < v.min.X || p.X > v.max.X || p.Y < v.min.Y || p.Y > v.max.Y) {
					continue
				}
				cell := f.Cells[int(w*float64(f.Height))*f.Width+int(u*float64(f.Width))]
				if covered += opacity(cell); cell.A > strongest.A {
					strongest = cell
				}
			}
			r.canvas.paint(x, y, pack(strongest), covered/uint32(n*n))
		}
	}
}
