# The Bevy plug-in, built from its packaged crates outside the checkout: the linter, its tests, and
# its example, which plays a final plot to each ending with no window.
source "$(dirname "$0")/../common.sh"
root=$PWD

cargo fmt --check --manifest-path packages/bevy/Cargo.toml
"$PETRIPLOT" check packages/bevy/assets/ferry.plot >/dev/null

for crate in $(tools/packages.py --only bevy); do tar -xzf "$crate" -C "$SCRATCH"; done
cd "$SCRATCH"/bevy_petriplot-*
cp "$root/packages/bevy/Cargo.lock" .
stand_for_each_other "$SCRATCH"/petriplot-* >"$SCRATCH/patches.toml"

# As the compiler's wrapper, clippy lints while it builds, and Bevy is compiled only once.
export RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings CARGO_TARGET_DIR=$root/target/bevy
cargo test -q --config "$SCRATCH/patches.toml"
BEVY_ASSET_ROOT=$PWD timeout 120 "$CARGO_TARGET_DIR/debug/examples/ferry" | tee played
diff <(grep '^The end' played) <(printf 'The end: %s\n' aboard stranded)
