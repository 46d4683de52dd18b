// Package powercut is a disk for tests that forgets whatever was not synced.
//
// A workload runs on a real folder, and the [Disk] notes what each sync through package atomicfile
// makes safe. Whatever is written in any other way is never safe. Before and after each sync the disk
// takes a [Cut], from which a test builds the folders that a power cut at that moment could have left.
package powercut

import (
	"bytes"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/retick/retick/internal/files/atomicfile"
)

// Disk watches one folder.
type Disk struct {
	// Dir is the folder for the workload. It starts empty.
	Dir string

	mu    sync.Mutex
	nodes []*node // the first is Dir
	mark  any
	cuts  []Cut
	fault error
}

// A node is a file or a folder, whatever its name. It stays open, so that no other takes its identity.
type node struct {
	file        *os.File
	info        os.FileInfo
	synced, now contents
}

// contents is a file's bytes or a folder's names. It is replaced, never changed.
type contents struct {
	data  []byte
	names map[string]*node
}

var (
	disks     sync.Map // of *Disk
	intercept = sync.OnceFunc(func() { atomicfile.InterceptSyncs(syncOnDisks) })
)

// New returns a disk that lasts as long as the test. From then on no sync of the process waits for a real disk.
func New(t testing.TB) *Disk {
	intercept()
	d := &Disk{Dir: t.TempDir()}
	if d.nodeAt(d.Dir) == nil {
		t.Fatalf("cannot open %s", d.Dir)
	}
	disks.Store(d, nil)
	t.Cleanup(func() {
		disks.Delete(d)
		d.mu.Lock()
		defer d.mu.Unlock()
		for _, n := range d.nodes {
			_ = n.file.Close()
		}
	})
	return d
}

// Mark notes what the workload has been promised so far, and takes a cut. It and all later cuts carry
// the mark, until the next.
func (d *Disk) Mark(promised any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.mark = promised
	d.look()
	d.cut()
}

// Fail makes every later sync fail with that error, or work again with nil.
func (d *Disk) Fail(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fault = err
}

// Cuts returns the cuts so far, in order.
func (d *Disk) Cuts() []Cut {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.cuts)
}

func syncOnDisks(f *os.File) error {
	info, err := f.Stat()
	for d := range disks.Range {
		if err == nil {
			err = d.(*Disk).sync(info)
		}
	}
	return err
}

func (d *Disk) sync(info os.FileInfo) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.look()
	n := d.find(info)
	if n == nil {
		return nil
	}
	if d.fault != nil {
		return d.fault
	}
	d.cut()
	n.synced = n.now
	d.cut()
	return nil
}

func (d *Disk) find(info os.FileInfo) *node {
	if i := slices.IndexFunc(d.nodes, func(n *node) bool { return os.SameFile(n.info, info) }); i >= 0 {
		return d.nodes[i]
	}
	return nil
}

// nodeAt returns nil for what has gone meanwhile, or is neither a file nor a folder.
func (d *Disk) nodeAt(path string) *node {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return nil
	}
	if n := d.find(info); n != nil {
		return n
	}
	n := new(node)
	if n.file, err = os.Open(path); err != nil {
		return nil
	}
	if n.info, err = n.file.Stat(); err != nil {
		_ = n.file.Close()
		return nil
	}
	d.nodes = append(d.nodes, n)
	return n
}

// look reads the folder as it stands.
func (d *Disk) look() { d.read(d.nodes[0], d.Dir) }

func (d *Disk) read(n *node, path string) {
	if !n.info.IsDir() {
		if data, err := io.ReadAll(io.NewSectionReader(n.file, 0, 1<<40)); err == nil && !bytes.Equal(data, n.now.data) {
			n.now.data = data
		}
		return
	}
	entries, _ := os.ReadDir(path) // A folder that has gone meanwhile is empty.
	names := map[string]*node{}
	for _, entry := range entries {
		inside := path + string(os.PathSeparator) + entry.Name()
		if child := d.nodeAt(inside); child != nil {
			names[entry.Name()] = child
			d.read(child, inside)
		}
	}
	if !maps.Equal(names, n.now.names) {
		n.now.names = names
	}
}

func (d *Disk) cut() {
	c := Cut{Mark: d.mark, root: d.nodes[0], nodes: map[*node]node{}}
	for _, n := range d.nodes {
		c.nodes[n] = *n
	}
	d.cuts = append(d.cuts, c)
}
