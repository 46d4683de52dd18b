package hosting

import (
	"time"

	"github.com/retick/retick/internal/shared/hub"
	"github.com/retick/retick/timeline"
)

// hubBytes is about what a hub holds beside a snapshot while it has clients: a picture, and its log of events.
const hubBytes = 4 << 20

// audience is the clients of a shared world.
type audience struct {
	clients int
	// loan counts the hub's buffers, which it frees when its last client leaves.
	loan Loan
}

// Join starts a client's session in the shared world. Call leave when it ends.
func (s *Simulation) Join(c Caller, steer bool) (session *hub.Session, leave func(), err error) {
	err = s.with(c.Lasting(), func(tl *timeline.Timeline) error {
		a := &s.audience
		if a.clients == 0 {
			a.loan = Loan{tenant: s.tenant}
			if err := a.loan.Take("a shared world", hubBytes+s.usage.state, "share a smaller world"); err != nil && !s.foreign {
				return err
			}
		}
		if s.hub == nil {
			s.openHub(tl)
		}
		a.clients++
		unpin := s.pin()
		session = s.hub.Join(steer, c.Sender())
		leave = func() {
			session.Leave()
			unpin()
			_ = s.locked(func() error {
				if a.clients--; a.clients == 0 {
					a.loan.GiveBack(a.loan.bytes)
				}
				return nil
			})
		}
		return nil
	})
	if err != nil && leave != nil {
		leave()
	}
	return session, leave, err
}

func (s *Simulation) openHub(tl *timeline.Timeline) {
	start := time.Now()
	host := hub.Host{
		World: newID(),
		With:  func(work func(*timeline.Timeline) error) error { return s.with(s.life, work) },
		Now:   func() time.Duration { return time.Since(start) },
	}
	if s.host.folder.durable {
		host.Journal, host.Earlier = &s.journal, s.journal.read()
	}
	s.hub = hub.New(host, tl)
	if s.player != nil {
		s.hub.Paced(s.player.stepsPerSecond)
	}
}
