//go:build !js

package app

import (
	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/python/binding"
)

// pythonCommand is how the Python package reaches this program's models.
func (p *program) pythonCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "python-engine",
		Short:  "Answer the Python package, for Simulation(program=PATH)",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(*cobra.Command, []string) error { return binding.ServeProgram(p.models) },
	}
}
