package server

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/retick/retick/internal/hosting"
	"github.com/retick/retick/internal/hosting/tokens"
)

const (
	loginLife   = 10 * time.Minute
	sessionLife = 30 * 24 * time.Hour
)

type loginLink struct {
	URL     string    `json:"url" doc:"Open it in a browser. It works once."`
	Expires time.Time `json:"expires"`
}

func (s *Server) createLoginLink(c *call, _ *none) (*loginLink, error) {
	until := time.Now().Add(loginLife)
	path := "/login?code=" + s.host.Passes.Sign(hosting.ForLogin, c.token, until)
	return &loginLink{s.site.link(c.r, path), until.UTC().Truncate(time.Second)}, nil
}

type identity struct {
	Tenant   string `json:"tenant" doc:"Empty on a server without tokens."`
	LoggedIn bool   `json:"logged_in" doc:"Whether the caller is a browser that can log out."`
}

func (s *Server) getIdentity(c *call, _ *none) (*identity, error) {
	return &identity{c.tenant.Name, c.session != ""}, nil
}

// openLogin follows a login link, which works once since it stays in the browser's history, or else asks for a token.
func (s *Server) openLogin(c *call) error {
	query := c.r.URL.Query()
	switch {
	case s.tokens == nil:
		return c.redirect(pagePath(query))
	case query.Get("code") == "":
		return c.askForToken(http.StatusOK, query, "")
	}
	token, ok, err := s.host.Passes.Spend(hosting.ForLogin, query.Get("code"))
	switch {
	case err != nil:
		return err
	case ok && c.asToken(token):
		return c.startSession(query)
	}
	return c.askForToken(http.StatusUnauthorized, query, "That login link has been used or has expired.")
}

func (s *Server) submitLogin(c *call) error {
	form, _ := url.ParseQuery(string(c.body))
	if !c.asToken(tokens.HashOf(strings.TrimSpace(form.Get("token")))) {
		return c.askForToken(http.StatusUnauthorized, form, "That token is wrong, or was revoked.")
	}
	return c.startSession(form)
}

// logout ends the session for good, so that a copy of the cookie is worth nothing.
func (s *Server) logout(c *call) error {
	c.setCookie(loginCookie, "", "/", -time.Second)
	if cookie, err := c.r.Cookie(loginCookie); err == nil {
		if _, _, err := s.host.Passes.Spend(hosting.ForSession, cookie.Value); err != nil {
			return err
		}
	}
	return c.redirect("/login")
}

func (c *call) startSession(from url.Values) error {
	c.setCookie(loginCookie, c.server.host.Passes.Sign(hosting.ForSession, c.token, time.Now().Add(sessionLife)), "/", sessionLife)
	return c.redirect(pagePath(from))
}

// pagePath is where a login leads: to the simulation that the browser came for, or else to the list.
func pagePath(from url.Values) string {
	if id := from.Get("sim"); id != "" {
		return "/?sim=" + url.QueryEscape(id)
	}
	return "/"
}

func (c *call) askForToken(status int, from url.Values, fault string) error {
	return c.showPage(status, notice{Title: "Log in", Login: true, Simulation: from.Get("sim"), Fault: fault})
}

func (c *call) redirect(path string) error {
	http.Redirect(c.w, c.r, path, http.StatusSeeOther)
	return nil
}
