//go:build !js

package browsertest

import (
	"fmt"
	"path/filepath"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// Spot waits for an element to be shown, and returns the pixel at the given fractions of its width and height.
func (p *Page) Spot(selector string, across, down float64) (x, y float64) {
	p.t.Helper()
	p.Wait(query(selector) + "?.checkVisibility() && !" + query(selector) + `.closest("[inert]")`)
	box := p.Eval(`((e) => {
		e.scrollIntoView({block: "nearest"});
		const r = e.getBoundingClientRect();
		return [r.left, r.top, r.width, r.height].join(" ");
	})(` + query(selector) + ")")
	var width, height float64
	_, err := fmt.Sscan(box, &x, &y, &width, &height)
	p.check(err)
	return x + across*width, y + down*height
}

// Click clicks in the middle of an element.
func (p *Page) Click(selector string) {
	p.t.Helper()
	p.ClickAt(p.Spot(selector, 0.5, 0.5))
}

// ClickAt clicks on a pixel.
func (p *Page) ClickAt(x, y float64) {
	p.t.Helper()
	p.check(p.window.click(x, y))
}

// Drag presses the mouse on one pixel, and releases it on another.
func (p *Page) Drag(fromX, fromY, toX, toY float64) {
	p.t.Helper()
	held := func(e *input.DispatchMouseEventParams) { e.Button, e.Buttons = input.MouseButtonLeft, 1 }
	p.Do(
		chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, fromX, fromY, held, chromedp.ClickCount(1)),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, (fromX+toX)/2, (fromY+toY)/2, held),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, toX, toY, held),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, toX, toY, chromedp.ButtonLeft, chromedp.ClickCount(1)),
	)
}

// Press presses keys, one after another. Package kb names those that are no characters.
func (p *Page) Press(keys string) {
	p.t.Helper()
	for _, key := range keys {
		p.check(p.window.press(key))
	}
}

// Enter types over what is in a field, and presses Enter.
func (p *Page) Enter(selector, text string) {
	p.t.Helper()
	p.Click(selector)
	p.Eval(query(selector) + ".select()")
	p.Press(text + kb.Enter)
}

// Choose gives a file to the page's Open button.
func (p *Page) Choose(path string) {
	p.t.Helper()
	path, err := filepath.Abs(path)
	p.check(err)
	p.Do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{path}))
}
