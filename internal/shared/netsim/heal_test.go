package netsim

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/internal/shared/replica"
	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/models/fish"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

func eachMode(t *testing.T, modes []wire.Mode, test func(*testing.T, *world, wire.Mode)) {
	for _, mode := range modes {
		t.Run(string(mode), func(t *testing.T) {
			w := newWorld(t, 1, stir, nil)
			w.play(30)
			test(t, w, mode)
			w.settle()
		})
	}
}

func TestLateJoinerCatchesUp(t *testing.T) {
	eachMode(t, modes, func(t *testing.T, w *world, mode wire.Mode) {
		w.step(20_000)
		c := w.join(mode, 50*ms, 0)
		if w.run(time.Second); w.tl.Current()-c.View().Step > 3 {
			t.Errorf("a second after joining it is at step %d of %d", c.View().Step, w.tl.Current())
		}
	})
}

func TestReconnectionResumesOrElseSkipsAhead(t *testing.T) {
	eachMode(t, modes[1:], func(t *testing.T, w *world, mode wire.Mode) {
		c := w.join(mode, 50*ms, 0)
		w.run(time.Second)
		c.drop(5*time.Second, 0)
		offline := c.submit(add(1))
		if w.run(7 * time.Second); c.View().Stats.Snapshots != 1 || !done(offline) || offline.Err != nil {
			t.Errorf("after a short break: %+v, and the input sent meanwhile: %+v", c.View().Stats, offline)
		}
		c.drop(time.Second, 0)
		w.step(20_000)
		if w.run(3 * time.Second); c.View().Stats.Snapshots != 2 {
			t.Errorf("after a break longer than the log: %+v", c.View().Stats)
		}
	})
}

func TestStalledClientSkipsAhead(t *testing.T) {
	eachMode(t, modes, func(t *testing.T, w *world, mode wire.Mode) {
		c := w.join(mode, 10*ms, 0)
		w.run(time.Second)
		before := c.View().Stats
		c.stall(12 * time.Second)
		w.play(1000)
		w.run(12 * time.Second)
		w.settle()
		if got := c.View().Stats; got.Bytes-before.Bytes > 30_000 || got.Images-before.Images > 6 {
			t.Errorf("it was sent too much of the 12,000 steps that it missed: %+v, from %+v", got, before)
		}
	})
}

func TestSpoiledStateHealsAndIsOfferedForDiff(t *testing.T) {
	eachMode(t, modes[1:], func(t *testing.T, w *world, mode wire.Mode) {
		c := w.join(mode, 50*ms, 0)
		w.run(time.Second)
		c.View().World.State().(interface{ Own() any }).Own().(*stirred).Cells[7] ^= 1
		w.run(2 * time.Second)
		notices := c.TakeNotices()
		if v := c.View(); len(notices) != 1 || v.Mode != mode || v.Stats.Snapshots != 2 {
			t.Fatalf("got %d notices in mode %s with %+v", len(notices), v.Mode, v.Stats)
		}
		offered, err := timeline.Load(notices[0].Spoiled, []sim.Model{stir}, timeline.Options{})
		if err != nil {
			t.Fatal(err)
		}
		diff, err := timeline.Diff(t.Context(), offered, w.tl)
		if err != nil || diff.Equal || diff.Fields[0].Field != "cells[7]" {
			t.Errorf("the offered state differs as %+v, with error %v", diff, err)
		}
	})
}

func TestFallingBackToThin(t *testing.T) {
	for cause, spoil := range map[string]func(*world, wire.Mode) *client{
		"cannot simulate as fast": func(w *world, mode wire.Mode) *client {
			c := w.join(mode, 10*ms, 0)
			c.stepCost = 80 * ms
			return c
		},
		"hashes keep differing": func(w *world, mode wire.Mode) *client {
			return w.join(mode, 10*ms, 0, stirModel(func() uint32 { return 1 }))
		},
		"cannot run the world": func(w *world, mode wire.Mode) *client { return w.join(mode, 10*ms, 0, fish.Model) },
	} {
		t.Run(cause, func(t *testing.T) {
			eachMode(t, modes[1:], func(t *testing.T, w *world, mode wire.Mode) {
				c := spoil(w, mode)
				w.run(20 * time.Second)
				ticket := c.submit(add(1))
				w.run(time.Second)
				notices := c.TakeNotices()
				if c.View().Mode != wire.Thin || !strings.Contains(notices[len(notices)-1].Text, cause) || !done(ticket) {
					t.Errorf("it is in mode %s, with %v", c.View().Mode, notices)
				}
			})
		})
	}
}

func TestClientsFollowASeekAndWaitingInputsMoveWithIt(t *testing.T) {
	eachMode(t, modes, func(t *testing.T, w *world, mode wire.Mode) {
		c := w.join(mode, 50*ms, 0)
		w.run(3 * time.Second)
		w.settle()
		ticket := c.submit(add(1))
		w.run(time.Second)
		if err := w.tl.Seek(t.Context(), 10, nil); err != nil {
			t.Fatal(err)
		}
		w.hub.Jumped(w.tl)
		w.play(30)
		if w.run(time.Second); !done(ticket) || ticket.Step != 10 {
			t.Errorf("the input went to step %d", ticket.Step)
		}
	})
}

func TestAfterARestartNoInputIsAppliedTwice(t *testing.T) {
	eachMode(t, modes, func(t *testing.T, w *world, mode wire.Mode) {
		c := w.join(mode, 100*ms, 0)
		w.run(time.Second)
		c.link.down.free = time.Minute // The input arrives, but its receipt never does.
		sent := c.submit(add(1))
		w.run(time.Second)
		c.drop(0, 0)
		unsent := c.submit(add(2))
		w.newHub()
		w.run(2 * time.Second)
		steps, _ := w.tl.InputSteps(0, w.tl.Current())
		if !errors.Is(sent.Err, replica.ErrUnknown) || !done(unsent) || unsent.Err != nil || len(steps) != 2 {
			t.Errorf("the inputs ended with %v and %v, and were applied at %v", sent.Err, unsent.Err, steps)
		}
	})
}

func TestInputThatBreaksTheModelIsRefusedAlone(t *testing.T) {
	eachMode(t, modes, func(t *testing.T, w *world, mode wire.Mode) {
		c := w.join(mode, 10*ms, 0)
		w.settle()
		before, bad, after := c.submit(add(1)), c.submit(sim.Input{Kind: "panic"}), c.submit(add(2))
		w.run(time.Second)
		w.play(30)
		w.run(time.Second)
		inputs, _ := w.tl.Inputs(before.Step)
		if !errors.Is(bad.Err, sim.ErrRefused) || after.Step != before.Step || len(inputs) != 2 {
			t.Errorf("the bad input ended with %v, and the step took %v", bad.Err, inputs)
		}
	})
}
