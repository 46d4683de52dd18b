//go:build !js

package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/retick/retick/internal/hosting"
	"github.com/retick/retick/internal/server"
)

func (p *program) serveCommand() *cobra.Command {
	o := server.Options{Models: p.models, Limits: hosting.DefaultLimits(), BoundHeap: true}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Host simulations over HTTP",
		Long: "Host simulations over HTTP, with the viewer at / and the API described at /openapi.json.\n" +
			"It prints its URL once it listens. The --max flags are quotas for each tenant.",
		Args: wantArgs(),
		RunE: func(cmd *cobra.Command, _ []string) error { return p.serve(cmd.Context(), o) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.Addr, "addr", server.DefaultAddr, "listen at `HOST:PORT`; port 0 picks a free one")
	flags.StringVar(&o.Data, "data", "", "keep simulations and runs in `DIR`; otherwise they end with the server")
	flags.BoolVar(&o.Sync, "sync", false, "wait for the disk before each answer, so that an answered step survives a power cut")
	flags.StringVar(&o.Tokens, "tokens", "", "require one of the tokens in `FILE`; needed for any address but loopback")
	flags.StringVar(&o.TLSCert, "tls-cert", "", "serve HTTPS with the certificate chain in `FILE`")
	flags.StringVar(&o.TLSKey, "tls-key", "", "the certificate's private key `FILE`")
	flags.StringVar(&o.PublicURL, "public-url", "", "the `URL` that browsers reach the server by")
	flags.DurationVar(&o.Idle, "idle", hosting.DefaultIdle, "move a simulation to disk when unused for this long")
	flags.Var((*workerCount)(&o.Workers), "workers", "cores that one step may use (default all)")
	flags.Int64Var(&o.Limits.Simulations, "max-simulations", o.Limits.Simulations, "simulations, in memory or on disk")
	flags.Var((*byteSize)(&o.Limits.MemoryBytes), "max-memory", "memory for simulations and their keyframes; plan for twice this")
	flags.Var((*byteSize)(&o.Limits.DiskBytes), "max-disk", "disk for recordings and runs")
	flags.Var((*byteSize)(&o.Limits.BodyBytes), "max-body", "the body of one request")
	flags.Int64Var(&o.Limits.Steps, "max-steps", o.Limits.Steps, "steps in one request")
	flags.Int64Var(&o.Limits.Connections, "max-connections", o.Limits.Connections, "requests in progress, WebSockets included")
	return cmd
}

func (p *program) serve(ctx context.Context, o server.Options) error {
	if min(o.Limits.Simulations, o.Limits.Steps, o.Limits.Connections, int64(o.Idle)) <= 0 {
		return usagef("--max-simulations, --max-steps, --max-connections and --idle must be above 0")
	}
	o.Log = slog.New(slog.NewTextHandler(p.stderr, nil))
	s, err := server.New(o)
	if errors.As(err, new(server.OptionError)) {
		return usagef("%v", err)
	} else if err != nil {
		return err
	}
	listener, url, err := s.Listen()
	if err != nil {
		return errors.Join(fmt.Errorf("%w; choose another --addr", err), s.Close())
	}
	fmt.Fprintln(p.stdout, url)
	return s.Serve(ctx, listener)
}
