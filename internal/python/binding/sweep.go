package binding

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/internal/files/textfile"
	"github.com/retick/retick/internal/sweep"
	"github.com/retick/retick/sim"
)

// A study's calls come in this order: an audit, begin, the runs, another audit, and finish. The engine
// makes an audit with verify, and the runs with run. Where the caller makes runs, it uses the calls after each.
var sweepCalls = map[string]func(*sweeper, request) (any, error){
	"verify":  (*sweeper).verify,
	"doubts":  func(s *sweeper, _ request) (any, error) { return s.folder.Doubts() },
	"doubt":   (*sweeper).doubt,
	"confirm": (*sweeper).confirm,
	"vouch":   func(s *sweeper, _ request) (any, error) { return nil, s.folder.Vouch() },

	"begin": (*sweeper).begin,

	"run":     (*sweeper).run,
	"lanes":   (*sweeper).lanes,
	"share":   (*sweeper).share,
	"next":    (*sweeper).next,
	"add":     (*sweeper).add,
	"starved": (*sweeper).starved,

	"finish": func(s *sweeper, _ request) (any, error) { return s.folder.Finish() },
}

// sweeper is the one process that keeps a study's folder. It makes the runs itself, or hands them out.
type sweeper struct {
	folder *sweep.Folder
	queue  *sweep.Queue
	cores  int
	// These are set while it makes runs itself.
	stop  context.CancelFunc
	ended chan error
	done  atomic.Int64
}

func (e *Engine) newSweep(r request) (any, error) {
	var args struct {
		options
		File, Out, Shard     string
		Dir                  folder
		Keys                 []config.Setting
		Own                  []sweep.Own
		Merge                []string
		Driven, Retry, Force bool
	}
	if _, err := r.decode(&args, 0); err != nil {
		return nil, err
	}
	shard, err := sweep.ParseShard(args.Shard)
	if err != nil {
		return nil, fault{"input", err}
	}
	settings, unread := args.Dir.settings(args.File)
	if len(settings) == 0 && unread != nil {
		return nil, unread
	}
	seen := map[string]bool{}
	for _, s := range args.Keys {
		if s.Key = textfile.Name(s.Key); seen[s.Key] {
			unread = errors.Join(unread, sim.BadKey(s.Key, "the key is given twice"))
		}
		settings, seen[s.Key] = append(settings, s), true
	}
	study, err := sweep.Read(settings, sweep.Options{
		Name: args.File, Find: e.model, Open: args.Dir.open, DefaultModel: e.defaultModel(),
		MaxMemory: args.memoryLimit(), Driven: args.Driven, Own: args.Own, Unread: unread,
	})
	if err != nil {
		return nil, err
	}
	s := &sweeper{cores: args.Workers}
	s.folder, err = sweep.Open(args.Out, study, sweep.Resume{Shard: shard, Merge: args.Merge, RetryFailed: args.Retry, Force: args.Force})
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(study)
	if err != nil {
		return nil, err
	}
	return newReply(map[string]any{"handle": e.add(s), "warnings": study.Warnings}, encoded)
}

func (s *sweeper) call(name []byte, r request) (any, error) { return invoke(sweepCalls, s, name, r) }

// await starts a job unless it is under way, and waits only a little, so that the caller sees Ctrl-C.
func (s *sweeper) await(job func(context.Context) error) (finished bool, err error) {
	if s.stop == nil {
		var ctx context.Context
		ctx, s.stop = context.WithCancel(context.Background())
		s.ended = make(chan error, 1)
		go func() { s.ended <- job(ctx) }()
	}
	select {
	case err := <-s.ended:
		s.stop()
		s.stop = nil
		return true, err
	case <-time.After(timeSlice):
		return false, nil
	}
}

// verify reports whether the audit is over.
func (s *sweeper) verify(request) (any, error) {
	return s.await(func(ctx context.Context) error { return s.folder.Verify(ctx, s.cores) })
}

// doubt returns a list of the one run to make again next, or of none.
func (s *sweeper) doubt(request) (any, error) {
	if run, ok := s.folder.NextDoubt(); ok {
		return []int64{run}, nil
	}
	return []int64{}, nil
}

// confirm takes bare records.
func (s *sweeper) confirm(r request) (any, error) {
	results, err := sweep.DecodeResults(r.in)
	for _, result := range results {
		err = cmp.Or(err, s.folder.Confirm(result))
	}
	return nil, err
}

// begin returns the number of runs that are left.
func (s *sweeper) begin(request) (_ any, err error) {
	if s.queue, err = s.folder.Begin(); err != nil {
		return nil, err
	}
	return s.queue.Len(), nil
}

// run says how many runs are done.
func (s *sweeper) run(request) (any, error) {
	finished, err := s.await(func(ctx context.Context) error { return s.folder.Run(ctx, s.queue, s.cores, s.done.Store) })
	if finished {
		return s.queue.Len(), err
	}
	return min(s.done.Load(), s.queue.Len()-1), nil
}

// lanes returns how many runs fit at once on a machine with that many cores.
func (s *sweeper) lanes(r request) (any, error) {
	var args struct{ Cores int }
	_, err := r.decode(&args, 0)
	return s.folder.Study.Lanes(args.Cores), err
}

// share returns the bytes that each run may take while that many are under way on a machine.
func (s *sweeper) share(r request) (any, error) {
	var args struct{ Lanes int }
	_, err := r.decode(&args, 0)
	return max(s.folder.Share(args.Lanes), 1), err
}

// starved queues the runs that need a larger share, and returns their number.
func (s *sweeper) starved(request) (any, error) {
	s.queue = s.folder.Starved()
	return s.queue.Len(), nil
}

func (s *sweeper) next(r request) (any, error) {
	var args struct{ Most int }
	_, err := r.decode(&args, 0)
	runs := []int64{}
	for len(runs) < args.Most {
		run, ok := s.queue.Next()
		if !ok {
			break
		}
		runs = append(runs, run)
	}
	return runs, err
}

// add takes bare records.
func (s *sweeper) add(r request) (any, error) {
	results, err := sweep.DecodeResults(r.in)
	if err != nil {
		return nil, err
	}
	return nil, s.folder.Add(results...)
}

func (s *sweeper) close() ([]string, error) {
	if s.stop != nil {
		s.stop()
		<-s.ended // The caller has stopped it, and wants no error for that.
	}
	return nil, s.folder.Close()
}
