package report

import (
	"bytes"
	"fmt"
	"html"
	"html/template"
	"image/color"
	"io"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// palette is Okabe and Ito's, which readers with any colour vision can tell apart.
var palette = [maxSeries]color.NRGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{230, 159, 0, 255}, {86, 180, 233, 255}, {0, 0, 0, 255}, {140, 140, 140, 255},
}

// plotted draws a chart's curves, and notes where each mark went.
type plotted struct {
	chart
	places []place
}

type place struct {
	vg.Point
	mark mark
}

func (c chart) plot() (*plot.Plot, *plotted) {
	p, data := plot.New(), &plotted{chart: c}
	p.X.Label.Text, p.Y.Label.Text = printable(c.xLabel), printable(c.yLabel)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 228}, color.Gray{Y: 228}
	p.Add(grid, data)
	setAxis(&p.X, c, c.logX, func(m mark) sample { return m.x })
	setAxis(&p.Y, c, c.logY, func(m mark) sample { return m.y })
	if c.categories != nil {
		var ticks plot.ConstantTicks
		for i := 0; i < len(c.categories); i += 1 + len(c.categories)/9 {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: fmt.Sprintf("%.20s", printable(c.categories[i]))})
		}
		p.X.Min, p.X.Max, p.X.Tick.Marker = -0.5, float64(len(c.categories))-0.5, ticks
	}
	return p, data
}

func setAxis(a *plot.Axis, c chart, log bool, of func(mark) sample) {
	sans(&a.Label.TextStyle, 11)
	sans(&a.Tick.Label, 9)
	a.Padding, a.Label.Padding, a.Color = 0, 4, color.Gray{Y: 120}
	for _, curve := range c.curves {
		for _, m := range curve.marks {
			s := of(m)
			if !c.hasBars(m) {
				s.squares = 0
			}
			low := s.mean - s.margin()
			if log && low <= tiny {
				low = s.mean
			}
			a.Min, a.Max = min(a.Min, low), max(a.Max, s.mean+s.margin())
		}
	}
	if a.Tick.Marker = plot.TickerFunc(linearTicks); log {
		pad := max(math.Pow(a.Max/a.Min, 0.04), 1.1)
		a.Min, a.Max, a.Scale = a.Min/pad, a.Max*pad, plot.LogScale{}
		if a.Max/a.Min >= 100 {
			a.Tick.Marker = plot.TickerFunc(decadeTicks)
		}
		return
	}
	pad := (a.Max - a.Min) * 0.04
	if size := max(math.Abs(a.Min), math.Abs(a.Max)); pad <= size*1e-12 || pad < tiny {
		pad = max(size*0.04, tiny)
	}
	a.Min, a.Max = a.Min-pad, a.Max+pad
}

func sans(style *text.Style, size vg.Length) { style.Font.Variant, style.Font.Size = "Sans", size }

// linearTicks marks round numbers, each in as few digits as it needs.
func linearTicks(low, high float64) (ticks []plot.Tick) {
	unit := math.Pow10(int(math.Floor(math.Log10((high - low) / 4))))
	for _, factor := range []float64{5, 2} {
		if (high-low)/(unit*factor) >= 4 {
			unit *= factor
			break
		}
	}
	for i := math.Ceil(low / unit); i*unit <= high; i++ {
		v, _ := strconv.ParseFloat(strconv.FormatFloat(i*unit, 'g', 14, 64), 64)
		ticks = append(ticks, plot.Tick{Value: v, Label: strconv.FormatFloat(v+0, 'g', -1, 64)})
	}
	return ticks
}

func decadeTicks(low, high float64) (ticks []plot.Tick) {
	first, last := int(math.Ceil(math.Log10(low))), int(math.Floor(math.Log10(high)))
	for power := first; power <= last; power += 1 + (last-first)/8 {
		ticks = append(ticks, plot.Tick{Value: math.Pow10(power), Label: strconv.FormatFloat(math.Pow10(power), 'g', 4, 64)})
	}
	return ticks
}

// Plot implements [plot.Plotter].
func (d *plotted) Plot(canvas draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&canvas)
	for i, curve := range d.curves {
		shift := 0.0 // Marks of one category stand side by side.
		if d.categories != nil {
			shift = 0.6 * ((float64(i)+0.5)/float64(len(d.curves)) - 0.5)
		}
		at := func(x, y float64) vg.Point { return vg.Point{X: toX(max(x+shift, p.X.Min)), Y: toY(max(y, p.Y.Min))} }
		var line []vg.Point
		for _, m := range curve.marks {
			x, y, ink, radius := m.x.mean, m.y.mean, palette[i], vg.Length(2.6)
			if d.tradeOff { // Later curves have smaller marks, which leave an equal one below them in sight.
				radius = 2.2 + 2.4*vg.Length(len(d.curves)-1-i)/vg.Length(len(d.curves))
			}
			if !d.hasBars(m) {
				ink.A = 90
			}
			bar := draw.LineStyle{Color: ink, Width: 0.8}
			if dy := m.y.margin(); dy > 0 && d.hasBars(m) {
				canvas.StrokeLines(bar, []vg.Point{at(x, y-dy), at(x, y+dy)})
			}
			if dx := m.x.margin(); dx > 0 && d.hasBars(m) {
				canvas.StrokeLines(bar, []vg.Point{at(x-dx, y), at(x+dx, y)})
			}
			canvas.DrawGlyph(draw.GlyphStyle{Color: ink, Radius: radius, Shape: draw.CircleGlyph{}}, at(x, y))
			if d.places = append(d.places, place{at(x, y), m}); m.joined {
				line = append(line, at(x, y))
			}
		}
		canvas.StrokeLines(draw.LineStyle{Color: palette[i], Width: 1.4}, line)
	}
}

// svg returns the chart for a page, with a tip and a link over each mark.
func (c chart) svg(width, height vg.Length) (template.HTML, error) {
	p, data := c.plot()
	canvas := vgsvg.New(width, height)
	p.Draw(draw.Crop(draw.New(canvas), 0, -12, 0, -6))
	var out bytes.Buffer
	if _, err := canvas.WriteTo(&out); err != nil {
		return "", err
	}
	out.Truncate(bytes.LastIndex(out.Bytes(), []byte("</svg>")))
	for _, at := range data.places {
		fmt.Fprintf(&out, `<a href="#p%d"><circle cx="%.1f" cy="%.1f" r="5"><title>%s</title></circle></a>`,
			at.mark.point, at.X, height-at.Y, html.EscapeString(at.mark.tip))
	}
	_, drawing, _ := strings.Cut(out.String(), "<svg")
	return template.HTML("<svg" + drawing + "</svg>"), nil // vgsvg escapes the labels.
}

// HasFigure reports whether there is anything for WritePNG to draw.
func (r *Report) HasFigure() bool { return len(r.figure()) > 0 }

func (r *Report) figure() (charts []chart) {
	for measure := 0; measure < r.headline && len(r.views) > 0; measure++ {
		if c := r.chart(r.views[0], measure, true); !c.isEmpty() {
			charts = append(charts, c)
		}
	}
	return charts
}

// WritePNG draws the figure's panels side by side, under their legend.
func (r *Report) WritePNG(out io.Writer) error {
	const height, row, margin = 260, 14, 10
	charts := r.figure()
	width := vg.Length(max(360*len(charts), 520))
	style := plot.NewLegend().TextStyle
	sans(&style, 10)
	style.Color = color.Black
	var spots []vg.Point // Where each entry of the legend starts, from the top left.
	for i, at := 0, (vg.Point{X: 5 * margin, Y: row}); i < len(charts[0].curves) && charts[0].curves[i].name != ""; i++ {
		need := style.Width(printable(charts[0].curves[i].name)) + 3*margin
		if i > 0 && at.X+need > width {
			at = vg.Point{X: 5 * margin, Y: at.Y + row}
		}
		spots, at.X = append(spots, at), at.X+need
	}
	legend := vg.Length(margin)
	if len(spots) > 0 {
		legend += spots[len(spots)-1].Y
	}
	image := vgimg.NewWith(vgimg.UseWH(width, height+legend), vgimg.UseDPI(120))
	canvas := draw.New(image)
	for i, spot := range spots {
		spot.Y = canvas.Max.Y - spot.Y
		canvas.DrawGlyph(draw.GlyphStyle{Color: palette[i], Radius: 3.5, Shape: draw.CircleGlyph{}}, spot)
		canvas.FillText(style, spot.Add(vg.Point{X: 7, Y: -5.5}), printable(charts[0].curves[i].name))
	}
	tiles := draw.Tiles{Rows: 1, Cols: len(charts), PadTop: legend, PadBottom: margin / 2, PadLeft: margin / 2, PadRight: 2 * margin, PadX: 2 * margin}
	for i, c := range charts {
		p, _ := c.plot()
		p.Draw(tiles.At(canvas, i, 0))
	}
	_, err := vgimg.PngCanvas{Canvas: image}.WriteTo(out)
	return err
}

// printable keeps a label on one line, and short enough to leave room for the plot.
func printable(label string) string {
	return fmt.Sprintf("%.90s", strings.Join(strings.Fields(label), " "))
}
