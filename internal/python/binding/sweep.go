package binding

import (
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

var sweepCalls = map[string]func(*sweeper, request) (any, error){
	"run":    (*sweeper).run,
	"next":   (*sweeper).next,
	"add":    (*sweeper).add,
	"finish": func(s *sweeper, _ request) (any, error) { return s.folder.Finish() },
}

// sweeper is the one process that keeps a study's folder. It makes the runs itself, or hands them out.
type sweeper struct {
	folder *sweep.Folder
	queue  *sweep.Queue
	cores  int
	// These are set once it makes runs itself.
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
		Name: args.File, Find: e.model, Open: args.Dir.open, DefaultModel: "swarm",
		MaxMemory: args.memoryLimit(), Driven: args.Driven, Unread: unread,
	})
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(study)
	if err != nil {
		return nil, err
	}
	s := &sweeper{cores: args.Workers}
	s.folder, s.queue, err = sweep.Start(args.Out, study, sweep.Resume{Shard: shard, Merge: args.Merge, RetryFailed: args.Retry, Force: args.Force})
	if err != nil {
		return nil, err
	}
	return newReply(map[string]any{
		"handle": e.add(s), "pending": s.queue.Len(), "lanes": study.Lanes(args.Workers), "warnings": study.Warnings,
	}, encoded)
}

func (s *sweeper) call(name []byte, r request) (any, error) { return invoke(sweepCalls, s, name, r) }

// run starts the runs if they have not started, waits a little, and says how far they are.
func (s *sweeper) run(request) (any, error) {
	if s.stop == nil {
		var ctx context.Context
		ctx, s.stop = context.WithCancel(context.Background())
		s.ended = make(chan error, 1)
		go func() {
			s.ended <- s.folder.Run(ctx, s.queue, s.cores, s.done.Store)
			close(s.ended)
		}()
	}
	select {
	case err := <-s.ended:
		return s.queue.Len(), err
	case <-time.After(timeSlice):
		return min(s.done.Load(), s.queue.Len()-1), nil
	}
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
		for range s.ended { //nolint:revive // It only waits: the caller has had its error, or has stopped it.
		}
	}
	return nil, s.folder.Close()
}
