package swarm

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/kit/channel"
	"github.com/retick/retick/sim"
)

var (
	beliefColor = sim.RGB(0xffd166)
	errorColor  = sim.RGB(0xffffff)
	rayColor    = sim.Color{R: 0xc3, G: 0xfa, B: 0xe8, A: 0xb0}
	sightColor  = sim.Color{R: 0xf0, G: 0x6b, B: 0xf0, A: 0xb0}
)

func faint(c sim.Color, opacity uint8) sim.Color {
	c.A = opacity
	return c
}

var terms = []sim.Term{
	{Name: "position", Unit: "m"},
	{Name: "velocity", Unit: "m/s"},
	{Name: "soc", Unit: "0 to 1", Help: "state of charge: the share of the battery that is left"},
	{Name: "aoi", Unit: "steps", Help: "age of information: the mean age of its beliefs, or none if it hears nobody"},
	{Name: "density", Unit: "peers", Help: "how many peers it has a belief about"},
	{Name: "age", Unit: "steps", Help: "time since the peer sent the bundle"},
	{Name: "error", Unit: "m", Help: "from where the peer is believed to be, to where it is"},
	{Name: "distance", Unit: "m", Help: "to where the peer really is"},
	{Name: "rssi_dbm", Unit: "dBm", Help: "the power with which the bundle arrived"},
	{Name: "why", Help: "what became of the bundle that was due now"},
}

// inspect adds what one agent believes and senses to a frame, beside the truth.
func (e *engine) inspect(id int64, f *sim.Frame) {
	if id < 0 || id >= int64(e.n) {
		return
	}
	f.Terms = append(f.Terms, terms...)
	if agent := int(id); e.radio != nil && e.kind(agent).talks() && e.radio.Look() == nil {
		var view []Peer
		if e.onAir(agent) {
			view = e.peers(nil, agent, e.p.Predictor == "const_vel")
		}
		e.showBeliefs(agent, view, f)
		e.showUnheard(agent, view, f)
	}
	e.showSensors(int(id), f)
	e.showArrays(f)
}

func ints(name string) sim.Column   { return sim.Column{Name: name, Type: sim.IntColumn} }
func floats(name string) sim.Column { return sim.Column{Name: name, Type: sim.FloatColumn} }
func texts(name string) sim.Column  { return sim.Column{Name: name, Type: sim.TextColumn} }

func (e *engine) distance(a, b int) float64 { return e.box.Offset(e.Position[a], e.Position[b]).Len() }

// showBeliefs marks where an agent believes its peers to be, with a bold line from there to where they are.
func (e *engine) showBeliefs(agent int, view []Peer, f *sim.Frame) {
	here, least := e.Position[agent], e.leastRadius(e.extent())
	ids, ages, misses, distances, levels := ints("peer"), ints("age"), floats("error"), floats("distance"), floats("rssi_dbm")
	for _, peer := range view {
		believed, miss := here.Add(peer.Offset), e.box.Offset(peer.Position, e.Position[peer.ID])
		f.Lines = append(f.Lines, sim.Line{From: here, To: believed, Color: faint(beliefColor, 0x73)})
		f.BoldLines = append(f.BoldLines, sim.Line{From: believed, To: believed.Add(miss), Color: errorColor})
		f.Points = append(f.Points, sim.Point{
			Pos: believed, Radius: 0.6 * max(least, e.kind(peer.ID).radius), Heading: peer.Velocity, Color: faint(beliefColor, 0xb0), ID: -1,
		})
		ids.Ints, ages.Ints = append(ids.Ints, int64(peer.ID)), append(ages.Ints, int64(peer.Age))
		misses.Floats, distances.Floats = append(misses.Floats, miss.Len()), append(distances.Floats, e.distance(agent, peer.ID))
		levels.Floats = append(levels.Floats, peer.RSSI())
	}
	columns := []sim.Column{ids, ages, misses, distances}
	if e.p.shared() {
		columns = append(columns, levels)
	}
	f.Panels = append(f.Panels, sim.Panel{Title: "Beliefs", Columns: columns})
	f.Legend = append(f.Legend, sim.Swatch{Label: "believed position", Color: beliefColor}, sim.Swatch{Label: "error to the truth", Color: errorColor})
}

// showUnheard says of each agent that has this one in its range, and is not in its view, why not.
func (e *engine) showUnheard(agent int, view []Peer, f *sim.Frame) {
	offers, err := e.radio.Offers(e.radio.Latency, agent, math.MaxInt)
	if err != nil {
		return
	}
	ids, distances, whys := ints("peer"), floats("distance"), texts("why")
	for other := range e.n {
		for len(view) > 0 && view[0].ID < other {
			view = view[1:]
		}
		for len(offers) > 0 && int(offers[0].Sender) < other {
			offers = offers[1:]
		}
		k, distance := e.kind(other), e.distance(agent, other)
		if other == agent || !k.talks() || !(distance <= k.commRange) || len(view) > 0 && view[0].ID == other {
			continue
		}
		why := e.whyNoOffer(other, agent)
		if len(offers) > 0 && int(offers[0].Sender) == other && offers[0].Fate != channel.Delivered && !e.Faulty[agent] {
			why = fates[offers[0].Fate].Label
		}
		ids.Ints, distances.Floats, whys.Texts = append(ids.Ints, int64(other)), append(distances.Floats, distance), append(whys.Texts, why)
	}
	f.Panels = append(f.Panels, sim.Panel{Title: "In range but not heard", Columns: []sim.Column{ids, distances, whys}})
}

// whyNoOffer explains why no bundle from a sender in range is due at a receiver in this step.
func (e *engine) whyNoOffer(sender, receiver int) string {
	latency := e.radio.Latency
	switch due := e.Radio.Slots.Back(latency); {
	case e.Faulty[receiver]:
		return "this agent has failed"
	case e.Faulty[sender]:
		return "failed"
	case due == nil:
		return "nothing is due yet"
	case e.box.Offset(due.Position[sender], due.Position[receiver]).Len() > min(due.Range, e.kind(sender).commRange):
		return "was out of range"
	case (*e.step-int64(latency)+int64(sender))%int64(e.radio.Period) != 0:
		return "not its turn"
	}
	return "silent"
}

func (e *engine) showSensors(agent int, f *sim.Frame) {
	here := e.Position[agent]
	if e.sightOf(agent) == 0 || e.sense(*e.step) != nil {
		return
	}
	for k, distance := range e.rays(nil, agent, *e.step) {
		f.Lines = append(f.Lines, sim.Line{From: here, To: here.Add(e.directions[k].Scale(distance)), Color: rayColor})
	}
	if len(e.directions) > 0 {
		f.Legend = append(f.Legend, sim.Swatch{Label: "ray", Color: opaque(rayColor)})
	}
	ids, kinds, distances := ints("peer"), texts("kind"), floats("distance")
	for _, seen := range e.observedSightings(agent) {
		f.Lines = append(f.Lines, sim.Line{From: here, To: here.Add(seen.Offset), Color: sightColor})
		ids.Ints, kinds.Texts = append(ids.Ints, int64(seen.ID)), append(kinds.Texts, seen.Kind)
		distances.Floats = append(distances.Floats, e.distance(agent, seen.ID))
	}
	columns := []sim.Column{ids, kinds, distances}
	if e.kindOf == nil {
		columns = slices.Delete(columns, 1, 2)
	}
	f.Panels = append(f.Panels, sim.Panel{Title: "Sensed", Columns: columns})
	f.Legend = append(f.Legend, sim.Swatch{Label: "sensed", Color: opaque(sightColor)})
}

// showArrays lists the start of each memory array that has no columns in the table "agents".
func (e *engine) showArrays(f *sim.Frame) {
	const shown = 6
	names, values := texts("name"), texts("value")
	for _, a := range e.Arrays {
		if len(a.Columns) > 0 {
			continue
		}
		var words []string
		for _, v := range a.Cells[:min(len(a.Cells), shown)] {
			words = append(words, strconv.FormatFloat(v, 'g', 6, 64))
		}
		if len(a.Cells) > shown {
			words = append(words, fmt.Sprintf("and %d more", len(a.Cells)-shown))
		}
		names.Texts, values.Texts = append(names.Texts, a.Name), append(values.Texts, strings.Join(words, ", "))
	}
	if len(names.Texts) > 0 {
		f.Panels = append(f.Panels, sim.Panel{Title: "Memory", Columns: []sim.Column{names, values}})
	}
}
