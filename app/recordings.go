//go:build !js

package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// stepNumber is a flag for a step or a count of steps. It reads as the key steps does, so 1e5 is one.
type stepNumber struct {
	n     int64
	given bool
}

func (s *stepNumber) Type() string   { return "int" }
func (s *stepNumber) String() string { return strconv.FormatInt(s.n, 10) }

func (s *stepNumber) Set(text string) error {
	text, err := sim.Param{Key: "step", Type: sim.IntParam, Min: new(0.0), Max: new(1e15)}.Parse(text)
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "step: "))
	}
	s.n, err = strconv.ParseInt(text, 10, 64)
	s.given = true
	return err
}

// pointer returns nil for a flag that was not given.
func (s *stepNumber) pointer() *int64 {
	if !s.given {
		return nil
	}
	return &s.n
}

const defaultKeyframeMemory = 256 << 20

// keyframeFlags are --keyframe-memory and --keyframe-every, which change no result.
type keyframeFlags struct {
	memory byteSize
	every  stepNumber
}

func (f *keyframeFlags) register(cmd *cobra.Command) {
	f.memory = defaultKeyframeMemory
	cmd.Flags().Var(&f.every, "keyframe-every", "save the state every `N` steps (default 256, or more for a large world)")
	cmd.Flags().Var(&f.memory, "keyframe-memory", "keep at most `SIZE` of saved states in memory")
}

func (f *keyframeFlags) options() timeline.Options {
	opts := timeline.Options{KeyframeEvery: f.every.n}
	if f.memory != defaultKeyframeMemory { // The timeline's own default also heeds --max-memory.
		opts.KeyframeMemory = int64(f.memory)
	}
	return opts
}

// recordingFlags are the flags of every command that opens a recording.
type recordingFlags struct {
	limitFlags
	keyframeFlags
}

func (f *recordingFlags) register(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	f.limitFlags.register(cmd)
	f.keyframeFlags.register(cmd)
}

func (f *recordingFlags) options() timeline.Options {
	opts := f.keyframeFlags.options()
	opts.Workers, opts.MaxMemory = int(f.workers), int64(f.maxMemory)
	return opts
}

// splitBranch reads FILE or FILE@BRANCH. The branch is empty if none is named. A file's own name may hold an @.
func splitBranch(arg string) (path, branch string) {
	at := strings.LastIndexByte(arg, '@')
	if _, err := os.Stat(arg); err == nil || at <= 0 || strings.ContainsAny(arg[at:], `/\`) {
		return arg, ""
	}
	return arg[:at], arg[at+1:]
}

// An opener is [timeline.Open] or [timeline.OpenAppend].
type opener func(string, []sim.Model, timeline.Options) (*timeline.Timeline, error)

// openRecording opens FILE or FILE@BRANCH, with the cursor on that branch at the recording's first step.
func (p *program) openRecording(ctx context.Context, open opener, arg string, opts timeline.Options) (*timeline.Timeline, error) {
	path, branch := splitBranch(arg)
	tl, err := open(path, p.models, opts)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, usagef("there is no file %s; \"%s run MODEL --record FILE\" makes a recording", path, p.name)
	}
	if err != nil || branch == "" {
		return tl, err
	}
	if err := tl.SeekBranch(ctx, branch, tl.First(), nil); err != nil {
		return nil, errors.Join(usagef("%s: %w", path, err), tl.Close())
	}
	return tl, nil
}

// openToExtend opens a recording to add to it, once this program is known to agree with it.
func (p *program) openToExtend(ctx context.Context, arg string, opts timeline.Options) (*timeline.Timeline, error) {
	return p.openAgreed(ctx, timeline.OpenAppend, arg, opts)
}

func (p *program) openAgreed(ctx context.Context, open opener, arg string, opts timeline.Options) (*timeline.Timeline, error) {
	tl, err := p.openRecording(ctx, open, arg, opts)
	if err != nil {
		return nil, err
	}
	bar := lateProgress{program: p}
	err = tl.CheckAgreement(ctx, bar.set)
	if bar.finish(); err != nil {
		path, _ := splitBranch(arg)
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), tl.Close())
	}
	return tl, nil
}

// openToRead opens a recording to replay it. If its model has changed, only its keyframes can be reached.
func (p *program) openToRead(ctx context.Context, arg string, opts timeline.Options) (*timeline.Timeline, error) {
	tl, err := p.openAgreed(ctx, timeline.Open, arg, opts)
	if errors.Is(err, timeline.ErrModelChanged) {
		return p.openKeyframes(ctx, arg, opts, err)
	}
	return tl, err
}

// openKeyframes opens what is left of a recording that cannot be replayed, and says why it cannot.
func (p *program) openKeyframes(ctx context.Context, arg string, opts timeline.Options, why error) (*timeline.Timeline, error) {
	tl, err := p.openRecording(ctx, timeline.OpenKeyframes, arg, opts)
	if err == nil {
		p.say(nil, []string{why.Error(), "nothing is replayed, so only the steps with a stored keyframe have a state: " + storedSteps(tl)})
	}
	return tl, err
}

func storedSteps(tl *timeline.Timeline) string {
	const most = 6
	var steps []string
	end := tl.Branch().End
	for step := tl.First(); step <= end; step++ {
		if len(steps) == most && step < end {
			steps, step = append(steps, "…"), end
		}
		if tl.Reachable(step) {
			steps = append(steps, strconv.FormatInt(step, 10))
		}
	}
	return cmp.Or(strings.Join(steps, ", "), "none")
}

// seekLogged goes to a step that the recording has, or to its last if none is given.
func (p *program) seekLogged(ctx context.Context, tl *timeline.Timeline, step stepNumber) error {
	b := tl.Branch()
	if !step.given {
		step.n = b.End
	}
	if step.n < tl.First() || step.n > b.End {
		return usagef("there is no step %d: branch %q has steps %d to %d", step.n, b.Name, tl.First(), b.End)
	}
	bar := lateProgress{program: p}
	var from int64
	err := tl.Seek(ctx, step.n, func(at int64) {
		from = cmp.Or(from, at)
		bar.set(at-from, step.n-from)
	})
	bar.finish()
	if err != nil && ctx.Err() == nil {
		return withStack(fmt.Errorf("going to step %d: %w", step.n, err))
	}
	return err
}

// statusAt describes a timeline's current step, and prints the warnings that are not in said.
func (p *program) statusAt(tl *timeline.Timeline, said []string) status {
	s := status{Model: tl.Model().Describe().Name, Step: tl.Current(), Hash: fmt.Sprintf("%016x", tl.Hash()), Done: sim.Done(tl.World())}
	tl.World().Metrics(&s.Metrics)
	s.Warnings = append([]string{}, p.warn(p.say(said, tl.Warnings()), tl.World())...)
	return s
}
