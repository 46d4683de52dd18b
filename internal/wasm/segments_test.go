package wasm

import "testing"

func TestMergeSegments(t *testing.T) {
	const head, tail = "\x00asm\x01\x00\x00\x00" + "\x05\x01\x00", "\x00\x02\x01x"
	// Bytes at 1, 4 and 8192. The last address needs a third byte, to keep its sign bit clear.
	split := head + "\x0b\x16\x03" + "\x00\x41\x01\x0b\x01a" + "\x00\x41\x04\x0b\x02bc" + "\x00\x41\x80\xc0\x00\x0b\x01d" + tail
	want := head + "\x0b\x13\x02" + "\x00\x41\x01\x0b\x05a\x00\x00bc" + "\x00\x41\x80\xc0\x00\x0b\x01d" + tail
	if got := mergeSegments([]byte(split)); string(got) != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	for n := range len(split) - len(tail) {
		if got := mergeSegments([]byte(split[:n])); string(got) != split[:n] {
			t.Errorf("a module that is cut short at %d became %q", n, got)
		}
	}
}

func FuzzMergeSegments(f *testing.F) {
	f.Add([]byte("\x00asm\x01\x00\x00\x00\x0b\x0d\x02\x00\x41\x01\x0b\x01a\x00\x41\x04\x0b\x01b"))
	f.Fuzz(func(t *testing.T, module []byte) {
		once := mergeSegments(module)
		if twice := mergeSegments(once); string(twice) != string(once) {
			t.Fatalf("%q merged again to %q", once, twice)
		}
	})
}
