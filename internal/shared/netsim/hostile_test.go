package netsim

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/internal/shared/replica"
	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/models/fish"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

var seeds = flag.Int("seeds", 6, "how many hostile networks to try")

var modes = []wire.Mode{wire.Thin, wire.Hybrid, wire.Fat}

const ms = time.Millisecond

func hashOf(t *testing.T, w sim.World) uint64 {
	plan, err := state.PlanOf(w.State())
	if err != nil {
		t.Fatal(err)
	}
	return plan.Hash(w.State())
}

func TestHostileNetwork(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("stir/", seed), func(t *testing.T) {
			w := newWorld(t, uint64(seed), stir, nil)
			storm(w, 12, 45*time.Second, func(id int) sim.Input {
				if id%10 == 0 {
					return sim.Input{Kind: "picky", Args: []float64{float64(id)}}
				}
				return add(id)
			})
		})
	}
	t.Run("fish", func(t *testing.T) {
		w := newWorld(t, 1, fish.Model, map[string]string{"width": "400", "height": "10", "fish": "40", "predators": "1"})
		// The first coordinate tells the inputs apart. The model refuses those outside its grid.
		storm(w, 6, 12*time.Second, func(id int) sim.Input {
			return sim.Input{Kind: "food", Args: []float64{float64(id), float64(id % 12)}}
		})
	})
}

// storm has clients of all modes join, send inputs, stall and drop while the pace changes.
// The first argument of each input is its ID.
func storm(w *world, clients int, length time.Duration, input func(id int) sim.Input) {
	var tickets []*replica.Ticket
	var senders []string
	w.play(30)
	for i := range clients {
		w.after(w.upTo(length/3), func() { w.join(modes[i%3], 2*ms+w.upTo(150*ms), w.upTo(80*ms)) })
	}
	for w.now < length {
		if w.run(w.upTo(40 * ms)); len(w.clients) == 0 {
			continue
		}
		switch c, dice := w.clients[w.rand.IntN(len(w.clients))], w.rand.IntN(200); {
		case dice < 8:
			c.drop(w.upTo(2*time.Second), w.upTo(time.Second)*time.Duration(dice%3))
		case dice < 14:
			c.stall(w.upTo(3 * time.Second))
		case dice < 15:
			w.play([]float64{0, 10, 30, 60, 60}[w.rand.IntN(5)])
		case dice < 130 && c.View().Ready():
			switch ticket, err := c.Submit(input(len(tickets))); {
			case err == nil:
				tickets, senders = append(tickets, ticket), append(senders, c.View().Welcome.Sender)
				c.tick()
			case !errors.Is(err, replica.ErrBusy): // A long pause fills a client's window.
				w.t.Fatal(err)
			}
		}
	}
	w.play(30)
	w.run(12 * time.Second)
	w.settle()
	checkExactlyOnce(w, tickets, senders)

	rollbacks := 0
	for _, c := range w.clients {
		v := c.View()
		if rollbacks += v.Stats.Rollbacks; v.Stats.Mismatches > 0 || c.name[:3] != string(v.Mode[:3]) {
			w.t.Errorf("a bad network alone upset %s: %v", c.name, c.TakeNotices())
		}
	}
	if rollbacks == 0 || len(w.links) <= clients {
		w.t.Errorf("the storm was too mild: %d rollbacks, %d connections", rollbacks, len(w.links))
	}
}

// checkExactlyOnce compares what clients were told with the server's recording, which it also verifies.
func checkExactlyOnce(w *world, tickets []*replica.Ticket, senders []string) {
	var file bytes.Buffer
	if _, err := w.tl.WriteTo(&file); err != nil {
		w.t.Fatal(err)
	}
	recording, err := timeline.Load(file.Bytes(), []sim.Model{w.tl.Model()}, timeline.Options{})
	if err == nil {
		err = recording.Verify(w.t.Context(), nil)
	}
	if err != nil || len(recording.Branches()) != 1 {
		w.t.Fatalf("the recording does not verify as one branch: %v", err)
	}
	logged := map[int][]string{}
	for step := range w.tl.Current() {
		inputs, _ := recording.Inputs(step)
		for _, in := range inputs {
			logged[int(in.Args[0])] = append(logged[int(in.Args[0])], fmt.Sprint(in.Sender, " at ", step))
		}
	}
	refused := 0
	for id, ticket := range tickets {
		want := []string{fmt.Sprint(senders[id], " at ", ticket.Step)}
		if errors.Is(ticket.Err, sim.ErrRefused) {
			want, refused = nil, refused+1
		}
		if !done(ticket) || fmt.Sprint(logged[id]) != fmt.Sprint(want) {
			w.t.Errorf("input %d (done: %v, error: %v) is logged as %v, not %v", id, done(ticket), ticket.Err, logged[id], want)
		}
	}
	if refused == 0 || refused > len(tickets)/2 {
		w.t.Errorf("%d of %d inputs were refused; some should be, and most not", refused, len(tickets))
	}
}

func done(t *replica.Ticket) bool {
	select {
	case <-t.Done:
		return true
	default:
		return false
	}
}
