#!/usr/bin/env bash
# Every Go test, on this CPU.
set -euo pipefail
go test ./...
