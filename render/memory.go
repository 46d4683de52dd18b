package render

import "github.com/retick/retick/sim"

// Memory returns about how many bytes it takes to draw f at that size: as an image or a PNG, and as a
// [GIF] of any length. Ask before drawing at a size that someone else chose.
func Memory(f *sim.Frame, width, height int) (picture, animation int64) {
	const (
		encoder  = 1 << 20 // the tables of PNG's or GIF's compression
		palette  = 4 << 20
		perPoint = 5  // its place in the order of depth
		perCell  = 24 // a sum, for each cell of one row
	)
	width, height = clampSize(width), clampSize(height)
	pixels := int64(width) * int64(height+legendHeight(f.Legend, width))
	picture = 4*pixels + perPoint*int64(max(len(f.Points), len(f.Shapes))) + perCell*int64(max(f.Width, 0)) + encoder
	// A GIF keeps this picture and the last, and an index for each pixel, plain and compressed.
	return picture, picture + 12*pixels + palette
}
