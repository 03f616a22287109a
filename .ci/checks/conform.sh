# The plots with known answers.
source "$(dirname "$0")/../common.sh"

conform() { python3 "$SHARED/tools/conform.py" "$PETRIPLOT" "$@"; }
conform check
conform check "$SHARED"/outside/games/*.xml
conform simulate
conform odds
