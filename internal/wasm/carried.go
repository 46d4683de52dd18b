//go:build engine

package wasm

import (
	"embed"
	"io/fs"
)

// If this fails to build, run "go generate ./internal/wasm" first.
//
//go:embed _carried/*
var embedded embed.FS

func init() { carried, _ = fs.Sub(embedded, "_carried") }
