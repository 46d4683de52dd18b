//go:build !js

package viewer_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/retick/retick/internal/viewer/browsertest"
	"github.com/retick/retick/models/fish"
	"github.com/retick/retick/models/traders"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
	"github.com/retick/retick/timeline"
)

var images = flag.String("images", "", "write the screenshots of the docs into this folder")

type scene struct {
	name     string
	model    sim.Model
	config   string
	steps    int64
	inputs   map[int64][]sim.Input
	branch   string // starts at forkStep with forkSet
	forkStep int64
	forkSet  sim.Input
	fragment string
}

const flock = "controller=flocking dt=0.2 init_speed=2 boundary=reflect fault_prob=0.0002 comm_latency_steps=15 "

var scenes = []scene{
	{
		name: "swarm", model: swarm.Model, config: flock + "num_agents=500 bound=60 comm_range=19 comm_loss_prob=0.1", steps: 200,
		branch: "jammed", forkStep: 60, forkSet: sim.Set("comm_loss_prob", "0.9"), fragment: "step=130&branch=main&agent=158",
	},
	{
		name: "compare", model: swarm.Model, config: flock + "num_agents=400 dims=2 bound=110 comm_range=13 comm_loss_prob=0.1", steps: 200,
		branch: "jammed", forkStep: 40, forkSet: sim.Set("comm_loss_prob", "0.9"), fragment: "step=150&branch=jammed&compare=main",
	},
	{
		name: "fish", model: fish.Model, config: "width=520 height=400 fish=900 predators=7 cluster_radius=30 cluster_chance=0.3", steps: 400,
		inputs: map[int64][]sim.Input{
			90: {{Kind: "predator", Args: []float64{130, 100}}}, 200: {{Kind: "food", Args: []float64{60, 60}}},
		},
		fragment: "step=280&agent=5",
	},
	{name: "traders", model: traders.Model, steps: 2000, fragment: "step=1400&agent=70"},
}

func (s scene) timeline(t *testing.T) *timeline.Timeline {
	t.Helper()
	values := map[string]string{}
	for pair := range strings.FieldsSeq(s.config) {
		key, value, _ := strings.Cut(pair, "=")
		values[key] = value
	}
	tl := run(t, s.model, values, s.steps, s.inputs)
	if s.branch != "" {
		forkAt(t, tl, s.forkStep, s.branch, s.forkSet)
		if err := tl.Seek(t.Context(), s.steps, nil); err != nil {
			t.Fatal(err)
		}
	}
	return tl
}

// TestNothingSpillsOutOfTheWindow also makes the screenshots of the docs:
//
//	go test ./internal/viewer -run Spills -images ../../docs/images
func TestNothingSpillsOutOfTheWindow(t *testing.T) {
	browsertest.Require(t)
	for _, s := range scenes {
		t.Run(s.name, func(t *testing.T) {
			url := serve(t, s.timeline(t)) + "#" + s.fragment
			p := browsertest.New(t)
			if *images == "" {
				p.Prepare(browsertest.WithoutWebGL)
			}
			p.Go(url)
			p.Wait(`document.body.dataset.settled === "true" && document.querySelector(".plot path")`)
			for suffix, size := range map[string][2]int64{"": {1280, 800}, "-narrow": {400, 780}} {
				p.Resize(size[0], size[1])
				want(t, "what spills"+suffix, p.Eval(`[...document.querySelectorAll("#bar *, #transport *, #stage > *, #banners *, aside")]
					.filter((e) => ((r) => r.left < 0 || r.right > innerWidth || r.bottom > innerHeight)(e.getBoundingClientRect()))
					.map((e) => e.id || e.tagName)`), "")
				want(t, "what is cut"+suffix, p.Eval(`[...document.querySelectorAll("#hash, #branches span, .label, #difference span, .scroll")]
					.filter((e) => e.id === "hash" && !e.checkVisibility() || e.scrollWidth > e.clientWidth + 1 && e.clientWidth)
					.map((e) => e.textContent.slice(0, 30))`), "")
				if *images != "" {
					saveImage(t, p, size, "viewer-"+s.name+suffix+".png")
				}
			}
		})
	}
}

func saveImage(t *testing.T, p *browsertest.Page, size [2]int64, name string) {
	t.Helper()
	p.Do(chromedp.EmulateViewport(size[0], size[1], chromedp.EmulateScale(1.25)), chromedp.Sleep(3*time.Second))
	if err := os.WriteFile(filepath.Join(*images, name), p.Screenshot(), 0o644); err != nil {
		t.Fatal(err)
	}
}
