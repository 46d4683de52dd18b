//go:build !js

package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/wasm"
	"github.com/retick/retick/internal/wasm/site"
)

type siteFlags struct {
	subjectFlags
	out   string
	force bool
}

func (p *program) siteCommand() *cobra.Command {
	var f siteFlags
	cmd := &cobra.Command{
		Use:   "site MODEL|FILE[@BRANCH] --out DIR",
		Short: "Write a static web page that runs a model or a recording",
		Long: "Write the viewer, the engine in WebAssembly and the world as plain files, for any web server.\n" +
			"A recording is published whole, with its config, its input files and all of its branches.",
		Args: wantArgs("MODEL|FILE"),
		RunE: func(cmd *cobra.Command, args []string) error { return p.site(cmd.Context(), args[0], &f) },
	}
	cmd.Flags().StringVarP(&f.out, "out", "o", "", "write the site into `DIR`")
	cmd.Flags().BoolVar(&f.force, "force", false, "write into a folder that is not empty, over any files of the same names")
	f.configFlags.register(cmd)
	f.inputFlags.register(cmd)
	cmd.Flags().Lookup("steps").Usage = "run a model for `N` steps first, so that the page opens with a past"
	_ = cmd.MarkFlagRequired("out") // The flag exists.
	return cmd
}

func (p *program) site(ctx context.Context, arg string, f *siteFlags) error {
	switch entries, err := os.ReadDir(f.out); {
	case f.out == "":
		return usagef("--out is empty; name a folder")
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return usagef("--out must name a folder: %w", err)
	case len(entries) > 0 && !f.force:
		return usagef("%s is not empty; choose another --out, or add --force to write into it", f.out)
	}
	s, err := p.openSubject(ctx, arg, &f.subjectFlags, 0, true)
	if err != nil {
		return err
	}
	defer s.Close()
	if s.to < s.Branch().End {
		return usagef("--steps is for a model; a recording is published whole")
	}
	// A config file's steps are for a whole run, which the page can make for itself.
	if f.steps == "" || s.to == s.Branch().End {
		s.to = s.Current()
	}
	if err := p.prepareForPage(ctx, s); err != nil {
		return withStack(err)
	}
	built, err := p.engine(ctx)
	if err != nil {
		return err
	}
	if err := site.Write(f.out, s.Timeline, built); err != nil {
		return err
	}
	fmt.Fprintf(p.stdout, "Wrote the site to %s. Browsers need it served over HTTP; to try it:\n\n  python3 -m http.server -d %[1]q\n", f.out)
	return nil
}

// engine says what it is doing if it takes long.
func (p *program) engine(ctx context.Context) (wasm.Files, error) {
	said := make(chan struct{})
	slow := time.AfterFunc(time.Second, func() {
		defer close(said)
		fmt.Fprintln(p.stderr, "Building the WebAssembly engine, which is then cached.")
	})
	built, err := wasm.Get(ctx)
	if !slow.Stop() {
		<-said
	}
	return built, err
}
