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

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/internal/viewer/browsertest"
	"github.com/retick/retick/models/fish"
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
	keys     string // are pressed once it shows
}

const flock = "controller=flocking dt=0.2 init_speed=2 boundary=reflect fault_prob=0.0002 comm_latency_steps=15 "

var scenes = []scene{
	{
		name: "swarm", model: swarm.Model, config: flock + "num_agents=500 bound=60 comm_range=19 comm_loss_prob=0.3", steps: 200,
		branch: "jammed", forkStep: 60, forkSet: sim.Set("comm_loss_prob", "0.9"), fragment: "step=130&branch=main&agent=158", keys: "l",
	},
	{
		name: "compare", model: swarm.Model, config: flock + "num_agents=400 dims=2 bound=110 comm_range=13 comm_loss_prob=0.1", steps: 200,
		branch: "jammed", forkStep: 40, forkSet: sim.Set("comm_loss_prob", "0.9"), fragment: "step=150&branch=jammed&compare=main",
	},
	{
		name: "scene", model: swarm.Model, steps: 60, fragment: "step=50&agent=20",
		config: "controller=flocking dt=0.2 init_speed=2 boundary=reflect fault_prob=0 dims=2 bound=200 comm_channel=shared " +
			"comm_range=120 comm_interference_range=600 comm_latency_steps=10 sensor_range=60 sensor_rays=12 ctl_spacing=50 " +
			"kinds=testdata/kinds.csv obstacles=../../examples/relay/town.csv",
	},
	{
		name: "fish", model: fish.Model, config: "width=520 height=400 fish=900 predators=7 cluster_radius=30 cluster_chance=0.3", steps: 400,
		inputs: map[int64][]sim.Input{
			90: {{Kind: "predator", Args: []float64{130, 100}}}, 200: {{Kind: "food", Args: []float64{60, 60}}},
		},
		fragment: "step=280&agent=5",
	},
}

func (s scene) timeline(t *testing.T) *timeline.Timeline {
	t.Helper()
	settings, err := config.ParseSets(strings.Fields(s.config))
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := config.Load(s.model.Describe(), settings, config.FromDisk)
	if err != nil {
		t.Fatal(err)
	}
	tl, err := timeline.New(s.model, loaded.Config, timeline.Options{})
	for err == nil && tl.Current() < s.steps {
		err = tl.Step(s.inputs[tl.Current()]...)
	}
	if err != nil {
		t.Fatal(err)
	}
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
			p.Press(s.keys)
			for suffix, size := range map[string][2]int64{"": {1280, 800}, "-narrow": {400, 780}} {
				p.Resize(size[0], size[1])
				p.Drawn()
				want(t, "what spills"+suffix, p.Eval(`[...document.querySelectorAll("#bar *, #transport *, #stage > *, #banners *, aside")]
					.filter((e) => ((r) => r.left < 0 || r.right > innerWidth || r.bottom > innerHeight)(e.getBoundingClientRect()))
					.map((e) => e.id || e.tagName)`), "")
				want(t, "what is cut"+suffix, p.Eval(`[...document.querySelectorAll("#hash, #branches span, .label, #difference span, .scroll")]
					.filter((e) => e.id === "hash" && !e.checkVisibility() || e.scrollWidth > e.clientWidth + 1 && e.clientWidth)
					.map((e) => e.textContent.slice(0, 30))`), "")
				if name := "viewer-" + s.name + suffix + ".png"; *images != "" && inManual(t, name) {
					saveImage(t, p, size, name)
				}
			}
		})
	}
}

func inManual(t *testing.T, image string) bool {
	t.Helper()
	page, err := os.ReadFile("../../docs/viewer.md")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Contains(string(page), image)
}

func saveImage(t *testing.T, p *browsertest.Page, size [2]int64, name string) {
	t.Helper()
	p.Do(chromedp.EmulateViewport(size[0], size[1], chromedp.EmulateScale(1.25)), chromedp.Sleep(3*time.Second))
	if err := os.WriteFile(filepath.Join(*images, name), p.Screenshot(), 0o644); err != nil {
		t.Fatal(err)
	}
}
