package binding

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/retick/retick/internal/sweep"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

var studyCalls = map[string]func(*study, request) (any, error){
	"execute": (*study).execute,
	"params":  (*study).params,
	"spawn":   (*study).spawn,
	"result":  (*study).result,
}

// study makes the runs that it is handed, in any process, and returns their results as journal records.
type study struct {
	*sweep.Study
	engine *Engine
}

// newStudy takes a study's JSON as its array.
func (e *Engine) newStudy(r request) (any, error) {
	var args options
	parts, err := r.decode(&args, 1)
	if err != nil {
		return nil, err
	}
	s, err := sweep.Decode(parts[0], e.model)
	if err != nil {
		return nil, err
	}
	s.MaxMemory = args.memoryLimit()
	return e.add(&study{s, e}), nil
}

func (s *study) call(name []byte, r request) (any, error) { return invoke(studyCalls, s, name, r) }
func (s *study) close() ([]string, error)                 { return nil, nil }

func (s *study) execute(r request) (any, error) {
	var args struct{ Runs []int64 }
	if _, err := r.decode(&args, 0); err != nil {
		return nil, err
	}
	var encoder sweep.Encoder
	var records []byte
	for _, run := range args.Runs {
		result, _ := s.Execute(context.Background(), run, 1, s.MaxMemory)
		records = encoder.Append(records, result)
	}
	return newReply(nil, records)
}

// params returns the driver's own parameters in a run, each as JSON.
func (s *study) params(r request) (any, error) {
	var args struct{ Run int64 }
	_, err := r.decode(&args, 0)
	return s.OwnValues(args.Run), err
}

// spawn returns the handle of a simulation in the first state of a run.
func (s *study) spawn(r request) (any, error) {
	var args struct {
		Run     int64
		History bool
	}
	if _, err := r.decode(&args, 0); err != nil {
		return nil, err
	}
	c := s.Config(args.Run)
	o := options{History: args.History, Workers: c.Workers, MaxMemory: c.MaxMemory, Steps: &c.Steps}
	t, err := timeline.New(s.SimModel(), c, o.forTimeline())
	if err != nil {
		return nil, err
	}
	made := newSimulation(t, o)
	made.trial = s.NewTrial(args.Run)
	made.trial.Observe(0, t.World())
	return s.engine.add(made), nil
}

// result returns the record of a run that the caller stepped. Numbers come as text, which holds NaN too.
func (s *study) result(r request) (any, error) {
	var args struct {
		Run, Of int64
		Error   string
		Cells   []sweep.Cell
	}
	if _, err := r.decode(&args, 0); err != nil {
		return nil, err
	}
	for i := range args.Cells {
		if c := &args.Cells[i]; c.Type == sim.FloatColumn {
			c.Float, _ = strconv.ParseFloat(c.Text, 64) // Python's repr always parses.
		}
	}
	result := s.NewTrial(args.Run).Fail(args.Error)
	if made, err := s.engine.findSimulation(args.Of); err == nil {
		made.mu.Lock()
		defer made.mu.Unlock()
		if result = made.trial.Fail(args.Error); args.Error == "" {
			result = made.trial.Finish(made.timeline.Current(), made.timeline.World(), args.Cells...)
		}
	}
	return newReply(nil, new(sweep.Encoder).Append(nil, result))
}

type rowRequest struct {
	Out  string
	Run  int64
	Hash string
}

func (e *Engine) findRow(r request) (args rowRequest, f *sweep.Folder, row sweep.Result, err error) {
	if _, err = r.decode(&args, 0); err == nil {
		f, err = sweep.Load(args.Out, e.model)
	}
	if err == nil {
		row, err = f.Result(args.Run)
	}
	return args, f, row, err
}

// studyOf returns whether a function drove the study in a folder, and its JSON, if it has that run.
func (e *Engine) studyOf(r request) (any, error) {
	_, f, _, err := e.findRow(r)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(f.Study)
	if err != nil {
		return nil, err
	}
	return newReply(f.Study.Driven, encoded)
}

func (e *Engine) checkRerun(r request) (any, error) {
	args, _, row, err := e.findRow(r)
	if err != nil {
		return nil, err
	}
	hash, _ := strconv.ParseUint(args.Hash, 16, 64) // It is the engine's own.
	return nil, orKind("simulation", row.Check(hash))
}
