package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/retick/retick/internal/hosting"
)

// A problem is an error that a client may see, as an RFC 9457 document.
type problem struct {
	Type   string `json:"type" doc:"Always about:blank: the status says what kind of problem it is."`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail" doc:"The cause, and what to do."`
	Step   *int64 `json:"step,omitempty" doc:"Where the simulation stands, after a conflict or a request that stopped part way."`
}

func (p *problem) Error() string { return p.Detail }

func problemf(status int, format string, args ...any) *problem {
	const longest = 4000 // A cause may quote what the client sent.
	detail := fmt.Sprintf(format, args...)
	if len(detail) > longest {
		detail = fmt.Sprintf("%.*s…", longest, detail)
	}
	return &problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail}
}

// invalid is the problem of a well-formed request that cannot be carried out as it is.
func invalid(format string, args ...any) *problem {
	return problemf(http.StatusUnprocessableEntity, format, args...)
}

// tooLarge is the problem of a request that is over a limit by itself.
func tooLarge(format string, args ...any) *problem {
	return problemf(http.StatusRequestEntityTooLarge, format, args...)
}

var statusByKind = map[hosting.Kind]int{
	hosting.Invalid:   http.StatusUnprocessableEntity,
	hosting.TooLarge:  http.StatusRequestEntityTooLarge,
	hosting.OverQuota: http.StatusTooManyRequests,
	hosting.NotFound:  http.StatusNotFound,
	hosting.Conflict:  http.StatusConflict,
	hosting.Revoked:   http.StatusUnauthorized,
	hosting.Ended:     http.StatusGone,
	hosting.Failed:    http.StatusInternalServerError,
	hosting.Stopping:  http.StatusServiceUnavailable,
	hosting.DiskFull:  http.StatusInsufficientStorage,
}

// problemOf returns what a client may see of any error.
func (s *Server) problemOf(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	told := s.host.Tell(err)
	p := problemf(statusByKind[told.Kind], "%s", told.Cause)
	p.Step = told.Step
	return p
}

const (
	challengeHeader = "WWW-Authenticate"
	challenge       = `Bearer realm="retick"`
	// linkEnded lets the page tell a link that was revoked from a browser that never had one.
	linkEnded = challenge + `, error="invalid_token"`
)

func (p *problem) write(w http.ResponseWriter) {
	header := w.Header()
	header.Set("Content-Type", "application/problem+json")
	header.Del("Content-Disposition")
	body, _ := json.Marshal(p) // It holds only text and whole numbers.
	header.Set("Content-Length", strconv.Itoa(len(body)+1))
	switch p.Status {
	case http.StatusUnauthorized:
		header.Set(challengeHeader, cmp.Or(header.Get(challengeHeader), challenge))
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	}
	w.WriteHeader(p.Status)
	_, _ = w.Write(append(body, '\n')) // The client has gone.
}
