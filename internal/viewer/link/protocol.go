// Package link answers the viewer's questions about a timeline.
//
// A question is an operation's name and a request, in JSON unless noted, and an answer is bytes.
// So HTTP and a WebAssembly engine in the page carry the same ones, and this package touches
// no network and no file. page/link/types.js describes the same messages for the page.
package link

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// The operations. Those that [Steers] reports may change the timeline; the others leave even its
// current step alone.
const (
	OpDescribe = "describe" // nothing; About
	OpStatus   = "status"   // nothing; Status
	OpFrame    = "frame"    // FrameRequest; a binary frame, see Painter
	OpHistory  = "history"  // HistoryRequest; History
	OpDiff     = "diff"     // DiffRequest; Difference, which is Pending until it has been asked often enough
	OpGIF      = "gif"      // GIFRequest; the Place reached, until it has been asked often enough; then a GIF
	OpSave     = "save"     // nothing; a recording
	OpAdvance  = "advance"  // as OpFrame, and runs the branch on past its end
	OpInput    = "input"    // InputRequest; Place
)

// Steers reports whether an operation may change the timeline. An unknown one counts as if it did.
func Steers(op string) bool {
	switch op {
	case OpDescribe, OpStatus, OpFrame, OpHistory, OpDiff, OpGIF, OpSave:
		return false
	}
	return true
}

// Question is one request of the page.
type Question struct {
	Op   string
	Body []byte
	// MaySteer is false for someone who only watches.
	MaySteer bool
	// Sender marks the inputs that the question logs.
	Sender string
	// MaxSteps, unless zero, bounds how far the question runs a branch on.
	MaxSteps int64
	// MaxBytes, unless zero, bounds the memory of the answer, and of each table that it is made from.
	MaxBytes int64
	// Pace, Clients and Waiting tell of a shared world, and are passed on in a [Status].
	Pace    float64
	Clients int
	Waiting []sim.Input
	// Step, if set, takes each step of the timeline itself, so that a shared world can add its
	// clients' inputs and tell them. The session's own cursors never use it.
	Step func(*timeline.Timeline, []sim.Input) error
}

// Answer is the reply to a question.
type Answer struct {
	// Type is the media type of Body.
	Type string
	Body []byte
}

// Place is a step of a branch.
type Place struct {
	Branch string `json:"branch"`
	Step   int64  `json:"step"`
}

// About is what stays the same for the life of a timeline.
type About struct {
	Model sim.Description `json:"model"`
	// Config holds the keys' values at the start.
	Config map[string]string `json:"config"`
	// Given lists the keys that were set, as against those that took a default or were derived.
	Given []string `json:"given"`
	// Cells holds the keys that the cells of the config's tables make, such as "scout.mass".
	Cells    []sim.Param `json:"cells"`
	CanSteer bool        `json:"can_steer"`
}

// Status is the shape of the timeline.
type Status struct {
	// Now is where the timeline itself stands, which another client may move.
	Now      Place    `json:"now"`
	Branches []Branch `json:"branches"`
	// Origin is the hash of the first state. It changes when another timeline takes this one's place.
	Origin string `json:"origin"`
	// Warnings are the timeline's own, such as that its file was cut short.
	Warnings []string `json:"warnings,omitempty"`
	// Pace is the steps a second at which the host plays the timeline, and Clients how many are in its
	// shared world. Waiting holds their inputs that wait for a step.
	Pace    float64     `json:"pace,omitempty"`
	Clients int         `json:"clients,omitempty"`
	Waiting []sim.Input `json:"waiting,omitempty"`
}

// Branch is one future. It shares the steps up to Fork with its parent.
type Branch struct {
	Name   string `json:"name"`
	Parent string `json:"parent"`
	Fork   int64  `json:"fork"`
	First  int64  `json:"first"`
	Last   int64  `json:"last"`
	Marks  []Mark `json:"marks"`
	// Actions says that an outside controller's inputs are logged on the branch.
	Actions bool `json:"actions,omitempty"`
}

// Mark is a logged input. Per-agent inputs have none.
type Mark struct {
	Step  int64     `json:"step"`
	Input sim.Input `json:"input"`
}

// FrameRequest asks for the drawing of a step. If that step is far away the answer comes soon all
// the same, with the step reached so far, and the page asks again.
type FrameRequest struct {
	Place
	// Agent is the selected agent, if any.
	Agent *int64 `json:"agent"`
}

// HistoryRequest asks for the metrics of a branch.
type HistoryRequest struct {
	Branch string `json:"branch"`
}

// History is a branch's metrics at evenly spaced steps.
type History struct {
	Steps  []int64  `json:"steps"`
	Series []Series `json:"series"`
	// Done is false if asking again would give more.
	Done bool `json:"done"`
}

// Series is one metric over time.
type Series struct {
	Name   string   `json:"name"`
	Values []Number `json:"values"`
}

// DiffRequest names two branches.
type DiffRequest struct {
	A string `json:"a"`
	B string `json:"b"`
}

// Difference is the first place at which two branches differ.
type Difference struct {
	// Pending says that nothing is known yet, and that the page should ask again.
	Pending bool `json:"pending,omitempty"`
	Equal   bool `json:"equal"`
	Change
	// Effect is set where no agent differs at first. It is the first change that reaches one.
	Effect   *Change  `json:"effect,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// Change is one value that differs.
type Change struct {
	Step  int64  `json:"step"`
	Field string `json:"field"`
	// Agent is negative if the field is no agent's.
	Agent int64  `json:"agent"`
	A     string `json:"a"`
	B     string `json:"b"`
	// Cell is the x and y of a cell's field.
	Cell []int `json:"cell,omitempty"`
	// Text says it all in the words of "retick diff".
	Text string `json:"text"`
}

// GIFRequest asks for an animation of the steps From to To of a branch.
type GIFRequest struct {
	Branch string `json:"branch"`
	From   int64  `json:"from"`
	To     int64  `json:"to"`
}

// InputRequest logs inputs at a step and runs that step. In the past this starts a branch.
// The answer is the place after that step.
type InputRequest struct {
	Place
	Inputs []sim.Input `json:"inputs"`
	// Fork, if set, names a branch to start there in any case.
	Fork string `json:"fork"`
	// ReplayActions starts a branch that goes on with an outside controller's logged actions, although
	// they answered other states.
	ReplayActions bool `json:"replay_actions"`
}

// AtEnd is the step of an [InputRequest] for the end of a branch that others may be running on.
const AtEnd = -1
