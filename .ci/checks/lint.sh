# The format, and the linter on the program and on the runtime alone.
source "$(dirname "$0")/../common.sh"

cargo fmt --check
cargo clippy -q --locked --all-targets --features ffi -- -D warnings
cargo clippy -q --locked --no-default-features -- -D warnings
