package hub

import (
	"cmp"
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
	secret, sender string
	session        *Session // nil while it is absent
	last           int64    // the number of its newest input
	receipts       []slot   // of its last [wire.Window] inputs, by number modulo that
	queuedBytes    int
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
	bySecret map[string]*member
	absent   []*member // longest absent first
	joined   int64
}

// join returns the member that a greeting comes from, who may be new.
func (ms *members) join(hello *wire.Hello, via string) *member {
	if m := ms.bySecret[hello.Secret]; m != nil {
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
	m := &member{secret: hello.Secret, sender: fmt.Sprintf("%s#%d", name, ms.joined)}
	if ms.bySecret == nil {
		ms.bySecret = map[string]*member{}
	}
	ms.bySecret[m.secret] = m
	return m
}

func (ms *members) leave(m *member) {
	m.session = nil
	if ms.absent = append(ms.absent, m); len(ms.absent) <= maxAbsent {
		return
	}
	// Those who only watched have least to lose.
	i := max(slices.IndexFunc(ms.absent[:maxAbsent/2], func(m *member) bool { return m.last == 0 }), 0)
	delete(ms.bySecret, ms.absent[i].secret)
	ms.absent = slices.Delete(ms.absent, i, i+1)
}
