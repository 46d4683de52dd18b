package hosting

import (
	"slices"
	"time"

	"github.com/retick/retick/internal/hosting/tokens"
)

// SharePrefix starts the secret of every share link.
const SharePrefix = "share_"

// A Share lets the holder of a secret reach one simulation. Treat it as read-only.
type Share struct {
	ID string `json:"id"`
	// Role is "watch" or "steer".
	Role    string      `json:"role"`
	Name    string      `json:"name,omitempty"`
	Created time.Time   `json:"created"`
	Hash    tokens.Hash `json:"hash"`
	// Issuer is the token that made it. Revoking a token ends its links too.
	Issuer tokens.Hash `json:"issuer"`

	sim     *Simulation
	revoked chan struct{}
}

// Simulation returns the one that the link reaches.
func (sh *Share) Simulation() *Simulation { return sh.sim }

// Revoked is closed once the link is revoked or its simulation deleted.
func (sh *Share) Revoked() <-chan struct{} { return sh.revoked }

// Share makes a link, and returns its secret, of which only the hash is kept.
func (s *Simulation) Share(role, name string, issuer tokens.Hash) (sh *Share, secret string, err error) {
	secret = tokens.NewSecret(SharePrefix)
	sh = &Share{ID: newID(), Role: role, Created: now(), Hash: tokens.HashOf(secret), Issuer: issuer}
	if sh.Name, err = checkName(name); err != nil {
		return nil, "", err
	}
	err = s.amend(func(r *record) error {
		if len(r.Shares) >= maxShares {
			return errorf(OverQuota, "a simulation may have %d share links; revoke some", maxShares)
		}
		r.Shares = append(slices.Clip(r.Shares), sh)
		s.admit(sh)
		return nil
	})
	if err != nil {
		s.host.dropShare(sh)
		return nil, "", err
	}
	return sh, secret, nil
}

// Shares lists the links, oldest first.
func (s *Simulation) Shares() []*Share { return s.record.Load().Shares }

// Revoke ends one link.
func (s *Simulation) Revoke(id string) error {
	var revoked *Share
	err := s.amend(func(r *record) error {
		i := slices.IndexFunc(r.Shares, func(sh *Share) bool { return sh.ID == id })
		if i < 0 {
			return errorf(NotFound, "this simulation has no share link %.40q", id)
		}
		revoked, r.Shares = r.Shares[i], slices.Delete(slices.Clone(r.Shares), i, i+1)
		return nil
	})
	if err == nil {
		s.host.dropShare(revoked)
	}
	return err
}

// FindShare returns the link whose secret has that hash, or nil.
func (h *Host) FindShare(hash tokens.Hash) *Share {
	found, _ := h.shares.Load(hash)
	sh, _ := found.(*Share)
	return sh
}

func (s *Simulation) admit(sh *Share) {
	sh.sim, sh.revoked = s, make(chan struct{})
	s.host.shares.Store(sh.Hash, sh)
}

func (h *Host) dropShare(sh *Share) {
	if _, ok := h.shares.LoadAndDelete(sh.Hash); ok {
		close(sh.revoked)
	}
}
