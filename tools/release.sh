#!/usr/bin/env bash
# Builds target/dist/petriplot-VERSION-TARGET.tar.gz, or .zip on Windows, for authors who have no Rust:
# the program, the workbench, the VS Code extension, the C library with its header and wrappers, the
# schemas, the plots and the manual. It needs Node, and the Rust target wasm32-unknown-unknown.
#
# What is built already can be named: PETRIPLOT the program, LIBRARY the folder of the C library, and
# WEB that of petriplot.html and petriplot.vsix, which are the same for every system.
set -euo pipefail
cd "$(dirname "$0")/.."

system=$(rustc --print host-tuple)
case $system in
*-windows-*) exe=.exe libraries=(petriplot.dll petriplot.dll.lib) linking=() ;;
# Or else a game would look for it in the folder where it was built.
*-apple-*) exe='' libraries=(libpetriplot.dylib) linking=('-Clink-arg=-Wl,-install_name,@rpath/libpetriplot.dylib') ;;
*) exe='' libraries=(libpetriplot.so) linking=() ;;
esac

program=${PETRIPLOT:-target/release/petriplot$exe}
[ -n "${PETRIPLOT:-}" ] || cargo build --locked --release
[ -n "${LIBRARY:-}" ] || cargo rustc --locked --release --lib --crate-type cdylib --no-default-features \
    --features ffi -- ${linking[@]+"${linking[@]}"}
[ -n "${WEB:-}" ] || tools/web.sh >&2

name=$("$program" --version | tr ' ' -)-$system
root=target/dist/$name
rm -rf "$root" "$root.zip"
mkdir -p "$root"/{bin,lib,include,share/completions,share/man/man1}

cp "$program" "$root/bin/petriplot$exe"
for library in "${libraries[@]}"; do cp "${LIBRARY:-target/release}/$library" "$root/lib"; done
cp wrappers/c/petriplot.h "$root/include"
cp -R "${WEB:-target}"/petriplot.{html,vsix} README.md CHANGELOG.md LICENSE-* docs plots schemas wrappers "$root"
"$program" man >"$root/share/man/man1/petriplot.1"
for shell in bash zsh fish powershell; do
    "$program" completions $shell >"$root/share/completions/petriplot.$shell"
done

if [ -n "$exe" ]; then
    python3 -m zipfile -c "$root.zip" "$root"
    echo "$root.zip"
else
    tar -czf "$root.tar.gz" -C target/dist "$name"
    echo "$root.tar.gz"
fi
