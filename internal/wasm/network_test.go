package wasm_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// line is a way to a handler that a test can hold up or cut.
type line struct {
	*httptest.Server
	held sync.RWMutex

	mu      sync.Mutex
	sockets []net.Conn
}

func newLine(t *testing.T, handler http.Handler) *line {
	l := &line{Server: httptest.NewUnstartedServer(handler)}
	l.Listener = heldListener{l.Listener, l}
	l.Config.ConnState = func(c net.Conn, state http.ConnState) {
		if state == http.StateHijacked {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.sockets = append(l.sockets, c)
		}
	}
	l.Start()
	t.Cleanup(l.Close)
	return l
}

// hold keeps the server from hearing anything until release is called.
func (l *line) hold(t *testing.T) (release func()) {
	l.held.Lock()
	release = sync.OnceFunc(l.held.Unlock)
	t.Cleanup(release)
	return release
}

// cut breaks every WebSocket.
func (l *line) cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, c := range l.sockets {
		c.Close()
	}
}

type heldListener struct {
	net.Listener
	line *line
}

func (l heldListener) Accept() (net.Conn, error) {
	c, err := l.Listener.Accept()
	return heldConn{c, l.line}, err
}

type heldConn struct {
	net.Conn
	line *line
}

func (c heldConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.line.held.RLock()
	defer c.line.held.RUnlock()
	return n, err
}
