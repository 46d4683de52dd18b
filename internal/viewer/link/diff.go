package link

import (
	"context"
	"fmt"
	"iter"
	"strconv"
	"time"

	"github.com/retick/retick/timeline"
)

// maxCompared bounds the differences that a session remembers.
const maxCompared = 64

// comparing is a comparison that is under way. It runs as a coroutine, one slice for each question,
// so that the timeline is free in between. A session makes one at a time.
type comparing struct {
	DiffRequest
	asked, deadline time.Time
	resume          func() (struct{}, bool)
	stop            func()
	result          timeline.Comparison
	err             error
}

// compared is the difference of two branches, as far as both had run.
type compared struct {
	Difference
	to int64
}

func (s *Session) diff(_ context.Context, r DiffRequest) (Answer, error) {
	a, err := s.branch(r.A)
	if err != nil {
		return Answer{}, err
	}
	b, err := s.branch(r.B)
	if err != nil {
		return Answer{}, err
	}
	if known, ok := s.compared[r]; ok && (known.to == min(a.End, b.End) || known.final()) {
		return inJSON(known.Difference, nil)
	}
	if s.comparing == nil {
		if err := s.startComparing(r); err != nil {
			return Answer{}, err
		}
	}
	// Another page's comparison is finished first, or neither might ever be.
	c := s.comparing
	c.asked, c.deadline = time.Now(), time.Now().Add(slice)
	s.comparing = nil // A panic in the model ends it too.
	if _, paused := c.resume(); paused {
		s.comparing = c
		return inJSON(Difference{Pending: true}, nil)
	}
	d := differenceOf(c.result, c.DiffRequest)
	if c.err == nil {
		if s.compared == nil || len(s.compared) >= maxCompared {
			s.compared = map[DiffRequest]compared{}
		}
		s.compared[c.DiffRequest] = compared{d, c.result.To}
	}
	if c.DiffRequest != r {
		return inJSON(Difference{Pending: true}, nil)
	}
	return inJSON(d, c.err)
}

// final reports whether later steps could add nothing.
func (d Difference) final() bool { return d.Agent >= 0 || d.Effect != nil && d.Effect.Agent >= 0 }

func (s *Session) startComparing(r DiffRequest) error {
	if err := s.cursors.closeScan(); err != nil {
		return err
	}
	c := &comparing{DiffRequest: r}
	c.resume, c.stop = iter.Pull(func(yield func(struct{}) bool) {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		c.result, c.err = s.timeline.DiffBranches(ctx, r.A, r.B, func() {
			if ctx.Err() == nil && time.Now().After(c.deadline) && !yield(struct{}{}) {
				cancel()
			}
		})
	})
	s.comparing = c
	return nil
}

func (s *Session) stopComparing() {
	if s.comparing != nil {
		s.comparing.stop()
		s.comparing = nil
	}
}

func differenceOf(c timeline.Comparison, r DiffRequest) Difference {
	d := Difference{Equal: c.Equal, Change: Change{Step: c.Step, Agent: -1}}
	if len(c.Fields) > 0 && c.FieldsStep == c.Step {
		d.Change = changeOf(c.Fields[0], c.Step, r)
	} else if !c.Equal {
		d.Warnings = c.Warnings
	}
	if c.Effect != nil {
		d.Effect = new(changeOf(*c.Effect, c.EffectStep, r))
	}
	return d
}

func changeOf(f timeline.FieldDifference, step int64, r DiffRequest) Change {
	change := Change{Step: step, Field: f.Field, Agent: f.Agent, A: fmt.Sprint(f.A), B: fmt.Sprint(f.B), Cell: f.Cell}
	a, isFloat := f.A.(float64)
	b, _ := f.B.(float64)
	// The text has only as many digits as it takes to tell the two apart.
	for digits := 16; isFloat && digits >= 5 && rounded(a, digits) != rounded(b, digits); digits-- {
		f.A, f.B = rounded(a, digits), rounded(b, digits)
	}
	change.Text = f.Describe(r.A, r.B)
	return change
}

func rounded(v float64, digits int) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64) // It reads what it wrote.
	return v
}
