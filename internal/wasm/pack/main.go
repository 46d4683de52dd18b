// Pack builds the WebAssembly engine for a release to carry. Run it with "go generate ./internal/wasm".
package main

import (
	"context"
	"log"

	"github.com/retick/retick/internal/wasm"
)

func main() {
	if err := wasm.Pack(context.Background(), "_carried"); err != nil {
		log.Fatal(err)
	}
}
