//go:build !js

package browsertest

import (
	"context"
	"slices"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// window is what both browsers can do.
type window interface {
	navigate(url string) error
	// eval returns the string that an expression's promise gives.
	eval(expression string) (string, error)
	click(x, y float64) error
	// press takes the keys of package kb.
	press(key rune) error
}

// tab is a window of Chromium.
type tab struct{ ctx context.Context }

func (t tab) do(actions ...chromedp.Action[chromedp.Void]) error {
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	return chromedp.Do(ctx, actions...)
}

func (t tab) navigate(url string) error { return t.do(chromedp.Navigate(url)) }

func (t tab) click(x, y float64) error { return t.do(chromedp.MouseClickXY(x, y)) }

func (t tab) eval(expression string) (string, error) {
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
}

func (t tab) press(key rune) error {
	events := kb.Encode(key)
	// A character that came as an event of its own would be typed even if the page had taken its key.
	if len(events) == 3 {
		events[0].Text = events[1].Text
		events = slices.Delete(events, 1, 2)
	}
	for _, event := range events {
		if _, err := chromedp.Call(t.ctx, input.DispatchKeyEvent, *event); err != nil {
			return err
		}
	}
	return nil
}
