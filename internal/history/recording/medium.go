package recording

import (
	"io"
	"sort"
)

// A medium holds a recording's bytes: the first ones in a file, if any, and the rest in memory.
type medium struct {
	file     io.ReaderAt
	fileSize int64
	out      io.Writer // appends to the file; nil once bytes go to memory
	pages    []page
	size     int64
}

type page struct {
	offset int64
	data   []byte
}

func (m *medium) remember(b []byte) {
	const smallest, largest = 1 << 10, 64 << 10
	if n := len(m.pages); n > 0 && len(b) <= cap(m.pages[n-1].data)-len(m.pages[n-1].data) {
		m.pages[n-1].data = append(m.pages[n-1].data, b...)
	} else {
		room := max(len(b), min(smallest<<min(n, 6), largest))
		m.pages = append(m.pages, page{m.size, append(make([]byte, 0, room), b...)})
	}
	m.size += int64(len(b))
}

// read fills b. No chunk is split between pages, or between the file and a page.
func (m *medium) read(b []byte, offset int64) error {
	if len(b) == 0 {
		return nil
	}
	if offset < m.fileSize {
		if n, err := m.file.ReadAt(b, offset); n < len(b) {
			return err
		}
		return nil
	}
	i := sort.Search(len(m.pages), func(i int) bool { return m.pages[i].offset > offset }) - 1
	if i < 0 || offset+int64(len(b)) > m.pages[i].offset+int64(len(m.pages[i].data)) {
		return io.ErrUnexpectedEOF
	}
	copy(b, m.pages[i].data[offset-m.pages[i].offset:])
	return nil
}
