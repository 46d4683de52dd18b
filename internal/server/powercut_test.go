package server

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/retick/retick/internal/files/atomicfile/powercut"
	"github.com/retick/retick/internal/hosting/tokens"
)

// A promise is what a power cut must leave: everything as it was last answered, or as the request under way makes it.
type promise struct{ before, after string }

// describeAll returns all that a tenant can see, in words that no restart changes.
func describeAll(c caller) string {
	var all []string
	for _, listed := range parse[simulationList](c.get("/v1/simulations")).Simulations {
		path := simulationPath(listed.ID)
		st := c.get(path).status()
		all = append(all, fmt.Sprint(listed.Name, " ", st.Branch, " ", st.Step, " ", st.Hash, " ", len(parse[shareList](c.get(path+"/share")).Shares)))
	}
	for _, run := range parse[runList](c.get("/v1/runs")).Runs {
		all = append(all, c.get("/v1/runs/"+run.Name+"/frames").ok())
	}
	return strings.Join(all, "; ")
}

func TestWithSyncEveryAnswerSurvivesAPowerCut(t *testing.T) {
	disk := powercut.New(t)
	r := start(t, Options{Data: filepath.Join(disk.Dir, "data"), Sync: true})
	now := &promise{}
	do := func(request, body string) reply {
		now = &promise{before: now.after}
		disk.Mark(now)
		answer := r.do(request, body)
		answer.ok()
		now.after = describeAll(r.caller)
		disk.Mark(&promise{now.after, now.after})
		return answer
	}
	create := func() string { return simulationPath(do("POST /v1/simulations", `{"model": "walk"}`).status().ID) }
	path, random := create(), rand.New(rand.NewPCG(14, 0))
	step := func() { do("POST "+path+"/step", fmt.Sprintf(`{"actions": {"0": [%d]}}`, random.IntN(1000))) }
	step()
	saved := r.post(path+"/checkpoint", "").ok()
	step()
	do("POST "+path+"/export", `{"name": "run", "to": 1}`)
	do("POST "+path+"/seek", `{"step": 1}`)
	step() // This starts a branch.
	do("DELETE "+path+"/share/"+parse[shareLink](do("POST "+path+"/share", "")).ID, "")
	do("PATCH "+path, `{"name": "kept"}`)
	do("POST "+path+"/export", `{"name": "run", "from": 2, "force": true}`)
	do("POST "+path+"/restore", saved)
	step()
	do("DELETE "+create(), "")

	for i, cut := range disk.Cuts() {
		promised, marked := cut.Mark.(*promise)
		if !marked {
			continue
		}
		for _, seed := range []uint64{0, 1 + uint64(i)} {
			again := start(t, Options{Data: filepath.Join(cut.Folder(t, seed), "data")})
			if got := describeAll(again.caller); got != promised.before && got != promised.after {
				t.Fatalf("cut %d, seed %d left\n%s\nand neither\n%s\nnor\n%s", i, seed, got, promised.before, promised.after)
			}
			again.halt()
		}
	}
}

func TestRevocationsAndLogoutsSurviveAPowerCutWithoutSync(t *testing.T) {
	disk := powercut.New(t)
	o := Options{Data: filepath.Join(disk.Dir, "data"), Tokens: filepath.Join(disk.Dir, "tokens")}
	ada, errAda := tokens.Add(o.Tokens, "ada", false)
	bo, errBo := tokens.Add(o.Tokens, "bo", false)
	if err := errors.Join(errAda, errBo); err != nil {
		t.Fatal(err)
	}
	r := start(t, o)
	path := r.as(ada).create("")
	share := parse[shareLink](r.as(ada).post(path+"/share", ""))
	r.as(ada).do("DELETE "+path+"/share/"+share.ID, "").ok()
	link := strings.TrimPrefix(parse[loginLink](r.as(ada).post("/v1/login", "")).URL, r.url)
	session := func(answer reply) string { return strings.Split(answer.header.Get("Set-Cookie"), ";")[0] }
	ended, kept := session(r.get(link)), session(r.post("/login", "token="+ada))
	r.sending("Cookie", ended).get(path).ok()
	r.sending("Cookie", ended).post("/logout", "").ok()
	r.sending("Cookie", ended).get(path).refused(401, "/login")
	if _, err := tokens.Revoke(o.Tokens, "bo"); err != nil {
		t.Fatal(err)
	}
	disk.Mark(nil)

	left := disk.Cuts()[len(disk.Cuts())-1].Folder(t, 0)
	r = start(t, Options{Data: filepath.Join(left, "data"), Tokens: filepath.Join(left, "tokens")})
	r.sending("Cookie", kept).get(path).ok()
	r.sending("Cookie", ended).get(path).refused(401, "/login")
	equal(t, "the used login link", r.get(link).code, 401)
	r.as(share.Token).get(path).refused(401, "revoked")
	r.as(bo).get("/v1/simulations").refused(401, "revoked")
}

func TestAFullDiskSaysWhereTheSimulationStands(t *testing.T) {
	disk := powercut.New(t)
	r := start(t, Options{Data: disk.Dir, Sync: true})
	path := r.create("")
	r.post(path+"/step", `{"steps": 3}`).ok()
	disk.Fail(&os.PathError{Op: "sync", Path: disk.Dir, Err: syscall.ENOSPC})
	p := r.post(path+"/step", `{"steps": 2}`).refused(507, "disk is full")
	disk.Fail(nil)
	if now := r.get(path).status().Step; p.Step == nil || *p.Step != now {
		t.Errorf("the problem says step %v, and the simulation is at %d", p.Step, now)
	}
}

func TestADamagedRecordingCanStillBeDownloaded(t *testing.T) {
	data := t.TempDir()
	r := start(t, Options{Data: data})
	path := r.create("")
	for range 3 {
		r.post(path+"/step", `{"steps": 5}`).ok()
	}
	image := crashImage(t, data)
	file := filepath.Join(image, "simulations", filepath.Base(path), "recording-1.retick")
	bytes, _ := os.ReadFile(file)
	bytes[len(bytes)-1] ^= 0x55
	bytes[len(bytes)-2] ^= 0x55
	if err := os.WriteFile(file, bytes, 0o600); err != nil {
		t.Fatal(err)
	}
	r = start(t, Options{Data: image})
	rescued := r.post("/v1/recordings", r.get(path+"/recording").ok()).status()
	equal(t, "the steps before the damage", rescued.Step, 10)
	equal(t, "a warning of it", strings.Contains(fmt.Sprint(rescued.Warnings), "damaged"), true)
}
