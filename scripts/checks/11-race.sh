#!/usr/bin/env bash
# The service under the race detector, which needs a C compiler.
set -euo pipefail
if ! command -v "$(go env CC)" >/dev/null; then
	echo "the race detector needs a C compiler" >&2
	exit 77
fi
CGO_ENABLED=1 go test -race -short -skip EveryModel ./internal/server
