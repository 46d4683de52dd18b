//go:build !js

package app

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/project/scaffold"
)

func (p *program) newCommand() *cobra.Command {
	var kind string
	cmd := &cobra.Command{
		Use:   "new DIR",
		Short: "Start a Go project with a model of your own",
		Long: `Start a Go project with a small model, named after DIR, and its determinism test.

  grid    entities on a plane of cells
  swarm   a controller for the swarm
  plain   any state and a step function

The project gets its own copy of the engine, in third_party/retick.`,
		Args: wantArgs("DIR"),
		RunE: func(_ *cobra.Command, args []string) error {
			name, err := scaffold.Create(args[0], strings.ToLower(kind))
			if errors.Is(err, scaffold.ErrRefused) {
				return usageError{err}
			}
			if err == nil {
				fmt.Fprintf(p.stdout, "Made the model %s in %s. Its rules are in model/model.go. In that folder, try:\n\n"+
					"  go run . play %[1]s\n  go run . render %[1]s --out %[1]s.gif\n  go test ./...\n", name, args[0])
			}
			return err
		},
	}
	cmd.Flags().StringVar(&kind, "kind", "grid", "the kind of model: `grid|swarm|plain`")
	return cmd
}
