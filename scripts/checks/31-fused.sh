#!/usr/bin/env bash
# No multiply and add that arm64 would fuse, in any code that a model's results pass through.
set -euo pipefail
module=$(go list -m)

# fused PACKAGE... prints the place of each fused operation in those packages.
fused() {
  local assembly
  assembly=$(GOARCH=arm64 go build -trimpath=false -gcflags=-S "$@" 2>&1) || { tail <<<"$assembly" >&2; return 1; }
  { grep -E '\bFN?M(ADD|SUB)[SD]\b' <<<"$assembly" || true; } | sed -E 's/.*\(([^()]*\.go:[0-9]+).*/\1/' | sort -u
}

# A scan that has gone blind would pass everything.
if [[ -z $(fused ./scripts/checks/testdata/fused) ]]; then
  echo "the scan missed the fused operation in scripts/checks/testdata/fused"
  exit 1
fi

packages=$(GOARCH=arm64 go list -deps ./internal/builtin ./behavior | grep "^$module/")
# shellcheck disable=SC2086
places=$(fused $packages)
if [[ -n $places ]]; then
  echo "arm64 fuses a multiply and an add here; write float64(a*b) + c:"
  echo "$places"
  exit 1
fi
echo "no fused operation in $(wc -l <<<"$packages") packages"
