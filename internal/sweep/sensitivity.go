package sweep

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/internal/sweep/design"
	"github.com/retick/retick/internal/sweep/report"
	"github.com/retick/retick/sim"
)

// outputs gathers what a Sobol design's indices are made from. It is nil for any other study.
type outputs struct {
	study    *Study
	measures []string
	// means holds each measure's mean over the replicates of each point, or NaN where one has none.
	means [][]float64
}

func newOutputs(s *Study, measures []string) *outputs {
	if s.Design != sobolDesign {
		return nil
	}
	o := &outputs{study: s, measures: measures}
	for range measures {
		o.means = append(o.means, make([]float64, s.Runs()/s.Replicates))
	}
	return o
}

func (o *outputs) add(r Result) {
	if o == nil {
		return
	}
	for i, name := range o.measures {
		o.means[i][r.Run/o.study.Replicates] += r.number(name) / float64(o.study.Replicates)
	}
}

// remarks groups the measures of which the same must be said.
type remarks struct {
	texts    []string
	measures map[string][]string
}

func (r *remarks) add(text, measure string) {
	if r.measures[text] == nil {
		r.texts = append(r.texts, text)
	}
	if !slices.Contains(r.measures[text], measure) {
		r.measures[text] = append(r.measures[text], measure)
	}
}

// rank writes the indices of each measure, at each combination of the lists. One that has none gets a note, and no row.
func (o *outputs) rank(page *report.Report, out table.Writer) error {
	if o == nil {
		return nil
	}
	s := o.study
	keys, lists, combinations := s.sampledKeys(), s.keysWhere((*Key).listed), s.combinations()
	var names []string
	for _, k := range keys {
		names = append(names, k.Name)
	}
	notes := remarks{measures: map[string][]string{}}
	if err := out.Write(0, indexColumns(lists, 0, report.Ranking{}, 0)); err != nil {
		return err
	}
	y := make([]float64, s.designRows())
	for i, measure := range o.measures {
		for combination := range combinations {
			for row := range y {
				y[row] = o.means[i][int64(row)*combinations+combination]
			}
			run := combination * s.Replicates
			ranking := report.Ranking{Measure: measure, Where: describe(lists, run), Keys: names}
			indices, used, err := design.Indices(y, len(keys))
			where := ""
			if ranking.Indices = indices; lists != nil {
				where = "at " + ranking.Where + ", "
			}
			switch {
			case errors.Is(err, design.ErrConstant):
				notes.add(where+"no sensitivity can be given for what is constant, the same in every run", measure)
				continue
			case err != nil:
				notes.add(where+"no sensitivity can be given where "+err.Error(), measure)
				continue
			case int64(used) < s.Samples:
				notes.add(fmt.Sprintf("%sthe sensitivity leaves out %d of %d samples, in which a run failed or gave no number, and may be biased", where, s.Samples-int64(used), s.Samples), measure)
			}
			page.AddRanking(ranking)
			if err := out.Write(0, indexColumns(lists, run, ranking, used)); err != nil {
				return err
			}
		}
	}
	const mostNotes = 20
	for _, text := range notes.texts[:min(len(notes.texts), mostNotes)] {
		page.Note(text + ": " + strings.Join(notes.measures[text], ", "))
	}
	if len(notes.texts) > mostNotes {
		page.Note("further combinations lack some sensitivities too; the column samples of " + sensitivityFile + " says what each row rests on")
	}
	if len(o.measures) == 0 {
		page.Note("no sensitivity can be given, since no run gave a number")
	}
	return nil
}

// indexColumns returns the rows of one ranking, with a run's values of the lists.
func indexColumns(lists []*Key, run int64, r report.Ranking, used int) []sim.Column {
	var rows sim.Rows
	n := len(r.Indices)
	copy(rows.Texts("metric", n), slices.Repeat([]string{r.Measure}, n))
	copy(rows.Texts("key", n), r.Keys)
	for at, name := range []string{"s1", "st", "s1_low", "s1_high", "st_low", "st_high"} {
		cells := rows.Floats(name, n)
		for i, x := range r.Indices {
			cells[i] = [...]float64{x.First.Value, x.Total.Value, x.First.Low, x.First.High, x.Total.Low, x.Total.High}[at]
		}
	}
	copy(rows.Ints("samples", n), slices.Repeat([]int64{int64(used)}, n))
	for _, k := range lists {
		name, cell := k.Name, k.cell(run)
		if _, taken := rows.Column(name); taken {
			name = "list_" + name
		}
		switch k.kind {
		case sim.IntColumn:
			copy(rows.Ints(name, n), slices.Repeat([]int64{cell.Int}, n))
		case sim.FloatColumn:
			copy(rows.Floats(name, n), slices.Repeat([]float64{cell.Float}, n))
		case sim.TextColumn:
			copy(rows.Texts(name, n), slices.Repeat([]string{cell.Text}, n))
		}
	}
	return rows.Columns
}
