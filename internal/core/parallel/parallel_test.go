package parallel

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestEachTaskRunsOnceWhileTeamsShareHelpers(t *testing.T) {
	var wg sync.WaitGroup
	for _, workers := range []int{1, 2, 3, 7} {
		wg.Go(func() {
			team := NewTeam(workers)
			for tasks := range 200 {
				runs, inUse := make([]int, tasks), make([]atomic.Bool, team.Workers())
				team.Run(tasks, func(task, worker int) {
					if inUse[worker].Swap(true) {
						t.Errorf("worker %d runs two tasks at once", worker)
					}
					runs[task]++
					inUse[worker].Store(false)
				})
				for task, n := range runs {
					if n != 1 {
						t.Errorf("task %d of %d ran %d times", task, tasks, n)
					}
				}
			}
		})
	}
	wg.Wait()
}

func allAsleep() bool {
	helpers.Lock()
	defer helpers.Unlock()
	return !slices.ContainsFunc(helpers.idle, func(h *helper) bool { return !h.asleep.Load() })
}

func breakDown() { panic("broken") }

func TestASleepingHelperJoinsAndItsPanicReachesTheCaller(t *testing.T) {
	team := NewTeam(2)
	for range 3 {
		for !allAsleep() {
			runtime.Gosched()
		}
		var both sync.WaitGroup
		both.Add(2)
		func() {
			defer func() {
				if got, _ := recover().(*Panic); got == nil || got.Value != "broken" || !strings.Contains(got.Error(), "parallel.breakDown(") {
					t.Errorf("recovered %v", got)
				}
			}()
			team.Run(2, func(_, worker int) {
				both.Done()
				if both.Wait(); worker == 1 {
					breakDown()
				}
			})
		}()
	}
}

func TestRunAllocatesNothing(t *testing.T) {
	team, task := NewTeam(3), func(int, int) {}
	if n := testing.AllocsPerRun(100, func() { team.Run(8, task) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
