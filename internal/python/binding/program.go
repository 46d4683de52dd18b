package binding

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/retick/retick/sim"
)

// greeting is the first thing that a program says. A program carries its own copy of the engine, so
// the number must rise, here and in _engine.py, whenever a call changes.
const greeting = "retick engine 2\n"

// ServeProgram answers the Python process that started this one, on the socket that is its standard
// input, until that process hangs up or dies. Standard output stays the model's to print on.
func ServeProgram(models []sim.Model) error {
	if info, err := os.Stdin.Stat(); err != nil || info.Mode()&os.ModeSocket == 0 {
		return errors.New("this command is for the Python package to run: retick.Simulation(program=PATH)")
	}
	e, signals := NewEngine(models), make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go e.watchOwner(os.Getppid(), signals)
	if _, err := io.WriteString(os.Stdin, greeting); err != nil {
		return err
	}
	e.Serve(os.Stdin)
	return nil
}

// watchOwner ends the process when it is stuck in a call that nobody wants any more. One Ctrl-C is
// Python's to act on, between two calls. A second one in the same call means that the model hangs.
func (e *Engine) watchOwner(owner int, signals <-chan os.Signal) {
	var interrupted int64
	for tick := time.Tick(time.Second); os.Getppid() == owner; {
		select {
		case <-tick:
		case received := <-signals:
			call := e.serving.Load()
			if received != os.Interrupt || call != 0 && call == interrupted {
				os.Exit(1)
			}
			interrupted = call
		}
	}
	os.Exit(1)
}
