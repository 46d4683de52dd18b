package link

import (
	"errors"
	"slices"
	"strconv"

	"github.com/retick/retick/sim"
)

const (
	// maxPanelRows bounds the rows that are listed of one panel.
	maxPanelRows = 100
	// tableBytes bounds the part of a table that is held at once, to read one agent's rows of it.
	tableBytes = 32 << 20
)

// agent is one agent's row of the table "agents", and what its world says of it.
// Cells are text, since JSON would round a large whole number and has no NaN.
type agent struct {
	ID     int64           `json:"id"`
	Fields [][2]string     `json:"fields"`
	Panels []panel         `json:"panels"`
	Terms  map[string]term `json:"terms"`
	// Note says why something is missing.
	Note string `json:"note,omitempty"`
}

type panel struct {
	Title string     `json:"title"`
	Names []string   `json:"names"`
	Rows  [][]string `json:"rows"`
	Count int        `json:"count"`
}

type term struct {
	Unit string `json:"unit"`
	Help string `json:"help"`
}

// inspect reads an agent's fields, and has the world add what it knows to the frame.
// It returns nil if the world has a table of agents without this one.
func inspect(w sim.World, id int64, f *sim.Frame, maxBytes int64) *agent {
	a := &agent{ID: id, Fields: [][2]string{}, Panels: []panel{}, Terms: map[string]term{}}
	found, err := a.readFields(w, maxBytes)
	if a.note(err); err == nil && !found {
		return nil
	}
	if drawer, ok := w.(sim.AgentDrawer); ok && (found || errors.Is(err, sim.ErrNoTable)) {
		drawer.DrawAgent(id, f)
	}
	for _, p := range f.Panels {
		a.addPanel(p.Title, p.Columns, func(int) bool { return true })
	}
	for _, t := range f.Terms {
		a.Terms[t.Name] = term{t.Unit, t.Help}
	}
	if len(f.Panels) == 0 {
		a.note(a.readPeers(w, maxBytes))
	}
	return a
}

func (a *agent) note(err error) {
	if err != nil && !errors.Is(err, sim.ErrNoTable) {
		a.Note = err.Error()
	}
}

// readFields asks for a few columns at a time, so that a million agents' table is never held whole.
func (a *agent) readFields(w sim.World, maxBytes int64) (found bool, err error) {
	ids := sim.Rows{Want: []string{"agent_id"}, MaxBytes: maxBytes}
	if err := sim.Tabulate(w, "agents", &ids); err != nil {
		return false, err
	}
	column, ok := ids.Column("agent_id")
	if !ok {
		return false, sim.ErrNoTable
	}
	row := slices.Index(column.Ints, a.ID)
	if row < 0 {
		return false, nil
	}
	var names []string
	for _, c := range ids.Columns {
		if c.Name != "agent_id" {
			names = append(names, c.Name)
		}
	}
	const widestCell = 16
	for want := range slices.Chunk(names, max(int(roomFor(maxBytes))/(widestCell*column.Len()), 1)) {
		rows := sim.Rows{Want: want, MaxBytes: maxBytes}
		if err := sim.Tabulate(w, "agents", &rows); err != nil {
			return true, err
		}
		for _, c := range rows.Columns {
			if row < c.Len() && slices.Contains(want, c.Name) {
				a.Fields = append(a.Fields, [2]string{c.Name, textOf(c, row)})
			}
		}
	}
	return true, nil
}

func roomFor(maxBytes int64) int64 {
	if maxBytes > 0 {
		return min(maxBytes, tableBytes)
	}
	return tableBytes
}

// readPeers serves a model that draws no panels, but has a table "peers" with a column "receiver".
func (a *agent) readPeers(w sim.World, maxBytes int64) error {
	rows := sim.Rows{MaxBytes: roomFor(maxBytes)}
	if err := sim.Tabulate(w, "peers", &rows); errors.Is(err, sim.ErrNoTable) {
		return nil
	} else if err != nil {
		return errors.New("the table of peers is too large to list")
	}
	if receivers, ok := rows.Column("receiver"); ok && receivers.Len() > 0 {
		columns := slices.DeleteFunc(rows.Columns, func(c sim.Column) bool { return c.Name == "receiver" })
		a.addPanel("Peers", columns, func(row int) bool { return row < len(receivers.Ints) && receivers.Ints[row] == a.ID })
	}
	return nil
}

func (a *agent) addPanel(title string, columns []sim.Column, keep func(row int) bool) {
	p, rows := panel{Title: title, Names: []string{}, Rows: [][]string{}}, 0
	for _, c := range columns {
		p.Names, rows = append(p.Names, c.Name), max(rows, c.Len())
	}
	for row := range rows {
		if !keep(row) {
			continue
		}
		if p.Count++; p.Count <= maxPanelRows {
			cells := make([]string, len(columns))
			for i, c := range columns {
				cells[i] = textOf(c, row)
			}
			p.Rows = append(p.Rows, cells)
		}
	}
	a.Panels = append(a.Panels, p)
}

// textOf returns a cell as people read it, or "" if the column has no such row.
func textOf(c sim.Column, row int) string {
	switch {
	case row < len(c.Floats):
		return strconv.FormatFloat(c.Floats[row], 'g', -1, 64)
	case row < len(c.Texts):
		return c.Texts[row]
	case row >= len(c.Ints):
		return ""
	case c.Label != nil:
		return c.Label(c.Ints[row])
	case c.Unsigned:
		return strconv.FormatUint(uint64(c.Ints[row]), 10)
	}
	return strconv.FormatInt(c.Ints[row], 10)
}
