# For the checks that build the C library or its WebAssembly form: `library CARGO-ARGUMENTS…`.

# A Rust that has no WebAssembly target is replaced by conda-forge's, for these builds alone.
rust=$(rustc --print sysroot)
if [ ! -d "$rust/lib/rustlib/wasm32-unknown-unknown" ]; then
    rust=$PWD/target/wasm-rust
    [ -x "$rust/bin/rustc" ] || micromamba create -qy --no-deps -p "$rust" -c conda-forge rust=1.96 \
        rust-std-{wasm32-unknown-unknown,"$(rustc --print host-tuple)"}=1.96 libzlib libgcc
fi
# Unoptimised, since they build for longer than they run.
library() {
    RUSTC=$rust/bin/rustc cargo rustc -q \
        --locked --lib --crate-type cdylib --no-default-features --features ffi --target-dir target/ffi \
        --config=profile.dev.package.petriplot-{engine,analysis}.opt-level=0 "$@"
}
