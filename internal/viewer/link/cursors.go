package link

import (
	"errors"
	"slices"
	"time"

	"github.com/retick/retick/timeline"
)

const (
	// maxViews is enough for two branches side by side. More pages than that take turns.
	maxViews = 2
	// nearSteps is how far a cursor's last target may be for it to count as the asker's own.
	nearSteps = 256
	// slice is how long a seek goes on before the page is told how far it got.
	slice = 100 * time.Millisecond
	// patience is how long a GIF or a comparison is kept once nobody asks for it.
	patience = 5 * time.Second
)

// cursors are a session's worlds, made when first needed.
type cursors struct {
	main  *timeline.Timeline
	views []*timeline.Timeline // the least recently used first
	scan  *timeline.Timeline
}

// toRead returns the cursor with which to go to a logged step.
func (c *cursors) toRead(at Place) (*timeline.Timeline, error) {
	if placeOf(c.main) == at {
		return c.main, nil
	}
	return c.view(at)
}

// toChange returns the cursor with which to log new steps from a place on. The timeline itself keeps
// to the end of its branch, if it is there, since its other users would otherwise find themselves in the past.
func (c *cursors) toChange(at Place) (*timeline.Timeline, error) {
	if b := c.main.Branch(); b.Name == at.Branch && c.main.Current() == b.End && at.Step >= b.End {
		return c.main, nil
	}
	return c.view(at)
}

func (c *cursors) view(at Place) (*timeline.Timeline, error) {
	i := slices.IndexFunc(c.views, func(v *timeline.Timeline) bool {
		return v.Branch().Name == at.Branch && max(v.Target()-at.Step, at.Step-v.Target()) <= nearSteps
	})
	if i < 0 && len(c.views) < maxViews {
		v, err := c.main.Cursor()
		if err == nil {
			c.views = append(c.views, v)
		}
		return v, err
	}
	i = max(i, 0)
	v := c.views[i]
	c.views = append(slices.Delete(c.views, i, i+1), v)
	return v, nil
}

// toScan returns the cursor for walks through a whole branch, which would drag a view's away.
func (c *cursors) toScan() (_ *timeline.Timeline, err error) {
	if c.scan == nil {
		c.scan, err = c.main.Cursor()
	}
	return c.scan, err
}

func (c *cursors) close() (err error) {
	for _, v := range append(c.views, c.scan) {
		if v != nil {
			err = errors.Join(err, v.Close())
		}
	}
	c.views, c.scan = nil, nil
	return err
}

// closeScan gives up the cursor for walks, whose memory is needed for something else.
func (c *cursors) closeScan() error {
	if c.scan == nil {
		return nil
	}
	scan := c.scan
	c.scan = nil
	return scan.Close()
}
