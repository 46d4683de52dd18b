package replica

import (
	"math"
	"time"
)

const (
	// A fat client that hears nothing runs on for maxLead, or maxGuesses steps, and then waits.
	maxLead    = 2 * time.Second
	maxGuesses = 256
	// catchUp is the time in which the clock would close the gap to where it should be.
	catchUp = 500 * time.Millisecond
	// maxTickGap bounds the time between two looks at a running clock.
	maxTickGap = 50 * time.Millisecond
)

// clock is a fat client's own time, in steps. It runs a round trip ahead of what the client has
// heard, so that an input reaches the server just before the step for which it asks.
type clock struct {
	steps float64
	at    time.Duration

	heard   int64
	heardAt time.Duration

	// The round trip and its spread, smoothed as in TCP.
	trip, spread time.Duration
}

func (c *clock) step() int64 { return int64(c.steps) }

func (c *clock) reset(now time.Duration, step int64) {
	c.steps, c.at = float64(step), now
	c.hear(now, step)
}

func (c *clock) hear(now time.Duration, step int64) { c.heard, c.heardAt = step, now }

func (c *clock) measure(trip time.Duration) {
	trip = min(max(trip, 0), maxLead/2)
	if c.trip == 0 {
		c.trip = trip
	}
	c.spread += ((trip - c.trip).Abs() - c.spread) / 4
	c.trip += (trip - c.trip) / 4
}

// advance moves the clock on, and returns how soon it may reach another step. It speeds up and
// slows down to follow the server, but goes back only for a pause.
func (c *clock) advance(now time.Duration, pace float64) time.Duration {
	elapsed, heard := now-c.at, float64(c.heard)
	c.at = now
	if pace <= 0 {
		c.steps = heard
		return idle
	}
	ideal := heard + pace*min(now-c.heardAt+c.trip+c.spread, maxLead).Seconds()
	rate := max(0, pace+(ideal-c.steps)/catchUp.Seconds())
	limit := heard + min(max(pace*maxLead.Seconds(), 1), maxGuesses)
	c.steps = max(heard, c.steps, min(c.steps+rate*min(elapsed, maxTickGap).Seconds(), limit))
	seconds := (math.Floor(c.steps) + 1 - c.steps) / rate
	return time.Millisecond + time.Duration(min(seconds, maxTickGap.Seconds())*float64(time.Second))
}
