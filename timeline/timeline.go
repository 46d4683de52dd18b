// Package timeline runs a world of any model, and can take it to any step of any branch of its history.
//
// A [Timeline] logs each step's inputs and hash and keeps keyframes within a budget. To reach a step
// it restores the nearest earlier keyframe, replays the inputs and checks the hash where it lands.
// The history can be written as a .retick recording, to a file or to bytes, and opened on any CPU.
//
// The package knows models only through package sim.
package timeline

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/retick/retick/internal/core/state"
	"github.com/retick/retick/internal/history/recording"
	"github.com/retick/retick/sim"
)

// Options are a timeline's budgets and safeguards. None of them changes what a logged step gives.
type Options struct {
	// NoHistory logs and hashes nothing, so that a step costs only what the world's does. Such a
	// timeline cannot go back, fork or record; its recording is a checkpoint.
	NoHistory bool
	// KeyframeMemory bounds the bytes of keyframes in memory, beside the first. Zero means 256 MiB,
	// or a quarter of the world's limit on memory if that is less.
	KeyframeMemory int64
	// KeyframeEvery is the steps between keyframes. Zero means 256, and for a state of over 1 MiB
	// more in a file and fewer in memory.
	KeyframeEvery int64

	// Workers and MaxMemory go into the [sim.Config] of a recording that is opened. MaxMemory also
	// bounds what any one part of that recording may unpack to. Set it for a file from a stranger.
	Workers   int
	MaxMemory int64
	// MaxReplay bounds the logged steps that one seek may replay. Zero means no bound.
	MaxReplay int64

	// GuardActions keeps branches from running on an outside controller's answers to other states. A branch
	// that gives actions of its own, or sets the key "controller", then inherits none of that controller's
	// later inputs. Any other inherits them only while it repeats its parent exactly; once it differs, such
	// a step is refused with an [*ActionsError]. The command, Python, the service and the viewer all set it.
	GuardActions bool
	// Sync makes [Timeline.Flush] wait for the disk, so that flushed steps survive a power cut.
	Sync bool
}

// ErrNoHistory is the error of asking a timeline with [Options.NoHistory] about its past.
var ErrNoHistory = errors.New("this timeline keeps no history")

// Timeline is a cursor in a history: a world at one step of one branch. It serves one goroutine at
// a time, and all the cursors of one history count as one.
type Timeline struct {
	*history
	world  sim.World
	branch *recording.Branch
	step   int64
	target int64

	hash    uint64
	hashed  bool  // hash is that of the world
	spoiled error // why the world is not the state of step
	trail   trail
	closed  bool
}

// history is what cursors share.
type history struct {
	model   sim.Model
	desc    sim.Description
	config  sim.Config
	opts    Options
	plan    *state.Plan
	store   *recording.Store
	cursors []*Timeline

	firstHash uint64
	stateSize int
	stepSize  int // the part of stateSize that a step writes
	keyframes keyframes
	grown     bool // steps were logged since the store was opened
	changes   map[*recording.Branch]*changes
	warnings  []string

	unproven     bool           // the store was opened, and may be another model's
	disagreement error          // why it is
	salvaged     *salvagedWorld // after OpenKeyframes
}

// New makes a world and returns its timeline, at step 0 of the branch "main".
func New(model sim.Model, config sim.Config, opts Options) (*Timeline, error) {
	config.Values = maps.Clone(config.Values)
	h := &history{model: model, desc: model.Describe(), config: config, opts: opts}
	t, err := h.newCursor()
	if err != nil {
		return nil, err
	}
	if err := t.begin(0); err != nil {
		return nil, err
	}
	return t, nil
}

func (h *history) newCursor() (t *Timeline, err error) {
	defer contain(&err)
	if h.opts.KeyframeMemory < 0 || h.opts.KeyframeEvery < 0 {
		return nil, errors.New("the keyframe memory and spacing cannot be negative")
	}
	t = &Timeline{history: h}
	if t.world, err = h.model.New(h.config); err != nil {
		return nil, err
	}
	if h.plan, err = state.PlanOf(t.world.State()); err != nil {
		return nil, err
	}
	h.cursors = append(h.cursors, t)
	return t, nil
}

// begin starts an empty history from the world as it stands.
func (t *Timeline) begin(step int64) (err error) {
	defer contain(&err)
	meta, err := t.meta()
	if err != nil {
		return err
	}
	if t.store, err = recording.New(meta, step); err != nil {
		return err
	}
	t.branch, t.step, t.target = t.store.Branches()[0], step, step
	t.hashed, t.spoiled, t.trail = false, nil, trail{}
	if !t.opts.NoHistory {
		t.firstHash = t.Hash()
		t.store.AddKeyframe(t.branch, step, t.firstHash, t.Snapshot)
	}
	return nil
}

// World returns the cursor's world, which is the same value for the timeline's life. Read it, draw
// it, but do not step it, and after changing it call [Timeline.Restart].
func (t *Timeline) World() sim.World { return t.world }

// Model returns the model that the timeline runs.
func (t *Timeline) Model() sim.Model { return t.model }

// Config returns the config that made the world. Treat its maps as read-only.
func (t *Timeline) Config() sim.Config { return t.config }

// Values returns every key that is set or has a default, with its value at the current step. An
// optional key is left out if it was not given and is at its default.
func (t *Timeline) Values() map[string]string {
	values := map[string]string{}
	maps.Copy(values, t.store.Meta().Config)
	if t.salvaged != nil {
		maps.Copy(values, t.loggedValues())
		return values
	}
	maps.Copy(values, t.plan.LiveValues(t.world.State()))
	for _, p := range t.desc.Params {
		if _, given := t.store.Meta().Config[p.Key]; p.Optional && !given && isDefault(p, values[p.Key]) {
			delete(values, p.Key)
		}
	}
	return values
}

func isDefault(p sim.Param, value string) bool {
	if p.Default == "" {
		return value == "" || p.Type != sim.StringParam && (value == "0" || value == "false")
	}
	canonical, _ := p.Parse(value)
	return canonical == p.Default
}

// Current returns the step that the world is at.
func (t *Timeline) Current() int64 { return t.step }

// Target returns the step last asked for. It differs from Current during a seek, and after one that stopped short.
func (t *Timeline) Target() int64 { return t.target }

// First returns the step at which the history starts.
func (t *Timeline) First() int64 { return t.store.Branches()[0].Start }

// Hash returns the hash of the current state. People see it as 16 hex digits.
func (t *Timeline) Hash() uint64 {
	if !t.hashed {
		t.hash, t.hashed = t.plan.Hash(t.world.State()), true
	}
	return t.hash
}

// Snapshot appends the current state to dst, uncompressed and with no config, for [Timeline.Restart].
func (t *Timeline) Snapshot(dst []byte) []byte {
	if t.salvaged != nil { // It is no state to go on from.
		return dst
	}
	start := len(dst)
	dst = t.plan.Append(slices.Grow(dst, t.stateSize), t.world.State())
	t.measure(dst[start:])
	return dst
}

func (h *history) measure(snapshot []byte) {
	if len(snapshot) != h.stateSize {
		h.stateSize, h.stepSize = len(snapshot), state.StepBytes(snapshot)
	}
}

// Restart drops the history, closes its file if it has one, and starts a new history at that step
// from a snapshot of a world with the same config. With a nil snapshot it starts from the world as
// it stands, which the caller may have overwritten. A bad snapshot changes nothing.
func (t *Timeline) Restart(step int64, snapshot []byte) error {
	if t.salvaged != nil {
		return t.disagreement
	}
	if step < 0 || step > recording.MaxStep {
		return fmt.Errorf("step %d is out of range", step)
	}
	if snapshot != nil {
		old := t.Snapshot(nil)
		if err := t.load(snapshot); err != nil {
			if t.spoiled == nil {
				t.spoiled = t.load(old)
			}
			return err
		}
	}
	err := t.Close()
	t.history = &history{model: t.model, desc: t.desc, config: t.config, opts: t.opts, plan: t.plan, cursors: []*Timeline{t}}
	t.closed = false
	return errors.Join(err, t.begin(step))
}

// Cursor returns a second cursor in the same history, with a world of its own, at the same step. Close it after use.
func (t *Timeline) Cursor() (*Timeline, error) {
	if err := t.needReplay(); err != nil {
		return nil, err
	}
	c, err := t.newCursor()
	if err != nil {
		return nil, err
	}
	c.branch, c.step, c.target, c.spoiled = t.branch, t.step, t.step, t.spoiled
	if err := c.load(t.Snapshot(nil)); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// spareCursor returns a cursor on the same branch that is at no step until it travels. Release it after use.
func (t *Timeline) spareCursor() (*Timeline, error) {
	if err := t.needReplay(); err != nil {
		return nil, err
	}
	c, err := t.newCursor()
	if err == nil {
		c.branch, c.spoiled = t.branch, errFresh
	}
	return c, err
}

// Warnings says what went wrong without stopping the timeline: that its file was cut short, say.
// A model's own warnings come from its [sim.Warner].
func (t *Timeline) Warnings() []string { return slices.Concat(t.store.Warnings(), t.warnings) }

func (h *history) warn(format string, args ...any) {
	const most = 20
	if text := fmt.Sprintf(format, args...); len(h.warnings) < most && !slices.Contains(h.warnings, text) {
		h.warnings = append(h.warnings, text)
	}
}

// Size returns about how many bytes the history takes in memory, and in its file. Worlds are not counted.
func (t *Timeline) Size() (memory, disk int64) {
	memory, disk = t.store.Size()
	for _, c := range t.cursors {
		memory += c.trail.bytes
	}
	return memory + t.keyframes.bytes, disk
}

func (t *Timeline) needHistory() error {
	if t.opts.NoHistory {
		return ErrNoHistory
	}
	return nil
}

func (t *Timeline) needReplay() error {
	if t.salvaged != nil {
		return t.disagreement
	}
	return t.needHistory()
}
