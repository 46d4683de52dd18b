package server

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

const pond = `"width": 400, "height": 20, "fish": 50, "predators": 1`

var liveModes = []client.Mode{client.Thin, client.Hybrid, client.Fat}

func crumb(x float64) sim.Input { return sim.Input{Kind: "food", Args: []float64{x, 5}} }

func patience(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func joinLive(t *testing.T, url string, o client.Options) *client.Client {
	t.Helper()
	o.Models = testModels()
	c, err := client.Dial(patience(t), url, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func applyLive(t *testing.T, c *client.Client, in sim.Input) (int64, error) {
	receipt, err := c.Send(in)
	if err != nil {
		return 0, err
	}
	return receipt.Wait(patience(t))
}

// meet pauses a simulation and waits until each client, in its own mode still, shows its state.
func meet(t *testing.T, owner caller, path string, clients ...*client.Client) {
	t.Helper()
	want := owner.post(path+"/play", `{"steps_per_second": 0}`).status()
	for _, c := range clients {
		err := c.Watch(patience(t), func(v client.View) bool {
			return !v.Online || v.Predicted || v.Step != want.Step || wire.Hash(v.Hash).String() != want.Hash
		})
		if notices := c.Notices(); err != nil || len(notices) > 0 {
			t.Fatalf("a client did not come to step %d: %v %v", want.Step, err, notices)
		}
	}
}

func TestLiveClientsShareAWorldWhoseRecordingVerifies(t *testing.T) {
	r := start(t, Options{})
	path := r.createOf("fish", pond)
	r.post(path+"/play", `{"steps_per_second": 100}`).ok()
	var clients []*client.Client
	steps := map[client.Mode]int64{}
	for i, mode := range liveModes {
		c := joinLive(t, r.url+path, client.Options{Mode: mode, Name: string(mode)})
		step, err := applyLive(t, c, crumb(float64(i)))
		if _, refusal := applyLive(t, c, crumb(-50)); err != nil || !errors.Is(refusal, sim.ErrRefused) {
			t.Fatalf("%s: a good input gave %v, and one outside the pond %v", mode, err, refusal)
		}
		clients, steps[mode] = append(clients, c), step
	}
	meet(t, r.caller, path, clients...)

	tl, err := timeline.Load([]byte(r.get(path+"/recording").ok()), testModels(), timeline.Options{})
	if err == nil {
		err = tl.Verify(t.Context(), nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	for mode, step := range steps {
		if inputs, _ := tl.Inputs(step); len(inputs) != 1 || !strings.HasPrefix(inputs[0].Sender, string(mode)+"#") {
			t.Errorf("step %d has %v, and not the one input of %s", step, inputs, mode)
		}
	}

	checkpoint := r.post(path+"/checkpoint", "").ok()
	for _, move := range [][2]string{{"/step", `{"steps": 5}`}, {"/seek", `{"step": 1}`}, {"/step", ""}, {"/restore", checkpoint}} {
		r.post(path+move[0], move[1]).ok()
		meet(t, r.caller, path, clients...)
	}
	r.do("DELETE "+path, "").ok()
	if err := clients[0].Watch(patience(t), func(client.View) bool { return true }); !strings.Contains(err.Error(), "deleted") {
		t.Errorf("after the simulation was deleted: %v", err)
	}
}

func TestLiveEveryModelInEveryMode(t *testing.T) {
	r := start(t, Options{})
	for _, model := range testModels() {
		name := model.Describe().Name
		t.Run(name, func(t *testing.T) {
			path := r.createOf(name, "")
			var clients []*client.Client
			for _, mode := range liveModes {
				c := joinLive(t, r.url+path, client.Options{Mode: mode})
				if _, err := c.Send(sim.Set("seed", "7")); err != nil {
					t.Fatal(err)
				}
				clients = append(clients, c)
			}
			r.post(path+"/play", `{"steps_per_second": 60}`).ok()
			for _, c := range clients {
				if _, err := applyLive(t, c, sim.Set("seed", "8")); err != nil {
					t.Fatal(err)
				}
			}
			meet(t, r.caller, path, clients...)
			r.do("DELETE "+path, "").ok()
		})
	}
}

func TestLiveShareLinksKeepTheirRoleUntilRevoked(t *testing.T) {
	r, ada, _ := startShared(t, Options{})
	path := ada.createOf("fish", pond)
	ada.post(path+"/play", `{"steps_per_second": 100}`).ok()
	if _, err := client.Dial(patience(t), r.url+path, client.Options{}); err == nil || !strings.Contains(err.Error(), "401") {
		t.Errorf("without a token: %v", err)
	}
	watch, steer := parse[shareLink](ada.post(path+"/share", `{"role": "watch"}`)), parse[shareLink](ada.post(path+"/share", `{"role": "steer"}`))
	watcher, steerer := joinLive(t, watch.URL, client.Options{}), joinLive(t, steer.URL, client.Options{})
	if _, err := applyLive(t, watcher, crumb(1)); !errors.Is(err, sim.ErrRefused) {
		t.Errorf("a watcher's input: %v", err)
	}
	raw := dialRaw(t, r.as(watch.Token), path)
	raw.send(greeting(), wire.Append(nil, &wire.Submit{N: 1, Input: crumb(1)}))
	if got, err := raw.await(`"outcome"`); !bytes.Contains(got, []byte("may watch, but not steer")) {
		t.Errorf("the server answered a watcher's input with %q, %v", got, err)
	}
	if _, err := applyLive(t, steerer, crumb(1)); err != nil {
		t.Error(err)
	}
	ada.do("DELETE "+path+"/share/"+steer.ID, "").ok()
	if err := steerer.Watch(patience(t), func(client.View) bool { return true }); !strings.Contains(err.Error(), "revoked") {
		t.Errorf("after its link was revoked: %v", err)
	}
	meet(t, ada, path, watcher)
}

// rawSocket is a client that can say anything.
type rawSocket struct {
	*websocket.Conn
	ctx context.Context
}

func dialRaw(t *testing.T, c caller, path string) rawSocket {
	t.Helper()
	ctx := patience(t)
	ws, _, err := websocket.Dial(ctx, c.url+path+"/live", &websocket.DialOptions{HTTPHeader: c.header}) //nolint:bodyclose // The library closes it.
	if err != nil {
		t.Fatal(err)
	}
	ws.SetReadLimit(-1)
	t.Cleanup(func() { _ = ws.CloseNow() })
	return rawSocket{ws, ctx}
}

func (s rawSocket) send(packets ...[]byte) {
	for _, packet := range packets {
		_ = s.Write(s.ctx, websocket.MessageBinary, packet) // The server may have closed already.
	}
}

// await returns the first packet that holds a text.
func (s rawSocket) await(text string) ([]byte, error) {
	for {
		if _, packet, err := s.Read(s.ctx); err != nil || bytes.Contains(packet, []byte(text)) {
			return packet, err
		}
	}
}

var secrets int

func greeting() []byte {
	secrets++
	return wire.Append(nil, &wire.Hello{Version: wire.Version, Mode: wire.Hybrid, Secret: wire.Hash(secrets).String()})
}

func TestLiveBadMessageClosesOnlyItsOwnConnection(t *testing.T) {
	r := start(t, Options{})
	path := r.createOf("fish", pond)
	r.post(path+"/play", `{"steps_per_second": 100}`).ok()
	bystander := joinLive(t, r.url+path, client.Options{Mode: client.Fat})
	one := func(m wire.Message) []byte { return wire.Append(nil, m) }
	var flood []byte
	for n := range wire.Window + 1 {
		flood = wire.Append(flood, &wire.Submit{N: int64(n + 1), Step: 9000, Input: crumb(1)})
	}
	padded := one(&wire.Resync{Mode: wire.Hybrid})
	padded = append(append([]byte{'a', 0x82, 0x80, 0x08}, "{"+strings.Repeat(" ", 128<<10)+"}\x00"...), padded...)
	for reason, c := range map[string]struct {
		code    websocket.StatusCode
		packets [][]byte
	}{
		"no kind of message":     {wire.CodeMalformed, [][]byte{greeting(), []byte("\xff\xfegarbage")}},
		"cut short":              {wire.CodeMalformed, [][]byte{greeting()[:9]}},
		"hello must come first":  {wire.CodeMalformed, [][]byte{one(&wire.Ack{})}},
		"only a server sends":    {wire.CodeMalformed, [][]byte{greeting(), one(&wire.Stepped{})}},
		"cannot be acknowledged": {wire.CodeMalformed, [][]byte{greeting(), one(&wire.Ack{Packets: 1 << 40})}},
		"does not follow":        {wire.CodeMalformed, [][]byte{greeting(), one(&wire.Submit{N: -1})}},
		"is not one of thin":     {wire.CodeMalformed, [][]byte{greeting(), one(&wire.Resync{Mode: "plump"})}},
		"cannot unmarshal":       {wire.CodeMalformed, [][]byte{greeting(), []byte("s\x6f{\"n\":1." + strings.Repeat("5", 103) + "}\x00")}},
		"speaks version 1":       {wire.CodeVersion, [][]byte{one(&wire.Hello{Version: 2})}},
		"over the limit":         {wire.CodeTooLarge, [][]byte{greeting(), make([]byte, 4*wire.MaxClientPacket)}},
		"messages a second":      {wire.CodeTooFast, [][]byte{greeting(), bytes.Repeat(one(&wire.Ack{}), 2*wire.MessageBurst)}},
		"bytes a second":         {wire.CodeTooFast, append([][]byte{greeting()}, slices.Repeat([][]byte{padded}, 200)...)},
		"inputs are waiting":     {wire.CodeTooFast, [][]byte{greeting(), flood}},
	} {
		raw := dialRaw(t, r.caller, path)
		go raw.send(c.packets...)
		_, err := raw.await("\x00never\x00")
		if got, _ := errors.AsType[websocket.CloseError](err); got.Code != c.code || !strings.Contains(got.Reason, reason) {
			t.Errorf("got %v, want %d with %q", err, c.code, reason)
		}
	}
	r.get(path+"/live").refused(426, "WebSocket")
	if _, err := applyLive(t, bystander, crumb(1)); err != nil {
		t.Error(err)
	}
	meet(t, r.caller, path, bystander)
}

func TestLiveClientOutlivesARestart(t *testing.T) {
	data := t.TempDir()
	first := start(t, Options{Data: data})
	path := first.createOf("fish", pond)
	// The server comes back on another port, so the client's connections are steered there.
	var address atomic.Value
	address.Store(strings.TrimPrefix(first.url, "http://"))
	steered := &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, address.Load().(string))
	}}}
	c := joinLive(t, first.url+path, client.Options{Mode: client.Fat, HTTPClient: steered})
	waiting, err := c.Send(crumb(2))
	if err != nil {
		t.Fatal(err)
	}
	eventually(t, "the input was waiting", func() bool { return strings.Contains(first.post(path+"/view/status", "").ok(), `"food"`) })
	first.halt()
	if err := c.Watch(patience(t), func(v client.View) bool { return v.Online }); err != nil {
		t.Fatal(err)
	}
	receipt, err := c.Send(crumb(1))
	if err != nil {
		t.Fatal(err)
	}
	second := start(t, Options{Data: data})
	address.Store(strings.TrimPrefix(second.url, "http://"))
	second.post(path+"/play", `{"steps_per_second": 100}`).ok()
	for _, each := range []*client.Receipt{waiting, receipt} {
		if _, err := each.Wait(patience(t)); err != nil {
			t.Fatal(err)
		}
	}
	meet(t, second.caller, path, c)
	equal(t, "crumbs", strings.Count(second.post(path+"/view/status", "").ok(), `"food"`), 2)
}
