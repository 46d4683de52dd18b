package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/rng"
)

// Design is the rows that a study samples, each of which is crossed with the lists. The zero value is none.
type Design struct {
	Keys []Sampled
	// Rows come in blocks that share their draws. Of a larger block, the first and the last are independent.
	Rows, Block int64
}

// Sampled is a key that the design sets. A range has no Values.
type Sampled struct {
	Axis
	Log bool
	At  func(row int64) string
}

// key is a list or a sampled key.
type key struct {
	Axis
	log, sampled bool
	at           func(point int64) string
}

func (r *Report) listKeys() (keys []key) {
	for i, a := range r.Axes {
		keys = append(keys, key{Axis: a, at: func(point int64) string { return a.Values[r.choice(point, i)] }})
	}
	for _, s := range r.Design.Keys {
		keys = append(keys, key{s.Axis, s.Log, true, func(point int64) string { return s.At(point / r.combinations()) }})
	}
	return keys
}

// grouping gives each point a colour, where points cannot each have a line.
type grouping struct {
	names   []string
	caption []string
	// of returns -1 for a point that is not drawn.
	of func(point int64) int
}

// group tells all combinations of the lists apart if they are few, and else the values of one list.
func (r *Report) group() grouping {
	by := r.axis(r.Figure.By)
	if by < 0 && r.combinations() <= maxSeries {
		g := grouping{of: func(point int64) int { return int(point % r.combinations()) }}
		for combination := range r.combinations() {
			g.names = append(g.names, describe(r.keys[:len(r.Axes)], combination))
		}
		return g
	}
	if by < 0 {
		by = slices.IndexFunc(r.Axes, func(a Axis) bool { return len(a.Values) > 1 && len(a.Values) <= maxSeries })
	}
	if by < 0 {
		return grouping{[]string{""}, []string{"All the values of the lists are taken together."}, func(int64) int { return 0 }}
	}
	var v view
	var g grouping
	shown := v.thin(r.Axes[by], maxSeries)
	for _, i := range shown {
		g.names = append(g.names, r.Axes[by].Name+" "+r.Axes[by].Values[i])
	}
	if g.caption = v.caption; len(r.Axes) > 1 {
		g.caption = append(g.caption, "Each colour takes the values of the other lists together.")
	}
	g.of = func(point int64) int { return slices.Index(shown, r.choice(point, by)) }
	return g
}

func describe(keys []key, point int64) string {
	var words []string
	for _, k := range keys {
		words = append(words, k.Name+" "+k.at(point))
	}
	return strings.Join(words, ", ")
}

// scatters returns a view against each key of a sampled study, with the design's keys first.
func (r *Report) scatters() (views []view) {
	g := r.group()
	v := view{scatter: true, caption: slices.Concat([]string{"Each dot is a point of the design, and a line joins the means of neighbouring dots."}, g.caption)}
	for _, name := range g.names {
		v.series = append(v.series, series{name: name})
	}
	points := r.spreadPoints()
	for _, point := range points {
		if i := g.of(point); i >= 0 {
			v.series[i].points = append(v.series[i].points, point)
		}
	}
	if int64(len(points)) < r.pointCount() {
		v.caption = append(v.caption, fmt.Sprintf("%d of the %d points are drawn.", len(points), r.pointCount()))
	}
	for i := range r.keys {
		v.x = (len(r.Axes) + i) % len(r.keys)
		if views = append(views, v); r.keys[v.x].Name == r.Figure.X {
			views = slices.Insert(views[:len(views)-1], 0, v)
		}
	}
	return views
}

// spreadPoints returns as many points as a page can hold, from all over the design.
func (r *Report) spreadPoints() (points []int64) {
	rows, rowAt := r.Design.Rows, func(i int64) int64 { return i }
	if block := r.Design.Block; block > 1 { // The first samples of such a design are evenly spread by themselves.
		rows, rowAt = min(2*rows/block, maxTableRows), func(i int64) int64 { return i/2*block + i%2*(block-1) }
	}
	combinations := r.combinations()
	if rows*combinations <= maxTableRows {
		for i := range rows * combinations {
			points = append(points, rowAt(i/combinations)*combinations+i%combinations)
		}
		return points
	}
	draws := rng.NewKey(0).For("scatter").Stream()
	for i := range int64(maxTableRows) {
		points = append(points, rowAt(i*rows/maxTableRows)*combinations+int64(draws.IntN(int(combinations))))
	}
	slices.Sort(points)
	return slices.Compact(points)
}

// trend returns the means of a few runs of neighbouring marks, which are in order of x.
func trend(marks []mark) (means []mark) {
	const bins, leastInBin = 10, 8
	size := max(len(marks)/bins, leastInBin)
	for len(marks) > 0 {
		n := min(size, len(marks))
		if len(marks)-n < size/2 {
			n = len(marks)
		}
		for n < len(marks) && marks[n].x.mean == marks[n-1].x.mean {
			n++
		}
		mean := mark{x: marks[n/2].x}
		for _, m := range marks[:n] {
			mean.y.add(m.y.mean)
		}
		means, marks = append(means, mean), marks[n:]
	}
	return means
}
