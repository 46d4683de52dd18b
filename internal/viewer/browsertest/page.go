//go:build !js

package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// patience bounds each wait. It is long, since a busy machine draws WebGL in software.
const patience = 60 * time.Second

// WithoutWebGL is a script for [Page.Prepare] that makes the viewer draw on a 2D canvas.
const WithoutWebGL = `{
	const getContext = HTMLCanvasElement.prototype.getContext;
	HTMLCanvasElement.prototype.getContext = function (kind) { return kind === "webgl2" ? null : getContext.call(this, kind); };
}`

// Page is a window with its own cookies. Its methods end the test if they fail.
type Page struct {
	t         testing.TB
	window    window
	ctx       context.Context // of Chromium's tab
	downloads string

	mu      sync.Mutex
	errors  []string
	allowed []string
}

// New opens an empty window of 1000 by 640 pixels, which closes when the test ends. Make the
// test's server first, so that it outlives the window.
func New(t testing.TB) *Page {
	t.Helper()
	Require(t)
	if shared.once.Do(start); shared.err != nil {
		t.Fatalf("starting the browser: %v", shared.err)
	}
	ctx, cancel := chromedp.NewContext(shared.ctx, chromedp.WithNewBrowserContext())
	p := &Page{t: t, window: tab{ctx}, ctx: ctx, downloads: t.TempDir()}
	p.check(chromedp.Do(ctx))
	messages, heard := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for m, err := range messages {
			if err == nil && (m.Type == chromedp.ConsoleError || m.IsException()) {
				p.mu.Lock()
				p.errors = append(p.errors, fmt.Sprintf("%v (%s:%d)", m, m.URL, m.Line+1))
				p.mu.Unlock()
			}
		}
	}()
	t.Cleanup(func() {
		cancel()
		<-heard
		for _, message := range p.errors {
			if !slices.ContainsFunc(p.allowed, func(part string) bool { return strings.Contains(message, part) }) {
				t.Errorf("the page logged %s", message)
			}
		}
	})
	_, err := chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: p.downloads,
		BrowserContextID: chromedp.FromContext(ctx).BrowserContextID,
	})
	p.check(err)
	p.Resize(1000, 640)
	return p
}

// Open shows the viewer at a URL in a new window, and waits for its first frame.
func Open(t testing.TB, url string) *Page {
	t.Helper()
	p := New(t)
	p.Go(url)
	p.Wait("document.body.dataset.step")
	return p
}

func (p *Page) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Do runs any of chromedp's actions.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	p.check(tab{p.ctx}.do(actions...))
}

// Allow lets the page log errors that hold this text.
func (p *Page) Allow(part string) { p.allowed = append(p.allowed, part) }

// Go loads a URL.
func (p *Page) Go(url string) {
	p.t.Helper()
	p.check(p.window.navigate(url))
}

// Reload loads the page again, and waits for its first frame.
func (p *Page) Reload() {
	p.t.Helper()
	p.Do(chromedp.Reload())
	p.Wait("document.body.dataset.step")
}

// Resize sets the size of the window's contents.
func (p *Page) Resize(width, height int64) {
	p.t.Helper()
	p.Do(chromedp.EmulateViewport(width, height))
}

// Prepare has a script run in every document, before the document's own.
func (p *Page) Prepare(script string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	p.check(err)
}

// Eval returns the value of a JavaScript expression, or of its promise, as text.
func (p *Page) Eval(expression string) string {
	p.t.Helper()
	text, err := p.eval(expression)
	p.check(err)
	return text
}

func (p *Page) eval(expression string) (string, error) {
	return p.window.eval("Promise.resolve(" + expression + ").then(String)")
}

// Wait waits until a JavaScript expression is truthy, across any change of document.
func (p *Page) Wait(expression string) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		result, err := p.eval("Boolean(" + expression + ")")
		if result == "true" {
			return
		}
		if time.Now().After(deadline) {
			shown, _ := p.eval(`JSON.stringify([document.body.dataset, document.getElementById("notice")?.textContent])`)
			p.t.Fatalf("waited in vain for %s (error: %v); the page shows %s", expression, err, shown)
		}
	}
}

// WaitText waits until the first element that a selector matches holds a text.
func (p *Page) WaitText(selector, text string) {
	p.t.Helper()
	p.Wait(query(selector) + "?.textContent.includes(" + quote(text) + ")")
}

// Text returns the text of the first element that a selector matches.
func (p *Page) Text(selector string) string {
	p.t.Helper()
	return p.Eval(query(selector) + ".textContent")
}

// Shown returns the step and the hash that are on the screen.
func (p *Page) Shown() (step int64, hash string) {
	p.t.Helper()
	number, hash, _ := strings.Cut(p.Eval(`document.body.dataset.step + " " + document.body.dataset.hash`), " ")
	step, err := strconv.ParseInt(number, 10, 64)
	p.check(err)
	return step, hash
}

// Download waits for the download of that name, and returns its path.
func (p *Page) Download(name string) string {
	p.t.Helper()
	path := filepath.Join(p.downloads, name)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			return path
		}
	}
	p.t.Fatalf("%s was not downloaded; the page says %q", name, p.Text("#notice"))
	return ""
}

// Drawn waits until the page has drawn what has happened so far.
func (p *Page) Drawn() {
	p.t.Helper()
	p.Eval("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
}

// Screenshot returns the window as a PNG.
func (p *Page) Screenshot() []byte {
	p.t.Helper()
	p.Drawn()
	picture, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	p.check(err)
	return picture
}

func query(selector string) string { return "document.querySelector(" + quote(selector) + ")" }

func quote(text string) string {
	quoted, _ := json.Marshal(text) // A string always has a JSON form.
	return string(quoted)
}
