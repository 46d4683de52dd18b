package hub

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// A Journal keeps a hub's members and their receipts for the next hub of the same simulation, so that
// an input which is sent again after a restart is applied exactly once. The hub makes one call at a time.
type Journal interface {
	// Append adds a line, and if told to returns only once it is as safe as the recording's steps will be.
	Append(line []byte, safely bool) error
	// Replace puts lines in the place of all, in one step.
	Replace(lines []byte) error
}

// An entry is one line of a journal.
type entry struct {
	Member *knownMember `json:"member,omitempty"`
	// Attempt comes before a step with clients' inputs, and the next entry with Settled says how it went.
	Attempt  *attempt  `json:"attempt,omitempty"`
	Settled  bool      `json:"settled,omitempty"`
	Receipts []receipt `json:"receipts,omitempty"`
	// Joined is how many senders have been named.
	Joined int64 `json:"joined,omitempty"`
}

type knownMember struct {
	Key    string `json:"key"`
	Sender string `json:"sender"`
	Since  string `json:"since"`
}

type receipt struct {
	wire.Receipt
	Sender string `json:"sender"`
}

// An attempt is a step that is about to be taken. If the process dies first, the recording tells how it went.
type attempt struct {
	Branch string `json:"branch"`
	Step   int64  `json:"step"`
	// Forks is set in the past, where the step starts a branch that a restart does not go back to.
	Forks  bool    `json:"forks,omitempty"`
	Offers []offer `json:"offers"`
}

type offer struct {
	Sender string `json:"sender"`
	N      int64  `json:"n"`
	Digest uint64 `json:"digest"`
}

func digest(in sim.Input) uint64 { return xxh3.Hash(wire.Append(nil, &wire.Submit{Input: in})) }

func attemptOf(tl *timeline.Timeline, due []*waiting) *attempt {
	a := &attempt{Branch: tl.Branch().Name, Step: tl.Current(), Forks: tl.Current() < tl.Branch().End}
	for _, w := range due {
		a.Offers = append(a.Offers, offer{w.Input.Sender, w.N, digest(w.Input)})
	}
	return a
}

// applied says which of the offers the recording holds. It cannot tell from another branch.
func (a *attempt) applied(tl *timeline.Timeline) (held []bool, sure bool) {
	held = make([]bool, len(a.Offers))
	if b := tl.Branch(); a.Forks || b.Name != a.Branch || b.End <= a.Step {
		return held, b.Name == a.Branch
	}
	logged, err := tl.Inputs(a.Step)
	for _, in := range logged {
		for i, o := range a.Offers {
			if !held[i] && o.Sender == in.Sender && o.Digest == digest(in) {
				held[i] = true
				break
			}
		}
	}
	return held, err == nil
}

// scribe writes a hub's journal. Its lock comes before the hub's.
type scribe struct {
	mu sync.Mutex
	// whole is false until the journal has been written afresh, and again after a failed write.
	whole       bool
	size, limit int
	open        *attempt // not yet settled
}

// note adds an entry to the journal, if there is one. Call it without the hub's lock.
func (h *Hub) note(e entry) (err error) {
	if h.host.Journal == nil {
		return nil
	}
	s := &h.scribe
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.Attempt != nil || e.Settled {
		s.open = e.Attempt
	}
	line := appendEntry(nil, e)
	if s.size += len(line); s.whole && s.size <= s.limit {
		err = h.host.Journal.Append(line, !e.Settled)
	} else {
		lines := append(h.memory(), line...)
		if s.open != nil {
			lines = appendEntry(lines, entry{Attempt: s.open})
		}
		s.size, s.limit, err = len(lines), 2*len(lines)+256<<10, h.host.Journal.Replace(lines)
	}
	s.whole = err == nil
	return err
}

func (h *Hub) noteMember(m *member) {
	h.mu.Lock()
	e := entry{Member: &m.knownMember, Joined: h.members.joined}
	h.mu.Unlock()
	_ = h.note(e) // After a failure the next entry writes the journal afresh, and no input is applied until one has.
}

func appendEntry(lines []byte, e entry) []byte {
	line, _ := json.Marshal(e) // It holds only text and whole numbers.
	return append(append(lines, line...), '\n')
}

// memory returns the lines that stand for all that the hub remembers.
func (h *Hub) memory() []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	lines := appendEntry(nil, entry{Joined: h.members.joined})
	for _, m := range slices.SortedFunc(maps.Values(h.members.byKey), func(a, b *member) int { return cmp.Compare(a.Sender, b.Sender) }) {
		if !m.steers {
			continue
		}
		e := entry{Member: &m.knownMember}
		for _, held := range m.receipts {
			if held.N != 0 && held.Outcome != wire.Waiting {
				e.Receipts = append(e.Receipts, receipt{held.Receipt, m.Sender})
			}
		}
		lines = appendEntry(lines, e)
	}
	return lines
}

// recall takes over the members of an earlier hub from its journal, whose last line may be torn.
func (h *Hub) recall(journal []byte, tl *timeline.Timeline) {
	ms, bySender := &h.members, map[string]*member{}
	keep := func(r receipt) {
		if m := bySender[r.Sender]; m != nil && r.N > 0 {
			*m.slot(r.N) = slot{Receipt: r.Receipt}
		}
	}
	var open *attempt
	for line := range bytes.Lines(journal) {
		var e entry
		if json.Unmarshal(line, &e) != nil {
			if bytes.HasSuffix(line, []byte{'\n'}) { // Receipts may be missing, so it is safer to know nobody.
				*ms = members{byKey: map[string]*member{}}
				return
			}
			break
		}
		ms.joined = max(ms.joined, e.Joined)
		if e.Member != nil && bySender[e.Member.Sender] == nil {
			m := &member{knownMember: *e.Member, steers: true, recalled: true}
			ms.forget(ms.byKey[m.Key])
			bySender[m.Sender], ms.byKey[m.Key] = m, m
			ms.leave(m)
		}
		for _, r := range e.Receipts {
			keep(r)
		}
		if e.Attempt != nil || e.Settled {
			open = e.Attempt
		}
	}
	if open == nil {
		return
	}
	held, sure := open.applied(tl)
	for i, o := range open.Offers {
		if !sure {
			ms.forget(bySender[o.Sender])
		} else if held[i] {
			keep(receipt{wire.Receipt{N: o.N, Outcome: wire.Applied, Step: open.Step}, o.Sender})
		}
	}
}
