package server

import (
	"net/http"
	"strings"

	"github.com/retick/retick/internal/server/tokens"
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
	shareCookie = "retick_share"
	// ownerCookie needs no secret: it only keeps a browser that owns a server without tokens from
	// being demoted by trying out its own share link.
	ownerCookie = "retick_owner"
)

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
		if s.tokens != nil || strings.HasPrefix(secret, sharePrefix) {
			return problemf(http.StatusUnauthorized, `the token is wrong or was revoked; send "Authorization: Bearer TOKEN"`)
		}
	}
	loggedIn := false
	if s.tokens == nil {
		c.tenant, c.admin, loggedIn = s.tenant(""), true, len(c.r.CookiesNamed(ownerCookie)) > 0
	} else if cookie, err := c.r.Cookie(loginCookie); err == nil {
		hash, ok := s.signer.verify(forSession, cookie.Value)
		loggedIn = ok && c.asToken(hash)
	}
	id := c.r.PathValue("id")
	if cookie, err := c.r.Cookie(shareCookie); err == nil && id != "" && (!loggedIn || c.tenant.simulation(id) == nil) {
		if c.asShare(cookie.Value) {
			return nil
		}
		c.setCookie(shareCookie, "", simulationPath(id), -1)
		return problemf(http.StatusUnauthorized, "this share link was revoked")
	}
	switch {
	case loggedIn:
	case s.tokens == nil && c.r.Header.Get("Sec-Fetch-Site") == "same-origin":
		c.setCookie(ownerCookie, "yes", "/", 0)
	case s.tokens != nil:
		return problemf(http.StatusUnauthorized, `this server needs a token: send "Authorization: Bearer TOKEN", or log in at /login`)
	}
	return nil
}

func (c *call) asToken(hash tokens.Hash) bool {
	if c.server.tokens == nil {
		return false
	}
	entry, ok := c.server.tokens.Lookup(hash)
	if ok {
		c.tenant, c.token, c.admin = c.server.tenant(entry.Tenant), hash, entry.Admin
	}
	return ok
}

func (c *call) asShare(secret string) bool {
	share := c.server.findShare(secret)
	if share != nil {
		c.tenant, c.share, c.admin = share.sim.tenant, share, false
	}
	return share != nil
}

// findSimulation answers alike for a simulation that is another's and one that does not exist.
func (c *call) findSimulation(need role) error {
	id := c.r.PathValue("id")
	switch {
	case c.share == nil:
		c.sim, c.role = c.tenant.simulation(id), roleOwner
	case c.share.sim.id == id:
		c.sim, c.role = c.share.sim, c.share.role()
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

// stillAllowed reports whether the caller's token or link has outlived a long request.
func (c *call) stillAllowed() bool {
	if c.share != nil {
		return c.server.shareValid(c.share)
	}
	if c.server.tokens == nil {
		return true
	}
	_, ok := c.server.tokens.Lookup(c.token)
	return ok
}

// sender marks the inputs that come by a share link. The owner's have no mark, as on the command line.
func (c *call) sender() string {
	if c.share != nil {
		return "link " + c.share.ID
	}
	return ""
}

// setCookie sets a cookie that scripts cannot read and other sites cannot send. A negative age removes it.
func (c *call) setCookie(name, value, path string, ageSeconds int) {
	public := c.server.site.public
	http.SetCookie(c.w, &http.Cookie{
		Name: name, Value: value, Path: path, MaxAge: ageSeconds,
		HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: c.r.TLS != nil || public != nil && public.Scheme == "https",
	})
}
