// Command libretick is the C library that the Python package loads. Build it with
//
//	go build -buildmode=c-shared ./cmd/libretick
//
// Its C interface is in entry.c. That is private to the package that it ships in.
package main

// #include <stdlib.h>
import "C"

import (
	"encoding/binary"
	"os"
	"unsafe"

	"github.com/retick/retick/internal/builtin"
	"github.com/retick/retick/internal/core/buildinfo"
	"github.com/retick/retick/internal/python/binding"
)

var engine = binding.NewEngine(builtin.Models())

// retickLoadedFrom tells the library its own file, which recordings hold the fingerprint of.
//
//export retickLoadedFrom
func retickLoadedFrom(path *C.char) { buildinfo.LoadedFrom(C.GoString(path)) }

// retickCall makes one call on the caller's memory. It returns nil, or a reply behind its
// 8-byte size, which the caller frees.
//
//export retickCall
func retickCall(header, in, out unsafe.Pointer) unsafe.Pointer {
	h := binding.ParseHeader((*[binding.HeaderSize]byte)(header))
	reply := engine.Call(h, unsafe.Slice((*byte)(in), h.InSize), unsafe.Slice((*byte)(out), h.OutSize))
	if reply == nil {
		return nil
	}
	block := C.malloc(C.size_t(8 + len(reply)))
	sized := unsafe.Slice((*byte)(block), 8+len(reply))
	binary.LittleEndian.PutUint64(sized, uint64(len(reply)))
	copy(sized[8:], reply)
	return block
}

// retickServe answers the calls of another process on a socket, until that process hangs up.
//
//export retickServe
func retickServe(socket C.int) {
	engine.Serve(os.NewFile(uintptr(socket), "socket"))
}

func main() {}
