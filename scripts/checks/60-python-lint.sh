#!/usr/bin/env bash
# ruff, on all the Python in the repository, tests and notebooks included.
set -euo pipefail
scripts/python-env python python/requirements-dev.txt
.tools/python/bin/ruff check .
.tools/python/bin/ruff format --check .
