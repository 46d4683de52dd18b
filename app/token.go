//go:build !js

package app

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/hosting/tokens"
)

func (p *program) tokenCommand() *cobra.Command {
	var file string
	var admin bool
	cmd := &cobra.Command{
		Use:   "token add|revoke TENANT --tokens FILE",
		Short: "Manage the tokens of a server",
		Long: "add prints a new token for a tenant, this once: the file holds only its hash.\n" +
			"revoke ends all of a tenant's tokens, with their logins and share links, and keeps its data.\n" +
			"A running server follows the file.",
		Args: wantArgs("add|revoke", "TENANT"),
		RunE: func(_ *cobra.Command, args []string) error { return p.token(args[0], args[1], file, admin) },
	}
	cmd.Flags().StringVar(&file, "tokens", "", "the `FILE` that serve is given; add makes it if need be")
	cmd.Flags().BoolVar(&admin, "admin", false, "let the new token read the server's /metrics too")
	return cmd
}

func (p *program) token(verb, tenant, file string, admin bool) error {
	switch err := tokens.CheckTenant(tenant); {
	case verb != "add" && verb != "revoke":
		return usagef("%.40q is neither add nor revoke", verb)
	case file == "":
		return usagef("name the file with --tokens FILE")
	case err != nil:
		return usagef("%v", err)
	case verb == "revoke" && admin:
		return usagef("revoke ends all of a tenant's tokens, and takes no --admin")
	case verb == "revoke":
		n, err := tokens.Revoke(file, tenant)
		if err == nil {
			fmt.Fprintf(p.stdout, "revoked all tokens of %s: %d\n", tenant, n)
		}
		return err
	}
	token, err := tokens.Add(file, tenant, admin)
	if err == nil {
		_, err = fmt.Fprintln(p.stdout, token)
	}
	return err
}
