package server

import (
	"bufio"
	"encoding/json"
	"mime"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// writeTimeout is how long a client may leave one piece of an answer unread.
const writeTimeout = time.Minute

// response notes the status, and keeps a client that stops reading from holding its request for good.
type response struct {
	http.ResponseWriter
	status int
}

func (w *response) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *response) Write(p []byte) (written int, err error) {
	if w.status == 0 {
		w.status = http.StatusOK
	}
	const buffered, piece = 2 << 10, 256 << 10
	if len(p) <= buffered {
		return w.ResponseWriter.Write(p)
	}
	control := http.NewResponseController(w.ResponseWriter)
	for err == nil && written < len(p) {
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // Not every writer has deadlines.
		var n int
		n, err = w.ResponseWriter.Write(p[written:min(written+piece, len(p))])
		written += n
	}
	if err == nil {
		_ = control.SetWriteDeadline(time.Time{})
	}
	return written, err
}

// Hijack hands the connection to a WebSocket.
func (w *response) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return http.NewResponseController(w.ResponseWriter).Hijack()
}

func (w *response) Unwrap() http.ResponseWriter { return w.ResponseWriter }

const (
	jsonType   = "application/json"
	csvType    = "text/csv"
	htmlType   = "text/html"
	binaryType = "application/octet-stream"
)

// send answers with bytes that are all at hand.
func (w *response) send(status int, contentType string, body []byte) error {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, err := w.Write(body)
	return err
}

var answerBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (w *response) sendJSON(status int, value any) error {
	if quick, ok := value.(interface{ appendJSON([]byte) []byte }); ok {
		buffer := answerBuffers.Get().(*[]byte)
		defer answerBuffers.Put(buffer)
		*buffer = append(quick.appendJSON((*buffer)[:0]), '\n')
		return w.send(status, jsonType, *buffer)
	}
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return w.send(status, jsonType, append(body, '\n'))
}

// attach offers the answer as a file. The name is quoted or encoded as it needs.
func (w *response) attach(name string) {
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}
