//go:build !unix && !js

package terminal

import "os"

func notifySuspend(chan<- os.Signal) {}

func suspendJob(func() error) error { return nil }

func stopUntilContinued() {}
