package server

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
)

func (s *Server) checkpoint(c *call) error {
	file, step, err := c.sim.Checkpoint(c)
	if err != nil {
		return err
	}
	c.w.attach(fmt.Sprintf("%s-%s-step-%d.retick", c.sim.Summary().Model, c.sim.ID(), step))
	return c.w.send(http.StatusOK, binaryType, file)
}

var errNoFile = problemf(http.StatusBadRequest, "the body is empty; send the bytes of a .retick file")

func (s *Server) upload(c *call) error {
	if len(c.body) == 0 {
		return errNoFile
	}
	out, err := c.created(c.tenant.Upload(c, c.birth(c.r.URL.Query().Get("name"))))
	if err != nil {
		return err
	}
	return c.w.sendJSON(http.StatusCreated, out)
}

func (s *Server) restore(c *call) error {
	if len(c.body) == 0 {
		return errNoFile
	}
	out, err := c.statusOf(c.sim.Restore(c, c.body))
	if err != nil {
		return err
	}
	return c.w.sendJSON(http.StatusOK, out)
}

func (s *Server) download(c *call) error {
	return c.sim.Download(c, func(file io.Reader, size int64) error {
		c.w.attach(c.sim.Summary().Model + "-" + c.sim.ID() + ".retick")
		c.w.Header().Set("Content-Type", binaryType)
		c.w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
		_, err := io.Copy(c.w, file)
		return err
	})
}
