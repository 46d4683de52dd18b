package server

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/internal/hosting"
	"github.com/retick/retick/internal/hosting/tokens"
)

// A role is what a caller may do with a simulation. Each includes those before it.
type role int

const (
	roleNone role = iota
	roleWatch
	roleSteer
	roleOwner
)

func (r role) String() string { return [...]string{"none", "watch", "steer", "owner"}[r] }

// access is who may call a route.
type access int

const (
	needNothing access = iota
	needTenant
	needAdmin
	// The rest are roles on the simulation that the path names.
	needWatch
	needSteer
	needOwner
)

func (a access) role() role {
	if a < needWatch {
		return roleNone
	}
	return roleWatch + role(a-needWatch)
}

const (
	loginCookie = "retick_login"
	// ownerCookie needs no secret: it only keeps a browser that owns a server without tokens from
	// being demoted by trying out its own share link.
	ownerCookie = "retick_owner"
)

// credentials are what a caller has shown: a share link, or a token, which may have come by a login.
type credentials struct {
	share   *hosting.Share
	token   tokens.Hash
	session string
}

// authorize finds out who is calling, and refuses them unless they have the access.
func (c *call) authorize(need access) error {
	if need == needNothing {
		return nil
	}
	if err := c.identify(); err != nil {
		return err
	}
	if need.role() != roleNone {
		return c.findSimulation(need.role())
	}
	switch {
	case c.share != nil:
		return problemf(http.StatusForbidden, "a share link reaches only its own simulation")
	case need == needAdmin && !c.admin:
		return problemf(http.StatusForbidden, `this takes an admin's token, made with "retick token add --admin"`)
	}
	return nil
}

// identify sets the tenant or the share that the request's token or cookies stand for.
func (c *call) identify() error {
	s := c.server
	if header := c.r.Header.Get("Authorization"); header != "" {
		kind, secret, _ := strings.Cut(header, " ")
		secret = strings.TrimSpace(secret)
		if strings.EqualFold(kind, "Bearer") && (c.asToken(tokens.HashOf(secret)) || c.asShare(secret)) {
			return nil
		}
		if s.tokens != nil || strings.HasPrefix(secret, hosting.SharePrefix) {
			return problemf(http.StatusUnauthorized, `the token is wrong or was revoked; send "Authorization: Bearer TOKEN"`)
		}
	}
	loggedIn := c.asBrowser()
	if id := c.r.PathValue("id"); id != "" && (!loggedIn || c.tenant.Simulation(id) == nil) {
		links := append(c.r.CookiesNamed(steerCookie), c.r.CookiesNamed(shareCookie)...)
		if slices.ContainsFunc(links, func(link *http.Cookie) bool { return c.asShare(link.Value) }) {
			return nil
		}
		if len(links) > 0 {
			c.w.Header().Set(challengeHeader, linkEnded)
			return problemf(http.StatusUnauthorized, "this share link was revoked, or its simulation was deleted")
		}
	}
	switch {
	case loggedIn:
	case s.tokens == nil && c.r.Header.Get("Sec-Fetch-Site") == "same-origin":
		c.setCookie(ownerCookie, "yes", "/", shareLife)
	case s.tokens != nil:
		return problemf(http.StatusUnauthorized, `this server needs a token: send "Authorization: Bearer TOKEN", or log in at /login`)
	}
	return nil
}

// asBrowser sets the tenant that a browser has logged in as, and reports whether it has.
func (c *call) asBrowser() bool {
	host := c.server.host
	if c.server.tokens == nil {
		c.tenant, c.admin = host.Tenant(""), true
		return len(c.r.CookiesNamed(ownerCookie)) > 0
	}
	cookie, err := c.r.Cookie(loginCookie)
	if err != nil {
		return false
	}
	hash, ok := host.Passes.Verify(hosting.ForSession, cookie.Value)
	c.session = cookie.Value
	return ok && c.asToken(hash)
}

func (c *call) asToken(hash tokens.Hash) bool {
	if c.server.tokens == nil {
		return false
	}
	entry, ok := c.server.tokens.Lookup(hash)
	if ok {
		c.tenant, c.token, c.admin = c.server.host.Tenant(entry.Tenant), hash, entry.Admin
	}
	return ok
}

func (c *call) asShare(secret string) bool {
	share := c.server.findShare(secret)
	if share != nil {
		c.tenant, c.share, c.admin = share.Simulation().Tenant(), share, false
	}
	return share != nil
}

// findSimulation answers alike for a simulation that is another's and one that does not exist.
func (c *call) findSimulation(need role) error {
	id := c.r.PathValue("id")
	switch {
	case c.share == nil:
		c.sim, c.role = c.tenant.Simulation(id), roleOwner
	case c.share.Simulation().ID() == id:
		c.sim, c.role = c.share.Simulation(), roleOf(c.share)
	}
	if c.sim == nil {
		return problemf(http.StatusNotFound, "there is no simulation %.40q", id)
	}
	return c.require(need)
}

func (c *call) require(need role) error {
	if c.role < need {
		return problemf(http.StatusForbidden, "this takes the role %q, and the share link gives only %q", need, c.role)
	}
	return nil
}

// stillValid reports whether credentials have outlived a long request.
func (s *Server) stillValid(c credentials) bool {
	ok := true
	switch {
	case c.share != nil:
		c.token, ok = c.share.Issuer, s.host.FindShare(c.share.Hash) != nil
	case c.session != "":
		_, ok = s.host.Passes.Verify(hosting.ForSession, c.session)
	}
	if ok && s.tokens != nil {
		_, ok = s.tokens.Lookup(c.token)
	}
	return ok
}

// setCookie sets a cookie that scripts cannot read and other sites cannot send. A negative age removes it.
func (c *call) setCookie(name, value, path string, age time.Duration) {
	http.SetCookie(c.w, &http.Cookie{
		Name: name, Value: value, Path: path, MaxAge: int(age.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: c.isSecure(),
	})
}

func (c *call) isSecure() bool {
	public := c.server.site.public
	return c.r.TLS != nil || public != nil && public.Scheme == "https"
}
