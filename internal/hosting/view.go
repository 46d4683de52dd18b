package hosting

import (
	"github.com/retick/retick/internal/viewer/link"
	"github.com/retick/retick/timeline"
)

// pageWorlds is how many worlds of its own the viewer's session counts for.
const pageWorlds = 3

// Ask answers one of the viewer's questions. The caller sets Op, Body and MaySteer.
func (s *Simulation) Ask(c Caller, q link.Question) (answer link.Answer, err error) {
	t, ctx := s.tenant, c.Lasting()
	q.Sender, q.MaxSteps, q.Step = c.Sender(), s.host.options.Limits.Steps, s.step
	ask := func(tl *timeline.Timeline) (err error) {
		if err := s.openPage(tl); err != nil {
			return err
		}
		// An answer may take ten slices, so it holds one of the tenant's cores and none of the host's.
		return t.inLine(ctx, t.cores, func() (err error) {
			answer, err = s.page.Ask(ctx, q)
			return s.blame(err)
		})
	}
	if !link.Steers(q.Op) {
		if err := s.look(ctx, ask); err != nil {
			return answer, err
		}
		return answer, c.Loan().Take("the answer", int64(len(answer.Body)), "show a smaller world")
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

func (s *Simulation) openPage(tl *timeline.Timeline) error {
	switch {
	case s.foreign && s.page == nil: // Its user has chosen to view it, and has nothing else running.
		s.account.force(pageWorlds)
	case s.foreign:
		return nil
	case s.page == nil:
		if err := s.account.addWorlds(pageWorlds); err != nil {
			return err
		}
	default:
		return s.tenant.checkMemory()
	}
	s.page = link.NewSession(tl)
	return nil
}

func (s *Simulation) closePage() error {
	page := s.page
	if page == nil {
		return nil
	}
	s.page = nil
	s.account.force(-pageWorlds)
	return page.Close()
}
