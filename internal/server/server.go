// Package server hosts simulations of any model over HTTP, for many tenants.
//
// A hosted simulation is one timeline behind a lock, recorded in the data folder as it runs. No
// answer is sent before its steps are in that recording, and nothing is sent to a client while the
// lock is held. The package knows models only through package sim.
package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/retick/retick/internal/server/tokens"
	"github.com/retick/retick/sim"
)

// DefaultIdle is how long a simulation goes unused before it moves to disk, unless told otherwise.
const DefaultIdle = 10 * time.Minute

// Options set up a server. Only Models is required.
type Options struct {
	Models []sim.Model
	// Addr is where [Server.Listen] listens. Without Tokens it must be a loopback address.
	Addr string
	// Data is the folder that keeps simulations and runs. If it is empty, a temporary one does.
	Data string
	// Tokens is the tokens file. If it is empty, every caller is the same tenant.
	Tokens          string
	TLSCert, TLSKey string
	// PublicURL is the scheme and host that browsers reach the server by.
	PublicURL string
	Limits    Limits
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
	limits      Limits
	log         *slog.Logger
	site        site
	certificate *certificate  // nil without TLS
	tokens      *tokens.Table // nil if there is one tenant
	signer      signer
	folder      *folder
	telemetry   *telemetry
	mux         *http.ServeMux
	api         *huma.OpenAPI

	tenants sync.Map // by name
	shares  sync.Map // by the hash of the secret
	cores   gate

	life       context.Context
	stop       context.CancelCauseFunc
	background sync.WaitGroup
	close      func() error
}

// New opens the data folder and brings back what it holds. Close the server, or Serve it, after use.
func New(o Options) (*Server, error) {
	o.Addr, o.Idle = cmp.Or(o.Addr, DefaultAddr), cmp.Or(o.Idle, DefaultIdle)
	s := &Server{
		options: o, limits: o.Limits.orDefaults(), log: cmp.Or(o.Log, slog.Default()),
		mux: http.NewServeMux(), api: newAPI(), cores: make(gate, runtime.GOMAXPROCS(0)),
	}
	if err := s.configure(); err != nil {
		return nil, OptionError{err}
	}
	var err error
	if s.folder, err = openFolder(o.Data); err != nil {
		return nil, err
	}
	s.signer.key, s.signer.spent = s.folder.key, map[string]time.Time{}
	s.life, s.stop = context.WithCancelCause(context.Background())
	s.close = sync.OnceValue(s.shutDown)
	s.telemetry = newTelemetry(s)
	s.routes()
	if err := s.recoverAll(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.background.Go(s.sweep)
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
	if p == nil && s.life.Err() != nil {
		p = errStopping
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
	s.stop(errStopping)
	var faults []error
	for _, t := range s.allTenants() {
		for _, hosted := range t.list() {
			faults = append(faults, hosted.shut())
		}
	}
	s.background.Wait()
	// Nothing else waits for WebSockets to say goodbye.
	busy := func(t *tenant) bool { return t.connections.used.Load() > 0 }
	for end := time.Now().Add(shutdownGrace); slices.ContainsFunc(s.allTenants(), busy) && time.Now().Before(end); {
		time.Sleep(time.Millisecond)
	}
	return errors.Join(append(faults, s.folder.close())...)
}

// newID returns a name that cannot be guessed, and is safe in a path.
func newID() string { return strings.ToLower(rand.Text()[:idLength]) }

const idLength = 16

func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
