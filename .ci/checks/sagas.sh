# `check` on what is far too large to visit: sagas, and the largest nets of the Model Checking Contest.
source "$(dirname "$0")/../common.sh"
need jq jq

# report FILE [OPTION...]: exit status 1 is a flaw that was found. With a fixed memory limit
# the work is the same on every machine, so the time limit is only there to stop a hang.
report() { "$PETRIPLOT" check "$@" --json --memory-limit 1G --time-limit 1m || [ $? = 1 ]; }

expect() { [ "$2" = "$3" ] || { echo "$1: expected $2, found $3" >&2; exit 1; }; }

verdicts='[(.endings | to_entries[] | select(.value.verdict != "attainable") | "\(.key) \(.value.verdict)"),
    (.actions | map(.verdict) | unique[]), .dead_end.verdict] | join(", ")'
for size in "5 10" "2 3" "3 7" "8 4"; do
    for close in "none" "found --no-dawn"; do
        read -r dead_end option <<<"$close"
        # shellcheck disable=SC2086
        python3 "$SHARED/tools/saga.py" $size $option >"$SCRATCH/saga.xml"
        expect "saga $size $option" "too-early unattainable, two-shrines unattainable, attainable, $dead_end" \
            "$(report "$SCRATCH/saga.xml" | jq -r "$verdicts")"
    done
done

nets=0
while read -r name dead_end; do
    expect "$name" "$dead_end" "$(report "$SHARED/outside/mcc/$name.pnml" --only dead-end | jq -r .dead_end.verdict)"
    nets=$((nets + 1))
done < <(awk -F'\t' 'NR > 1 && $4 > 1e9 { print $1, $8 == "TRUE" ? "found" : "none" }' "$SHARED/outside/mcc/expected.tsv")

echo "8 sagas and $nets nets are decided"
[ "$nets" -gt 0 ]
