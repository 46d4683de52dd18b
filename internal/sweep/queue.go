package sweep

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// Shard is the runs whose number leaves a given remainder. The zero value is all runs.
type Shard struct{ remainder, of int64 }

// ParseShard reads "I/N". Job arrays count from 0 or from 1, so 0/N and N/N are the same shard.
func ParseShard(text string) (Shard, error) {
	if text == "" {
		return Shard{}, nil
	}
	first, second, _ := strings.Cut(text, "/")
	i, errI := strconv.ParseInt(strings.TrimSpace(first), 10, 64)
	n, errN := strconv.ParseInt(strings.TrimSpace(second), 10, 64)
	if errI != nil || errN != nil || n < 1 || i < 0 || i > n {
		return Shard{}, fmt.Errorf("the shard %.40q is not I/N, with I from 1 to N or from 0 to N-1", text)
	}
	return Shard{i % n, n}, nil
}

func (s Shard) has(run int64) bool { return s.of == 0 || run%s.of == s.remainder }

// Queue hands out the runs that are still to do, each once. It is safe for concurrent use.
type Queue struct {
	runs []int32
	next atomic.Int64
}

// pending returns the shard's runs that have no result, and those that failed if they are to be retried.
func (f *Folder) pending() (*Queue, error) {
	x, err := f.scan()
	q := new(Queue)
	for run := range f.Study.Runs() {
		if f.how.Shard.has(run) && (!x.done(run) || f.how.RetryFailed && x.failed(run)) {
			q.runs = append(q.runs, int32(run))
		}
	}
	return q, err
}

// Len returns the number of runs that the queue began with.
func (q *Queue) Len() int64 { return int64(len(q.runs)) }

// Next returns a run, or false if all have been handed out.
func (q *Queue) Next() (int64, bool) {
	if i := q.next.Add(1) - 1; i < q.Len() {
		return int64(q.runs[i]), true
	}
	return 0, false
}

// Lanes returns how many runs to have under way at once, given the cores, or 0 for all, and the memory.
func (s *Study) Lanes(cores int) int {
	lanes := int64(cmp.Or(cores, runtime.GOMAXPROCS(0)))
	if s.MaxMemory > 0 && s.worldBytes > 0 {
		lanes = min(lanes, s.MaxMemory/s.worldBytes)
	}
	return int(max(lanes, 1))
}

// Share returns the bytes that each run may take while that many are under way. A run that fails
// for want of more then gets no row, which would depend on how the study was run, and is left [Folder.Starved].
func (f *Folder) Share(lanes int) int64 {
	f.sharing = lanes > 1 && f.Study.MaxMemory > 0
	return f.Study.MaxMemory / int64(max(lanes, 1))
}

// Starved returns the runs that need a larger share, and so fewer lanes.
func (f *Folder) Starved() *Queue {
	q := &Queue{runs: f.starved}
	f.starved = nil
	return q
}

// Run makes the queue's runs on that many cores, or 0 for all, until they are done or the context
// ends. It calls progress, from any goroutine, with the number done.
func (f *Folder) Run(ctx context.Context, q *Queue, cores int, progress func(done int64)) error {
	var done atomic.Int64
	for lanes := f.Study.Lanes(cores); q.Len() > 0; lanes = max(lanes/2, 1) {
		lanes = int(min(int64(lanes), q.Len()))
		err := f.Study.inLanes(ctx, lanes, cores, f.Share(lanes), q.Next, func(r Result) error {
			err := f.Add(r)
			progress(done.Add(1))
			return err
		})
		if err != nil {
			return err
		}
		q = f.Starved()
		done.Add(-q.Len())
	}
	return nil
}

// inLanes makes the runs that next hands out, that many at a time, each within that many bytes.
func (s *Study) inLanes(ctx context.Context, lanes, cores int, share int64, next func() (int64, bool), take func(Result) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	workers := cmp.Or(cores, runtime.GOMAXPROCS(0)) / lanes // Cores that no run can fill work inside runs.
	var group sync.WaitGroup
	for range lanes {
		group.Go(func() {
			for run, ok := next(); ok && ctx.Err() == nil; run, ok = next() {
				result, finished := s.Execute(ctx, run, workers, share)
				if !finished {
					return
				}
				if err := take(result); err != nil {
					stop(err)
				}
			}
		})
	}
	group.Wait()
	return context.Cause(ctx)
}
