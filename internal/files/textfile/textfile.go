// Package textfile turns text as editors and spreadsheets save it into plain UTF-8.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrBinary is the error for a file that holds no text.
var ErrBinary = errors.New("this is not a text file")

// Decode returns a whole file as UTF-8, with no byte-order mark and with "\n" ending its lines.
func Decode(data []byte) (string, error) {
	text, err := io.ReadAll(NewReader(bytes.NewReader(data)))
	return string(text), err
}

// NewReader is [Decode] for a stream. It reads UTF-8, UTF-16 and Windows-1252.
func NewReader(r io.Reader) io.Reader {
	in := bufio.NewReaderSize(r, 64<<10)
	head, _ := in.Peek(4) // A read error comes again.
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe")), len(head) == 4 && head[0] != 0 && head[1] == 0 && head[3] == 0:
		r = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(in)
	case bytes.HasPrefix(head, []byte("\xfe\xff")), len(head) == 4 && head[1] != 0 && head[0] == 0 && head[2] == 0:
		r = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Reader(in)
	default:
		r = in
	}
	return transform.NewReader(r, new(cleaner))
}

// cleaner ends lines with "\n", drops byte-order marks and DOS's end mark, and reads each byte that
// is not UTF-8 as Windows-1252.
type cleaner struct{ afterReturn bool }

func (c *cleaner) Reset() { c.afterReturn = false }

func (c *cleaner) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		if len(dst)-written < utf8.UTFMax {
			return written, read, transform.ErrShortDst
		}
		r, size := rune(src[read]), 1
		switch {
		case r == 0:
			return written, read, ErrBinary
		case r < utf8.RuneSelf:
		case !atEOF && !utf8.FullRune(src[read:]):
			return written, read, transform.ErrShortSrc
		default:
			if r, size = utf8.DecodeRune(src[read:]); size == 1 {
				r = charmap.Windows1252.DecodeByte(src[read])
			}
		}
		switch {
		case r == '\r':
			written += copy(dst[written:], "\n")
		case r == '\n' && c.afterReturn, r == '\ufeff', r == '\x1a':
		default:
			written += utf8.EncodeRune(dst[written:], r)
		}
		read, c.afterReturn = read+size, r == '\r'
	}
	return written, read, nil
}

// Trim removes the white space around text, and the invisible characters that come with pasting.
func Trim(text string) string {
	return strings.TrimSpace(strings.Trim(strings.TrimSpace(text), "\u200b\u200c\u200d\u200e\u200f\u2060"))
}

// Name returns a key or a column's name in its canonical form: lower case, with underscores between words.
func Name(typed string) string {
	words := strings.Fields(strings.ReplaceAll(strings.ToLower(Trim(typed)), "-", " "))
	return strings.Join(words, "_")
}
