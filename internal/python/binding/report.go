package binding

import (
	"bytes"
	"cmp"

	"github.com/retick/retick/render"
	"github.com/retick/retick/sim"
)

// metrics returns each value as text, since JSON has neither infinities nor exact 64-bit counts.
func (s *simulation) metrics(request) (any, error) {
	var metrics sim.Metrics
	s.timeline.World().Metrics(&metrics)
	rows := make([][3]string, len(metrics))
	for i, m := range metrics {
		if rows[i] = [3]string{m.Name, "float", m.String()}; m.IsCount {
			rows[i][1] = "int"
		}
	}
	return rows, nil
}

func (s *simulation) agentTable(request) (any, error) {
	var rows sim.Rows
	if t, ok := s.timeline.World().(sim.Tabulator); ok {
		t.Tabulate("agents", &rows)
	}
	columns, cells := make([]map[string]any, len(rows.Columns)), make([][]byte, len(rows.Columns))
	for i, c := range rows.Columns {
		columns[i] = map[string]any{"name": c.Name, "type": c.Type, "texts": c.Texts}
		if cells[i] = cast[byte](c.Floats); c.Type == sim.IntColumn {
			cells[i] = cast[byte](c.Ints)
		}
	}
	return newReply(columns, cells...)
}

const smallestPicture, largestPicture = 8, 8192

func (s *simulation) render(r request) (any, error) {
	var args struct {
		Mode string
		Size int
	}
	if _, err := r.decode(&args, 0); err != nil {
		return nil, err
	}
	if args.Size != 0 && (args.Size < smallestPicture || args.Size > largestPicture) {
		return nil, badInput("size is %d, and must be %d to %d", args.Size, smallestPicture, largestPicture)
	}
	var frame sim.Frame
	var renderer render.Renderer
	s.timeline.World().Draw(&frame)
	side := cmp.Or(args.Size, 512)
	width, height := render.Fit(&frame, side, side)
	switch args.Mode {
	case "ansi":
		columns := cmp.Or(args.Size, 80)
		return newReply(nil, renderer.ANSI(&frame, columns, columns*3/8))
	case "png":
		var file bytes.Buffer
		if err := renderer.PNG(&file, &frame, width, height); err != nil {
			return nil, err
		}
		return newReply(nil, file.Bytes())
	case "rgb_array":
		pixels := renderer.Image(&frame, width, height).Pix
		for i := range width * height { // Drops the opacity, in place.
			copy(pixels[3*i:][:3], pixels[4*i:])
		}
		return newReply([]int{height, width, 3}, pixels[:3*width*height])
	}
	return nil, badInput("the mode %.40q is not one of rgb_array, png, ansi", args.Mode)
}
