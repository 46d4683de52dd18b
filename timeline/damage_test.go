package timeline_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

var le = binary.LittleEndian

// A chunk is read here from docs/format.md alone.
type chunk struct {
	offset, end int
	kind        byte
	count       int64
	branch      uint32
	step        int64
}

func chunksOf(data []byte) (all []chunk) {
	for at := 20; at+40 <= len(data); {
		h := data[at:]
		if le.Uint64(h[16:]) > uint64(len(h)-40) {
			break
		}
		c := chunk{at, at + 40 + int(le.Uint64(h[16:])), h[0], int64(le.Uint16(h[2:])), le.Uint32(h[4:]), int64(le.Uint64(h[8:]))}
		all, at = append(all, c), c.end
	}
	return all
}

// mend gives a chunk that was edited the right checksums.
func mend(data []byte, c chunk) {
	le.PutUint32(data[c.offset+32:], crc32.ChecksumIEEE(data[c.offset+40:c.end]))
	le.PutUint32(data[c.offset+36:], crc32.ChecksumIEEE(data[c.offset:c.offset+36]))
}

const sampleSteps = 40

// sample is a recording with every kind of chunk, and the hashes of its two branches.
type sample struct {
	data   []byte
	hashes map[string][]uint64
}

func newSample(t testing.TB) sample {
	path := filepath.Join(t.TempDir(), "sample.retick")
	config := sim.Config{Values: map[string]string{"walkers": "3", "notes": "n.txt"}, Files: map[string]sim.File{"notes": {Name: "n.txt", Text: "abc"}}}
	tl := get(timeline.New(models[0], config, timeline.Options{KeyframeEvery: 16}))(t)
	ok(t, tl.Schedule(map[int64][]sim.Input{5: {poke(0, 7)}, 33: {sim.Set("drift", "3")}}))
	ok(t, tl.Record(path, false))
	ok(t, tl.Seek(t.Context(), sampleSteps, func(step int64) {
		if step%7 == 0 {
			ok(t, tl.Flush())
		}
	}))
	ok(t, tl.Seek(t.Context(), 20, nil))
	ok(t, tl.Fork("b", timeline.ForkOptions{}))
	ok(t, tl.Schedule(map[int64][]sim.Input{20: {sim.Set("seed", "5")}}))
	ok(t, tl.Seek(t.Context(), sampleSteps, nil))
	s := sample{hashes: map[string][]uint64{}}
	for _, name := range []string{"main", "b"} {
		ok(t, tl.SeekBranch(t.Context(), name, timeline.End, nil))
		for step := range int64(sampleSteps + 1) {
			s.hashes[name] = append(s.hashes[name], get(tl.HashAt(step))(t))
		}
	}
	ok(t, tl.Close())
	s.data = get(os.ReadFile(path))(t)
	return s
}

func TestCutAtAnyByteOpensToItsLastWholeChunkAndResumes(t *testing.T) {
	s := newSample(t)
	chunks := chunksOf(s.data)
	firstState := chunks[slices.IndexFunc(chunks, func(c chunk) bool { return c.kind == 'K' })].end
	for size := range len(s.data) {
		tl, err := timeline.Load(s.data[:size], models, timeline.Options{})
		if size < firstState {
			fails(t, err, map[bool]string{true: "empty", false: "before its first state"}[size == 0])
			continue
		}
		ok(t, err)
		var whole int
		ends := map[uint32]int64{}
		for _, c := range chunksOf(s.data[:size]) {
			if whole = c.end; c.kind == 'S' || c.kind == 'B' {
				ends[c.branch] = c.step + c.count
			}
		}
		equal(t, strings.Contains(tl.Warnings()[0], fmt.Sprintf("ends at byte %d, step", whole)), true)
		equal(t, len(tl.Branches()), len(ends))
		for i, b := range tl.Branches() {
			equal(t, b.End, ends[uint32(i)])
			ok(t, tl.SeekBranch(t.Context(), b.Name, sampleSteps, nil))
			equal(t, tl.Hash(), s.hashes[b.Name][sampleSteps])
		}
	}
}

func TestACutFileIsWholeAgainAfterAppending(t *testing.T) {
	s, path := newSample(t), filepath.Join(t.TempDir(), "cut.retick")
	for _, c := range chunksOf(s.data)[4:] {
		for _, torn := range [][]byte{s.data[:c.offset+9], s.data[:c.end-1], append(s.data[:c.offset:c.offset], make([]byte, 5000)...)} {
			ok(t, os.WriteFile(path, torn, 0o666))
			tl := get(timeline.OpenAppend(path, models, timeline.Options{}))(t)
			ok(t, tl.Seek(t.Context(), sampleSteps, nil))
			ok(t, tl.Close())
			tl = get(timeline.Load(get(os.ReadFile(path))(t), models, timeline.Options{}))(t)
			equal(t, len(tl.Warnings()), 0)
			ok(t, tl.Verify(t.Context(), nil))
			equal(t, get(tl.HashAt(sampleSteps))(t), s.hashes["main"][sampleSteps])
		}
	}
}

func TestSectorsThatAPowerCutLeftAsZerosAreACut(t *testing.T) {
	s, path := newSample(t), filepath.Join(t.TempDir(), "zeros.retick")
	chunks := chunksOf(s.data)
	firstState := chunks[slices.IndexFunc(chunks, func(c chunk) bool { return c.kind == 'K' })].end
	for written := firstState/512*512 + 512; written < len(s.data); written += 512 {
		data := bytes.Clone(s.data)
		clear(data[written:])
		ok(t, os.WriteFile(path, data, 0o666))
		tl := get(timeline.OpenAppend(path, models, timeline.Options{}))(t)
		ok(t, tl.Seek(t.Context(), sampleSteps, nil))
		equal(t, tl.Hash(), s.hashes["main"][sampleSteps])
		ok(t, tl.Close())
		ok(t, get(timeline.Load(get(os.ReadFile(path))(t), models, timeline.Options{}))(t).Verify(t.Context(), nil))
	}
}

func TestAFlippedBitIsReportedWithItsPlaceAndGivesNoWrongState(t *testing.T) {
	s := newSample(t)
	chunks := chunksOf(s.data)
	for name, sound := range map[string][]byte{"closed": s.data, "killed": s.data[:chunks[len(chunks)-2].offset]} {
		for at := range sound {
			data := bytes.Clone(sound)
			data[at] ^= 1 << (at % 8)
			place := "damaged at byte 0"
			if i := slices.IndexFunc(chunks, func(c chunk) bool { return at >= c.offset && at < c.end }); i >= 0 {
				place = fmt.Sprintf("damaged at byte %d:", chunks[i].offset)
			}
			tl, err := timeline.Load(data, models, timeline.Options{})
			if err == nil {
				s.visit(t, tl, place)
				err = tl.Verify(t.Context(), nil)
			}
			if err == nil || !strings.Contains(err.Error(), place) {
				t.Fatalf("%s, byte %d: got %v, want %q", name, at, err, place)
			}
		}
	}
}

// visit wants each seek to give the right state or to name the damage.
func (s sample) visit(t *testing.T, tl *timeline.Timeline, place string) {
	for _, b := range tl.Branches() {
		for step := b.End; step >= 0; step -= 13 {
			if err := tl.SeekBranch(t.Context(), b.Name, step, nil); err != nil {
				fails(t, err, place)
			} else {
				equal(t, tl.Hash(), s.hashes[b.Name][step])
			}
		}
	}
}

func TestADamagedKeyframeCostsOnlyTime(t *testing.T) {
	s := newSample(t)
	chunks := chunksOf(s.data)
	s.data[chunks[slices.IndexFunc(chunks, func(c chunk) bool { return c.kind == 'K' && c.step == 32 })].end-1]++
	tl := get(timeline.Load(s.data, models, timeline.Options{}))(t)
	ok(t, tl.Seek(t.Context(), 35, nil))
	equal(t, tl.Hash(), s.hashes["main"][35])
	fails(t, errors.New(strings.Join(tl.Warnings(), "")), "the keyframe of step 32 fails its checksum; an earlier keyframe was used")
}

func TestAppendingNeverOverwritesWhatLiesBehindDamage(t *testing.T) {
	s, path := newSample(t), filepath.Join(t.TempDir(), "damaged.retick")
	data := s.data[:len(s.data)-1]
	data[chunksOf(data)[6].offset]++
	ok(t, os.WriteFile(path, data, 0o666))
	_, err := timeline.OpenAppend(path, models, timeline.Options{})
	fails(t, err, "it can be read up to there, but not added to")
	equal(t, bytes.Equal(get(os.ReadFile(path))(t), data), true)
}
