# `best` lifts Anchorhead as far as docs/performance.md says, on a smaller budget. Seeds fix the results.
source "$(dirname "$0")/../common.sh"

# reaches PERCENTILE OPTION...
reaches() {
    "$PETRIPLOT" direct plots/anchorhead.xml --seed 1 --simulations 1 --runs 200 --json "${@:2}" |
        python3 -c "import json, sys; got = json.load(sys.stdin)['mean_percentile']; print(got); sys.exit(got < $1)"
}
reaches 90 --rehearsals 30000 --save-policy "$SCRATCH/policy"
reaches 90 --policy "$SCRATCH/policy" --ignore-hints
reaches 99 --rehearsals 50000 --synthetic
