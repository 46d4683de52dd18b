package netsim

import (
	"container/heap"
	"math/rand/v2"
	"time"
)

// network is a queue of things that will happen.
type network struct {
	now    time.Duration
	rand   *rand.Rand
	events events
	count  int
}

type event struct {
	at    time.Duration
	order int
	run   func()
}

type events []event

func (e events) Len() int      { return len(e) }
func (e events) Swap(i, j int) { e[i], e[j] = e[j], e[i] }
func (e events) Less(i, j int) bool {
	return e[i].at < e[j].at || e[i].at == e[j].at && e[i].order < e[j].order
}
func (e *events) Push(x any) { *e = append(*e, x.(event)) }
func (e *events) Pop() any {
	last := (*e)[len(*e)-1]
	*e = (*e)[:len(*e)-1]
	return last
}

func (n *network) after(d time.Duration, run func()) {
	n.count++
	heap.Push(&n.events, event{n.now + d, n.count, run})
}

func (n *network) run(d time.Duration) {
	end := n.now + d
	for len(n.events) > 0 && n.events[0].at <= end {
		e := heap.Pop(&n.events).(event)
		n.now = e.at
		e.run()
	}
	n.now = end
}

func (n *network) upTo(d time.Duration) time.Duration {
	return time.Duration(n.rand.Int64N(int64(d) + 1))
}

// alarm runs something once, at the earliest time that it is set for.
type alarm struct {
	at  time.Duration
	set bool
}

func (a *alarm) within(n *network, d time.Duration, run func()) {
	if a.set && a.at <= n.now+d {
		return
	}
	at := n.now + d
	a.at, a.set = at, true
	n.after(d, func() {
		if a.set && a.at == at {
			a.set = false
			run()
		}
	})
}

// pipe is one direction of a connection. Like TCP it keeps the order, and loses only a tail.
type pipe struct {
	delay, jitter time.Duration
	free          time.Duration // nothing arrives before this
	broken        bool
}

func (p *pipe) send(n *network, deliver func()) {
	p.free = max(p.free, n.now+p.delay+n.upTo(p.jitter))
	n.after(p.free-n.now, func() {
		if !p.broken {
			deliver()
		}
	})
}
