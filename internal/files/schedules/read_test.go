package schedules

import (
	"fmt"
	"strings"
	"testing"

	"github.com/retick/retick/swarm"
)

const inputsCSV = `step,key,value,agent_id,ax,ay,az,message_0,message_1
7,seed,4294967295
2,,,5,1,2,3
2,comm_loss_prob,0.25,4,-1,0,0,0.5,8
`

func TestReadJoinsAStepsRows(t *testing.T) {
	inputs, err := Read("in.csv", strings.NewReader(inputsCSV), swarm.Model.Describe())
	want := "map[2:[{actions [1 2 3 -1 0 0] [5 4]   } {set [] [] comm_loss_prob 0.25 } {messages [0.5 8] [4]   }] 7:[{set [] [] seed 4294967295 }]]"
	if got := fmt.Sprint(inputs); err != nil || got != want {
		t.Errorf("got %s and %v\nwant %s", got, err, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(inputsCSV)
	f.Add("Step;Kind;comm_range;id;ax;ay;az\n1;set;2,5\n1;actions;;0;1;1;1\n")
	model := swarm.Model.Describe()
	f.Fuzz(func(t *testing.T, text string) {
		inputs, err := Read("in.csv", strings.NewReader(text), model)
		for step, list := range inputs {
			for _, in := range list {
				if refusal := model.CheckInput(in); err == nil && (step < 0 || refusal != nil) {
					t.Errorf("step %d has %v: %v", step, in, refusal)
				}
			}
		}
	})
}
