package sweep

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/retick/retick/internal/core/buildinfo"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
)

// A folder's rows from another program are made again until all agree, or until at least
// leastAudited, and one for each value of each list, have agreed and auditTime has passed.
const (
	leastAudited = 8
	auditTime    = 10 * time.Second
	// mostCovered bounds the values of one list that each get a run.
	mostCovered = 16
)

// thisProgram names the running program in the results that it makes. One that has no fingerprint
// trusts only what it made in this process.
var thisProgram = sync.OnceValue(func() string { return cmp.Or(buildinfo.Fingerprint(), rand.Text()) })

// audit proves that this program gives the rows that others left in a folder. A model can be edited
// without a new revision, and its rows must never mix with the old ones.
type audit struct {
	sync.Mutex
	index *index
	// runs are in the order to try them. The first least are a must, and handed have been given out.
	runs                     []int32
	least, handed, confirmed int
	started                  time.Time
	// counts holds the rows of each program in doubt, and agreed those counts once they are proved.
	counts, agreed map[string]int64
	warnings       []string
}

// Doubts starts an audit, and returns how many rows other programs made that this one has not vouched for.
// Make each run of [Folder.NextDoubt] again, hand its result to Confirm, and then call Vouch.
func (f *Folder) Doubts() (int, error) {
	a := &f.audit
	a.runs, a.least, a.handed, a.confirmed, a.counts = nil, 0, 0, 0, map[string]int64{}
	if f.how.Force && !f.begun {
		return 0, nil
	}
	x, err := f.scan()
	if err != nil {
		return 0, err
	}
	byProgram := map[string][]int32{}
	for run, e := range x.entries {
		if x.done(int64(run)) && !x.failed(int64(run)) {
			if program := x.sources[e.source].layout.Program; program != thisProgram() {
				byProgram[program] = append(byProgram[program], int32(run))
			}
		}
	}
	var rest []int32
	for _, program := range slices.Sorted(maps.Keys(byProgram)) {
		runs := byProgram[program]
		if int64(len(runs)) > max(x.agreed[program], a.agreed[program]) {
			a.counts[program] = int64(len(runs))
			must, others := f.Study.cover(runs)
			a.runs, rest = append(a.runs, must...), append(rest, others...)
		}
	}
	a.index, a.least, a.runs, a.started = x, len(a.runs), append(a.runs, rest...), time.Now()
	return len(a.runs), nil
}

// cover shuffles runs, and splits off a few that between them have each value of each key that has few.
func (s *Study) cover(runs []int32) (must, others []int32) {
	rng.Shuffle(rng.NewKey(0).For("audit").Stream(), runs)
	keys := s.keysWhere(func(k *Key) bool { return k.Swept && k.Range == nil })
	seen := make([]map[int]bool, len(keys))
	for i := range seen {
		seen[i] = map[int]bool{}
	}
	for _, run := range runs {
		needed := len(must) < leastAudited
		for i, k := range keys {
			if choice := k.choice(int64(run)); !seen[i][choice] && len(seen[i]) < mostCovered {
				seen[i][choice], needed = true, true
			}
		}
		if needed {
			must = append(must, run)
		} else {
			others = append(others, run)
		}
	}
	return must, others
}

// NextDoubt returns a run to make again, or false when enough have been. It is safe for concurrent use.
func (f *Folder) NextDoubt() (int64, bool) {
	a := &f.audit
	a.Lock()
	defer a.Unlock()
	if a.handed == len(a.runs) || a.handed >= a.least && time.Since(a.started) > auditTime {
		return 0, false
	}
	a.handed++
	return int64(a.runs[a.handed-1]), true
}

// Confirm compares a run that was made again with its row. It is safe for concurrent use.
func (f *Folder) Confirm(now Result) error {
	a := &f.audit
	a.Lock()
	defer a.Unlock()
	defer a.index.close()
	was, err := a.index.read(now.Run)
	if err != nil {
		return err
	}
	if f.Study.Driven { // A driver's own columns need not repeat: it may well time itself.
		own := func(c Cell) bool { return !slices.Contains(f.Study.measures, c.Name) }
		was.Cells, now.Cells = slices.DeleteFunc(was.Cells, own), slices.DeleteFunc(now.Cells, own)
	}
	if change := was.changeTo(now); change != "" {
		return &sim.ConfigError{File: f.dir, Cause: fmt.Sprintf("the model has changed since this study's runs were made: run %d %s. "+
			"Go on with the program that made them, use another folder, or force a fresh start", now.Run, change)}
	}
	a.confirmed++
	return nil
}

// changeTo words how a result differs from the row r, or returns nothing if it does not.
func (r Result) changeTo(now Result) string {
	same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
	switch {
	case now.Error != "":
		return "now fails (" + now.Error + ")"
	case now.Step != r.Step || now.Ended != r.Ended:
		return fmt.Sprintf("stopped at step %d, and now ends otherwise, at step %d", r.Step, now.Step)
	case now.Hash != r.Hash:
		return fmt.Sprintf("gave the hash %016x, and now gives %016x", r.Hash, now.Hash)
	case !slices.EqualFunc(r.Cells, now.Cells, func(a, b Cell) bool { return a.Name == b.Name }):
		return "now gives other columns"
	case !slices.EqualFunc(r.Series, now.Series, same) || !slices.EqualFunc(r.Fit, now.Fit, same):
		return "now gives other metrics on its way"
	}
	for i, was := range r.Cells {
		if is := now.Cells[i]; was.Type != is.Type || was.String() != is.String() {
			return fmt.Sprintf("gave %s %.40s, and now gives %.40s", was.Name, was, is)
		}
	}
	return ""
}

// Vouch ends an audit in which every run agreed. The folder notes it, so that this program need not check those rows again.
func (f *Folder) Vouch() error {
	a := &f.audit
	if a.confirmed < len(a.runs) {
		a.warnings = append(a.warnings, fmt.Sprintf("another build made %d of the runs; %d of them were made again, and all agreed", len(a.runs), a.confirmed))
	}
	if a.agreed == nil {
		a.agreed = map[string]int64{}
	}
	if maps.Copy(a.agreed, a.counts); !f.begun {
		return nil
	}
	return f.keepAgreements()
}

func (f *Folder) keepAgreements() error {
	counts := f.audit.counts
	if f.audit.counts = nil; len(counts) == 0 {
		return nil
	}
	return f.append(func(records []byte) []byte {
		for program, rows := range counts {
			records = appendRecord(records, agreementRecord, func(body []byte) []byte {
				return binary.AppendVarint(appendText(appendText(body, thisProgram()), program), rows)
			})
		}
		return records
	})
}

// Verify makes a whole audit on that many cores, or 0 for all. It cannot make the runs of a driven study.
func (f *Folder) Verify(ctx context.Context, cores int) error {
	doubts, err := f.Doubts()
	if err != nil || doubts == 0 {
		return err
	}
	if err := f.Study.inLanes(ctx, min(f.Study.Lanes(cores), doubts), cores, f.Study.MaxMemory, f.NextDoubt, f.Confirm); err != nil {
		return err
	}
	return f.Vouch()
}
