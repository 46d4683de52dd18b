package golden

// These models stand for users' programs, written against the first release. Never edit them: their
// keys, metrics and fields have names that the engine took later.

import (
	"github.com/retick/retick/dmath"
	"github.com/retick/retick/grid"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

type herdKeys struct {
	Drag        float64 `default:"0.2" live:"true"`
	SpeedLimit  float64 `default:"0.5" live:"true"`
	SensorRange float64 `default:"2"`
	Kinds       int     `default:"3" min:"1"`
}

type herdMemory struct {
	Kind  int
	Heard float64
	Trail [2]dmath.Vec3
}

var herd = swarm.Define(swarm.Controller[herdKeys, herdMemory]{
	Name: "herd", MessageSize: 1,
	Defaults: map[string]string{"num_agents": "16", "bound": "4", "dt": "0.1", "init_speed": "2", "comm_range": "3", "drag": "0.3"},
	Init:     func(k *herdKeys, a *swarm.Agent, m *herdMemory) { m.Kind = a.ID % k.Kinds },
	Decide: func(k *herdKeys, a *swarm.Agent, m *herdMemory) (push dmath.Vec3) {
		for i := range a.Peers {
			if p := &a.Peers[i]; p.Offset.Len() < k.SensorRange {
				push, m.Heard = push.Add(p.Offset), m.Heard+p.Message(0)
			}
		}
		a.Message[0], m.Trail = a.Rand().Float64(), [2]dmath.Vec3{a.Position, m.Trail[0]}
		if a.Velocity.Len() > k.SpeedLimit {
			push = push.Sub(a.Velocity.Scale(k.Drag))
		}
		return push
	},
})

type meadowKeys struct {
	Size  int `default:"12"`
	Links int `default:"9" live:"true"`
}

type (
	tuft struct{ BareFor int }
	hare struct {
		Energy, Degree int
		Heading        float64
	}
	tally struct{ Births []int64 }

	meadowUniverse = grid.Universe[meadowKeys, tuft, hare, tally]
	meadowView     = grid.View[meadowKeys, tuft, hare, tally]
	meadowTurn     = grid.Turn[meadowKeys, tuft, hare, tally]
)

var meadow = grid.Define(grid.Definition[meadowKeys, tuft, hare, tally]{
	Name:  "meadow",
	Kinds: []grid.KindInfo{{Name: "hares"}},
	Size:  func(p meadowKeys) grid.Size { return grid.Size{Width: p.Size, Height: p.Size, Wrap: true} },
	Init: func(u *meadowUniverse) error {
		for range 10 {
			u.Spawn(0, u.RandomPos(), hare{Energy: 10})
		}
		u.Globals().Births = []int64{10}
		return nil
	},
	Step: grid.Phases(
		grid.Shuffled(grid.Any, func(t *meadowTurn) {
			h := t.State()
			h.Energy, h.Heading = h.Energy-1, t.Rand().Float64()
			grass, seen := t.NearestCell(grid.Circle(t.Pos(), 2), func(c tuft) bool { return c.BareFor == 0 })
			switch {
			case h.Energy < 0:
				t.Die()
			case h.Energy > 14:
				h.Energy, h.Degree = h.Energy/2, h.Degree+1
				t.Spawn(0, h)
			case !seen:
				t.Wander()
			case grass == t.Pos():
				h.Energy += 4
				t.SetCell(grass, tuft{t.Params.Links})
			default:
				t.StepToward(grass)
			}
			t.Set(h)
		}),
		grid.EachCell(func(_ *meadowView, _ grid.Pos, c tuft) tuft { return tuft{max(c.BareFor-1, 0)} }),
	),
	Metrics: func(v *meadowView, m *sim.Metrics) { m.Count("links", int64(v.Params.Links)) },
})
