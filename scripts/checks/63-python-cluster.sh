#!/usr/bin/env bash
# Sweeps on a real Ray cluster on loopback, with a node killed in mid-study.
set -euo pipefail
scripts/python-env cluster python/cluster/requirements.txt --retick
scripts/loopback-only .tools/cluster/bin/python -m pytest --quiet python/cluster
