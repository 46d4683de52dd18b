//go:build !js

package app

import (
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

// keyframeFlags are --keyframe-memory and --keyframe-every, which change no result.
type keyframeFlags struct {
	memory byteSize
	every  stepNumber
}

func (f *keyframeFlags) register(cmd *cobra.Command) {
	f.memory = 256 << 20
	cmd.Flags().Var(&f.every, "keyframe-every", "save the state every `N` steps (default 256, or more for a large world)")
	cmd.Flags().Var(&f.memory, "keyframe-memory", "keep at most `SIZE` of saved states in memory")
}

func (f *keyframeFlags) options() timeline.Options {
	return timeline.Options{KeyframeMemory: int64(f.memory), KeyframeEvery: f.every.n}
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

// seekLogged goes to a step that the recording has, or to its last if none is given.
func (p *program) seekLogged(ctx context.Context, tl *timeline.Timeline, step stepNumber) error {
	b := tl.Branch()
	if !step.given {
		step.n = b.End
	}
	if step.n < tl.First() || step.n > b.End {
		return usagef("there is no step %d: branch %q has steps %d to %d", step.n, b.Name, tl.First(), b.End)
	}
	var bar *progress
	var from int64
	err := tl.Seek(ctx, step.n, func(at int64) {
		if bar == nil {
			bar, from = p.startProgress(step.n-at, "steps"), at
		}
		bar.set(at - from)
	})
	if bar != nil {
		bar.finish()
	}
	if err != nil && ctx.Err() == nil {
		return withStack(fmt.Errorf("going to step %d: %w", step.n, err))
	}
	return err
}

// statusAt describes a timeline's current step, and prints the warnings that are not in said.
func (p *program) statusAt(tl *timeline.Timeline, said []string) (status, error) {
	return statusOf(tl.Model().Describe().Name, tl.Current(), tl.World(), p.warn(p.say(said, tl.Warnings()), tl.World()))
}
