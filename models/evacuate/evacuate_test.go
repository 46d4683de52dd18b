package evacuate

import (
	"strings"
	"testing"

	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/simtest"
)

func building(plan, settings string) (sim.World, error) {
	c := testkit.Config("reaction_steps=0 " + settings)
	c.Files = map[string]sim.File{"plan": {Name: "plan.txt", Text: plan}}
	return Model.New(c)
}

func stepsToEnd(t *testing.T, w sim.World) (steps int) {
	for ; !sim.Done(w) && steps < 2000; steps++ {
		testkit.Run(t, w, 1)
	}
	return steps
}

func click(x, y float64) sim.Input { return sim.Input{Kind: "block", Args: []float64{x, y}} }

func TestAClickShutsAWholeDoorAndAnotherOpensIt(t *testing.T) {
	w, err := building(".DE\n#D#", "people=1")
	if err != nil {
		t.Fatal(err)
	}
	testkit.Run(t, w, 1, click(1, 1))
	if stepsToEnd(t, w); sim.Done(w) || testkit.Metric(t, w, "trapped") != 1 {
		t.Error("the person is not trapped")
	}
	testkit.Run(t, w, 1, click(0, 0))
	if steps := stepsToEnd(t, w); steps != 2 || testkit.Metric(t, w, "out") != 1 {
		t.Errorf("from the door it takes %d steps to be out, want 2", steps)
	}
}

func TestABlockedExitSlowsTheCrowd(t *testing.T) {
	open, blocked := testkit.Start(t, Model, "", 1), testkit.Start(t, Model, "", 0)
	testkit.Run(t, blocked, 1, click(36, 44))
	// Each of the 9 cells of exit lets at most one person out in a step.
	if quick, slow := stepsToEnd(t, open), stepsToEnd(t, blocked); quick < 500/9 || slow <= quick || !sim.Done(blocked) {
		t.Errorf("all are out after %d steps, and with an exit blocked after %d", quick, slow)
	}
}

func TestPlansThatCannotWorkAreRefused(t *testing.T) {
	for plan, want := range map[string]string{".#E": "no floor leads to an exit", ".#.E": "2 do not fit on the 1 cells", ".?E": "plan.txt:1: '?'"} {
		if _, err := building(plan, "people=2"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", plan, err)
		}
	}
}

func TestABusyRunIsDeterministic(t *testing.T) {
	simtest.Check(t, Model, simtest.Options{Config: testkit.Config("people=200"), Inputs: testkit.Inputs(Model), Steps: 40, NoScan: true})
}
