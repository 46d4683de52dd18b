package server

import (
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/retick/retick/internal/server/tokens"
)

const sharePrefix = "share_"

// shareInfo is what the owner may see of a share link at any time.
type shareInfo struct {
	ID      string    `json:"id" doc:"Names the link, to revoke it."`
	Role    string    `json:"role" enum:"watch,steer"`
	Created time.Time `json:"created"`
}

// A share lets the holder of a secret reach one simulation.
type share struct {
	shareInfo
	Hash tokens.Hash `json:"hash"`
	// Issuer is the token that made it. Revoking a token ends its links too.
	Issuer tokens.Hash `json:"issuer"`

	sim     *simulation
	revoked chan struct{}
}

func (sh *share) role() role {
	if sh.Role == roleSteer.String() {
		return roleSteer
	}
	return roleWatch
}

type shareRequest struct {
	Role string `json:"role,omitempty" enum:"watch,steer" default:"watch"`
}

type shareLink struct {
	ID    string `json:"id" doc:"Names the link, to revoke it."`
	Role  string `json:"role" enum:"watch,steer"`
	URL   string `json:"url" doc:"Opens the viewer. It is shown only this once."`
	Token string `json:"token" doc:"The same link as a bearer token, for programs."`
}

func (s *Server) createShare(c *call, in *shareRequest) (*shareLink, error) {
	secret := tokens.NewSecret(sharePrefix)
	sh := &share{shareInfo: shareInfo{newID(), roleWatch.String(), now()}, Hash: tokens.HashOf(secret), Issuer: c.token}
	if in.Role != "" {
		sh.Role = in.Role
	}
	err := c.sim.amend(func(r *record) error {
		if len(r.Shares) >= maxShares {
			return overQuota("a simulation may have %d share links; revoke some", maxShares)
		}
		r.Shares = append(slices.Clip(r.Shares), sh)
		s.admitShare(c.sim, sh)
		return nil
	})
	if err != nil {
		s.dropShare(sh)
		return nil, err
	}
	return &shareLink{sh.ID, sh.Role, s.site.link(c.r, "/share/"+secret), secret}, nil
}

type shareList struct {
	Shares []shareInfo `json:"shares" nullable:"false"`
}

func (s *Server) listShares(c *call, _ *none) (*shareList, error) {
	list := &shareList{Shares: []shareInfo{}}
	for _, sh := range c.sim.record.Load().Shares {
		list.Shares = append(list.Shares, sh.shareInfo)
	}
	return list, nil
}

func (s *Server) revokeShare(c *call, _ *none) (*none, error) {
	var revoked *share
	err := c.sim.amend(func(r *record) error {
		id := c.r.PathValue("share")
		i := slices.IndexFunc(r.Shares, func(sh *share) bool { return sh.ID == id })
		if i < 0 {
			return problemf(http.StatusNotFound, "this simulation has no share link %.40q", id)
		}
		revoked, r.Shares = r.Shares[i], slices.Delete(slices.Clone(r.Shares), i, i+1)
		return nil
	})
	if err == nil {
		s.dropShare(revoked)
	}
	return nil, err
}

// openShare trades a link for a cookie that is sent only to its own simulation's routes.
func (s *Server) openShare(c *call) error {
	secret := c.r.PathValue("token")
	sh := s.findShare(secret)
	if sh == nil {
		return problemf(http.StatusNotFound, "this share link is wrong, or was revoked")
	}
	c.setCookie(shareCookie, secret, simulationPath(sh.sim.id), 0)
	view, _ := url.ParseQuery(c.r.URL.RawQuery) // It may name a step or a mode.
	view.Set("sim", sh.sim.id)
	return c.redirect("/?" + view.Encode())
}

func (s *Server) admitShare(to *simulation, sh *share) {
	sh.sim, sh.revoked = to, make(chan struct{})
	s.shares.Store(sh.Hash, sh)
}

func (s *Server) dropShare(sh *share) {
	if _, ok := s.shares.LoadAndDelete(sh.Hash); ok {
		close(sh.revoked)
	}
}

func (s *Server) findShare(secret string) *share {
	if found, ok := s.shares.Load(tokens.HashOf(secret)); ok && s.shareValid(found.(*share)) {
		return found.(*share)
	}
	return nil
}

func (s *Server) shareValid(sh *share) bool {
	_, ok := s.shares.Load(sh.Hash)
	if ok && s.tokens != nil {
		_, ok = s.tokens.Lookup(sh.Issuer)
	}
	return ok
}
