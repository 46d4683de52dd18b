package timeline_test

import (
	"bytes"
	"hash/crc32"
	"runtime"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestAbsurdLengthsAreRefusedBeforeAllocating(t *testing.T) {
	s := newSample(t)
	chunks := chunksOf(s.data)
	keyframe := chunks[slices.IndexFunc(chunks, func(c chunk) bool { return c.kind == 'K' })]
	edit := func(c chunk, at int, value uint64) []byte {
		data := bytes.Clone(s.data)
		le.PutUint64(data[c.offset+at:], value)
		mend(data, c)
		return data
	}
	bomb := get(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest)))(t).EncodeAll(make([]byte, 64<<20), nil)
	bombed := slices.Concat(edit(keyframe, 24, 64<<20)[:keyframe.offset+40], bomb)
	le.PutUint64(bombed[keyframe.offset+16:], uint64(len(bomb)))
	mend(bombed, chunk{offset: keyframe.offset, end: len(bombed)})

	for want, c := range map[string]struct {
		data  []byte
		limit int64
	}{
		"before its first state":           {data: edit(keyframe, 16, 1<<62)[:len(s.data)-1]},
		"claims 4611686018427387904 bytes": {data: edit(keyframe, 24, 1<<62)},
		"not of the size":                  {data: edit(keyframe, 24, 8<<30)},
		"over the memory limit of 1048576": {data: bombed, limit: 1 << 20},
		"a length runs past its end":       {data: edit(chunks[2], 40, 1<<32-1)},
	} {
		used := allocated(func() {
			_, err := timeline.Load(c.data, models, timeline.Options{MaxMemory: c.limit})
			fails(t, err, want)
		})
		if used > 4<<20 {
			t.Errorf("%s: %d bytes were allocated", want, used)
		}
	}
}

func TestOtherFormatsModelsAndRevisionsAreNamed(t *testing.T) {
	data := bytesOf(t, ranTo(t, 3, timeline.Options{}))
	revised := sim.Define(sim.Definition[struct{}, struct{}]{
		Name: "walkers", Revision: 2, Step: func(*sim.Context[struct{}], *struct{}) error { return nil },
	})
	load := func(data []byte, model sim.Model) error {
		_, err := timeline.Load(data, []sim.Model{model}, timeline.Options{})
		return err
	}
	fails(t, load(data, bank), `of the model "walkers", and this build has only bank`)
	fails(t, load(data, revised), "of revision 1 of walkers, and this build has revision 2")
	fails(t, load([]byte("step,x\n1,2\n"), bank), "not a .retick recording")
	le.PutUint32(data[12:], 2)
	le.PutUint32(data[16:], crc32.ChecksumIEEE(data[:16]))
	fails(t, load(data, bank), "in format 2, and this build reads only format 1")
}

// FuzzLoad mends the checksums, or it would test little else.
func FuzzLoad(f *testing.F) {
	s := newSample(f)
	f.Add(s.data)
	f.Add(s.data[:len(s.data)-1])
	f.Add(unpacked(f, s.data))
	f.Fuzz(func(t *testing.T, data []byte) {
		data = bytes.Clone(data)
		for _, c := range chunksOf(data) {
			mend(data, c)
		}
		tl, err := timeline.Load(data, models, timeline.Options{MaxMemory: 1 << 20, MaxReplay: 100})
		if err != nil {
			return
		}
		for _, b := range tl.Branches() {
			if tl.SeekBranch(t.Context(), b.Name, timeline.End, nil) == nil {
				equal(t, tl.Hash(), get(tl.HashAt(b.End))(t))
				_, _ = tl.InputSteps(0, b.End)
				_ = tl.Step()
			}
		}
		if tl.Verify(t.Context(), nil) == nil {
			get(timeline.Load(bytesOf(t, tl), models, timeline.Options{}))(t)
		}
	})
}

// unpacked returns a recording with no index and nothing compressed, whose payloads a fuzzer can reach.
func unpacked(t testing.TB, data []byte) []byte {
	out, decoder := bytes.Clone(data[:20]), get(zstd.NewReader(nil))(t)
	defer decoder.Close()
	for _, c := range chunksOf(data) {
		header, payload := bytes.Clone(data[c.offset:c.offset+40]), data[c.offset+40:c.end]
		if header[1]&1 != 0 {
			header[1]--
			payload = get(decoder.DecodeAll(payload, nil))(t)
			le.PutUint64(header[16:], uint64(len(payload)))
		}
		if c.kind != 'I' && c.kind != 'E' {
			out = append(append(out, header...), payload...)
			mend(out, chunk{offset: len(out) - 40 - len(payload), end: len(out)})
		}
	}
	return out
}
