package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/plotter"

	"github.com/retick/retick/rng"
)

const (
	// The best runs are a tenth of the samples, within these bounds, and never over half of them.
	leastBest, mostBest = 10, 100
	// leastToJudge is the fewest best runs whose spread says anything.
	leastToJudge = 8
	// narrowed is the spread of a key among the best runs, as a share of its spread among all, under which
	// the data tell its value. Ten runs that are picked blindly fall under it about once in fifty studies.
	narrowed = 0.6

	drawnRuns, maxTried = 12, 2000
)

// Target is the data that runs are measured against.
type Target struct {
	// Steps has an entry for each row of the data, and Moments holds them in order, each once.
	Steps, Moments []int64
	Metrics        []string
	// Values has a column for each metric, with NaN for an empty cell.
	Values [][]float64
}

// unit numbers the independent draw that a run belongs to. Only the best run of each counts, since
// runs that share a sample would make any of its keys look narrowed down.
func (r *Report) unit(run int64) int64 {
	if r.Design.Keys == nil {
		return run / r.Replicates
	}
	return run / r.Replicates / r.combinations() / r.Design.Block
}

func (r *Report) addFit(t Trace) {
	if !(t.Distance < math.Inf(1)) {
		r.unmeasured++
		return
	}
	better := func(a, b Trace) int { // A key that changes nothing makes ties, which must not all go to its first value.
		lot := func(t Trace) uint64 { return rng.NewKey(t.Run).For("tie").Stream().Uint64() }
		return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(lot(a), lot(b)))
	}
	if i := slices.IndexFunc(r.best, func(b Trace) bool { return r.unit(b.Run) == r.unit(t.Run) }); i >= 0 {
		if better(r.best[i], t) < 0 {
			return
		}
		r.best = slices.Delete(r.best, i, i+1)
	}
	units := int(r.unit(r.pointCount() * r.Replicates))
	at, _ := slices.BinarySearchFunc(r.best, t, better)
	r.best = slices.Insert(r.best, at, Trace{Run: t.Run, Fit: t.Fit, Distance: t.Distance})
	r.best = r.best[:min(len(r.best), max(units/10, leastBest), mostBest, (units+1)/2)]
}

// fitPanels draws the best runs over the data.
func (r *Report) fitPanels() (panels []panel) {
	const mostPoints = 400
	if r.best == nil {
		return nil
	}
	t, others := r.Target, r.best[1:min(len(r.best), drawnRuns)]
	for metric, name := range t.Metrics[:min(len(t.Metrics), maxCharts)] {
		s := &sketch{xLabel: "step", yLabel: name, entries: []entry{{"data", palette[6]}, {fmt.Sprint("the best run, ", r.best[0].Run), palette[1]}}}
		line := func(run Trace) (points []plotter.XY) {
			for row := 0; row < len(t.Moments) && (row+1)*len(t.Metrics) <= len(run.Fit); row += 1 + len(t.Moments)/mostPoints {
				points = append(points, plotter.XY{X: float64(t.Moments[row]), Y: run.Fit[row*len(t.Metrics)+metric]})
			}
			return points
		}
		for _, run := range others {
			s.add(lineShape, faint(palette[0], 110), 0.7, line(run)...)
		}
		if len(others) > 0 {
			s.entries = append(s.entries, entry{fmt.Sprintf("the next %d", len(others)), palette[0]})
		}
		s.add(lineShape, palette[1], 1.8, line(r.best[0])...)
		var data []plotter.XY
		for row := 0; row < len(t.Steps); row += 1 + len(t.Steps)/mostPoints {
			data = append(data, plotter.XY{X: float64(t.Steps[row]), Y: t.Values[metric][row]})
		}
		s.add(dotsShape, palette[6], 1.6, data...)
		panels = append(panels, s)
	}
	return panels
}

// spread is where a key's values lie among the best runs, and among all that were tried. Both are in order.
// For a key that is no number they are indices of its Values.
type spread struct {
	key
	best, tried []float64
}

func (r *Report) spreads() (spreads []spread) {
	if r.best == nil {
		return nil
	}
	for _, k := range r.keys {
		s := spread{key: k}
		for _, t := range r.best {
			s.best = append(s.best, k.place(k.at(t.Run/r.Replicates)))
		}
		for i := range min(r.Design.Rows, maxTried) {
			if k.sampled {
				s.tried = append(s.tried, k.place(k.at(i*r.Design.Rows/min(r.Design.Rows, maxTried)*r.combinations())))
			}
		}
		for _, value := range k.Values {
			if !k.sampled {
				s.tried = append(s.tried, k.place(value))
			}
		}
		slices.Sort(s.best)
		if slices.Sort(s.tried); s.tried[0] < s.tried[len(s.tried)-1] && !k.Seed {
			spreads = append(spreads, s)
		}
	}
	return spreads
}

// place returns where a value lies on the key's axis.
func (k key) place(value string) float64 {
	if !k.Numeric {
		return float64(slices.Index(k.Values, value))
	}
	x, _ := strconv.ParseFloat(value, 64) // The value is canonical.
	return x
}

// rank returns the share of the tried values that lie below x, with those equal to it counting half.
func (s spread) rank(x float64) float64 {
	below, _ := slices.BinarySearch(s.tried, x)
	through, _ := slices.BinarySearch(s.tried, math.Nextafter(x, math.Inf(1)))
	return float64(below+through) / float64(2*len(s.tried))
}

// width is the mean difference between two of the values: in rank, or for words in whether they are the same.
func (s spread) width(values []float64, pairs int) (sum float64) {
	for i, x := range values { // They are in order, so each is the greater in i pairs.
		if below, _ := slices.BinarySearch(values, x); s.Numeric {
			sum += float64(s.rank(x) * float64(2*i-len(values)+1))
		} else {
			sum += float64(below)
		}
	}
	return sum / float64(pairs)
}

// verdict says what the data make of the key, and whether that is what the user hoped for.
func (s spread) verdict() (words string, told bool) {
	n, all := len(s.best), len(s.tried)
	if n < leastToJudge {
		return "there are too few runs to tell the value of " + s.Name + "; raise samples, or list more values", false
	}
	if s.width(s.best, n*(n-1)) >= narrowed*s.width(s.tried, all*all) {
		return "the data cannot tell the value of " + s.Name + ": the best runs have it all over the range that was tried", false
	}
	if middle := s.rank(quantile(s.best, 0.5)); s.Numeric && math.Abs(middle-0.5) > 0.5-0.6*float64(n)/float64(all) && s.sampled {
		return "the best runs have " + s.Name + " at an end of its range, so the value may lie beyond; widen the range", false
	}
	return "the data narrow it down", true
}

func (s spread) word(x float64) string {
	if !s.Numeric {
		return s.Values[int(x)]
	}
	return strconv.FormatFloat(x, 'g', 4, 64)
}

func (r *Report) spreadCaption() []string {
	caption := []string{fmt.Sprintf("The best %d runs, no two of them from one sample or combination, have distances up to %.3g.", len(r.best), r.best[len(r.best)-1].Distance),
		"Keys that make up for each other look undetermined."}
	if !slices.ContainsFunc(r.keys, func(k key) bool { return k.Seed && k.sampled }) {
		caption = append(caption, "The runs share their seeds, so this spread leaves out most of what chance does; give seed a range to take that in.")
	}
	return caption
}

func (r *Report) spreadTable() grid {
	g := grid{Header: []string{"key", "in the best run", "median of the best", "middle 90% of the best", "tried", "verdict"}}
	for _, s := range r.spreads() {
		verdict, _ := s.verdict()
		row := []string{s.Name, s.at(r.best[0].Run / r.Replicates), "–", "–", fmt.Sprint(len(s.Values), " values"), verdict}
		if s.Numeric {
			row[1], row[2] = s.word(s.place(row[1])), s.word(quantile(s.best, 0.5))
			row[3] = s.word(quantile(s.best, 0.05)) + " to " + s.word(quantile(s.best, 0.95))
			row[4] = s.word(s.tried[0]) + " to " + s.word(s.tried[len(s.tried)-1])
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

// spreadPanels draws, for each key, a histogram of the best runs over one of all.
func (r *Report) spreadPanels() (panels []panel) {
	for _, s := range r.spreads() {
		sk := &sketch{xLabel: s.label(), yLabel: "share of the runs", logX: s.log,
			entries: []entry{{"all runs", faint(palette[7], 90)}, {fmt.Sprintf("the best %d", len(s.best)), faint(palette[0], 190)}}}
		edges := s.edges()
		if !s.Numeric {
			sk.columns = s.Values
		}
		for side, values := range [][]float64{s.tried, s.best} {
			for _, bin := range edges {
				from, _ := slices.BinarySearch(values, bin[0])
				to, _ := slices.BinarySearch(values, bin[1])
				sk.box(sk.entries[side].ink, bin[0], bin[1], 0, float64(to-from)/float64(len(values)))
			}
		}
		panels = append(panels, sk)
	}
	return panels
}

// edges returns a histogram's bins: one for each value if they are few.
func (s spread) edges() (bins [][2]float64) {
	const count = 16
	values := slices.Compact(slices.Clone(s.tried))
	if len(values) <= 2*count && !s.log {
		gap := math.Inf(1)
		for i, v := range values[1:] {
			gap = min(gap, v-values[i])
		}
		for _, v := range values {
			bins = append(bins, [2]float64{v - gap/2.5, v + gap/2.5})
		}
		return bins
	}
	low, high := min(values[0], s.best[0]), math.Nextafter(max(values[len(values)-1], s.best[len(s.best)-1]), math.Inf(1))
	edge := func(i int) float64 {
		switch {
		case i == count:
			return high
		case s.log:
			return low * math.Pow(high/low, float64(i)/count)
		}
		return low + (high-low)*float64(i)/count
	}
	for i := range count {
		bins = append(bins, [2]float64{edge(i), edge(i + 1)})
	}
	return bins
}

func (r *Report) fitNotes() (notes []string) {
	if r.unmeasured > 0 {
		notes = append(notes, fmt.Sprintf("%d runs have no distance, since a metric of the target was not a finite number in them", r.unmeasured))
	}
	for _, s := range r.spreads() {
		if verdict, told := s.verdict(); !told {
			notes = append(notes, verdict)
		}
	}
	return notes
}
