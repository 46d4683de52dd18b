package powercut

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// Cut is a moment at which the power may fail.
type Cut struct {
	// Mark is the last one before the cut, or nil.
	Mark any

	root  *node
	nodes map[*node]node
}

// Folder builds what the cut left, in a new folder.
//
// With the seed 0, only what was synced is left. With 1, every change of a name is left, but only synced
// bytes. With any other, each unsynced change of a name survives or not, and an unsynced append survives
// in part, perhaps with zeros where its last sectors were never written.
func (c Cut) Folder(t testing.TB, seed uint64) string {
	dir := t.TempDir()
	b := builder{c, seed, rand.New(rand.NewPCG(seed, 0))}
	if err := b.folder(c.root, dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

type builder struct {
	Cut
	seed  uint64
	draws *rand.Rand
}

func (b builder) folder(n *node, dir string) error {
	synced, now := b.nodes[n].synced.names, b.nodes[n].now.names
	names := slices.AppendSeq(slices.Collect(maps.Keys(synced)), maps.Keys(now))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		child, path := synced[name], filepath.Join(dir, name)
		if b.seed == 1 || b.seed > 1 && b.draws.IntN(2) == 0 {
			child = now[name]
		}
		var err error
		switch {
		case child == nil:
		case !child.info.IsDir():
			err = os.WriteFile(path, b.file(child), child.info.Mode().Perm())
		default:
			if err = os.Mkdir(path, child.info.Mode().Perm()); err == nil {
				err = b.folder(child, path)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b builder) file(n *node) []byte {
	const sector = 512
	synced, now := b.nodes[n].synced.data, b.nodes[n].now.data
	switch {
	case b.seed <= 1:
		return synced
	case !bytes.HasPrefix(now, synced):
		return [][]byte{synced, now}[b.draws.IntN(2)]
	}
	written := len(synced) + b.draws.IntN(len(now)-len(synced)+1)
	if b.draws.IntN(2) == 0 {
		return now[:written]
	}
	left := bytes.Clone(now)
	clear(left[max(written/sector*sector, len(synced)):])
	return left
}
