package hosting

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/shared/hub"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// A Simulation is one hosted timeline. It is safe for concurrent use.
type Simulation struct {
	id, dir string
	host    *Host
	tenant  *Tenant
	// life ends with an [*Error] as its cause.
	life context.Context
	end  context.CancelCauseFunc

	// Take the locks in the order of the fields.
	//
	// turn is held for the whole of a call that moves the simulation, so that two never interleave.
	turn gate
	// looking lines up the calls that only read, so that a step waits for one of them at most. It guards nextLook.
	looking  gate
	nextLook time.Time

	// lock is held for one slice of work, and guards the fields below it.
	lock    gate
	tl      *timeline.Timeline // nil while the simulation is on disk
	account *account
	hub     *hub.Hub // nil until a client has joined
	page    page     // empty until the viewer has asked
	// foreign marks a timeline that the host was handed, and could not open again.
	foreign  bool
	stored   place
	used     time.Time
	usage    usage
	player   *player
	whyPause string
	lost     string // says which steps a power cut took
	metrics  sim.Metrics
	audience audience

	journal journal

	amending    sync.Mutex
	closed      bool
	record      atomic.Pointer[record]
	recordBytes atomic.Int64

	// pins counts those who need it to stay in memory.
	pins atomic.Int64
	// These are for listing, which takes no lock.
	seenStep atomic.Int64
	awake    atomic.Bool
}

func (t *Tenant) newSimulation(id string, r *record) *Simulation {
	s := &Simulation{
		id: id, dir: filepath.Join(t.dir, simulationsDir, id), host: t.host, tenant: t,
		turn: make(gate, 1), looking: make(gate, 1), lock: make(gate, 1),
	}
	s.life, s.end = context.WithCancelCause(t.host.life)
	s.journal.sim = s
	s.record.Store(r)
	return s
}

// ID returns the name by which the simulation is found.
func (s *Simulation) ID() string { return s.id }

// Tenant returns the owner.
func (s *Simulation) Tenant() *Tenant { return s.tenant }

// Life ends, with an [*Error] as its cause, when the simulation ends or is deleted, or the host stops.
func (s *Simulation) Life() context.Context { return s.life }

func (s *Simulation) cause() error { return context.Cause(s.life) }

// with calls work under the lock, with the timeline in memory. When it returns, all that work did
// would survive the death of the process. A panic ends the simulation, and nothing else.
func (s *Simulation) with(ctx context.Context, work func(*timeline.Timeline) error) error {
	if err := s.lock.enter(ctx, s.life); err != nil {
		return err
	}
	defer s.lock.leave()
	if s.life.Err() != nil {
		return s.cause()
	}
	err := Contained(func() error {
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

// locked calls work under the lock even if the simulation has ended or is on disk.
func (s *Simulation) locked(work func() error) error {
	s.lock <- struct{}{}
	defer s.lock.leave()
	return Contained(work)
}

// pin keeps the simulation in memory until release is called.
func (s *Simulation) pin() (release func()) {
	s.pins.Add(1)
	return func() { s.pins.Add(-1) }
}

// crash ends the simulation. Its recording stays, for the model's author.
func (s *Simulation) crash(fault *timeline.PanicError) error {
	why := s.host.explain(fault).Error()
	s.end(ended(why))
	err := errors.Join(s.amend(func(r *record) error {
		r.Ended, r.StepsPerSecond = why, 0
		return nil
	}), s.letGo())
	if err != nil {
		s.host.log.Error("ending a simulation", "simulation", s.id, "error", err)
	}
	return errorf(Failed, "%s; this simulation has ended", why)
}

func ended(why string) error {
	return errorf(Ended, "this simulation has ended (%s); its recording can still be downloaded", why)
}

// letGo tells the clients and frees the memory of a simulation whose life has ended. It needs the lock.
func (s *Simulation) letGo() error {
	if s.hub != nil {
		s.hub.Close()
		s.hub = nil
	}
	return errors.Join(s.journal.close(), s.sleep())
}

// shut makes sure that a simulation whose life has ended writes nothing more.
func (s *Simulation) shut() error {
	err := s.locked(s.letGo)
	s.amending.Lock()
	defer s.amending.Unlock()
	s.closed = true
	return err
}
