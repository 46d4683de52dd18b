package server

import (
	"context"
	"errors"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/retick/retick/internal/server/tokens"
)

// A call is one request, and what is known of who made it.
type call struct {
	server *Server
	w      *response
	r      *http.Request
	body   []byte
	// held counts the bytes of large bodies, in or out, and long is the context that lasting made.
	held int64
	long context.Context

	tenant *tenant
	token  tokens.Hash
	admin  bool
	share  *share

	// sim and role are set on the routes of one simulation.
	sim  *simulation
	role role
}

// statusClientLeft is for logs and metrics, since nobody is there to read it.
const statusClientLeft = 499

var errStopping = problemf(http.StatusServiceUnavailable, "the server is shutting down")

// guard puts the checks that every route shares around its handler.
func (s *Server) guard(rt route, handle func(*call) error) http.HandlerFunc {
	observe := s.telemetry.observer(rt.id)
	return func(w http.ResponseWriter, r *http.Request) {
		c := &call{server: s, w: &response{ResponseWriter: w}, r: r}
		began := time.Now()
		defer func() { observe(c.w.status, time.Since(began)) }()
		if err := c.run(rt, handle); err != nil {
			c.fail(err)
		}
	}
}

func (c *call) run(rt route, handle func(*call) error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			c.server.log.Error("panic in a request", "route", rt.id, "panic", fault, "stack", string(debug.Stack()))
			err = errInternal
		}
	}()
	if err := c.authorize(rt.need); err != nil {
		return err
	}
	if t := c.tenant; t != nil {
		if !t.connections.take(1) {
			return overQuota("%d requests are in progress, which is the limit (--max-connections)", t.connections.limit)
		}
		defer t.connections.release(1)
	}
	if c.share != nil {
		links := &c.tenant.linkConnections
		if !links.take(1) {
			return overQuota("share links have %d requests in progress, which is their part of the limit (--max-connections)", links.limit)
		}
		defer links.release(1)
	}
	if err := checkQuery(c.r, rt.query); err != nil {
		return err
	}
	defer c.letGo()
	if c.r.ContentLength != 0 {
		if err := c.readBody(rt.large); err != nil {
			return err
		}
	}
	return handle(c)
}

var errInternal = problemf(http.StatusInternalServerError, "the server failed; its log has the cause")

// fail answers with a problem. Any other error may name the server's files, so it goes to the log.
func (c *call) fail(err error) {
	if errors.Is(err, context.Canceled) && c.long != nil {
		err = context.Cause(c.long)
	}
	p, ok := errors.AsType[*problem](err)
	switch {
	case ok:
	case c.r.Context().Err() != nil:
		p = problemf(statusClientLeft, "the client left")
	default:
		c.server.log.Error("request failed", "route", c.r.Pattern, "error", err)
		if p = errInternal; isDiskFull(err) {
			p = problemf(http.StatusInsufficientStorage, "the server's disk is full")
		}
	}
	if c.w.status != 0 {
		panic(http.ErrAbortHandler) // Break the connection, so that half an answer cannot pass for a whole one.
	}
	p.write(c.w)
}

// lasting returns the context for long work. It also ends, with a problem as its cause, when the
// simulation ends, the server stops or the caller's token or link is revoked.
func (c *call) lasting() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(c.r.Context())
	c.long = ctx
	life := c.server.life
	if c.sim != nil {
		life = c.sim.life
	}
	var revoked chan struct{}
	if c.share != nil {
		revoked = c.share.revoked
	}
	go func() {
		tick := time.NewTicker(time.Second)
		defer tick.Stop()
		for c.stillAllowed() {
			select {
			case <-ctx.Done():
				return
			case <-life.Done():
				cancel(context.Cause(life))
				return
			case <-revoked:
			case <-tick.C:
			}
		}
		cancel(problemf(http.StatusUnauthorized, "the token or share link was revoked"))
	}()
	return ctx, func() { cancel(nil) }
}
