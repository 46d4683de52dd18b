package swarm

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/space"
)

const maxAgents = 100_000_000

// params is the keys that every swarm has. Researchers' files use these names, so they are fixed.
//
// A key that the engine gained after its first release is tagged optional:"engine". It changes no
// hash while it is unset, and gives way to a controller's key of the same name.
type params struct {
	worldKeys     `group:"world"`
	startKeys     `group:"start"`
	sceneKeys     `group:"scene" optional:"engine"`
	controlKeys   `group:"controller"`
	motionKeys    `group:"motion"`
	collisionKeys `group:"collisions"`
	faultKeys     `group:"batteries and faults"`
	sensorKeys    `group:"sensors" optional:"engine"`
	radioKeys     `group:"radio"`
	sharedKeys    `group:"shared channel" optional:"engine" needs:"comm_channel=shared"`
}

type worldKeys struct {
	DT         float64 `key:"dt" default:"1" above:"0" max:"1e12" unit:"s" help:"time per step"`
	NumAgents  int     `default:"10" min:"1" max:"100000000" help:"number of agents; IDs are 0 to n-1"`
	Dims       int     `default:"3" min:"2" max:"3" help:"2 keeps z at 0"`
	Bound      float64 `default:"100" min:"1e-9" max:"1e15" unit:"m" help:"half-extent of the box"`
	Boundary   string  `choices:"periodic,reflect,open,teleport" help:"what the faces of the box do"`
	Integrator string  `choices:"euler,velocity_verlet,rk4" help:"euler is semi-implicit"`
}

type startKeys struct {
	InitSpread float64  `unset:"bound" min:"0" max:"1e15" unit:"m" help:"half-width of the uniform initial fill"`
	InitSpeed  float64  `min:"0" max:"1e15" unit:"m/s" help:"initial speed, in a uniformly random direction"`
	InitFile   sim.File `columns:"agent_id|id,position_x|x,position_y|y,position_z|z,velocity_x|vx,velocity_y|vy,velocity_z|vz,energy|soc,faulty,value,kind:text" help:"CSV or Parquet with a row for each agent; it sets num_agents"`
}

type sceneKeys struct {
	Kinds         sim.File `columns:"kind:text,count,controller:text,speed_limit,acc_limit,drag,collision_radius,mass,comm_range,comm_tx_dbm,sensor_range,fixed,jam_dbm,color:text" blanks:"true" help:"a table with a row for each kind of agent; it sets num_agents"`
	Obstacles     sim.File `columns:"shape:text,x,y,z,size_x,size_y,size_z,radius,loss_db" blanks:"true" picture:"true" help:"a table of solid shapes, or a PNG or PGM map in which dark is solid"`
	ObstacleScale float64  `default:"1" min:"1e-9" max:"1e9" unit:"m" needs:"obstacles" help:"the width of one pixel of a map"`
}

type controlKeys struct {
	Controller string  `live:"true" help:"what steers the agents in a step that is given no actions"`
	AccMin     float64 `default:"-1" min:"-1e15" max:"1e15" unit:"m/s²" live:"true" needs:"controller=random|kinds" help:"least acceleration per axis of the random controller"`
	AccMax     float64 `default:"1" min:"-1e15" max:"1e15" unit:"m/s²" live:"true" needs:"controller=random|kinds" help:"greatest acceleration per axis of the random controller"`
	Predictor  string  `key:"ctl_predictor" choices:"none,const_vel" live:"true" needs:"comm_range|kinds" help:"const_vel carries peers' positions forward by their age"`
}

type motionKeys struct {
	SpeedLimit float64 `min:"0" max:"1e15" unit:"m/s" live:"true" optional:"engine" help:"the greatest speed; 0 means no limit"`
	AccLimit   float64 `min:"0" max:"1e15" unit:"m/s²" live:"true" optional:"engine" help:"the greatest length of an action; 0 means no limit"`
	Drag       float64 `min:"0" max:"1e15" unit:"1/s" live:"true" optional:"engine" help:"adds an acceleration of -drag * velocity"`

	VelocityNoise float64 `min:"0" unit:"m/s" live:"true" help:"Gaussian standard deviation per axis per step; for vicsek, the width of the turn in radians"`
	ActuatorNoise float64 `min:"0" unit:"m/s²" live:"true" help:"Gaussian standard deviation per axis per step"`

	FieldType     string  `choices:"none,uniform,central" live:"true" help:"uniform is strength * (vx, vy, vz); central is strength / r² toward the origin"`
	FieldVX       float64 `key:"field_vx" live:"true" needs:"field_type=uniform" help:"x of the uniform field"`
	FieldVY       float64 `key:"field_vy" live:"true" needs:"field_type=uniform" help:"y of the uniform field"`
	FieldVZ       float64 `key:"field_vz" live:"true" needs:"field_type=uniform,dims=3" help:"z of the uniform field"`
	FieldStrength float64 `default:"1" live:"true" needs:"field_type" help:"scales the field"`
}

type collisionKeys struct {
	CollisionRadius      float64 `min:"0" max:"1e14" unit:"m" live:"true" help:"radius of each sphere; 0 turns collisions off"`
	CollisionRestitution float64 `default:"1" min:"0" max:"1" live:"true" needs:"collision_radius|kinds|obstacles" help:"1 is elastic, and 0 sticks"`
}

type faultKeys struct {
	EnergyRate float64 `min:"0" unit:"s/m²" live:"true" help:"a battery of 1 drains by this * speed² * dt"`
	BatteryJ   float64 `key:"battery_j" min:"0" unit:"J" live:"true" optional:"engine" needs:"comm_range|kinds" help:"what a full battery holds, so that the radio drains it; 0 makes talk free"`
	FaultProb  float64 `default:"0.01" min:"0" max:"1" live:"true" help:"chance that a working agent fails in a step"`
	SEURate    float64 `key:"seu_rate" min:"0" max:"1" live:"true" optional:"engine" help:"chance in a step that one bit flips in a working agent's position or velocity"`
	SEUBitLow  int     `key:"seu_bit_low" min:"0" max:"63" live:"true" optional:"engine" needs:"seu_rate" help:"the lowest bit that can flip; 0 to 51 are the fraction"`
	SEUBitHigh int     `key:"seu_bit_high" default:"51" min:"0" max:"63" live:"true" optional:"engine" needs:"seu_rate" help:"the highest bit that can flip; 52 to 62 are the exponent, and 63 the sign"`
}

type sensorKeys struct {
	SensorRange  float64 `min:"0" max:"1e15" unit:"m" live:"true" help:"how far an agent sees others and obstacles; 0 means no sensors"`
	SensorRays   int     `min:"0" max:"4096" needs:"sensor_range|kinds,obstacles" help:"distances to obstacles that each agent measures, in a level fan"`
	SensingNoise float64 `min:"0" max:"1e15" unit:"m, m/s" live:"true" needs:"sensor_range|kinds" help:"Gaussian standard deviation of each number that is sensed"`
}

type radioKeys struct {
	CommRange float64 `min:"0" max:"1e15" unit:"m" live:"true" help:"radio range; 0 means no radio"`
	linkKeys  `needs:"comm_range|kinds"`
}

type linkKeys struct {
	CommChannel      string  `choices:"links,shared" optional:"engine" help:"links are independent; a shared channel has path loss, interference and contention"`
	CommMode         string  `choices:"gate,meter" help:"gate limits views to what was delivered; meter only counts loss and the cap"`
	CommBandwidth    float64 `key:"comm_bw_kbps" min:"0" max:"1e15" unit:"kbit/s" live:"true" help:"cap on each directed link, or a shared channel's bit rate; 0 means no cap, or 250"`
	CommBundle       float64 `key:"comm_bundle_kb" default:"0.1" min:"0" max:"1e9" unit:"kB" live:"true" help:"size of a bundle, in kilobytes of 1,000 bytes"`
	CommLossProb     float64 `min:"0" max:"1" live:"true" help:"chance that a bundle on the air is lost"`
	CommLatencySteps int     `unset:"0, or from comm_latency_ms" min:"0" max:"1000000" unit:"steps" help:"delay from sending to delivery"`
	CommLatencyMS    float64 `key:"comm_latency_ms" unset:"0, or from comm_latency_steps" min:"0" unit:"ms" help:"the same delay in time, rounded to steps"`
	CommTTLSteps     int     `unset:"comm_period_steps" min:"1" max:"1000000" unit:"steps" help:"how long a received bundle stays in the view"`
	CommPeriodSteps  int     `default:"1" min:"1" max:"1000000" unit:"steps" help:"agent i sends when (step + i) % period is 0"`
	CommMessageSize  int     `min:"0" max:"4096" help:"floats of the caller's own in each bundle"`
	CommMessageBits  int     `unset:"32 if shared, else 0" min:"0" max:"1000000" unit:"bits" optional:"engine" help:"what each float of a message adds to its bundle"`
	CommEb0          float64 `key:"comm_eb0_j_per_bit" default:"2e-10" min:"0" max:"1e15" unit:"J/bit" live:"true" needs:"comm_channel=links" help:"energy per bit at distance d is eb0 * (d / d0)²"`
	CommD0           float64 `key:"comm_d0_m" default:"1000" min:"1e-9" max:"1e15" unit:"m" live:"true" needs:"comm_channel=links" help:"the distance d0"`
	CommSeed         int64   `min:"0" live:"true" seed:"true" help:"seeds the radio's losses"`
	CommStats        bool    `optional:"engine" help:"adds the age of information and the network's components to the metrics"`
}

type sharedKeys struct {
	CommTxDBm             float64 `key:"comm_tx_dbm" min:"-300" max:"300" unit:"dBm" live:"true" help:"transmit power"`
	CommPathLossDB        float64 `key:"comm_path_loss_db" default:"46.68" min:"-300" max:"300" unit:"dB" live:"true" help:"path loss at 1 m"`
	CommPathExponent      float64 `default:"3" min:"0" max:"10" live:"true" help:"received power falls as distance to this power"`
	CommNoiseDBm          float64 `key:"comm_noise_dbm" default:"-107" min:"-300" max:"300" unit:"dBm" live:"true" help:"the noise floor"`
	CommShadowDB          float64 `key:"comm_shadow_db" min:"0" max:"50" unit:"dB" live:"true" help:"standard deviation of log-normal shadowing, fixed for each pair"`
	CommFading            string  `choices:"none,rayleigh" live:"true" help:"fast fading of each link"`
	CommFadingSteps       int64   `default:"1" min:"1" max:"1000000" unit:"steps" live:"true" needs:"comm_fading" help:"how long one draw of fading lasts"`
	CommInterferenceRange float64 `min:"0" max:"2e15" unit:"m" live:"true" help:"no signal is felt from farther; 0 means twice comm_range"`
	CommDecoder           string  `choices:"oqpsk,threshold" live:"true" help:"oqpsk is 802.15.4's error curve; threshold needs comm_sinr_db"`
	CommSINRDB            float64 `key:"comm_sinr_db" default:"4" min:"-300" max:"300" unit:"dB" live:"true" needs:"comm_decoder=threshold" help:"the least ratio of signal to interference and noise that decodes"`
	CommMAC               string  `key:"comm_mac" choices:"csma,aloha,slotted,tdma" live:"true" help:"how agents take turns on the channel"`
	CommSendProb          float64 `default:"1" min:"0" max:"1" live:"true" help:"chance that an agent whose turn it is sends"`
	CommSenseDBm          float64 `key:"comm_sense_dbm" min:"-300" max:"0" unit:"dBm" live:"true" needs:"comm_mac=csma" help:"the power at which the channel sounds busy; 0 means 5 dB under the noise"`
}

// gainNeeds names the built-in controllers that read each of their keys.
var gainNeeds = map[string]string{
	"ctl_cohesion": "controller=flocking", "ctl_alignment": "controller=flocking", "ctl_separation": "controller=flocking",
	"ctl_spacing": "controller=flocking", "ctl_cruise": "controller=flocking",
	"ctl_gain": "controller=rendezvous|controller=consensus", "ctl_damping": "controller=rendezvous",
}

// editParam says of the engine's keys what their tags cannot.
func editParam(p *sim.Param, controllers []string) {
	switch p.Key {
	case "controller":
		p.Choices = controllers
	case "kinds":
		p.Cells = kindCells(controllers)
	case "seed":
		p.Max, p.Help, p.Group = new(float64(math.MaxUint32)), "seeds everything random except the radio", "world"
	}
	if need, ok := gainNeeds[p.Key]; ok {
		p.Needs = []string{need + "|kinds"}
	}
}

func isSet(config sim.Config, key string) bool {
	_, set := config.Values[key]
	return set
}

// latencyFromMS rounds halves up, also where the quotient falls a hair short, as 150 ms by 0.1 s does.
func (p *params) latencyFromMS() float64 {
	return math.Floor(float64(p.CommLatencyMS/1000/p.DT*(1+1e-12)) + 0.5)
}

func (p *params) spread(config sim.Config) float64 {
	if isSet(config, "init_spread") {
		return p.InitSpread
	}
	return p.Bound
}

func (p *params) box() space.Box { return space.Box{Half: p.Bound, Periodic: p.Boundary == "periodic"} }

// farthest is the bound on each coordinate of a position.
func (p *params) farthest() float64 {
	if p.Boundary == "open" {
		return math.MaxFloat64
	}
	return p.Bound
}

func (p *params) shared() bool { return p.CommChannel == "shared" }

// longestDistance is how far apart two agents can be.
func (p *params) longestDistance() float64 {
	diagonal := float64(p.farthest() * math.Sqrt(float64(p.Dims)))
	if p.Boundary == "periodic" {
		return diagonal
	}
	return diagonal + diagonal
}
