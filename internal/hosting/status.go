package hosting

import (
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// Status is where a simulation stands.
type Status struct {
	ID, Name, Model string
	Branch          timeline.Branch
	Step            int64
	Hash            uint64
	Metrics         sim.Metrics
	Warnings        []string
	// StepsPerSecond is zero unless it is playing.
	StepsPerSecond float64
	// Done says that the model has come to its end at this step.
	Done bool
}

// Status wakes the simulation if need be, and says where it stands.
func (s *Simulation) Status(c Caller) (out *Status, err error) {
	err = s.look(c.Context(), func(*timeline.Timeline) error {
		out = s.status()
		return nil
	})
	return out, err
}

// status needs the lock.
func (s *Simulation) status() *Status {
	r, world := s.record.Load(), s.tl.World()
	s.metrics = s.metrics[:0]
	world.Metrics(&s.metrics)
	out := &Status{
		ID: s.id, Name: r.Name, Model: r.Model, Branch: s.tl.Branch(), Step: s.tl.Current(), Hash: s.tl.Hash(),
		Metrics: slices.Clone(s.metrics), Warnings: s.tl.Warnings(), StepsPerSecond: s.stepsPerSecond(), Done: sim.Done(world),
	}
	if warner, ok := world.(sim.Warner); ok {
		out.Warnings = append(out.Warnings, warner.Warnings()...)
	}
	for _, warning := range [...]string{s.lost, s.whyPause} {
		if warning != "" {
			out.Warnings = append(out.Warnings, warning)
		}
	}
	return out
}

func (s *Simulation) stepsPerSecond() float64 {
	if s.player == nil {
		return 0
	}
	return s.player.stepsPerSecond
}

// Summary is what is known of a simulation without waking it.
type Summary struct {
	ID, Name, Model string
	// Step may lag after a crash, until the simulation is next used.
	Step           int64
	Created        time.Time
	StepsPerSecond float64
	InMemory       bool
	// Ended says why it can no longer run.
	Ended string
}

// Summary waits for nothing.
func (s *Simulation) Summary() Summary {
	r := s.record.Load()
	return Summary{s.id, r.Name, r.Model, s.seenStep.Load(), r.Created, r.StepsPerSecond, s.awake.Load(), r.Ended}
}

// Setup is what a simulation was made from.
type Setup struct {
	Model  sim.Description
	Config sim.Config
	// WorldBytes is about the memory of its world.
	WorldBytes int64
}

// Setup wakes the simulation if need be. Treat the result as read-only.
func (s *Simulation) Setup(c Caller) (out Setup, err error) {
	err = s.with(c.Context(), func(tl *timeline.Timeline) error {
		out = Setup{tl.Model().Describe(), tl.Config(), s.account.worldBytes()}
		return nil
	})
	return out, err
}

// Branches lists the branches, oldest first.
func (s *Simulation) Branches(c Caller) (out []timeline.Branch, err error) {
	err = s.look(c.Context(), func(tl *timeline.Timeline) error {
		out = tl.Branches()
		return c.Loan().Take("the list of branches", 512*int64(len(out)), "download the recording")
	})
	return out, err
}
