package sweep

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/sweep/report"
	"github.com/retick/retick/sim"
)

func (s *Study) axis(k *Key) report.Axis {
	a := report.Axis{Name: k.Name, Numeric: k.kind != sim.TextColumn}
	if p, _ := s.model.Describe().Param(k.Name); !k.Own {
		a.Unit, a.Seed = p.Unit, p.Seed
	}
	for _, value := range k.Values {
		a.Values = append(a.Values, k.shown(value))
	}
	return a
}

// axes describes the lists.
func (s *Study) axes() (axes []report.Axis) {
	for _, k := range s.keysWhere((*Key).listed) {
		axes = append(axes, s.axis(k))
	}
	return axes
}

// sampledAxes describes the design's keys.
func (s *Study) sampledAxes() (axes []report.Sampled) {
	for _, k := range s.sampledKeys() {
		axes = append(axes, report.Sampled{
			Axis: s.axis(k), Log: k.Range != nil && k.Range.Log,
			At: func(row int64) string { return k.shown(k.value(row * k.stride)) },
		})
	}
	return axes
}

// outline tells the report what to expect. Where runs came to an end, their last step is a measure too.
func (s *Study) outline(measures []Cell, ended bool) report.Outline {
	o := report.Outline{
		Model: fmt.Sprintf("%s, revision %d", s.Model, s.Revision), Axes: s.axes(), Replicates: s.Replicates,
		Figure: s.figure, Driven: s.Driven, Warnings: s.Warnings,
		Design: report.Design{Keys: s.sampledAxes(), Rows: s.designRows(), Block: s.designRows() / max(s.Samples, 1)},
		Series: s.Series, SeriesEvery: s.SeriesEvery,
	}
	if ended || slices.Contains(s.figure.Y, stepColumn) || s.figure.X == stepColumn {
		o.Measures = append(o.Measures, stepColumn)
	}
	for _, m := range measures {
		switch {
		case m.Name == distanceColumn && s.Target != nil:
			o.Measures = slices.Insert(o.Measures, 0, m.Name)
		case m.Type != sim.TextColumn:
			o.Measures = append(o.Measures, m.Name)
		}
	}
	set := func(key string, value any) { o.Settings = append(o.Settings, [2]string{key, fmt.Sprint(value)}) }
	set("model", s.Model)
	set("replicates", s.Replicates)
	if s.AverageFrom >= 0 {
		set("average_from", s.AverageFrom)
	}
	if s.Design != "" {
		set("design", s.Design)
		set("samples", s.Samples)
	}
	if s.Series != nil {
		set("series", strings.Join(s.Series, ", "))
		set("series_every", s.SeriesEvery)
	}
	if t := s.Target; t != nil {
		o.Target = &report.Target{Steps: t.Steps, Moments: t.moments, Metrics: t.Metrics}
		var scales []string
		for i, column := range t.Values {
			o.Target.Values = append(o.Target.Values, column)
			scales = append(scales, t.Metrics[i]+" in units of "+strconv.FormatFloat(t.scales[i], 'g', 4, 64))
		}
		set("target", fmt.Sprintf("%d rows, with the errors of %s", len(t.Steps), strings.Join(scales, ", ")))
	}
	for i := range s.Keys {
		set(s.Keys[i].Name, &s.Keys[i])
	}
	return o
}

func (s *Study) traceOf(r Result) report.Trace {
	t := report.Trace{Run: r.Run, Series: r.Series, Fit: r.Fit}
	if r.Fit != nil {
		t.Distance = r.number(distanceColumn)
	}
	for _, name := range s.Series {
		if r.Ended {
			t.End = append(t.End, r.number(s.finalName(name)))
		}
	}
	return t
}
