#!/usr/bin/env bash
# Every Go test, on this CPU. The lint check runs go vet.
set -euo pipefail
go test -vet=off ./...
