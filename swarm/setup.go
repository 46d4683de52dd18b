package swarm

import (
	"errors"
	"iter"

	"github.com/retick/retick/sim"
)

// A setup is all that follows from the keys' present values.
type setup struct {
	p      *params
	config sim.Config
	n      int
	// kinds has one entry, made of the keys, where there is no table of kinds.
	kinds []kind
	// These are the greatest comm_range, collision_radius and sensor_range of any kind.
	reach, radius, sight float64
	// limited says that some kind is fixed, or has drag or a limit.
	limited bool
	// wants is what all the kinds' controllers need of the engine.
	wants needs
}

// A roster is a model's controllers, by name.
type roster struct {
	names []string
	needs []needs
}

// newSetup reads the kinds, with the cells that are set, and checks the keys against each other.
func newSetup(p *params, config sim.Config, cells iter.Seq2[string, string], controllers *roster) (setup, error) {
	s := setup{p: p, config: config, n: p.NumAgents}
	if err := s.readKinds(cells, controllers.names); err != nil {
		return s, err
	}
	for i := range s.kinds {
		k := &s.kinds[i]
		if k.talks() {
			s.reach = max(s.reach, k.commRange)
		}
		s.radius, s.sight = max(s.radius, k.radius), max(s.sight, k.sensorRange)
		s.limited = s.limited || k.fixed || k.drag > 0 || k.speedLimit > 0 || k.accLimit > 0
		own, all := controllers.needs[k.pilot], &s.wants
		all.messageSize, all.memoryBytes = max(all.messageSize, own.messageSize), own.memoryBytes
		all.value, all.looks, all.senses = all.value || own.value, all.looks || own.looks, all.senses || own.senses
	}
	return s, s.check()
}

func (s *setup) hasKinds() bool { return s.p.Kinds.Name != "" }

// uses reports whether any kind has that controller.
func (s *setup) uses(controller string) bool {
	for i := range s.kinds {
		if s.kinds[i].controller == controller {
			return true
		}
	}
	return false
}

func (s *setup) check() error {
	p := s.p
	var faults []error
	fail := func(key, format string, args ...any) { faults = append(faults, sim.BadKey(key, format, args...)) }
	if p.AccMin > p.AccMax && s.uses("random") {
		fail("acc_min", "%g is above acc_max, %g", p.AccMin, p.AccMax)
	}
	if p.Boundary != "open" && s.radius > p.Bound {
		fail("collision_radius", "a sphere of radius %g does not fit a box with bound %g", s.radius, p.Bound)
	}
	if steps := p.latencyFromMS(); steps > 1e6 {
		fail("comm_latency_ms", "%g ms is %.3g steps of %g s; the most is 1000000", p.CommLatencyMS, steps, p.DT)
	} else if isSet(s.config, "comm_latency_ms") && isSet(s.config, "comm_latency_steps") && int(steps) != p.CommLatencySteps {
		fail("comm_latency_ms", "%g ms is %g steps of %g s, but comm_latency_steps is %d; set only one of them",
			p.CommLatencyMS, steps, p.DT, p.CommLatencySteps)
	}
	if s.uses("vicsek") {
		if p.Dims != 2 {
			fail("controller", "vicsek needs dims: 2")
		}
		if p.Integrator != "euler" {
			fail("integrator", "the vicsek controller needs euler")
		}
	}
	if p.SEUBitLow > p.SEUBitHigh {
		fail("seu_bit_low", "%d is above seu_bit_high, %d", p.SEUBitLow, p.SEUBitHigh)
	}
	return errors.Join(append(faults, s.checkChannel(s.fixedRadio().MessageSize))...)
}
