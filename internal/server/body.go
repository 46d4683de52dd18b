package server

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/internal/hosting"
)

// A bodyKind says how large a route's body may be.
type bodyKind int

const (
	smallBody bodyKind = iota
	// inputsBody has numbers for agents, so it may be only as large as the world has use for.
	inputsBody
	filesBody
)

// readBody takes in the whole body before any lock is held, so that a slow client delays only itself.
func (c *call) readBody(kind bodyKind) error {
	if size := c.r.ContentLength; size >= 0 {
		if err := c.admitBody(kind, size, size); err != nil {
			return err
		}
		c.body = make([]byte, size)
		_, err := io.ReadFull(c.r.Body, c.body)
		return bodyProblem(err)
	}
	var body bytes.Buffer
	for {
		n, err := io.CopyN(&body, c.r.Body, hosting.SmallBytes/4)
		if err := c.admitBody(kind, int64(body.Len()), 3*n); err != nil { // A buffer that doubles holds both sizes for a moment.
			return err
		}
		if c.body = body.Bytes(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return bodyProblem(err)
		}
	}
}

// admitBody checks the size of the body so far, and counts the memory that it is about to take.
func (c *call) admitBody(kind bodyKind, size, more int64) error {
	limit, why := c.server.host.Limits().BodyBytes, " (--max-body)"
	switch {
	case c.tenant == nil: // No quota counts it.
		limit, why = min(limit, maxStrangerBytes), ""
	case kind == smallBody && limit > maxSmallBodyBytes:
		limit, why = maxSmallBodyBytes, ""
	case kind == inputsBody && size > maxInputBytes && size <= limit:
		if c.worldBytes == 0 {
			setup, err := c.sim.Setup(c)
			if err != nil {
				return err
			}
			c.worldBytes = setup.WorldBytes
		}
		limit, why = maxInputBytes+inputBytesPerByte*c.worldBytes, " for the inputs of a world of this size"
	}
	if size > limit {
		return tooLarge("the body has %s, over the limit of %s%s", memory.Format(size), memory.Format(limit), why)
	}
	return c.loan.Take("the body", more, "send less at once")
}

// admitDecoding counts what the body will take as values: the decoder's copies of its text, and a number
// in a growing slice for each item of an array.
func (c *call) admitDecoding(kind bodyKind) error {
	items := bytes.Count(c.body, []byte{','})
	if kind == filesBody { // All but the config's commas are in the text of files.
		items = min(items, maxSmallBodyBytes/8)
	}
	return c.loan.Take("decoding the body", 3*int64(len(c.body))+16*int64(items), "send less at once")
}

// refuseUnread answers at once, and then discards the rest of the body for a while. Many clients read
// nothing until they have sent everything, and would otherwise see only a broken connection.
func (c *call) refuseUnread(p *problem) {
	const patience = 5 * time.Second
	control := http.NewResponseController(c.w)
	// A client that waits for leave to send has sent nothing. HTTP/2 ends only the one stream.
	drain := c.r.Header.Get("Expect") == "" && c.r.ProtoMajor == 1 && control.EnableFullDuplex() == nil
	c.w.Header().Set("Connection", "close")
	if p.write(c.w); drain && errors.Join(control.Flush(), control.SetReadDeadline(time.Now().Add(patience))) == nil {
		_, _ = io.Copy(io.Discard, c.r.Body)
	}
}

func bodyProblem(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, os.ErrDeadlineExceeded):
		return problemf(http.StatusRequestTimeout, "the body took over %v to arrive", readTimeout)
	}
	return problemf(http.StatusBadRequest, "the body was cut short")
}
