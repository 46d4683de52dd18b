#!/usr/bin/env bash
# golangci-lint, which includes go vet, gofmt and the import rules.
set -euo pipefail
version=2.15.0

lint=$(command -v golangci-lint || true)
if [[ -z $lint || $("$lint" version --short) != "$version" ]]; then
  lint=$PWD/.tools/golangci-lint-$version/golangci-lint
  [[ -x $lint ]] || CGO_ENABLED=0 GOBIN=$(dirname "$lint") go install -ldflags='-s -w' \
    "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
fi
"$lint" run ./...
