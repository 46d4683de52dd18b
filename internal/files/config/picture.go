package config

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image/color"
	"image/png"
	"io"
	"regexp"

	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/sim"
)

const maxPixels = 1 << 24

var pgmMagic = regexp.MustCompile(`^P[25]\s`)

// checkPicture refuses a size before any pixel is decoded. A pixel takes that many bytes meanwhile.
func checkPicture(width, height int, pixelBytes, maxBytes int64) error {
	pixels := int64(width) * int64(height)
	if pixels < 1 || pixels > maxPixels {
		return fmt.Errorf("the picture is %d by %d; it may have from 1 to %d pixels, which is 4096 by 4096", width, height, maxPixels)
	}
	return memory.Check("the picture", pixels*pixelBytes, maxBytes, "make it smaller")
}

func readPNG(in io.Reader, maxBytes int64) (sim.File, error) {
	const damaged = "the PNG is damaged: %w"
	var head bytes.Buffer
	size, err := png.DecodeConfig(io.TeeReader(io.LimitReader(in, maxTextBytes), &head))
	if err != nil {
		return sim.File{}, fmt.Errorf(damaged, err)
	}
	if err := checkPicture(size.Width, size.Height, 4+8, maxBytes); err != nil { // Ours, and 16-bit colour.
		return sim.File{}, err
	}
	picture, err := png.Decode(io.MultiReader(&head, in))
	if err != nil {
		return sim.File{}, fmt.Errorf(damaged, err)
	}
	file := sim.File{Width: size.Width, Height: size.Height, Pixels: make([]sim.Color, 0, size.Width*size.Height)}
	for y := range size.Height {
		for x := range size.Width {
			file.Pixels = append(file.Pixels, sim.Color(color.NRGBAModel.Convert(picture.At(x, y)).(color.NRGBA)))
		}
	}
	return file, nil
}

// readPGM reads Netpbm's grey map, in which robots' occupancy maps come: P2 as text, or P5 as bytes.
func readPGM(in *bufio.Reader, maxBytes int64) (sim.File, error) {
	magic, _ := in.Peek(2) // The caller has seen it.
	plain := magic[1] == '2'
	_, _ = in.Discard(2)
	r := pgmReader{in: in}
	file := sim.File{Width: r.number(), Height: r.number()}
	white := r.number()
	if r.err != nil || white < 1 || white > 65535 {
		return sim.File{}, errors.New("the PGM's header is damaged; it must give the width, the height and the value of white")
	}
	if err := checkPicture(file.Width, file.Height, 4, maxBytes); err != nil {
		return sim.File{}, err
	}
	file.Pixels = make([]sim.Color, file.Width*file.Height)
	for i := range file.Pixels {
		var value int
		switch {
		case plain:
			value = r.number()
		case white > 255:
			value = r.byte()<<8 | r.byte()
		default:
			value = r.byte()
		}
		if r.err != nil || value > white {
			return sim.File{}, fmt.Errorf("the PGM is damaged or cut short at column %d of row %d", i%file.Width+1, i/file.Width+1)
		}
		grey := uint8((value*255 + white/2) / white)
		file.Pixels[i] = sim.Color{R: grey, G: grey, B: grey, A: 255}
	}
	// A line end of two bytes after the header would have shifted every pixel.
	if rest, _ := in.Peek(64); r.afterReturn && len(rest) > 0 && !plain || len(bytes.TrimSpace(rest)) > 0 {
		return sim.File{}, fmt.Errorf("the PGM holds more than its %d by %d pixels", file.Width, file.Height)
	}
	return file, nil
}

// pgmReader keeps its first error, and gives zeros from then on.
type pgmReader struct {
	in  *bufio.Reader
	err error
	// afterReturn is set if "\r" ended the last number.
	afterReturn bool
}

func (r *pgmReader) byte() int {
	b, err := r.in.ReadByte()
	if err != nil && r.err == nil {
		r.err = err
	}
	return int(b)
}

// number passes over white space and comments, and reads a whole number and the one blank after it.
func (r *pgmReader) number() (value int) {
	const mostDigits = 9
	for digits, comment := 0, false; r.err == nil; {
		b, err := r.in.ReadByte()
		switch {
		case err != nil && digits > 0:
			return value
		case err != nil:
			r.err = err
		case b == '#' || comment && b != '\n' && b != '\r':
			comment = true
		case b >= '0' && b <= '9' && digits < mostDigits:
			value, digits = value*10+int(b-'0'), digits+1
		case b != ' ' && (b < '\t' || b > '\r'):
			r.err = errors.New("not a number")
		case digits > 0:
			r.afterReturn = b == '\r'
			return value
		default:
			comment = false
		}
	}
	return 0
}
