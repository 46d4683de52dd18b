//go:build !js

// The page must never run or show another experiment than it says.

package viewer_test

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/retick/retick/internal/viewer/browsertest"
	"github.com/retick/retick/internal/viewer/testdata/walkers"
	"github.com/retick/retick/models/life"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
	"github.com/retick/retick/timeline"
)

// onServer returns a field of the status that the server gives of the page's simulation.
func onServer(p *browsertest.Page, field string) string {
	return p.Eval(`fetch("v1/simulations/" + new URLSearchParams(location.search).get("sim")).then((r) => r.json()).then((s) => s.` + field + `)`)
}

func valueOf(p *browsertest.Page, key string) string {
	return p.Eval(`document.getElementsByName(` + strconv.Quote(key) + `)[0].value`)
}

func marks(p *browsertest.Page) string {
	return p.Eval(`[...document.querySelectorAll(".mark")].map((mark) => mark.title)`)
}

func TestPauseStopsWhereTheServerIs(t *testing.T) {
	p := open(t, serve(t, run(t, walkers.Model, map[string]string{"delay_ms": "40"}, 0, nil)))
	for step := int64(0); step < 12; {
		p.Click("#play")
		p.Wait(fmt.Sprint("document.body.dataset.step > ", step))
		step = pause(p)
		want(t, "the server's step", onServer(p, "step"), fmt.Sprint(step))
	}
}

func TestPlayStopsAtTheEndOfAWorld(t *testing.T) {
	brief := map[string]string{"ends": "6"}
	shared := serve(t, run(t, walkers.Model, brief, 0, nil))
	p := open(t, serve(t, run(t, walkers.Model, brief, 0, nil)))
	p.Click("#play")
	p.WaitText("#notice", "came to its end at step 6")
	p.Enter("#step", "2")
	settle(p, "main", 2)
	p.Enter("#step", "50")
	settle(p, "main", 6)
	p.Spot("#ended", 0, 0)
	want(t, "the server's step", onServer(p, "step"), "6")

	p.Go(shared + "&mode=thin")
	settle(p, "main", 0)
	p.Click("#play")
	p.WaitText("#notice", "came to its end at step 6")
	settle(p, "main", 6)
}

func TestANewRunHasTheKeysThatTheFormShows(t *testing.T) {
	flock := map[string]string{"num_agents": "20", "controller": "flocking", "comm_range": "80", "comm_latency_ms": "200", "dt": "0.1"}
	lifeURL := serve(t, run(t, life.Model, map[string]string{"width": "9", "height": "9", "rule": "B36/S23"}, 1, nil))
	p := open(t, serve(t, run(t, swarm.Model, flock, 1, nil)))
	p.Click("#tabs [value=parameters]")
	p.Click("#fixed > summary")
	p.Click("#restart-button")
	settle(p, "main", 0)
	p.Enter("#step", "9")
	settle(p, "main", 9)
	want(t, "the hash", p.Text("#hash"), fmt.Sprintf("%016x", run(t, swarm.Model, flock, 9, nil).Hash()))

	p.Go(lifeURL)
	settle(p, "main", 1)
	p.Click("#tabs [value=parameters]")
	p.Enter("[name=width]", "7")
	settle(p, "main", 0)
	want(t, "the keys", valueOf(p, "rule")+" "+valueOf(p, "width"), "B36/S23 7")
}

func TestKeysThatDoNothingAreHidden(t *testing.T) {
	p := open(t, serve(t, run(t, walkers.Model, nil, 0, nil)))
	p.Click("#tabs [value=parameters]")
	const wallShown = `document.querySelector(".keys [name=wall]").checkVisibility()`
	p.WaitText("#idle", "Show 1 more that does nothing")
	want(t, "the group", p.Text(".keys summary"), "scenery")
	want(t, "the wall's key is shown", p.Eval(wallShown), "false")
	p.Click("[name=scenery]")
	p.Wait(wallShown)
}

// timeKeysChangeNothing is also a part of the test of Firefox.
func timeKeysChangeNothing(t *testing.T, p *browsertest.Page) {
	p.Click("#tabs [value=parameters]")
	p.ClickAt(p.Spot("[type=range]", 0.99, 0.5))
	settle(p, "main", 11)
	p.Press(kb.ArrowLeft)
	settle(p, "main", 10)
	p.Press(kb.Home)
	settle(p, "main", 0)
	p.Press(kb.End)
	settle(p, "main", 11)

	p.Click("[name=speed]")
	p.Press("4" + kb.Escape + kb.ArrowRight)
	settle(p, "main", 12)
	want(t, "the key after Esc", valueOf(p, "speed"), "5")

	p.Enter("[name=speed]", "2")
	settle(p, "main", 13)
	p.Press(" ")
	p.Wait("document.body.dataset.step > 14")
	pause(p)
	want(t, "what was logged", marks(p), "Step 10: speed = 5,Step 12: speed = 2")
	wantHash(t, p, map[int64][]sim.Input{10: {sim.Set("speed", "5")}, 12: {sim.Set("speed", "2")}})
}

func TestTimeKeysChangeNoKeyOfTheModel(t *testing.T) {
	timeKeysChangeNothing(t, open(t, serve(t, run(t, walkers.Model, nil, 10, nil))))
}

func TestCompareKeepsStepsApartAndFindsTheFirstEffect(t *testing.T) {
	tl := run(t, walkers.Model, nil, 30, nil)
	forkAt(t, tl, 10, "named", sim.Set("label", "b"))
	if err := tl.Step(sim.Set("speed", "2")); err != nil {
		t.Fatal(err)
	}
	p := open(t, serve(t, tl)+"#step=11&branch=main&compare=named")
	p.WaitText("#difference", "First difference: step 11")
	p.WaitText("#difference", "First effect: step 12walkers.position.x of agent 0: 12 | 13")
	const ringed = `document.querySelector(".differing").checkVisibility()`
	want(t, "a ring before any agent differs", p.Eval(ringed), "false")
	p.Click("#difference p + p button")
	settle(p, "main", 12)
	want(t, "a ring at the first effect", p.Eval(ringed), "true")
	want(t, "x on both branches", p.Text("figcaption"), "x"+"12"+"13")

	p.Press(kb.End)
	settle(p, "main", 30)
	p.WaitText("#metrics-hint", "named is at step 12")
	want(t, "x where one branch has not come", p.Text("figcaption"), "x"+"30"+"–")

	p.Enter("#step", "soon")
	for _, width := range []int64{400, 1280} {
		p.Resize(width, 780)
		want(t, "labels under the notice", p.Eval(`[...document.querySelectorAll(".label")].filter((label) => {
			const [a, b] = [label, document.querySelector("#notice")].map((e) => e.getBoundingClientRect());
			return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
		}).length`), "0")
	}
}

func TestABranchReplaysAProgramsActionsOnlyWhenAskedTo(t *testing.T) {
	pushes := map[int64][]sim.Input{3: {{Kind: "actions", Args: []float64{1, 0, 0}}}}
	config := map[string]string{"num_agents": "1", "fault_prob": "0"}
	tl, err := timeline.New(swarm.Model, sim.Config{Values: config}, timeline.Options{GuardActions: true})
	for err == nil && tl.Current() < 6 {
		err = tl.Step(pushes[tl.Current()]...)
	}
	if err != nil {
		t.Fatal(err)
	}
	p := open(t, serve(t, tl)+"#step=0")
	p.Allow("status of 4")
	settle(p, "main", 0)
	p.Click("#tabs [value=parameters]")
	p.Enter("[name=fault_prob]", "1e-9")
	settle(p, "branch-1", 1)
	p.Enter("#step", "6")
	p.WaitText("#notice", "a program steered these agents")
	settle(p, "branch-1", 3)
	p.Click("#offer")
	settle(p, "branch-2", 4)
	pushes[0] = []sim.Input{sim.Set("fault_prob", "1e-9")}
	want(t, "the hash", p.Text("#hash"), fmt.Sprintf("%016x", run(t, swarm.Model, config, 4, pushes).Hash()))
}

func TestAPausedUserDrawsABlinker(t *testing.T) {
	p := open(t, serve(t, run(t, life.Model, map[string]string{"width": "10", "height": "10", "density": "0"}, 0, nil)))
	p.WaitText("#agent-hint", "No agents are drawn")
	p.Click("#palette [name=toggle]")
	x, y := p.Spot(".pane", 0.5, 0.5)
	_, top := p.Spot(".pane", 0, 0)
	cell := (y - top - 14) / 5
	for _, column := range []float64{-1.5, -0.5, 0.5, 3.5} {
		p.ClickAt(x+column*cell, y-cell/2)
	}
	p.Press(kb.Backspace)
	p.WaitText("#waiting", "3 inputs wait")
	picture := screen(t, p)
	for column, marked := range map[float64]bool{0.5: true, 3.5: false} {
		if red, _, _, _ := picture.At(int(x+column*cell), int(y-cell/2)).RGBA(); red > 0x6000 != marked {
			t.Errorf("the cell %v from the middle has %#x of red", column, red)
		}
	}
	want(t, "the server's step", onServer(p, "step"), "0")
	p.Click("#play")
	p.Wait("document.body.dataset.step > 3")
	pause(p)
	want(t, "the population", p.Text("figcaption span + span"), "3")
}

func TestTheTimelinePagePlaysAndPausesTheSharedWorld(t *testing.T) {
	url := serve(t, run(t, walkers.Model, nil, 0, nil))
	live, page := open(t, url+"&mode=thin"), open(t, url)
	const playing = `document.querySelector("#play").ariaLabel === "Pause"`
	live.WaitText("#agent-hint", "Thin mode gets only a picture")

	live.Click("#palette [name=clear]")
	live.WaitText("#waiting", "1 input waits for the world to go on")
	page.WaitText("#waiting", "1 input waits")

	page.Click("#play")
	live.Wait(playing + ` && document.body.dataset.step > 3 && !document.querySelector("#waiting").checkVisibility()`)
	page.Wait(playing + ` && document.body.dataset.step > 3`)
	page.Press(kb.Home)
	page.WaitText("#badge", "the shared world is running")
	page.Press(kb.End)
	page.Wait(playing)
	page.Click("#play")
	live.Wait("!(" + playing + ")")
	step, _ := strconv.ParseInt(onServer(page, "step"), 10, 64)
	settle(page, "main", step)
	settle(live, "main", step)
	want(t, "the pace", onServer(page, "steps_per_second"), "0")
}

func TestTheCameraFollowsAnAgent(t *testing.T) {
	p := open(t, serve(t, run(t, walkers.Model, nil, 90, nil))+"#step=5&agent=2")
	p.Click("#track")
	for _, step := range []int64{6, 80} {
		p.Enter("#step", fmt.Sprint(step))
		settle(p, "main", step)
		x, _ := p.Spot(".ring:not(.differing)", 0.5, 0.5)
		if middle, _ := p.Spot(".pane", 0.5, 0.5); math.Abs(x-middle) > 1 {
			t.Errorf("at step %d the agent is at x = %v, and the middle at %v", step, x, middle)
		}
	}
}

func TestTheMainPathInFirefox(t *testing.T) {
	url := serve(t, run(t, walkers.Model, nil, 10, nil))
	p := browsertest.Firefox(t)
	p.Go(url)
	settle(p, "main", 10)
	timeKeysChangeNothing(t, p)

	p.Enter("#step", "5")
	settle(p, "main", 5)
	p.ClickAt(inWorld(p, 5, 30))
	p.WaitText("#fields", "5,  30")
	p.Click("#palette [name=add]")
	p.ClickAt(inWorld(p, 75, 40))
	p.Click("#apply")
	settle(p, "branch-1", 6)
	p.Click("#offer")
	p.WaitText("#difference", "agent 3 exists only in branch-1")

	p.Go(url + "&mode=thin")
	p.WaitText("#badge", "thin")
	p.Click("#play")
	p.Wait("document.body.dataset.step > 25")
}
