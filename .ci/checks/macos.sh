# All compiles for macOS, short of linking. The links in the library's docs are checked here too,
# since rustdoc needs the same work done.
source "$(dirname "$0")/../common.sh"
source .ci/library.sh

unoptimised check --locked --target $macos --features ffi
RUSTDOC=$rust/bin/rustdoc RUSTDOCFLAGS=-Dwarnings unoptimised doc --locked --no-deps --target $macos
