package server

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/server/frames"
	"github.com/retick/retick/internal/table"
	"github.com/retick/retick/sim"
)

func (s *Server) getFrames(c *call) error {
	name, query := c.r.PathValue("name"), c.r.URL.Query()
	from, to, err := timeRange(query)
	if err != nil {
		return err
	}
	asCSV, err := wantsCSV(c.r)
	if err != nil {
		return err
	}
	run, err := c.tenant.openRun(name)
	if err != nil {
		return err
	}
	defer run.Close()
	slice, err := frames.Select(run.FS(), from, to, columnNames(query))
	if err != nil {
		return runProblem(name, err)
	}
	defer func() { s.telemetry.frameBytes.Add(float64(slice.BytesRead)) }()

	var out table.Writer = &jsonRows{w: c.w}
	c.w.Header().Set("Content-Type", jsonType)
	if asCSV {
		out = &csvRows{Writer: table.NewCSVWriter(c.w), header: slice.Columns}
		c.w.Header().Set("Content-Type", csvType+"; charset=utf-8")
		c.w.attach(name + ".csv")
	}
	ctx, cancel := c.lasting()
	defer cancel()
	err = slice.Each(func(batch []sim.Column) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return out.Write(0, batch)
	})
	if err != nil {
		return runProblem(name, err)
	}
	return out.Close()
}

// runProblem may quote the error, which names a part only within its run.
func runProblem(name string, err error) error {
	if errors.Is(err, frames.ErrNoColumn) {
		return invalid("%v", err)
	}
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	return invalid("the run %q cannot be read: %v", name, err)
}

func timeRange(query url.Values) (from, to float64, err error) {
	bounds := [2]float64{math.Inf(-1), math.Inf(1)}
	for i, key := range []string{"from", "to"} {
		if text := strings.TrimSpace(query.Get(key)); text != "" {
			if bounds[i], err = strconv.ParseFloat(text, 64); err != nil || math.IsNaN(bounds[i]) {
				return 0, 0, invalid("%s: %.40q is not a timestamp; write a number, with a point for decimals", key, text)
			}
		}
	}
	if bounds[0] > bounds[1] {
		return 0, 0, invalid("from (%g) is after to (%g)", bounds[0], bounds[1])
	}
	return bounds[0], bounds[1], nil
}

func wantsCSV(r *http.Request) (bool, error) {
	switch format := strings.ToLower(r.URL.Query().Get("format")); format {
	case "":
		return strings.Contains(r.Header.Get("Accept"), csvType), nil
	case "csv", "json":
		return format == "csv", nil
	default:
		return false, invalid("format: %.40q is neither json nor csv", format)
	}
}

// columnNames reads columns=a,b, which may be given more than once. Nil means all.
func columnNames(query url.Values) []string {
	var names []string
	for name := range strings.SplitSeq(strings.Join(query["columns"], ","), ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// jsonRows streams an array of objects, one to a line.
type jsonRows struct {
	w      *response
	buffer []byte
}

func (j *jsonRows) Write(_ int64, columns []sim.Column) error {
	if j.buffer = appendRows(j.buffer[:0], columns); len(j.buffer) == 0 {
		return nil
	}
	if j.w.status == 0 {
		j.buffer[0] = '['
	}
	_, err := j.w.Write(j.buffer)
	return err
}

func (j *jsonRows) Close() error {
	end := "\n]\n"
	if j.w.status == 0 {
		end = "[]\n"
	}
	_, err := j.w.Write([]byte(end))
	return err
}

// csvRows has a header even with no rows, yet sends nothing until it has to, so that an early
// error can still be a problem document.
type csvRows struct {
	table.Writer
	header []sim.Column
}

func (c *csvRows) Close() error { return errors.Join(c.Write(0, c.header), c.Writer.Close()) }
