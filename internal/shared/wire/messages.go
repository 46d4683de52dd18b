package wire

import (
	"fmt"

	"github.com/retick/retick/sim"
)

// Message is a pointer to one of this file's message types.
type Message interface{ kind() byte }

// Hello is a client's first message.
type Hello struct {
	Version int  `json:"version"`
	Mode    Mode `json:"mode"`
	// Secret is random, and the same on each connection of one client.
	Secret string `json:"secret"`
	Name   string `json:"name,omitempty"`
	// World and Seq say which event a client that holds the world has heard last.
	World string `json:"world,omitempty"`
	Seq   int64  `json:"seq,omitempty"`
}

// Submit sends a client's Nth input, counted from 1, and asks for a step.
type Submit struct {
	N     int64     `json:"n"`
	Step  int64     `json:"step"`
	Input sim.Input `json:"input"`
}

// Ack says how many packets of this connection the client has dealt with.
type Ack struct {
	Packets int64 `json:"packets"`
	// Ping, unless zero, comes back in a [Pong].
	Ping int64 `json:"ping,omitempty"`
}

// Resync asks for a snapshot, or in thin mode for a key image. It may change the mode.
type Resync struct {
	Mode Mode `json:"mode"`
}

// Welcome is a server's first message.
type Welcome struct {
	Version int `json:"version"`
	// World names this run of events. It changes when the server restarts.
	World string `json:"world"`
	// Sender marks this client's inputs. It changes only if the server has forgotten the client.
	Sender string `json:"sender"`
	// Since is the World in which the server first met this client. While it and Sender stay the same,
	// the server has all of the client's receipts, even after a restart.
	Since string          `json:"since,omitempty"`
	Steer bool            `json:"steer"`
	Model sim.Description `json:"model"`
}

// Outcome is what has become of an input.
type Outcome string

// An input is queued and then applied, unless it is refused at either point.
const (
	Waiting Outcome = "queued"
	Applied Outcome = "applied"
	Refused Outcome = "refused"
)

// Receipt tells a client about its Nth input.
type Receipt struct {
	N       int64   `json:"n"`
	Outcome Outcome `json:"outcome"`
	Step    int64   `json:"step"`
	Reason  string  `json:"reason,omitempty"`
}

// Pong answers an [Ack].
type Pong struct {
	Ping int64 `json:"ping"`
}

// Queued is the event that gives an input its step. Input.Sender and N say whose it is.
type Queued struct {
	Seq   int64     `json:"seq"`
	N     int64     `json:"n"`
	Step  int64     `json:"step"`
	Input sim.Input `json:"input"`
}

// Shown returns the waiting inputs as a page shows them: the first [Window], without long arguments.
func Shown(queue []Queued) (inputs []sim.Input) {
	const maxArgs = 8
	for _, q := range queue[:min(len(queue), Window)] {
		in := q.Input
		if in.Agents, in.Value = nil, fmt.Sprintf("%.80s", in.Value); len(in.Args) > maxArgs {
			in.Args = nil
		}
		inputs = append(inputs, in)
	}
	return inputs
}

// Stepped is the event that state Step, with these inputs, became a state with this hash.
type Stepped struct {
	Seq    int64       `json:"seq"`
	Step   int64       `json:"step"`
	Inputs []sim.Input `json:"inputs,omitempty"`
	Hash   Hash        `json:"hash"`
}

// Paced is the event that the server plays at another rate. Zero is a pause.
type Paced struct {
	Seq            int64   `json:"seq"`
	StepsPerSecond float64 `json:"steps_per_second"`
}

// Snapshot is the world as it stood after the event Seq.
type Snapshot struct {
	Seq            int64    `json:"seq"`
	StepsPerSecond float64  `json:"steps_per_second"`
	Queue          []Queued `json:"queue,omitempty"`
	// Checkpoint is a .retick file.
	Checkpoint []byte `json:"-"`
}

// Image is a picture of the world, for thin clients.
type Image struct {
	// Key is set if Pixels hold every pixel, and not the difference from the image before.
	Key            bool    `json:"key,omitempty"`
	Width          int     `json:"width"`
	Height         int     `json:"height"`
	Step           int64   `json:"step"`
	Hash           Hash    `json:"hash"`
	StepsPerSecond float64 `json:"steps_per_second"`
	// Area holds the world's x and y at the top left corner, and then at the bottom right.
	Area    [4]float64 `json:"area"`
	Metrics []Metric   `json:"metrics,omitempty"`
	Legend  []Swatch   `json:"legend,omitempty"`
	// Live holds the present values of the keys that may change.
	Live map[string]string `json:"live,omitempty"`
	// Done says that the world has come to its end.
	Done bool `json:"done,omitempty"`
	// Waiting holds inputs that wait for their step, as [Shown] picks them.
	Waiting []sim.Input `json:"waiting,omitempty"`
	// Pixels is in the format of package pixels.
	Pixels []byte `json:"-"`
}

// Metric is one of a world's metrics. Value is nil if it is not finite.
type Metric struct {
	Name  string   `json:"name"`
	Value *float64 `json:"value"`
}

// Swatch is an entry of a legend, with its colour as "#rrggbb".
type Swatch struct {
	Label string `json:"label"`
	Color string `json:"color"`
}

// Clients send the lower-case kinds, and servers the upper-case ones.
func (*Hello) kind() byte    { return 'h' }
func (*Submit) kind() byte   { return 's' }
func (*Ack) kind() byte      { return 'a' }
func (*Resync) kind() byte   { return 'r' }
func (*Welcome) kind() byte  { return 'W' }
func (*Receipt) kind() byte  { return 'R' }
func (*Pong) kind() byte     { return 'O' }
func (*Queued) kind() byte   { return 'Q' }
func (*Stepped) kind() byte  { return 'S' }
func (*Paced) kind() byte    { return 'P' }
func (*Snapshot) kind() byte { return 'C' }
func (*Image) kind() byte    { return 'I' }

// blank returns an empty message of that kind, or nil.
func blank(kind byte) Message {
	switch kind {
	case 'h':
		return new(Hello)
	case 's':
		return new(Submit)
	case 'a':
		return new(Ack)
	case 'r':
		return new(Resync)
	case 'W':
		return new(Welcome)
	case 'R':
		return new(Receipt)
	case 'O':
		return new(Pong)
	case 'Q':
		return new(Queued)
	case 'S':
		return new(Stepped)
	case 'P':
		return new(Paced)
	case 'C':
		return new(Snapshot)
	case 'I':
		return new(Image)
	}
	return nil
}

// payload returns where a message keeps the bytes that travel outside its JSON, or nil.
func payload(m Message) *[]byte {
	switch m := m.(type) {
	case *Snapshot:
		return &m.Checkpoint
	case *Image:
		return &m.Pixels
	}
	return nil
}
