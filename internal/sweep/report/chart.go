package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// chart is one measure in one view, ready to draw.
type chart struct {
	xLabel, yLabel string
	logX, logY     bool
	// categories names the places 0, 1, ... of an axis that is not numeric.
	categories        []string
	tradeOff, scatter bool
	curves            []curve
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
	c := chart{yLabel: r.Measures[measure], xLabel: r.Figure.X, tradeOff: v.x < 0, scatter: v.scatter}
	c.logX, c.logY = r.Figure.LogX && v.x == r.views[0].x, r.Figure.LogY && figure
	if !c.tradeOff {
		k := r.keys[v.x]
		if c.xLabel, c.logX = k.label(), c.logX || k.log; !k.Numeric {
			c.logX, c.categories = false, k.Values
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
			marks[i].joined = c.categories == nil && !c.scatter && (!c.tradeOff || m.y.mean > best)
			best = max(best, m.y.mean)
		}
		c.curves = append(c.curves, curve{s.name, marks})
	}
	return c
}

func (r *Report) mark(v view, p *point, measure int) mark {
	m := mark{y: p.measures[measure], point: p.number}
	if v.x < 0 {
		m.x = p.measures[r.headline]
	} else {
		m.x.add(r.keys[v.x].place(r.keys[v.x].at(p.number)))
	}
	if !v.scatter { // Thousands of tips would swell the page.
		m.tip = fmt.Sprintf("%s\n%s\nruns %s", m.y, describe(r.keys, p.number), r.runsOf(p.number))
	}
	return m
}

func (r *Report) runsOf(point int64) string {
	if r.Replicates == 1 {
		return strconv.FormatInt(point, 10)
	}
	return fmt.Sprintf("%d–%d", point*r.Replicates, (point+1)*r.Replicates-1)
}

// hasBars leaves the intervals off the points behind a frontier, where they would hide it.
func (c chart) hasBars(m mark) bool { return !c.scatter && (!c.tradeOff || m.joined) }

func (c chart) legend() (entries []entry) {
	for i, curve := range c.curves {
		entries = append(entries, entry{curve.name, palette[i]})
	}
	return entries
}

func (c chart) isEmpty() bool {
	return !slices.ContainsFunc(c.curves, func(c curve) bool { return len(c.marks) > 0 })
}
