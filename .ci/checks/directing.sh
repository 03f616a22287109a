# `best` lifts Anchorhead as far as docs/performance.md says, on a smaller budget. Seeds fix the results.
source "$(dirname "$0")/../common.sh"
need jq jq

# reaches PERCENTILE OPTION...
reaches() {
    "$PETRIPLOT" direct plots/anchorhead.xml --seed 1 --simulations 1 --runs 200 --json "${@:2}" |
        jq -e --argjson least "$1" '.mean_percentile | debug | . >= $least'
}
reaches 90 --any-mix --rehearsals 30000 --save-policy "$SCRATCH/policy"
reaches 90 --policy "$SCRATCH/policy" --ignore-hints
reaches 99 --any-mix --rehearsals 50000 --synthetic

# By default it keeps the unmanaged mix of endings too.
"$PETRIPLOT" direct plots/anchorhead.xml --seed 1 --simulations 60 --runs 1000 --json |
    jq -e '(.managed.endings.william.count / .managed.runs - .wanted_mix.william | fabs) < 0.05 and .mean_percentile >= 93'
