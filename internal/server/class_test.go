package server

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestNamesAreKeptAndStayText(t *testing.T) {
	data := t.TempDir()
	r := start(t, Options{Data: data})
	made := r.post("/v1/simulations", `{"model": "walk", "name": " Période 3 "}`).status()
	equal(t, "the name", made.Name, "Période 3")
	path := simulationPath(made.ID)
	r.post("/v1/recordings?name="+url.QueryEscape("a copy"), r.get(path+"/recording").ok()).ok()
	r.do("PATCH "+path, `{"name": "a\nb"}`).refused(422, "one line")
	r.do("PATCH "+path, `{"name": "`+strings.Repeat("é", 101)+`"}`).refused(422, "100 characters")
	r.do("PATCH "+path, `{"name": "../<b>"}`).ok()
	r.halt()
	listed := parse[simulationList](start(t, Options{Data: data}).get("/v1/simulations")).Simulations
	equal(t, "after a restart", listed[0].Name+", "+listed[1].Name, "../<b>, a copy")
}

func TestARepeatedCreateMakesOneSimulation(t *testing.T) {
	data := t.TempDir()
	r, ada, bo := startShared(t, Options{Data: data})
	once := ada.sending(retryKeyHeader, "click")
	once.post("/v1/simulations", `{"config": {"dt": -1}}`).refused(422, "dt")
	paths := make([]string, 8)
	var group sync.WaitGroup
	for i := range paths {
		group.Go(func() { paths[i] = once.create("") })
	}
	group.Wait()
	equal(t, "the answers", strings.Join(paths, ""), strings.Repeat(paths[0], len(paths)))
	once.post("/v1/simulations", "").refused(422, "another body")
	equal(t, "another tenant's key", bo.sending(retryKeyHeader, "click").create("") != paths[0], true)
	r.halt()
	r = start(t, r.options)
	once.url = r.url
	equal(t, "after a restart", once.create(""), paths[0])
	equal(t, "simulations", r.host.Tenant("ada").Count.Used(), 1)
}

func TestANewRunCanKeepAnothersFiles(t *testing.T) {
	_, ada, bo := startShared(t, Options{})
	first := ada.post("/v1/simulations", `{"model": "walk", "config": {"starts": "a.csv"}, "files": {"a.csv": "x\n42\n"}}`).status()
	again := fmt.Sprintf(`{"model": "walk", "config": {"starts": "a.csv", "drift": 2}, "like": %q}`, first.ID)
	equal(t, "x", ada.post(simulationPath(ada.post("/v1/simulations", again).status().ID)+"/step", "").status().Metrics["x0"], 44)
	ada.post("/v1/simulations", strings.Replace(again, "a.csv", "b.csv", 1)).refused(422, "no file of that name")
	bo.post("/v1/simulations", again).refused(422, "no simulation")
}

func TestAWatchLinkDoesNotDemoteAndARevokedOneStaysSo(t *testing.T) {
	r := start(t, Options{})
	path, browser := r.create(""), r.browser()
	steer, watch := parse[shareLink](r.post(path+"/share", `{"role": "steer"}`)), parse[shareLink](r.post(path+"/share", ""))
	r.follow(browser, steer.URL).ok()
	r.follow(browser, watch.URL).ok()
	equal(t, "with both links", browser.get(path).status().Role, "steer")
	r.do("DELETE "+path+"/share/"+steer.ID, "").ok()
	equal(t, "with the one that is left", browser.get(path).status().Role, "watch")
	r.do("DELETE "+path+"/share/"+watch.ID, "").ok()
	for range 2 {
		browser.get(path).refused(401, "revoked")
	}
	equal(t, "where a login leads", r.get("/login?sim="+filepath.Base(path)).header.Get("Location"), "/?sim="+filepath.Base(path))
}
