//go:build !js

package viewer_test

import (
	"errors"
	"log/slog"
	"net/http/httptest"
	"testing"

	"github.com/retick/retick/internal/builtin"
	"github.com/retick/retick/internal/server"
	"github.com/retick/retick/internal/viewer/browsertest"
	"github.com/retick/retick/internal/viewer/testdata/walkers"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// run returns a timeline that has run that many steps, with inputs at some of them.
func run(t *testing.T, model sim.Model, values map[string]string, steps int64, inputs map[int64][]sim.Input) *timeline.Timeline {
	t.Helper()
	tl, err := timeline.New(model, sim.Config{Values: values}, timeline.Options{})
	for err == nil && tl.Current() < steps {
		err = tl.Step(inputs[tl.Current()]...)
	}
	if err != nil {
		t.Fatal(err)
	}
	return tl
}

// forkAt starts a branch with an input, and leaves the timeline on it.
func forkAt(t *testing.T, tl *timeline.Timeline, step int64, name string, input sim.Input) {
	t.Helper()
	if err := errors.Join(tl.Seek(t.Context(), step, nil), tl.Fork(name, timeline.ForkOptions{}), tl.Step(input)); err != nil {
		t.Fatal(err)
	}
}

// serve hosts a timeline as "retick view" does, and returns the page's URL.
func serve(t *testing.T, tl *timeline.Timeline) string {
	t.Helper()
	browsertest.Require(t)
	s, err := server.New(server.Options{Models: append(builtin.Models(), walkers.Model), Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	web := httptest.NewServer(s)
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
		web.Close()
	})
	id, err := s.Open(tl)
	if err != nil {
		t.Fatal(err)
	}
	return web.URL + "/?sim=" + id
}
