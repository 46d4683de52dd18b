package binding

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"
)

// Serve answers calls from a stream until it ends, and then closes every object. A request is a
// header and its input. The answer is the output, the 8-byte size of the reply, and the reply.
func (e *Engine) Serve(stream io.ReadWriter) {
	defer e.closeAll()
	requests := bufio.NewReader(stream)
	var header [HeaderSize]byte
	var in, out []byte
	for call := int64(1); ; call++ {
		if _, err := io.ReadFull(requests, header[:]); err != nil {
			return
		}
		h := ParseHeader(&header)
		in = slices.Grow(in[:0], int(h.InSize))[:h.InSize]
		out = slices.Grow(out[:0], int(h.OutSize))[:h.OutSize]
		if _, err := io.ReadFull(requests, in); err != nil {
			return
		}
		e.serving.Store(call)
		reply := e.Call(h, in, out)
		e.serving.Store(0)
		out = append(binary.LittleEndian.AppendUint64(out, uint64(len(reply))), reply...)
		if _, err := stream.Write(out); err != nil {
			return
		}
	}
}
