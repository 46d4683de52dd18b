package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/chromedp/chromedp"

	"github.com/retick/retick/internal/wasm"
)

func wasmRows(r *report) error {
	if measure := "WebAssembly engine, gzipped"; r.wants(measure) {
		files, err := wasm.Get(context.Background())
		if err != nil {
			return err
		}
		size := samples{float64(len(files[wasm.WasmFile])) / 1e6}
		r.row(measure, size.in(" MB"), "", size, " MB", atMost(2.5))
	}
	var lab *wasmLab
	for _, row := range [][]string{
		{"fish", "fish", "300"},
		{"boids", "boids", "300"},
		{"a flock of 800 with radio", "swarm", "300", "num_agents=800", "bound=45", "controller=flocking", "comm_range=10"},
	} {
		measure := "WebAssembly step of " + row[0]
		if !r.wants(measure) {
			continue
		}
		if lab == nil {
			lab = new(wasmLab)
			defer lab.close()
			if err := lab.open(); err != nil {
				return err
			}
		}
		var hashes [2]string
		got, err := r.interleave(stepper(lab.inBrowser, row[1:], &hashes[0]), stepper(lab.natively, row[1:], &hashes[1]))
		if err != nil {
			return err
		}
		if hashes[0] != hashes[1] {
			return fmt.Errorf("%s: the hashes differ: %v", measure, hashes)
		}
		r.row(measure, got[0].in(" µs"), "native, "+got[1].in(" µs"), got[0].over(got[1]), "×", atMost(3.5))
	}
	return nil
}

func stepper(run func(args []string) (string, error), args []string, hash *string) side {
	return func() (micros float64, err error) {
		said, err := run(args)
		if err == nil {
			_, err = fmt.Sscan(said, &micros, hash)
		}
		return micros, err
	}
}

// wasmLab runs bench/stepper natively and in Chromium.
type wasmLab struct {
	dir     string
	browser context.Context
	closers []func()
}

func (l *wasmLab) open() (err error) {
	if l.dir, err = os.MkdirTemp("", "retick-bench-"); err != nil {
		return err
	}
	l.closers = append(l.closers, func() { os.RemoveAll(l.dir) })
	build := exec.Command("go", "build", "-trimpath", "-o", filepath.Join(l.dir, "stepper.wasm"), "./bench/stepper")
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	_, wasmErr := output(build)
	_, nativeErr := output(exec.Command("go", "build", "-o", filepath.Join(l.dir, "stepper"), "./bench/stepper"))
	files, err := wasm.Get(context.Background())
	if err := errors.Join(wasmErr, nativeErr, err); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(l.dir, wasm.ExecFile), files[wasm.ExecFile], 0o666); err != nil {
		return err
	}
	web := httptest.NewServer(http.FileServer(http.Dir(l.dir)))
	allocator, release := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))...)
	browser, quit := chromedp.NewContext(allocator)
	l.browser, l.closers = browser, append(l.closers, web.Close, release, quit)
	return chromedp.Do(browser, chromedp.Navigate(web.URL))
}

func (l *wasmLab) close() {
	for _, closer := range slices.Backward(l.closers) {
		closer()
	}
}

func (l *wasmLab) natively(args []string) (string, error) {
	cmd := exec.Command(filepath.Join(l.dir, "stepper"), args...)
	cmd.Env = append(os.Environ(), "RETICK_SIMD=off", "GOMAXPROCS=1")
	return output(cmd)
}

func (l *wasmLab) inBrowser(args []string) (string, error) {
	argv, _ := json.Marshal(append([]string{"stepper"}, args...)) // Strings always encode.
	return chromedp.Run(l.browser, chromedp.Evaluate[string](fmt.Sprintf(`(async () => {
		await import("/wasm_exec.js");
		globalThis.compiled ??= await WebAssembly.compileStreaming(fetch("stepper.wasm"));
		const go = Object.assign(new Go(), {argv: %s});
		let said = "";
		console.log = (line) => (said += line);
		await go.run(await WebAssembly.instantiate(compiled, go.importObject));
		return said;
	})()`, argv), chromedp.EvalAwaitPromise))
}
