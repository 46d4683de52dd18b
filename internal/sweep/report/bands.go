package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/retick/retick/rng"
)

// A band is drawn from at most that many runs, at that many steps.
const maxBandRuns, maxBandSteps = 200, 256

// Trace is what a run's metrics were on its way. A failed run has none.
type Trace struct {
	Run int64
	// Series has a row of the outline's Series for each kept step. End holds their last values, if the model ended.
	Series, End []float64
	// Fit has a row of the target's Metrics for each of its Moments.
	Fit      []float64
	Distance float64
}

// AddTrace takes a run's trace, and keeps its memory.
func (r *Report) AddTrace(t Trace) {
	if t.Series != nil {
		r.bands.add(t, r.bands.of(t.Run/r.Replicates), len(r.Series))
	}
	if t.Fit != nil {
		r.addFit(t)
	}
}

// bands keeps a fair sample of each group's runs, at every stride-th row of their series.
type bands struct {
	grouping
	runs   [maxSeries][]Trace
	seen   [maxSeries]int
	stride int
	draws  *rng.Stream
}

func (b *bands) add(t Trace, group, width int) {
	if group < 0 {
		return
	}
	for len(t.Series)/width > b.stride*maxBandSteps {
		b.stride *= 2
		for _, runs := range b.runs {
			for i := range runs {
				runs[i].Series = everyNth(runs[i].Series, 2, width)
			}
		}
	}
	b.seen[group]++
	t = Trace{Series: everyNth(t.Series, b.stride, width), End: t.End}
	if len(b.runs[group]) < maxBandRuns {
		b.runs[group] = append(b.runs[group], t)
	} else if at := b.draws.IntN(b.seen[group]); at < maxBandRuns {
		b.runs[group][at] = t
	}
}

func everyNth(rows []float64, n, width int) (kept []float64) {
	for at := 0; at+width <= len(rows); at += n * width {
		kept = append(kept, rows[at:at+width]...)
	}
	return kept
}

func (r *Report) bandCaption() []string {
	caption := []string{"A line is the median of the runs, and its band holds the middle 90% of them."}
	if slices.ContainsFunc(slices.Concat(r.bands.runs[:]...), func(t Trace) bool { return t.End != nil }) {
		caption = append(caption, "A run that has ended counts with its last values.")
	}
	if slices.Max(r.bands.seen[:]) > maxBandRuns {
		caption = append(caption, fmt.Sprintf("Each band is drawn from a sample of %d runs; series.parquet has them all.", maxBandRuns))
	}
	return append(caption, r.bands.caption...)
}

func (r *Report) bandPanels() (panels []panel) {
	b, width, rows := &r.bands, len(r.Series), 0
	for _, t := range slices.Concat(b.runs[:]...) {
		rows = max(rows, len(t.Series)/width)
	}
	for metric, name := range r.Series {
		s := &sketch{xLabel: "step", yLabel: name}
		for group, label := range b.names {
			var low, middle, high []plotter.XY
			for row := range rows {
				if values := valuesAt(b.runs[group], row*width+metric, metric); len(values) > 0 {
					step := float64(int64(row*b.stride) * r.SeriesEvery)
					low, high = append(low, plotter.XY{X: step, Y: quantile(values, 0.05)}), append(high, plotter.XY{X: step, Y: quantile(values, 0.95)})
					middle = append(middle, plotter.XY{X: step, Y: quantile(values, 0.5)})
				}
			}
			slices.Reverse(high)
			s.add(areaShape, faint(palette[group], 45), 0, append(low, high...)...)
			s.add(lineShape, palette[group], 1.4, middle...)
			s.entries = append(s.entries, entry{label, palette[group]})
		}
		panels = append(panels, s)
	}
	return panels
}

// valuesAt returns, in order, the finite values that runs have at a place of their series.
func valuesAt(runs []Trace, at, metric int) (values []float64) {
	for _, t := range runs {
		if at < len(t.Series) {
			values = append(values, t.Series[at])
		} else if t.End != nil {
			values = append(values, t.End[metric])
		}
	}
	values = slices.DeleteFunc(values, func(v float64) bool { return !(math.Abs(v) < 1/tiny) })
	slices.Sort(values)
	return values
}
