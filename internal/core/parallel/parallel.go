// Package parallel spreads the tasks of one step over a persistent set of goroutines.
//
// Which worker runs a task is arbitrary, so a caller's results must not depend on it. The
// goroutines are shared by all worlds in the process, so a world has nothing to close.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// MaxWorkers bounds the workers of one team, and the goroutines of the process.
const MaxWorkers = 256

// Team runs one job at a time. The zero value runs everything on the calling goroutine.
type Team struct {
	workers int
	hired   []*helper

	task  func(task, worker int)
	tasks int64
	next  atomic.Int64
	busy  atomic.Int32
	fault atomic.Pointer[Panic]
}

// Panic is a task's panic, raised again on the goroutine that called Run, whose own stack does not show the task.
type Panic struct {
	Value any
	Stack []byte
}

func (p *Panic) Error() string { return fmt.Sprintf("%v\n\nin a parallel task, %s", p.Value, p.Stack) }

// Unwrap returns the value, if it is an error.
func (p *Panic) Unwrap() error {
	err, _ := p.Value.(error)
	return err
}

// NewTeam returns a team of that many workers, the caller included. Zero means one for each core.
func NewTeam(workers int) *Team {
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	workers = min(workers, MaxWorkers)
	return &Team{workers: workers, hired: make([]*helper, 0, workers-1)}
}

// Workers returns the bound on the worker numbers that tasks see.
func (t *Team) Workers() int { return max(t.workers, 1) }

// Run calls task for every number in [0, tasks) and returns when all are done. A panic in a task
// is raised again here, as a [*Panic] if the team shared the work. Run allocates nothing, provided
// that the caller keeps its func value.
func (t *Team) Run(tasks int, task func(task, worker int)) {
	if tasks <= 1 || t.workers <= 1 {
		for i := range tasks {
			task(i, 0)
		}
		return
	}
	t.task, t.tasks = task, int64(tasks)
	t.next.Store(0)
	t.hired = hire(t.hired[:0], min(t.workers, tasks)-1)
	t.busy.Store(int32(len(t.hired)))
	for i, h := range t.hired {
		h.offer(t, i+1)
	}
	t.work(0)
	for _, h := range t.hired {
		if h.job.CompareAndSwap(t, nil) { // It never woke in time, and is no longer needed.
			t.busy.Add(-1)
		}
	}
	for spin := 1; t.busy.Load() > 0; spin++ {
		relax(spin)
	}
	release(t.hired)
	if p := t.fault.Swap(nil); p != nil {
		panic(p)
	}
}

func (t *Team) work(worker int) {
	defer func() {
		if r := recover(); r != nil {
			t.fault.CompareAndSwap(nil, &Panic{r, debug.Stack()})
		}
	}()
	for i := t.next.Add(1) - 1; i < t.tasks; i = t.next.Add(1) - 1 {
		t.task(int(i), worker)
	}
}

// Span returns the part of [0, n) that belongs to a task, where each takes size items.
func Span(task, size, n int) (lo, hi int) { return task * size, min((task+1)*size, n) }

// Tasks returns how many tasks of size items cover n.
func Tasks(n, size int) int { return (n + size - 1) / size }

// A helper is one persistent goroutine.
type helper struct {
	job    atomic.Pointer[Team]
	worker int
	asleep atomic.Bool
	wake   chan struct{}
}

// spinsBeforeSleep keeps a helper awake across the serial gaps within a step, since waking a
// thread costs more than many a job.
const spinsBeforeSleep = 1 << 18

func relax(spin int) {
	if spin%2048 == 0 {
		runtime.Gosched()
	}
}

func (h *helper) offer(t *Team, worker int) {
	h.worker = worker
	h.job.Store(t)
	if h.asleep.CompareAndSwap(true, false) {
		h.wake <- struct{}{}
	}
}

func (h *helper) serve() {
	for spin := 1; ; spin++ {
		if t := h.job.Load(); t != nil && h.job.CompareAndSwap(t, nil) {
			t.work(h.worker)
			t.busy.Add(-1)
			spin = 0
		} else if spin < spinsBeforeSleep {
			relax(spin)
		} else {
			h.asleep.Store(true)
			// An offer may have come just before the flag was up.
			if h.job.Load() == nil || !h.asleep.CompareAndSwap(true, false) {
				<-h.wake
			}
			spin = 0
		}
	}
}

var helpers struct {
	sync.Mutex
	idle    []*helper
	started int
}

// hire takes up to n idle helpers. The process never has more than its largest team needs, so
// many worlds stepping at once share them and do not oversubscribe the cores.
func hire(dst []*helper, n int) []*helper {
	helpers.Lock()
	defer helpers.Unlock()
	for ; helpers.started < n; helpers.started++ {
		h := &helper{wake: make(chan struct{}, 1)}
		helpers.idle = append(helpers.idle, h)
		go h.serve()
	}
	keep := max(len(helpers.idle)-n, 0)
	dst = append(dst, helpers.idle[keep:]...)
	helpers.idle = helpers.idle[:keep]
	return dst
}

func release(hired []*helper) {
	helpers.Lock()
	defer helpers.Unlock()
	helpers.idle = append(helpers.idle, hired...)
}
