# The format, and the linter on all the code and on each smaller build.
source "$(dirname "$0")/../common.sh"

cargo fmt --all --check
cargo clippy -q --locked --workspace --all-targets --features ffi -- -D warnings
cargo clippy -q --locked -p petriplot --no-default-features -- -D warnings
cargo clippy -q --locked -p petriplot-engine -- -D warnings

# A game that links the engine compiles nothing else of ours but the reader of plots.
ours=$(cargo tree -q --locked -p petriplot-engine --edges normal --prefix none | grep -o '^petriplot[a-z-]*' | sort -u | xargs)
[ "$ours" = "petriplot-engine petriplot-syntax" ] || { echo "the engine needs $ours"; exit 1; }
