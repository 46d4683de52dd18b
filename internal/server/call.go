package server

import (
	"context"
	"errors"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/retick/retick/internal/hosting"
)

// A call is one request, and what is known of who made it. It is a [hosting.Caller].
type call struct {
	server *Server
	w      *response
	r      *http.Request
	body   []byte
	// bodyRefused is set if the client may still be sending it.
	bodyRefused bool
	loan        hosting.Loan
	// long is the context that Lasting made, if it has.
	long    context.Context
	endLong context.CancelCauseFunc

	credentials
	tenant *hosting.Tenant
	admin  bool

	// sim and role are set on the routes of one simulation.
	sim  *hosting.Simulation
	role role
	// worldBytes is the memory of its world, once a large body has had to be set against that.
	worldBytes int64
}

// statusClientLeft is for logs and metrics, since nobody is there to read it.
const statusClientLeft = 499

// guard puts the checks that every route shares around its handler.
func (s *Server) guard(rt route, handle func(*call) error) http.HandlerFunc {
	observe := s.telemetry.observer(rt.id)
	return func(w http.ResponseWriter, r *http.Request) {
		c := &call{server: s, w: &response{ResponseWriter: w}, r: r}
		began := time.Now()
		defer func() {
			if c.long != nil {
				c.endLong(nil)
			}
			observe(c.w.status, time.Since(began))
		}()
		if err := c.run(rt, handle); err != nil {
			c.fail(err)
		}
	}
}

func (c *call) run(rt route, handle func(*call) error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			c.server.log.Error("panic in a request", "route", rt.id, "panic", fault, "stack", string(debug.Stack()))
			err = problemf(http.StatusInternalServerError, "the server failed; its log has the cause")
		}
	}()
	if err := c.authorize(rt.need); err != nil {
		return err
	}
	if c.tenant != nil {
		if c.loan, err = c.tenant.Enter(c.share != nil); err != nil {
			return err
		}
		defer c.loan.Leave()
	}
	if err := checkQuery(c.r, rt.query); err != nil {
		return err
	}
	if c.r.ContentLength != 0 {
		if err := c.readBody(rt.body); err != nil {
			c.bodyRefused = c.tenant != nil
			return err
		}
	}
	return handle(c)
}

// fail answers with a problem.
func (c *call) fail(err error) {
	if errors.Is(err, context.Canceled) && c.long != nil {
		err = context.Cause(c.long)
	}
	p := problemf(statusClientLeft, "the client left")
	if c.r.Context().Err() == nil {
		p = c.server.problemOf(err)
	}
	if c.w.status != 0 {
		panic(http.ErrAbortHandler) // Break the connection, so that half an answer cannot pass for a whole one.
	}
	if p.Status == http.StatusUnauthorized && c.share != nil {
		c.w.Header().Set(challengeHeader, linkEnded)
	}
	if c.bodyRefused {
		c.refuseUnread(p)
		return
	}
	p.write(c.w)
}

func (c *call) Context() context.Context { return c.r.Context() }

func (c *call) Loan() *hosting.Loan { return &c.loan }

// Sender marks the inputs that come by a share link. The owner's have no mark, as on the command line.
func (c *call) Sender() string {
	if c.share != nil {
		return "link " + c.share.ID
	}
	return ""
}

// Lasting also ends when the simulation ends, the server stops, or the caller's token, login or link is revoked.
func (c *call) Lasting() context.Context {
	if c.long != nil {
		return c.long
	}
	ctx, cancel := context.WithCancelCause(c.r.Context())
	c.long, c.endLong = ctx, cancel
	life := c.server.host.Life()
	if c.sim != nil {
		life = c.sim.Life()
	}
	var revoked <-chan struct{}
	if c.share != nil {
		revoked = c.share.Revoked()
	}
	go func() {
		tick := time.NewTicker(time.Second)
		defer tick.Stop()
		for c.server.stillValid(c.credentials) {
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
		cancel(&hosting.Error{Kind: hosting.Revoked, Cause: "the token, login or share link was revoked"})
	}()
	return ctx
}
