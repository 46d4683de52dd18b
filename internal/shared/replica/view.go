package replica

import (
	"image"

	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/sim"
)

// View is what a client has to show. It is good until the next call of the machine.
type View struct {
	Mode   wire.Mode
	Online bool
	// Welcome is the server's latest.
	Welcome        *wire.Welcome
	StepsPerSecond float64
	Stats          Stats

	Step int64
	Hash uint64
	// Guess is set while a fat client shows a step that the server has not confirmed.
	Guess bool
	// World is set in hybrid and fat mode, and Image and About in thin mode, once they have arrived.
	World sim.World
	Image *image.RGBA
	About *wire.Image
}

// Ready tells whether there is a world or a picture.
func (v View) Ready() bool { return v.World != nil || v.Image != nil }

// View returns the present.
func (m *Machine) View() View {
	v := View{
		Mode: m.mode, Online: m.conn.welcomed, Welcome: &m.welcome,
		StepsPerSecond: m.pace, Stats: m.stats,
	}
	if tl := m.mirror.tl; tl != nil {
		v.World, v.Step, v.Hash, v.Guess = tl.World(), tl.Current(), tl.Hash(), len(m.mirror.guesses) > 0
	} else if c := &m.canvas; c.image != nil {
		v.Image, v.About, v.Step, v.Hash = c.image, &c.about, c.about.Step, uint64(c.about.Hash)
	}
	return v
}

// Waiting returns everyone's inputs that the server has queued for a later step, as [wire.Shown] picks them.
func (m *Machine) Waiting() []sim.Input {
	if m.mirror.tl == nil {
		return m.canvas.about.Waiting
	}
	return wire.Shown(m.mirror.queue)
}

// Changes returns a number that grows whenever the view, or a notice, may be new.
func (m *Machine) Changes() int64 { return m.changes }
