package sim

import (
	"encoding/json"
	"strconv"
)

// Metric is one named number.
type Metric struct {
	Name  string
	Value float64
	// IsCount marks a whole number, which Count holds exactly.
	IsCount bool
	Count   int64
}

// String returns the value as text that reads back exactly.
func (m Metric) String() string {
	if m.IsCount {
		return strconv.FormatInt(m.Count, 10)
	}
	return strconv.FormatFloat(m.Value, 'g', -1, 64)
}

// Metrics is a world's numbers at one step, in the model's order. Cut it to length 0 to use it again.
type Metrics []Metric

// Float adds a measurement.
func (m *Metrics) Float(name string, value float64) {
	*m = append(*m, Metric{Name: name, Value: value})
}

// Count adds a whole number.
func (m *Metrics) Count(name string, count int64) {
	*m = append(*m, Metric{Name: name, Value: float64(count), IsCount: true, Count: count})
}

// Get returns the metric of that name.
func (m Metrics) Get(name string) (Metric, bool) {
	for _, metric := range m {
		if metric.Name == name {
			return metric, true
		}
	}
	return Metric{}, false
}

// MarshalJSON writes one flat object, in order. A value that is not finite becomes null.
func (m Metrics) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, metric := range m {
		name, err := json.Marshal(metric.Name)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		value := "null"
		if finite(metric.Value) {
			value = metric.String()
		}
		out = append(append(append(out, name...), ':'), value...)
	}
	return append(out, '}'), nil
}
