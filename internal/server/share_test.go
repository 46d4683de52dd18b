package server

import (
	"testing"

	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// queue greets the server, and returns once an input waits there for its step.
func (s rawSocket) queue(t *testing.T, step int64, in sim.Input) {
	t.Helper()
	s.send(greeting(), wire.Append(nil, &wire.Submit{N: 1, Step: step, Input: in}))
	if _, err := s.await(`"outcome":"queued"`); err != nil {
		t.Fatal(err)
	}
}

func TestShareLinksCannotLockTheOwnerOut(t *testing.T) {
	r, ada, _ := startShared(t, Options{Limits: Limits{Connections: 4}})
	path := ada.create("")
	watch := parse[shareLink](ada.post(path+"/share", ""))
	watcher, tenant := r.as(watch.Token), r.host.Tenant("ada")
	inProgress := func(n int64) {
		eventually(t, "the earlier requests let go", func() bool { return tenant.Connections.Used() == n })
	}
	inProgress(0)
	for range 3 {
		dialRaw(t, watcher, path).send(greeting())
	}
	watcher.get(path).refused(429, "share links")

	inProgress(3)
	ada.get(path + "/recording").ok()
	inProgress(3)
	ada.do("DELETE "+path+"/share/"+watch.ID, "").ok()
}

func TestRevokingALinkDropsItsWaitingInputs(t *testing.T) {
	r, ada, _ := startShared(t, Options{})
	path := ada.createOf("fish", pond)
	var links []shareLink
	for step := range int64(2) {
		links = append(links, parse[shareLink](ada.post(path+"/share", `{"role": "steer"}`)))
		raw := dialRaw(t, r.as(links[step].Token), path)
		raw.queue(t, step, crumb(1))
		_ = raw.CloseNow()
	}
	ada.do("DELETE "+path+"/share/"+links[0].ID, "").ok()
	ada.post(path+"/step", `{"steps": 2}`).ok()
	tl, err := timeline.Load([]byte(ada.get(path+"/recording").ok()), testModels(), timeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if steps, _ := tl.InputSteps(0, 2); len(steps) != 1 || steps[0] != 1 {
		t.Errorf("the steps %v have inputs, and only step 1 should", steps)
	}
}
