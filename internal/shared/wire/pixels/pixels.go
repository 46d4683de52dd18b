// Package pixels encodes the difference between two opaque images of one size.
//
// A difference is a raw DEFLATE stream of uvarints: the number of colours and of runs; each colour
// as red + green<<8 + blue<<16; for each run, the pixels to skip before it; for each run, its
// length; and for each pixel in the runs, which colour it has. Like is kept with like, since that
// compresses best.
package pixels

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
)

// MaxSide bounds an image's width and height.
const MaxSide = 4096

// Black returns an opaque image to which a key image can be applied.
func Black(width, height int) (*image.RGBA, error) {
	if min(width, height) < 1 || max(width, height) > MaxSide {
		return nil, fmt.Errorf("an image of %d by %d is outside 1 to %d a side", width, height, MaxSide)
	}
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := 3; i < len(img.Pix); i += 4 {
		img.Pix[i] = 255
	}
	return img, nil
}

// Encoder makes differences, and keeps its memory between them. The zero value is ready.
type Encoder struct {
	colors, skips, lengths, indexes []byte
	palette                         map[uint32]uint64
	deflate                         *flate.Writer
}

// Diff returns what turns from into to. If from is nil, it turns any image of that size into to.
func (e *Encoder) Diff(from, to *image.RGBA) []byte {
	e.colors, e.skips, e.lengths, e.indexes = e.colors[:0], e.skips[:0], e.lengths[:0], e.indexes[:0]
	e.palette = map[uint32]uint64{}
	color, index := uint32(1<<24), uint64(0) // No pixel has that colour.
	runs, pix := 0, to.Pix
	for end := 0; ; runs++ {
		start := end
		if from != nil {
			start += samePrefix(from.Pix[end:], pix[end:])
		}
		if start == len(pix) {
			break
		}
		e.skips = binary.AppendUvarint(e.skips, uint64((start-end)/4))
		for end = start; end < len(pix) && (from == nil || [4]byte(from.Pix[end:]) != [4]byte(pix[end:])); end += 4 {
			if c := binary.LittleEndian.Uint32(pix[end:]) & 0xffffff; c != color {
				color, index = c, e.index(c)
			}
			e.indexes = binary.AppendUvarint(e.indexes, index)
		}
		e.lengths = binary.AppendUvarint(e.lengths, uint64((end-start)/4))
	}
	counts := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(e.palette))), uint64(runs))
	return e.compress(counts, e.colors, e.skips, e.lengths, e.indexes)
}

func (e *Encoder) index(color uint32) uint64 {
	i, known := e.palette[color]
	if !known {
		i = uint64(len(e.palette))
		e.palette[color], e.colors = i, binary.AppendUvarint(e.colors, uint64(color))
	}
	return i
}

// samePrefix returns how many bytes of whole pixels are equal at the start of a and b.
func samePrefix(a, b []byte) int {
	i := 0
	for i+32 <= len(a) && [32]byte(a[i:]) == [32]byte(b[i:]) {
		i += 32
	}
	for i < len(a) && [4]byte(a[i:]) == [4]byte(b[i:]) {
		i += 4
	}
	return i
}

// compress gives each part a block, and so a Huffman code, of its own. Writes to a buffer cannot fail.
func (e *Encoder) compress(parts ...[]byte) []byte {
	var out bytes.Buffer
	if e.deflate == nil {
		e.deflate, _ = flate.NewWriter(&out, 2)
	}
	e.deflate.Reset(&out)
	for _, part := range parts {
		_, _ = e.deflate.Write(part)
		if len(part) > 256 {
			_ = e.deflate.Flush()
		}
	}
	_ = e.deflate.Close()
	return out.Bytes()
}

var errUnfit = errors.New("an image difference does not fit its image")

// Apply changes img by a difference. After an error img is partly changed.
func Apply(img *image.RGBA, diff []byte) error {
	total := uint64(len(img.Pix) / 4)
	// No pixel costs more than a colour, an index, a skip and a length.
	limit := int64(10*total + 2*binary.MaxVarintLen64)
	plain, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(diff)), limit))
	if err != nil {
		return fmt.Errorf("an image difference: %w", err)
	}
	r := numbers{rest: plain}
	colorCount, runs := r.below(total+1), r.below(total+1)
	colors, skips, lengths := r.list(colorCount, 1<<24), r.list(runs, total), r.list(runs, total+1)
	at := uint64(0)
	for i := 0; i < len(lengths) && !r.bad; i++ {
		at += uint64(skips[i])
		end := at + uint64(lengths[i])
		if end > total || colorCount == 0 {
			return errUnfit
		}
		for ; at < end; at++ {
			binary.LittleEndian.PutUint32(img.Pix[4*at:], colors[r.below(colorCount)]|0xff<<24)
		}
	}
	if r.bad || len(r.rest) > 0 {
		return errUnfit
	}
	return nil
}

// numbers reads uvarints. One that is missing or too large reads as zero, and sets bad.
type numbers struct {
	rest []byte
	bad  bool
}

func (r *numbers) below(bound uint64) uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 || v >= bound {
		r.bad = true
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

func (r *numbers) list(count, bound uint64) []uint32 {
	if count > uint64(len(r.rest)) {
		r.bad = true
		return nil
	}
	list := make([]uint32, count)
	for i := range list {
		list[i] = uint32(r.below(bound))
	}
	return list
}
