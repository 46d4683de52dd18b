// Package golden pins the results of the built-in models, and holds nothing but tests.
//
// It is the one package that scripts/checks/30-targets.sh runs on every target: with the portable
// kernels, with GOAMD64=v3, on arm64 and in WebAssembly. So it must import nothing large.
package golden
