package server

import (
	"cmp"
	"net/http"
	"net/url"
	"time"

	"github.com/retick/retick/internal/hosting"
	"github.com/retick/retick/internal/hosting/tokens"
)

// A browser keeps two links to a simulation, so that one to watch never takes the place of one to steer.
// Both are sent only to that simulation's routes, and stay when revoked, so that the page can say so.
const (
	shareCookie = "retick_share" // the link that was opened last
	steerCookie = "retick_steer" // the last one to steer
	// openedCookie tells the page, which removes it, the role of the link that has just been opened.
	openedCookie = "retick_opened"

	// shareLife is the longest that browsers keep a cookie. A bookmark of the page works until then.
	shareLife = 400 * 24 * time.Hour
)

// shareInfo is what the owner may see of a share link at any time.
type shareInfo struct {
	ID      string    `json:"id" doc:"Names the link, to revoke it."`
	Role    string    `json:"role" enum:"watch,steer"`
	Name    string    `json:"name,omitempty"`
	Created time.Time `json:"created"`
}

func roleOf(sh *hosting.Share) role {
	if sh.Role == roleSteer.String() {
		return roleSteer
	}
	return roleWatch
}

type shareRequest struct {
	Role string `json:"role,omitempty" enum:"watch,steer" default:"watch"`
	Name string `json:"name,omitempty" doc:"Whom it is for, to tell it from others in the list."`
}

type shareLink struct {
	ID    string `json:"id" doc:"Names the link, to revoke it."`
	Role  string `json:"role" enum:"watch,steer"`
	URL   string `json:"url" doc:"Opens the viewer. It is shown only this once."`
	Token string `json:"token" doc:"The same link as a bearer token, for programs."`
}

func (s *Server) createShare(c *call, in *shareRequest) (*shareLink, error) {
	sh, secret, err := c.sim.Share(cmp.Or(in.Role, roleWatch.String()), in.Name, c.token)
	if err != nil {
		return nil, err
	}
	return &shareLink{sh.ID, sh.Role, s.site.link(c.r, "/share/"+secret), secret}, nil
}

type shareList struct {
	Shares []shareInfo `json:"shares" nullable:"false"`
}

func (s *Server) listShares(c *call, _ *none) (*shareList, error) {
	list := &shareList{Shares: []shareInfo{}}
	for _, sh := range c.sim.Shares() {
		list.Shares = append(list.Shares, shareInfo{sh.ID, sh.Role, sh.Name, sh.Created})
	}
	return list, nil
}

func (s *Server) revokeShare(c *call, _ *none) (*none, error) {
	return nil, c.sim.Revoke(c.r.PathValue("share"))
}

// openShare trades a link for cookies.
func (s *Server) openShare(c *call) error {
	secret := c.r.PathValue("token")
	sh := s.findShare(secret)
	if sh == nil && c.wantsPage() {
		return c.showPage(http.StatusNotFound, notice{
			Title: "This link no longer works",
			Text:  "It was revoked, its simulation was deleted, or part of it is missing. Ask whoever sent it for a new one.",
		})
	} else if sh == nil {
		return problemf(http.StatusNotFound, "this share link is wrong, or was revoked")
	}
	id := sh.Simulation().ID()
	c.setCookie(shareCookie, secret, simulationPath(id), shareLife)
	if roleOf(sh) == roleSteer {
		c.setCookie(steerCookie, secret, simulationPath(id), shareLife)
	}
	http.SetCookie(c.w, &http.Cookie{Name: openedCookie, Value: sh.Role + "." + id, Path: "/", MaxAge: 60, SameSite: http.SameSiteLaxMode, Secure: c.isSecure()})
	view, _ := url.ParseQuery(c.r.URL.RawQuery) // It may name a step or a mode.
	view.Set("sim", id)
	return c.redirect("/?" + view.Encode())
}

func (s *Server) findShare(secret string) *hosting.Share {
	if sh := s.host.FindShare(tokens.HashOf(secret)); sh != nil && s.stillValid(credentials{share: sh}) {
		return sh
	}
	return nil
}
