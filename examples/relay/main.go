// Relay is a search in a town. Scouts look for targets, and relays carry the news to a base, over a
// shared channel that buildings weaken and a jammer drowns.
//
//	go run ./examples/relay view relay --config examples/relay/relay.cfg
//	go run ./examples/relay sweep examples/relay/jamming.sweep --out jamming
package main

import (
	"iter"
	"math"
	"math/bits"

	"github.com/retick/retick/app"
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

type keys struct {
	Wander float64 `key:"ctl_wander" default:"0.25" min:"0" max:"3" unit:"rad" live:"true" help:"how far a drone turns at random in a step"`
}

// memory is what an agent knows. Found and Reported have a bit for each target, by its ID.
type memory struct {
	Found, Reported uint32
	Base            dmath.Vec3
	KnowsBase       bool
}

// These are the places in a message.
const (
	found = iota
	reported
	knowsBase
	baseX
	baseY
	messageSize
)

func bit(target int) uint32 { return 1 << (target % 32) }

// learn takes in what the agent sees and hears. Scouts pass on only what they have seen themselves.
func (m *memory) learn(a *swarm.Agent) {
	for _, seen := range a.Sensed {
		if a.Kind == "scout" && seen.Kind == "target" {
			m.Found |= bit(seen.ID)
		}
	}
	for _, peer := range a.Peers {
		if a.Kind != "scout" {
			m.Found |= uint32(peer.Message(found))
		}
		m.Reported |= uint32(peer.Message(reported))
		if peer.Message(knowsBase) == 1 {
			m.Base, m.KnowsBase = dmath.Vec3{X: peer.Message(baseX), Y: peer.Message(baseY)}, true
		}
	}
	if a.Kind == "base" {
		m.Reported, m.Base, m.KnowsBase = m.Found, a.Position, true
	}
}

func (m *memory) tell(a *swarm.Agent) {
	a.Message[found], a.Message[reported] = float64(m.Found), float64(m.Reported)
	if m.KnowsBase {
		a.Message[knowsBase], a.Message[baseX], a.Message[baseY] = 1, m.Base.X, m.Base.Y
	}
}

func (m *memory) hasNews() bool { return m.Found&^m.Reported != 0 }

func decide(k *keys, a *swarm.Agent, m *memory) dmath.Vec3 {
	m.learn(a)
	m.tell(a)
	heading := dmath.Atan2(a.Velocity.Y, a.Velocity.X)
	if a.Kind == "relay" && m.KnowsBase && m.hasNews() {
		heading = dmath.Atan2(m.Base.Y-a.Position.Y, m.Base.X-a.Position.X)
	}
	wish := level(heading + dmath.Mul(k.Wander, a.Rand().Normal()))
	for i, distance := range a.Rays {
		// A wall that is near pushes back, and to the left, so that nobody stalls before it.
		if angle := 2 * math.Pi * float64(i) / float64(len(a.Rays)); distance < 10 {
			wish = wish.Sub(level(angle - 0.6).Scale(0.5 * (1 - distance/10)))
		}
	}
	return wish.Unit().Scale(20).Sub(a.Velocity).Div(a.DT) // The kind's limits cut this down.
}

func level(angle float64) dmath.Vec3 {
	sin, cos := dmath.SinCos(angle)
	return dmath.Vec3{X: cos, Y: sin}
}

// tally returns the targets that there are, those that anyone has found, and those that the base knows of.
func tally(agents iter.Seq2[*swarm.Agent, *memory]) (targets, found, reported uint32) {
	for a, m := range agents {
		if a.Kind == "target" {
			targets |= bit(a.ID)
		}
		found, reported = found|m.Found, reported|m.Reported
	}
	return targets, found, reported
}

func metrics(_ *keys, agents iter.Seq2[*swarm.Agent, *memory], m *sim.Metrics) {
	_, found, reported := tally(agents)
	m.Count("targets_found", int64(bits.OnesCount32(found)))
	m.Count("targets_reported", int64(bits.OnesCount32(reported)))
}

func done(_ *keys, agents iter.Seq2[*swarm.Agent, *memory]) bool {
	targets, _, reported := tally(agents)
	return targets != 0 && reported == targets
}

var newsColor = sim.RGB(0xffffff)

func color(_ *keys, a *swarm.Agent, m *memory) sim.Color {
	if a.Kind != "base" && m.hasNews() {
		return newsColor
	}
	return sim.Color{}
}

var model = swarm.Define(swarm.Controller[keys, memory]{
	Name:        "relay",
	Summary:     "Scouts find targets in a town, and relays carry the news to a base",
	MessageSize: messageSize,
	Decide:      decide,
	Metrics:     metrics,
	Done:        done,
	Color:       color,
	Legend:      []sim.Swatch{{Label: "has news", Color: newsColor}},
})

func main() { app.Main(model) }
