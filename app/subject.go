//go:build !js

package app

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/timeline"
)

// subjectFlags are the flags of a command that shows either a model or a recording.
type subjectFlags struct {
	configFlags
	inputFlags
	from stepNumber
}

func (f *subjectFlags) register(cmd *cobra.Command) {
	f.configFlags.register(cmd)
	f.inputFlags.register(cmd)
	cmd.Flags().Lookup("steps").Usage = "end at step `N`, over the key steps"
	cmd.Flags().Var(&f.from, "from", "start at step `N` (default: the first)")
}

// subject is a timeline at its first step, and the steps of it to show.
type subject struct {
	*timeline.Timeline
	from, to int64
}

// openSubject opens MODEL or FILE[@BRANCH]. Unless told otherwise a recording is shown to its end,
// and a model for defaultSteps after --from. A model keeps no history unless it is to be rewound.
func (p *program) openSubject(ctx context.Context, arg string, f *subjectFlags, defaultSteps int64, rewinds bool) (subject, error) {
	model, err := p.model(arg)
	if err != nil {
		path, _ := splitBranch(arg)
		if info, statErr := os.Stat(path); (statErr != nil || info.IsDir()) && !strings.ContainsAny(arg, `./\`) {
			return subject{}, err
		}
		return p.recordedSubject(ctx, arg, f)
	}
	run, err := f.load(model, f.from.n+defaultSteps)
	if err != nil {
		return subject{}, err
	}
	inputs, err := f.read(model.Describe(), 0)
	if err != nil {
		return subject{}, err
	}
	s := subject{from: f.from.n, to: run.Config.Steps}
	if s.from > s.to {
		return s, usagef("--from %d is after the last step, %d; raise --steps", s.from, s.to)
	}
	if !run.HasSteps {
		run.Config.Steps = 0 // A default length is no reason for a warning.
	}
	if s.Timeline, err = timeline.New(model, run.Config, timeline.Options{NoHistory: !rewinds, GuardActions: true}); err != nil {
		return s, withStack(run.Locate(err))
	}
	if err := s.Schedule(inputs); err != nil {
		return s, errors.Join(usageError{err}, s.Close())
	}
	p.warn(p.say(nil, append(run.Warnings, inputs.unreached(s.to)...)), s.World())
	return s, nil
}

func (p *program) recordedSubject(ctx context.Context, arg string, f *subjectFlags) (subject, error) {
	if f.file != "" || len(f.sets) > 0 || len(f.at) > 0 || f.inputsFile != "" {
		return subject{}, usagef("--config, --set, --at and --inputs are for a model; to change a recording, use \"%s fork\"", p.name)
	}
	var to stepNumber
	if f.steps != "" {
		if err := to.Set(f.steps); err != nil {
			return subject{}, usagef("--steps: %w", err)
		}
	}
	tl, err := p.openRecording(ctx, timeline.Open, arg, timeline.Options{Workers: int(f.workers), MaxMemory: int64(f.maxMemory), GuardActions: true})
	if err != nil {
		return subject{}, err
	}
	b := tl.Branch()
	s := subject{tl, tl.First(), b.End}
	if f.from.given {
		s.from = f.from.n
	}
	if to.given {
		s.to = to.n
	}
	if s.from < tl.First() || s.from > s.to || s.to > b.End {
		return s, errors.Join(usagef("cannot show steps %d to %d: branch %q has steps %d to %d", s.from, s.to, b.Name, tl.First(), b.End), tl.Close())
	}
	p.say(nil, tl.Warnings())
	return s, nil
}
