package recording

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/files/atomicfile"
)

// writer is the queue of chunks on their way to the medium. While a file is being recorded, a
// goroutine compresses and writes them, so that a step pays for neither.
type writer struct {
	queue      []job
	queued     int  // bytes
	busy       bool // the first job is being written
	progress   sync.Cond
	spare      [2][][]byte // payload buffers: for steps, and for keyframes
	chunk      []byte      // the writer's alone, so chunkBytes tells others its size
	chunkBytes int
	unsealed   bool             // there are chunks after the last index
	output     *atomicfile.File // the store's file, if it may be written
	synced     int64            // bytes of it that are surely on the disk

	wake, stop chan struct{}
	stopped    sync.WaitGroup
	failure    atomic.Pointer[error]
}

type job struct {
	header
	payload []byte
}

func (w *writer) spares(kind byte) *[][]byte {
	if kind == kindKeyframe {
		return &w.spare[1]
	}
	return &w.spare[0]
}

func (w *writer) buffer(kind byte) []byte {
	spare := w.spares(kind)
	if len(*spare) == 0 {
		return nil
	}
	b := (*spare)[len(*spare)-1]
	*spare = (*spare)[:len(*spare)-1]
	return b[:0]
}

func (w *writer) enqueue(h header, payload []byte) {
	w.queue = append(w.queue, job{h, payload})
	w.queued += len(payload)
}

// keepUp hands the queue to the goroutine, and works it off here if there is none or it is far behind.
func (s *Store) keepUp() {
	const jobs, bytes = 16, 32 << 20
	for len(s.queue) > 0 && (s.wake == nil || len(s.queue) > jobs || len(s.queue) > 2 && s.queued > bytes) {
		s.advance()
	}
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *Store) drain() {
	for len(s.queue) > 0 {
		s.advance()
	}
}

// advance writes the first job, or waits for whoever is writing it.
func (s *Store) advance() {
	if s.busy {
		s.progress.Wait()
		return
	}
	j, m := s.queue[0], &s.medium
	offset := m.size
	s.busy = true
	s.mu.Unlock()
	s.chunk = pack(s.chunk[:0], j.header, j.payload, m.out != nil)
	written := m.out != nil && s.write(s.chunk)
	s.mu.Lock()
	if written {
		m.size += int64(len(s.chunk))
		m.fileSize = m.size
	} else { // History outlives a full disk, in memory.
		m.out = nil
		m.remember(s.chunk)
	}
	if e := entryOf(j.header, offset, m.size-offset); listed(j.kind) {
		s.index = addEntry(s.index, e)
		s.attach(e)
	}
	if j.kind == kindSteps || j.kind == kindKeyframe && written {
		*s.spares(j.kind) = append(*s.spares(j.kind), j.payload)
	} else if j.kind == kindKeyframe {
		s.chunk = nil
	}
	s.chunkBytes = cap(s.chunk)
	s.queue, s.queued = slices.Delete(s.queue, 0, 1), s.queued-len(j.payload)
	s.busy, s.unsealed = false, j.kind != kindEnd
	s.progress.Broadcast()
}

func (s *Store) write(b []byte) bool {
	_, err := s.medium.out.Write(b)
	return s.succeeded(err)
}

// succeeded reports whether err is nil. Any other ends the writing.
func (s *Store) succeeded(err error) bool {
	if err != nil {
		failure := fmt.Errorf("the recording stops at its last whole chunk: %w", err)
		s.failure.Store(&failure)
	}
	return err == nil
}

// Err returns the error that ended writing, if any.
func (s *Store) Err() error {
	if err := s.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (s *Store) startWriter() {
	const sealEvery = 900 * time.Millisecond // The format promises a chunk each second.
	s.wake, s.stop = make(chan struct{}, 1), make(chan struct{})
	s.stopped.Go(func() {
		clock := time.NewTicker(sealEvery)
		defer clock.Stop()
		for {
			due := false
			select {
			case <-s.stop:
				return
			case <-s.wake:
			case <-clock.C:
				due = true
			}
			s.mu.Lock()
			for _, b := range s.branches {
				if due && len(b.tail.hashes) > 0 {
					s.seal(b)
				}
			}
			s.drain()
			s.mu.Unlock()
		}
	})
}

// Flush hands all that has been logged to the operating system, and if told to sync waits for the disk.
func (s *Store) Flush(sync bool) error {
	if !s.Recording() {
		return s.Err()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sealAll()
	s.drain()
	if sync && s.synced < s.medium.fileSize && s.Err() == nil {
		// A failed sync may have dropped pages, and a second would then succeed without them.
		if s.synced = s.medium.fileSize; !s.succeeded(s.output.Sync()) {
			s.medium.out = nil
		}
	}
	return s.Err()
}

// finish writes what is left, and the index.
func (s *Store) finish() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sealAll()
	s.drain()
	if s.unsealed {
		s.enqueue(header{kind: kindIndex}, s.indexPayload())
		s.enqueue(header{kind: kindEnd, step: s.medium.size}, nil)
		s.drain()
	}
	return s.Err()
}

// Close completes and releases the file, if there is one.
func (s *Store) Close() error {
	var err error
	if s.Recording() {
		close(s.stop)
		s.stopped.Wait()
		s.wake = nil
		err = s.finish()
		s.medium.out = nil
	}
	if s.file != nil {
		err = errors.Join(err, s.file.Close())
		s.file = nil
	}
	return err
}
