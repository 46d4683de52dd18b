package swarm

import (
	"cmp"
	"math"
	"strconv"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/sim"
)

// tables names the tables, other than "agents", that have anything to tell of this run.
func (e *engine) tables() []string {
	names := []string{"peers", "links"}
	if e.sight > 0 {
		names = append(names, "sensed")
	}
	if len(e.directions) > 0 {
		names = append(names, "rays")
	}
	if len(e.Arrays) > 0 {
		names = append(names, "memory")
	}
	return names
}

// tabulate offers a table's columns. Those of the controller's memory come from ownColumns.
func (e *engine) tabulate(table string, rows *sim.Rows, ownColumns func()) {
	switch table {
	case "agents":
		e.tabulateAgents(rows)
		ownColumns()
		// The first offer of a name stands, so columns that the engine gained later come last.
		if e.kindOf != nil {
			for i, kinds := 0, rows.Texts("kind", e.n); i < len(kinds); i++ {
				kinds[i] = e.kind(i).name
			}
		}
		e.offerArrays(rows)
	case "peers":
		e.tabulatePeers(rows)
	case "links":
		e.tabulateLinks(rows)
	case "sensed":
		e.tabulateSensed(rows)
	case "rays":
		e.tabulateRays(rows)
	case "memory":
		e.tabulateArrays(rows)
	}
}

// wantsCells reports whether the caller wants more of a table than the names of its columns.
func wantsCells(rows *sim.Rows) bool { return rows.Want == nil || len(rows.Want) > 0 }

// tableLimit is the bytes that a table may take: the caller's limit, or else the world's.
func (e *engine) tableLimit(rows *sim.Rows) int64 { return cmp.Or(rows.MaxBytes, e.config.MaxMemory) }

// fitRows returns n if a table of that many rows and columns fits. Otherwise it fails the table, before any of it is built, and returns 0.
func (e *engine) fitRows(rows *sim.Rows, table string, n, columns int) int {
	if rows.Want != nil {
		columns = min(columns, len(rows.Want))
	}
	advice := map[string]string{"peers": "lower comm_range or comm_message_size", "links": "lower comm_range", "sensed": "lower sensor_range", "rays": "lower sensor_rays"}
	if err := memory.Check("the table "+table, 8*int64(n)*int64(columns), e.tableLimit(rows), advice[table]); err != nil {
		rows.Fail(err)
		return 0
	}
	if columns == 0 {
		return 0
	}
	return n
}

// vectorColumns is the cells of a vector's three columns, any of which may be unwanted.
type vectorColumns [3][]float64

func offerVector(rows *sim.Rows, names [3]string, n int) vectorColumns {
	return vectorColumns{rows.Floats(names[0], n), rows.Floats(names[1], n), rows.Floats(names[2], n)}
}

func (c vectorColumns) wanted() bool { return len(c[0])+len(c[1])+len(c[2]) > 0 }

func (c vectorColumns) put(row int, v dmath.Vec3) {
	put(c[0], row, v.X)
	put(c[1], row, v.Y)
	put(c[2], row, v.Z)
}

func (c vectorColumns) fill(vectors []dmath.Vec3) {
	for i := 0; i < len(vectors) && c.wanted(); i++ {
		c.put(i, vectors[i])
	}
}

func put[T any](cells []T, row int, v T) {
	if row < len(cells) {
		cells[row] = v
	}
}

var (
	positionColumns = [3]string{"position_x", "position_y", "position_z"}
	velocityColumns = [3]string{"velocity_x", "velocity_y", "velocity_z"}
	offsetColumns   = [3]string{"offset_x", "offset_y", "offset_z"}
)

func (e *engine) tabulateAgents(rows *sim.Rows) {
	ids := rows.Ints("agent_id", e.n)
	for i := range ids {
		ids[i] = int64(i)
	}
	offerVector(rows, positionColumns, e.n).fill(e.Position)
	offerVector(rows, velocityColumns, e.n).fill(e.Velocity)
	copy(rows.Floats("soc", e.n), e.Energy)
	faulty := rows.Ints("faulty", e.n)
	for i := range faulty {
		if e.Faulty[i] {
			faulty[i] = 1
		}
	}
	meanAge, density := rows.Floats("aoi", e.n), rows.Ints("density", e.n)
	if len(meanAge)+len(density) > 0 {
		_, err := e.countPeers()
		rows.Fail(err)
		for i := 0; i < e.n && err == nil; i++ {
			ages, entries := e.ages(i)
			put(density, i, int64(entries))
			if put(meanAge, i, math.NaN()); entries > 0 {
				put(meanAge, i, float64(ages)/float64(entries))
			}
		}
	}
	if e.hasValue {
		copy(rows.Floats("value", e.n), e.Value)
	}
}

// ages returns the sum of the ages in an agent's view and their number, once the radio has looked.
func (e *engine) ages(agent int) (sum, entries int) {
	if e.radio == nil || !e.onAir(agent) {
		return 0, 0
	}
	return e.radio.Ages(agent)
}

// countPeers brings the views up to date, and counts their entries.
func (e *engine) countPeers() (n int, err error) {
	if e.radio == nil {
		return 0, nil
	}
	if err := e.radio.Look(); err != nil {
		return 0, err
	}
	for i := range e.n {
		_, entries := e.ages(i)
		n += entries
	}
	return n, nil
}

// tabulatePeers has a row for each entry of each view, as it was sent, without any prediction.
func (e *engine) tabulatePeers(rows *sim.Rows) {
	n := 0
	if wantsCells(rows) {
		entries, err := e.countPeers()
		rows.Fail(err)
		n = e.fitRows(rows, "peers", entries, 12+e.messageSize)
	}
	receivers, senders, ages := rows.Ints("receiver", n), rows.Ints("sender", n), rows.Ints("age", n)
	positions, offsets, velocities := offerVector(rows, positionColumns, n), offerVector(rows, offsetColumns, n), offerVector(rows, velocityColumns, n)
	messages := make([][]float64, e.messageSize)
	for k := range messages {
		messages[k] = rows.Floats("message_"+strconv.Itoa(k), n)
	}
	var kinds []string
	if e.kindOf != nil {
		kinds = rows.Texts("kind", n)
	}
	var levels []float64
	if e.radio != nil && e.p.shared() {
		levels = rows.Floats("rssi_dbm", n)
	}
	for id, row := 0, 0; row < n; id++ {
		for _, peer := range e.observedPeers(id) {
			put(receivers, row, int64(id))
			put(senders, row, int64(peer.ID))
			put(ages, row, int64(peer.Age))
			positions.put(row, peer.Position)
			offsets.put(row, peer.Offset)
			velocities.put(row, peer.Velocity)
			for k, cells := range messages {
				put(cells, row, peer.Message(k))
			}
			put(kinds, row, e.kind(peer.ID).name)
			if len(levels) > 0 {
				levels[row] = peer.RSSI()
			}
			row++
		}
	}
}

// observedPeers returns a view in scratch memory, once the radio has looked.
func (e *engine) observedPeers(id int) []Peer {
	if !e.onAir(id) { // The radio does not yet know of a battery that its last bundle emptied.
		return nil
	}
	w := &e.workers[0]
	w.peers = e.peers(w.peers, id, false)
	return w.peers
}
