package wasm_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image/png"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/builtin"
	"github.com/retick/retick/internal/server"
	"github.com/retick/retick/internal/viewer/browsertest"
	"github.com/retick/retick/internal/wasm"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// newPage returns a window that draws on the 2D canvas, since WebGL in software would take most of the time.
func newPage(t *testing.T) *browsertest.Page {
	page := browsertest.New(t)
	page.Prepare(browsertest.WithoutWebGL)
	return page
}

func open(t *testing.T, url string) *browsertest.Page {
	page := newPage(t)
	page.Go(url)
	page.Wait("document.body.dataset.step")
	return page
}

// pond is a server with a small fish world, in which food comes only from clicks.
type pond struct {
	*line
	t       *testing.T
	handler http.Handler
	id      string
}

func newPond(t *testing.T, models ...sim.Model) *pond {
	browsertest.Require(t)
	if _, err := wasm.Get(t.Context()); err != nil { // So that no page waits for the compiler.
		t.Fatal(err)
	}
	s, err := server.New(server.Options{Models: append(models, builtin.Models()...), Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	p := &pond{line: newLine(t, s), t: t, handler: s}
	t.Cleanup(func() { s.Close() })
	p.id = p.post("", `{"model": "fish", "config": {"width": 200, "height": 200, "fish": 5, "predators": 0,
		"cluster_chance": 0, "cluster_radius": 6}}`).ID
	return p
}

type status struct {
	ID, Hash string
	Step     int64
	Metrics  struct{ Food float64 }
}

func (p *pond) call(method, path, body string) []byte {
	p.t.Helper()
	request, _ := http.NewRequestWithContext(p.t.Context(), method, p.URL+"/v1/simulations"+path, strings.NewReader(body))
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		p.t.Fatal(err)
	}
	defer answer.Body.Close()
	data, err := io.ReadAll(answer.Body)
	if err != nil || answer.StatusCode >= 300 {
		p.t.Fatalf("%s: %s %v", path, data, err)
	}
	return data
}

func (p *pond) post(path, body string) (s status) {
	p.t.Helper()
	if err := json.Unmarshal(p.call(http.MethodPost, path, body), &s); err != nil {
		p.t.Fatal(err)
	}
	return s
}

func (p *pond) play(stepsPerSecond int) status {
	return p.post("/"+p.id+"/play", fmt.Sprintf(`{"steps_per_second": %d}`, stepsPerSecond))
}

func (p *pond) open(l *line, mode string) *browsertest.Page {
	page := open(p.t, fmt.Sprintf("%s/?sim=%s&mode=%s&name=%[3]s", l.URL, p.id, mode))
	page.Click("#palette [name=food]")
	return page
}

func awaitState(page *browsertest.Page, step int64, hash string) {
	page.Wait(fmt.Sprintf(`document.body.dataset.step === "%d" && document.body.dataset.hash === %q`, step, hash))
}

// awaitFood waits until the screen has food's colour around a pixel.
func awaitFood(t *testing.T, page *browsertest.Page, x, y float64) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !showsFood(t, page, x, y); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s shows no food at %v, %v", page.Eval("location.href"), x, y)
		}
	}
}

func showsFood(t *testing.T, page *browsertest.Page, x, y float64) bool {
	screen, err := png.Decode(bytes.NewReader(page.Screenshot()))
	if err != nil {
		t.Fatal(err)
	}
	for i := range 15 * 15 {
		if r, g, b, _ := screen.At(int(x)-7+i%15, int(y)-7+i/15).RGBA(); r < 0x8000 && g > 0xb000 && b < 0x8000 {
			return true
		}
	}
	return false
}

func TestThreePagesShareAPond(t *testing.T) {
	p := newPond(t)
	modes := []string{"thin", "hybrid", "fat"}
	var lines []*line
	var pages []*browsertest.Page
	for _, mode := range modes {
		lines = append(lines, newLine(t, p.handler))
		pages = append(pages, p.open(lines[len(lines)-1], mode))
	}
	everywhere := func(x, y float64) {
		for _, page := range pages {
			awaitFood(t, page, x, y)
		}
	}
	// While the world is paused, an input shows as waiting in every mode, and no page steps ahead.
	pages[2].Click("#tabs [value=parameters]")
	pages[2].Enter("[name=seed]", "2")
	for _, page := range pages {
		page.WaitText("#waiting", "1 input waits")
		if step, _ := page.Shown(); step != 0 {
			t.Errorf("a page of a paused world shows step %d", step)
		}
	}
	p.play(4)
	for i, page := range pages {
		x, y := page.Spot(".pane", 0.3+0.2*float64(i), 0.35)
		if showsFood(t, page, x, y) {
			t.Fatal("there is food before the click")
		}
		release := lines[i].hold(t)
		if page.ClickAt(x, y); modes[i] == "fat" {
			awaitFood(t, page, x, y)
			if showsFood(t, pages[1], x, y) {
				t.Error("the server heard the fat page's click, so this shows no prediction")
			}
		}
		release()
		everywhere(x, y)
	}

	// Each page clicks again, and loses its connection before the server has heard.
	for i, page := range pages {
		page.Allow("WebSocket")
		x, y := page.Spot(".pane", 0.3+0.2*float64(i), 0.65)
		release := lines[i].hold(t)
		page.ClickAt(x, y)
		lines[i].cut()
		page.WaitText("#badge", "reconnecting")
		release()
		everywhere(x, y)
	}

	end := p.play(0)
	for i, page := range pages {
		if awaitState(page, end.Step, end.Hash); page.Text("#badge") != modes[i] {
			t.Errorf("the %s page ended as %q", modes[i], page.Text("#badge"))
		}
	}
	tl, err := timeline.Load(p.call(http.MethodGet, "/"+p.id+"/recording", ""), builtin.Models(), timeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var senders []string
	for step := range end.Step {
		inputs, _ := tl.Inputs(step)
		for _, in := range inputs {
			senders = append(senders, in.Sender)
		}
	}
	if got, err := fmt.Sprint(senders), tl.Verify(t.Context(), nil); got != "[fat#3 thin#1 hybrid#2 fat#3 thin#1 hybrid#2 fat#3]" || err != nil {
		t.Errorf("the recording has inputs from %s, and verifies with %v", got, err)
	}
}

func TestPageWithoutAnEngineSaysWhyAndDrawsTheServersPixels(t *testing.T) {
	p := newPond(t)
	var unreachable atomic.Bool
	l := newLine(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/engine/") {
			if unreachable.Load() {
				panic(http.ErrAbortHandler)
			}
			http.Error(w, `{"detail": "there is no Go here"}`, http.StatusServiceUnavailable)
			return
		}
		p.handler.ServeHTTP(w, r)
	}))
	page := newPage(t)
	page.Allow("503")
	page.Go(l.URL + "/?mode=fat&sim=" + p.id)
	page.WaitText("#notice", "Switched to thin mode, since there is no Go here")
	page.WaitText("#badge", "thin")
	page.Wait(`document.querySelector("#mode").value === "thin"`)
	page.Allow("net::ERR")
	unreachable.Store(true)
	page.Reload()
	page.WaitText("#notice", "Switched to thin mode, since the engine could not be downloaded.")

	// The page's own decoder follows some differences, and must end on the pixels that Go's does.
	page.Eval(fmt.Sprintf(`import("./shared/thin.js").then(({ThinClient}) => {
		globalThis.thin = new ThinClient("ws://" + location.host + "/v1/simulations/%s/live", "", () => {});
		return thin.frame().then(() => thin.send([{kind: "food", args: [9, 9]}]));
	})`, p.id))
	p.play(30)
	page.Wait(`thin.frame().then(({metrics}) => metrics.some(({name, value}) => name === "food" && value))`)
	end := p.play(0)
	c, err := client.Dial(t.Context(), p.URL+"/?sim="+p.id, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	var digest [32]byte
	if err := c.Watch(t.Context(), func(v client.View) bool {
		digest = sha256.Sum256(v.Image.Pix)
		return v.Step != end.Step
	}); err != nil {
		t.Fatal(err)
	}
	want, _ := json.Marshal(digest)
	page.Wait(fmt.Sprintf(`thin.frame().then(({cells}) => crypto.subtle.digest("SHA-256", cells))
		.then((digest) => JSON.stringify([...new Uint8Array(digest)]) === %q)`, want))
}

// The server's fish is not the engine's, so the page's hashes are wrong however often it heals.
func TestPageWithOtherCodeOffersItsStateAndFallsBack(t *testing.T) {
	var impostor sim.Model
	for _, m := range builtin.Models() {
		if m.Describe().Name == "fish" {
			impostor = doubled{m}
		}
	}
	p := newPond(t, impostor)
	page := p.open(p.line, "hybrid")
	p.post("/"+p.id+"/step", "")
	page.WaitText("#notice", "world went wrong")
	page.Click("#offer")
	offered, err := timeline.Open(page.Download("spoiled.retick"), builtin.Models(), timeline.Options{})
	if err != nil || offered.Current() != 1 {
		t.Fatalf("the offered state does not open at step 1: %v", err)
	}
	defer offered.Close()
	p.play(10)
	page.WaitText("#badge", "thin")
	x, y := page.Spot(".pane", 0.4, 0.4)
	page.ClickAt(x, y)
	awaitFood(t, page, x, y)
}

// doubled is a model whose every step is two.
type doubled struct{ sim.Model }

func (d doubled) New(c sim.Config) (sim.World, error) {
	w, err := d.Model.New(c)
	return doubledWorld{w}, err
}

type doubledWorld struct{ sim.World }

func (w doubledWorld) Step(inputs []sim.Input) error {
	if err := w.World.Step(inputs); err != nil {
		return err
	}
	return w.World.Step(nil)
}
