package wasm_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/retick/retick/internal/project/scaffold"
	"github.com/retick/retick/internal/viewer/browsertest"
	"github.com/retick/retick/internal/wasm"
)

// maxEngineBytes catches the server or Parquet slipping into the engine. Each built-in grid model adds to it.
const maxEngineBytes = 3_600_000

// program is a built main, which runs in a folder of its own.
type program struct {
	t         *testing.T
	path, dir string
	env       []string
}

func buildProgram(t *testing.T, source string, flags ...string) program {
	browsertest.Require(t)
	p := program{t: t, path: filepath.Join(t.TempDir(), "program"), dir: t.TempDir()}
	args := append([]string{"build", "-C", source, "-o", p.path}, flags...)
	if out, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return p
}

func (p program) try(args ...string) (string, error) {
	cmd := exec.CommandContext(p.t.Context(), p.path, args...)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), p.env...)
	out, err := cmd.Output()
	if failure, ok := err.(*exec.ExitError); ok { //nolint:errorlint // Output wraps nothing.
		out = failure.Stderr
	}
	return string(out), err
}

func (p program) run(args ...string) string {
	p.t.Helper()
	out, err := p.try(args...)
	if err != nil {
		p.t.Fatalf("%v: %v\n%s", args, err, out)
	}
	return out
}

func (p program) status(args ...string) (s status) {
	p.t.Helper()
	if err := json.Unmarshal([]byte(p.run(append(args, "--json")...)), &s); err != nil {
		p.t.Fatal(err)
	}
	return s
}

// publish makes a site two folders down, and returns its URL on a plain file server.
func (p program) publish(args ...string) string {
	root := p.t.TempDir()
	p.run(append([]string{"site", "--out", filepath.Join(root, "my sketches", "one")}, args...)...)
	info, err := os.Stat(filepath.Join(root, "my sketches", "one", "engine", wasm.WasmFile))
	if err != nil {
		p.t.Fatal(err)
	}
	if p.t.Logf("the engine takes %d bytes", info.Size()); info.Size() > maxEngineBytes {
		p.t.Errorf("that is over %d", maxEngineBytes)
	}
	files := httptest.NewServer(http.FileServer(http.Dir(root)))
	p.t.Cleanup(files.Close)
	return files.URL + "/my%20sketches/one/"
}

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func pause(page *browsertest.Page) {
	page.Click("#play")
	page.Wait(`document.body.dataset.settled === "true"`)
}

// exercise plays, rewinds and clicks in a model's site, and compares each hash with the native one.
func exercise(p program, model ...string) *browsertest.Page {
	page := open(p.t, p.publish(model...))
	native := func(step int64) string {
		return p.status(append([]string{"run", "--steps", fmt.Sprint(step)}, model...)...).Hash
	}
	page.Click("#play")
	page.Wait("document.body.dataset.step > 20")
	pause(page)
	if step, hash := page.Shown(); hash != native(step) {
		p.t.Errorf("after playing, step %d has the hash %s, and natively %s", step, hash, native(step))
	}
	page.Enter("#step", "11")
	awaitState(page, 11, native(11))
	page.Click("#back")
	awaitState(page, 10, native(10))

	page.Click("#palette button[name]")
	page.ClickAt(page.Spot(".pane", 0.45, 0.55))
	page.Click("#apply")
	page.Wait(`document.body.dataset.branch !== "main"`)
	page.Press(kb.ArrowRight)
	page.Wait(`document.body.dataset.step === "12"`)
	_, hash := page.Shown()
	page.Click("#save")
	saved := page.Download(model[0] + ".retick")
	p.run("verify", saved)
	if shown := p.status("show", saved+"@"+page.Eval("document.body.dataset.branch")); shown.Hash != hash || hash == native(12) {
		p.t.Errorf("after a click the page has %s and its recording %s; without the click it is %s", hash, shown.Hash, native(12))
	}
	return page
}

func TestSiteOfABuiltInModelOrARecording(t *testing.T) {
	p := buildProgram(t, "../../cmd/retick")
	swarm := p.status("run", "swarm", "--set", "num_agents=50", "--steps", "30", "--record", "swarm.retick")
	fork := p.status("fork", "swarm.retick", "--step", "10", "--name", "lossy", "--set", "seed=5", "--steps", "5")
	scene := []string{
		"swarm", "--set", "dims=2", "--set", "bound=200", "--set", "comm_channel=shared", "--set", "comm_range=120",
		"--set", "kinds=" + absolute(t, "../viewer/testdata/kinds.csv"), "--set", "obstacles=" + absolute(t, "../../examples/relay/town.csv"),
	}
	// These servers must outlive the window, so they come first.
	lossySite, sceneSite := p.publish("swarm.retick@lossy"), p.publish(scene...)
	page := exercise(p, "fish", "--set", "width=120", "--set", "height=120", "--set", "fish=60")

	// A reload keeps the click, and so does the address in another window. Without the click it says so.
	step, hash := page.Shown()
	page.Press("c")
	page.Wait(`/compare=main.*input=10:.*hash=` + hash + `/.test(location.hash)`)
	address := page.Eval("location.href")
	page.Reload()
	awaitState(page, step, hash)
	page.WaitText("#difference", "First difference: step 11")
	other := open(t, address)
	awaitState(other, step, hash)
	other.Go("about:blank")
	other.Go(regexp.MustCompile(`&input=[^&]*`).ReplaceAllString(strings.Replace(address, "#", "?again#", 1), ""))
	other.WaitText("#notice", "inputs of branch-1 are gone")

	page.Click("#tabs [value=parameters]")
	page.Eval(`document.getElementById("fixed").open = true`)
	page.Enter("#fixed-keys [name=fish]", "7")
	awaitState(page, 0, p.status("run", "fish", "--set", "width=120", "--set", "height=120", "--set", "fish=7", "--steps", "0").Hash)

	page.Choose(filepath.Join(p.dir, "swarm.retick"))
	page.Wait(`location.search.includes("opened") && document.body.dataset.settled === "true"`)
	page.WaitText("#model", "swarm")
	page.Click("#last")
	awaitState(page, swarm.Step, swarm.Hash)

	page.Go(lossySite)
	page.Wait(`document.body.dataset.branch === "lossy"`)
	page.Click("#last")
	awaitState(page, fork.Step, fork.Hash)

	// A scene's tables go with it, also into a new run.
	page.Go(sceneSite)
	page.WaitText("#legend", "jammer's reach")
	page.Click("#tabs [value=parameters]")
	page.Enter("#filter", "bound")
	page.Drawn()
	page.Enter("[name=bound]", "250")
	awaitState(page, 0, p.status(append(append([]string{"run"}, scene...), "--set", "bound=250", "--steps", "0")...).Hash)

	// Without Go, and with nothing cached, the command says what it needs.
	p.env = []string{"PATH=", "XDG_CACHE_HOME=" + t.TempDir(), "HOME=" + t.TempDir()}
	if out, err := p.try("site", "fish", "--out", "none"); err == nil || !strings.Contains(out, "needs Go") {
		t.Errorf("got %v: %s", err, out)
	}
}

func TestSiteOfANewProject(t *testing.T) {
	browsertest.Require(t)
	source := filepath.Join(t.TempDir(), "sketch")
	name, err := scaffold.Create(source, "grid")
	if err != nil {
		t.Fatal(err)
	}
	// Under GOFLAGS=-trimpath too, main must know its folder. This rewrite replaces Go's, and matches no file.
	p := buildProgram(t, source, "-gcflags=-trimpath="+filepath.Join(source, "nothing"))
	// Retick's cache is the test's own, and Go's stays the user's.
	goCache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	p.env = []string{"XDG_CACHE_HOME=" + t.TempDir(), "GOCACHE=" + strings.TrimSpace(string(goCache))}

	touch := func(when time.Time) {
		if err := os.Chtimes(filepath.Join(source, "main.go"), when, when); err != nil {
			t.Fatal(err)
		}
	}
	touch(time.Now().Add(time.Hour))
	if out, err := p.try("site", name, "--out", "stale"); err == nil || !strings.Contains(out, "main.go has changed") {
		t.Errorf("with a source newer than the program: %v: %s", err, out)
	}
	touch(time.Now().Add(-time.Hour))
	exercise(p, name)

	if err := os.RemoveAll(source); err != nil {
		t.Fatal(err)
	}
	p.run("site", name, "--out", "cached")
}
