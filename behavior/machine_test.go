package behavior

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// In these tests the agent is the answer that its behaviour should give.
type (
	state = State[Status]
	list  = []Behavior[Status]
)

func echo(name string) Behavior[Status] { return Func(name, func(s Status) Status { return s }) }

// trace gives a machine the answers r, d and f in turn, and lists where each leads.
func trace(m *Machine[Status], answers string) string {
	var p Place
	var places []string
	for _, answer := range answers {
		p = m.Step(p, Status(strings.IndexRune("rdf", answer)))
		state, behavior := m.Names(p)
		places = append(places, fmt.Sprint(state, ".", behavior, p.Steps))
	}
	return strings.Join(places, " ")
}

func TestAnswersLeadWhereTheStatesSay(t *testing.T) {
	m := New(
		state{Name: "work", Do: list{echo("a"), echo("b")}, Then: "rest", Else: "panic"},
		state{Name: "rest", Do: list{echo("a"), echo("c")}, Then: "work"},
		state{Name: "panic", Do: list{echo("d")}, Else: "work"},
	)
	for answers, want := range map[string]string{
		"rrdrd": "work.a1 work.a2 work.b0 work.b1 rest.a0",
		"dddd":  "work.b0 rest.a0 rest.c0 work.a0",
		"dddf":  "work.b0 rest.a0 rest.c0 rest.a0",
		"rfrdf": "work.a1 panic.d0 panic.d1 panic.d0 work.a0",
	} {
		if got := trace(m, answers); got != want {
			t.Errorf("%s leads to %s, want %s", answers, got, want)
		}
	}
	if n := testing.AllocsPerRun(10, func() { m.Step(Place{}, Done) }); n != 0 {
		t.Errorf("a step allocates %v times", n)
	}
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		first         Behavior[Status]
		answers, want string
	}{
		{Wait[Status](3), "fff", "s.wait1 s.wait2 s.next0"},
		{Wait[Status](0), "f", "s.next0"},
		{echo("a").For(2), "rr", "s.a1 s.next0"},
		{echo("a").For(2), "rf", "s.a1 failed.x0"},
		{echo("a").Within(2), "rr", "s.a1 failed.x0"},
		{echo("a").Within(2), "rd", "s.a1 s.next0"},
		{Wait[Status](2).Within(5), "rr", "s.wait1 s.next0"},
		{Wait[Status](5).Within(2), "rr", "s.wait1 failed.x0"},
	} {
		m := New(state{Name: "s", Do: list{c.first, echo("next")}, Else: "failed"}, state{Name: "failed", Do: list{echo("x")}})
		if got := trace(m, c.answers); got != c.want {
			t.Errorf("%s leads to %s, want %s", c.answers, got, c.want)
		}
	}
}

func TestNewNamesTheMistake(t *testing.T) {
	ok := list{echo("a")}
	for want, states := range map[string][]state{
		`needs a state`:           nil,
		`"a" needs a name of its`: {{Name: "a", Do: ok}, {Name: "a", Do: ok}},
		`"a" has no behaviours`:   {{Name: "a"}},
		`one that is not yet set`: {{Name: "a", Do: list{{}}}},
		`did you mean "forage"`:   {{Name: "forage", Do: ok, Else: "forrage"}},
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("panic %q lacks %q", got, want)
				}
			}()
			New(states...)
		}()
	}
}

func TestCheck(t *testing.T) {
	m := New(state{Name: "a", Do: list{echo("x"), echo("y")}}, state{Name: "b", Do: list{echo("x")}})
	for p, valid := range map[Place]bool{
		{0, 1, 7}: true, {1, 0, 0}: true, {1, 1, 0}: false, {2, 0, 0}: false, {-1, 0, 0}: false, {0, -1, 0}: false, {0, 0, -1}: false,
	} {
		if err := m.Check(p); (err == nil) != valid {
			t.Errorf("Check(%v) = %v", p, err)
		}
	}
}

func TestALimitMayFollowTheAgent(t *testing.T) {
	patience := func(steps *int) int { return *steps }
	m := New(
		State[*int]{Name: "a", Then: "b", Do: []Behavior[*int]{WaitFunc(patience)}},
		State[*int]{Name: "b", Else: "a", Do: []Behavior[*int]{Wait[*int](9).WithinFunc(patience)}},
	)
	var p Place
	var states []int32
	for _, steps := range []int{3, 3, 3, 5, 5, 2, 0} {
		p = m.Step(p, &steps)
		states = append(states, p.State)
	}
	if want := []int32{0, 0, 1, 1, 1, 0, 1}; !slices.Equal(states, want) {
		t.Errorf("the states are %v, want %v", states, want)
	}
}
