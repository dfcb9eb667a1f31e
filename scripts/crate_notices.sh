#!/usr/bin/env bash
# Writes CRATES.md: the licence notices of the crates in the wheel. It needs cargo-about.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo fetch --locked
cargo about generate --frozen --fail --manifest-path rust/python/Cargo.toml \
    --config scripts/about.toml --output-file CRATES.md scripts/about.hbs
