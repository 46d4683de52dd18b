package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/retick/retick/internal/engine"
)

func wasmRows(r *report) error {
	if measure := "WebAssembly engine, gzipped"; r.wants(measure) {
		files, err := engine.Get(context.Background())
		if err != nil {
			return err
		}
		size := samples{float64(len(files[engine.WasmFile])) / 1e6}
		r.row(measure, size.in(" MB"), "", size, " MB", atMost(2.5))
	}
	var native, wasm []string
	for _, row := range [][]string{
		{"fish", "fish", "500"},
		{"boids", "boids", "500"},
		{"swarm, 10,000 agents", "swarm", "100", "num_agents=10000"},
	} {
		measure := "WebAssembly step of " + row[0]
		if !r.wants(measure) {
			continue
		}
		if native == nil {
			dir, err := os.MkdirTemp("", "retick-bench-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir) //nolint:gocritic // It is made once.
			if native, wasm, err = buildSteppers(dir); err != nil {
				return err
			}
		}
		var hashes [2]string
		got, err := r.interleave(stepper(wasm, row[1:], &hashes[0]), stepper(native, row[1:], &hashes[1]))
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

// buildSteppers returns the commands that run bench/stepper natively and in WebAssembly.
func buildSteppers(dir string) (native, wasm []string, err error) {
	root, err := output(exec.Command("go", "env", "GOROOT"))
	native = []string{filepath.Join(dir, "native")}
	wasm = []string{"node", filepath.Join(strings.TrimSpace(root), "lib", "wasm", "wasm_exec_node.js"), filepath.Join(dir, "wasm")}
	if err == nil {
		_, err = output(exec.Command("go", "build", "-o", native[0], "./bench/stepper"))
	}
	if err == nil {
		build := exec.Command("go", "build", "-trimpath", "-o", wasm[2], "./bench/stepper")
		build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
		_, err = output(build)
	}
	return native, wasm, err
}

func stepper(command, args []string, hash *string) side {
	return func() (micros float64, err error) {
		cmd := exec.Command(command[0], append(command[1:len(command):len(command)], args...)...)
		cmd.Env = []string{"RETICK_SIMD=off", "GOMAXPROCS=1", "PATH=" + os.Getenv("PATH")}
		said, err := output(cmd)
		if err == nil {
			_, err = fmt.Sscan(said, &micros, hash)
		}
		return micros, err
	}
}
