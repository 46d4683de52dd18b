package app

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/retick/retick/sim"
)

func init() {
	type params struct{ Fault string }
	type context = sim.Context[params]
	at := func(c *context, fault string) bool { return c.Step == 3 && c.Params.Fault == fault }
	testPrograms["fragile"] = func() {
		Main(sim.Define(sim.Definition[params, struct{}]{
			Name: "fragile",
			Step: func(c *context, _ *struct{}) error {
				if at(c, "hang") {
					fmt.Println("hanging")
					time.Sleep(time.Hour)
				}
				if at(c, "step") {
					panic("in the step")
				}
				return nil
			},
			Draw: func(c *context, _ *struct{}, _ *sim.Frame) {
				if at(c, "draw") {
					panic("in the drawing")
				}
			},
		}))
	}
}

const onScreen, offScreen = "\x1b[?1049h", "\x1b[?25h\x1b[?1049l"

// console runs a command as the only job of a pseudo-terminal of its own.
type console struct {
	*testing.T
	cmd           *exec.Cmd
	keyboard, tty *os.File
	before        unix.Termios
	unread        string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openConsole(t *testing.T, env string, args ...string) *console {
	c := &console{T: t, keyboard: must(os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0))}
	c.check(must(c.keyboard.SyscallConn()).Control(func(fd uintptr) {
		c.check(unix.IoctlSetPointerInt(int(fd), unix.TIOCSPTLCK, 0))
		c.tty = must(os.OpenFile(fmt.Sprint("/dev/pts/", must(unix.IoctlGetInt(int(fd), unix.TIOCGPTN))), os.O_RDWR|unix.O_NOCTTY, 0))
	}))
	c.before = c.modes()
	c.cmd = exec.CommandContext(t.Context(), args[0], args[1:]...)
	c.cmd.Env = append(os.Environ(), "TERM=xterm", "NO_COLOR=", env)
	c.cmd.Stdin, c.cmd.Stdout, c.cmd.Stderr = c.tty, c.tty, c.tty
	c.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	c.check(c.cmd.Start())
	t.Cleanup(func() { _, _ = c.keyboard.Close(), c.tty.Close() })
	return c
}

func (c *console) check(err error) {
	if c.Helper(); err != nil {
		c.Fatal(err)
	}
}

func (c *console) modes() unix.Termios {
	return *must(unix.IoctlGetTermios(int(c.tty.Fd()), unix.TCGETS))
}

// await reads up to the end of want, and returns what came before it.
func (c *console) await(want string) string {
	c.Helper()
	c.check(c.keyboard.SetReadDeadline(time.Now().Add(time.Minute)))
	for buffer := make([]byte, 1<<16); ; {
		if before, after, found := strings.Cut(c.unread, want); found {
			c.unread = after
			return before
		}
		n, err := c.keyboard.Read(buffer)
		if c.unread += string(buffer[:n]); err != nil {
			c.Fatalf("waiting for %q after %q: %v", want, c.unread[max(0, len(c.unread)-300):], err)
		}
	}
}

func (c *console) press(keys, want string) string {
	c.Helper()
	must(c.keyboard.WriteString(keys))
	return c.await(want)
}

func (c *console) endsRestored(code int, message string) {
	c.Helper()
	c.await(offScreen)
	c.await(message)
	if _ = c.cmd.Wait(); c.cmd.ProcessState.ExitCode() != code || c.modes() != c.before {
		c.Errorf("%v, want code %d; the modes went from %v to %v", c.cmd.ProcessState, code, c.before, c.modes())
	}
}

func TestPlayRestoresTheTerminalHoweverItEnds(t *testing.T) {
	for name, end := range map[string]struct {
		fault, keys string
		signal      os.Signal
		code        int
		message     string
	}{
		"q":             {keys: "q"},
		"Ctrl-C":        {keys: "\x03", code: 1, message: "interrupted"},
		"SIGINT":        {signal: syscall.SIGINT, code: 1},
		"SIGTERM":       {signal: syscall.SIGTERM, code: 1},
		"SIGHUP":        {signal: syscall.SIGHUP, code: 1},
		"SIGQUIT":       {signal: syscall.SIGQUIT, code: 1},
		"stuck model":   {fault: "hang", keys: "\x03", code: 1},
		"panic in Step": {fault: "step", code: 1, message: "in the step"},
		"panic in Draw": {fault: "draw", code: 2, message: "in the drawing"},
	} {
		t.Run(name, func(t *testing.T) {
			c := openConsole(t, "NO_COLOR=1", "fragile", "play", "fragile", "--steps", "3", "--set", "fault="+end.fault)
			if c.await(onScreen); end.fault == "hang" {
				c.await("hanging")
			}
			if end.fault == "" && c.modes() == c.before {
				t.Error("the terminal is not raw")
			}
			if end.signal != nil {
				c.check(c.cmd.Process.Signal(end.signal))
			}
			c.press(end.keys, "")
			c.endsRestored(end.code, end.message)
		})
	}
}

func TestPlayTakesKeysAndSurvivesCtrlZ(t *testing.T) {
	c := openConsole(t, "NO_COLOR=", "retick", "play", "boids", "--steps", "150", "--from", "150")
	if picture := c.await("step 150  at the end"); !strings.Contains(picture, "▀") || !strings.Contains(picture, "\x1b[38;2;") {
		t.Errorf("no half blocks in true colour: %q", picture)
	}
	c.press("\x1b[D", "step 149  paused")
	c.press("[", "step 49  paused")

	c.press("\x1a", offScreen)
	var stopped unix.Siginfo
	c.check(unix.Waitid(unix.P_PID, c.cmd.Process.Pid, &stopped, unix.WSTOPPED, nil))
	if c.modes() != c.before {
		t.Error("the shell would get a raw terminal")
	}
	c.check(c.cmd.Process.Signal(syscall.SIGCONT))
	c.await("step 49  paused")
	c.press("r++", "step 0  at the start")
	c.press("q", "")
	c.endsRestored(0, "")
}

func TestPlayObeysNoColor(t *testing.T) {
	c := openConsole(t, "NO_COLOR=1", "retick", "play", "boids")
	if picture := c.await("q quit"); strings.Contains(picture, "8;2;") || !strings.Contains(picture, "o") {
		t.Errorf("not plain text: %q", picture)
	}
	c.press("q", "")
	c.endsRestored(0, "")
}
