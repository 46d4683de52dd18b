package config

import (
	"bytes"
	"errors"
)

// magicBytes is enough of a file's start to tell its format.
const magicBytes = 8

var pngMagic = []byte("\x89PNG\r\n\x1a\n")

// refuseFormat names the format of a file that people may well hand us, and that nothing here reads.
func refuseFormat(head []byte) error {
	const unpack, picture = "; unpack it first", "; a key that takes a picture takes a PNG or a PGM"
	for _, format := range [][2]string{
		{"\x1f\x8b", "this file is compressed with gzip" + unpack},
		{"\x28\xb5\x2f\xfd", "this file is compressed with zstd" + unpack},
		{"\xfd7zXZ", "this file is compressed with xz" + unpack},
		{"BZh91AY", "this file is compressed with bzip2" + unpack},
		{"PK\x03\x04", "this is a workbook or a zip archive; save the sheet as CSV"},
		{"\xd0\xcf\x11\xe0", "this is a workbook; save the sheet as CSV"},
		{"ARROW1", "this is an Arrow or Feather file; save the table as Parquet or CSV"},
		{"\x93NUMPY", "this is a numpy array; save it as CSV, with a header"},
		{"\xff\xd8\xff", "this is a JPEG picture" + picture},
		{"GIF8", "this is a GIF picture" + picture},
		{string(pngMagic), "this is a PNG picture, and the key takes none"},
	} {
		if bytes.HasPrefix(head, []byte(format[0])) {
			return errors.New(format[1])
		}
	}
	return nil
}
