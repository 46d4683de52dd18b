//go:build !js

package app

import "github.com/spf13/cobra"

// commands returns the subcommands, in the order of the help text.
func (p *program) commands() []*cobra.Command {
	return []*cobra.Command{
		p.modelsCommand(),
		p.runCommand(),
		p.resumeCommand(),
		p.showCommand(),
		p.forkCommand(),
		p.diffCommand(),
		p.verifyCommand(),
		p.checkCommand(),
		p.exportCommand(),
		p.siteCommand(),
		p.sweepCommand(),
		p.rerunCommand(),
		p.serveCommand(),
		p.tokenCommand(),
		p.renderCommand(),
		p.playCommand(),
		p.viewCommand(),
		p.newCommand(),
		p.pythonCommand(),
	}
}
