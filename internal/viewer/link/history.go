package link

import (
	"context"
	"maps"
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// maxSamples bounds the points of one chart.
const maxSamples = 400

// samples holds the metrics of the first step and of every stride-th, for the charts. They are taken
// as cursors pass by, so a run that the page has played is never replayed for its charts.
type samples struct {
	shift  int // the stride is 1 << shift, so that a longer run keeps half of them
	names  []string
	values map[Place][]Number // by the branch that first ran the step
	buffer sim.Metrics
}

// widen makes the stride fit a run of that many steps.
func (s *samples) widen(first, steps int64) {
	for steps>>s.shift > maxSamples {
		s.shift++
		maps.DeleteFunc(s.values, func(at Place, _ []Number) bool { return at.Step != first && !s.due(at.Step) })
	}
}

func (s *samples) due(step int64) bool { return step&(1<<s.shift-1) == 0 }

// take keeps the metrics of the step that a cursor is at, if they are wanted.
func (s *samples) take(c *timeline.Timeline) {
	s.widen(c.First(), c.Branch().End-c.First())
	if c.Current() != c.First() && !s.due(c.Current()) {
		return
	}
	at := owner(c.Branches(), placeOf(c))
	if s.values[at] != nil {
		return
	}
	s.buffer = s.buffer[:0]
	c.World().Metrics(&s.buffer)
	if s.values == nil {
		s.values = map[Place][]Number{}
		for _, m := range s.buffer {
			s.names = append(s.names, m.Name)
		}
	}
	s.values[at] = make([]Number, len(s.names))
	for i := range min(len(s.names), len(s.buffer)) {
		s.values[at][i] = Number(s.buffer[i].Value)
	}
}

// owner names a step by the branch that first ran it. Parents come before their children in the list.
func owner(branches []timeline.Branch, at Place) Place {
	for i := len(branches) - 1; i > 0; i-- {
		if b := branches[i]; b.Name == at.Branch && at.Step <= b.Start {
			at.Branch = b.Parent
		}
	}
	return at
}

// history replays for one slice of time to fill gaps, and returns the samples, with null for those still missing.
func (s *Session) history(ctx context.Context, r HistoryRequest) (Answer, error) {
	b, err := s.branch(r.Branch)
	if err != nil {
		return Answer{}, err
	}
	first, branches, deadline := s.timeline.First(), s.timeline.Branches(), time.Now().Add(slice)
	s.samples.widen(first, b.End-first)
	h := History{Steps: []int64{}, Series: []Series{}, Done: true}
	var rows [][]Number
	for step := first; step <= b.End; step = (step>>s.samples.shift + 1) << s.samples.shift {
		at := Place{b.Name, step}
		key := owner(branches, at)
		if s.samples.values[key] == nil && time.Now().Before(deadline) && !s.filming.wanted() && s.comparing == nil {
			if err := s.sample(ctx, at, deadline); err != nil {
				return Answer{}, err
			}
		}
		row := s.samples.values[key]
		h.Steps, rows, h.Done = append(h.Steps, step), append(rows, row), h.Done && row != nil
	}
	for i, name := range s.samples.names {
		series := Series{Name: name, Values: make([]Number, len(rows))}
		for k, row := range rows {
			if series.Values[k] = Number(math.NaN()); row != nil {
				series.Values[k] = row[i]
			}
		}
		h.Series = append(h.Series, series)
	}
	return inJSON(h, nil)
}

func (s *Session) sample(ctx context.Context, at Place, deadline time.Time) error {
	c, err := s.cursors.toScan()
	if err != nil {
		return err
	}
	// A seek that another page's question began is finished first, or neither might ever be.
	begun := Place{c.Branch().Name, min(c.Target(), c.Branch().End)}
	for _, goal := range []Place{begun, at} {
		if arrived, err := c.SeekUntil(ctx, deadline, goal.Branch, goal.Step, nil); !arrived {
			return err
		}
		s.samples.take(c)
	}
	return nil
}
