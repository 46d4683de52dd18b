package wire

import (
	"bytes"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/sim"
)

func samples() []Message {
	click := sim.Input{Kind: "food", Args: []float64{0.1, 5e-324, math.MaxFloat64}, Sender: "zoë#1"}
	return []Message{
		&Hello{Version: Version, Mode: Fat, Secret: "s", Name: "zoë", World: "w", Seq: 4},
		&Submit{N: 1, Step: 9, Input: sim.Set("seed", "3")},
		&Ack{Packets: 3, Ping: 17},
		&Resync{Mode: Thin},
		&Welcome{Version: Version, World: "w", Sender: "zoë#1", Steer: true, Model: sim.Description{Name: "fish"}},
		&Receipt{N: 1, Outcome: Refused, Step: 9, Reason: "no"},
		&Pong{Ping: 17},
		&Queued{Seq: 5, N: 1, Step: 9, Input: click},
		&Stepped{Seq: 6, Step: 9, Inputs: []sim.Input{click}, Hash: math.MaxUint64},
		&Paced{Seq: 7, StepsPerSecond: 0.5},
		&Snapshot{Seq: 7, Queue: []Queued{{N: 2, Input: click}}, Checkpoint: bytes.Repeat([]byte{7}, 300)},
		&Image{Key: true, Width: 2, Height: 1, Metrics: []Metric{{Name: "nan"}}, Pixels: []byte{1}},
	}
}

func decodeAll(packet []byte) (all []Message, err error) {
	for m, err := range Messages(packet) {
		if err != nil {
			return nil, err
		}
		all = append(all, m)
	}
	return all, nil
}

func encodeAll(all []Message) (packet []byte) {
	for _, m := range all {
		packet = Append(packet, m)
	}
	return packet
}

func TestEveryMessageSurvivesOnePacket(t *testing.T) {
	got, err := decodeAll(encodeAll(samples()))
	if err != nil || !reflect.DeepEqual(got, samples()) {
		t.Fatalf("got %v, %v", got, err)
	}
}

func TestMinusZeroKeepsItsSign(t *testing.T) {
	got, err := decodeAll(Append(nil, &Submit{Input: sim.Input{Args: []float64{math.Copysign(0, -1)}}}))
	if err != nil || !math.Signbit(got[0].(*Submit).Input.Args[0]) {
		t.Fatalf("got %v, %v", got, err)
	}
}

// The bytes are those of the example in docs/protocol.md.
func TestTheEncodingIsAsDocumented(t *testing.T) {
	got := Append(nil, &Stepped{Seq: 12, Step: 9, Hash: 0x9f2c0a41d37be655})
	if want := "S\x2d" + `{"seq":12,"step":9,"hash":"9f2c0a41d37be655"}` + "\x00"; string(got) != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestAStepWithoutInputsStaysUnder100Bytes(t *testing.T) {
	if n := len(Append(nil, &Stepped{Seq: math.MaxInt64, Step: math.MaxInt64})); n >= 100 {
		t.Fatalf("%d bytes", n)
	}
}

func TestMalformedPacketsNameTheirFault(t *testing.T) {
	for packet, want := range map[string]string{
		"":                          "empty",
		"?\x02{}\x00":               "no kind of message",
		"a\x02{}":                   "cut short",
		"a\xff\xff\xff\xff\x7f":     "cut short",
		"a\x02{]\x00":               "invalid character",
		"a\x02{}\x01x":              "no payload",
		"S\x0c{\"hash\":\"f\"}\x00": "16 hex digits",
		"a\x02{}\x00a":              "cut short",
	} {
		if _, err := decodeAll([]byte(packet)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", packet, err, want)
		}
	}
}

func TestBucketAllowsItsBurstAndThenItsRate(t *testing.T) {
	b := Bucket{PerSecond: 10, Burst: 5}
	if !b.Take(0, 5) || b.Take(0, 1) || !b.Take(200*time.Millisecond, 2) || b.Take(time.Hour, 6) {
		t.Fatal("the bucket miscounts")
	}
}

func FuzzMessages(f *testing.F) {
	for _, m := range samples() {
		f.Add(Append(nil, m))
	}
	f.Fuzz(func(t *testing.T, packet []byte) {
		first, err := decodeAll(packet)
		if err != nil {
			return
		}
		canonical := encodeAll(first)
		second, err := decodeAll(canonical)
		if err != nil || !bytes.Equal(encodeAll(second), canonical) {
			t.Fatalf("%q does not survive a second trip: %v", canonical, err)
		}
	})
}
