package hosting

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/hosting/tokens"
)

// A Purpose keeps a pass of one kind from serving as another.
type Purpose byte

// The purposes.
const (
	ForLogin   Purpose = 'l' // a link that logs a browser in
	ForSession Purpose = 's' // that browser's cookie
)

const (
	spentFile = ".retick-spent.json"
	// maxSpent bounds the spent passes that are kept for one token and purpose.
	maxSpent = 1024
)

// Passes makes passes that stand for a token for a while. A pass names the token by its hash, so it
// outlives a restart and ends when the token is revoked. One that has been spent stays so.
type Passes struct {
	folder *folder

	spending sync.Mutex
	// spent is replaced, never changed. Its keys are a token's hash and a purpose.
	spent atomic.Pointer[map[string]spentPasses]
}

// spentPasses knows passes by when they expire, in nanoseconds.
type spentPasses struct {
	Each []int64 `json:"each"` // sorted
	// UpTo stands for those that no longer fit the list. Every pass that expires by then counts as spent.
	UpTo int64 `json:"up_to,omitempty"`
}

type claim struct {
	token tokens.Hash
	until int64
}

func (c claim) key(p Purpose) string { return fmt.Sprintf("%c:%x", p, c.token[:]) }

func openPasses(f *folder) (*Passes, error) {
	p, spent, path := &Passes{folder: f}, map[string]spentPasses{}, filepath.Join(f.dir, spentFile)
	p.spent.Store(&spent)
	contents, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	}
	if err == nil {
		err = json.Unmarshal(contents, &spent)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; remove it and %s, which logs every browser out", path, err, keyFile)
	}
	return p, nil
}

// Sign returns a pass that is good until about then. No two are the same, even where the clock is coarse.
func (p *Passes) Sign(purpose Purpose, token tokens.Hash, until time.Time) string {
	signed := binary.BigEndian.AppendUint64(token[:], uint64(until.UnixNano()+signings.Add(1)))
	return base64.RawURLEncoding.EncodeToString(append(signed, p.seal(purpose, signed)...))
}

var signings atomic.Int64

func (p *Passes) seal(purpose Purpose, signed []byte) []byte {
	mac := hmac.New(sha256.New, p.folder.key)
	mac.Write([]byte{byte(purpose)})
	mac.Write(signed)
	return mac.Sum(nil)
}

// Verify returns the token of a pass that is genuine, and has neither expired nor been spent.
func (p *Passes) Verify(purpose Purpose, pass string) (tokens.Hash, bool) {
	c, ok := p.read(purpose, pass)
	return c.token, ok
}

func (p *Passes) read(purpose Purpose, pass string) (c claim, ok bool) {
	const signedBytes = len(c.token) + 8
	raw, err := base64.RawURLEncoding.DecodeString(pass)
	if err != nil || len(raw) < signedBytes || !hmac.Equal(raw[signedBytes:], p.seal(purpose, raw[:signedBytes])) {
		return c, false
	}
	c = claim{tokens.Hash(raw), int64(binary.BigEndian.Uint64(raw[len(c.token):]))}
	spent := (*p.spent.Load())[c.key(purpose)]
	_, used := slices.BinarySearch(spent.Each, c.until)
	return c, !used && c.until > max(spent.UpTo, time.Now().UnixNano())
}

// Spend is Verify that succeeds once. It returns when that is on the disk.
func (p *Passes) Spend(purpose Purpose, pass string) (token tokens.Hash, ok bool, err error) {
	p.spending.Lock()
	defer p.spending.Unlock()
	c, ok := p.read(purpose, pass)
	if !ok {
		return token, false, nil
	}
	next := map[string]spentPasses{}
	for key, spent := range *p.spent.Load() {
		expired, _ := slices.BinarySearch(spent.Each, time.Now().UnixNano())
		if spent.Each = spent.Each[expired:]; len(spent.Each) > 0 {
			next[key] = spent
		}
	}
	own := next[c.key(purpose)]
	at, _ := slices.BinarySearch(own.Each, c.until)
	if own.Each = slices.Insert(slices.Clone(own.Each), at, c.until); len(own.Each) > maxSpent {
		own.UpTo, own.Each = own.Each[0], own.Each[1:]
	}
	next[c.key(purpose)] = own
	p.spent.Store(&next) // even if the disk is full
	contents, err := json.Marshal(next)
	if err == nil {
		err = p.folder.replace(filepath.Join(p.folder.dir, spentFile), contents)
	}
	return c.token, err == nil, err
}
