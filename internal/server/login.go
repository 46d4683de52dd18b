package server

import (
	_ "embed"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/retick/retick/internal/server/tokens"
)

//go:embed login.html
var loginHTML string

var loginPage = template.Must(template.New("login").Parse(loginHTML))

type loginLink struct {
	URL     string    `json:"url" doc:"Open it in a browser. It works once."`
	Expires time.Time `json:"expires"`
}

func (s *Server) createLoginLink(c *call, _ *none) (*loginLink, error) {
	until := time.Now().Add(loginLife)
	path := "/login?code=" + s.signer.sign(forLogin, c.token, until)
	return &loginLink{s.site.link(c.r, path), until.UTC().Truncate(time.Second)}, nil
}

// openLogin follows a login link, or else asks for a token.
func (s *Server) openLogin(c *call) error {
	code := c.r.URL.Query().Get("code")
	switch {
	case s.tokens == nil:
		return c.redirect("/")
	case code == "":
		return c.askForToken(http.StatusOK, "")
	}
	if token, ok := s.signer.spend(code); ok && c.asToken(token) {
		return c.startSession()
	}
	return c.askForToken(http.StatusUnauthorized, "That login link has been used or has expired.")
}

func (s *Server) submitLogin(c *call) error {
	form, _ := url.ParseQuery(string(c.body))
	if !c.asToken(tokens.HashOf(strings.TrimSpace(form.Get("token")))) {
		return c.askForToken(http.StatusUnauthorized, "That token is wrong, or was revoked.")
	}
	return c.startSession()
}

func (s *Server) logout(c *call) error {
	c.setCookie(loginCookie, "", "/", -1)
	return c.redirect("/login")
}

func (c *call) startSession() error {
	pass := c.server.signer.sign(forSession, c.token, time.Now().Add(sessionLife))
	c.setCookie(loginCookie, pass, "/", int(sessionLife.Seconds()))
	return c.redirect("/")
}

func (c *call) askForToken(status int, fault string) error {
	header := c.w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'")
	c.w.WriteHeader(status)
	return loginPage.Execute(c.w, fault)
}

func (c *call) redirect(path string) error {
	http.Redirect(c.w, c.r, path, http.StatusSeeOther)
	return nil
}
