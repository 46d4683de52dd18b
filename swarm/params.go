package swarm

import (
	"errors"
	"math"

	"github.com/retick/retick/internal/kit/radio"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/space"
)

const maxAgents = 100_000_000

// params is the keys that every swarm has. Researchers' files use these names, so they are fixed.
type params struct {
	DT         float64  `key:"dt" default:"1" above:"0" max:"1e12" unit:"s" help:"time per step"`
	NumAgents  int      `default:"10" min:"1" max:"100000000" help:"number of agents; IDs are 0 to n-1"`
	Dims       int      `default:"3" min:"2" max:"3" help:"2 keeps z at 0"`
	Bound      float64  `default:"100" min:"1e-9" max:"1e15" unit:"m" help:"half-extent of the box"`
	Boundary   string   `choices:"periodic,reflect,open" help:"what the faces of the box do"`
	Integrator string   `choices:"euler,velocity_verlet,rk4" help:"euler is semi-implicit"`
	InitSpread float64  `unset:"bound" min:"0" max:"1e15" unit:"m" help:"half-width of the uniform initial fill"`
	InitSpeed  float64  `min:"0" max:"1e15" unit:"m/s" help:"initial speed, in a uniformly random direction"`
	InitFile   sim.File `columns:"agent_id|id,position_x|x,position_y|y,position_z|z,velocity_x|vx,velocity_y|vy,velocity_z|vz,energy|soc,faulty,value" help:"CSV or Parquet with a row for each agent; it sets num_agents"`

	Controller string  `live:"true" help:"what steers the agents in a step that is given no actions"`
	AccMin     float64 `default:"-1" min:"-1e15" max:"1e15" unit:"m/s²" live:"true" help:"least acceleration per axis of the random controller"`
	AccMax     float64 `default:"1" min:"-1e15" max:"1e15" unit:"m/s²" live:"true" help:"greatest acceleration per axis of the random controller"`
	Predictor  string  `key:"ctl_predictor" choices:"none,const_vel" live:"true" help:"const_vel carries peers' positions forward by their age"`

	VelocityNoise float64 `min:"0" unit:"m/s" live:"true" help:"Gaussian standard deviation per axis per step; for vicsek, the width of the turn in radians"`
	ActuatorNoise float64 `min:"0" unit:"m/s²" live:"true" help:"Gaussian standard deviation per axis per step"`

	FieldType     string  `choices:"none,uniform,central" live:"true" help:"uniform is strength * (vx, vy, vz); central is strength / r² toward the origin"`
	FieldVX       float64 `key:"field_vx" live:"true" help:"x of the uniform field"`
	FieldVY       float64 `key:"field_vy" live:"true" help:"y of the uniform field"`
	FieldVZ       float64 `key:"field_vz" live:"true" help:"z of the uniform field"`
	FieldStrength float64 `default:"1" live:"true" help:"scales the field"`

	CollisionRadius      float64 `min:"0" max:"1e14" unit:"m" live:"true" help:"radius of each sphere; 0 turns collisions off"`
	CollisionRestitution float64 `default:"1" min:"0" max:"1" live:"true" help:"1 is elastic, and 0 sticks"`
	EnergyRate           float64 `min:"0" unit:"s/m²" live:"true" help:"a battery of 1 drains by this * speed² * dt"`
	FaultProb            float64 `default:"0.01" min:"0" max:"1" live:"true" help:"chance that a working agent fails in a step"`

	CommRange        float64 `min:"0" max:"1e15" unit:"m" live:"true" help:"radio range; 0 means no radio"`
	CommMode         string  `choices:"gate,meter" help:"gate limits views to what was delivered; meter only counts loss and the cap"`
	CommBandwidth    float64 `key:"comm_bw_kbps" min:"0" max:"1e15" unit:"kbit/s" live:"true" help:"cap on each directed link; 0 means none"`
	CommBundle       float64 `key:"comm_bundle_kb" default:"0.1" min:"0" max:"1e9" unit:"kB" live:"true" help:"size of a bundle, in kilobytes of 1,000 bytes"`
	CommLossProb     float64 `min:"0" max:"1" live:"true" help:"chance that a bundle on the air is lost"`
	CommLatencySteps int     `unset:"0, or from comm_latency_ms" min:"0" max:"1000000" unit:"steps" help:"delay from sending to delivery"`
	CommLatencyMS    float64 `key:"comm_latency_ms" unset:"0, or from comm_latency_steps" min:"0" unit:"ms" help:"the same delay in time, rounded to steps"`
	CommTTLSteps     int     `unset:"comm_period_steps" min:"1" max:"1000000" unit:"steps" help:"how long a received bundle stays in the view"`
	CommPeriodSteps  int     `default:"1" min:"1" max:"1000000" unit:"steps" help:"agent i sends when (step + i) % period is 0"`
	CommMessageSize  int     `min:"0" max:"4096" help:"floats of the caller's own in each bundle"`
	CommEb0          float64 `key:"comm_eb0_j_per_bit" default:"2e-10" min:"0" max:"1e15" unit:"J/bit" live:"true" help:"energy per bit at distance d is eb0 * (d / d0)²"`
	CommD0           float64 `key:"comm_d0_m" default:"1000" min:"1e-9" max:"1e15" unit:"m" live:"true" help:"the distance d0"`
	CommSeed         int64   `min:"0" live:"true" seed:"true" help:"seeds the radio's losses"`
}

func (p *params) check(config sim.Config) error {
	var faults []error
	fail := func(key, format string, args ...any) { faults = append(faults, sim.BadKey(key, format, args...)) }
	if p.AccMin > p.AccMax && p.Controller == "random" {
		fail("acc_min", "%g is above acc_max, %g", p.AccMin, p.AccMax)
	}
	if p.Boundary != "open" && p.CollisionRadius > p.Bound {
		fail("collision_radius", "a sphere of radius %g does not fit a box with bound %g", p.CollisionRadius, p.Bound)
	}
	if steps := p.latencyFromMS(); steps > 1e6 {
		fail("comm_latency_ms", "%g ms is %.3g steps of %g s; the most is 1000000", p.CommLatencyMS, steps, p.DT)
	} else if isSet(config, "comm_latency_ms") && isSet(config, "comm_latency_steps") && int(steps) != p.CommLatencySteps {
		fail("comm_latency_ms", "%g ms is %g steps of %g s, but comm_latency_steps is %d; set only one of them",
			p.CommLatencyMS, steps, p.DT, p.CommLatencySteps)
	}
	if p.Controller == "vicsek" {
		if p.Dims != 2 {
			fail("controller", "vicsek needs dims: 2")
		}
		if p.Integrator != "euler" {
			fail("integrator", "the vicsek controller needs euler")
		}
	}
	return errors.Join(faults...)
}

func isSet(config sim.Config, key string) bool {
	_, set := config.Values[key]
	return set
}

// latencyFromMS rounds halves up, also where the quotient falls a hair short, as 150 ms by 0.1 s does.
func (p *params) latencyFromMS() float64 {
	return math.Floor(float64(p.CommLatencyMS/1000/p.DT*(1+1e-12)) + 0.5)
}

func (p *params) agents() int {
	if p.InitFile.Name != "" {
		return len(p.InitFile.Lines)
	}
	return p.NumAgents
}

func (p *params) spread(config sim.Config) float64 {
	if isSet(config, "init_spread") {
		return p.InitSpread
	}
	return p.Bound
}

func (p *params) box() space.Box { return space.Box{Half: p.Bound, Periodic: p.Boundary == "periodic"} }

// fixedRadio is the radio's set-up for a controller that sends that many floats.
func (p *params) fixedRadio(messageSize int) radio.Fixed {
	f := radio.Fixed{
		Box: p.box(), Agents: p.agents(), MessageSize: max(p.CommMessageSize, messageSize), Meter: p.CommMode == "meter",
		Latency: max(p.CommLatencySteps, int(p.latencyFromMS())), TTL: p.CommTTLSteps, Period: p.CommPeriodSteps,
	}
	if f.TTL == 0 {
		f.TTL = f.Period
	}
	return f
}

func (p *params) link() radio.Link {
	bits := math.Round(float64(p.CommBundle * 8000))
	return radio.Link{
		Range: p.CommRange, Bits: bits, Loss: p.CommLossProb, Seed: p.CommSeed,
		Capped: p.CommBandwidth > 0 && bits > math.Round(float64(p.CommBandwidth*1000*p.DT)),
	}
}
