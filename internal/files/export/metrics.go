package export

import (
	"fmt"

	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/sim"
)

// MetricsLogger writes a CSV row of metrics for each step. A nil MetricsLogger writes nothing.
type MetricsLogger struct {
	writer  table.FileWriter
	metrics sim.Metrics
	row     sim.Rows
	width   int
}

// NewMetricsLogger creates the file. It returns nil if the path is empty.
func NewMetricsLogger(path string, force bool) (*MetricsLogger, error) {
	if path == "" {
		return nil, nil
	}
	w, err := table.Create(path, table.CSV, force)
	if err != nil {
		return nil, err
	}
	return &MetricsLogger{writer: w}, nil
}

// Log writes the row of one step.
func (l *MetricsLogger) Log(step int64, w sim.World) error {
	if l == nil {
		return nil
	}
	l.metrics = l.metrics[:0]
	w.Metrics(&l.metrics)
	l.row.Reset()
	l.row.Ints("step", 1)[0] = step
	for _, m := range l.metrics {
		if m.IsCount {
			copy(l.row.Ints(m.Name, 1), []int64{m.Count})
		} else {
			copy(l.row.Floats(m.Name, 1), []float64{m.Value})
		}
	}
	if l.width != 0 && l.width != len(l.row.Columns) {
		return fmt.Errorf("the model gave other metrics at step %d than before; it must give the same at every step", step)
	}
	l.width = len(l.row.Columns)
	return l.writer.Write(step, l.row.Columns)
}

// Close finishes the file, or leaves an earlier one as it was if there is no row.
func (l *MetricsLogger) Close() error {
	if l == nil {
		return nil
	}
	if l.width == 0 {
		return l.writer.Discard()
	}
	return l.writer.Close()
}
