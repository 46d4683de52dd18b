//go:build !js

package terminal

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"golang.org/x/term"
)

// These switch to the alternate screen with no cursor and no wrapping, and back.
const (
	enter = "\x1b[?1049h\x1b[?25l\x1b[?7l"
	leave = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l"
)

// Screen is a terminal that has been taken over. It is safe for concurrent use.
type Screen struct {
	// Keys yields each key that is pressed, as a character or a name such as "left".
	Keys <-chan string

	in, out *os.File
	mutex   sync.Mutex
	taken   bool
	modes   *term.State // nil if the input is no terminal
	shown   []byte
	size    [2]int
}

// Run takes over the terminal while show runs, and gives it back however that ends, by a panic too.
// At Ctrl-C, q, a signal to stop or the end of ctx it returns at once, and cancels show without
// waiting for it, since show may be stuck in a model. Only q is no error.
func Run(ctx context.Context, in, out *os.File, show func(context.Context, *Screen) error) (err error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	suspends := make(chan os.Signal, 1)
	notifySuspend(suspends)
	defer signal.Stop(suspends)

	pressed, keys, done := make(chan string), make(chan string, 64), make(chan error, 1)
	s := &Screen{Keys: keys, in: in, out: out}
	defer func() { err = errors.Join(err, s.giveBack()) }()
	if err := s.take(); err != nil {
		return err
	}
	if s.modes != nil {
		go readKeys(ctx, in, pressed)
	}
	go func() {
		defer func() { _ = s.giveBack() }() // A panic that goes on from here has no place for this error.
		done <- show(ctx, s)
	}()
	for err == nil {
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-suspends:
			err = s.suspend()
		case key := <-pressed:
			switch key {
			case "q", "Q", ctrlD:
				return nil
			case ctrlC, ctrlBackslash:
				return context.Canceled
			case ctrlZ:
				err = suspendJob(s.giveBack)
			default:
				select {
				case keys <- key:
				default: // Keys are dropped while show is stuck, so that q still works.
				}
			}
		}
	}
	return err
}

func (s *Screen) take() (err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if term.IsTerminal(int(s.in.Fd())) {
		if s.modes, err = term.MakeRaw(int(s.in.Fd())); err != nil {
			return err
		}
	}
	s.taken, s.shown = true, s.shown[:0]
	_, err = s.out.WriteString(enter)
	return err
}

func (s *Screen) giveBack() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.taken {
		return nil
	}
	s.taken = false
	_, err := s.out.WriteString(leave)
	if s.modes != nil {
		err = errors.Join(err, term.Restore(int(s.in.Fd()), s.modes))
	}
	return err
}

func (s *Screen) suspend() error {
	if err := s.giveBack(); err != nil {
		return err
	}
	stopUntilContinued()
	return s.take()
}

// Size returns the terminal's present size.
func (s *Screen) Size() (columns, rows int) {
	columns, rows, err := term.GetSize(int(s.out.Fd()))
	if err != nil || columns < 1 || rows < 1 {
		return 80, 24
	}
	return columns, rows
}

// Show replaces what is on the screen with lines of text, unless they are there already.
func (s *Screen) Show(text []byte) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	columns, rows := s.Size()
	if !s.taken || bytes.Equal(text, s.shown) && s.size == [2]int{columns, rows} {
		return nil
	}
	s.shown, s.size = append(s.shown[:0], text...), [2]int{columns, rows}

	// The first pair of codes asks the terminal to show the whole update at once.
	const begin, end, home, eraseLine, eraseBelow = "\x1b[?2026h", "\x1b[?2026l", "\x1b[H", "\x1b[K", "\x1b[J"
	out, row := []byte(begin+home), 0
	for line := range bytes.Lines(text) {
		out = append(append(out, eraseLine...), bytes.TrimSuffix(line, []byte("\n"))...)
		if row++; row == rows {
			break
		}
		out = append(out, "\r\n"...)
	}
	if row < rows {
		out = append(out, eraseBelow...)
	}
	_, err := s.out.Write(append(out, end...))
	return err
}
