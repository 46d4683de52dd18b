//go:build !js

package app

import (
	"os"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress is a bar on standard error, shown on a terminal only. It draws on its own clock, so
// that set costs a tiny world nothing.
type progress struct {
	done          atomic.Int64
	stop, stopped chan struct{}
}

// startProgress starts a bar that counts units, such as "steps". Call finish before printing anything.
func (p *program) startProgress(total int64, units string) *progress {
	b := new(progress)
	if f, ok := p.stderr.(*os.File); !ok || !term.IsTerminal(int(f.Fd())) || total <= 0 {
		return b
	}
	bar := progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(p.stderr), progressbar.OptionFullWidth(), progressbar.OptionClearOnFinish(),
		progressbar.OptionShowCount(), progressbar.OptionShowIts(), progressbar.OptionSetItsString(units))
	b.stop, b.stopped = make(chan struct{}), make(chan struct{})
	go b.draw(bar)
	return b
}

func (b *progress) draw(bar *progressbar.ProgressBar) {
	defer close(b.stopped)
	tick := time.NewTicker(200 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			_ = bar.Set64(b.done.Load()) // A bar that cannot be drawn stops no run.
		case <-b.stop:
			_ = bar.Clear()
			return
		}
	}
}

// set says how many units are done. Any goroutine may call it.
func (b *progress) set(done int64) { b.done.Store(done) }

// finish erases the bar.
func (b *progress) finish() {
	if b.stop != nil {
		close(b.stop)
		<-b.stopped
		b.stop = nil
	}
}

// lateProgress is a bar of steps that starts when it is first told their total.
type lateProgress struct {
	program *program
	bar     *progress
}

func (b *lateProgress) set(done, total int64) {
	if b.bar == nil {
		b.bar = b.program.startProgress(total, "steps")
	}
	b.bar.set(done)
}

func (b *lateProgress) finish() {
	if b.bar != nil {
		b.bar.finish()
	}
}
