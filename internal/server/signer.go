package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"maps"
	"sync"
	"time"

	"github.com/retick/retick/internal/server/tokens"
)

// A purpose keeps a pass of one kind from serving as another.
type purpose byte

const (
	forLogin   purpose = 'l'
	forSession purpose = 's'
)

const (
	loginLife   = 10 * time.Minute
	sessionLife = 30 * 24 * time.Hour
)

// signer makes passes that stand for a token for a while. A pass names the token by its hash, so
// it outlives a restart and ends when the token is revoked.
type signer struct {
	key []byte

	mu    sync.Mutex
	spent map[string]time.Time
}

func (s *signer) sign(p purpose, token tokens.Hash, until time.Time) string {
	claim := binary.BigEndian.AppendUint64(token[:], uint64(until.UnixNano()))
	return base64.RawURLEncoding.EncodeToString(append(claim, s.seal(p, claim)...))
}

func (s *signer) seal(p purpose, claim []byte) []byte {
	mac := hmac.New(sha256.New, s.key)
	mac.Write([]byte{byte(p)})
	mac.Write(claim)
	return mac.Sum(nil)
}

func (s *signer) verify(p purpose, pass string) (token tokens.Hash, ok bool) {
	const claimBytes = len(token) + 8
	raw, err := base64.RawURLEncoding.DecodeString(pass)
	if err != nil || len(raw) < claimBytes || !hmac.Equal(raw[claimBytes:], s.seal(p, raw[:claimBytes])) {
		return token, false
	}
	if base64.RawURLEncoding.EncodeToString(raw) != pass { // Another spelling would get past spend.
		return token, false
	}
	return tokens.Hash(raw), time.Now().UnixNano() < int64(binary.BigEndian.Uint64(raw[len(token):]))
}

// spend verifies a login pass, which works once, since it stays in the browser's history.
func (s *signer) spend(pass string) (tokens.Hash, bool) {
	token, ok := s.verify(forLogin, pass)
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, used := s.spent[pass]; used || !ok {
		return token, false
	}
	maps.DeleteFunc(s.spent, func(_ string, at time.Time) bool { return time.Since(at) > loginLife })
	s.spent[pass] = time.Now()
	return token, true
}
