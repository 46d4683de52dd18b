package behavior_test

import (
	"fmt"

	"github.com/retick/retick/behavior"
)

type robot struct {
	X     int
	Place behavior.Place
}

// walkTo is written once, and serves every list that needs it.
func walkTo(goal int) behavior.Behavior[*robot] {
	return behavior.Func("walk", func(r *robot) behavior.Status {
		if r.X += max(-1, min(goal-r.X, 1)); r.X == goal {
			return behavior.Done
		}
		return behavior.Running
	})
}

func Example() {
	type list = []behavior.Behavior[*robot]
	errands := behavior.New(
		behavior.State[*robot]{Name: "fetch", Do: list{walkTo(2), behavior.Wait[*robot](2)}, Then: "explore"},
		behavior.State[*robot]{Name: "explore", Do: list{walkTo(100).Within(2)}, Else: "fetch"},
	)
	var r robot
	for range 7 {
		state, doing := errands.Names(r.Place)
		r.Place = errands.Step(r.Place, &r)
		fmt.Println(state, doing, r.X)
	}
	// Output:
	// fetch walk 1
	// fetch walk 2
	// fetch wait 2
	// fetch wait 2
	// explore walk 3
	// explore walk 4
	// fetch walk 3
}
