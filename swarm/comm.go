package swarm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/channel"
	"github.com/retick/retick/internal/kit/neighbors"
	"github.com/retick/retick/internal/kit/radio"
	"github.com/retick/retick/sim"
)

// These are the shared channel's defaults where a key has another under links, or follows from other keys.
const (
	sharedKbps        = 250
	sharedMessageBits = 32
	senseUnderNoiseDB = 5
)

// delays returns the latency and the ttl, in steps.
func (p *params) delays() (latency, ttl int) {
	return max(p.CommLatencySteps, int(p.latencyFromMS())), cmp.Or(p.CommTTLSteps, p.CommPeriodSteps)
}

// perBit is the joules that a bit costs on a link of 1 m.
func (p *params) perBit() float64 { return p.CommEb0 / float64(p.CommD0*p.CommD0) }

// fixedRadio is the radio's set-up for the controllers that a run starts with.
func (s *setup) fixedRadio() radio.Fixed {
	p := s.p
	f := radio.Fixed{
		Box: p.box(), Agents: s.n, MessageSize: max(p.CommMessageSize, s.wants.messageSize), Period: p.CommPeriodSteps,
		Meter: p.CommMode == "meter", Shared: p.shared(),
	}
	f.Latency, f.TTL = p.delays()
	return f
}

func (s *setup) bundleBits(messageSize int) float64 {
	perFloat := s.p.CommMessageBits
	if s.p.shared() && !isSet(s.config, "comm_message_bits") {
		perFloat = sharedMessageBits
	}
	return math.Round(float64(s.p.CommBundle*8000)) + float64(perFloat*messageSize)
}

func (s *setup) link(messageSize int) radio.Link {
	p, bits := s.p, s.bundleBits(messageSize)
	return radio.Link{
		Range: s.reach, Bits: bits, Loss: p.CommLossProb, Seed: p.CommSeed,
		Capped: p.CommBandwidth > 0 && !p.shared() && bits > math.Round(float64(p.CommBandwidth*1000*p.DT)),
	}
}

// macNames is in the order of [channel.MAC].
var macNames = []string{"csma", "aloha", "slotted", "tdma"}

// channel returns the shared channel's settings, or zeros under links.
func (s *setup) channel() channel.Settings {
	p := s.p
	if !p.shared() {
		return channel.Settings{}
	}
	return channel.Settings{
		DT: p.DT, BitRate: 1000 * cmp.Or(p.CommBandwidth, sharedKbps),
		TxDBm: p.CommTxDBm, PathLossDB: p.CommPathLossDB, PathExponent: p.CommPathExponent, NoiseDBm: p.CommNoiseDBm,
		ShadowDB: p.CommShadowDB, Rayleigh: p.CommFading == "rayleigh", FadingSteps: p.CommFadingSteps,
		InterferenceRange: cmp.Or(p.CommInterferenceRange, s.reach+s.reach), Threshold: p.CommDecoder == "threshold", SINRDB: p.CommSINRDB,
		MAC: channel.MAC(slices.Index(macNames, p.CommMAC)), SendProb: p.CommSendProb, SenseDBm: cmp.Or(p.CommSenseDBm, p.CommNoiseDBm-senseUnderNoiseDB),
	}
}

func (s *setup) checkChannel(messageSize int) error {
	if !s.p.shared() || s.reach == 0 {
		return nil
	}
	settings := s.channel()
	return settings.Check(s.bundleBits(messageSize), s.reach)
}

// openRadio makes the radio, if any agent has one, once the kinds and the obstacles are known.
func (e *engine) openRadio() {
	if e.reach == 0 {
		return
	}
	fixed := e.fixedRadio()
	if fixed.Room, fixed.Kind = e.room("comm_range"), e.kindOf; e.walls != nil {
		fixed.Obstacles = e.walls.Set
	}
	e.radio = radio.New(fixed, &e.Radio, e.host)
}

// beginRadio opens the step's slot, with the keys and the transmit powers in force.
func (e *engine) beginRadio() {
	e.radio.Begin(*e.step, e.link(e.messageSize))
	if e.kindOf == nil && e.transmit == nil && !e.p.shared() {
		return
	}
	e.radioKinds = e.radioKinds[:0]
	for i := 0; i < len(e.kinds) && e.kindOf != nil; i++ {
		k := &e.kinds[i]
		e.radioKinds = append(e.radioKinds, radio.Kind{Range: k.commRange, TxDBm: k.txDBm, JamDBm: k.jamDBm, Jams: k.jams})
	}
	e.radio.Equip(radio.Gear{Kinds: e.radioKinds, Transmit: e.transmit, Shared: e.channel()})
}

// send sends and delivers, and charges the batteries for it.
func (e *engine) send() error {
	p := e.p
	if e.tight() { // The radio can shed only its own caches.
		e.dropSensors()
	}
	if err := e.radio.Send(&e.Agents, e.working, p.perBit()); err != nil {
		return err
	}
	if p.BatteryJ > 0 {
		spent, err := e.radio.Spent(p.perBit())
		if err != nil {
			return err
		}
		for i, joules := range spent {
			if e.Energy[i] = max(e.Energy[i]-joules/p.BatteryJ, 0); e.Energy[i] == 0 && !e.Faulty[i] {
				e.Faulty[i] = true
				e.working--
			}
		}
	}
	return e.insist(func(e *engine) error { return e.survey(max(*e.step-int64(e.radio.Latency)-1, 0)) })
}

// channelMetrics adds the radio's metrics that come with obstacles or the shared channel.
func (e *engine) channelMetrics(m *sim.Metrics) {
	c := &e.Radio.Counters
	if e.p.Obstacles.Name != "" {
		m.Count("comm_dropped_blocked", c.DroppedBlocked)
	}
	if e.radio != nil && e.p.shared() {
		m.Count("comm_dropped_access", c.DroppedAccess)
		m.Count("comm_dropped_deaf", c.DroppedDeaf)
		m.Count("comm_dropped_weak", c.DroppedWeak)
		m.Count("comm_dropped_interference", c.DroppedInterference)
		m.Count("comm_sent", c.Sent)
		m.Float("comm_busy_share", e.radio.BusyShare())
	}
}

func (e *engine) channelWarnings() (all []string) {
	p := e.p
	if !p.shared() {
		// Squared distances are summed in units of 2⁻⁹² of the squared range.
		if spacing := e.span() / float64(e.n); e.reach > 1e9 && e.reach > 1e10*spacing {
			all = append(all, fmt.Sprintf("comm_range: %g m is so far beyond the agents' distances that comm_energy_j loses its precision; "+
				"%.3g m reaches everyone", e.reach, 4*e.span()))
		}
		return all
	}
	strongest := math.Inf(-1)
	for _, k := range e.kinds {
		if k.talks() {
			strongest = max(strongest, k.txDBm)
		}
	}
	box, settings := e.box, e.channel()
	if p.Boundary == "open" {
		box.Half = 0
	}
	all = settings.Warnings(e.bundleBits(e.messageSize), e.reach, strongest, box, p.Dims)
	for _, k := range e.kinds {
		if k.jams && e.jamReach(&k) > settings.InterferenceRange && settings.InterferenceRange < p.longestDistance() {
			all = append(all, fmt.Sprintf("comm_interference_range cuts off the jamming of the kind %s at %g m, though it is over the noise out to %.3g m; raise it",
				k.name, settings.InterferenceRange, e.jamReach(&k)))
		}
	}
	if isSet(e.config, "comm_sense_dbm") && p.CommSenseDBm == 0 {
		all = append(all, "comm_sense_dbm is 0, which stands for 5 dB under the noise; to send without listening, set comm_mac: aloha")
	}
	return all
}

// span returns the largest distance of an agent from the first one, along any axis, or 1 if there is none.
func (e *engine) span() float64 {
	most := 0.0
	for _, x := range e.Position {
		h := e.box.Offset(e.Position[0], x)
		most = max(most, math.Abs(h.X), math.Abs(h.Y), math.Abs(h.Z))
	}
	return cmp.Or(most, 1)
}

// jamReach returns the distance at which a jammer sinks into the noise, in open air.
func (e *engine) jamReach(k *kind) float64 {
	over := k.jamDBm - e.p.CommPathLossDB - e.p.CommNoiseDBm
	if over <= 0 {
		return 0
	}
	return dmath.Pow(10, min(over/(10*e.p.CommPathExponent), 30))
}

// bytesPerOffer is what the radio needs to list one.
const bytesPerOffer = 16

// tabulateLinks has a row for each offer of this step to a receiver in range.
func (e *engine) tabulateLinks(rows *sim.Rows) {
	const columns = 8 // The text counts twice.
	var edges []radio.Edge
	if e.radio != nil && wantsCells(rows) {
		most := math.MaxInt
		if limit := e.tableLimit(rows); limit > 0 {
			most = int(limit / bytesPerOffer)
		}
		var err error
		if edges, err = e.radio.Edges(most); errors.Is(err, neighbors.ErrCrowded) {
			e.fitRows(rows, "links", max(int(2*e.pairsWithin(e.reach))/e.radio.Period, 2*most+2), columns)
		}
		rows.Fail(err)
	}
	n := e.fitRows(rows, "links", len(edges), columns)
	steps, senders, receivers := rows.Ints("step", n), rows.Ints("sender", n), rows.Ints("receiver", n)
	distances, fates, levels, costs := rows.Floats("distance", n), rows.Texts("fate", n), rows.Floats("rssi_dbm", n), rows.Floats("joules", n)
	for row, edge := range edges[:n] {
		put(steps, row, *e.step)
		put(senders, row, int64(edge.Sender))
		put(receivers, row, int64(edge.Receiver))
		put(fates, row, edge.Fate.String())
		if len(distances)+len(levels)+len(costs) > 0 {
			distance, level, joules := e.radio.Measure(0, edge, e.p.perBit())
			put(distances, row, distance)
			put(levels, row, level)
			put(costs, row, joules)
		}
	}
}
