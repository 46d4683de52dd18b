package server

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
)

// smallBytes is the most that a request may buffer without being counted.
const smallBytes = 64 << 10

// readBody takes in the whole body before any lock is held, so that a slow client delays only itself.
func (c *call) readBody(large bool) (err error) {
	limit, flag := c.server.limits.BodyBytes, " (--max-body)"
	if !large && limit > maxSmallBodyBytes {
		limit, flag = maxSmallBodyBytes, ""
	}
	size := c.r.ContentLength
	if size > limit {
		return tooLarge("the body has %s, over the limit of %s%s", formatBytes(size), formatBytes(limit), flag)
	}
	if size >= 0 && size <= smallBytes {
		c.body = make([]byte, size)
		_, err = io.ReadFull(c.r.Body, c.body)
		return bodyProblem(err)
	}
	var body bytes.Buffer // It grows as the bytes arrive, not as they are promised.
	for err == nil {
		_, err = io.CopyN(&body, c.r.Body, smallBytes)
		if int64(body.Len()) > limit {
			return tooLarge("the body is over the limit of %s%s", formatBytes(limit), flag)
		}
		if err := c.hold(int64(body.Len()) - c.held); err != nil {
			return err
		}
	}
	if c.body = body.Bytes(); errors.Is(err, io.EOF) {
		return nil
	}
	return bodyProblem(err)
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

// hold counts a buffer that the request keeps until it ends, which a slow client can put off.
// It refuses only if other requests hold too much, so that any one answer can be had.
func (c *call) hold(bytes int64) error {
	if c.tenant == nil || c.held+bytes <= smallBytes {
		return nil
	}
	m := &c.tenant.bodies
	if m.used.Load()-c.held >= m.limit {
		return overQuota("too many large bodies are on their way at once")
	}
	m.add(bytes)
	c.held += bytes
	return nil
}

func (c *call) letGo() {
	if c.held > 0 {
		c.tenant.bodies.release(c.held)
	}
}
