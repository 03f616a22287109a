# The Model Checking Contest's nets, against their published figures.
source "$(dirname "$0")/../common.sh"
need jq jq

# Larger ones take too long here; MOST_STATES=50000000 tries them too.
MOST_STATES=${MOST_STATES:-4000000}

# expect FILE "STATES EDGES MAX_IN_CONTAINER MAX_IN_STATE DEADLOCK" [OPTION...]
expect() {
    local found
    found=$("$PETRIPLOT" states "$1" --json "${@:3}" |
        jq -r '"\(.states) \(.edges) \(.max_in_container) \(.max_in_state) \(.deadlock)"')
    [ "$found" = "$2" ] || { echo "$1: expected $2, found $found" >&2; exit 1; }
    counted=$((counted + 1))
}

counted=0
while read -r name figures; do
    expect "$SHARED/outside/mcc/$name.pnml" "$figures"
done < <(awk -F'\t' -v most="$MOST_STATES" \
    'NR > 1 && $4 <= most + 0 { print $1, $4, $5, $6, $7, tolower($8) }' "$SHARED/outside/mcc/expected.tsv")

echo "$counted counts match"
[ "$counted" -gt 0 ]
