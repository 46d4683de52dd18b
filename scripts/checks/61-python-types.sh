#!/usr/bin/env bash
# mypy, on the package and every other Python file but tests.
set -euo pipefail
scripts/python-env python python/requirements-dev.txt
.tools/python/bin/mypy
