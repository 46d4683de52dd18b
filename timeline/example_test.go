package timeline_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

type savings struct {
	Deposit int `default:"10" live:"true"`
}

type account struct{ Balance int }

var bank = sim.Define(sim.Definition[savings, account]{
	Name: "bank",
	Step: func(c *sim.Context[savings], s *account) error {
		s.Balance += c.Params.Deposit
		return nil
	},
})

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Run, go back, ask what would have happened, and find the difference in the recording.
func Example() {
	ctx := context.Background()
	run, err := timeline.New(bank, sim.Config{}, timeline.Options{})
	must(err)
	must(run.Seek(ctx, 1000, nil))
	must(run.Seek(ctx, 400, nil))
	must(run.Fork("thrifty", timeline.ForkOptions{}))
	must(run.Step(sim.Set("deposit", "25")))
	must(run.Seek(ctx, 1000, nil))

	var file bytes.Buffer
	_, err = run.WriteTo(&file)
	must(err)
	original, err := timeline.Load(file.Bytes(), []sim.Model{bank}, timeline.Options{})
	must(err)
	must(original.Verify(ctx, nil))

	diff, err := timeline.Diff(ctx, original, run)
	must(err)
	fmt.Println(original.Branches())
	fmt.Println(diff.Step, diff.Fields[0].Field, diff.Fields[0].A, diff.Fields[0].B)
	// Output:
	// [{main  0 1000} {thrifty main 400 1000}]
	// 401 balance 4010 4025
}
