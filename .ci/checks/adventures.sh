# The papers' own listings, and generated games with a known shortest win.
source "$(dirname "$0")/../common.sh"

python3 .ci/checks/adventures.py "$PETRIPLOT" "$SHARED" "$SCRATCH"
