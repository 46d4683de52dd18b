// Package behavior drives agents by states, each an ordered list of behaviours.
//
// In each step an agent's current [Behavior] runs once. When it is done the next in the list takes
// over, in the following step. The end of the list, or a failure, leads to the [State] that is
// named for it. A [Machine] holds the states and never changes. An agent holds only its [Place],
// which is plain data, so a rewind into the middle of a journey needs no code.
//
// The type A is whatever a behaviour needs to see and act: in a continuous model, say, pointers to
// the agent and the world, and on a grid its view and its actions.
//
// The package touches no clock, file or network, and keeps no state.
package behavior

// Status is what a behaviour answers.
type Status uint8

const (
	// Running asks for the same behaviour in the next step.
	Running Status = iota
	// Done moves on to the next behaviour in the list.
	Done
	// Failed abandons the list.
	Failed
)

// Behavior is one thing that an agent can do. Any number of states and machines may share one.
// Whatever it must remember belongs in the agent, where it is saved.
type Behavior[A any] struct {
	name string
	run  func(agent A) Status
	// expiry, if set, answers for a behaviour that is still running after that many steps.
	expiry func(agent A, steps int64) Status
}

// Func returns the behaviour that calls run in each step. The name is for people.
func Func[A any](name string, run func(agent A) Status) Behavior[A] {
	return Behavior[A]{name: name, run: run}
}

// Wait returns the behaviour "wait", which does nothing for that many steps, and at least one.
func Wait[A any](steps int) Behavior[A] { return WaitFunc(func(A) int { return steps }) }

// WaitFunc is as [Wait], for a time that depends on the agent or on a key.
func WaitFunc[A any](steps func(agent A) int) Behavior[A] {
	return Func("wait", func(A) Status { return Running }).ForFunc(steps)
}

// For returns b, changed to be done if it is still running after that many steps.
func (b Behavior[A]) For(steps int) Behavior[A] { return b.ForFunc(func(A) int { return steps }) }

// ForFunc is as For, for a time that depends on the agent or on a key. It asks in each step, so a
// change of a live key counts at once. To wait a random time, draw it once and keep it in the agent.
func (b Behavior[A]) ForFunc(steps func(agent A) int) Behavior[A] { return b.limited(steps, Done) }

// Within returns b, changed to fail if it is still running after that many steps.
func (b Behavior[A]) Within(steps int) Behavior[A] { return b.WithinFunc(func(A) int { return steps }) }

// WithinFunc is as Within, for a time that depends on the agent or on a key.
func (b Behavior[A]) WithinFunc(steps func(agent A) int) Behavior[A] { return b.limited(steps, Failed) }

// limited adds a limit. Of two that expire in one step, the earlier one answers.
func (b Behavior[A]) limited(limit func(A) int, answer Status) Behavior[A] {
	earlier := b.expiry
	b.expiry = func(agent A, steps int64) Status {
		status := Running
		if earlier != nil {
			status = earlier(agent, steps)
		}
		if status == Running && steps >= int64(limit(agent)) {
			return answer
		}
		return status
	}
	return b
}
