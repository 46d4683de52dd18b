package worker

import (
	"context"
	"syscall/js"

	"github.com/retick/retick/internal/shared/remote"
	"github.com/retick/retick/internal/shared/wire"
)

// socket is the browser's WebSocket. A library for it would bring net/http into the engine.
type socket struct {
	ws      js.Value
	handler js.Func
	// events has room for all that the server may send without an acknowledgement.
	events chan js.Value
}

var socketEvents = []string{"onopen", "onmessage", "onclose"}

func dialer(url string) remote.Dialer {
	return func(ctx context.Context) (remote.Conn, error) {
		s := &socket{ws: js.Global().Get("WebSocket").New(url), events: make(chan js.Value, 512)}
		s.ws.Set("binaryType", "arraybuffer")
		s.handler = js.FuncOf(func(_ js.Value, args []js.Value) any {
			s.events <- args[0]
			return nil
		})
		for _, name := range socketEvents {
			s.ws.Set(name, s.handler)
		}
		if _, err := s.next(ctx); err != nil {
			s.Close()
			return nil, err
		}
		return s, nil
	}
}

func (s *socket) next(ctx context.Context) (js.Value, error) {
	select {
	case event := <-s.events:
		if event.Get("type").String() == "close" {
			return event, wire.Closed(event.Get("code").Int(), event.Get("reason").String())
		}
		return event, nil
	case <-ctx.Done():
		return js.Null(), ctx.Err()
	}
}

func (s *socket) Read(ctx context.Context) ([]byte, error) {
	event, err := s.next(ctx)
	if err != nil {
		return nil, err
	}
	return bytesOf(js.Global().Get("Uint8Array").New(event.Get("data"))), nil
}

func (s *socket) Write(_ context.Context, packet []byte) error {
	s.ws.Call("send", arrayOf(packet))
	return nil
}

func (s *socket) Close() {
	for _, name := range socketEvents {
		s.ws.Set(name, js.Null())
	}
	s.handler.Release()
	s.ws.Call("close")
}
