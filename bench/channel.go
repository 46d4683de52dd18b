package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

func init() { suites["channel"] = channelSuite }

const channelMethod = `
200 nodes, uniform in a square, each broadcast a beacon of 50 bytes once a period over IEEE 802.15.4, with CSMA/CA and
log-distance loss. The degree is the mean number of nodes within 100 m, ignoring the square's edges. The peer is the
` + "`lr-wpan`" + ` module of ns-3, on the same layout; Retick has its defaults and a ` + "`comm_range`" + ` of 130 m. Receptions are counted
with the nodes standing still on both sides. Times are per beacon, on one thread, without the set-up. For those,
Retick's agents move at 10 m/s, and ns-3's still stand. ns-3 hands each beacon to every node, so its cost per beacon
grows with their number. The last rows are Retick alone, in a periodic square of the same density.`

// beacons is the channel suite's workload.
type beacons struct {
	agents         int
	degree, period float64
}

func (b beacons) side() float64 { return math.Sqrt(float64(b.agents) * math.Pi * 100 * 100 / b.degree) }

func (b beacons) layout() (xs, ys []float64) {
	draws := rng.NewKey(1).Stream()
	for range b.agents {
		xs, ys = append(xs, draws.Range(0, b.side())), append(ys, draws.Range(0, b.side()))
	}
	return xs, ys
}

func (b beacons) start(boundary string, still bool, more ...string) (*runningGas, error) {
	config := sim.Config{Workers: 1, Values: withKeys(map[string]string{
		"comm_channel": "shared", "comm_range": "130", "comm_bundle_kb": "0.05", "dt": fmt.Sprint(b.period),
		"dims": "2", "bound": fmt.Sprint(b.side() / 2), "boundary": boundary, "controller": "none", "fault_prob": "0",
	}, more)}
	if still {
		xs, ys := b.layout()
		config.Files = map[string]sim.File{"init_file": {Name: "layout.csv", Lines: make([]int, b.agents), Columns: []sim.Column{
			{Name: "position_x", Type: sim.FloatColumn, Floats: xs}, {Name: "position_y", Type: sim.FloatColumn, Floats: ys},
		}}}
	} else {
		config.Values["num_agents"], config.Values["init_speed"] = fmt.Sprint(b.agents), "10"
	}
	world, err := swarm.Model.New(config)
	return &runningGas{gas{agents: b.agents}, world}, err
}

// outcome returns the receptions of a beacon, and the share of beacons that never got the channel.
func (b beacons) outcome() (receptions, refused float64, err error) {
	const steps = 200
	running, err := b.start("open", true)
	if err == nil {
		err = running.run(steps)
	}
	if err != nil {
		return 0, 0, err
	}
	all := float64(b.agents * steps)
	return running.metric("comm_delivered") / all, 1 - running.metric("comm_sent")/all, nil
}

// ns3 is outcome for the peer, with its nanoseconds a beacon.
func (b beacons) ns3(program string, periods int) (receptions, refused, ns float64, err error) {
	var layout strings.Builder
	xs, ys := b.layout()
	for i := range xs {
		fmt.Fprintln(&layout, xs[i], ys[i])
	}
	cmd := exec.Command(program, fmt.Sprint(b.period), fmt.Sprint(periods), "50")
	cmd.Stdin = strings.NewReader(layout.String())
	said, err := output(cmd)
	if err == nil {
		_, err = fmt.Sscan(said, &receptions, &refused, &ns)
	}
	return receptions, refused, ns * 1e9 / float64(b.agents*periods), err
}

func channelSuite(r *report) error {
	r.section("The shared channel", channelMethod)
	dir, err := os.MkdirTemp("", "retick-ns3")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "beacons")
	if _, err := output(exec.Command("c++", "-O2", "-std=c++17", "bench/peers/ns3/beacons.cc", "-o", program,
		"-lns3-core", "-lns3-network", "-lns3-mobility", "-lns3-lr-wpan", "-lns3-spectrum")); err != nil {
		return fmt.Errorf("the channel suite needs ns-3: apt-get install g++ libns3-dev: %w", err)
	}
	if err := channelAgreement(r, program); err != nil {
		return err
	}
	if err := channelSpeed(r, program); err != nil {
		return err
	}
	return channelScaling(r)
}

func channelAgreement(r *report, program string) error {
	for _, b := range []beacons{{200, 5, 1}, {200, 5, 0.1}, {200, 15, 1}, {200, 15, 0.1}, {200, 30, 0.1}, {200, 60, 0.1}, {200, 15, 0.03}} {
		name := fmt.Sprintf("Gap in receptions of a beacon, degree %g, period %g s", b.degree, b.period)
		if !r.wants(name) {
			continue
		}
		ours, oursRefused, err := b.outcome()
		if err != nil {
			return err
		}
		theirs, theirsRefused, _, err := b.ns3(program, 50)
		if err != nil {
			return err
		}
		const format = "%.2f, with %.1f%% never sent"
		r.row(name, fmt.Sprintf(format, ours, 100*oursRefused), fmt.Sprintf("ns-3: "+format, theirs, 100*theirsRefused),
			samples{100 * math.Abs(ours/theirs-1)}, "%", atMost(5))
	}
	return nil
}

func channelSpeed(r *report, program string) error {
	for _, b := range []beacons{{200, 5, 0.1}, {200, 15, 1}, {200, 15, 0.1}, {200, 30, 0.1}, {200, 60, 0.1}} {
		name := fmt.Sprintf("Speed, degree %g, period %g s", b.degree, b.period)
		if !r.wants(name) {
			continue
		}
		ours, err := b.start("reflect", false)
		if err != nil {
			return err
		}
		got, err := r.interleave(ours.side(1000), func() (float64, error) {
			_, _, ns, err := b.ns3(program, 10)
			return ns, err
		})
		if err != nil {
			return err
		}
		r.row(name, got[0].in(" ns"), "ns-3: "+got[1].in(" ns"), got[1].over(got[0]), "×", atLeast(150))
	}
	return nil
}

func channelScaling(r *report) error {
	for _, c := range []struct {
		name   string
		agents int
		keys   []string
		target target
	}{
		{"Cost at 100k agents, degree 15, period 0.1 s", 100_000, nil, atMost(1.3)},
		{"Cost at 10k agents with shadowing and fading", 10_000, []string{"comm_shadow_db=4", "comm_fading=rayleigh"}, target{}},
	} {
		if !r.wants(c.name) {
			continue
		}
		ours, err := beacons{c.agents, 15, 0.1}.start("periodic", false, c.keys...)
		if err != nil {
			return err
		}
		base, err := beacons{10_000, 15, 0.1}.start("periodic", false)
		if err != nil {
			return err
		}
		if err := errors.Join(ours.run(2), base.run(2)); err != nil {
			return err
		}
		got, err := r.interleave(ours.side(300_000/c.agents), base.side(30))
		if err != nil {
			return err
		}
		r.row(c.name, got[0].in(" ns"), "10k, plain: "+got[1].in(" ns"), got[0].over(got[1]), "×", c.target)
	}
	return nil
}
