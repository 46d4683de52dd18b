package state

import (
	"bytes"
	"encoding/binary"
)

// StepBytes returns about how much of a snapshot one step writes: all of it, but only one slot of each ring.
func StepBytes(snapshot []byte) int {
	size := len(snapshot)
	for f := range storedFields(snapshot) {
		if typ, lengths := f[1], f[3]; bytes.HasPrefix(bytes.TrimLeft(typ, "?"), []byte("[r")) && len(lengths) >= 8 {
			whole, slots := len(f[2])+len(lengths), max(binary.LittleEndian.Uint64(lengths), 1)
			size -= whole - int(uint64(whole)/slots)
		}
	}
	return size
}

// FixedAgents returns the number of agents, if the state has a slice of them that is tagged as fixed.
// Their IDs are then 0 to n-1 for good.
func (p *Plan) FixedAgents(root any) (n int, fixed bool) {
	for _, l := range p.agents {
		if r := l.open(p.pointer(root)); l.fixed && !l.hasID && r.n > 0 {
			return r.n, true
		}
	}
	return 0, false
}
