package server

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
)

// A tenant owns simulations and runs, within its quotas. A server without tokens has one, with no name.
type tenant struct {
	name, dir string

	count, memory, disk, connections, bodies meter
	// linkConnections is the part of connections that share links may hold. The rest lets the owner revoke them.
	linkConnections meter
	// cores bounds how many of its long requests queue for the server's cores at once.
	cores gate
	// These bound the recordings being unpacked and copied, which no meter counts.
	loads, downloads gate
	// linkDownloads is the part of downloads that share links may hold.
	linkDownloads gate
	steps         prometheus.Counter

	mu          sync.RWMutex
	simulations map[string]*simulation

	// runs is held while the run folders are changed or measured.
	runs     sync.Mutex
	runBytes int64
}

// tenant returns the tenant of that name, which costs nothing until it is used.
func (s *Server) tenant(name string) *tenant {
	if t, ok := s.tenants.Load(name); ok {
		return t.(*tenant)
	}
	t := &tenant{
		name: name, dir: s.folder.tenantDir(name), simulations: map[string]*simulation{},
		loads: make(gate, recordingsAtOnce), downloads: make(gate, recordingsAtOnce), linkDownloads: make(gate, recordingsAtOnce-1),
		cores: make(gate, runtime.GOMAXPROCS(0)), steps: s.telemetry.steps.WithLabelValues(name),
	}
	l := s.limits
	t.count.limit, t.memory.limit, t.disk.limit = l.Simulations, l.MemoryBytes, l.DiskBytes
	t.connections.limit, t.bodies.limit = l.Connections, bodiesAtOnce*min(l.BodyBytes, 1<<60)
	t.linkConnections.limit = max(l.Connections-max(l.Connections/8, 1), 1)
	stored, _ := s.tenants.LoadOrStore(name, t)
	return stored.(*tenant)
}

func (s *Server) allTenants() (all []*tenant) {
	for _, t := range s.tenants.Range {
		all = append(all, t.(*tenant))
	}
	return all
}

func (t *tenant) simulation(id string) *simulation {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.simulations[id]
}

// list returns the simulations, oldest first.
func (t *tenant) list() []*simulation {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.SortedFunc(maps.Values(t.simulations), func(a, b *simulation) int {
		return cmp.Or(a.record.Load().Created.Compare(b.record.Load().Created), cmp.Compare(a.id, b.id))
	})
}

func (t *tenant) add(s *simulation) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.simulations[s.id] = s
}

// remove reports whether this call was the one that removed it.
func (t *tenant) remove(s *simulation) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, present := t.simulations[s.id]
	delete(t.simulations, s.id)
	return present
}

// checkDisk refuses whatever would write more once the quota is used up.
func (t *tenant) checkDisk() error {
	if t.disk.full() {
		return overQuota("the disk quota of %s (--max-disk) is used up; delete a simulation or a run", formatBytes(t.disk.limit))
	}
	return nil
}
