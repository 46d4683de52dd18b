package swarm

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/retick/retick/dmath"
)

func (e *engine) warnings() []string {
	p, config := e.p, e.config
	var all []string
	warn := func(when bool, format string, args ...any) {
		if when {
			all = append(all, fmt.Sprintf(format, args...))
		}
	}
	set := slices.AppendSeq(p.changedSince(&e.initial), maps.Keys(config.Values))
	slices.Sort(set)
	set = slices.Compact(set)
	idle := func(prefix, lacking string) {
		for _, key := range set {
			warn(strings.HasPrefix(key, prefix) && key != lacking, "%s has no effect without %s", key, lacking)
		}
	}

	if !isSet(config, "fault_prob") && p.FaultProb == 0.01 {
		steps := config.Steps
		if steps <= 0 {
			steps = 500
		}
		left := math.Round(float64(float64(e.n) * dmath.Pow(1-p.FaultProb, float64(steps))))
		warn(true, "fault_prob is unset, and its default of 0.01 leaves about %.0f of %d agents working after %d steps; "+
			"set fault_prob: 0 for no faults", left, e.n, steps)
	}
	if e.radio == nil {
		idle("comm_", "comm_range")
		warn(e.chosen().looks, "controller %s sees no peers without comm_range", p.Controller)
	} else {
		warn(p.CommLatencyMS > 0 && e.radio.Latency == 0, "comm_latency_ms: %g ms rounds to 0 steps of %g s, so there is no delay", p.CommLatencyMS, p.DT)
		warn(p.link().Capped, "comm_bw_kbps: a bundle of %g kB does not fit %g kbps in a step of %g s, so all are dropped", p.CommBundle, p.CommBandwidth, p.DT)
	}
	if p.FieldType == "none" {
		idle("field_", "field_type")
	}
	warn(p.Controller == "vicsek" && p.InitSpeed == 0, "controller vicsek flies at init_speed, which is 0")
	if file := p.InitFile.Name; file != "" {
		warn(isSet(config, "num_agents") && p.NumAgents != e.n, "num_agents is %d, but %s has %d agents, and the file decides", p.NumAgents, file, e.n)
		warn(e.renumbered, "the IDs in %s are not 0 to %d, so its agents are renumbered in their order", file, e.n-1)
	} else {
		warn(p.Boundary != "open" && p.InitSpread > p.Bound, "init_spread is beyond bound, so the boundary folds agents back into the box")
	}
	flat := 0
	for _, energy := range e.Energy {
		if energy == 0 {
			flat++
		}
	}
	warn(flat > 0, "flat batteries took out %d of %d agents; drain grows with speed squared, so check energy_rate", flat, e.n)
	return all
}

// changedSince names the radio's and the field's keys that an input has changed. It leaves out
// comm_seed, which reseeding sets in every run.
func (p *params) changedSince(old *params) (keys []string) {
	for key, changed := range map[string]bool{
		"comm_bw_kbps": p.CommBandwidth != old.CommBandwidth, "comm_bundle_kb": p.CommBundle != old.CommBundle,
		"comm_loss_prob": p.CommLossProb != old.CommLossProb, "comm_eb0_j_per_bit": p.CommEb0 != old.CommEb0,
		"comm_d0_m": p.CommD0 != old.CommD0, "field_strength": p.FieldStrength != old.FieldStrength,
		"field_vx": p.FieldVX != old.FieldVX, "field_vy": p.FieldVY != old.FieldVY, "field_vz": p.FieldVZ != old.FieldVZ,
	} {
		if changed {
			keys = append(keys, key)
		}
	}
	return keys
}
