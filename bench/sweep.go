package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"strconv"

	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/internal/sweep"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

func init() {
	suites["sweep"] = sweepSuite
	children["sweep"] = sweepChild
}

const sweepMethod = `
Flocks over a lossy radio, swept over four loss rates. A sweep's time covers all that it does: checking the file, the runs, the journal, both tables and the report.
The runs alone are a plain loop that makes each world and steps it.

- Two cores: 96 runs of 200 agents for 600 steps, against those runs alone on one core. The runs alone on two show the most that the machine gives.
- Tiny runs: 100,000 runs of 10 agents for 100 steps, on one core, in a process of its own and for one round only. The runs alone are scaled up from 5,000 before and 5,000 after.
- Memory is that process's peak, against the peak of a study a tenth the size.
`

func flockStudy(agents, steps, runs int) (*sweep.Study, error) {
	settings, err := config.Parse("bench", fmt.Appendf(nil, `{"num_agents": %d, "steps": %d, "replicates": %d, "bound": 30,
		"dt": 0.1, "init_speed": 2, "controller": "flocking", "fault_prob": 0, "comm_range": 10, "comm_loss_prob": [0, 0.2, 0.5, 0.8]}`,
		agents, steps, runs/4))
	return sweep.Read(settings, sweep.Options{Unread: err, Find: func(string) (sim.Model, error) { return swarm.Model, nil }})
}

// sweepSeconds times a whole study.
func sweepSeconds(agents, steps, runs, cores int) (float64, error) {
	dir, err := os.MkdirTemp("", "retick-bench")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	return timed(func() error {
		study, err := flockStudy(agents, steps, runs)
		if err != nil {
			return err
		}
		folder, queue, err := sweep.Start(context.Background(), dir, study, sweep.Resume{}, cores)
		if err == nil {
			err = folder.Run(context.Background(), queue, cores, func(int64) {})
		}
		if err != nil {
			return err
		}
		summary, err := folder.Finish()
		if err == nil && summary.Done-summary.Failed != int64(runs) {
			err = fmt.Errorf("the study did not complete: %+v", summary)
		}
		return err
	})
}

// bareSeconds times the same runs with nothing around them, dealt out to that many cores.
func bareSeconds(agents, steps, runs, cores int) (float64, error) {
	study, err := flockStudy(agents, steps, runs)
	if err != nil {
		return 0, err
	}
	configs := make([]sim.Config, runs)
	for run := range configs {
		configs[run] = study.Config(int64(run))
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	return timed(func() error {
		errs := make([]error, runs)
		parallel.NewTeam(cores).Run(runs, func(run, _ int) {
			configs[run].Workers = 1
			w, err := swarm.Model.New(configs[run])
			for step := 0; step < steps && err == nil; step++ {
				err = w.Step(nil)
			}
			errs[run] = err
		})
		return cmp.Or(errs...)
	})
}

// sweepChild prints the seconds of a study of that many tiny runs, and its peak memory.
func sweepChild(args []string) error {
	runs, err := strconv.Atoi(args[0])
	if err != nil {
		return err
	}
	seconds, err := sweepSeconds(10, 100, runs, 1)
	peak, peakErr := peakBytes()
	fmt.Println(seconds, peak)
	return cmp.Or(err, peakErr)
}

func tinyStudy(runs int) (seconds, peakMiB samples, err error) {
	seconds, peakMiB = samples{0}, samples{0}
	out, err := output(child("sweep", strconv.Itoa(runs)))
	if err == nil {
		_, err = fmt.Sscan(out, &seconds[0], &peakMiB[0])
	}
	peakMiB[0] /= 1 << 20
	return seconds, peakMiB, err
}

func sweepSuite(r *report) error {
	r.section("Sweeps", sweepMethod)
	if measure := "a sweep on 2 cores, against the sum of its runs"; r.wants(measure) {
		s, err := r.interleave(
			func() (float64, error) { return sweepSeconds(200, 600, 96, 2) },
			func() (float64, error) { return bareSeconds(200, 600, 96, 1) },
			func() (float64, error) { return bareSeconds(200, 600, 96, 2) })
		if err != nil {
			return err
		}
		r.row(measure, s[0].in(" s"), s[1].in(" s"), s[1].over(s[0]), "×", atLeast(1.8))
		r.row("those runs alone on 2 cores, against 1", s[2].in(" s"), s[1].in(" s"), s[1].over(s[2]), "×", target{})
	}
	if measure := "100,000 tiny runs: time outside the runs"; r.wants(measure) {
		const runs, sample = 100_000, 5000
		before, beforeErr := bareSeconds(10, 100, sample, 1)
		seconds, peak, largeErr := tinyStudy(runs)
		after, afterErr := bareSeconds(10, 100, sample, 1)
		_, smallPeak, smallErr := tinyStudy(runs / 10)
		if err := cmp.Or(beforeErr, largeErr, afterErr, smallErr); err != nil {
			return err
		}
		bare := samples{(before + after) * runs / (2 * sample)}
		r.row(measure, seconds.in(" s"), bare.in(" s"), samples{100 * (1 - bare[0]/seconds[0])}, "%", atMost(20))
		r.row("100,000 tiny runs: peak memory, against 10,000", peak.in(" MiB"), smallPeak.in(" MiB"), peak.over(smallPeak), "×", atMost(1.5))
	}
	return nil
}
