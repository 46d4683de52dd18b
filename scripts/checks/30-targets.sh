#!/usr/bin/env bash
# The same hashes on every target. The tests of internal/checks/golden pin them, for several worker counts,
# observed and not.
set -euo pipefail
tests=./internal/checks/golden
code=0

target() {
  echo "--- $1"
  shift
  env "$@"
}
missing() {
  echo "--- skipped: $1"
  code=77
}

target "portable kernels" CGO_ENABLED=0 RETICK_SIMD=off go test -vet=off -count=1 $tests

if [[ $(go env GOHOSTARCH) == amd64 ]] && grep -qsw fma /proc/cpuinfo && grep -qsw avx2 /proc/cpuinfo; then
  target "GOAMD64=v3" CGO_ENABLED=0 GOAMD64=v3 go test -vet=off $tests
else
  missing "GOAMD64=v3 needs Linux and a CPU with AVX2 and FMA"
fi

if [[ $(go env GOHOSTARCH) == arm64 ]]; then
  echo "--- arm64 is this CPU"
elif qemu=$(command -v qemu-aarch64-static || command -v qemu-aarch64); then
  # Built as the scans for fused operations build it.
  target arm64 GOARCH=arm64 go test -trimpath=false -vet=off -exec "$qemu" $tests
else
  missing "arm64 needs qemu-aarch64-static (Debian: qemu-user-static)"
fi

if command -v node >/dev/null; then
  # Go's WebAssembly runtime has room for only a few kilobytes of environment.
  target WebAssembly GOOS=js GOARCH=wasm go test -vet=off \
    -exec "env -i 'PATH=$PATH' '$(go env GOROOT)/lib/wasm/go_js_wasm_exec'" $tests
else
  missing "WebAssembly needs node"
fi
exit $code
