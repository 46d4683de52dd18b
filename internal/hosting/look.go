package hosting

import (
	"context"
	"errors"
	"time"

	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// look is with for work that only reads. While the simulation is being moved, a long look makes the
// next one wait for as long again, so that however many watch it, it has half of the time.
func (s *Simulation) look(ctx context.Context, work func(*timeline.Timeline) error) error {
	if err := s.looking.enter(ctx, s.life); err != nil {
		return err
	}
	defer s.looking.leave()
	if wait := time.Until(s.nextLook); wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-s.life.Done():
			return s.cause()
		}
	}
	return s.with(ctx, func(tl *timeline.Timeline) error {
		began := time.Now()
		err := work(tl)
		if took := time.Since(began); took > slice && (s.player != nil || len(s.turn) > 0) {
			s.nextLook = time.Now().Add(took)
		}
		return s.blame(err)
	})
}

// within builds something whose size is not known ahead, on the caller's loan. It calls build with ever
// larger bounds, each counted first, for as long as that fails with a [*memory.LimitError] and the loan can grow.
func within(loan *Loan, advice string, build func(maxBytes int64) error) error {
	what, taken, need := "the answer", int64(0), max(min(SmallBytes/2, loan.free()), 1)
	for {
		if err := loan.Take(what, need-taken, advice); err != nil {
			return err
		}
		taken = need
		err := build(taken)
		over, ok := errors.AsType[*memory.LimitError](err)
		if !ok || over.Limit > taken { // Any larger limit is the model's own.
			return err
		}
		what, need = over.What, max(over.Need, min(2*taken, taken+loan.free()), taken+1)
	}
}

// Table is one of a world's tables.
type Table struct {
	Step int64
	// Columns lists all that the table has. Those that were not wanted have no cells.
	Columns []sim.Column
}

// Table returns the wanted columns of the table of that name, at the current step. Nil wants them all.
func (s *Simulation) Table(c Caller, name string, want []string) (out Table, err error) {
	err = s.look(c.Context(), func(tl *timeline.Timeline) error {
		return within(c.Loan(), "ask for fewer columns", func(maxBytes int64) error {
			rows := sim.Rows{Want: want, MaxBytes: maxBytes}
			err := sim.Tabulate(tl.World(), name, &rows)
			if out.Step = tl.Current(); err == nil {
				out.Columns = rows.Columns
			}
			return err
		})
	})
	return out, err
}

// Tables names the world's tables.
func (s *Simulation) Tables(c Caller) (names []string, err error) {
	err = s.look(c.Context(), func(tl *timeline.Timeline) error {
		names = sim.Tables(tl.World())
		return nil
	})
	return names, err
}

// Checkpoint returns the current state as a recording, and its step.
func (s *Simulation) Checkpoint(c Caller) (file []byte, step int64, err error) {
	err = s.look(c.Context(), func(tl *timeline.Timeline) (err error) {
		const what, advice = "the checkpoint", "download the recording"
		// The file is at most the state's size, and two more copies are needed for a moment.
		size := stateBytes(tl)
		taken := 3 * size
		if err := c.Loan().Take(what, taken, advice); err != nil {
			if taken = size; !s.tenant.Memory.take(2 * size) {
				return err
			}
			defer s.tenant.Memory.release(2 * size)
			if err := c.Loan().Take(what, taken, advice); err != nil {
				return err
			}
		}
		step = tl.Current()
		if file, err = tl.Checkpoint(); err != nil {
			return err
		}
		c.Loan().GiveBack(taken)
		return c.Loan().Take(what, int64(cap(file)), advice)
	})
	return file, step, err
}
