package epidemic

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/internal/testkit/validation"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/simtest"
)

func runToEnd(t *testing.T, settings string) (w sim.World, steps int) {
	for w = testkit.Start(t, Model, settings, 0); !sim.Done(w); steps++ {
		testkit.Run(t, w, 1)
	}
	return w, steps
}

func TestValidFinalSize(t *testing.T) {
	const nodes = 50000
	for _, c := range []struct {
		degree, spread float64
		steps          int
	}{{8, 0.25, 1}, {5, 0.3, 1}, {6, 0.2, 3}} {
		r, share := c.degree*(1-math.Pow(1-c.spread, float64(c.steps))), 1.0
		for range 200 {
			share = 1 - math.Exp(-r*share)
		}
		w, _ := runToEnd(t, fmt.Sprintf("nodes=%d degree=%v spread=%v ill_steps=%d first_cases=20", nodes, c.degree, c.spread, c.steps))
		what := fmt.Sprintf("`epidemic` on a random graph: the share that falls ill at R = %.3g", r)
		validation.Modelling.Near(t, what, testkit.Metric(t, w, "recovered")/nodes, share, 0.02/(r-0.8))
	}
}

func TestTheIllnessCrossesOneLinkInAStep(t *testing.T) {
	w, steps := runToEnd(t, "nodes=21 graph=small_world degree=2 rewire=0 spread=1 ill_steps=3 first_cases=1")
	if recovered := testkit.Metric(t, w, "recovered"); steps != 13 || recovered != 21 {
		t.Errorf("it ends after %d steps with %v recovered, want 10 + 3 and 21", steps, recovered)
	}
	if health := testkit.Column(t, w, "agents", "health"); health.Label(health.Ints[0]) != "recovered" {
		t.Error("health is not shown by name")
	}
}

func TestKeysThatDoNotFitAreRefused(t *testing.T) {
	for settings, want := range map[string]string{"nodes=4": "degree: ", "nodes=9 first_cases=10": "first_cases: "} {
		if _, err := Model.New(testkit.Config(settings)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s gives %v", settings, err)
		}
	}
}

func TestABusyRunIsDeterministic(t *testing.T) {
	simtest.Check(t, Model, simtest.Options{Config: testkit.Config("nodes=300 spread=0.05 layout=ring"), Inputs: testkit.Inputs(Model), Steps: 40, NoScan: true})
}
