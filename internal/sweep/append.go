package sweep

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/retick/retick/internal/files/atomicfile"
)

// syncDelay is the longest that a result waits for the disk, and so the most work that a power cut loses.
const syncDelay = time.Second

// journal is the one that this process appends to.
type journal struct {
	sync.Mutex
	file    *atomicfile.File
	encoder Encoder
	buffer  []byte
	// waiting is set while some records are not yet synced.
	waiting *time.Timer
	err     error
}

// memoryAdvice is in every refusal for want of memory, as the command or Python words it.
var memoryAdvice = regexp.MustCompile(`max[-_]memory`)

// Add hands results to the operating system, so that they outlast a kill, and soon after to the disk.
// It is safe for concurrent use.
func (f *Folder) Add(results ...Result) error {
	return f.append(func(records []byte) []byte {
		for _, r := range results {
			if f.sharing && r.Error != "" && memoryAdvice.MatchString(r.Error) {
				f.starved = append(f.starved, int32(r.Run))
			} else {
				records = f.journal.encoder.Append(records, r)
			}
		}
		return records
	})
}

func (f *Folder) append(fill func(records []byte) []byte) error {
	j := &f.journal
	j.Lock()
	defer j.Unlock()
	if j.file == nil && j.err == nil {
		j.encoder = Encoder{}
		j.file, j.err = f.createJournal()
	}
	if j.err != nil { // Nothing after a torn record would be read.
		return j.err
	}
	j.buffer = fill(j.buffer[:0])
	if _, j.err = j.file.Write(j.buffer); j.waiting == nil {
		j.waiting = time.AfterFunc(syncDelay, j.sync)
	}
	return j.err
}

func (f *Folder) createJournal() (*atomicfile.File, error) {
	name := time.Now().UTC().Format("20060102-150405.000000-") + strings.ToLower(rand.Text()[:8]) + journalSuffix
	file, err := atomicfile.Create(filepath.Join(f.dir, journalDir, name), atomicfile.Options{})
	if err != nil {
		return nil, err
	}
	head := appendRecord(nil, studyRecord, func(body []byte) []byte { return binary.LittleEndian.AppendUint64(body, f.Study.digest()) })
	if _, err = file.Write(head); err == nil {
		err = file.Publish()
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (j *journal) sync() {
	j.Lock()
	defer j.Unlock()
	if j.waiting = nil; j.file != nil {
		j.err = cmp.Or(j.err, j.file.Sync())
	}
}

// Close puts this process's journal on the disk, and closes it.
func (f *Folder) Close() error {
	j := &f.journal
	j.Lock()
	defer j.Unlock()
	if j.waiting != nil {
		j.waiting.Stop()
	}
	file := j.file
	if j.file, j.waiting = nil, nil; file == nil {
		return nil
	}
	return file.Close()
}
