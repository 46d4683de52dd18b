package grid

import (
	"strings"
	"testing"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
)

// The tests' models all have these types: a number in each cell and entity, and a log.
type (
	keys struct {
		Width  int `default:"8" live:"true"`
		Height int `default:"8"`
		Wrap   bool
		Agents int
	}
	journal struct{ Log []int64 }

	testDefinition = Definition[keys, int64, int64, journal]
	testPhase      = Phase[keys, int64, int64, journal]
	testView       = View[keys, int64, int64, journal]
	testTurn       = Turn[keys, int64, int64, journal]
	testUniverse   = Universe[keys, int64, int64, journal]
	testEntity     = Entity[int64]
)

const (
	prey Kind = iota
	hunter
)

// definition starts with as many prey on the cell (1, 1) as the key agents says.
func definition(phases ...testPhase) testDefinition {
	return testDefinition{
		Name:  "test",
		Kinds: []KindInfo{{Name: "prey"}, {Name: "hunters"}},
		Size:  func(p keys) Size { return Size{p.Width, p.Height, p.Wrap, p.Agents} },
		Init: func(u *testUniverse) error {
			for range u.Params.Agents {
				u.Spawn(prey, Pos{1, 1}, 0)
			}
			return nil
		},
		Step: Phases(phases...),
	}
}

var config = testkit.Config

type trial struct {
	sim.World
	*testing.T
}

func start(t *testing.T, def testDefinition, settings string) trial {
	t.Helper()
	w, err := Define(def).New(config(settings))
	if err != nil {
		t.Fatal(err)
	}
	return trial{w, t}
}

func (r trial) run(steps int) trial {
	r.Helper()
	testkit.Run(r.T, r.World, steps)
	return r
}

func (r trial) own() *world[keys, int64, int64, journal] {
	w, _ := worldOf[keys, int64, int64, journal](r.World)
	return w
}

func (r trial) log() []int64 { return r.own().globals.Log }

func (r trial) plan() *state.Plan {
	plan, _ := state.PlanOf(r.State())
	return plan
}

func (r trial) hash() uint64 { return r.plan().Hash(r.State()) }

// load overwrites r's state with from's.
func (r trial) load(from trial) error {
	if err := r.plan().Restore(r.State(), from.plan().Append(nil, from.State())); err != nil {
		r.Fatal(err)
	}
	return r.Restored()
}

// note is the action that logs a number.
type note struct{ n int64 }

func (a note) Apply(u *testUniverse, _ *testEntity) { u.Globals().Log = append(u.Globals().Log, a.n) }

func noteID(t *testTurn) { Do(t, note{t.ID()}) }

type schedule = func(Kind, func(*testTurn)) testPhase

func eachSchedule(t *testing.T, test func(*testing.T, schedule)) {
	t.Run("Simultaneous", func(t *testing.T) { test(t, Simultaneous) })
	t.Run("Shuffled", func(t *testing.T) { test(t, Shuffled) })
	t.Run("InOrder", func(t *testing.T) { test(t, InOrder) })
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one with %q", err, words)
	}
}
