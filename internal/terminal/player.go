// Package terminal plays a timeline as text. The player is told the time and the keys, and returns
// text, so it needs no terminal. The screen takes one over, reads its keys, and gives it back.
package terminal

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"

	"github.com/retick/retick/render"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// The range of speeds, in steps a second.
const (
	MinSpeed = 0.25
	MaxSpeed = 1e6
)

const (
	skipSteps = 100
	// seekSlice bounds one stretch of stepping, so that keys and progress show during a long one.
	seekSlice = 100 * time.Millisecond
	help      = "space pause  < > step  [ ] skip  r reverse  + - speed  0 start  e end  q quit"
)

// Player plays one branch of a timeline. Set the exported fields before use.
type Player struct {
	Timeline *timeline.Timeline
	// Last is the step at which playing stops.
	Last  int64
	Speed float64
	Color bool

	paused, backwards bool
	// jump is how far keys have asked to go from the current step, and due how many steps the clock has.
	jump int64
	due  float64

	renderer render.Renderer
	frame    sim.Frame
	metrics  sim.Metrics
	text     []byte
}

// Press acts on a key, which is a character or a name such as "left".
func (p *Player) Press(key string) {
	tl := p.Timeline
	switch key {
	case " ", "p":
		p.paused, p.jump = !p.paused, 0
	case "r":
		p.paused, p.backwards = false, !p.backwards
	case "+", "=", "up":
		p.Speed = min(p.Speed*2, MaxSpeed)
	case "-", "_", "down":
		p.Speed = max(p.Speed/2, MinSpeed)
	case ">", ".", "right":
		p.paused, p.jump = true, p.clamp(p.jump+1)
	case "<", ",", "left":
		p.paused, p.jump = true, p.clamp(p.jump-1)
	case "]", "page down":
		p.jump = p.clamp(p.jump + skipSteps)
	case "[", "page up":
		p.jump = p.clamp(p.jump - skipSteps)
	case "0", "home":
		p.backwards = false
		p.GoTo(tl.First())
	case "e", "end":
		p.GoTo(tl.Branch().End)
	}
}

// GoTo makes the next calls of Advance go to a step.
func (p *Player) GoTo(step int64) { p.jump = p.clamp(step - p.Timeline.Current()) }

// clamp shortens a move from the current step so that it stays in range.
func (p *Player) clamp(move int64) int64 {
	now := p.Timeline.Current()
	return max(p.Timeline.First()-now, min(move, p.Last-now))
}

// Advance does what the keys asked for, or else the steps that are due in the time since the last
// call. A slow model plays slowly, and runs up no debt.
func (p *Player) Advance(ctx context.Context, elapsed time.Duration) error {
	tl, move := p.Timeline, p.jump
	if move == 0 && !p.paused {
		var whole float64
		whole, p.due = math.Modf(p.due + float64(p.Speed*min(elapsed, time.Second).Seconds()))
		if move = int64(whole); p.backwards {
			move = -move
		}
	}
	if move = p.clamp(move); move == 0 {
		return nil
	}
	target := tl.Current() + move
	_, err := tl.SeekUntil(ctx, time.Now().Add(seekSlice), tl.Branch().Name, target, nil)
	if errors.Is(err, timeline.ErrDone) {
		p.Last, target, err = tl.Current(), tl.Current(), nil
	}
	// A way back leads through an earlier keyframe, so it has to be finished even when the clock asked for it.
	if p.jump != 0 || move < 0 {
		p.jump = target - tl.Current()
	}
	return err
}

// Screen returns the picture, its legend, the status and the keys, within that many columns and rows.
func (p *Player) Screen(columns, rows int) []byte {
	mode := fmt.Sprintf("playing %g/s", p.Speed)
	switch now := p.Timeline.Current(); {
	case p.jump != 0:
		mode = fmt.Sprint("going to ", now+p.jump)
	case p.paused:
		mode = "paused"
	case p.backwards && now == p.Timeline.First():
		mode = "at the start"
	case p.backwards:
		mode = fmt.Sprintf("rewinding %g/s", p.Speed)
	case now == p.Last && sim.Done(p.Timeline.World()):
		mode = "done"
	case now == p.Last:
		mode = "at the end"
	}
	p.draw(columns, rows-1, "  "+mode)
	p.addLine(help, columns)
	return p.text
}

// Page is Screen for output that nobody steers: it leaves out the keys and what they have done.
func (p *Player) Page(columns, rows int) []byte {
	p.draw(columns, rows, "")
	return p.text
}

func (p *Player) draw(columns, rows int, mode string) {
	world := p.Timeline.World()
	p.frame.Reset()
	world.Draw(&p.frame)
	p.renderer.Legend = true
	picture := p.renderer.Text
	if p.Color {
		picture = p.renderer.ANSI
	}
	p.text = append(p.text[:0], picture(&p.frame, columns, rows-1-min(len(p.frame.Legend), 1))...)

	status := fmt.Sprintf("%s  step %d%s", p.Timeline.Model().Describe().Name, p.Timeline.Current(), mode)
	p.metrics = p.metrics[:0]
	world.Metrics(&p.metrics)
	for _, m := range p.metrics {
		entry := fmt.Sprintf("  %s %.4g", m.Name, m.Value)
		if m.IsCount {
			entry = fmt.Sprintf("  %s %d", m.Name, m.Count)
		}
		if len(status)+len(entry) > columns {
			break
		}
		status += entry
	}
	p.addLine(status, columns)
}

// addLine cuts a line to the width, and drops any character that could steer a terminal.
func (p *Player) addLine(line string, columns int) {
	p.text = fmt.Appendf(p.text, "%.*s\n", columns, strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, line))
}
