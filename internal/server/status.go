package server

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/retick/retick/internal/hosting"
	"github.com/retick/retick/sim"
)

// status starts with the fields that the command line prints with --json.
type status struct {
	Model          string    `json:"model"`
	Step           int64     `json:"step"`
	Hash           string    `json:"hash" doc:"Of the whole state, as 16 hex digits."`
	Metrics        metricMap `json:"metrics"`
	Warnings       []string  `json:"warnings" nullable:"false"`
	ID             string    `json:"id"`
	Branch         string    `json:"branch"`
	LastStep       int64     `json:"last_step" doc:"How far the branch has been run."`
	StepsPerSecond float64   `json:"steps_per_second" doc:"0 unless it is playing."`
	Role           string    `json:"role" enum:"watch,steer,owner" doc:"What the caller may do."`
	Name           string    `json:"name,omitempty"`
	Done           bool      `json:"done,omitempty" doc:"The model has come to its end, and runs no further."`
}

// statusOf turns the result of a call into its answer.
func (c *call) statusOf(st *hosting.Status, err error) (*status, error) {
	if err != nil {
		return nil, err
	}
	return &status{
		Model: st.Model, Step: st.Step, Hash: hex.EncodeToString(binary.BigEndian.AppendUint64(nil, st.Hash)),
		Metrics: metricMap(st.Metrics), Warnings: st.Warnings, ID: st.ID, Branch: st.Branch.Name, LastStep: st.Branch.End,
		StepsPerSecond: st.StepsPerSecond, Role: c.role.String(), Name: st.Name, Done: st.Done,
	}, nil
}

// appendJSON spares the answer to every step the cost of reflection. A test holds it to the tags.
func (st *status) appendJSON(b []byte) []byte {
	b = appendString(append(b, `{"model":`...), st.Model)
	b = strconv.AppendInt(append(b, `,"step":`...), st.Step, 10)
	b = appendString(append(b, `,"hash":`...), st.Hash)
	b = append(st.Metrics.appendJSON(append(b, `,"metrics":`...)), `,"warnings":[`...)
	for i, warning := range st.Warnings {
		b = appendString(appendComma(b, i), warning)
	}
	b = appendString(append(b, `],"id":`...), st.ID)
	b = appendString(append(b, `,"branch":`...), st.Branch)
	b = strconv.AppendInt(append(b, `,"last_step":`...), st.LastStep, 10)
	b = appendNumber(append(b, `,"steps_per_second":`...), st.StepsPerSecond)
	if b = appendString(append(b, `,"role":`...), st.Role); st.Name != "" {
		b = appendString(append(b, `,"name":`...), st.Name)
	}
	if st.Done {
		b = append(b, `,"done":true`...)
	}
	return append(b, '}')
}

// metricMap is one flat object, in the model's order.
type metricMap []sim.Metric

func (m metricMap) appendJSON(b []byte) []byte {
	b = append(b, '{')
	for i, metric := range m {
		if b = append(appendString(appendComma(b, i), metric.Name), ':'); metric.IsCount {
			b = strconv.AppendInt(b, metric.Count, 10)
		} else {
			b = appendNumber(b, metric.Value)
		}
	}
	return append(b, '}')
}

func (metricMap) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Type: huma.TypeObject, Description: "The model's metrics by name. One that is not finite is null.",
		AdditionalProperties: &huma.Schema{Type: huma.TypeNumber, Nullable: true},
	}
}

func (s *Server) getStatus(c *call, _ *none) (*status, error) { return c.statusOf(c.sim.Status(c)) }

func (s *Server) getMetrics(c *call, _ *none) (*metricMap, error) {
	st, err := c.sim.Status(c)
	if err != nil {
		return nil, err
	}
	return (*metricMap)(&st.Metrics), nil
}

type summary struct {
	ID             string    `json:"id"`
	Name           string    `json:"name,omitempty"`
	Model          string    `json:"model"`
	Step           int64     `json:"step" doc:"After a crash this may lag, until the simulation is next used."`
	Created        time.Time `json:"created"`
	StepsPerSecond float64   `json:"steps_per_second"`
	InMemory       bool      `json:"in_memory"`
	Ended          string    `json:"ended,omitempty" doc:"Why it can no longer run."`
}

type simulationList struct {
	Simulations []summary `json:"simulations" nullable:"false"`
}

func (s *Server) listSimulations(c *call, _ *none) (*simulationList, error) {
	out := &simulationList{Simulations: []summary{}}
	for _, each := range c.tenant.Summaries() {
		out.Simulations = append(out.Simulations, summary(each))
	}
	return out, nil
}

type modelList struct {
	Models []sim.Description `json:"models" nullable:"false"`
}

func (s *Server) listModels(*call, *none) (*modelList, error) {
	out := &modelList{Models: []sim.Description{}}
	for _, m := range s.options.Models {
		out.Models = append(out.Models, m.Describe())
	}
	return out, nil
}
