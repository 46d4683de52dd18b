// Package rl turns swarm worlds into reinforcement-learning environments: actions, observations
// and rewards, for many worlds at once.
//
// An observation is made from the agent's own state, its peer view and its sensors, and from nothing else.
// Rewards see the truth. The package touches no clock, file or network.
package rl

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
)

// Task is what agents see, may do and are paid for.
type Task struct {
	// Reward names a built-in reward. If it is nil, rewards are the caller's affair.
	Reward *string `json:"task"`
	// Peers is how many of the nearest delivered peers an observation holds.
	Peers int `json:"num_peers"`
	// MaxAcceleration is what an action of 1 comes to.
	MaxAcceleration float64 `json:"max_acceleration"`
	// CoverageCap is the most that coverage pays. Nil means the radio's range.
	CoverageCap *float64 `json:"coverage_cap"`
	// OwnPosition puts an agent's position in its observation. Otherwise those numbers are zero.
	OwnPosition bool `json:"observe_position"`

	// Actions is "discrete" if an action is one whole number. Transmit lets it say whether to send.
	Actions  string `json:"actions"`
	Transmit bool   `json:"transmit_action"`
	// Adjacency adds who heard whom to each outcome.
	Adjacency bool `json:"adjacency"`
	// Kinds, RSSI and Sensors add to the end of an observation. Nil leaves it to the built-in task.
	Kinds   *bool `json:"observe_kinds"`
	RSSI    bool  `json:"observe_rssi"`
	Sensors *bool `json:"observe_sensors"`
	// Sensed is how many of the nearest sensed agents of each kind an observation holds.
	Sensed int `json:"num_sensed"`
}

// builtIn returns the built-in task, which is the zero one if the caller pays the rewards.
func (t Task) builtIn() builtIn {
	if t.Reward == nil {
		return builtIn{}
	}
	return builtIns[*t.Reward]
}

func (t Task) observes(asked *bool) bool {
	if asked != nil {
		return *asked
	}
	return t.builtIn().scene != nil
}

const maxPeers = 1024

// Check returns a [*sim.ConfigError] for an option that is out of range.
func (t Task) Check() error {
	switch {
	case t.Reward != nil && t.builtIn().reward == nil:
		names := slices.Sorted(maps.Keys(builtIns))
		return sim.BadKey("task", "%.40q is not one of %s%s", *t.Reward, strings.Join(names, ", "), suggest.Hint(*t.Reward, names))
	case t.Peers < 0 || t.Peers > maxPeers:
		return sim.BadKey("num_peers", "%d is out of range; it must be 0 to %d", t.Peers, maxPeers)
	case t.Sensed < 0 || t.Sensed > maxPeers:
		return sim.BadKey("num_sensed", "%d is out of range; it must be 0 to %d", t.Sensed, maxPeers)
	case t.MaxAcceleration <= 0:
		return sim.BadKey("max_acceleration", "%v is out of range; it must be above 0", t.MaxAcceleration)
	case t.CoverageCap != nil && *t.CoverageCap <= 0:
		return sim.BadKey("coverage_cap", "%v is out of range; it must be above 0", *t.CoverageCap)
	}
	return nil
}

// EpisodeSeeds returns the keys seed and comm_seed for one episode of a seeded sequence.
// The first episode, 0, keeps a seed that fits the keys' 32 bits, so that the command line can
// spawn the same world.
func EpisodeSeeds(seed, episode int64) (physics, radio int64) {
	draw := func(purpose string) int64 {
		return int64(rng.NewKey(seed).For(purpose).At(episode).Stream().Uint64() >> 32)
	}
	if episode == 0 && seed <= math.MaxUint32 {
		return seed, draw("episode radio")
	}
	return draw("episode physics"), draw("episode radio")
}
