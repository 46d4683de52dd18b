package server

import (
	"encoding/json"
	"fmt"
	"net/http"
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

// overQuota is the problem of a request that would fit if the tenant were using less.
func overQuota(format string, args ...any) *problem {
	return problemf(http.StatusTooManyRequests, format, args...)
}

// at returns a copy of p that says where the simulation stands.
func (p problem) at(step int64) *problem {
	p.Step = &step
	return &p
}

func (p *problem) write(w http.ResponseWriter) {
	header := w.Header()
	header.Set("Content-Type", "application/problem+json")
	header.Del("Content-Disposition")
	switch p.Status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", `Bearer realm="retick"`)
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	}
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // The client has gone.
}
