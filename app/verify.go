//go:build !js

package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/retick/retick/timeline"
)

// verdict is what verify prints as JSON.
type verdict struct {
	OK    bool  `json:"ok"`
	Steps int64 `json:"steps"`
	// Branch and Step are the place of a mismatch.
	Branch   string   `json:"branch,omitempty"`
	Step     *int64   `json:"step,omitempty"`
	Error    string   `json:"error,omitempty"`
	Warnings []string `json:"warnings"`
}

func (p *program) verifyCommand() *cobra.Command {
	var f recordingFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify FILE[@BRANCH]",
		Short: "Replay a recording and compare every hash",
		Long: "Check every checksum of a recording, replay all its branches, or the one named, and compare\n" +
			"every step's hash. It exits 1 at damage or a mismatch.",
		Args: wantArgs("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error { return p.verify(cmd.Context(), args[0], &f, asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	f.register(cmd)
	return cmd
}

func (p *program) verify(ctx context.Context, arg string, f *recordingFlags, asJSON bool) error {
	tl, err := p.openRecording(ctx, timeline.Open, arg, f.options())
	if err != nil {
		return err
	}
	defer tl.Close()
	path, branch := splitBranch(arg)
	var branches []string
	if branch != "" {
		branches = append(branches, branch)
	}
	var v verdict
	bar := lateProgress{program: p}
	err = tl.Verify(ctx, func(done, total int64) {
		v.Steps = done
		bar.set(done, total)
	}, branches...)
	bar.finish()
	v.OK, v.Warnings = err == nil, p.say([]string{}, tl.Warnings())
	if mismatch, ok := errors.AsType[*timeline.MismatchError](err); ok {
		v.Branch, v.Step = mismatch.Branch, &mismatch.Step
		err = fmt.Errorf("%w; it was recorded by %s, and \"%s check\" may find the cause", err, printable(tl.Build()), p.name)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
		v.Error = err.Error()
	}
	switch {
	case asJSON:
		return cmp.Or(p.printJSON(v), err)
	case v.OK:
		fmt.Fprintf(p.stdout, "ok: all %d steps replay to their logged hashes\n", v.Steps)
	}
	return err
}
