package server

import (
	"cmp"
	"io/fs"
	"net/http"
	"strings"

	"github.com/retick/retick/internal/viewer"
)

// pageOrProblem answers whatever matches no route: a file of the viewer, or else 404 or 405.
func (s *Server) pageOrProblem() func(*call) error {
	page, files := viewer.Page(), viewer.Files()
	return func(c *call) error {
		path := c.r.URL.Path
		if info, err := fs.Stat(files, cmp.Or(strings.TrimPrefix(path, "/"), "index.html")); err != nil || info.IsDir() {
			return s.noRoute(c)
		}
		if c.r.Method != http.MethodGet && c.r.Method != http.MethodHead {
			return wrongMethod(c, http.MethodGet)
		}
		if path == "/" && !c.r.URL.Query().Has("sim") && c.identify() != nil {
			return c.redirect("/login")
		}
		page.ServeHTTP(c.w, c.r)
		return nil
	}
}

func (s *Server) noRoute(c *call) error {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete} {
		if _, pattern := s.mux.Handler(&http.Request{Method: method, Host: c.r.Host, URL: c.r.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) > 0 {
		return wrongMethod(c, allowed...)
	}
	return problemf(http.StatusNotFound, "there is no route %.200q; /openapi.json lists them", c.r.URL.Path)
}

func wrongMethod(c *call, allowed ...string) error {
	c.w.Header().Set("Allow", strings.Join(allowed, ", "))
	return problemf(http.StatusMethodNotAllowed, "this route takes %s, not %.20s", strings.Join(allowed, " or "), c.r.Method)
}
