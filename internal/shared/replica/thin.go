package replica

import (
	"errors"
	"image"

	"github.com/retick/retick/internal/shared/wire"
	"github.com/retick/retick/internal/shared/wire/pixels"
)

// canvas is a thin client's picture.
type canvas struct {
	image *image.RGBA
	about wire.Image
}

func (m *Machine) paint(message *wire.Image) error {
	c := &m.canvas
	if c.image == nil || c.image.Rect != image.Rect(0, 0, message.Width, message.Height) {
		if !message.Key {
			return errors.New("an image difference has no image to change")
		}
		black, err := pixels.Black(message.Width, message.Height)
		if err != nil {
			return err
		}
		c.image = black
	}
	if err := pixels.Apply(c.image, message.Pixels); err != nil {
		return err
	}
	c.about, c.about.Pixels, m.pace = *message, nil, message.StepsPerSecond
	m.conn.urgent = true
	m.stats.Images++
	m.changes++
	return nil
}
