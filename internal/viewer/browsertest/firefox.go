//go:build !js

package browsertest

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const firefoxProgram = "firefox-esr"

// Without a way to look up names, Firefox reaches only the test's own server.
const firefoxPreferences = `user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("dom.ipc.processPrelaunch.enabled", false);
`

// Firefox starts a Firefox, which ends with the test, and returns its window. That page can go to a URL,
// click, press keys, evaluate and wait; the rest needs Chromium.
func Firefox(t testing.TB) *Page {
	t.Helper()
	RequireProgram(t, firefoxProgram)
	f := &firefox{t: t}
	p := &Page{t: t, window: f}
	address, err := startFirefox(t)
	p.check(err)
	f.socket, _, err = websocket.Dial(t.Context(), address+"/session", nil)
	p.check(err)
	t.Cleanup(func() { _ = f.socket.CloseNow() })
	var tree struct{ Contexts []struct{ Context string } }
	p.check(f.call("session.new", object{"capabilities": object{}}, nil))
	p.check(f.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil))
	p.check(f.call("browsingContext.getTree", object{}, &tree))
	f.context = tree.Contexts[0].Context
	p.check(f.call("browsingContext.setViewport", object{"context": f.context, "viewport": object{"width": 1000, "height": 640}}, nil))
	return p
}

// startFirefox returns the address at which the new process speaks WebDriver BiDi.
func startFirefox(t testing.TB) (string, error) {
	profile, err := os.MkdirTemp("", "retick-firefox-")
	if err != nil {
		return "", err
	}
	t.Cleanup(func() { _ = os.RemoveAll(profile) }) // A child that is still ending may write to it, which would fail a TempDir.
	if err := os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxPreferences), 0o600); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(t.Context(), firefoxProgram, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	cmd.Env = append(os.Environ(), "HOME="+profile)
	output, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // The test's context has killed it.
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if _, address, found := strings.Cut(lines.Text(), "WebDriver BiDi listening on "); found {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return address, nil
		}
	}
	return "", errors.New("the browser ended before it listened")
}

type object = map[string]any

// firefox is a window of Firefox.
type firefox struct {
	t       testing.TB
	socket  *websocket.Conn
	context string
	calls   int
}

// call runs one command. An error that the page has logged meanwhile fails the test.
func (f *firefox) call(method string, params object, result any) error {
	ctx, cancel := context.WithTimeout(f.t.Context(), patience)
	defer cancel()
	f.calls++
	err := wsjson.Write(ctx, f.socket, object{"id": f.calls, "method": method, "params": params})
	for err == nil {
		var reply struct {
			ID             int
			Error, Message string
			Result         json.RawMessage
			Params         struct{ Level, Text string }
		}
		switch err = wsjson.Read(ctx, f.socket, &reply); {
		case reply.Params.Level == "error":
			f.t.Errorf("the page logged %s", reply.Params.Text)
		case reply.ID != f.calls:
		case reply.Error != "":
			return fmt.Errorf("%s: %s: %s", method, reply.Error, reply.Message)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(reply.Result, result)
		}
	}
	return err
}

func (f *firefox) navigate(url string) error {
	return f.call("browsingContext.navigate", object{"context": f.context, "url": url, "wait": "complete"}, nil)
}

func (f *firefox) eval(expression string) (string, error) {
	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := f.call("script.evaluate", object{"expression": expression, "target": object{"context": f.context}, "awaitPromise": true}, &answer)
	if answer.ExceptionDetails != nil {
		err = errors.New(answer.ExceptionDetails.Text)
	}
	return answer.Result.Value, err
}

func (f *firefox) perform(device string, actions ...object) error {
	source := object{"type": device, "id": device, "actions": actions}
	return f.call("input.performActions", object{"context": f.context, "actions": []object{source}}, nil)
}

func (f *firefox) click(x, y float64) error {
	return f.perform("pointer", object{"type": "pointerMove", "x": int(x), "y": int(y)},
		object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
}

// webDriverKeys holds WebDriver's codes for the keys that are no characters.
var webDriverKeys = map[string]string{
	kb.Enter: "\ue006", kb.Escape: "\ue00c", kb.End: "\ue010", kb.Home: "\ue011", kb.ArrowLeft: "\ue012", kb.ArrowRight: "\ue014",
}

func (f *firefox) press(key rune) error {
	value := cmp.Or(webDriverKeys[string(key)], string(key))
	return f.perform("key", object{"type": "keyDown", "value": value}, object{"type": "keyUp", "value": value})
}
