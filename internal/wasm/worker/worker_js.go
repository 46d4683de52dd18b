package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"syscall/js"

	"github.com/retick/retick/internal/viewer/link"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// maxMemory bounds a world. WebAssembly can address 4 GiB, and a timeline holds several worlds.
const maxMemory = 1 << 30

type worker struct {
	models []sim.Model
	live   live

	// Of a static site.
	timeline *timeline.Timeline
	session  *link.Session
}

// Serve answers the page for good.
func Serve(models []sim.Model) {
	w := &worker{models: models}
	requests := make(chan js.Value, 1024)
	js.Global().Set("onmessage", js.FuncOf(func(_ js.Value, args []js.Value) any {
		requests <- args[0].Get("data")
		return nil
	}))
	post(map[string]any{"id": 0})
	for request := range requests {
		id := request.Get("id")
		body, err := w.answer(request.Get("op").String(), bytesOf(request.Get("body")))
		if err != nil {
			post(map[string]any{"id": id, "error": err.Error()})
			continue
		}
		buffer := arrayOf(body).Get("buffer")
		post(map[string]any{"id": id, "body": buffer}, buffer)
	}
}

func (w *worker) answer(op string, body []byte) (answer []byte, err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("the model panicked: %v", v)
		}
	}()
	switch op {
	case "site.open":
		return nil, w.show(w.load(body))
	case "site.check":
		_, err := w.load(body)
		return nil, err
	case "site.start":
		return nil, w.show(w.start(body))
	case "site.try":
		_, err := w.start(body)
		return nil, err
	case "live.join":
		return nil, w.live.join(body, w.models)
	case "live.report":
		go w.live.report()
		return nil, nil
	case "live.frame":
		return w.live.frame(body)
	case "live.send":
		return nil, w.live.send(body)
	}
	if w.session == nil {
		return nil, errors.New("no recording is open")
	}
	a, err := w.session.Ask(context.Background(), link.Question{Op: op, Body: body, MaySteer: true, MaxBytes: maxMemory})
	return a.Body, err
}

func (w *worker) load(recording []byte) (*timeline.Timeline, error) {
	return timeline.Load(recording, w.models, timeline.Options{MaxMemory: maxMemory, GuardActions: true})
}

// start begins a new run of the model that is open. Keys that name files keep their contents.
func (w *worker) start(body []byte) (*timeline.Timeline, error) {
	var values map[string]string
	if err := json.Unmarshal(body, &values); err != nil {
		return nil, err
	}
	config := w.timeline.Config()
	config.Values = values
	return timeline.New(w.timeline.Model(), config, timeline.Options{GuardActions: true})
}

func (w *worker) show(tl *timeline.Timeline, err error) error {
	if err == nil {
		w.timeline, w.session = tl, link.NewSession(tl)
	}
	return err
}

func post(message map[string]any, transfer ...any) {
	js.Global().Call("postMessage", message, transfer)
}

func bytesOf(array js.Value) []byte {
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}

func arrayOf(data []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}
