package hosting

import (
	"github.com/retick/retick/internal/viewer/link"
	"github.com/retick/retick/timeline"
)

// pageWorlds is how many worlds of its own the viewer's session counts for, and diffPageWorlds how
// many once it has been asked to compare.
const pageWorlds, diffPageWorlds = 3, 4

// page is the viewer's session with a timeline.
type page struct {
	*link.Session
	worlds int64
}

// Ask answers one of the viewer's questions. The caller sets Op, Body and MaySteer.
func (s *Simulation) Ask(c Caller, q link.Question) (answer link.Answer, err error) {
	t, ctx, loan := s.tenant, c.Lasting(), c.Loan()
	q.Sender, q.MaxSteps, q.Step = c.Sender(), s.host.options.Limits.Steps, s.step
	ask := func(tl *timeline.Timeline) (err error) {
		if err := s.openPage(tl, q.Op); err != nil {
			return err
		}
		if q.Pace = s.stepsPerSecond(); s.hub != nil {
			q.Clients, q.Waiting = s.hub.Clients(), s.hub.Waiting()
		}
		// An answer may take ten slices, so it holds one of the tenant's cores and none of the host's.
		return t.inLine(ctx, t.cores, func() (err error) {
			q.MaxBytes = loan.TakeHalf()
			answer, err = s.page.Ask(ctx, q)
			loan.GiveBack(max(q.MaxBytes-int64(len(answer.Body)), 0))
			return s.blame(err)
		})
	}
	if !link.Steers(q.Op) {
		err = s.look(ctx, ask)
		return answer, err
	}
	if err := t.checkGrowth(); err != nil {
		return answer, err
	}
	if err := s.turn.enter(ctx, s.life); err != nil {
		return answer, err
	}
	defer s.turn.leave()
	err = s.with(ctx, ask)
	return answer, err
}

// openPage makes sure that there is a session, with room for the worlds that the operation takes.
func (s *Simulation) openPage(tl *timeline.Timeline, op string) error {
	worlds := max(s.page.worlds, pageWorlds)
	if op == link.OpDiff {
		worlds = diffPageWorlds
	}
	if s.foreign { // Its user has chosen to view it, and runs nothing else.
		s.account.force(worlds - s.page.worlds)
	} else if err := s.tenant.checkMemory(); err != nil {
		return err
	} else if err := s.account.addWorlds(worlds - s.page.worlds); err != nil {
		return err
	}
	if s.page.worlds = worlds; s.page.Session == nil {
		s.page.Session = link.NewSession(tl)
	}
	return nil
}

func (s *Simulation) closePage() error {
	old := s.page
	if old.Session == nil {
		return nil
	}
	s.page = page{}
	s.account.force(-old.worlds)
	return old.Close()
}
