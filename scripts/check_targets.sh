#!/usr/bin/env bash
# Type-checks the Rust code for Windows and macOS, on any system.
#
#     rustup target add x86_64-pc-windows-msvc x86_64-apple-darwin
#     scripts/check_targets.sh
set -euo pipefail
cd "$(dirname "$0")/.."

export PYO3_NO_PYTHON=1
for target in ${@:-x86_64-pc-windows-msvc x86_64-apple-darwin}; do
    # Nothing is linked, so the builds of the two C libraries are skipped, and need no cross compiler.
    cargo check --locked --workspace --target "$target" \
        --config "target.$target.zstd.rustc-link-lib=[]" --config "target.$target.lzma.rustc-link-lib=[]"
done
