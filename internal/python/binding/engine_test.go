package binding

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/retick/retick/sim"
)

// The calls themselves are tested from Python. These tests are for what it cannot reach.

var fragile = sim.Define(sim.Definition[struct{}, struct{ N int }]{
	Name:    "fragile",
	Step:    func(*sim.Context[struct{}], *struct{ N int }) error { return nil },
	Metrics: func(*sim.Context[struct{}], *struct{ N int }, *sim.Metrics) { panic("no metrics") },
})

type answer struct {
	Value       any
	Kind, Error string
}

func decodeAnswer(t *testing.T, message []byte) (a answer) {
	t.Helper()
	if len(message) > 0 {
		if _, err := (request{in: message}).decodeAll(&a); err != nil {
			t.Fatal(err)
		}
	}
	return a
}

func encodeCall(handle int64, name, args string) []byte {
	var in []byte
	if args != "" {
		in = appendPart(nil, []byte(args))
	}
	call := make([]byte, HeaderSize)
	binary.LittleEndian.PutUint64(call, uint64(handle))
	binary.LittleEndian.PutUint64(call[8:], uint64(len(in)))
	copy(call[24:], name)
	return append(call, in...)
}

func TestAStreamOfCallsOutlivesItsErrors(t *testing.T) {
	calls := []struct {
		request []byte
		want    answer
	}{
		{encodeCall(0, "new", `{"model": "fragile"}`), answer{Value: 1.0}},
		{encodeCall(1, "step", ""), answer{}},
		{encodeCall(1, "metrics", ""), answer{Error: "panicked in metrics"}},
		{encodeCall(1, "fly", ""), answer{Error: `no call "fly"`}},
		{encodeCall(1, "run", ""), answer{Error: "malformed"}},
		{encodeCall(0, "thaw", `{"format": 2}`), answer{Kind: "recording", Error: "format 2"}},
		{encodeCall(1, "step_index", ""), answer{Value: 1.0}},
		{encodeCall(2, "step", ""), answer{Kind: "closed", Error: "closed"}},
	}
	var requests, answers bytes.Buffer
	for _, c := range calls {
		requests.Write(c.request)
	}
	e := NewEngine([]sim.Model{fragile})
	e.Serve(struct {
		io.Reader
		io.Writer
	}{&requests, &answers})
	for i, c := range calls {
		got := decodeAnswer(t, answers.Next(int(binary.LittleEndian.Uint64(answers.Next(8)))))
		if got.Value != c.want.Value || got.Kind != c.want.Kind || !strings.Contains(got.Error, c.want.Error) {
			t.Errorf("call %d: got %+v, want %+v", i, got, c.want)
		}
	}
	if len(e.objects) > 0 {
		t.Error("an object outlived the stream")
	}
}

// FuzzThaw covers the one message that is stored, in pickles.
func FuzzThaw(f *testing.F) {
	e := NewEngine([]sim.Model{fragile})
	for handle, history := range []bool{false, true} {
		args, _ := json.Marshal(map[string]any{"model": "fragile", "history": history})
		e.Call(Header{Name: []byte("new")}, appendPart(nil, args), nil)
		parts, err := splitParts(e.Call(Header{Handle: int64(handle + 1), Name: []byte("freeze")}, nil, nil))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(parts[1])
	}
	f.Fuzz(func(t *testing.T, frozen []byte) {
		defer e.closeAll()
		if got := decodeAnswer(t, e.Call(Header{Name: []byte("thaw")}, frozen, nil)); got.Value == nil && got.Kind != "recording" {
			t.Errorf("got %+v", got)
		}
	})
}
