package hosting

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/retick/retick/internal/core/memory"
)

// A Tenant owns simulations and runs, within its quotas.
type Tenant struct {
	Name string
	// Count counts simulations, and Transit the bytes of loans.
	Count, Memory, Transit, Disk, Connections Meter
	// Steps counts those that were run, and not those replayed to seek or export.
	Steps atomic.Int64

	host *Host
	dir  string
	// These are the parts of two quotas that share links may hold. The rest lets the owner work, and revoke them.
	linkConnections, linkTransit Meter
	// cores bounds how many of its long calls queue for the host's cores at once.
	cores gate
	// These are lines for work that has no slices. Share links can start only the last two, so they delay no build.
	builds, exports, diffs, downloads gate

	mu          sync.RWMutex
	simulations map[string]*Simulation

	// runs is held while the run folders are changed or measured.
	runs     sync.Mutex
	runBytes int64
}

// Tenant returns the tenant of that name, which costs nothing until it is used.
func (h *Host) Tenant(name string) *Tenant {
	if t, ok := h.tenants.Load(name); ok {
		return t.(*Tenant)
	}
	cores := runtime.GOMAXPROCS(0)
	line := func() gate { return make(gate, max(cores/2, 1)) }
	t := &Tenant{
		Name: name, host: h, dir: h.folder.tenantDir(name), simulations: map[string]*Simulation{},
		cores: make(gate, cores), builds: line(), diffs: line(), downloads: line(), exports: make(gate, exportsAtOnce),
	}
	l := h.options.Limits
	t.Count.limit, t.Memory.limit, t.Disk.limit, t.Connections.limit = l.Simulations, l.MemoryBytes, l.DiskBytes, l.Connections
	t.Transit.limit = max(l.MemoryBytes/2, leastTransit)
	t.linkConnections.limit, t.linkTransit.limit = max(l.Connections-max(l.Connections/8, 1), 1), t.Transit.limit/4*3

	h.joining.Lock()
	defer h.joining.Unlock()
	stored, _ := h.tenants.LoadOrStore(name, t)
	if h.options.BoundHeap {
		boundHeap(len(h.Tenants()), l.MemoryBytes)
	}
	return stored.(*Tenant)
}

// Tenants returns those that have been used.
func (h *Host) Tenants() (all []*Tenant) {
	for _, t := range h.tenants.Range {
		all = append(all, t.(*Tenant))
	}
	return all
}

// Enter counts a call in progress, which may come by a share link. If it succeeds, call [Loan.Leave] after the call.
func (t *Tenant) Enter(byLink bool) (Loan, error) {
	if !t.Connections.take(1) {
		return Loan{}, errorf(OverQuota, "%d requests are in progress, which is the limit (--max-connections)", t.Connections.limit)
	}
	if byLink && !t.linkConnections.take(1) {
		t.Connections.release(1)
		return Loan{}, errorf(OverQuota, "share links have %d requests in progress, which is their part of the limit (--max-connections)", t.linkConnections.limit)
	}
	return Loan{tenant: t, byLink: byLink}, nil
}

// Simulation returns the one with that ID, or nil.
func (t *Tenant) Simulation(id string) *Simulation {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.simulations[id]
}

// Summaries describes the simulations, oldest first. It wakes none of them, and waits for none.
func (t *Tenant) Summaries() (all []Summary) {
	for _, s := range t.list() {
		if summary := s.Summary(); summary.Model != "" { // Otherwise it is still being made.
			all = append(all, summary)
		}
	}
	return all
}

// list returns the simulations, oldest first.
func (t *Tenant) list() []*Simulation {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.SortedFunc(maps.Values(t.simulations), func(a, b *Simulation) int {
		return cmp.Or(a.record.Load().Created.Compare(b.record.Load().Created), cmp.Compare(a.id, b.id))
	})
}

func (t *Tenant) add(s *Simulation) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.simulations[s.id] = s
}

// remove reports whether this call was the one that removed it.
func (t *Tenant) remove(s *Simulation) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, present := t.simulations[s.id]
	delete(t.simulations, s.id)
	return present
}

// checkDisk refuses whatever would write more once the quota is used up.
func (t *Tenant) checkDisk() error {
	if t.Disk.free() <= 0 {
		return errorf(OverQuota, "the disk quota of %s (--max-disk) is used up; delete a simulation or a run", memory.Format(t.Disk.limit))
	}
	return nil
}
