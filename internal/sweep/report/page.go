package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"image/color"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gonum.org/v1/plot/vg"
)

// maxCharts bounds the small charts of one section, and maxScatters the scatter plots of a page.
const maxCharts, maxScatters = 60, 240

//go:embed page.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("page").Parse(pageSource)) })

type page struct {
	Outline
	Builds            string
	Runs, Points      int64
	Notes             []string
	Failures, Alarms  remarks
	Sections          []section
	Header, Constants []string
	Rows              []row
	// Dots holds the colours of scatter plots.
	Dots []template.CSS

	err error
}

type section struct {
	Title, Caption string
	Legend         []swatch
	Charts         []template.HTML
	Large          bool
	Table          grid
}

type grid struct {
	Header []string
	Rows   [][]string
}

type swatch struct {
	Name  string
	Color template.CSS
}

type row struct {
	Point int64
	Runs  string
	Cells []string
}

// WriteHTML writes the page. It loads nothing and runs no script.
func (r *Report) WriteHTML(out io.Writer) error {
	p := page{
		Outline: r.Outline, Builds: strings.Join(r.builds, ", "), Runs: r.runs, Points: r.pointCount(),
		Notes: slices.Concat(r.Warnings, r.Notes()), Failures: r.failures, Alarms: r.warnings,
	}
	numbers := slices.Sorted(maps.Keys(r.points))
	var varying []int
	for i, name := range r.Measures {
		var first sample
		if at := slices.IndexFunc(numbers, func(n int64) bool { return r.points[n].measures[i].n > 0 }); at >= 0 {
			first = r.points[numbers[at]].measures[i]
		}
		differs := func(n int64) bool {
			s := r.points[n].measures[i]
			return s.n > 0 && (s.mean != first.mean || s.squares != 0)
		}
		if i < r.headline || slices.ContainsFunc(numbers, differs) {
			varying = append(varying, i)
		} else {
			p.Constants = append(p.Constants, name+" = "+first.String())
		}
	}
	for _, ink := range palette {
		p.Dots = append(p.Dots, css(faint(ink, 110)))
	}
	if r.addSections(&p, varying); p.err != nil {
		return p.err
	}
	r.addTable(&p, numbers, varying)
	return pageTemplate().Execute(out, p)
}

// add makes a section of the panels that are not empty. Its legend is that of the first.
func (p *page) add(s section, caption []string, panels []panel) {
	if panels = slices.DeleteFunc(panels, panel.isEmpty); len(panels) == 0 {
		return
	}
	for _, e := range panels[0].legend() {
		if e.name != "" {
			s.Legend = append(s.Legend, swatch{e.name, css(e.ink)})
		}
	}
	size := vg.Point{X: 290, Y: 200}
	if s.Large {
		size = vg.Point{X: 440, Y: 290}
	}
	for _, c := range panels {
		drawing, err := svg(c, size.X, size.Y)
		s.Charts, p.err = append(s.Charts, drawing), cmp.Or(p.err, err)
	}
	s.Caption = strings.Join(caption, " ")
	p.Sections = append(p.Sections, s)
}

func css(ink color.NRGBA) template.CSS {
	return template.CSS(fmt.Sprintf("#%02x%02x%02x%02x", ink.R, ink.G, ink.B, ink.A))
}

func (r *Report) addSections(p *page, varying []int) {
	if len(r.views) > 0 {
		p.add(section{Title: "Figure", Large: true}, r.views[0].caption, r.headlinePanels())
	}
	if r.best != nil {
		best := r.best[0]
		p.add(section{Title: "The best runs over the data"}, []string{fmt.Sprintf(
			"Run %d is the nearest, at a distance of %.3g. At 1, a run misses the data by as much as they vary.", best.Run, best.Distance)}, r.fitPanels())
		p.add(section{Title: "The keys among the best runs", Table: r.spreadTable()}, r.spreadCaption(), r.spreadPanels())
	}
	rankings := r.ranked(len(r.Measures))
	p.add(section{Title: "Which keys matter", Table: rankingTable(rankings)}, []string{
		"Sobol indices: the share of a metric's variance that a key explains by itself, and in all, with what it does together with other keys.",
		"Lines are 95% bootstrap intervals; raise samples to shorten them. sensitivity.csv has the numbers."}, rankingPanels(rankings))
	p.add(section{Title: "Over time"}, r.bandCaption(), r.bandPanels())
	most := min(len(varying), maxCharts)
	if r.Design.Keys != nil {
		most = min(most, max(maxScatters/len(r.views), 1))
	}
	for _, v := range r.views {
		if v.x < 0 {
			continue
		}
		var panels []panel
		for _, measure := range varying[:most] {
			panels = append(panels, r.chart(v, measure, false))
		}
		if most < len(varying) {
			v.caption = append(slices.Clip(v.caption), "Only the first columns are drawn; name any other in plot_y.")
		}
		p.add(section{Title: "Against " + r.keys[v.x].Name}, v.caption, panels)
	}
}

func (r *Report) addTable(p *page, numbers []int64, varying []int) {
	paired := func(measure int) bool { return measure < r.headline && r.Replicates > 1 && r.Design.Keys == nil }
	for _, k := range r.keys {
		p.Header = append(p.Header, k.Name)
	}
	p.Header = append(p.Header, "n")
	for _, i := range varying {
		if p.Header = append(p.Header, r.Measures[i]); paired(i) {
			p.Header = append(p.Header, "paired change from the first row")
		}
	}
	for _, number := range numbers {
		point, line := r.points[number], row{Point: number, Runs: r.runsOf(number)}
		for _, k := range r.keys {
			value := k.at(number)
			if k.Values == nil {
				value = strconv.FormatFloat(k.place(value), 'g', 7, 64)
			}
			line.Cells = append(line.Cells, value)
		}
		n := int64(0)
		for _, s := range point.measures {
			n = max(n, s.n)
		}
		line.Cells = append(line.Cells, fmt.Sprint(n))
		for _, i := range varying {
			if line.Cells = append(line.Cells, point.measures[i].String()); paired(i) {
				line.Cells = append(line.Cells, point.changes[i].String())
			}
		}
		p.Rows = append(p.Rows, line)
	}
}
