// Package sim is the contract between a model and everything that runs it.
//
// It has one rule: the next state is a pure function of the state and the inputs. A model that
// keeps it gets replay, rewind, branches, recordings, the viewer and sweeps without writing any of
// them. Most models are a params struct, a state struct and a step function, handed to [Define].
//
// Neither this package nor a model may touch a clock, a file or the network.
package sim

// Model makes worlds. It is safe for concurrent use.
type Model interface {
	Describe() Description
	// New returns the world in state 0. A wrong config gives one or more [*ConfigError], joined.
	New(Config) (World, error)
}

// World is one running simulation. It serves one goroutine at a time.
//
// This interface never grows. Whatever else a world can do is an optional interface:
// [Tabulator], [TableLister], [AgentDrawer], [Warner], [Ender] and [Timed].
type World interface {
	// Step turns state s into state s+1. It keeps no reference to the inputs. An error that is
	// [ErrRefused] has changed nothing; after any other the world is spoiled until it is restored.
	Step(inputs []Input) error
	// State returns a pointer to plain data: everything that the future depends on.
	State() any
	// Restored is called after the data behind State was overwritten. It validates that data and
	// rebuilds caches.
	Restored() error
	// Metrics adds the same names in the same order at every step. It changes no state.
	Metrics(*Metrics)
	// Draw adds the world to an empty frame. It changes no state.
	Draw(*Frame)
}

// Description is what front ends know about a model. Treat its slices as read-only.
type Description struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// Revision changes whenever the same config and inputs would give other hashes.
	Revision int         `json:"revision"`
	Params   []Param     `json:"params"`
	Inputs   []InputKind `json:"inputs"`
}

// Tabulator is a World that offers tables. The table "agents" has a row for each agent and a column
// agent_id; positions, if any, are position_x, position_y and position_z. An unknown table has no columns.
type Tabulator interface {
	Tabulate(table string, rows *Rows)
}

// TableLister is a Tabulator that names its tables, other than "agents".
type TableLister interface {
	Tables() []string
}

// Ender is a World that can come to an end. Runners step no further than a state that is done.
type Ender interface {
	Done() bool
}

// Done reports whether w is an [Ender] that has come to its end.
func Done(w World) bool {
	e, ok := w.(Ender)
	return ok && e.Done()
}

// AgentDrawer is a World that can add what one agent knows or intends to a frame that it has drawn.
type AgentDrawer interface {
	DrawAgent(id int64, f *Frame)
}

// Warner is a World with things to tell the user. Front ends ask at the start and the end of a run.
type Warner interface {
	Warnings() []string
}

// Timed is a World whose steps stand for a length of time. In any other, a step lasts 1.
type Timed interface {
	StepSeconds() float64
}

// Estimator is a Model that can tell about how many bytes a world needs, without making it.
// Given a [Config.Reserve], a defined model also asks it for those bytes.
type Estimator interface {
	EstimateMemory(Config) (int64, error)
}
