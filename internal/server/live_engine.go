package server

import (
	"bytes"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/retick/retick/internal/wasm"
)

const (
	scriptType = "text/javascript"
	// engineRetry is how long a failure to build the engine stands, so that requests cannot keep a compiler busy.
	engineRetry = time.Minute
)

// engineFiles serves the WebAssembly engine, which the first request may have to wait for.
type engineFiles struct {
	server *Server

	mu     sync.Mutex
	files  wasm.Files
	err    error
	failed time.Time
}

func (e *engineFiles) get() (wasm.Files, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.files == nil && (e.err == nil || time.Since(e.failed) > engineRetry) {
		if e.files, e.err = wasm.Get(e.server.host.Life()); e.err != nil {
			e.failed = time.Now()
			e.server.log.Warn("pages will use thin mode", "error", e.err)
		}
	}
	return e.files, e.err
}

func (e *engineFiles) serve(c *call) error {
	name := c.r.PathValue("file")
	contentType, known := map[string]string{wasm.WasmFile: binaryType, wasm.ExecFile: scriptType}[name]
	if !known {
		return problemf(http.StatusNotFound, "the engine has no file %.40q", name)
	}
	files, err := e.get()
	switch {
	case err != nil && e.server.tokens != nil: // The cause may name the server's files.
		return problemf(http.StatusServiceUnavailable, "the WebAssembly engine is not available; the server's log has the cause")
	case err != nil:
		return problemf(http.StatusServiceUnavailable, "%v", err)
	}
	header := c.w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Cache-Control", "private, no-cache")
	header.Set("ETag", fmt.Sprintf(`"%x"`, xxh3.Hash(files[name])))
	http.ServeContent(c.w, c.r, name, time.Time{}, bytes.NewReader(files[name]))
	return nil
}
