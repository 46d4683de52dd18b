package server

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/retick/retick/internal/files/atomicfile/powercut"
	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/sim"
)

func push(dx float64) sim.Input {
	return sim.Input{Kind: "actions", Agents: []int64{0}, Args: []float64{dx}}
}

// rejoin connects as a client that has been there before, and returns what tells whether it is remembered.
func rejoin(t *testing.T, c caller, path string) (raw rawSocket, identity string) {
	t.Helper()
	raw = dialRaw(t, c, path)
	raw.send(wire.Append(nil, &wire.Hello{Version: wire.Version, Mode: wire.Hybrid, Secret: strings.Repeat("s", 16)}))
	packet, err := raw.await(`"sender"`)
	for message := range wire.Messages(packet) {
		if welcome, ok := message.(*wire.Welcome); ok {
			return raw, welcome.Since + welcome.Sender
		}
	}
	t.Fatalf("no welcome: %v", err)
	return raw, ""
}

// submit sends the Nth input, for step n-1 or as soon after as can be, and waits for any receipt of it.
// Each adds its own digit to x, so x tells how often each was applied.
func (s rawSocket) submit(t *testing.T, n int64) {
	t.Helper()
	s.send(wire.Append(nil, &wire.Submit{N: n, Step: n - 1, Input: push([]float64{1, 10, 100}[n-1])}))
	if _, err := s.await(fmt.Sprintf(`{"n":%d,"outcome"`, n)); err != nil {
		t.Fatal(err)
	}
}

// sendAllAgain acts as a client that has heard no receipt, and returns x once its inputs have had their steps.
func sendAllAgain(t *testing.T, data, path, identity string) float64 {
	t.Helper()
	r := start(t, Options{Data: data})
	defer r.halt()
	raw, now := rejoin(t, r.caller, path)
	defer func() { _ = raw.CloseNow() }()
	equal(t, "the client's identity", now, identity)
	for n := range int64(3) {
		raw.submit(t, n+1)
		r.post(path+"/step", "").ok()
	}
	return r.get(path).status().Metrics["x0"]
}

func TestAnInputIsAppliedOnceWhereverThePowerIsCut(t *testing.T) {
	disk := powercut.New(t)
	r := start(t, Options{Data: disk.Dir, Sync: true})
	path := r.create(`"drift": 0`)
	raw, identity := rejoin(t, r.caller, path)
	for n := range int64(3) {
		raw.submit(t, n+1)
	}
	disk.Mark(true)
	r.post(path+"/step", `{"steps": 3}`).ok()
	for i, cut := range disk.Cuts() {
		if cut.Mark != nil {
			equal(t, fmt.Sprint("x after cut ", i), sendAllAgain(t, cut.Folder(t, uint64(i%3)), path, identity), 111)
		}
	}
}

func TestAnInputIsAppliedOnceAcrossAShutdownOrAKill(t *testing.T) {
	data := t.TempDir()
	r := start(t, Options{Data: data})
	path := r.create(`"drift": 0`)
	raw, identity := rejoin(t, r.caller, path)
	raw.submit(t, 1)
	raw.submit(t, 2)
	r.post(path+"/step", "").ok()
	if runtime.GOOS == "linux" { // Other systems do not tell a kill from a power cut.
		equal(t, "x after a kill", sendAllAgain(t, crashImage(t, data), path, identity), 111)
	}
	_ = raw.CloseNow()
	r.halt()
	equal(t, "x after a shutdown", sendAllAgain(t, data, path, identity), 111)
}
