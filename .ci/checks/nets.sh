# The Model Checking Contest's nets and the editors' samples, against their known figures.
source "$(dirname "$0")/../common.sh"
need jq jq

# Larger ones take too long here; MOST_STATES=50000000 tries them too.
MOST_STATES=${MOST_STATES:-4000000}
MCC=$SHARED/outside/mcc
EDITORS=$SHARED/outside/editors

fail() { echo "$*" >&2; exit 1; }

# "STATES EDGES MAX_IN_CONTAINER MAX_IN_STATE DEADLOCK"
figures() {
    "$PETRIPLOT" states "$1" --json 2>/dev/null |
        jq -r '"\(.states) \(.edges) \(.max_in_container) \(.max_in_state) \(.deadlock)"'
}

# expect FILE FIGURES
expect() {
    local found
    found=$(figures "$1") || fail "$1: the count failed"
    [ "$found" = "$2" ] || fail "$1: expected $2, found $found"
}

# The same, and again for the file written as a plot, and for that exported as a net.
expect_in_every_form() {
    expect "$1" "$2"
    "$PETRIPLOT" import "$1" -o "$SCRATCH/plot.xml" --force 2>/dev/null
    expect "$SCRATCH/plot.xml" "$2"
    # Priorities take an export several transitions a step.
    if grep -q " priority=" "$SCRATCH/plot.xml"; then return; fi
    "$PETRIPLOT" export "$SCRATCH/plot.xml" -o "$SCRATCH/net.pnml" --inhibitor-arcs --force 2>/dev/null
    # Complement places add tokens, but neither states nor edges.
    [ "$(figures "$SCRATCH/net.pnml" | cut -d' ' -f1,2,5)" = "$(cut -d' ' -f1,2,5 <<<"$2")" ] ||
        fail "$1: its export has other figures"
}

# refused FILE CAUSE
refused() {
    local status=0
    "$PETRIPLOT" states "$1" 2>"$SCRATCH/error" || status=$?
    [ $status = 2 ] && grep -q "$2" "$SCRATCH/error" || fail "$1 is not refused for its $2"
}

counted=0 stopped=0
while read -r name size figures; do
    case $size in
    small) expect_in_every_form "$MCC/$name.pnml" "$figures" ;;
    large) expect "$MCC/$name.pnml" "$figures" ;;
    vast)
        status=0
        "$PETRIPLOT" states "$MCC/$name.pnml" --memory-limit 50M >/dev/null || status=$?
        [ $status = 3 ] || fail "$name: expected exit 3 at the limit, found $status"
        stopped=$((stopped + 1))
        continue
        ;;
    esac
    counted=$((counted + 1))
done < <(awk -F'\t' -v most="$MOST_STATES" 'NR > 1 && ($4 <= most + 0 || $4 > 1e9) {
    print $1, ($4 < 1e6 ? "small" : $4 < 1e9 ? "large" : "vast"), $4, $5, $6, $7, tolower($8) }' "$MCC/expected.tsv")

samples=0
while read -r file figures; do
    expect_in_every_form "$EDITORS/$file" "$figures"
    samples=$((samples + 1))
done < <(awk -F'\t' 'NR > 1 && $2 != "" { print $1, $2, $3, $4, $5, ($6 > 0 ? "true" : "false") }' "$EDITORS/expected.tsv")

expect_in_every_form "$EDITORS/woped-subprocesses.pnml" "$(figures "$EDITORS/woped-subprocesses.pnml")"
refused "$EDITORS/mcc-high-level-token-ring.pnml" "high-level"
refused "$EDITORS/pipe-coloured-reader-writer.pnml" "token classes"

echo "$counted nets and $samples samples match, and $stopped counts stop at their limit"
[ $counted -gt 0 ] && [ $samples -gt 0 ] && [ $stopped -gt 0 ]
