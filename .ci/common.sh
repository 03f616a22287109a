# What every script in `checks` starts with.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# The program under test.
PETRIPLOT=$(realpath "${PETRIPLOT:-target/release/petriplot}")
# The reference cases, nets and tools, which are not part of this repository.
SHARED=$(realpath "${SHARED:-../shared}")
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT

# need PROGRAM PACKAGE...: installs the Debian packages, unless the program is there.
need() {
    command -v "$1" >/dev/null && return
    shift
    local root=()
    [ "$(id -u)" = 0 ] || root=(sudo)
    "${root[@]}" apt-get update -qq
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

# stand_for_each_other FOLDER...: prints the cargo settings by which unpacked crates replace a registry's.
stand_for_each_other() {
    local folder name
    echo '[patch.crates-io]'
    for folder in "$@"; do
        name=$(basename "$folder")
        echo "${name%%-[0-9]*}.path = '$folder'"
    done
}
