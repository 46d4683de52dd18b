package server

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// A follower is told of all that happens to a simulation, under its lock, and must not block.
type follower interface {
	// Step takes each forward step in the simulation's stead, and may add inputs of its own.
	Step(tl *timeline.Timeline, inputs []sim.Input) error
	// Jumped follows any other move. The timeline may be a new one.
	Jumped(tl *timeline.Timeline)
	Paced(stepsPerSecond float64)
	// Close is called when the simulation ends.
	Close()
}

// A simulation is one hosted timeline. Take its locks in the order of the fields.
type simulation struct {
	id, dir string
	server  *Server
	tenant  *tenant
	// life ends with a problem as its cause.
	life context.Context
	end  context.CancelCauseFunc

	// turn is held for the whole of a request that moves the simulation, so that two never interleave.
	turn gate
	// viewing lines up the viewer's questions that only read, so that a step waits for one of them at most.
	viewing gate

	// lock is held for one slice of work, and guards the fields below it.
	lock     gate
	tl       *timeline.Timeline // nil while the simulation is on disk
	follower follower
	page     *pageLink
	// foreign marks a timeline that the server was handed, and could not open again.
	foreign  bool
	stored   place
	used     time.Time
	usage    usage
	player   *player
	whyPause string
	metrics  sim.Metrics

	amending sync.Mutex
	closed   bool
	record   atomic.Pointer[record]

	// pins counts those who need it to stay in memory.
	pins atomic.Int64
	// These are for listing, which takes no lock.
	seenStep atomic.Int64
	awake    atomic.Bool
}

func (s *Server) newSimulation(t *tenant, id string, r *record) *simulation {
	hosted := &simulation{
		id: id, dir: filepath.Join(t.dir, simulationsDir, id), server: s, tenant: t,
		turn: make(gate, 1), viewing: make(gate, 1), lock: make(gate, 1),
	}
	hosted.life, hosted.end = context.WithCancelCause(s.life)
	hosted.record.Store(r)
	return hosted
}

func simulationPath(id string) string { return "/v1/simulations/" + id }

func (s *simulation) cause() error { return context.Cause(s.life) }

// with calls work under the lock, with the timeline in memory. When it returns, all that work did
// would survive the death of the process. A panic ends the simulation, and nothing else.
func (s *simulation) with(ctx context.Context, work func(*timeline.Timeline) error) error {
	if err := s.lock.enter(ctx, s.life); err != nil {
		return err
	}
	defer s.lock.leave()
	if s.life.Err() != nil {
		return s.cause()
	}
	err := contained(func() error {
		if err := s.wake(ctx); err != nil {
			return err
		}
		err := work(s.tl)
		if failed := s.settle(); failed != nil && !isPanic(err) {
			return failed
		}
		return err
	})
	if fault, ok := errors.AsType[*timeline.PanicError](err); ok {
		return s.crash(fault)
	}
	return err
}

// locked calls work under the lock even if the simulation has ended, to clean up.
func (s *simulation) locked(work func() error) error {
	s.lock <- struct{}{}
	defer s.lock.leave()
	return contained(work)
}

// pin keeps the simulation in memory until release is called.
func (s *simulation) pin() (release func()) {
	s.pins.Add(1)
	return func() { s.pins.Add(-1) }
}

func contained(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &timeline.PanicError{Value: value, Stack: debug.Stack()}
		}
	}()
	return work()
}

func isPanic(err error) bool {
	_, ok := errors.AsType[*timeline.PanicError](err)
	return ok
}

// crash ends the simulation. Its recording stays, for the model's author.
func (s *simulation) crash(fault *timeline.PanicError) error {
	p := s.server.explain(fault)
	s.end(ended(p.Error()))
	err := errors.Join(s.amend(func(r *record) error {
		r.Ended, r.StepsPerSecond = p.Error(), 0
		return nil
	}), s.letGo())
	if err != nil {
		s.server.log.Error("ending a simulation", "simulation", s.id, "error", err)
	}
	return problemf(http.StatusInternalServerError, "%v; this simulation has ended", p)
}

func ended(why string) error {
	return problemf(http.StatusGone, "this simulation has ended (%s); its recording can still be downloaded", why)
}

// letGo tells the follower and frees the memory of a simulation whose life has ended. It needs the lock.
func (s *simulation) letGo() error {
	if s.follower != nil {
		s.follower.Close()
		s.follower = nil
	}
	return s.sleep()
}

// shut makes sure that a simulation whose life has ended writes nothing more.
func (s *simulation) shut() error {
	err := s.locked(s.letGo)
	s.amending.Lock()
	defer s.amending.Unlock()
	s.closed = true
	return err
}

// explain turns an error of a model or a timeline into a problem. One of the server's own stays as it is.
func (s *Server) explain(err error) error {
	if err == nil {
		return nil
	}
	if fault, ok := errors.AsType[*timeline.PanicError](err); ok {
		s.telemetry.panics.Inc()
		s.log.Error("a model panicked", "panic", fault.Value, "stack", string(fault.Stack))
		return problemf(http.StatusInternalServerError, "%.500v", fault.Error())
	}
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok || isDiskFull(err) || errors.Is(err, context.Canceled) {
		return err
	}
	return invalid("%s", strings.NewReplacer(s.folder.dir, "", "\n", "; ").Replace(err.Error()))
}

// blame is explain for use inside with, which must still see a panic.
func (s *simulation) blame(err error) error {
	if err == nil || isPanic(err) {
		return err
	}
	return s.server.explain(err)
}
