// Package hosting keeps simulations of any model for many tenants: in memory within quotas, and in a
// data folder. It knows no transport; package server puts HTTP in front of it.
//
// A hosted simulation is one timeline behind a lock, recorded as it runs. No call returns before its
// steps are in that recording, and none holds the lock while it waits for its caller.
package hosting

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/sim"
)

// DefaultIdle is how long a simulation goes unused before it moves to disk, unless told otherwise.
const DefaultIdle = 10 * time.Minute

// Options set up a host. Only Models is required.
type Options struct {
	Models []sim.Model
	// Data is the folder that keeps simulations and runs. If it is empty, a temporary one does.
	Data string
	// Named gives each tenant a name and a folder. Otherwise there is one, whose name is empty.
	Named bool
	// Sync makes each call wait until what it did would survive a power cut.
	Sync bool
	// BoundHeap has the process's garbage collector keep to the tenants' memory quotas.
	BoundHeap bool
	Limits    Limits
	Idle      time.Duration
	// Workers bounds the goroutines of one step.
	Workers int
	Log     *slog.Logger
}

// A Caller is whoever a call is made for.
type Caller interface {
	// Context ends when the caller leaves.
	Context() context.Context
	// Lasting is the context for long work. It also ends when the caller loses its right to the call.
	Lasting() context.Context
	// Sender marks the caller's inputs. It is empty for the owner.
	Sender() string
	// Loan counts what is built for the caller, until the caller has taken it.
	Loan() *Loan
}

// Host holds the tenants and their simulations.
type Host struct {
	// Passes signs and checks logins.
	Passes *Passes
	// Panics counts those of models.
	Panics atomic.Int64

	options Options
	log     *slog.Logger
	folder  *folder

	tenants sync.Map // by name
	joining sync.Mutex
	shares  sync.Map // by the hash of the secret
	cores   gate

	life       context.Context
	stop       context.CancelCauseFunc
	background sync.WaitGroup
}

// New opens the data folder and brings back what it holds. Close the host after use.
func New(o Options) (*Host, error) {
	o.Limits, o.Idle = o.Limits.orDefaults(), cmp.Or(o.Idle, DefaultIdle)
	o.BoundHeap = o.BoundHeap && !heapIsBounded()
	h := &Host{options: o, log: cmp.Or(o.Log, slog.Default()), cores: make(gate, runtime.GOMAXPROCS(0))}
	var err error
	if h.folder, err = openFolder(o.Data); err != nil {
		return nil, err
	}
	h.life, h.stop = context.WithCancelCause(context.Background())
	if h.Passes, err = openPasses(h.folder); err == nil {
		err = h.recoverAll()
	}
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	h.background.Go(h.sweep)
	return h, nil
}

// Limits returns the quotas that each tenant has.
func (h *Host) Limits() Limits { return h.options.Limits }

// Life ends, with an [*Error] as its cause, when the host stops.
func (h *Host) Life() context.Context { return h.life }

// Stop ends all work between two steps.
func (h *Host) Stop() { h.stop(errorf(Stopping, "the server is shutting down")) }

// Close stops the host and completes every recording.
func (h *Host) Close() error {
	h.Stop()
	var faults []error
	for _, t := range h.Tenants() {
		for _, s := range t.list() {
			faults = append(faults, s.shut())
		}
	}
	h.background.Wait()
	return errors.Join(append(faults, h.folder.close())...)
}

// Model returns the model of that name. An empty name means swarm, or else the first model.
func (h *Host) Model(name string) (sim.Model, error) {
	var names []string
	name = strings.TrimSpace(name)
	for _, m := range h.options.Models {
		if names = append(names, m.Describe().Name); strings.EqualFold(m.Describe().Name, cmp.Or(name, "swarm")) {
			return m, nil
		}
	}
	if name == "" && len(names) > 0 {
		return h.options.Models[0], nil
	}
	return nil, errorf(Invalid, "unknown model %.80q; this server has %s%s", name, strings.Join(names, ", "), suggest.Hint(name, names))
}

// newID returns a name that cannot be guessed, and is safe in a path.
func newID() string { return strings.ToLower(rand.Text()[:idLength]) }

const idLength = 16

func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
