package server

import (
	"bytes"
	"errors"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/internal/hosting"
	"github.com/retick/retick/internal/hosting/frames"
	"github.com/retick/retick/sim"
)

// readingBytes is about what a stream of rows holds: a page of each column, and a batch as text.
const readingBytes = 4 << 20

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
	if err := c.loan.Take("reading a run", readingBytes, "try later"); err != nil {
		return err
	}
	run, err := c.tenant.OpenRun(name)
	if err != nil {
		return err
	}
	defer run.Close()
	slice, err := frames.Select(run.FS(), from, to, columnNames(query))
	if err != nil {
		return runProblem(name, err)
	}
	defer func() { s.telemetry.frameBytes.Add(float64(slice.BytesRead)) }()

	var encoded bytes.Buffer
	var out table.Writer = &jsonRows{out: &encoded}
	c.w.Header().Set("Content-Type", jsonType)
	if asCSV {
		out = table.NewCSVWriter(&encoded)
		c.w.Header().Set("Content-Type", csvType+"; charset=utf-8")
		c.w.attach(name + ".csv")
	}
	encode := func(batch []sim.Column) error {
		if c.w.status == 0 {
			return out.Write(0, batch)
		}
		return c.tenant.OnCore(c, func() error { return out.Write(0, batch) })
	}
	err = slice.Each(func(batch []sim.Column) error {
		err := encode(batch)
		if err == nil && encoded.Len() > hosting.SmallBytes { // Until then an error can still be a problem document.
			_, err = encoded.WriteTo(c.w)
		}
		return err
	})
	if err != nil {
		return runProblem(name, err)
	}
	if err := errors.Join(out.Write(0, slice.Columns), out.Close()); err != nil { // CSV has a header even with no rows.
		return err
	}
	_, err = encoded.WriteTo(c.w)
	return err
}

// runProblem may quote the error, which names a part only within its run.
func runProblem(name string, err error) error {
	if errors.Is(err, frames.ErrNoColumn) {
		return invalid("%v", err)
	}
	if errors.As(err, new(*hosting.Error)) {
		return err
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

// jsonRows writes an array of objects, one to a line.
type jsonRows struct {
	out   *bytes.Buffer
	begun bool
}

func (j *jsonRows) Write(_ int64, columns []sim.Column) error {
	rows := appendRows(j.out.AvailableBuffer(), columns)
	if len(rows) > 0 && !j.begun {
		rows[0], j.begun = '[', true
	}
	j.out.Write(rows)
	return nil
}

func (j *jsonRows) Close() error {
	if j.begun {
		j.out.WriteString("\n]\n")
	} else {
		j.out.WriteString("[]\n")
	}
	return nil
}
