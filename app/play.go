//go:build !js

package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/retick/retick/internal/terminal"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

const (
	endlessSteps = 1e15
	playInterval = time.Second / 30

	// Output that is no terminal gets this many steps, as pages of this size.
	pipedSteps, pipedColumns, pipedRows = 100, 80, 42
)

type playFlags struct {
	subjectFlags
	speed float64
}

func (p *program) playCommand() *cobra.Command {
	var f playFlags
	cmd := &cobra.Command{
		Use:   "play MODEL|FILE[@BRANCH]",
		Short: "Play a model or a recording in the terminal",
		Long: `Play in the terminal: in true colour, or in plain text under NO_COLOR.

  space   pause                 r   reverse
  < >     one step              0   go to the start
  [ ]     skip 100 steps        e   go to the end
  + -     change the speed      q   quit

Into a pipe or a file it prints each step as plain text: 100 of a model, unless told otherwise.`,
		Args: wantArgs("MODEL|FILE"),
		RunE: func(cmd *cobra.Command, args []string) error { return p.play(cmd.Context(), args[0], &f) },
	}
	f.register(cmd)
	cmd.Flags().Float64Var(&f.speed, "speed", 30, "start at `N` steps a second")
	return cmd
}

func (p *program) play(ctx context.Context, arg string, f *playFlags) error {
	if !(f.speed >= terminal.MinSpeed && f.speed <= terminal.MaxSpeed) {
		return usagef("--speed must be from %g to %g steps a second", terminal.MinSpeed, terminal.MaxSpeed)
	}
	out, _ := p.stdout.(*os.File)
	live := out != nil && term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb"
	steps := int64(pipedSteps)
	if live {
		steps = endlessSteps
	}
	s, err := p.openSubject(ctx, arg, &f.subjectFlags, steps, live)
	if err != nil {
		return err
	}
	pl := &terminal.Player{Timeline: s.Timeline, Last: s.to, Speed: f.speed, Color: live && os.Getenv("NO_COLOR") == ""}
	if !live {
		defer s.Close()
		return withStack(p.printPages(ctx, pl, s))
	}
	pl.GoTo(s.from)
	return withStack(terminal.Run(ctx, os.Stdin, out, func(ctx context.Context, terminal *terminal.Screen) error {
		defer s.Close()
		return playOn(ctx, terminal, pl)
	}))
}

func playOn(ctx context.Context, terminal *terminal.Screen, pl *terminal.Player) error {
	tick := time.NewTicker(playInterval)
	defer tick.Stop()
	for last := time.Now(); ; {
		if err := terminal.Show(pl.Screen(terminal.Size())); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-tick.C:
		}
		for len(terminal.Keys) > 0 {
			pl.Press(<-terminal.Keys)
		}
		elapsed := time.Since(last)
		last = last.Add(elapsed)
		if err := pl.Advance(ctx, elapsed); err != nil {
			return fmt.Errorf("stopped after step %d: %w", pl.Timeline.Current(), err)
		}
	}
}

func (p *program) printPages(ctx context.Context, pl *terminal.Player, s subject) error {
	for step := s.from; step <= s.to && ctx.Err() == nil; step++ {
		err := s.Seek(ctx, step, nil)
		if errors.Is(err, timeline.ErrDone) {
			break
		}
		if err != nil {
			return fmt.Errorf("stopped after step %d: %w", s.Current(), err)
		}
		if _, err := fmt.Fprintf(p.stdout, "%s\n", pl.Page(pipedColumns, pipedRows)); err != nil {
			return err
		}
	}
	if sim.Done(s.World()) {
		fmt.Fprintln(p.stdout, ended(s.Current()))
	}
	return ctx.Err()
}
