package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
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
	if err := checkQuery(c.r, rt.query); err != nil {
		return err
	}
	if c.r.ContentLength != 0 {
		release, err := c.readBody(rt.large)
		defer release()
		if err != nil {
			return err
		}
	}
	return handle(c)
}

// readBody takes in the whole body before any lock is held, so that a slow client delays only itself.
func (c *call) readBody(large bool) (release func(), err error) {
	limit, flag := c.server.limits.BodyBytes, " (--max-body)"
	if !large && limit > maxSmallBodyBytes {
		limit, flag = maxSmallBodyBytes, ""
	}
	release = func() {}
	size := c.r.ContentLength
	if size > limit {
		return release, tooLarge("the body has %s, over the limit of %s%s", formatBytes(size), formatBytes(limit), flag)
	}
	const piece = 64 << 10
	if size >= 0 && size <= piece {
		c.body = make([]byte, size)
		_, err = io.ReadFull(c.r.Body, c.body)
		return release, bodyProblem(err)
	}
	// Memory is claimed as the bytes arrive, not as they are promised.
	var body bytes.Buffer
	var claimed int64
	if t := c.tenant; t != nil {
		release = func() { t.bodies.release(claimed) }
	}
	for err == nil {
		if c.tenant != nil && claimed > 0 && c.tenant.bodies.full() {
			return release, overQuota("too many large bodies are arriving at once")
		}
		var n int64
		n, err = io.CopyN(&body, c.r.Body, piece)
		if claimed += n; c.tenant != nil {
			c.tenant.bodies.add(n)
		}
		if claimed > limit {
			return release, tooLarge("the body is over the limit of %s%s", formatBytes(limit), flag)
		}
	}
	if c.body = body.Bytes(); errors.Is(err, io.EOF) {
		err = nil
	}
	return release, bodyProblem(err)
}

func bodyProblem(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, os.ErrDeadlineExceeded):
		return problemf(http.StatusRequestTimeout, "the body took over %v to arrive", readTimeout)
	}
	return problemf(http.StatusBadRequest, "the body was cut short")
}

var errInternal = problemf(http.StatusInternalServerError, "the server failed; its log has the cause")

// fail answers with a problem. Any other error may name the server's files, so it goes to the log.
func (c *call) fail(err error) {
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
