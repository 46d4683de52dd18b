//go:build unix

package terminal

import (
	"os"
	"os/signal"
	"syscall"
)

func notifySuspend(c chan<- os.Signal) { signal.Notify(c, syscall.SIGTSTP) }

// suspendJob does what Ctrl-Z does outside raw mode: it signals the whole job, "go run" included.
// The shell may take the terminal at once, so that is given back first.
func suspendJob(giveBack func() error) error {
	if err := giveBack(); err != nil {
		return err
	}
	return syscall.Kill(0, syscall.SIGTSTP)
}

func stopUntilContinued() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if syscall.Kill(os.Getpid(), syscall.SIGSTOP) == nil {
		<-continued
	}
}
