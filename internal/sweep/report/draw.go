package report

import (
	"bytes"
	"fmt"
	"html"
	"html/template"
	"image/color"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// palette is Okabe and Ito's, which readers with any colour vision can tell apart.
var palette = [maxSeries]color.NRGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{230, 159, 0, 255}, {86, 180, 233, 255}, {0, 0, 0, 255}, {140, 140, 140, 255},
}

// panel is one plot of a page or a figure.
type panel interface {
	// plot leaves a scatter's dots to the page if they are to be links.
	plot(linked bool) (*plot.Plot, *plotted)
	legend() []entry
	isEmpty() bool
}

// entry is a line of a legend. One without a name is not shown.
type entry struct {
	name string
	ink  color.NRGBA
}

// plotted draws a chart's curves, and notes where each mark went.
type plotted struct {
	chart
	linked bool
	places []place
}

type place struct {
	vg.Point
	mark  mark
	curve int
}

func newPlot(xLabel, yLabel string, data plot.Plotter) *plot.Plot {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = printable(xLabel), printable(yLabel)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 228}, color.Gray{Y: 228}
	p.Add(grid, data)
	return p
}

func (c chart) plot(linked bool) (*plot.Plot, *plotted) {
	data := &plotted{chart: c, linked: linked}
	p := newPlot(c.xLabel, c.yLabel, data)
	setAxis(&p.X, c, c.logX, func(m mark) sample { return m.x })
	setAxis(&p.Y, c, c.logY, func(m mark) sample { return m.y })
	nameAxis(&p.X, c.categories, 9, 20)
	return p, data
}

// nameAxis puts at most that many of the names, if there are any, at 0, 1, ... and cuts each to that many letters.
func nameAxis(a *plot.Axis, names []string, most, letters int) {
	if names == nil {
		return
	}
	var ticks plot.ConstantTicks
	for i := 0; i < len(names); i += 1 + len(names)/most {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: fmt.Sprintf("%.*s", letters, printable(names[i]))})
	}
	a.Min, a.Max, a.Tick.Marker = -0.5, float64(len(names))-0.5, ticks
}

func setAxis(a *plot.Axis, c chart, log bool, of func(mark) sample) {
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
	scaleAxis(a, log)
}

// scaleAxis styles an axis whose ends are those of its data, and leaves a margin around them.
func scaleAxis(a *plot.Axis, log bool) {
	sans(&a.Label.TextStyle, 11)
	sans(&a.Tick.Label, 9)
	a.Padding, a.Label.Padding, a.Color = 0, 4, color.Gray{Y: 120}
	if a.Tick.Marker = plot.TickerFunc(linearTicks); log {
		pad := max(math.Pow(a.Max/a.Min, 0.04), 1.1)
		a.Min, a.Max, a.Scale = a.Min/pad, a.Max*pad, plot.LogScale{}
		if a.Max/a.Min >= 10 {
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
	if high/low < 100 { // Whole decades would be too few.
		for power := int(math.Floor(math.Log10(low))); math.Pow10(power) <= high; power++ {
			for _, factor := range []float64{1, 2, 5} {
				if v := factor * math.Pow10(power); v >= low && v <= high {
					ticks = append(ticks, plot.Tick{Value: v, Label: strconv.FormatFloat(v, 'g', 4, 64)})
				}
			}
		}
		return ticks
	}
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
			if d.scatter {
				radius = dotRadius
			}
			if !d.scatter || !d.linked {
				canvas.DrawGlyph(draw.GlyphStyle{Color: ink, Radius: radius, Shape: draw.CircleGlyph{}}, at(x, y))
			}
			if d.places = append(d.places, place{at(x, y), m, i}); m.joined {
				line = append(line, at(x, y))
			}
		}
		if d.scatter && d.categories == nil {
			for _, m := range trend(curve.marks) {
				line = append(line, at(m.x.mean, m.y.mean))
			}
		}
		canvas.StrokeLines(draw.LineStyle{Color: palette[i], Width: 1.4}, line)
	}
}

const dotRadius = 1.9

// svg returns a panel for a page, with a link over each mark.
func svg(c panel, width, height vg.Length) (template.HTML, error) {
	p, data := c.plot(true)
	canvas := vgsvg.New(width, height)
	p.Draw(draw.Crop(draw.New(canvas), 0, -12, 0, -6))
	var out bytes.Buffer
	if _, err := canvas.WriteTo(&out); err != nil {
		return "", err
	}
	out.Truncate(bytes.LastIndex(out.Bytes(), []byte("</svg>")))
	for _, at := range data.places {
		if data.scatter {
			fmt.Fprintf(&out, `<a href="#p%d"><circle class="c%d" cx="%.1f" cy="%.1f" r="%v"/></a>`, at.mark.point, at.curve, at.X, height-at.Y, dotRadius)
			continue
		}
		fmt.Fprintf(&out, `<a href="#p%d"><circle cx="%.1f" cy="%.1f" r="5"><title>%s</title></circle></a>`,
			at.mark.point, at.X, height-at.Y, html.EscapeString(at.mark.tip))
	}
	_, drawing, _ := strings.Cut(out.String(), "<svg")
	return template.HTML("<svg" + drawing + "</svg>"), nil // vgsvg escapes the labels.
}

// printable keeps a label on one line, and short enough to leave room for the plot.
func printable(label string) string {
	return fmt.Sprintf("%.90s", strings.Join(strings.Fields(label), " "))
}
