package binding

import (
	"bytes"
	"cmp"
	"errors"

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

func (s *simulation) table(r request) (any, error) {
	var args struct {
		Name string
		// Optional takes a missing table as one without columns.
		Optional bool
	}
	if _, err := r.decode(&args, 0); err != nil {
		return nil, err
	}
	rows := sim.Rows{MaxBytes: s.memoryLimit()}
	if err := sim.Tabulate(s.timeline.World(), args.Name, &rows); errors.Is(err, sim.ErrNoTable) && !args.Optional {
		return nil, fault{"input", err}
	} else if err != nil && !errors.Is(err, sim.ErrNoTable) {
		return nil, err
	}
	columns, cells := make([]map[string]any, len(rows.Columns)), make([][]byte, len(rows.Columns))
	for i, c := range rows.Columns {
		dtype, texts := "float64", []string(nil)
		switch cells[i] = cast[byte](c.Floats); {
		case c.Type == sim.TextColumn:
			var codes []int64
			texts, codes = distinct(c.Texts)
			dtype, cells[i] = "text", cast[byte](codes)
			longest := 0
			for _, text := range texts {
				longest = max(longest, len(text))
			}
			// numpy pads every cell to the longest, at four bytes a character.
			if err := s.afford("the column "+c.Name, int64(4*longest)*int64(len(codes)), ""); err != nil {
				return nil, err
			}
		case c.Unsigned:
			dtype, cells[i] = "uint64", cast[byte](c.Ints)
		case c.Type == sim.IntColumn:
			dtype, cells[i] = "int64", cast[byte](c.Ints)
		}
		columns[i] = map[string]any{"name": c.Name, "dtype": dtype, "texts": texts}
	}
	return newReply(columns, cells...)
}

// distinct returns each text once, and for each cell its place among those.
func distinct(cells []string) (texts []string, codes []int64) {
	places, codes := map[string]int64{}, make([]int64, len(cells))
	for i, cell := range cells {
		place, seen := places[cell]
		if !seen {
			place, places[cell], texts = int64(len(texts)), int64(len(texts)), append(texts, cell)
		}
		codes[i] = place
	}
	return texts, codes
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
	need, _ := render.Memory(&frame, width, height)
	need += 3 * int64(width) * int64(height) // The reply.
	if args.Mode == "ansi" {                 // Each character comes with two colours.
		columns := int64(cmp.Or(args.Size, 80))
		need = 48 * columns * columns * 3 / 8
	}
	if err := s.afford("this picture", need, "lower size"); err != nil {
		return nil, err
	}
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
