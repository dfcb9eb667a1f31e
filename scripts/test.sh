#!/usr/bin/env bash
# Builds dep-rs and runs all its tests, in the active virtual environment or else in .venv.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ -z "${VIRTUAL_ENV:-}" ]; then
    python3 -m venv .venv
    VIRTUAL_ENV=$PWD/.venv
fi
"$VIRTUAL_ENV/bin/python" -m pip install --quiet ".[test]"
cargo test --locked
"$VIRTUAL_ENV/bin/python" -m pytest "$@"
