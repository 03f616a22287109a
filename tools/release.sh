#!/usr/bin/env bash
# Builds target/dist/petriplot-VERSION-TARGET.tar.gz, for authors who have no Rust: the program, the
# C library with its header and wrappers, the schemas, the plots and the manual.
# For a quick trial, PETRIPLOT names a program that is built already, and PROFILE=dev spares the library.
# Any arguments go to the build of the library.
set -euo pipefail
cd "$(dirname "$0")/.."

profile=${PROFILE:-release}
program=${PETRIPLOT:-target/release/petriplot}
[ -n "${PETRIPLOT:-}" ] || cargo build --locked --release
cargo rustc --locked --profile "$profile" --lib --crate-type cdylib --no-default-features --features ffi "$@"

name=$("$program" --version | tr ' ' -)-$(rustc -vV | sed -n 's/^host: //p')
root=target/dist/$name
rm -rf "$root"
mkdir -p "$root"/{bin,lib,include,share/completions,share/man/man1}

# Each system has some of these names.
for file in "$program"{,.exe}; do [ ! -f "$file" ] || cp "$file" "$root/bin"; done
for file in "target/${profile/#dev/debug}"/{libpetriplot.so,libpetriplot.dylib,petriplot.dll,petriplot.dll.lib}; do
    [ ! -f "$file" ] || cp "$file" "$root/lib"
done
cp wrappers/c/petriplot.h "$root/include"
cp -R README.md CHANGELOG.md LICENSE-* docs plots schemas wrappers "$root"
"$program" man >"$root/share/man/man1/petriplot.1"
for shell in bash zsh fish powershell; do
    "$program" completions $shell >"$root/share/completions/petriplot.$shell"
done

tar -czf "$root.tar.gz" -C target/dist "$name"
echo "$root.tar.gz"
