package golden

import (
	"strings"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

const (
	listening = "num_agents=300 bound=12 dt=0.1 init_speed=2 comm_range=5 comm_loss_prob=0.2 comm_latency_steps=2 fault_prob=0.005 "
	sharing   = "comm_channel=shared num_agents=120 dims=2 bound=250 dt=0.03 init_speed=20 controller=flocking comm_range=120 fault_prob=0.005 "
)

// radios reach each way in which a view is summed, and each part of the shared channel. The hashes
// of the first group are also those of the first release, which built every view in full.
var radios = []struct{ name, keys, hash string }{
	{"fresh", listening + "controller=flocking", "e655c65fec6731c6"},
	{"long rows", listening + "controller=flocking comm_range=11", "62cdd7b7cba73f01"},
	{"predicted", listening + "controller=flocking ctl_predictor=const_vel", "183250bc380b0627"},
	{"held", listening + "controller=flocking ctl_predictor=const_vel comm_ttl_steps=3 comm_period_steps=2", "474ef33ab093fee8"},
	{"held long", listening + "controller=rendezvous comm_ttl_steps=12 comm_period_steps=6 boundary=reflect", "a8046eef06950673"},
	{"held messages", listening + "controller=consensus ctl_gain=0.01 comm_ttl_steps=3", "489b21749f490298"},

	{"csma", sharing + "comm_loss_prob=0.1 comm_latency_steps=1", "db726626c44ca222"},
	{"csma in many tasks", sharing + "num_agents=1100 dims=3 bound=700 comm_ttl_steps=2", "d5325219785cf170"},
	{"aloha", sharing + "comm_mac=aloha comm_decoder=threshold comm_path_exponent=2.8 comm_send_prob=0.5 battery_j=0.001", "1f655539820df17f"},
	{"slotted", sharing + "comm_mac=slotted comm_fading=rayleigh comm_fading_steps=3 comm_stats=on", "b75b695c7f21f3a1"},
	{"tdma", sharing + "comm_mac=tdma comm_shadow_db=6 boundary=reflect", "04cdcd5c2e2c8ac3"},
}

func TestRadioHashes(t *testing.T) {
	for _, c := range radios {
		t.Run(c.name, func(t *testing.T) {
			config := sim.Config{Values: map[string]string{}}
			for pair := range strings.FieldsSeq(c.keys) {
				key, value, _ := strings.Cut(pair, "=")
				config.Values[key] = value
			}
			if got := oneHash(t, swarm.Model, config, 8); got != c.hash {
				t.Errorf("the hash is %s, and was %s", got, c.hash)
			}
		})
	}
}
