package netsim

import (
	"testing"
	"time"

	"github.com/retick/retick/internal/shared/wire"
)

func TestFatClientShowsItsInputAtOnceAndGuessesRight(t *testing.T) {
	w := newWorld(t, 1, stir, nil)
	c := w.join(wire.Fat, 150*ms, 0)
	w.play(30)
	w.run(5 * time.Second)
	onTime := 0
	for id := range 20 {
		ticket := c.submit(add(id))
		asked, shown := ticket.Step, c.View()
		w.run(517 * ms)
		// The server had heard nothing when the client showed the very state that it later reached.
		if later, _ := w.tl.HashAt(asked + 1); shown.Guess && shown.Step == asked+1 && shown.Hash == later {
			onTime++
		}
	}
	if onTime < 20 {
		t.Errorf("on a steady network only %d of 20 guesses were right", onTime)
	}
	w.settle()
}

func TestFatClientRollsBackForAnothersInput(t *testing.T) {
	w := newWorld(t, 1, stir, nil)
	fat, other := w.join(wire.Fat, 150*ms, 0), w.join(wire.Thin, ms, 0)
	w.play(30)
	w.run(5 * time.Second)
	before := fat.View().Stats.Rollbacks
	other.submit(add(1))
	w.run(200 * ms)
	shown := fat.View()
	w.run(time.Second)
	if later, _ := w.tl.HashAt(shown.Step); shown.Hash != later || shown.Stats.Rollbacks != before+1 || shown.Stats.Snapshots != 1 {
		t.Errorf("it showed %x where the server came to %x, with %+v", shown.Hash, later, shown.Stats)
	}
}

func TestOnlyFatClientsRunOnWithoutTheServer(t *testing.T) {
	w := newWorld(t, 1, stir, nil)
	fat, hybrid := w.join(wire.Fat, 10*ms, 0), w.join(wire.Hybrid, 10*ms, 0)
	w.play(30)
	w.run(3 * time.Second)
	fat.stall(10 * time.Second)
	hybrid.stall(10 * time.Second)
	start := w.tl.Current()
	if w.run(time.Second); fat.View().Step < start+29 || fat.View().Step > start+33 || hybrid.View().Step > start {
		t.Errorf("a second after step %d, fat is at %d and hybrid at %d", start, fat.View().Step, hybrid.View().Step)
	}
	if w.run(8 * time.Second); fat.View().Step > start+60 {
		t.Errorf("fat ran on for %d steps, over two seconds", fat.View().Step-start)
	}
	w.settle()
}

func TestFatClientShowsItsInputInAPausedWorld(t *testing.T) {
	w := newWorld(t, 1, stir, nil)
	c := w.join(wire.Fat, 100*ms, 0)
	w.settle()
	c.submit(add(1))
	c.submit(add(2))
	shown := c.View()
	w.run(time.Second)
	if w.step(1); shown.Step != 1 || shown.Hash != w.tl.Hash() {
		t.Errorf("it showed step %d with %x, and the server came to %x", shown.Step, shown.Hash, w.tl.Hash())
	}
	w.settle()
}
