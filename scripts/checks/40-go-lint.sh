#!/usr/bin/env bash
# golangci-lint, which includes go vet, gofmt and the import rules.
set -euo pipefail
version=2.12.2

lint=$(command -v golangci-lint || true)
if [[ -z $lint || $("$lint" version --short) != "$version" ]]; then
  prefix=$PWD/.tools/golangci-lint-$version
  lint=$prefix/bin/golangci-lint
  # Compiling it takes minutes, so take conda-forge's build where that can be had.
  if [[ ! -x $lint ]] && command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "golangci-lint=$version" || true
  fi
  [[ -x $lint ]] || CGO_ENABLED=0 GOBIN=$prefix/bin go install -ldflags='-s -w' \
    "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
fi
"$lint" run ./...
