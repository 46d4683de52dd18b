package sweep

import (
	"fmt"
	"slices"

	"github.com/retick/retick/sim"
)

// batch turns results into the columns of the table: run, sample, the swept keys, replicate, the seeds,
// step, hash, the measures, warnings, error and build. Its results all have the same cells.
type batch struct {
	study   *Study
	swept   []*Key
	rowRuns int64
	columns []sim.Column
	// measures holds each measure's column, and slots that of each cell of the present results.
	measures map[string]int
	slots    []int
	rows     int
}

func newBatch(s *Study, measures []Cell) *batch {
	b := &batch{study: s, swept: s.sweptKeys(), rowRuns: s.combinations() * s.Replicates, measures: map[string]int{}}
	add := func(name string, kind sim.ColumnType) {
		b.columns = append(b.columns, sim.Column{Name: name, Type: kind})
	}
	if add("run", sim.IntColumn); s.Design != "" {
		add(sampleColumn, sim.IntColumn)
	}
	for _, k := range b.swept {
		add(k.Name, k.kind)
	}
	add("replicate", sim.IntColumn)
	for _, seed := range s.Seeds {
		add(seed.Name, sim.IntColumn)
	}
	add(stepColumn, sim.IntColumn)
	add("hash", sim.TextColumn)
	for _, m := range measures {
		b.measures[m.Name] = len(b.columns)
		add(m.Name, m.Type)
	}
	for _, name := range []string{"warnings", "error", "build"} {
		add(name, sim.TextColumn)
	}
	return b
}

// fits reports whether a result has the cells of those in the batch.
func (b *batch) fits(r Result) bool {
	return b.rows == 0 || slices.EqualFunc(b.slots, r.Cells, func(slot int, c Cell) bool { return b.columns[slot].Name == c.Name })
}

func (b *batch) add(r Result) {
	if b.rows == 0 {
		for _, c := range r.Cells {
			b.slots = append(b.slots, b.measures[c.Name])
		}
	}
	b.rows++
	at := 0
	next := func(c Cell) { b.put(at, &c); at++ }
	if next(Cell{Int: r.Run}); b.study.Design != "" {
		next(Cell{Int: r.Run / b.rowRuns})
	}
	for _, k := range b.swept {
		next(k.cell(r.Run))
	}
	replicate := r.Run % b.study.Replicates
	next(Cell{Int: replicate})
	for _, seed := range b.study.Seeds {
		next(Cell{Int: seed.First + replicate})
	}
	next(Cell{Int: r.Step})
	hash := ""
	if r.Error == "" {
		hash = fmt.Sprintf("%016x", r.Hash)
	}
	next(Cell{Type: sim.TextColumn, Text: hash})
	for i, slot := range b.slots {
		b.put(slot, &r.Cells[i])
	}
	at += len(b.measures)
	for _, text := range [...]string{r.Warnings, r.Error, r.Build} {
		next(Cell{Type: sim.TextColumn, Text: text})
	}
}

func (b *batch) put(at int, cell *Cell) {
	switch c := &b.columns[at]; {
	case len(c.Floats)+len(c.Ints)+len(c.Texts) == b.rows: // A model gave one name twice.
	case c.Type == sim.IntColumn:
		c.Ints = append(c.Ints, cell.Int)
	case c.Type == sim.FloatColumn:
		c.Floats = append(c.Floats, cell.Float)
	default:
		c.Texts = append(c.Texts, cell.String())
	}
}

func (b *batch) reset() {
	b.rows, b.slots = 0, b.slots[:0]
	for i := range b.columns {
		c := &b.columns[i]
		c.Floats, c.Ints, c.Texts = c.Floats[:0], c.Ints[:0], c.Texts[:0]
	}
}

// measuresOf returns the cells that any result has, in order of first appearance. Where runs disagree
// on a type, an int gives way to a float and both to text.
func measuresOf(x *index) []Cell {
	rank := map[sim.ColumnType]int{sim.FloatColumn: 1, sim.TextColumn: 2}
	var measures []Cell
	at, seen := map[string]int{}, make([]bool, len(x.sources))
	for _, e := range x.entries {
		if seen[e.source] {
			continue
		}
		seen[e.source] = true
		for _, c := range x.sources[e.source].layout.Cells {
			if i, known := at[c.Name]; !known {
				at[c.Name], measures = len(measures), append(measures, c)
			} else if rank[c.Type] > rank[measures[i].Type] {
				measures[i].Type = c.Type
			}
		}
	}
	return measures
}
