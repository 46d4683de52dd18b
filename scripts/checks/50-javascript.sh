#!/usr/bin/env bash
# prettier and eslint over all JavaScript, and tsc over all but tests. With --fix it formats first.
set -euo pipefail
command -v npm >/dev/null || { echo "npm is not installed"; exit 77; }

tools=.tools/javascript
if ! cmp -s scripts/javascript/package-lock.json $tools/installed.json; then
  mkdir -p $tools
  cp scripts/javascript/package*.json $tools
  (cd $tools && npm ci --no-audit --no-fund --loglevel=error && cp package-lock.json installed.json)
fi
# The config has to lie beside the packages that it imports.
cp scripts/javascript/eslint.config.mjs $tools
PATH=$PWD/$tools/node_modules/.bin:$PATH

list() { git ls-files --cached --others --exclude-standard -- "$@"; }
scripts=$(list '*.js' '*.mjs' '*.cjs')
sources=$(grep -vE '(^|/)testdata/|[._]test\.[cm]?js$|^scripts/javascript/' <<<"$scripts")

mode=--check
[[ ${1:-} == --fix ]] && mode=--write
prettier $mode --log-level warn --print-width 120 $scripts $(list 'internal/viewer/*.css')
eslint --config $tools/eslint.config.mjs --max-warnings 0 $scripts
tsc --allowJs --checkJs --strict --noEmit --target es2024 --module esnext --moduleResolution bundler --lib es2024,dom $sources
