# `best` lifts Anchorhead as far as docs/performance.md says, on a smaller budget. Seeds fix the results.
source "$(dirname "$0")/../common.sh"
need jq jq

# reaches PERCENTILE OPTION...
reaches() {
    "$PETRIPLOT" direct plots/anchorhead.xml --seed 1 --simulations 1 --runs 200 --json "${@:2}" |
        jq -e --argjson least "$1" '.mean_percentile | debug | . >= $least'
}
reaches 90 --rehearsals 30000 --save-policy "$SCRATCH/policy"
reaches 90 --policy "$SCRATCH/policy" --ignore-hints
reaches 99 --rehearsals 50000 --synthetic
