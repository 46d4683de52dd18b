package schedules

import (
	"fmt"
	"strings"
	"testing"

	"github.com/retick/retick/swarm"
)

func TestReadTakesEventsPowersAndArrays(t *testing.T) {
	for text, want := range map[string]string{
		"step,kind,agent_id,x,y,z\n1,fail,3\n1,place,2,4,5,6":     "map[1:[{fail [3] []   } {place [2 4 5 6] []   }]]",
		"step,agent,x,y,z\n1,2,4,5,6":                             "map[1:[{place [2 4 5 6] []   }]]",
		"step,agent,ax,ay,az,x,y,z\n1,2,1,1,1,4,5,6":              "map[1:[{actions [1 1 1] [2]   }]]",
		"step,agent_id,transmit\n1,2,0\n1,0,0.5":                  "map[1:[{transmit [0 0.5] [2 0]   }]]",
		"STEP,ID,Memory Sum\n1,0,1":                               "map[1:[{memory [1] [] sum float64[1] }]]",
		"step,agent_id,power\n1,2,1":                              "map[1:[{transmit [1] [2]   }]]",
		"step,agent_id,transmit\n1,2,":                            "the row has no input",
		"step,id,memory_Sum_1,memory_Sum_0\n1,1,4,3\n1,0,2,1":     "map[1:[{memory [1 2 3 4] [] Sum float64[2,2] }]]",
		"step,kind,id,memory_last_seen\n1,memory,0,7\n2,,0,8":     "map[1:[{memory [7] [] last_seen float64[1] }] 2:[{memory [8] [] last_seen float64[1] }]]",
		"step,agent_id,memory_sum\n1,0,1\n1,2,1":                  "memory_sum has no row for agent 1 at step 1",
		"step,agent_id,memory_sum_0,memory_sum_2\n1,0,1,1\n1,1,1": "must be numbered from 0",
	} {
		inputs, err := Read("in.csv", strings.NewReader(text), swarm.Model.Describe())
		if got := fmt.Sprint(inputs); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %s and %v\nwant %s", text, got, err, want)
		}
	}
}
