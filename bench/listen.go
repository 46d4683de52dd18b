package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

func init() {
	suites["listen"] = listenSuite
	children["flock"] = flockAlone
}

const listenMethod = `
100,000 agents steer by what a lossy radio delivers, with 30 peers in range of each. They are a random gas in a periodic cube:
range 2.5, speed 1.7, ` + "`dt`" + ` 0.005, velocity Verlet, loss 0.1, latency 3, no faults. Times are per agent per step, on one thread,
over enough steps to include several rebuilds of the neighbour lists.

The peer is LAMMPS on a gas of the same size, density and speed, with ` + "`lj/cut`" + ` at 2.5 and ` + "`fix nve`" + `. Like Retick, it reuses its
neighbour lists, with a skin of 0.3. The work differs: LAMMPS computes one force for each pair, and Retick the loss and energy of
each bundle, and each agent's view and steering. A user's controller is the same flocking, written with ` + "`swarm.Define`" + `. The portable
kernels are what arm64 and the browser run.`

func listenSuite(r *report) error {
	r.section("Swarms that listen", listenMethod)
	flock := flockingGas()
	with := func(controller string, keys ...string) gas {
		g := flock
		g.controller, g.keys = controller, keys
		return g
	}
	looping, summing := with("own"), with("own")
	looping.model, summing.model = ownFlocking(false), ownFlocking(true)
	const steps = 40
	for _, c := range []struct {
		name   string
		gas    gas
		target target
	}{
		{"`flocking`", flock, atLeast(1.2)},
		{"`flocking`, with ttl 3, a period of 2 and `const_vel`", with("flocking", "comm_ttl_steps=3", "comm_period_steps=2", "ctl_predictor=const_vel"), target{}},
		{"`rendezvous`", with("rendezvous"), target{}},
		{"`consensus`", with("consensus", "ctl_gain=0.01"), target{}},
		{"a user's controller, with `Agent.Sums`", summing, atLeast(0.7)},
		{"a user's controller, with a loop over `Agent.Peers`", looping, target{}},
		{"`flocking`, with the portable kernels", gas{}, target{}},
	} {
		if !r.wants(c.name) {
			continue
		}
		ours := portableFlock
		if c.gas.agents > 0 {
			running, err := c.gas.start()
			if err != nil {
				return err
			}
			ours = running.side(steps)
		}
		got, err := r.interleave(ours, func() (float64, error) {
			ns, _, err := lammps(flock, 0.3, 36)
			return ns, err
		})
		if err != nil {
			return err
		}
		r.row(c.name, got[0].in(" ns"), "LAMMPS: "+got[1].in(" ns"), got[1].over(got[0]), "×", c.target)
	}
	return nil
}

func flockingGas() gas {
	g := gasOf(100_000, 30)
	g.controller = "flocking"
	return g
}

// portableFlock needs a process of its own, since the kernels are chosen at start.
func portableFlock() (float64, error) {
	cmd := child("flock")
	cmd.Env = append(os.Environ(), "RETICK_SIMD=off")
	said, err := output(cmd)
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(strings.TrimSpace(said), 64)
}

func flockAlone([]string) error {
	running, err := flockingGas().start()
	if err != nil {
		return err
	}
	ns, err := running.side(40)()
	fmt.Println(ns)
	return err
}

// ownFlocking is the built-in rule at its default gains, as a user would write it.
func ownFlocking(lazy bool) sim.Model {
	const spacing = 0.4 * gasRange
	return swarm.Define(swarm.Controller[struct{}, struct{}]{
		Name: "own", LazyPeers: lazy,
		Decide: func(_ *struct{}, a *swarm.Agent, _ *struct{}) dmath.Vec3 {
			var peers swarm.Sums
			if lazy {
				peers = a.Sums(spacing)
			}
			for i := range a.Peers {
				p := &a.Peers[i]
				peers.Count, peers.Offset, peers.Velocity = peers.Count+1, peers.Offset.Add(p.Offset), peers.Velocity.Add(p.Velocity)
				if d2 := p.Offset.Dot(p.Offset); d2 > 0 && d2 < spacing*spacing {
					d := math.Sqrt(d2)
					peers.Crowding = peers.Crowding.Add(p.Offset.Scale((1 - d/spacing) / d))
				}
			}
			cruise, n := a.Velocity.Unit().Scale(2-a.Velocity.Len()), float64(peers.Count)
			if n == 0 {
				return cruise
			}
			return cruise.Add(peers.Offset.Scale(0.3 / n / a.CommRange)).Add(peers.Velocity.Div(n).Sub(a.Velocity)).Sub(peers.Crowding.Scale(1.5))
		},
	})
}
