//go:build !js

package app

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/internal/files/atomicfile"
	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/render"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

const (
	defaultRenderSteps = 200
	// Unless --every says otherwise, steps are skipped to keep a GIF to about this many pictures.
	defaultMaxPictures = 1000
)

type renderFlags struct {
	subjectFlags
	out             string
	size            pictureSize
	every, agent    stepNumber
	fps             float64
	noLegend, force bool
}

// pictureSize is a flag such as 800 or 1280x720.
type pictureSize struct{ width, height int }

func (s *pictureSize) Type() string   { return "size" }
func (s *pictureSize) String() string { return fmt.Sprintf("%dx%d", s.width, s.height) }

func (s *pictureSize) Set(text string) error {
	width, height, two := strings.Cut(strings.NewReplacer("X", "x", "×", "x", " ", "").Replace(text), "x")
	if !two {
		height = width
	}
	s.width, _ = strconv.Atoi(width) // What is no number stays out of range.
	s.height, _ = strconv.Atoi(height)
	if min(s.width, s.height) < 1 || max(s.width, s.height) > render.MaxSize {
		return fmt.Errorf("want pixels such as 800 or 1280x720, from 1 to %d each way", render.MaxSize)
	}
	return nil
}

func (p *program) renderCommand() *cobra.Command {
	f := renderFlags{size: pictureSize{800, 800}}
	cmd := &cobra.Command{
		Use:   "render MODEL|FILE[@BRANCH] --out X.gif|X.png",
		Short: "Draw a model or a recording as a GIF or a PNG",
		Long:  "Draw 200 steps of a model, unless told otherwise, or the whole of a recording.\nA GIF shows the steps in turn, and a PNG the last.",
		Args:  wantArgs("MODEL|FILE"),
		RunE:  func(cmd *cobra.Command, args []string) error { return p.render(cmd.Context(), args[0], &f) },
	}
	cmd.Flags().StringVarP(&f.out, "out", "o", "", "write to `FILE`, a .gif or a .png")
	f.register(cmd)
	cmd.Flags().Var(&f.every, "every", "draw every `N`th step (default 1, or enough to keep to 1000 pictures)")
	cmd.Flags().Float64Var(&f.fps, "fps", 25, "show `N` pictures a second")
	cmd.Flags().Var(&f.size, "size", "fit the world within `WxH` pixels")
	cmd.Flags().Var(&f.agent, "agent", "add what the agent `ID` knows or intends")
	cmd.Flags().BoolVar(&f.noLegend, "no-legend", false, "leave out the legend below the picture")
	cmd.Flags().BoolVar(&f.force, "force", false, "replace an earlier file")
	cmd.MarkFlagsOneRequired("out")
	return cmd
}

func (f *renderFlags) check() (animated bool, err error) {
	switch extension := strings.ToLower(filepath.Ext(f.out)); {
	case extension != ".gif" && extension != ".png":
		return false, usagef("which format is %q? End it in .gif or .png", f.out)
	case f.every.given && f.every.n == 0:
		return false, usagef("--every must be at least 1")
	case !(f.fps >= 0.01 && f.fps <= 50):
		return false, usagef("--fps must be from 0.01 to 50, which is as fast as a GIF plays; for more speed, raise --every")
	default:
		if err := table.CheckFree(f.out, table.CSV, f.force); err != nil {
			return false, usageError{err}
		}
		return extension == ".gif", nil
	}
}

func (p *program) render(ctx context.Context, arg string, f *renderFlags) error {
	animated, err := f.check()
	if err != nil {
		return err
	}
	s, err := p.openSubject(ctx, arg, &f.subjectFlags, defaultRenderSteps, false)
	if err != nil {
		return err
	}
	defer s.Close()
	shot := shooting{subject: s, flags: f, renderer: render.Renderer{Legend: !f.noLegend}}
	if shot.every = max(1, (s.to-s.from+defaultMaxPictures-1)/defaultMaxPictures); f.every.given {
		shot.every = f.every.n
	}
	write := shot.writePNG
	if animated {
		write = shot.writeGIF
	}
	shot.bar = p.startProgress(s.to-s.First(), "steps")
	err = replaceFile(f.out, f.force, func(w io.Writer) error { return write(ctx, w) })
	shot.bar.finish()
	if err != nil {
		return withStack(err)
	}
	if animated {
		fmt.Fprintf(p.stdout, "%s: %d pictures of steps %d to %d\n", f.out, shot.pictures, min(s.from, shot.lastDrawn), shot.lastDrawn)
	} else {
		fmt.Fprintf(p.stdout, "%s: step %d\n", f.out, shot.lastDrawn)
	}
	if sim.Done(s.World()) {
		fmt.Fprintln(p.stdout, ended(s.Current()))
	}
	return withStack(shot.cutShort)
}

// shooting is one run of the command render.
type shooting struct {
	subject
	flags    *renderFlags
	every    int64
	bar      *progress
	renderer render.Renderer
	frame    sim.Frame

	pictures, lastDrawn int64
	// cutShort is why a GIF, which is valid all the same, ends early.
	cutShort error
}

func (s *shooting) drawStep(ctx context.Context, step int64) error {
	err := errors.Join(ctx.Err(), s.Seek(ctx, step, func(at int64) { s.bar.set(at - s.First()) }))
	if errors.Is(err, timeline.ErrDone) {
		step, s.to = s.Current(), s.Current()
	} else if err != nil {
		return fmt.Errorf("stopped after step %d: %w", s.Current(), err)
	}
	s.frame.Reset()
	s.World().Draw(&s.frame)
	if drawer, ok := s.World().(sim.AgentDrawer); ok && s.flags.agent.given {
		drawer.DrawAgent(s.flags.agent.n, &s.frame)
	}
	s.pictures, s.lastDrawn = s.pictures+1, step
	return nil
}

// fit returns the size of the picture, if there is memory for it.
func (s *shooting) fit(animated bool) (width, height int, err error) {
	width, height = render.Fit(&s.frame, s.flags.size.width, s.flags.size.height)
	need, animation := render.Memory(&s.frame, width, height)
	if animated {
		need = animation
	}
	what := fmt.Sprintf("a picture of %dx%d", width, height)
	if err := memory.Check(what, need, int64(s.flags.maxMemory), "lower --size"); err != nil {
		return 0, 0, usageError{err}
	}
	return width, height, nil
}

func (s *shooting) hasNext() bool {
	return s.lastDrawn+s.every <= s.to && (s.lastDrawn < s.Branch().End || !sim.Done(s.World()))
}

func (s *shooting) writePNG(ctx context.Context, w io.Writer) error {
	if err := s.drawStep(ctx, s.to); err != nil {
		return err
	}
	width, height, err := s.fit(false)
	if err != nil {
		return err
	}
	return s.renderer.PNG(w, &s.frame, width, height)
}

func (s *shooting) writeGIF(ctx context.Context, w io.Writer) error {
	if err := s.drawStep(ctx, s.from); err != nil {
		return err
	}
	width, height, err := s.fit(true)
	if err != nil {
		return err
	}
	animation := render.NewGIF(w, time.Duration(float64(time.Second)/s.flags.fps))
	for s.cutShort == nil && animation.Add(s.renderer.Image(&s.frame, width, height)) == nil && s.hasNext() {
		s.cutShort = s.drawStep(ctx, s.lastDrawn+s.every)
	}
	return animation.Close() // It repeats any error of Add.
}

// replaceFile leaves an earlier file as it was, unless all of the new one is written.
func replaceFile(path string, force bool, write func(io.Writer) error) error {
	return atomicfile.Write(path, atomicfile.Options{Replace: force}, func(w io.Writer) error {
		buffered := bufio.NewWriter(w)
		if err := write(buffered); err != nil {
			return err
		}
		return buffered.Flush()
	})
}
