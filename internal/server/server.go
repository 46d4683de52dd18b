// Package server puts package hosting on HTTP: routes, bodies and answers, who is calling, and the
// viewer's page. Nothing is sent to a client while a simulation's lock is held.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/retick/retick/internal/hosting"
	"github.com/retick/retick/internal/hosting/tokens"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// Options set up a server. Only Models is required.
type Options struct {
	Models []sim.Model
	// Addr is where [Server.Listen] listens. Without Tokens it must be a loopback address.
	Addr string
	// Data is the folder that keeps simulations and runs. If it is empty, a temporary one does.
	Data string
	// Sync makes each answer wait until what it acknowledges would survive a power cut.
	Sync bool
	// Tokens is the tokens file. If it is empty, every caller is the same tenant.
	Tokens          string
	TLSCert, TLSKey string
	// PublicURL is the scheme and host that browsers reach the server by.
	PublicURL string
	Limits    Limits
	// BoundHeap is for a server that has its process to itself: see [hosting.Options].
	BoundHeap bool
	Idle      time.Duration
	// Workers bounds the goroutines of one step.
	Workers int
	Log     *slog.Logger
}

// OptionError says that [New] was given wrong options.
type OptionError struct{ error }

// Server is the service, as an [http.Handler].
type Server struct {
	options     Options
	host        *hosting.Host
	log         *slog.Logger
	site        site
	certificate *certificate  // nil without TLS
	tokens      *tokens.Table // nil if there is one tenant
	telemetry   *telemetry
	mux         *http.ServeMux
	api         *huma.OpenAPI
	close       func() error
}

// New opens the data folder and brings back what it holds. Close the server, or Serve it, after use.
func New(o Options) (*Server, error) {
	o.Addr = cmp.Or(o.Addr, DefaultAddr)
	s := &Server{options: o, log: cmp.Or(o.Log, slog.Default()), mux: http.NewServeMux(), api: newAPI()}
	if err := s.configure(); err != nil {
		return nil, OptionError{err}
	}
	var err error
	s.host, err = hosting.New(hosting.Options{
		Models: o.Models, Data: o.Data, Named: s.tokens != nil, Sync: o.Sync, BoundHeap: o.BoundHeap,
		Limits: o.Limits, Idle: o.Idle, Workers: o.Workers, Log: s.log,
	})
	if err != nil {
		return nil, err
	}
	s.close = sync.OnceValue(s.shutDown)
	s.telemetry = newTelemetry(s.host)
	s.routes()
	return s, nil
}

func (s *Server) configure() (err error) {
	o := s.options
	if err := checkAddr(o); err != nil {
		return err
	}
	if s.site, err = newSite(o); err != nil {
		return err
	}
	if o.Sync && o.Data == "" {
		return errors.New("--sync needs --data, since without it nothing outlives the server")
	}
	if (o.TLSCert == "") != (o.TLSKey == "") {
		return errors.New("--tls-cert and --tls-key go together")
	}
	if o.TLSCert != "" {
		s.certificate = &certificate{certFile: o.TLSCert, keyFile: o.TLSKey}
		pair, err := s.certificate.get(nil)
		if err != nil {
			return err
		}
		s.site.cert = pair.Leaf
	}
	if o.Tokens != "" {
		s.tokens, err = tokens.Open(o.Tokens, func(err error) {
			s.log.Error("no token is valid until the tokens file is mended", "error", err)
		})
		if err != nil {
			return fmt.Errorf("--tokens: %w", err)
		}
	}
	return nil
}

// These are shared by all answers, and never changed.
var noSniff, noStore, sameOrigin = []string{"nosniff"}, []string{"no-store"}, []string{"same-origin"}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header["X-Content-Type-Options"], header["Cache-Control"], header["Referrer-Policy"] = noSniff, noStore, sameOrigin
	p := s.site.check(r)
	if life := s.host.Life(); p == nil && life.Err() != nil {
		p = s.problemOf(context.Cause(life))
	}
	if p != nil {
		p.write(w)
		return
	}
	s.mux.ServeHTTP(w, r)
}

// Close stops all work between two steps, and completes every recording.
func (s *Server) Close() error { return s.close() }

func (s *Server) shutDown() error {
	err := s.host.Close()
	// Nothing else waits for WebSockets to say goodbye.
	busy := func(t *hosting.Tenant) bool { return t.Connections.Used() > 0 }
	for end := time.Now().Add(shutdownGrace); slices.ContainsFunc(s.host.Tenants(), busy) && time.Now().Before(end); {
		time.Sleep(time.Millisecond)
	}
	return err
}

// Open hosts a timeline on a server without tokens, and returns its ID. The timeline stays in memory
// and keeps its own file, if it has one. The server closes it.
func (s *Server) Open(tl *timeline.Timeline) (id string, err error) {
	hosted, err := s.host.Adopt(tl)
	if err != nil {
		return "", err
	}
	return hosted.ID(), nil
}
