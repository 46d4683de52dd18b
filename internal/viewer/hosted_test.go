//go:build !js

package viewer_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/retick/retick/internal/builtin"
	"github.com/retick/retick/internal/viewer/browsertest"
	"github.com/retick/retick/internal/viewer/testdata/walkers"
	"github.com/retick/retick/swarm"
)

func TestEveryModelStartsFromTheLobbyAndSteps(t *testing.T) {
	lobby, _, _ := strings.Cut(serve(t, run(t, walkers.Model, nil, 0, nil)), "?")
	p := browsertest.New(t)
	p.Prepare(browsertest.WithoutWebGL) // Compiling shaders in software would take most of the time.
	for _, model := range builtin.Models() {
		name := model.Describe().Name
		p.Go(lobby)
		p.WaitText("#models", walkers.Markup)
		p.Click("#models [name=" + name + "]")
		p.WaitText("#model", name)
		settle(p, "main", 0)
		p.Press(kb.ArrowRight + "n")
		settle(p, "main", 1)
		want(t, name+"'s picture is missing", p.Eval(`document.querySelector(".empty").checkVisibility()`), "false")
		want(t, name+"'s notice", p.Text("#notice"), "")
	}
}

func TestThePageFollowsWhatAProgramDoesOverHTTP(t *testing.T) {
	p := open(t, serve(t, run(t, walkers.Model, nil, 5, nil)))
	request := func(route, body string) string {
		return `fetch("v1/simulations/" + new URLSearchParams(location.search).get("sim") + "/` + route + `", {method: "POST", body: ` + body + `})`
	}
	post := func(route, body string) {
		t.Helper()
		want(t, route, p.Eval(request(route, body)+`.then(async (r) => { window.answer = await r.blob(); return r.status; })`), "200")
	}
	post("checkpoint", "null")
	p.Eval("window.checkpoint = window.answer")
	post("play", `new Blob(['{"steps_per_second": 200}'], {type: "application/json"})`)
	p.Wait(`document.body.dataset.step > 20 && document.querySelector("#play").ariaLabel === "Pause"`)
	p.Press("2")
	p.Wait(`document.querySelector(".mark")`)
	want(t, "the branches after an input to a running world", p.Text("#branches"), "main")
	post("play", `new Blob(['{"steps_per_second": 0}'], {type: "application/json"})`)
	p.Allow("status of 4") // A question about the old timeline may be on its way.
	// A restore reloads the page, perhaps before the answer comes.
	p.Eval("void " + request("restore", "window.checkpoint"))
	settle(p, "main", 5)
	want(t, "the marks", p.Eval(`document.querySelectorAll(".mark").length`), "0")
}

func TestASwarmOf100000(t *testing.T) {
	browsertest.Require(t)
	values := map[string]string{"num_agents": "100000", "bound": "500", "comm_range": "20", "controller": "flocking"}
	p := browsertest.Open(t, serve(t, run(t, swarm.Model, values, 2, nil)))
	x, y := p.Spot(".pane", 0.5, 0.5)
	picture, lit := screen(t, p), 0
	for i := range 400 {
		if _, _, blue, _ := picture.At(int(x)+i%20, int(y)+i/20).RGBA(); blue > 0x7000 {
			lit++
		}
	}
	if lit < 100 {
		t.Errorf("only %d of 400 pixels in the middle show an agent", lit)
	}
	p.ClickAt(x, y)
	p.WaitText("#fields", "position")
	p.WaitText("#legend", "believed")
	p.Press(kb.ArrowLeft)
	settle(p, "main", 1)
	p.Press(kb.End + " ")
	p.Wait("document.body.dataset.step > 3")
	pause(p)
	want(t, "the first metric", p.Text("figcaption span + span"), "100,000")
}
