package report

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/retick/retick/internal/sweep/design"
)

// Ranking is how much each key matters to a measure.
type Ranking struct {
	// Where words the values of the lists, if there are any.
	Measure, Where string
	Keys           []string
	Indices        []design.Index
}

// AddRanking takes a measure's indices.
func (r *Report) AddRanking(ranking Ranking) {
	if len(r.rankings) < 10*maxCharts || slices.Contains(r.Figure.Y, ranking.Measure) && len(r.rankings) < 20*maxCharts {
		r.rankings = append(r.rankings, ranking)
	}
}

// ranked returns the rankings of the first so many measures, in their order.
func (r *Report) ranked(measures int) (rankings []Ranking) {
	for _, measure := range r.Measures[:measures] {
		for _, ranking := range r.rankings {
			if ranking.Measure == measure && len(rankings) < maxCharts {
				rankings = append(rankings, ranking)
			}
		}
	}
	return rankings
}

// order returns the keys' places, with the one that matters most first.
func (k Ranking) order() []int {
	order := make([]int, len(k.Keys))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(k.Indices[b].Total.Value, k.Indices[a].Total.Value) })
	return order
}

func (k Ranking) title() string {
	if k.Where == "" {
		return k.Measure
	}
	return k.Measure + " (" + k.Where + ")"
}

func rankingPanels(rankings []Ranking) (panels []panel) {
	total, first := palette[0], palette[4]
	for _, k := range rankings {
		s := &sketch{title: k.Measure, xLabel: cmp.Or(k.Where, "share of the variance"), entries: []entry{{"in all (st)", total}, {"by itself (s1)", first}}}
		for _, i := range slices.Backward(k.order()) {
			y := float64(len(s.rows))
			s.rows = append(s.rows, k.Keys[i])
			for side, e := range []design.Estimate{k.Indices[i].Total, k.Indices[i].First} {
				middle := y + 0.18 - float64(0.36*float64(side))
				s.box(s.entries[side].ink, 0, e.Value, middle-0.17, middle+0.17)
				s.add(lineShape, palette[6], 0.8, plotter.XY{X: e.Low, Y: middle}, plotter.XY{X: e.High, Y: middle})
			}
		}
		panels = append(panels, s)
	}
	return panels
}

func rankingTable(rankings []Ranking) grid {
	g := grid{Header: []string{"metric", "rank", "key", "in all (st)", "by itself (s1)"}}
	word := func(e design.Estimate) string { return fmt.Sprintf("%.3f (%.3f to %.3f)", e.Value, e.Low, e.High) }
	for _, k := range rankings {
		for rank, i := range k.order() {
			g.Rows = append(g.Rows, []string{k.title(), fmt.Sprint(rank + 1), k.Keys[i], word(k.Indices[i].Total), word(k.Indices[i].First)})
		}
	}
	return g
}
