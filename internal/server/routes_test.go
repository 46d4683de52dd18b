package server

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite testdata/api.txt")

type openAPI struct {
	Paths map[string]map[string]struct {
		Access     string `json:"x-access"`
		Parameters []struct{ Name, In string }
		Responses  map[string]any
	}
	Components struct {
		Schemas map[string]struct{ Properties map[string]any }
	}
}

// accessByRoute returns who may call each route, as the server's own document has it.
func accessByRoute(c caller) map[string]string {
	routes := map[string]string{}
	for path, methods := range parse[openAPI](c.get("/openapi.json")).Paths {
		for method, op := range methods {
			routes[strings.ToUpper(method)+" "+path] = op.Access
		}
	}
	return routes
}

// Routes and fields are promises, so a change to them must show in a diff.
func TestTheAPIIsPinned(t *testing.T) {
	api := parse[openAPI](start(t, Options{}).get("/openapi.json"))
	var lines []string
	for path, methods := range api.Paths {
		for method, op := range methods {
			line := fmt.Sprintf("%s %s by %s gives %s", path, strings.ToUpper(method), op.Access, slices.Min(slices.Collect(maps.Keys(op.Responses))))
			for _, p := range op.Parameters {
				if p.In == "query" {
					line += " ?" + p.Name
				}
			}
			lines = append(lines, line)
		}
	}
	for name, schema := range api.Components.Schemas {
		lines = append(lines, strings.Join(append([]string{name + ":"}, slices.Sorted(maps.Keys(schema.Properties))...), " "))
	}
	slices.Sort(lines)
	const golden = "testdata/api.txt"
	got := strings.Join(lines, "\n") + "\n"
	if *update {
		if err := os.WriteFile(golden, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if want, _ := os.ReadFile(golden); got != string(want) {
		t.Errorf("the API differs from %s; if that is meant, run this test with -update. It is now:\n%s", golden, got)
	}
}

func TestTheManualHasEveryRoute(t *testing.T) {
	manual, err := os.ReadFile("../../docs/service.md")
	if err != nil {
		t.Fatal(err)
	}
	for route := range accessByRoute(start(t, Options{}).caller) {
		if short := strings.Replace(route, "/v1/simulations/{id}/", "…/", 1); !bytes.Contains(manual, []byte("`"+short+"`")) {
			t.Errorf("docs/service.md lacks `%s`", short)
		}
	}
}

// contentsOf returns every file and folder under dir, with its bytes.
func contentsOf(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		contents, _ := os.ReadFile(path) // A folder has none.
		files[path] = string(contents)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestEveryRouteKeepsOthersOut(t *testing.T) {
	data := t.TempDir()
	r, ada, bo := startShared(t, Options{Data: data})
	path, sibling := ada.create(""), ada.create("")
	before := ada.post(path+"/step", `{"steps": 3}`).ok()
	ada.post(path+"/export", `{"name": "private"}`).ok()
	checkpoint := ada.post(sibling+"/checkpoint", "").ok()
	link := func(path, role string) shareLink {
		return parse[shareLink](ada.post(path+"/share", `{"role": "`+role+`"}`))
	}
	watch, steer, elsewhere := link(path, "watch"), link(path, "steer"), link(sibling, "steer")
	files := contentsOf(t, data)

	// These bodies work for the owner, so that only the caller can be the reason for a refusal.
	bodies := map[string]string{
		"play": `{"steps_per_second": 5}`, "seek": `{"step": 1}`, "restore": checkpoint, "export": `{"name": "stolen"}`,
		"inputs": `{"inputs": [{"kind": "set", "key": "drift", "value": "9"}]}`,
	}
	id := strings.TrimPrefix(path, simulationPath(""))
	fill := strings.NewReplacer("{id}", id, "{name}", "private", "{share}", watch.ID, "{op}", "status")
	routes := accessByRoute(ada)
	for route, access := range routes {
		request, body := fill.Replace(route), bodies[route[strings.LastIndex(route, "/")+1:]]
		if access == "anyone" {
			if strings.Contains(route, "/v1/") {
				t.Errorf("%s is open to anyone", route)
			}
			continue
		}
		r.do(request, body).refused(401, "needs a token")
		r.as("retick_wrong").do(request, body).refused(401, "wrong")
		if access == "tenant" || access == "admin" {
			r.as(steer.Token).do(request, body).refused(403, "only its own simulation")
		} else {
			bo.do(request, body).refused(404, "no simulation")
			r.as(elsewhere.Token).do(request, body).refused(404, "no simulation")
			bo.sending("Cookie", shareCookie+"="+steer.Token).do(request, body).refused(404, "no simulation")
		}
		switch {
		case access == "admin":
			bo.do(request, body).refused(403, "admin")
		case access == "owner":
			r.as(steer.Token).do(request, body).refused(403, `"owner"`)
			fallthrough
		case access == "steer":
			r.as(watch.Token).do(request, body).refused(403, `only "watch"`)
			r.sending("Cookie", shareCookie+"="+watch.Token).do(request, body).refused(403, `only "watch"`)
		case access == "watch": // Whatever a watcher may call must change nothing.
			if got := r.as(watch.Token).do(request, body); got.code == 401 || got.code == 403 || bytes.Contains(got.body, []byte("no simulation")) {
				t.Errorf("%s: a watcher got %d", route, got.code)
			}
		case strings.Contains(route, "{name}"):
			bo.do(request, body).refused(404, "no run")
		case strings.HasPrefix(route, "GET"):
			if got := bo.do(request, body).ok(); strings.Contains(got, id) || strings.Contains(got, "private") {
				t.Errorf("%s shows another tenant's things: %s", route, got)
			}
		}
	}
	for _, op := range []string{"advance", "input", "unheard-of"} {
		r.as(watch.Token).post(path+"/view/"+op, `{"branch": "main", "step": 5}`).refused(403, `only "watch"`)
	}
	if len(routes) < 30 {
		t.Errorf("only %d routes were walked", len(routes))
	}
	equal(t, "the simulation afterwards", ada.get(path).ok(), before)
	if !maps.Equal(contentsOf(t, data), files) {
		t.Error("the data folder changed")
	}
	equal(t, "a step by the steer link", r.as(steer.Token).post(path+"/step", "").status().Step, 4)
}

func TestNoRequestNamesAFile(t *testing.T) {
	top := t.TempDir()
	data := filepath.Join(top, "data")
	_, ada, bo := startShared(t, Options{Data: data})
	ada.post(ada.create("")+"/export", `{"name": "private"}`).ok()
	path := bo.create("")
	outside := filepath.Join(top, "starts.csv")
	link := filepath.Join(data, "tenants", "bo", "link.parts")
	if os.WriteFile(outside, []byte("x\n7\n"), 0o600) != nil || os.Symlink("../ada/private.parts", link) != nil {
		t.Fatal("cannot set up the files")
	}
	files := contentsOf(t, top)
	quote := func(text string) []byte {
		quoted, _ := json.Marshal(text)
		return quoted
	}

	fileKeys := 0
	for _, model := range testModels() {
		create := func(key string) reply {
			return bo.post("/v1/simulations", fmt.Sprintf(`{"model": %q, "config": {%q: %s}}`, model.Describe().Name, key, quote(outside)))
		}
		create("output_path").refused(422, "output_ keys")
		create(" Output-Path").refused(422, "output_")
		for _, p := range model.Describe().Params {
			if strings.HasSuffix(string(p.Type), "_file") {
				create(p.Key).refused(422, "no file of that name was sent")
				fileKeys++
			}
		}
	}
	if fileKeys < 2 {
		t.Errorf("only %d keys name files", fileKeys)
	}
	bo.post(path+"/inputs", fmt.Sprintf(`{"inputs": [{"kind": "set", "key": "starts", "value": %s}]}`, quote(outside))).refused(422, "cannot change")
	for _, name := range []string{"../ada/private", `..\ada\private`, "../../x", top + "/x", "a/b", ".hidden", "a\x00b", "a\r\nb", strings.Repeat("x", 300)} {
		bo.post(path+"/export", fmt.Sprintf(`{"name": %s, "force": true}`, quote(name))).refused(422, "cannot name a run")
		bo.get("/v1/runs/"+url.PathEscape(name)+"/frames").refused(422, "cannot name a run")
		bo.do("DELETE /v1/runs/"+url.PathEscape(name), "").refused(422, "cannot name a run")
		bo.get(simulationPath(url.PathEscape(name))+"/recording").refused(404, "no simulation")
	}
	bo.get("/v1/runs/link/frames").refused(404, "no run")
	bo.get("/"+url.PathEscape("../../go.mod")).refused(404, "no route")
	if !maps.Equal(contentsOf(t, top), files) {
		t.Error("the files changed")
	}

	for _, sent := range []string{`"files": {%s: "x\n42\n"}`, `"files_base64": {%s: "eAo0Mgo="}`} {
		body := fmt.Sprintf(`{"model": "walk", "config": {"starts": %s}, `+sent+`}`, quote(outside), quote(outside))
		equal(t, "x from a file sent along", bo.post("/v1/simulations", body).status().Metrics["x0"], 42)
	}
}
