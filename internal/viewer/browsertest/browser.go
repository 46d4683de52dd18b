//go:build !js

// Package browsertest drives the viewer in a real Chromium or Firefox, as a user would: with the mouse
// and the keyboard. Anything that a page logs as an error fails the test.
package browsertest

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
)

// Chromium is slow to start, so the tests of one package share it.
var shared struct {
	once sync.Once
	ctx  context.Context
	stop context.CancelFunc
	err  error
}

// Main runs a package's tests, and then ends the browser if they started one. Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	if shared.stop != nil {
		shared.stop()
	}
}

// Require skips the test if no browser can run, or fails it under CI. RETICK_BROWSER names a browser
// that is not on the PATH.
func Require(t testing.TB) {
	t.Helper()
	RequireProgram(t, cmp.Or(find(), "chromium"))
}

// RequireProgram is like Require, for any program on the PATH.
func RequireProgram(t testing.TB, name string) {
	t.Helper()
	switch _, err := exec.LookPath(name); {
	case testing.Short():
		t.Skipf("a test that runs %s is not short", name)
	case err == nil:
	case os.Getenv("CI") == "true":
		t.Fatalf("%s is not installed", name)
	default:
		t.Skipf("%s is not installed", name)
	}
}

func find() string {
	for _, name := range []string{os.Getenv("RETICK_BROWSER"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func start() {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(find()),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		// WebGL without a graphics card.
		chromedp.Flag("enable-unsafe-swiftshader", true),
		chromedp.Flag("disable-gpu", true),
	)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	shared.ctx, shared.err = ctx, chromedp.Do(ctx)
	shared.stop = func() {
		cancel()
		release()
	}
}
