package server

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/retick/retick/internal/files/atomicfile"
)

// crashImage copies a data folder as it would be found if its server were killed now.
func crashImage(t *testing.T, data string) string {
	t.Helper()
	image := filepath.Join(t.TempDir(), "data")
	if err := os.CopyFS(image, os.DirFS(data)); err != nil {
		t.Fatal(err)
	}
	return image
}

func TestEveryKindOfAnswerSurvivesACrash(t *testing.T) {
	data := t.TempDir()
	r := start(t, Options{Data: data})
	path, other := r.create(""), r.create(`"agents": 5`)
	r.post(other+"/step", `{"steps": 40}`).ok()
	for _, request := range [][2]string{
		{"/step", `{"steps": 0}`},
		{"/step", `{"steps": 300, "actions": {"0": [1]}}`},
		{"/step", ``},
		{"/seek", `{"step": 20}`},
		{"/step", ``},
		{"/fork", `{"name": "B"}`},
		{"/step", `{"actions": {"1": [1]}}`},
		{"/seek", `{"branch": "main", "step": 10}`},
		{"/step", `{"actions": {"2": [1]}}`},
		{"/restore", r.post(other+"/checkpoint", "").ok()},
		{"/step", ``},
	} {
		want := r.post(path+request[0], request[1]).status()
		again := start(t, Options{Data: crashImage(t, data)})
		got := again.get(path).status()
		equal(t, "after "+request[0], fmt.Sprint(got), fmt.Sprint(want))
		again.halt()
	}
}

func TestARestartKeepsTenantsLinksLoginsAndPlay(t *testing.T) {
	data := t.TempDir()
	r, ada, bo := startShared(t, Options{Data: data, Limits: Limits{Simulations: 2}})
	path, playing := ada.create(""), ada.create("")
	ada.post(playing+"/play", `{"steps_per_second": 200}`).ok()
	ada.post(path+"/export", `{"name": "run"}`).ok()
	kept, revoked := parse[shareLink](ada.post(path+"/share", "")), parse[shareLink](ada.post(path+"/share", ""))
	ada.do("DELETE "+path+"/share/"+revoked.ID, "").ok()
	browser := r.browser()
	r.follow(browser, parse[loginLink](ada.post("/v1/login", "")).URL).ok()
	if _, err := New(r.options); err == nil {
		t.Error("a second server opened the folder")
	}
	r.halt()
	disk := r.host.Tenant("ada").Disk.Used()
	litter := atomicfile.DraftPath(filepath.Join(data, "tenants", "ada"))
	if err := os.Mkdir(litter, 0o700); err != nil {
		t.Fatal(err)
	}

	r = start(t, r.options)
	ada.url, bo.url, browser.url = r.url, r.url, r.url
	equal(t, "the disk is counted", r.host.Tenant("ada").Disk.Used() >= disk, true)
	equal(t, "the login", browser.get(path).status().Role, "owner")
	equal(t, "the link", r.as(kept.Token).get(path).status().Role, "watch")
	r.as(revoked.Token).get(path).refused(401, "revoked")
	bo.get(path).refused(404, "no simulation")
	ada.post("/v1/simulations", "").refused(429, "--max-simulations")
	step := ada.get(playing).status().Step
	eventually(t, "it played on", func() bool { return ada.get(playing).status().Step > step })
	if _, err := os.Stat(litter); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("what was left half done: %v", err)
	}
}

func TestOneDamagedSimulationSparesTheRest(t *testing.T) {
	data := t.TempDir()
	r := start(t, Options{Data: data})
	good, noRecording, newer := r.create(""), r.create(""), r.create("")
	saved := r.post(good+"/checkpoint", "").ok()
	r.halt()
	file := func(path, name string) string { return filepath.Join(data, "simulations", filepath.Base(path), name) }
	err := errors.Join(os.WriteFile(file(noRecording, "recording-1.retick"), []byte("rubbish"), 0o600),
		os.WriteFile(file(newer, "simulation.json"), []byte(`{"version": 2}`), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	r = start(t, Options{Data: data})
	r.post(good+"/step", "").ok()
	r.post(good+"/restore", saved).ok()
	r.get(noRecording).refused(500, "recording cannot be opened")
	r.do("DELETE "+noRecording, "").ok()
	r.get(newer).refused(404, "no simulation")
	if _, err := os.Stat(file(newer, "recording-1.retick")); err != nil {
		t.Error(err)
	}
}

func TestIdleSimulationsMoveToDiskAndBack(t *testing.T) {
	kept, temporary := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	for _, data := range []string{kept, ""} {
		r := start(t, Options{Data: data, Idle: 10 * time.Millisecond})
		path := r.create("")
		r.post(path+"/step", `{"steps": 9}`).ok()
		r.post(path+"/view/frame", `{"branch": "main", "step": 2}`).ok()
		want := r.post(path+"/fork", `{"step": 4}`).ok()
		eventually(t, "its memory was freed", func() bool { return r.host.Tenant("").Memory.Used() == 0 })
		listed := parse[simulationList](r.get("/v1/simulations")).Simulations[0]
		equal(t, "the list", fmt.Sprint(listed.Step, listed.InMemory), "4 false")
		equal(t, "the status", r.get(path).ok(), want)
		equal(t, "x", r.post(path+"/step", "").status().Metrics["x0"], 2.5)
		r.halt()
		left, _ := os.ReadDir(temporary)
		equal(t, "temporary folders that are left", len(left), 0)
	}
}

func TestShutdownFinishesShortRequestsAndStopsLongOnes(t *testing.T) {
	t.Parallel() // It mostly waits.
	data := t.TempDir()
	r := start(t, Options{Data: data})
	short, long := r.create(`"nap_ms": 5`), r.create(`"nap_ms": 5`)
	interrupted, finished := r.begin(t.Context(), long), make(chan reply)
	go func() { finished <- r.post(short+"/step", `{"steps": 40}`) }()
	eventually(t, "the short request began", func() bool { return r.get(short).status().Step > 0 })
	r.halt()
	equal(t, "the short request", (<-finished).status().Step, 40)
	stopped := (<-interrupted).refused(503, "shutting down")
	got := start(t, Options{Data: data}).get(long).status()
	equal(t, "after the restart", fmt.Sprint(got.Step, got.Warnings), fmt.Sprint(*stopped.Step, " []"))
}
