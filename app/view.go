//go:build !js

package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/server"
	"github.com/retick/retick/timeline"
)

type viewFlags struct {
	subjectFlags
	addr      string
	noBrowser bool
}

func (p *program) viewCommand() *cobra.Command {
	var f viewFlags
	cmd := &cobra.Command{
		Use:   "view MODEL|FILE",
		Short: "Open a model or a recording in the browser",
		Long: "Serve the viewer on this machine until Ctrl-C, print its URL and open it in a browser.\n" +
			"A recording is not changed: new steps and branches are kept only by the viewer's Save.",
		Args: wantArgs("MODEL|FILE"),
		RunE: func(cmd *cobra.Command, args []string) error { return p.view(cmd.Context(), args[0], &f) },
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.Lookup("steps").Usage = "run `N` steps first, and open there"
	flags.Lookup("from").Usage = "open at step `N`"
	flags.StringVar(&f.addr, "addr", "127.0.0.1:0", "listen at the loopback address `HOST:PORT`; port 0 picks a free one")
	flags.BoolVar(&f.noBrowser, "no-browser", false, "only print the URL")
	return cmd
}

func (p *program) view(ctx context.Context, arg string, f *viewFlags) (err error) {
	s, err := server.New(server.Options{
		Models: p.models, Addr: f.addr, Workers: int(f.workers), Limits: server.Limits{MemoryBytes: int64(f.maxMemory)},
		Log: slog.New(slog.NewTextHandler(p.stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
	if errors.As(err, new(server.OptionError)) {
		return usagef("--addr %.80q must be a loopback HOST:PORT, like 127.0.0.1:8080; \"%s serve\" can serve other machines", f.addr, p.name)
	} else if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, s.Close()) }()
	tl, err := p.openToView(ctx, arg, f)
	if err != nil {
		return err
	}
	id, err := s.Open(tl)
	if err != nil {
		return errors.Join(err, tl.Close())
	}
	listener, url, err := s.Listen()
	if err != nil {
		return fmt.Errorf("%w; choose another --addr", err)
	}
	url += "/?sim=" + id
	fmt.Fprintln(p.stdout, url)
	if !f.noBrowser {
		if err := openBrowser(url); err != nil {
			fmt.Fprintf(p.stderr, "Open that URL in a browser; none could be started (%v).\n", err)
		}
	}
	fmt.Fprintln(p.stderr, "Ctrl-C ends the viewer, and whatever has not been saved.")
	return s.Serve(ctx, listener)
}

// openToView returns the timeline at the step where the page opens.
func (p *program) openToView(ctx context.Context, arg string, f *viewFlags) (*timeline.Timeline, error) {
	s, err := p.openSubject(ctx, arg, &f.subjectFlags, 0, true)
	if err != nil {
		return nil, err
	}
	// A config file's steps are for a whole run, which would keep the user waiting.
	if f.steps == "" {
		s.to = s.from
	}
	if err = p.prepareForPage(ctx, s); err == nil && f.from.given {
		err = s.Seek(ctx, min(s.from, s.Current()), nil)
	}
	if ctx.Err() != nil {
		err = fmt.Errorf("interrupted at step %d of %d", s.Current(), s.to)
	}
	if err != nil {
		return nil, errors.Join(withStack(err), s.Close())
	}
	return s.Timeline, nil
}

// prepareForPage makes sure that this program agrees with a recording, so that the page can add to it,
// and goes to the subject's last step or to the end of its world.
func (p *program) prepareForPage(ctx context.Context, s subject) error {
	checking := lateProgress{program: p}
	err := s.CheckAgreement(ctx, checking.set)
	if checking.finish(); err != nil {
		return err
	}
	bar := p.startProgress(s.to-s.First(), "steps")
	err = s.Seek(ctx, s.to, func(step int64) { bar.set(step - s.First()) })
	if bar.finish(); errors.Is(err, timeline.ErrDone) {
		fmt.Fprintf(p.stderr, "The world came to its end at step %d.\n", s.Current())
		return nil
	}
	return err
}

// openBrowser starts the program that $BROWSER names, or else the system's own opener.
func openBrowser(url string) error {
	cmd := exec.Command("xdg-open", url)
	switch browser := os.Getenv("BROWSER"); {
	case browser != "":
		cmd = exec.Command(browser, url)
	case runtime.GOOS == "darwin":
		cmd = exec.Command("open", url)
	case runtime.GOOS == "windows":
		cmd = exec.Command("rundll32", "url.dll,FileProtocolHandler", url)
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // A browser may live on for long, and how it ends is its own affair.
	return nil
}
