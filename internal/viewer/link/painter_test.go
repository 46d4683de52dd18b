package link

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/internal/viewer/testdata/walkers"
	"github.com/retick/retick/sim"
)

// The layouts that Painter documents.
type (
	point struct {
		X, Y, Z, Radius float32
		Heading         [4]int8
		Color           sim.Color
		ID              float64
	}
	lineEnd struct {
		X, Y, Z float32
		Color   sim.Color
	}
	run struct {
		Count uint32
		Color sim.Color
	}
)

func split(t *testing.T, frame []byte) (h header, rest *bytes.Reader) {
	t.Helper()
	end := 4 + binary.LittleEndian.Uint32(frame)
	if err := json.Unmarshal(frame[4:end], &h); err != nil || end%8 != 0 {
		t.Fatalf("a header that ends at %d: %v", end, err)
	}
	return h, bytes.NewReader(frame[end:])
}

func read[T any](t *testing.T, from *bytes.Reader, n int) []T {
	t.Helper()
	items := make([]T, n)
	if err := binary.Read(from, binary.LittleEndian, items); err != nil {
		t.Fatal(err)
	}
	return items
}

func TestAFrameHoldsTheDrawingAndTheSelectedAgent(t *testing.T) {
	s := start(t, 7, nil)
	h, rest := split(t, askBytes(t, s, OpFrame, FrameRequest{Place{"main", 7}, new(int64(1))}))
	equal(t, "counts", []int{h.Points, h.Lines, h.OwnLines, h.Runs}, []int{3, 1, 1, 0})
	equal(t, "point", read[point](t, rest, 3)[2], point{X: 7, Y: 30, Radius: 2, Color: walkers.Red, ID: 2})
	equal(t, "belief", read[lineEnd](t, rest, 2), []lineEnd{{7, 20, 0, walkers.Red}, {100, 50, 0, walkers.Red}})
	equal(t, "cells", read[sim.Color](t, rest, 4), []sim.Color{walkers.Blue, {}, {}, {}})
	equal(t, "bytes left", rest.Len(), 0)
	equal(t, "agent", h.Agent, &agent{
		ID: 1, Fields: [][2]string{{"behavior", "walk " + walkers.Markup}, {"position_x", "7"}, {"position_y", "20"}},
		Panels: []panel{{"Peers", []string{"sender"}, [][]string{{"99"}}, 1}}, Terms: map[string]term{},
	})

	h, _ = split(t, askBytes(t, s, OpFrame, FrameRequest{Place{"main", 7}, new(int64(3))}))
	equal(t, "an agent that there is not", h.Agent, (*agent)(nil))
}

func TestTooManyLinesAreSampledEvenlyButBeliefsAreKept(t *testing.T) {
	s := start(t, 0, map[string]string{"links": "120000"})
	h, rest := split(t, askBytes(t, s, OpFrame, FrameRequest{Place{"main", 0}, new(int64(0))}))
	equal(t, "counts", []int{h.Lines, h.OwnLines}, []int{maxLines + 1, 1})
	equal(t, "the note", h.Sampled, []string{"1 in 3 lines is shown"})
	read[point](t, rest, h.Points)
	lines := read[[2]lineEnd](t, rest, h.Lines)
	equal(t, "the sample", lines[1000][1].X, float32(1000*120_000/maxLines))
	equal(t, "the belief", lines[maxLines][1].Color, walkers.Red)
}

func TestAFarWorldKeepsItsPrecisionAndPlainGroundIsSmall(t *testing.T) {
	far := dmath.Vec3{X: 1e9, Y: -1e9}
	f := sim.Frame{Width: 100, Height: 100, Min: far, Max: far.Add(dmath.Vec3{X: 1, Y: 1})}
	f.Cells = append(slices.Repeat([]sim.Color{walkers.Blue}, 9999), walkers.Red)
	f.Points = []sim.Point{{Pos: far.Add(dmath.Vec3{X: 0.25}), Heading: dmath.Vec3{Y: -3}, ID: 1 << 40}}
	frame, err := encode(&f, &header{Metrics: []reading{{"ratio", Number(math.NaN())}}}, 0)
	if err != nil || !bytes.Contains(frame, []byte(`"value":null`)) {
		t.Fatalf("%q, %v", frame, err)
	}
	h, rest := split(t, frame)
	equal(t, "point", read[point](t, rest, 1)[0], point{X: 0.25, Heading: [4]int8{0, -127}, ID: 1 << 40})
	equal(t, "runs", read[run](t, rest, h.Runs), []run{{9999, walkers.Blue}, {1, walkers.Red}})

	f.Cells = f.Cells[1:]
	if _, err := encode(&f, &header{}, 0); err == nil {
		t.Error("a raster that lacks a cell was taken")
	}
}

func TestACrowdIsSampledButTheSelectedAgentIsKept(t *testing.T) {
	s := start(t, 0, map[string]string{"crowd": "499997"})
	for id := range int64(3) {
		h, rest := split(t, askBytes(t, s, OpFrame, FrameRequest{Place{"main", 0}, &id}))
		kept := slices.ContainsFunc(read[point](t, rest, 3), func(p point) bool { return p.ID == float64(id) })
		if !kept || math.Abs(float64(h.Points-maxPoints)) > 100 || !slices.Equal(h.Sampled, []string{"1 in 2 points is shown"}) {
			t.Errorf("agent %d: kept is %v among %d points, with the note %q", id, kept, h.Points, h.Sampled)
		}
	}
}

type mood int64

func (m mood) String() string { return [...]string{"calm", "cross"}[m] }

func TestCellsReadAsTheyAre(t *testing.T) {
	type creature struct {
		Mood mood
		Gene uint64
		Age  float64
	}
	type state struct{ All sim.Table[creature] }
	type context = sim.Context[struct{}]
	world, err := sim.Define(sim.Definition[struct{}, state]{
		Name: "moody", Step: func(*context, *state) error { return nil },
		Init: func(_ *context, s *state) error {
			for range 1000 {
				s.All.Add(creature{1, math.MaxUint64, math.NaN()})
			}
			return nil
		},
		DrawAgent: func(_ *context, _ *state, _ int64, f *sim.Frame) {
			f.Terms = append(f.Terms, sim.Term{Name: "age", Unit: "s", Help: "since birth"})
			f.Panels = append(f.Panels, sim.Panel{Title: "Friends", Columns: []sim.Column{{Name: "peer", Ints: make([]int64, 150)}}})
		},
	}).New(sim.Config{})
	if err != nil {
		t.Fatal(err)
	}
	// There is room for only one column at a time.
	a := inspect(world, 7, new(sim.Frame), 10_000)
	equal(t, "fields", a.Fields, [][2]string{{"age", "NaN"}, {"gene", "18446744073709551615"}, {"mood", "cross"}})
	equal(t, "the panel", []int{len(a.Panels[0].Rows), a.Panels[0].Count}, []int{maxPanelRows, 150})
	equal(t, "the term", a.Terms["age"], term{"s", "since birth"})
	if a = inspect(world, 7, new(sim.Frame), 1000); !strings.Contains(a.Note, "the table agents needs") {
		t.Errorf("without room for a column: %+v", a)
	}
}

func TestWhatWouldNotFitIsRefused(t *testing.T) {
	s := start(t, 3, map[string]string{"links": "1000"})
	for op, body := range map[string]string{OpFrame: `{"branch": "main"}`, OpGIF: `{"branch": "main", "to": 3}`, OpSave: ""} {
		_, err := s.Ask(t.Context(), Question{Op: op, Body: []byte(body), MaxBytes: 100})
		if !errors.As(err, new(*memory.LimitError)) {
			t.Errorf("%s gave %v", op, err)
		}
	}
}

func TestTheLegendTellsLinksAndZonesFromAgents(t *testing.T) {
	faint := walkers.Blue
	faint.A = 40
	f := sim.Frame{
		Points: []sim.Point{{Color: walkers.Red}}, Lines: []sim.Line{{Color: walkers.Red}, {Color: faint}}, Shapes: []sim.Shape{{Color: walkers.Green}},
		Legend: []sim.Swatch{{Color: walkers.Red}, {Color: walkers.Blue}, {Color: walkers.Green}, {Label: "a note"}},
	}
	equal(t, "the legend", legendOf(&f), []swatch{{"", "#ff0000ff", ""}, {"", "#0000ffff", "line"}, {"", "#00ff00ff", "area"}, {Label: "a note"}})
}
