# The packaged crates install outside the checkout. That build is for Linux on ARM, and runs under QEMU.
source "$(dirname "$0")/../common.sh"
need qemu-aarch64 qemu-user
need aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu libc6-dev-arm64-cross
target=aarch64-unknown-linux-gnu cc=aarch64-linux-gnu-gcc
emulator="qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=$SCRATCH"
source .ci/cross.sh
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=$cc

cargo package -q --locked --allow-dirty --no-verify --workspace --exclude petriplot-testkit --target-dir "$SCRATCH"
mkdir "$SCRATCH/crates"
for crate in "$SCRATCH"/package/petriplot-*.crate; do tar -xzf "$crate" -C "$SCRATCH/crates"; done
stand_for_each_other "$SCRATCH"/crates/petriplot-[a-z]* >"$SCRATCH/patches.toml"
patched=(--config "$SCRATCH/patches.toml")
cd "$SCRATCH"/crates/petriplot-[0-9]*
cargo metadata -q --format-version 1 "${patched[@]}" >/dev/null
cross install --locked --debug "${patched[@]}" --path . --root "$SCRATCH/installed"
cross rustc --locked "${patched[@]}" --lib --crate-type lib,cdylib --features ffi

same_as_here "$SCRATCH/installed/bin/petriplot" "$built/libpetriplot.so" $cc
