package server

import (
	_ "embed"
	"html/template"
	"net/http"
	"strings"
)

//go:embed notice.html
var noticeHTML string

var noticePage = template.Must(template.New("notice").Parse(noticeHTML))

// A notice is a page for a browser that has not got as far as the viewer.
type notice struct {
	Title, Text, Fault string
	// Login adds the form for a token, which leads to Simulation if that is set.
	Login      bool
	Simulation string
}

// wantsPage reports whether a person has opened this address in a browser.
func (c *call) wantsPage() bool {
	return c.r.Method == http.MethodGet && strings.Contains(c.r.Header.Get("Accept"), htmlType)
}

func (c *call) showPage(status int, n notice) error {
	header := c.w.Header()
	header.Set("Content-Type", htmlType+"; charset=utf-8")
	header.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'")
	c.w.WriteHeader(status)
	return noticePage.Execute(c.w, n)
}
