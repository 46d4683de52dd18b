package swarm

import (
	"strconv"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
)

// look brings the views up to date for an observer, and reports whether there are any. A swarm too
// crowded for them shows none here, and stops with that message in its next step.
func (e *engine) look() bool { return e.radio != nil && e.radio.Look() == nil }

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
	if len(meanAge)+len(density) > 0 && e.look() {
		for i := range e.n {
			ages, entries := e.radio.Ages(i)
			put(meanAge, i, float64(ages)/float64(max(entries, 1)))
			put(density, i, int64(entries))
		}
	}
	if e.hasValue {
		copy(rows.Floats("value", e.n), e.Value)
	}
}

// tabulatePeers has a row for each entry of each view, as it was sent, without any prediction.
func (e *engine) tabulatePeers(rows *sim.Rows) {
	n := 0
	if (rows.Want == nil || len(rows.Want) > 0) && e.look() {
		for i := range e.n {
			_, entries := e.radio.Ages(i)
			n += entries
		}
	}
	receivers, senders, ages := rows.Ints("receiver", n), rows.Ints("sender", n), rows.Ints("age", n)
	positions, offsets, velocities := offerVector(rows, positionColumns, n), offerVector(rows, offsetColumns, n), offerVector(rows, velocityColumns, n)
	messages := make([][]float64, e.messageSize)
	for k := range messages {
		messages[k] = rows.Floats("message_"+strconv.Itoa(k), n)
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
			row++
		}
	}
}

// observedPeers returns a view in scratch memory, after look.
func (e *engine) observedPeers(id int) []Peer {
	w := &e.workers[0]
	w.peers = e.peers(w.peers, id, false)
	return w.peers
}
