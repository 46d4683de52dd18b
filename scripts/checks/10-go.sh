#!/usr/bin/env bash
# Every Go test, on this CPU, and without cgo like the released command. The lint check runs go vet.
set -euo pipefail
CGO_ENABLED=0 go test -vet=off ./...
