package hub

// The log holds over two minutes of a world that plays at 60 steps a second.
const (
	maxLogEvents = 8192
	maxLogBytes  = 4 << 20
	// maxBatchBytes ends a packet of events.
	maxBatchBytes = 128 << 10
)

// eventLog holds the latest events, encoded once for all clients.
type eventLog struct {
	events [][]byte
	bytes  int
	last   int64 // the number of the newest event
}

func (l *eventLog) add(event []byte) {
	l.events, l.bytes = append(l.events, event), l.bytes+len(event)
	l.last++
	for len(l.events) > maxLogEvents || l.bytes > maxLogBytes && len(l.events) > 1 {
		l.bytes -= len(l.events[0])
		l.events[0], l.events = nil, l.events[1:]
	}
}

// cut leaves a gap that no earlier event leads across.
func (l *eventLog) cut() { *l = eventLog{last: l.last + 1} }

// follows tells whether the log holds every event after seq.
func (l *eventLog) follows(seq int64) bool {
	return seq <= l.last && seq >= l.last-int64(len(l.events))
}

// appendAfter adds a batch of the events after seq to a packet, and returns the number of the last.
func (l *eventLog) appendAfter(packet []byte, seq int64) ([]byte, int64) {
	for ; seq < l.last && len(packet) < maxBatchBytes; seq++ {
		packet = append(packet, l.events[len(l.events)-int(l.last-seq)]...)
	}
	return packet, seq
}
