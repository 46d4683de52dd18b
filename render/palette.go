package render

import (
	"encoding/binary"
	"math/bits"
)

const (
	// unchanged is the palette's transparent entry.
	unchanged   = 0
	paletteSize = 256
	// A colour that covers one pixel in this many is kept exact, so that flat areas show no trails.
	commonShare = 128
)

// palette picks a picture's colours. The common ones get entries of their own. The rest start as
// one cluster, and the cluster with the greatest squared error is halved until the entries run out.
type palette struct {
	colors   []uint32
	table    []tally // open addressing; a colour of zero marks a free slot
	rare     []tally
	clusters []cluster
}

type tally struct {
	color, count uint32
	index        byte
}

type cluster struct {
	members []tally
	mean    uint32
	// error is the squared error, and shift picks the channel that has the most of it.
	error uint64
	shift int
	// Members above floor in that channel go to the upper half.
	floor uint32
}

func (p *palette) choose(pix []byte) {
	p.count(pix)
	p.colors, p.rare, p.clusters = append(p.colors[:0], 0), p.rare[:0], p.clusters[:0]
	for i := range p.table {
		switch t := &p.table[i]; {
		case t.color == 0:
		case int(t.count)*commonShare >= len(pix)/4:
			t.index, p.colors = byte(len(p.colors)), append(p.colors, t.color)
		default:
			p.rare = append(p.rare, *t)
		}
	}
	if len(p.rare) == 0 {
		return
	}
	p.clusters = append(p.clusters, newCluster(p.rare))
	for more := true; more && len(p.colors)+len(p.clusters) < paletteSize; {
		more = p.halveWorst()
	}
	for _, c := range p.clusters {
		for _, t := range c.members {
			p.slot(t.color).index = byte(len(p.colors))
		}
		p.colors = append(p.colors, c.mean)
	}
}

// count tallies the colours, and starts again with a larger table whenever it is half full.
func (p *palette) count(pix []byte) {
	p.table = resize(p.table, max(len(p.table), 1<<10))
	for !p.tryCount(pix) {
		p.table = make([]tally, 4*len(p.table))
	}
}

func (p *palette) tryCount(pix []byte) bool {
	clear(p.table)
	free, t := len(p.table)/2, &p.table[0]
	for ; len(pix) >= 4; pix = pix[4:] {
		if color := binary.LittleEndian.Uint32(pix); color != t.color {
			if t = p.slot(color); t.color == 0 {
				if free--; free == 0 {
					return false
				}
				t.color = color
			}
		}
		t.count++
	}
	return true
}

// slot returns where a colour is in the table, or where it would go.
func (p *palette) slot(color uint32) *tally {
	mask := uint32(len(p.table) - 1)
	i := color * 0x9e3779b1 >> bits.LeadingZeros32(mask)
	for p.table[i].color != color && p.table[i].color != 0 {
		i = (i + 1) & mask
	}
	return &p.table[i]
}

// halveWorst reports false once every cluster is a single colour.
func (p *palette) halveWorst() bool {
	worst := &p.clusters[0]
	for i := range p.clusters {
		if p.clusters[i].error > worst.error {
			worst = &p.clusters[i]
		}
	}
	if worst.error == 0 {
		return false
	}
	members, lower := worst.members, 0
	for i, t := range members {
		if t.color>>worst.shift&0xff <= worst.floor {
			members[i], members[lower] = members[lower], t
			lower++
		}
	}
	*worst = newCluster(members[:lower])
	p.clusters = append(p.clusters, newCluster(members[lower:]))
	return true
}

func newCluster(members []tally) cluster {
	c, widest := cluster{members: members, mean: opaque}, uint64(0)
	for shift := 0; shift < 24; shift += 8 {
		var count, sum, squares uint64
		for _, t := range members {
			n, v := uint64(t.count), uint64(t.color>>shift&0xff)
			count, sum, squares = count+n, sum+n*v, squares+n*v*v
		}
		mean := (sum + count/2) / count
		spread := squares + count*mean*mean - 2*mean*sum
		c.mean, c.error = c.mean|uint32(mean)<<shift, c.error+spread
		if spread > widest {
			widest, c.shift, c.floor = spread, shift, uint32(sum/count)
		}
	}
	return c
}
