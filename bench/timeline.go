package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/retick/retick/internal/files/export"
	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
	"github.com/retick/retick/timeline"
)

func init() { suites["timeline"] = timelineSuite }

const timelineMethod = `
What history costs. The world is the 1,000 agents of the example flock, with ` + "`controller: none`" + `, one worker and the default keyframes.
Seeking, playing and sizes are measured on one recording of 100,000 steps.

- **Recording** takes 4,096 steps with a hash of each, keyframes and a file, against the same steps with no history. The two take turns of 256 steps. Compression runs on another core.
- **A long latency** is the hard case, since the state holds every bundle in flight: 20 agents with a latency of 100,000 steps, for 20,000 steps.
- **A cold seek** opens the file, makes the world, goes to a random step and checks its hash. It is given in thousandths of the time that the whole run takes unrecorded, which is scaled up from 5,000 steps. The operating system may have the file cached.
- **Playing backwards** goes through 4,096 steps of the file one at a time, against playing them forwards. Both check every hash.
- **The Parquet file** has the timestamp, ID and position of every agent at every step. Its size is scaled up from ten stretches of 100 steps.
- **Memory** is the live heap after a garbage collection.
`

var stillFlock = sim.Config{Workers: 1, Values: map[string]string{
	"dt": "0.1", "num_agents": "1000", "bound": "50", "integrator": "velocity_verlet", "seed": "42", "init_speed": "2",
	"controller": "none", "collision_radius": "0.5", "collision_restitution": "0.8", "comm_range": "10", "comm_bw_kbps": "8",
	"comm_loss_prob": "0.1", "comm_latency_ms": "300", "comm_seed": "7", "energy_rate": "0", "fault_prob": "0",
}}

const longRunSteps = 100_000

// A longRun is the recording that the rows measure.
type longRun struct {
	*report
	dir, path string
	heap      [2]float64 // MiB, after a tenth of the steps and after all
	draws     *rng.Stream
}

func timelineSuite(r *report) error {
	dir, err := os.MkdirTemp("", "retick-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	r.section("Timeline", timelineMethod)
	l := &longRun{report: r, dir: dir, path: filepath.Join(dir, "long.retick"), draws: rng.NewKey(1).Stream()}
	for _, row := range []struct {
		measure string
		run     func(string) error
	}{
		{"recording, against not recording", l.recordingRow},
		{"recording with a long latency, against not recording", l.latencyRow},
		{"cold seek, 95th percentile", l.seekRow},
		{"a step backwards, against a step forwards", l.backwardsRow},
		{"file size, against Parquet", l.sizeRow},
		{"memory after 100,000 steps, against 10,000", l.memoryRow},
	} {
		if r.wants(row.measure) {
			if err := row.run(row.measure); err != nil {
				return err
			}
		}
	}
	return nil
}

// inTurns moves each timeline by its own stride, 4,096 times, and returns the microseconds of one
// move. They take short turns, so that a busy moment on the machine hits all alike.
func inTurns(timelines []*timeline.Timeline, strides ...int64) ([]float64, error) {
	const turns, moves = 16, 256
	micros := make([]float64, len(timelines))
	for range turns {
		for i, tl := range timelines {
			seconds, err := timed(func() (err error) {
				for n := 0; n < moves && err == nil; n++ {
					err = tl.Seek(context.Background(), tl.Current()+strides[i], nil)
				}
				return err
			})
			if micros[i] += seconds * 1e6 / (turns * moves); err != nil {
				return nil, err
			}
		}
	}
	return micros, nil
}

// inRounds repeats inTurns for each round, and closes the timelines.
func (l *longRun) inRounds(timelines []*timeline.Timeline, strides ...int64) (s []samples, err error) {
	s = make([]samples, len(timelines))
	for n := 0; n < min(l.rounds, 10) && err == nil; n++ { // The long run has steps for ten.
		var micros []float64
		micros, err = inTurns(timelines, strides...)
		for i, v := range micros {
			s[i] = append(s[i], v)
		}
	}
	for _, tl := range timelines {
		err = errors.Join(err, tl.Close())
	}
	return s, err
}

func bareFlock() (*timeline.Timeline, error) {
	return timeline.New(swarm.Model, stillFlock, timeline.Options{NoHistory: true})
}

func (l *longRun) recordingRow(measure string) error {
	recorded, err := timeline.New(swarm.Model, stillFlock, timeline.Options{})
	bare, bareErr := bareFlock()
	if err := errors.Join(err, bareErr); err != nil {
		return err
	}
	if err := recorded.Record(filepath.Join(l.dir, "short.retick"), false); err != nil {
		return err
	}
	s, err := l.inRounds([]*timeline.Timeline{recorded, bare}, 1, 1)
	if err == nil {
		l.row(measure, s[0].in(" µs a step"), s[1].in(" µs"), s[0].over(s[1]), "×", atMost(1.15))
	}
	return err
}

func (l *longRun) latencyRow(measure string) error {
	config := sim.Config{Workers: 1, MaxMemory: 256 << 20, Values: map[string]string{
		"num_agents": "20", "comm_range": "10", "comm_latency_steps": "100000", "fault_prob": "0",
	}}
	run := func(record bool) func() (float64, error) {
		return func() (float64, error) {
			return timed(func() error {
				tl, err := timeline.New(swarm.Model, config, timeline.Options{NoHistory: !record, KeyframeMemory: 1})
				if err != nil {
					return err
				}
				if record {
					err = tl.Record(filepath.Join(l.dir, "latency.retick"), true)
				}
				return errors.Join(err, tl.Seek(context.Background(), 20_000, nil), tl.Close())
			})
		}
	}
	s, err := l.interleave(run(true), run(false))
	if err == nil {
		l.row(measure, s[0].in(" s"), s[1].in(" s"), s[0].over(s[1]), "×", target{})
	}
	return err
}

// record makes the long recording, once.
func (l *longRun) record() error {
	if l.heap[0] != 0 {
		return nil
	}
	tl, err := timeline.New(swarm.Model, stillFlock, timeline.Options{})
	if err != nil {
		return err
	}
	err = tl.Record(l.path, false)
	for i, steps := range []int64{longRunSteps / 10, longRunSteps} {
		err = errors.Join(err, tl.Seek(context.Background(), steps, nil), tl.Flush())
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // The second one empties the pools.
		runtime.ReadMemStats(&stats)
		l.heap[i] = float64(stats.HeapAlloc) / (1 << 20)
	}
	return errors.Join(err, tl.Close())
}

func (l *longRun) open() (*timeline.Timeline, error) {
	return timeline.Open(l.path, []sim.Model{swarm.Model}, timeline.Options{Workers: 1})
}

// opened runs work on a freshly opened timeline.
func (l *longRun) opened(work func(*timeline.Timeline) error) error {
	tl, err := l.open()
	if err != nil {
		return err
	}
	return errors.Join(work(tl), tl.Close())
}

func (l *longRun) seekRow(measure string) error {
	if err := l.record(); err != nil {
		return err
	}
	s, err := l.interleave(func() (float64, error) {
		millis := make([]float64, 40)
		for i := range millis {
			seconds, err := timed(func() error {
				return l.opened(func(tl *timeline.Timeline) error {
					return tl.Seek(context.Background(), int64(l.draws.IntN(longRunSteps+1)), nil)
				})
			})
			if millis[i] = seconds * 1e3; err != nil {
				return 0, err
			}
		}
		slices.Sort(millis)
		return millis[len(millis)*95/100-1], nil
	}, func() (float64, error) {
		bare, err := bareFlock()
		if err != nil {
			return 0, err
		}
		const share = 20
		seconds, err := timed(func() error { return bare.Seek(context.Background(), longRunSteps/share, nil) })
		return seconds * share, err
	})
	if err == nil {
		l.row(measure, s[0].in(" ms"), s[1].in(" s for the run"), s[0].over(s[1]), "‰", atMost(5))
	}
	return err
}

func (l *longRun) backwardsRow(measure string) error {
	if err := l.record(); err != nil {
		return err
	}
	back, backErr := l.open()
	forth, forthErr := l.open()
	bare, bareErr := bareFlock()
	if err := errors.Join(backErr, forthErr, bareErr); err != nil {
		return err
	}
	if err := back.Seek(context.Background(), longRunSteps/2, nil); err != nil {
		return err
	}
	s, err := l.inRounds([]*timeline.Timeline{back, forth, bare}, -1, 1, 1)
	if err == nil {
		l.row(measure, s[0].in(" µs"), s[1].in(" µs"), s[0].over(s[1]), "×", atMost(3))
		l.row("the same, against a step with no history", s[0].in(" µs"), s[2].in(" µs"), s[0].over(s[2]), "×", target{})
	}
	return err
}

func megabytes(path string) (float64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	return float64(info.Size()) / 1e6, nil
}

func (l *longRun) sizeRow(measure string) error {
	const stretches, steps = 10, 100
	if err := l.record(); err != nil {
		return err
	}
	var parquet float64
	err := l.opened(func(tl *timeline.Timeline) error {
		for from := int64(0); from < longRunSteps; from += longRunSteps / stretches {
			o := export.Options{Path: filepath.Join(l.dir, "positions.parquet"), Format: table.Parquet, Force: true, From: &from, To: new(from + steps - 1)}
			if err := export.Run(context.Background(), tl, o); err != nil {
				return err
			}
			size, err := megabytes(o.Path)
			if parquet += size * longRunSteps / (stretches * steps); err != nil {
				return err
			}
		}
		return nil
	})
	ours, sizeErr := megabytes(l.path)
	if err = errors.Join(err, sizeErr); err == nil {
		l.row(measure, digits(ours)+" MB", digits(parquet)+" MB", samples{100 * ours / parquet}, "%", atMost(5))
	}
	return err
}

func (l *longRun) memoryRow(measure string) error {
	err := l.record()
	if err == nil {
		l.row(measure, fmt.Sprintf("%.2f MiB", l.heap[1]), fmt.Sprintf("%.2f MiB", l.heap[0]), samples{l.heap[1] / l.heap[0]}, "×", atMost(1.1))
	}
	return err
}
