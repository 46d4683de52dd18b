package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// chart is one measure in one view, ready to draw.
type chart struct {
	xLabel, yLabel string
	logX, logY     bool
	// categories names the places 0, 1, ... of an axis that is not numeric.
	categories []string
	tradeOff   bool
	curves     []curve
}

type curve struct {
	name string
	// marks are in order of x.
	marks []mark
}

type mark struct {
	x, y  sample
	point int64
	tip   string
	// joined marks lie on the curve's line.
	joined bool
}

func (r *Report) chart(v view, measure int, figure bool) chart {
	c := chart{yLabel: r.Measures[measure], xLabel: r.Figure.X, tradeOff: v.x < 0}
	c.logX, c.logY = r.Figure.LogX && v.x == r.views[0].x, r.Figure.LogY && figure
	if !c.tradeOff {
		if c.xLabel = r.Axes[v.x].label(); !r.Axes[v.x].Numeric {
			c.logX, c.categories = false, r.Axes[v.x].Values
		}
	}
	for _, s := range v.series {
		var marks []mark
		for _, number := range s.points {
			m := r.mark(v, r.points[number], measure)
			if m.x.drawable() && m.y.drawable() && (!c.logX || m.x.mean > tiny) && (!c.logY || m.y.mean > tiny) {
				marks = append(marks, m)
			}
		}
		slices.SortStableFunc(marks, func(a, b mark) int {
			return cmp.Or(cmp.Compare(a.x.mean, b.x.mean), cmp.Compare(b.y.mean, a.y.mean))
		})
		best := math.Inf(-1)
		for i, m := range marks {
			marks[i].joined = c.categories == nil && (!c.tradeOff || m.y.mean > best)
			best = max(best, m.y.mean)
		}
		c.curves = append(c.curves, curve{s.name, marks})
	}
	return c
}

func (r *Report) mark(v view, p *point, measure int) mark {
	m := mark{y: p.measures[measure], point: p.number}
	switch {
	case v.x < 0:
		m.x = p.measures[r.headline]
	case r.Axes[v.x].Numeric:
		x, _ := strconv.ParseFloat(r.Axes[v.x].Values[r.choice(p.number, v.x)], 64) // The value is canonical.
		m.x.add(x)
	default:
		m.x.add(float64(r.choice(p.number, v.x)))
	}
	var values []string
	for i, a := range r.Axes {
		values = append(values, a.Name+" "+a.Values[r.choice(p.number, i)])
	}
	m.tip = fmt.Sprintf("%s\n%s\nruns %s", m.y, strings.Join(values, ", "), r.runsOf(p.number))
	return m
}

func (r *Report) runsOf(point int64) string {
	if r.Replicates == 1 {
		return strconv.FormatInt(point, 10)
	}
	return fmt.Sprintf("%d–%d", point*r.Replicates, (point+1)*r.Replicates-1)
}

// hasBars leaves the intervals off the points behind a frontier, where they would hide it.
func (c chart) hasBars(m mark) bool { return !c.tradeOff || m.joined }

func (c chart) isEmpty() bool {
	return !slices.ContainsFunc(c.curves, func(c curve) bool { return len(c.marks) > 0 })
}
