package hub

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/retick/retick/internal/shared/wire"
)

// maxAbsent bounds the clients without a connection that a hub remembers.
const maxAbsent = 1024

// member is a client, over all of its connections. Its receipts are why an input that is sent
// again is not applied again.
type member struct {
	knownMember
	// steers is set once it has connected with the right to, and recalled if an earlier hub knew it.
	steers, recalled bool
	session          *Session // nil while it is absent
	last             int64    // the number of its newest input
	receipts         []slot   // of its last [wire.Window] inputs, by number modulo that
	queuedBytes      int
}

type slot struct {
	wire.Receipt
	untold bool
}

// slot returns the place of an input's receipt, which may hold that of another.
func (m *member) slot(n int64) *slot {
	i := int(n % wire.Window)
	for len(m.receipts) <= i {
		m.receipts = append(m.receipts, slot{})
	}
	return &m.receipts[i]
}

func (m *member) tell(r wire.Receipt) {
	*m.slot(r.N) = slot{Receipt: r, untold: true}
	if m.session != nil {
		m.session.untold = true
		m.session.wake()
	}
}

type members struct {
	byKey  map[string]*member // by the hash of the secret, which a journal may hold
	absent []*member          // longest absent first
	joined int64
}

// join returns the member that a greeting comes from, who may be new.
func (ms *members) join(hello *wire.Hello, via, world string) *member {
	key := fmt.Sprintf("%x", sha256.Sum256([]byte(hello.Secret)))
	if m := ms.byKey[key]; m != nil {
		ms.absent = slices.DeleteFunc(ms.absent, func(other *member) bool { return other == m })
		return m
	}
	name := strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, hello.Name)
	if name = cmp.Or(strings.TrimSpace(name), "client"); via != "" {
		name = via + "/" + name
	}
	ms.joined++
	m := &member{knownMember: knownMember{Key: key, Sender: fmt.Sprintf("%s#%d", name, ms.joined), Since: world}}
	ms.byKey[key] = m
	return m
}

func (ms *members) leave(m *member) {
	m.session = nil
	if ms.absent = append(ms.absent, m); len(ms.absent) <= maxAbsent {
		return
	}
	// Those who only watched have least to lose.
	i := max(slices.IndexFunc(ms.absent[:maxAbsent/2], func(m *member) bool { return len(m.receipts) == 0 }), 0)
	ms.forget(ms.absent[i])
}

// forget drops an absent member, which may be nil or forgotten already.
func (ms *members) forget(m *member) {
	if i := slices.Index(ms.absent, m); i >= 0 {
		delete(ms.byKey, m.Key)
		ms.absent = slices.Delete(ms.absent, i, i+1)
	}
}
