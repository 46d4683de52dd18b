package report

import (
	"image/color"
	"io"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

const maxFigurePanels = 16

// HasFigure reports whether there is anything for WritePNG to draw.
func (r *Report) HasFigure() bool { return len(r.figure()) > 0 }

// figure returns what plot_y asks for. Without it, that is what a study's design or target is there to show.
func (r *Report) figure() (panels []panel) {
	switch rankings := r.ranked(r.headline); {
	case rankings != nil && r.Figure.X == "":
		panels = rankingPanels(rankings)
	case r.headline > 0:
		panels = r.headlinePanels()
	default:
		fits := r.fitPanels()
		panels = slices.Concat(fits[:min(len(fits), 4)], r.spreadPanels())
	}
	panels = slices.DeleteFunc(panels, panel.isEmpty)
	return panels[:min(len(panels), maxFigurePanels)]
}

// headlinePanels draws each measure of plot_y in the main view, or against each sampled key if none is chosen.
func (r *Report) headlinePanels() (panels []panel) {
	views := r.views[:min(len(r.views), 1)]
	if r.Design.Keys != nil && r.Figure.X == "" {
		if r.ranked(r.headline) != nil { // They lead the page instead.
			return nil
		}
		views = r.views[:len(r.Design.Keys)]
	}
	for measure := range r.headline {
		for _, v := range views {
			panels = append(panels, r.chart(v, measure, true))
		}
	}
	return panels
}

// WritePNG draws the figure's panels in rows, under their legend.
func (r *Report) WritePNG(out io.Writer) error {
	const height, row, margin = 260, 14, 10
	panels := r.figure()
	tiles := draw.Tiles{Rows: (len(panels) + 2) / 3, PadBottom: margin / 2, PadLeft: margin / 2, PadRight: 2 * margin, PadX: 2 * margin, PadY: margin}
	tiles.Cols = (len(panels) + tiles.Rows - 1) / tiles.Rows
	width := vg.Length(max(360*tiles.Cols, 520))
	style := plot.NewLegend().TextStyle
	sans(&style, 10)
	style.Color = color.Black
	var entries []entry
	var spots []vg.Point // Where each entry of the legend starts, from the top left.
	at := vg.Point{X: 5 * margin, Y: row}
	for _, p := range panels {
		for _, e := range p.legend() {
			if e.name == "" || slices.Contains(entries, e) {
				continue
			}
			need := style.Width(printable(e.name)) + 3*margin
			if len(spots) > 0 && at.X+need > width {
				at = vg.Point{X: 5 * margin, Y: at.Y + row}
			}
			entries, spots, at.X = append(entries, e), append(spots, at), at.X+need
		}
	}
	if tiles.PadTop = margin; len(spots) > 0 {
		tiles.PadTop += at.Y
	}
	image := vgimg.NewWith(vgimg.UseWH(width, vg.Length(height*tiles.Rows)+tiles.PadTop), vgimg.UseDPI(120))
	canvas := draw.New(image)
	for i, spot := range spots {
		spot.Y = canvas.Max.Y - spot.Y
		canvas.DrawGlyph(draw.GlyphStyle{Color: entries[i].ink, Radius: 3.5, Shape: draw.CircleGlyph{}}, spot)
		canvas.FillText(style, spot.Add(vg.Point{X: 7, Y: -5.5}), printable(entries[i].name))
	}
	for i, c := range panels {
		p, _ := c.plot(false)
		p.Draw(tiles.At(canvas, i%tiles.Cols, i/tiles.Cols))
	}
	_, err := vgimg.PngCanvas{Canvas: image}.WriteTo(out)
	return err
}
