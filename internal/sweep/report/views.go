package report

import (
	"slices"
	"strings"
)

// Bounds on what a page shows. The tables hold everything.
const (
	maxTableRows     = 500
	maxSeries        = 8
	maxSeriesPoints  = 100
	maxScatterPoints = 1000
)

// view is a way to lay points out, for any measure.
type view struct {
	// x is the key along the bottom. In a trade-off it is -1, and a measure lies there.
	x      int
	series []series
	// scatter draws dots that no line joins.
	scatter bool
	// caption says what is left out.
	caption []string
}

type series struct {
	name   string
	points []int64
}

func (r *Report) axis(name string) int {
	return slices.IndexFunc(r.Axes, func(a Axis) bool { return a.Name == name })
}

func (r *Report) isTradeOff() bool {
	return r.Figure.X != "" && !slices.ContainsFunc(r.keys, func(k key) bool { return k.Name == r.Figure.X })
}

func (r *Report) combinations() int64 { return r.stride(-1) }
func (r *Report) pointCount() int64   { return max(r.Design.Rows, 1) * r.combinations() }

// stride returns how far apart two points are that differ by one value of an axis.
func (r *Report) stride(axis int) int64 {
	stride := int64(1)
	for _, a := range r.Axes[axis+1:] {
		stride *= int64(len(a.Values))
	}
	return stride
}

func (r *Report) choice(point int64, axis int) int {
	return int(point / r.stride(axis) % int64(len(r.Axes[axis].Values)))
}

// planViews returns the main view, and then one for each axis that it holds still.
func (r *Report) planViews() []view {
	var views []view
	if r.isTradeOff() {
		views = append(views, r.tradeOff())
	}
	if r.Design.Keys != nil {
		return append(views, r.scatters()...)
	}
	x := r.axis(r.Figure.X)
	if x < 0 {
		rank := func(a Axis) int { // Numbers make the best axis, and more values a better one.
			switch {
			case a.Name == r.Figure.By:
				return 0
			case a.Numeric && len(a.Values) > 1:
				return 1<<30 + len(a.Values)
			}
			return len(a.Values)
		}
		for i, a := range r.Axes {
			if x < 0 || rank(a) > rank(r.Axes[x]) {
				x = i
			}
		}
	}
	if x < 0 {
		return views
	}
	main, held := r.against(x)
	views = append(views, main)
	for _, axis := range held {
		v, _ := r.against(axis)
		views = append(views, v)
	}
	return views
}

// against draws a line for each combination of as many other axes as stay legible. The rest are held
// at their first values: pooling them would make the intervals wrong.
func (r *Report) against(x int) (v view, held []int) {
	v = view{x: x, series: []series{{points: []int64{0}}}}
	order := []int{r.axis(r.Figure.By)}
	for i := range r.Axes {
		if i != order[0] {
			order = append(order, i)
		}
	}
	for _, axis := range order {
		if axis < 0 || axis == x || len(r.Axes[axis].Values) == 1 {
			continue
		}
		a := r.Axes[axis]
		if len(v.series)*len(a.Values) > maxSeries && axis != order[0] {
			held, v.caption = append(held, axis), append(v.caption, a.Name+" is held at "+a.Values[0]+".")
			continue
		}
		var split []series
		for _, s := range v.series {
			for _, i := range v.thin(a, maxSeries) {
				name := strings.TrimPrefix(s.name+", "+a.Name+" "+a.Values[i], ", ")
				split = append(split, series{name, []int64{s.points[0] + int64(i)*r.stride(axis)}})
			}
		}
		v.series = split
	}
	along := v.thin(r.Axes[x], maxSeriesPoints)
	for i, s := range v.series {
		for _, choice := range along[1:] {
			v.series[i].points = append(v.series[i].points, s.points[0]+int64(choice)*r.stride(x))
		}
	}
	return v, held
}

// thin returns the indices of at most that many of an axis's values, evenly spread.
func (v *view) thin(a Axis, most int) []int {
	n := min(len(a.Values), most)
	if n < len(a.Values) {
		v.caption = append(v.caption, "Only some values of "+a.Name+" are drawn.")
	}
	indices := make([]int, n)
	for i := range indices[1:] {
		indices[i+1] = (i + 1) * (len(a.Values) - 1) / (n - 1)
	}
	return indices
}

func (r *Report) tradeOff() view {
	v := view{x: -1, series: []series{{}}, caption: []string{
		"A line joins the frontier: the points that no other of their colour beats with both less along the bottom and more up the side. Only they have bars.",
	}}
	by := r.axis(r.Figure.By)
	if by >= 0 {
		v.series = nil
		for _, value := range r.Axes[by].Values[:min(len(r.Axes[by].Values), maxSeries)] {
			v.series = append(v.series, series{name: r.Figure.By + " " + value})
		}
	}
	drawn := int64(0)
	for point := int64(0); point < r.pointCount() && drawn < maxScatterPoints; point++ {
		i := 0
		if by >= 0 {
			i = r.choice(point, by)
		}
		if i < len(v.series) {
			v.series[i].points, drawn = append(v.series[i].points, point), drawn+1
		}
	}
	if drawn < r.pointCount() {
		v.caption = append(v.caption, "Only the first points are drawn, and the frontier is theirs.")
	}
	return v
}
