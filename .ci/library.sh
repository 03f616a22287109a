# For the checks that build the C library, or for another target: `library CARGO-ARGUMENTS…`.

# A Rust that lacks one of these targets is replaced by conda-forge's, for these builds alone.
# 1.94 is the newest for which it has them all.
windows=x86_64-pc-windows-msvc macos=aarch64-apple-darwin arm=aarch64-unknown-linux-gnu
has_targets() { ls "$rust"/lib/rustlib/{wasm32-unknown-unknown,$windows,$macos,$arm} &>/dev/null; }
rust=$(rustc --print sysroot)
has_targets || rust=$PWD/target/cross-rust
has_targets || micromamba create -qy --no-deps -p "$rust" -c conda-forge rust=1.94 libzlib libgcc \
    rust-std-{wasm32-unknown-unknown,$windows,$macos,$arm,"$(rustc --print host-tuple)"}=1.94

# unoptimised COMMAND ARGUMENT...: cargo with that Rust. These builds take longer than they run.
shared_build=$PWD/target/ffi
unoptimised() {
    RUSTC=$rust/bin/rustc cargo "$1" -q --target-dir "$shared_build" \
        --config=profile.dev.package.petriplot-{engine,analysis}.opt-level=0 "${@:2}"
}
library() { unoptimised rustc --locked --lib --crate-type cdylib --no-default-features --features ffi "$@"; }

# Prints the path of the WebAssembly build with everything in it. Only the first call builds.
whole_wasm() {
    library --target wasm32-unknown-unknown --features workbench -- -Cstrip=symbols -Clink-arg=-zstack-size=8388608 &&
        cp target/ffi/wasm32-unknown-unknown/debug/petriplot.wasm target/ffi/whole.wasm && echo "$PWD/target/ffi/whole.wasm"
}
