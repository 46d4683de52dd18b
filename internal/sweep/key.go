package sweep

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/sweep/design"
	"github.com/retick/retick/sim"
)

// Key is one line of a sweep file, one column of its table of points, or a parameter of the driver.
type Key struct {
	Name string `json:"name"`
	// Values are canonical. Unless the key is swept there is one, and with a Range none.
	Values []string `json:"values"`
	Swept  bool     `json:"swept,omitempty"`
	// Files holds the contents for each value, if the key names a file.
	Files []storedFile `json:"files,omitempty"`
	// The design gives a key its values from its Range, or by its Rows, which index Values.
	Range *design.Range `json:"range,omitempty"`
	Rows  []int         `json:"rows,omitempty"`
	// Own marks a parameter of the driver, which the model never sees. Its Values are JSON.
	Own bool `json:"own,omitempty"`

	// stride is how many runs lie between two values of a list, or two rows of the design.
	stride int64
	column design.Column
	kind   sim.ColumnType
}

func (k *Key) sampled() bool { return k.Range != nil || k.Rows != nil }
func (k *Key) listed() bool  { return k.Swept && !k.sampled() }

func (k *Key) String() string {
	switch {
	case k.Range != nil && k.Own && k.Range.Whole:
		return k.Range.String() + " in whole numbers"
	case k.Range != nil:
		return k.Range.String()
	case k.Rows != nil:
		return "a column of the design"
	case k.Swept:
		return "[" + strings.Join(k.Values, ", ") + "]"
	}
	return k.Values[0]
}

// choice returns the index in Values of a run's value.
func (k *Key) choice(run int64) int {
	if k.Rows != nil {
		return k.Rows[run/k.stride]
	}
	return int(run / k.stride % int64(len(k.Values)))
}

func (k *Key) value(run int64) string {
	if k.Range != nil {
		return k.Range.Format(k.Range.At(k.column(run / k.stride)))
	}
	return k.Values[k.choice(run)]
}

// shown returns a value as tables and reports give it.
func (k *Key) shown(value string) string {
	if k.Own && strings.HasPrefix(value, `"`) {
		_ = json.Unmarshal([]byte(value), &value) // Whatever is no JSON is shown as it is.
	}
	return value
}

func (k *Key) cell(run int64) Cell {
	c, value := Cell{Type: k.kind}, k.value(run)
	switch k.kind { // The value is canonical.
	case sim.IntColumn:
		c.Int, _ = strconv.ParseInt(value, 10, 64)
	case sim.FloatColumn:
		c.Float, _ = strconv.ParseFloat(value, 64)
	case sim.TextColumn:
		c.Text = k.shown(value)
	}
	return c
}

func (k *Key) columnType(model sim.Description) sim.ColumnType {
	p, _ := model.Param(k.Name)
	all := func(parse func(string) error) bool {
		return !slices.ContainsFunc(k.Values, func(value string) bool { return parse(value) != nil })
	}
	switch {
	case k.Range != nil && k.Range.Whole, !k.Own && (p.Type == sim.IntParam || k.Name == "steps"):
		return sim.IntColumn
	case k.Range != nil, !k.Own && p.Type == sim.FloatParam:
		return sim.FloatColumn
	case k.Own && all(func(value string) error { _, err := strconv.ParseInt(value, 10, 64); return err }):
		return sim.IntColumn
	case k.Own && all(func(value string) error { _, err := strconv.ParseFloat(value, 64); return err }):
		return sim.FloatColumn
	}
	return sim.TextColumn
}

// storedFile is an input file in a form that JSON can hold.
type storedFile sim.File

type fileJSON struct {
	Name, Text    string
	Columns       []columnJSON
	Lines         []int
	Width, Height int    `json:",omitempty"`
	Pixels        []byte `json:",omitempty"`
}

// columnJSON has the fields that a study's digest covers, in their order.
type columnJSON struct {
	Name   string
	Type   sim.ColumnType
	Floats numbers
	Ints   []int64
	Texts  []string
}

func (f storedFile) plain() fileJSON {
	plain := fileJSON{Name: f.Name, Text: f.Text, Lines: f.Lines, Width: f.Width, Height: f.Height}
	for _, c := range f.Columns {
		plain.Columns = append(plain.Columns, columnJSON{c.Name, c.Type, c.Floats, c.Ints, c.Texts})
	}
	for _, p := range f.Pixels {
		plain.Pixels = append(plain.Pixels, p.R, p.G, p.B, p.A)
	}
	return plain
}

func (f storedFile) MarshalJSON() ([]byte, error) { return json.Marshal(f.plain()) }

func (f *storedFile) UnmarshalJSON(data []byte) error {
	var plain fileJSON
	if err := json.Unmarshal(data, &plain); err != nil {
		return err
	}
	if len(plain.Pixels) != 4*plain.Width*plain.Height {
		return errDamaged
	}
	*f = storedFile{Name: plain.Name, Text: plain.Text, Lines: plain.Lines, Width: plain.Width, Height: plain.Height}
	for _, c := range plain.Columns {
		f.Columns = append(f.Columns, sim.Column{Name: c.Name, Type: c.Type, Floats: c.Floats, Ints: c.Ints, Texts: c.Texts})
	}
	for p := range slices.Chunk(plain.Pixels, 4) {
		f.Pixels = append(f.Pixels, sim.Color{R: p[0], G: p[1], B: p[2], A: p[3]})
	}
	return nil
}

// numbers are a table's cells. An empty one is NaN, and null in JSON.
type numbers []float64

func (n numbers) MarshalJSON() ([]byte, error) {
	cells := make([]*float64, len(n))
	for i := range n {
		if !math.IsNaN(n[i]) {
			cells[i] = &n[i]
		}
	}
	return json.Marshal(cells)
}

func (n *numbers) UnmarshalJSON(data []byte) error {
	var cells []*float64
	err := json.Unmarshal(data, &cells)
	for _, cell := range cells {
		if cell == nil {
			cell = new(math.NaN())
		}
		*n = append(*n, *cell)
	}
	return err
}
