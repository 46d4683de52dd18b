//go:build !unix && !js

package screen

import "os"

func notifySuspend(chan<- os.Signal) {}

func suspendJob(func() error) error { return nil }

func stopUntilContinued() {}
