# Prints the header: bash wrappers/c/generate.sh > wrappers/c/petriplot.h
set -euo pipefail
cd "$(dirname "$0")"
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT

# Debian's cbindgen does not know how Rust 2024 spells `no_mangle`.
for file in ../../src/ffi/*.rs; do
    sed 's/unsafe(no_mangle)/no_mangle/' "$file" >"$copy/${file##*/}"
done
# These are for WebAssembly alone.
truncate -s 0 "$copy"/{analysis,clock,editor,wasm}.rs
cbindgen --quiet --config cbindgen.toml "$copy/mod.rs"
