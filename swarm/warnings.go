package swarm

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/state"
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
			warn(strings.HasPrefix(key, prefix) && key != lacking && !laterKeys()[key], "%s has no effect without %s", key, lacking)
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
		if i := slices.IndexFunc(e.kinds, func(k kind) bool { return e.pilots[k.pilot].looks }); i >= 0 && e.sight == 0 {
			warn(true, "controller %s sees no peers without comm_range", e.kinds[i].controller)
		}
	} else {
		warn(p.CommLatencyMS > 0 && e.radio.Latency == 0, "comm_latency_ms: %g ms rounds to 0 steps of %g s, so there is no delay", p.CommLatencyMS, p.DT)
		warn(e.link(e.messageSize).Capped, "comm_bw_kbps: a bundle of %g kB does not fit %g kbps in a step of %g s, so all are dropped", e.bundleBits(e.messageSize)/8000, p.CommBandwidth, p.DT)
		all = append(all, e.channelWarnings()...)
	}
	if p.FieldType == "none" {
		idle("field_", "field_type")
	}
	warn(e.uses("vicsek") && p.InitSpeed == 0, "controller vicsek flies at init_speed, which is 0")
	if file := p.InitFile.Name; file != "" {
		warn(isSet(config, "num_agents") && p.NumAgents != e.n, "num_agents is %d, but %s has %d agents, and the file decides", p.NumAgents, file, e.n)
		warn(e.renumbered, "the IDs in %s are not 0 to %d, so its agents are renumbered in their order", file, e.n-1)
	} else {
		warn(e.hasKinds() && isSet(config, "num_agents") && p.NumAgents != e.n,
			"num_agents is %d, but the counts in %s add up to %d, and they decide", p.NumAgents, p.Kinds.Name, e.n)
		warn(p.Boundary != "open" && p.InitSpread > p.Bound, "init_spread is beyond bound, so the boundary folds agents back into the box")
	}
	flat := 0
	for _, energy := range e.Energy {
		if energy == 0 {
			flat++
		}
	}
	if p.BatteryJ > 0 {
		warn(flat > 0, "flat batteries took out %d of %d agents; check battery_j and energy_rate", flat, e.n)
	} else {
		warn(flat > 0, "flat batteries took out %d of %d agents; drain grows with speed squared, so check energy_rate", flat, e.n)
	}
	warn(e.box.Periodic && e.radius > dmath.Mul(0.4, p.Bound),
		"collision_radius: spheres of %g m, over 0.4 of bound, can collide through the wrong periodic image; raise bound", e.radius)
	warn(p.SEURate > 0 && !isSet(config, "seu_rate"), "seu_flips_total is a metric only in a run that starts with seu_rate set, even to 0")
	e.sceneWarnings(warn)
	return all
}

func (e *engine) sceneWarnings(warn func(when bool, format string, args ...any)) {
	p := e.p
	var members [maxKinds]int
	for _, k := range e.kindOf {
		members[k]++
	}
	for i, k := range e.kinds {
		prefix := ""
		if e.hasKinds() {
			prefix = keyName(k.name) + "."
		}
		warn(k.drag*p.DT > 1 && !k.fixed, "%sdrag * dt is %g, so a step overshoots rest, and past 2 speeds can grow; lower dt", prefix, k.drag*p.DT)
		warn(k.jams && (!p.shared() || e.radio == nil), "%sjam_dbm jams nothing without comm_range and comm_channel: shared", prefix)
		warn(e.fileNamesKinds() && k.count >= 0 && k.count != members[i],
			"%scount is %d, but %s has %d of them, and the file decides", prefix, k.count, p.InitFile.Name, members[i])
	}
	warn(p.Obstacles.Name != "" && e.walls == nil, "%s has no obstacle in it", p.Obstacles.Name)
	if w := e.walls; w != nil {
		warn(w.ignored > 0, "%s:%d: a size that this shape does not have is ignored; a box has size_x and size_y, and round shapes a radius", p.Obstacles.Name, w.ignored)
		warn(p.Obstacles.Pixels == nil && p.ObstacleScale != 1, "obstacle_scale sizes the pixels of a map, and has no effect on a table of shapes")
		outside := w.Outside()
		warn(outside > 0, "%d of the %d shapes of %s lie outside the box, and do nothing; raise bound", outside, len(w.Shapes()), p.Obstacles.Name)
	}
}

// laterKeys is the keys of which package sim warns by itself.
var laterKeys = sync.OnceValue(func() map[string]bool {
	later := map[string]bool{}
	for _, f := range state.ParamFields(reflect.TypeFor[params]()) {
		later[f.Key] = f.Optional
	}
	return later
})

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
