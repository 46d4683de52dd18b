#!/usr/bin/env bash
# pytest: the package, its examples, and installing it from a wheel and from a git URL.
set -euo pipefail
scripts/python-env python python/requirements-dev.txt --retick
.tools/python/bin/python -m pytest --quiet
