// Package textfile turns text as editors and spreadsheets save it into plain UTF-8.
package textfile

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NotUTF8 ends the message about a value that is [Garbled].
const NotUTF8 = "has a character that is not UTF-8; save the file as UTF-8"

var errBinary = errors.New("this is not a text file, or it is UTF-16 without a byte-order mark; save it as UTF-8")

// Decode returns a whole file as UTF-8, with no byte-order mark and with "\n" ending its lines.
func Decode(data []byte) (string, error) {
	text, err := io.ReadAll(NewReader(bytes.NewReader(data)))
	return string(text), err
}

// NewReader is [Decode] for a stream. It reads UTF-8, and UTF-16 that has a byte-order mark. Any
// other byte becomes U+FFFD, which does no harm in a comment; test values with [Garbled].
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, transform.Chain(unicode.BOMOverride(unicode.UTF8.NewDecoder()), new(cleaner)))
}

// Garbled reports whether text held a byte that is not UTF-8.
func Garbled(text string) bool { return strings.ContainsRune(text, utf8.RuneError) }

// cleaner ends lines with "\n", and drops DOS's end mark and the byte-order marks of joined files.
type cleaner struct{ afterReturn bool }

func (c *cleaner) Reset() { c.afterReturn = false }

func (c *cleaner) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		if len(dst)-written < utf8.UTFMax {
			return written, read, transform.ErrShortDst
		}
		if !atEOF && !utf8.FullRune(src[read:]) {
			return written, read, transform.ErrShortSrc
		}
		r, size := utf8.DecodeRune(src[read:])
		switch {
		case r == 0:
			return written, read, errBinary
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
