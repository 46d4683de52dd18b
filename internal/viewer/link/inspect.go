package link

import (
	"slices"
	"strconv"

	"github.com/retick/retick/sim"
)

const (
	// maxPeers bounds the rows of beliefs that are listed for one agent.
	maxPeers = 100
	// A table holds every agent's peers, so in a larger world beliefs are drawn but not listed.
	maxAgentsForPeers = 5000
)

// agent is one agent's row of the table "agents", and its rows of the table "peers".
// Cells are text, since JSON would round a large whole number and has no NaN.
type agent struct {
	ID        int64       `json:"id"`
	Fields    [][2]string `json:"fields"`
	PeerNames []string    `json:"peer_names"`
	Peers     [][]string  `json:"peers"`
	PeerCount int         `json:"peer_count"`
}

// inspect returns nil if the world has a table of agents without this one.
func inspect(w sim.World, id int64, rows *sim.Rows) *agent {
	a := &agent{ID: id, Fields: [][2]string{}, PeerNames: []string{}, Peers: [][]string{}}
	tables, ok := w.(sim.Tabulator)
	if !ok {
		return a
	}
	rows.Reset()
	tables.Tabulate("agents", rows)
	ids, ok := rows.Column("agent_id")
	if !ok {
		return a
	}
	row := slices.Index(ids.Ints, id)
	if row < 0 {
		return nil
	}
	for _, c := range rows.Columns {
		if c.Name != "agent_id" && row < c.Len() {
			a.Fields = append(a.Fields, [2]string{c.Name, cell(c, row)})
		}
	}
	if len(ids.Ints) <= maxAgentsForPeers {
		rows.Reset()
		tables.Tabulate("peers", rows)
		a.addPeers(rows)
	}
	return a
}

func (a *agent) addPeers(rows *sim.Rows) {
	receivers, _ := rows.Column("receiver")
	columns := slices.DeleteFunc(slices.Clone(rows.Columns), func(c sim.Column) bool {
		return c.Name == "receiver" || c.Len() != receivers.Len()
	})
	for _, c := range columns {
		a.PeerNames = append(a.PeerNames, c.Name)
	}
	for row, receiver := range receivers.Ints {
		if receiver != a.ID {
			continue
		}
		if a.PeerCount++; a.PeerCount > maxPeers {
			continue
		}
		cells := make([]string, len(columns))
		for i, c := range columns {
			cells[i] = cell(c, row)
		}
		a.Peers = append(a.Peers, cells)
	}
}

func cell(c sim.Column, row int) string {
	switch c.Type {
	case sim.IntColumn:
		return strconv.FormatInt(c.Ints[row], 10)
	case sim.FloatColumn:
		return strconv.FormatFloat(c.Floats[row], 'g', -1, 64)
	default:
		return c.Texts[row]
	}
}
