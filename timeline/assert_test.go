package timeline_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func get[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		ok(t, err)
		return value
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func fails(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got the error %v, want one with %q", err, want)
	}
}

func start(t testing.TB, s subject, opts timeline.Options) *timeline.Timeline {
	t.Helper()
	return get(timeline.New(s.model, sim.Config{Values: s.values}, opts))(t)
}

var models = []sim.Model{testkit.Model}

// ranTo returns the walkers' timeline at that step.
func ranTo(t testing.TB, step int64, opts timeline.Options) *timeline.Timeline {
	t.Helper()
	tl := start(t, walkers, opts)
	ok(t, tl.Seek(t.Context(), step, nil))
	return tl
}

func bytesOf(t testing.TB, tl *timeline.Timeline) []byte {
	t.Helper()
	var out bytes.Buffer
	n := get(tl.WriteTo(&out))(t)
	equal(t, n, int64(out.Len()))
	return out.Bytes()
}

func poke(id, by float64) sim.Input { return sim.Input{Kind: "poke", Args: []float64{id, by}} }
