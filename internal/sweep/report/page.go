package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/plot/vg"
)

// maxCharts bounds the small charts of one section.
const maxCharts = 60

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
}

type section struct {
	Title, Caption string
	Legend         []swatch
	Charts         []template.HTML
	Large          bool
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
		first := r.points[0].measures[i]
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
	if err := r.addSections(&p, varying); err != nil {
		return err
	}
	r.addTable(&p, numbers, varying)
	return pageTemplate().Execute(out, p)
}

func (r *Report) addSections(p *page, varying []int) error {
	add := func(title string, v view, charts []chart, large bool) error {
		s := section{Title: title, Caption: strings.Join(v.caption, " "), Large: large}
		for i, series := range v.series {
			if ink := palette[i]; series.name != "" {
				s.Legend = append(s.Legend, swatch{series.name, template.CSS(fmt.Sprintf("#%02x%02x%02x", ink.R, ink.G, ink.B))})
			}
		}
		size := vg.Point{X: 290, Y: 200}
		if large {
			size = vg.Point{X: 440, Y: 290}
		}
		for _, c := range slices.DeleteFunc(charts, chart.isEmpty) {
			svg, err := c.svg(size.X, size.Y)
			if err != nil {
				return err
			}
			s.Charts = append(s.Charts, svg)
		}
		if len(s.Charts) > 0 {
			p.Sections = append(p.Sections, s)
		}
		return nil
	}
	var err error
	if r.HasFigure() {
		err = add("Figure", r.views[0], r.figure(), true)
	}
	for _, v := range r.views {
		if v.x < 0 || err != nil {
			continue
		}
		var charts []chart
		for _, measure := range varying[:min(len(varying), maxCharts)] {
			charts = append(charts, r.chart(v, measure, false))
		}
		err = add("Against "+r.Axes[v.x].Name, v, charts, false)
	}
	return err
}

func (r *Report) addTable(p *page, numbers []int64, varying []int) {
	paired := func(measure int) bool { return measure < r.headline && r.Replicates > 1 }
	for _, a := range r.Axes {
		p.Header = append(p.Header, a.Name)
	}
	p.Header = append(p.Header, "n")
	for _, i := range varying {
		if p.Header = append(p.Header, r.Measures[i]); paired(i) {
			p.Header = append(p.Header, "paired change from the first row")
		}
	}
	for _, number := range numbers {
		point, line := r.points[number], row{Point: number, Runs: r.runsOf(number)}
		for i, a := range r.Axes {
			line.Cells = append(line.Cells, a.Values[r.choice(number, i)])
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
