#!/usr/bin/env bash
# The race detector, which needs a C compiler, on every package whose code or tests start a goroutine.
set -euo pipefail
if ! command -v "$(go env CC)" >/dev/null; then
  echo "the race detector needs a C compiler" >&2
  exit 77
fi
folders=$(git grep --untracked -lE '^\s*go [[:alpha:]]|\.Go\(' -- '*.go' ':!bench' | sed -E 's|^(.*)/[^/]*$|./\1|' | sort -u)
# shellcheck disable=SC2086
packages=$(go list -e -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' $folders)
# The golden tests step every model on several workers, and the client's drive internal/shared/remote.
packages+=" ./internal/checks/golden ./client"
# Otherwise each command that a test starts would sleep for a second as it exits.
export GORACE=atexit_sleep_ms=0
# shellcheck disable=SC2086
CGO_ENABLED=1 go test -race -vet=off -short -skip EveryModel $packages
