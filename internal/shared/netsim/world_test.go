package netsim

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/retick/retick/internal/shared/hub"
	"github.com/retick/retick/internal/shared/replica"
	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/render"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

type stirred struct{ Cells [100]uint32 }

// stir never forgets an input, its step, its order or its sender, and refuses some by its state.
var stir = stirModel(func() uint32 { return 0 })

func stirModel(flaw func() uint32) sim.Model {
	return sim.Define(sim.Definition[struct{}, stirred]{
		Name:   "stir",
		Inputs: []sim.InputKind{{Name: "add", Args: []string{"id"}}, {Name: "panic"}, {Name: "picky", Args: []string{"id"}}},
		Step: func(c *sim.Context[struct{}], s *stirred) error {
			for _, in := range c.Inputs {
				if in.Kind == "picky" && s.Cells[0]%2 == 0 {
					return sim.Refuse("not now")
				}
			}
			for _, in := range c.Inputs {
				if s.Cells[0]++; in.Kind != sim.SetKind {
					s.Cells[0] = s.Cells[0]*31 + uint32(in.Args[0]) + uint32(len(in.Sender))
				}
			}
			s.Cells[0] = s.Cells[0]*3 + uint32(c.Step/2) + flaw()
			s.Cells[1+c.Step%99] += s.Cells[0]
			return nil
		},
		Draw: func(_ *sim.Context[struct{}], s *stirred, f *sim.Frame) {
			cells := f.Raster(800, 1)
			for i, v := range s.Cells {
				cells[8*i] = sim.RGB(v)
			}
		},
	})
}

func add(id int) sim.Input { return sim.Input{Kind: "add", Args: []float64{float64(id)}} }

// world is a server and its clients.
type world struct {
	*network
	t       *testing.T
	tl      *timeline.Timeline
	hub     *hub.Hub
	hubs    int
	pace    float64
	clock   alarm
	clients []*client
	links   []*link
}

func newWorld(t *testing.T, seed uint64, model sim.Model, values map[string]string) *world {
	tl, err := timeline.New(model, sim.Config{Values: values, Workers: 1}, timeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	w := &world{network: &network{rand: rand.New(rand.NewPCG(seed, 0))}, t: t, tl: tl}
	w.newHub()
	return w
}

func (w *world) newHub() {
	w.hubs++
	w.hub = hub.New(hub.Host{
		World: fmt.Sprint("world", w.hubs),
		With:  func(f func(*timeline.Timeline) error) error { return f(w.tl) },
		Now:   func() time.Duration { return w.now },
	}, w.tl)
	w.hub.Paced(w.pace)
}

func (w *world) play(pace float64) {
	w.pace = pace
	w.hub.Paced(pace)
	w.flush()
	w.schedule()
}

func (w *world) schedule() {
	if w.clock.set = false; w.pace > 0 {
		w.clock.within(w.network, time.Duration(float64(time.Second)/w.pace), func() {
			w.step(1)
			w.schedule()
		})
	}
}

func (w *world) step(steps int) {
	for range steps {
		if err := w.hub.Step(w.tl, nil); err != nil {
			w.t.Fatal(err)
		}
	}
	w.flush()
}

// flush lets the sessions that the hub has woken send.
func (w *world) flush() {
	for _, l := range w.links {
		select {
		case <-l.session.Ready():
			l.serve()
		default:
		}
	}
}

// settle pauses, lets everything arrive, and checks that each client has the server's hash or pixels.
func (w *world) settle() {
	w.t.Helper()
	w.play(0)
	w.run(5 * time.Second)
	var frame sim.Frame
	w.tl.World().Draw(&frame)
	width, height := render.Fit(&frame, hub.PictureSide, hub.PictureSide)
	picture := (&render.Renderer{Sharp: true}).Image(&frame, width, height)
	for _, c := range w.clients {
		switch v := c.View(); {
		case v.Step != w.tl.Current() || v.Hash != w.tl.Hash() || v.Guess:
			w.t.Errorf("%s is at step %d with %x (guess: %v), and the server at %d with %x",
				c.name, v.Step, v.Hash, v.Guess, w.tl.Current(), w.tl.Hash())
		case v.Mode == wire.Thin && !bytes.Equal(v.Image.Pix, picture.Pix):
			w.t.Errorf("%s has other pixels than the server", c.name)
		case v.Mode != wire.Thin && hashOf(w.t, v.World) != w.tl.Hash():
			w.t.Errorf("%s reports the right hash, but holds another world", c.name)
		}
	}
}

// client drives a machine as package remote does.
type client struct {
	*replica.Machine
	w             *world
	name          string
	delay, jitter time.Duration
	stepCost      time.Duration
	busyUntil     time.Duration
	link          *link
	clock         alarm
}

func (w *world) join(mode wire.Mode, delay, jitter time.Duration, models ...sim.Model) *client {
	if models == nil {
		models = []sim.Model{w.tl.Model()}
	}
	c := &client{w: w, name: fmt.Sprint(mode, len(w.clients)), delay: delay, jitter: jitter}
	var err error
	c.Machine, err = replica.New(replica.Options{Mode: mode, Name: c.name, Secret: fmt.Sprintf("%20s", c.name), Models: models, Workers: 1})
	if err != nil {
		w.t.Fatal(err)
	}
	w.clients = append(w.clients, c)
	c.connect()
	return c
}

func (c *client) tick() {
	now, wait := c.w.now, time.Duration(0)
	for wait == 0 && now >= c.busyUntil {
		before := c.View().Step
		if wait = c.Tick(now); c.View().Step != before {
			c.busyUntil = now + c.stepCost
		}
	}
	if packet := c.Outgoing(now); len(packet) > 0 {
		c.link.toServer(packet)
	}
	c.clock.within(c.w.network, max(wait, c.busyUntil-now), c.tick)
}

func (c *client) submit(in sim.Input) *replica.Ticket {
	ticket, err := c.Submit(in)
	if err != nil {
		c.w.t.Fatalf("%s: %v", c.name, err)
	}
	c.tick()
	return ticket
}

// link is one connection.
type link struct {
	c        *client
	session  *hub.Session
	up, down pipe
	clock    alarm
}

func (c *client) connect() {
	p := pipe{delay: c.delay, jitter: c.jitter}
	c.link = &link{c: c, session: c.w.hub.Join(true, ""), up: p, down: p}
	c.w.links = append(c.w.links, c.link)
	c.Connected(c.w.now)
	c.tick()
}

func (l *link) toServer(packet []byte) {
	l.up.send(l.c.w.network, func() {
		l.check(l.session.Receive(packet))
		l.c.w.flush()
	})
}

func (l *link) serve() {
	for w := l.c.w; !l.down.broken; {
		packet, wait, err := l.session.Next()
		if l.check(err); len(packet) == 0 {
			if wait > 0 {
				l.clock.within(w.network, wait, l.serve)
			}
			return
		}
		l.down.send(w.network, func() {
			l.check(l.c.Receive(w.now, packet))
			l.c.tick()
		})
	}
}

// check fails on an error, unless the client has left this connection.
func (l *link) check(err error) {
	if err != nil && !l.down.broken {
		l.c.w.t.Fatalf("%s at %v: %v", l.c.name, l.c.w.now, err)
	}
}

func (c *client) stall(d time.Duration) {
	c.link.up.free, c.link.down.free = max(c.link.up.free, c.w.now+d), max(c.link.down.free, c.w.now+d)
}

// drop breaks the connection for a while. The server notices only after linger, and until then it
// still hears what the client had sent: even after the client is back.
func (c *client) drop(away, linger time.Duration) {
	l, w := c.link, c.w
	if l.down.broken {
		return
	}
	l.down.broken = true
	w.after(linger, func() {
		l.up.broken = true
		l.session.Leave()
	})
	w.after(away+c.Disconnected(), c.connect)
}
