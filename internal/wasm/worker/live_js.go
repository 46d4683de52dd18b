package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"syscall/js"
	"time"

	"github.com/retick/retick/internal/shared/remote"
	"github.com/retick/retick/internal/shared/replica"
	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/internal/viewer/link"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

// newsGap spaces the news of a fast world. No screen shows more.
const newsGap = 8 * time.Millisecond

// live is the page's client of a shared world.
type live struct {
	client  *remote.Client
	painter link.Painter
}

func (l *live) join(body []byte, models []sim.Model) (err error) {
	var request struct {
		URL, Name, Secret string
		Mode              wire.Mode
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return err
	}
	options := replica.Options{
		Mode: request.Mode, Name: request.Name, Secret: request.Secret, Models: models, MaxMemory: maxMemory, StillWhenPaused: true,
	}
	l.painter.MaxBytes = maxMemory
	l.client, err = remote.Start(context.Background(), dialer(request.URL), options)
	return err
}

// report posts news after each change, until the client stops.
func (l *live) report() {
	seen := int64(-1)
	for {
		err := l.client.Wait(context.Background(), func(m *replica.Machine) bool {
			if m.Changes() == seen {
				return false
			}
			seen = m.Changes()
			v := m.View()
			tell(map[string]any{"mode": string(v.Mode), "online": v.Online, "pace": v.StepsPerSecond, "waiting": plain(m.Waiting())})
			for _, n := range m.TakeNotices() {
				tell(map[string]any{"notice": n.Text, "spoiled": arrayOf(n.Spoiled)})
			}
			return true
		})
		if err != nil {
			tell(map[string]any{"ended": true, "notice": err.Error()})
			return
		}
		time.Sleep(newsGap)
	}
}

// plain returns inputs as the page's own objects.
func plain(inputs []sim.Input) js.Value {
	text, _ := json.Marshal(append([]sim.Input{}, inputs...)) // They came as JSON.
	return js.Global().Get("JSON").Call("parse", string(text))
}

func tell(report map[string]any) { post(map[string]any{"report": report}) }

// frame returns a viewer's frame and then a 0 or, after a fall back to thin, an image message whose
// payload is plain RGBA and then a 1.
func (l *live) frame(body []byte) (frame []byte, err error) {
	var agent *int64
	if err := json.Unmarshal(body, &agent); err != nil {
		return nil, err
	}
	// Between a world and the first picture there is nothing to draw.
	stopped := l.client.Wait(context.Background(), func(m *replica.Machine) bool {
		switch v := m.View(); {
		case v.World != nil:
			frame, err = l.painter.Paint(v.World, link.Place{Branch: timeline.Main, Step: v.Step}, v.Hash, agent)
			frame = append(frame, 0)
		case v.Image != nil:
			message := *v.About
			message.Pixels = v.Image.Pix
			frame = append(wire.Append(nil, &message), 1)
		}
		return frame != nil
	})
	return frame, cmp.Or(stopped, err)
}

func (l *live) send(body []byte) error {
	var inputs []sim.Input
	if err := json.Unmarshal(body, &inputs); err != nil {
		return err
	}
	return l.client.Do(func(m *replica.Machine) error {
		for _, in := range inputs {
			ticket, err := m.Submit(in)
			if err != nil {
				return err
			}
			go func() {
				if <-ticket.Done; errors.Is(ticket.Err, sim.ErrRefused) || errors.Is(ticket.Err, replica.ErrUnknown) {
					tell(map[string]any{"notice": ticket.Err.Error()})
				}
			}()
		}
		return nil
	})
}
