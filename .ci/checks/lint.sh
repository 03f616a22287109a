# The format, the linter on all the code and on each smaller build, and the links in the library's docs.
source "$(dirname "$0")/../common.sh"

cargo fmt --all --check
cargo clippy -q --locked --workspace --all-targets --features ffi -- -D warnings
cargo clippy -q --locked -p petriplot --no-default-features -- -D warnings
cargo clippy -q --locked -p petriplot-engine -- -D warnings
RUSTDOCFLAGS=-Dwarnings cargo doc -q --locked --no-deps

# A game that links the engine compiles nothing else of ours but the reader of plots.
ours=$(cargo tree -q --locked -p petriplot-engine --edges normal --prefix none | grep -o '^petriplot[a-z-]*' | sort -u | xargs)
[ "$ours" = "petriplot-engine petriplot-syntax" ] || { echo "the engine needs $ours"; exit 1; }
