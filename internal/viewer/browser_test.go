//go:build !js

package viewer_test

import (
	"fmt"
	"image/gif"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/retick/retick/internal/viewer/browsertest"
	"github.com/retick/retick/internal/viewer/testdata/walkers"
	"github.com/retick/retick/sim"
)

// settle waits for the page to stand still at a step of a branch.
func settle(p *browsertest.Page, branch string, step int64) {
	p.Wait(fmt.Sprintf(`((d) => d.settled === "true" && d.branch === %q && d.step === "%d")(document.body.dataset)`, branch, step))
}

// open shows a URL on the 2D canvas, since compiling shaders in software would take most of a test's time.
func open(t *testing.T, url string) *browsertest.Page {
	t.Helper()
	p := browsertest.New(t)
	p.Prepare(browsertest.WithoutWebGL)
	p.Go(url)
	p.Wait("document.body.dataset.step")
	return p
}

// pause stops play with the keyboard, and returns the step at which it stopped.
func pause(p *browsertest.Page) int64 {
	p.Press(" ")
	p.Wait(`document.body.dataset.settled === "true"`)
	step, _ := p.Shown()
	return step
}

// wantHash compares the hash on the screen with that of a run with no viewer.
func wantHash(t *testing.T, p *browsertest.Page, inputs map[int64][]sim.Input) {
	t.Helper()
	step, hash := p.Shown()
	if want := fmt.Sprintf("%016x", run(t, walkers.Model, nil, step, inputs).Hash()); hash != want {
		t.Errorf("step %d shows the hash %s, and a plain run gives %s", step, hash, want)
	}
}

func want(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %q, want %q", what, got, want)
	}
}

// inWorld returns the pixel of a position in the walkers' world, which spans the pane's width.
func inWorld(p *browsertest.Page, x, y float64) (float64, float64) {
	const margin = 14
	left, _ := p.Spot(".pane", 0, 0)
	middleX, middleY := p.Spot(".pane", 0.5, 0.5)
	scale := (middleX - left - margin) / 50
	return middleX + scale*(x-50), middleY - scale*(y-25)
}

func TestMovingInTime(t *testing.T) {
	p := open(t, serve(t, run(t, walkers.Model, nil, 0, nil)))
	p.Click("#play")
	p.Wait("document.body.dataset.step >= 5")
	pause(p)
	wantHash(t, p, nil)

	p.Enter("#step", "1,000")
	settle(p, "main", 1000)
	want(t, "the first metric", p.Text("figcaption span + span"), "1,000")
	p.Click("#reverse")
	p.Wait("document.body.dataset.step <= 995")
	back := pause(p)
	wantHash(t, p, nil)
	p.Press(kb.ArrowLeft + kb.ArrowLeft + kb.ArrowRight)
	settle(p, "main", back-1)

	fromX, y := p.Spot("#scrubber", 0.9, 0.5)
	toX, _ := p.Spot("#scrubber", 0.25, 0.5)
	p.Drag(fromX, y, toX, y)
	settle(p, "main", 250)
	wantHash(t, p, nil)
	// x only grows, by 1 in each step.
	p.Wait(`document.querySelector(".plot .high").textContent === "1"`)
	want(t, "what the chart shows", p.Text(".rate"), "per step")
	p.Click(".rate")
	p.Wait(`document.querySelector(".plot .high").textContent === "1,000"`)
	want(t, "the chart's cursor", p.Eval(`document.querySelector(".plot .cursor").style.left`), "25%")
	p.ClickAt(p.Spot(".plot", 0.5, 0.5))
	settle(p, "main", 500)

	p.Press("g3" + kb.Enter + "r")
	settle(p, "main", 0)
	p.Press(kb.End + "]]")
	settle(p, "main", 1000)
	p.Wait(`location.hash.includes("speed=120")`)
	p.Reload()
	want(t, "the speed after a reload", p.Eval(`document.querySelector("#speed").value`), "120")
	p.Enter("#step", "soon")
	p.WaitText("#notice", "“soon” is not a step")
}

func TestALongSeekShowsItsTargetAndCanBeStopped(t *testing.T) {
	p := open(t, serve(t, run(t, walkers.Model, map[string]string{"delay_ms": "20"}, 0, nil)))
	p.Enter("#step", "1e6")
	p.WaitText("#target", "→ 1,000,000")
	p.Wait("document.body.dataset.step > 0")
	p.Press(kb.Escape)
	p.Wait(`document.body.dataset.settled === "true"`)
	p.WaitText("#target", "of ")
}

func TestForkCompareReloadSaveAndReopen(t *testing.T) {
	p := open(t, serve(t, run(t, walkers.Model, nil, 60, nil))+"#step=20")
	settle(p, "main", 20)
	p.ClickAt(inWorld(p, 20, 30))
	p.WaitText("#fields", "20,  30")
	want(t, "the agent", p.Eval(`document.querySelector("#agent-id").value`), "2")
	p.WaitText("#behaviour", "walk")
	p.WaitText("#agent-panels", "99")

	p.Click("#tabs [value=parameters]")
	p.Enter("[name=speed]", "3")
	settle(p, "branch-1", 21)
	p.Click("#offer")
	p.WaitText("#difference", "First difference: step 21")
	p.WaitText("#difference", "walkers.position.x of agent 0: 23 | 21")
	p.Enter("#step", "30")
	settle(p, "branch-1", 30)
	change := map[int64][]sim.Input{20: {sim.Set("speed", "3")}}
	wantHash(t, p, change)

	const fragment = "#step=30&branch=branch-1&compare=main&agent=2&fork=20&set=20:speed=3"
	p.Wait("location.hash === " + strconv.Quote(fragment))
	p.Reload()
	settle(p, "branch-1", 30)
	p.WaitText("#fields", "50,  3030,  30")
	want(t, "the panes", p.Eval(`[...document.querySelectorAll(".pane .label")].map((e) => e.textContent)`), "branch-1,main")
	want(t, "the key", p.Eval(`document.querySelector("[name=speed]").value`), "3")
	want(t, "the mark", p.Eval(`document.querySelector(".mark").title.split(" (")[0]`), "Step 20: speed = 3")
	p.Wait(`document.querySelectorAll("figure:first-child path").length === 2`)

	p.Click("#gif")
	p.Enter("#gif-from", "28")
	file, err := os.Open(p.Download("walkers.gif"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if animation, err := gif.DecodeAll(file); err != nil || len(animation.Image) != 3 {
		t.Errorf("the GIF of steps 28 to 30: %v, %v", animation, err)
	}

	p.Click("#save")
	first := p.Eval("location.search")
	p.Choose(p.Download("walkers.retick"))
	p.Wait("location.search !== " + strconv.Quote(first) + " && document.body.dataset.step")
	p.Click("#branches .name[title=branch-1]")
	p.Press(kb.End)
	settle(p, "branch-1", 30)
	wantHash(t, p, change)
}

func TestAURLRebuildsItsBranchWhenAskedTo(t *testing.T) {
	url := serve(t, run(t, walkers.Model, nil, 0, nil))
	p := open(t, url+"#step=30&branch=fast&compare=main&fork=20&set=5:speed=2&set=20:speed=3")
	settle(p, "main", 0)
	p.Click("#offer")
	settle(p, "fast", 30)
	wantHash(t, p, map[int64][]sim.Input{5: {sim.Set("speed", "2")}, 20: {sim.Set("speed", "3")}})
	want(t, "x on both branches", p.Text("figcaption"), "x"+"65"+"55")
}

func TestInputsAndRefusals(t *testing.T) {
	p := open(t, serve(t, run(t, walkers.Model, nil, 0, nil)))
	p.Click("#palette [name=add]")
	p.ClickAt(inWorld(p, 75, 40))
	p.Click("#apply")
	settle(p, "main", 1)
	p.Press(kb.Escape + "p")
	p.WaitText("#fields", "75,  40")
	p.Press("2" + kb.ArrowRight)
	p.WaitText("#agent-hint", "There is no agent 3")
	want(t, "the marks", p.Eval(`document.querySelectorAll(".mark").length`), "2")

	p.Allow("status of 4")
	p.Click("#tabs [value=parameters]")
	p.Enter("[name=speed]", "9")
	p.WaitText("#notice", "the most is 5")
	p.Wait(`document.querySelector("[name=speed]").value === "1"`)
	p.Choose("browser_test.go")
	p.Wait(`/^browser_test.go: .*not a .*recording/.test(document.querySelector("#notice").textContent)`)
	settle(p, "main", 2)
}

func TestNamesStayText(t *testing.T) {
	set := sim.Set("label", walkers.Markup)
	set.Sender = walkers.Markup
	tl := run(t, walkers.Model, nil, 2, map[int64][]sim.Input{1: {set}})
	const name = "é=+1" // No branch can have markup for a name, but this one needs care in a URL.
	forkAt(t, tl, 1, name, sim.Set("label", "<i>"))
	p := open(t, serve(t, tl)+"#step=2&agent=0&compare=main&branch=%C3%A9%3D%2B1")
	for _, selector := range []string{"#summary", "#legend", "#charts", "#warnings", "#fields", "#behaviour", "#live-keys", "#difference"} {
		p.WaitText(selector, walkers.Markup)
	}
	p.WaitText("#branches", name)
	p.WaitText(".label", name)
	if title := p.Eval(`document.querySelector(".mark").title`); strings.Count(title, walkers.Markup) != 2 {
		t.Errorf("the mark says %q", title)
	}
	p.Enter("#step", "<b>")
	p.WaitText("#notice", "<b>")
	want(t, "what was injected", p.Eval(`[window.injected, document.querySelectorAll(".injected, b").length]`), ",0")
}
