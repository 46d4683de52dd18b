package server

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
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
}

// status needs the lock.
func (s *simulation) status(as role) *status {
	r, branch := s.record.Load(), s.tl.Branch()
	out := &status{
		Model: r.Model, Step: s.tl.Current(), Hash: hex.EncodeToString(binary.BigEndian.AppendUint64(nil, s.tl.Hash())), Metrics: s.readMetrics(),
		ID: s.id, Branch: branch.Name, LastStep: branch.End, Role: as.String(), Warnings: s.tl.Warnings(),
	}
	if warner, ok := s.tl.World().(sim.Warner); ok {
		out.Warnings = append(out.Warnings, warner.Warnings()...)
	}
	if s.whyPause != "" {
		out.Warnings = append(out.Warnings, s.whyPause)
	}
	if s.player != nil {
		out.StepsPerSecond = s.player.stepsPerSecond
	}
	return out
}

func (s *simulation) readMetrics() metricMap {
	s.metrics = s.metrics[:0]
	s.tl.World().Metrics(&s.metrics)
	return metricMap(slices.Clone(s.metrics))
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
	return append(appendString(append(b, `,"role":`...), st.Role), '}')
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

func (s *Server) getStatus(c *call, _ *none) (out *status, err error) {
	err = c.sim.with(c.r.Context(), func(*timeline.Timeline) error {
		out = c.sim.status(c.role)
		return nil
	})
	return out, err
}

func (s *Server) getMetrics(c *call, _ *none) (*metricMap, error) {
	var out metricMap
	err := c.sim.with(c.r.Context(), func(*timeline.Timeline) error {
		out = c.sim.readMetrics()
		return nil
	})
	return &out, err
}

type branchList struct {
	Branches []timeline.Branch `json:"branches" nullable:"false"`
}

func (s *Server) listBranches(c *call, _ *none) (*branchList, error) {
	var out branchList
	err := c.sim.with(c.r.Context(), func(tl *timeline.Timeline) error {
		out.Branches = tl.Branches()
		return nil
	})
	return &out, err
}

type summary struct {
	ID             string    `json:"id"`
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

// listSimulations wakes none of them, and waits for none.
func (s *Server) listSimulations(c *call, _ *none) (*simulationList, error) {
	out := &simulationList{Simulations: []summary{}}
	for _, hosted := range c.tenant.list() {
		if r := hosted.record.Load(); r.Model != "" { // Otherwise it is still being made.
			out.Simulations = append(out.Simulations,
				summary{hosted.id, r.Model, hosted.seenStep.Load(), r.Created, r.StepsPerSecond, hosted.awake.Load(), r.Ended})
		}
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
