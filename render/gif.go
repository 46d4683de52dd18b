package render

import (
	"bytes"
	"compress/lzw"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"math/bits"
	"slices"
	"time"
)

// GIF writes a looping animation one picture at a time, in constant memory. Each picture has its
// own palette, in which every common colour is exact, and stores only the pixels that changed.
type GIF struct {
	out   io.Writer
	delay uint16 // in hundredths of a second
	err   error

	now, before canvas
	palette     palette
	indexes     []byte
	compressor  lzw.Writer
	compressed  bytes.Buffer
	block       []byte
}

// NewGIF starts an animation that shows each picture for delay. The format counts in hundredths of a
// second, and browsers slow down anything under two, so delay is rounded, and at least 20 ms.
func NewGIF(w io.Writer, delay time.Duration) *GIF {
	const tick = 10 * time.Millisecond
	return &GIF{out: w, delay: uint16(max(2, min(delay.Round(tick)/tick, 0xffff)))}
}

// Add writes a picture, as opaque. The first sets the size: later ones are cropped to it, or leave
// the rest as it was. After an error, every call returns that error.
func (g *GIF) Add(img *image.RGBA) error {
	if g.err != nil {
		return g.err
	}
	g.block = g.block[:0]
	if g.now.pix == nil {
		width, height := img.Rect.Dx(), img.Rect.Dy()
		if min(width, height) < 1 || max(width, height) > 0xffff {
			g.err = errors.New("a GIF must be 1 to 65535 pixels wide and high")
			return g.err
		}
		g.now = canvas{pix: make([]byte, 4*width*height), width: width, height: height}
		g.before = canvas{pix: make([]byte, 4*width*height), width: width, height: height}
		g.appendHeader()
	}
	g.take(img)
	g.appendPicture(g.changed())
	copy(g.before.pix, g.now.pix)
	_, g.err = g.out.Write(g.block)
	return g.err
}

// Close ends the animation, and leaves the writer open.
func (g *GIF) Close() error {
	err := g.err
	switch {
	case err != nil:
		return err
	case g.now.pix == nil:
		err = errors.New("a GIF needs at least one picture")
	default:
		_, err = g.out.Write([]byte{';'})
	}
	g.err = errors.New("the GIF is closed")
	return err
}

// take copies img. Alpha is set, so that no pixel equals the zeros before the first picture.
func (g *GIF) take(img *image.RGBA) {
	width := min(g.now.width, img.Rect.Dx())
	for y := range min(g.now.height, img.Rect.Dy()) {
		row := g.now.row(y, 0, width)
		copy(row, img.Pix[y*img.Stride:])
		for i := 3; i < len(row); i += 4 {
			row[i] = 0xff
		}
	}
}

// changed returns the box around the pixels that differ from the picture before, or else one pixel.
func (g *GIF) changed() image.Rectangle {
	var box image.Rectangle
	for y := range g.now.height {
		if bytes.Equal(g.now.row(y, 0, g.now.width), g.before.row(y, 0, g.now.width)) {
			continue
		}
		left, right := 0, g.now.width
		for g.now.at(left, y) == g.before.at(left, y) {
			left++
		}
		for g.now.at(right-1, y) == g.before.at(right-1, y) {
			right--
		}
		box = box.Union(image.Rect(left, y, right, y+1))
	}
	if box.Empty() {
		return image.Rect(0, 0, 1, 1)
	}
	return box
}

func (g *GIF) appendSizes(sizes ...int) {
	for _, n := range sizes {
		g.block = binary.LittleEndian.AppendUint16(g.block, uint16(n))
	}
}

func (g *GIF) appendHeader() {
	const eightBitColor, loopForever = 0x70, "!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
	g.block = append(g.block, "GIF89a"...)
	g.appendSizes(g.now.width, g.now.height)
	g.block = append(append(g.block, eightBitColor, 0, 0), loopForever...)
}

func (g *GIF) appendPicture(box image.Rectangle) {
	const keepAndSeeThrough, ownPalette = 1<<2 | 1, 0x80
	g.palette.choose(g.now.pix)
	depth := max(2, bits.Len(uint(len(g.palette.colors)-1)))
	g.block = append(g.block, '!', 0xf9, 4, keepAndSeeThrough, byte(g.delay), byte(g.delay>>8), unchanged, 0, ',')
	g.appendSizes(box.Min.X, box.Min.Y, box.Dx(), box.Dy())
	g.block = append(g.block, ownPalette|byte(depth-1))
	for i := range 1 << depth {
		c := unpack(g.palette.colors[min(i, len(g.palette.colors)-1)])
		g.block = append(g.block, c.R, c.G, c.B)
	}

	g.index(box)
	g.compressed.Reset()
	g.compressor.Reset(&g.compressed, lzw.LSB, depth)
	// Neither call can fail: a buffer takes everything, and each index fits the depth.
	_, _ = g.compressor.Write(g.indexes)
	_ = g.compressor.Close()
	g.block = append(g.block, byte(depth))
	for chunk := range slices.Chunk(g.compressed.Bytes(), 255) {
		g.block = append(append(g.block, byte(len(chunk))), chunk...)
	}
	g.block = append(g.block, 0)
}

// index looks up the pixels in box. One that has not changed is left out, unless it continues a run.
func (g *GIF) index(box image.Rectangle) {
	g.indexes = g.indexes[:0]
	var last uint32
	index := byte(unchanged)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			switch color := g.now.at(x, y); color {
			case last:
			case g.before.at(x, y):
				last, index = 0, unchanged
			default:
				last, index = color, g.palette.slot(color).index
			}
			g.indexes = append(g.indexes, index)
		}
	}
}
