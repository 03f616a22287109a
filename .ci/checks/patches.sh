# A one-line patch of the town strands nobody, and is found to take an ending from everyone.
source "$(dirname "$0")/../common.sh"
need jq jq

sed '/^choice hang-gate/s/takes 2h/takes 3h30m/' plots/saltby.plot >"$SCRATCH/saltby.plot"
"$PETRIPLOT" check "$SCRATCH/saltby.plot" --since plots/saltby.plot --time-limit 10m --json |
    jq -e '.since | .verdict == "safe" and .lost_endings["dry-feet"].steps == 0' >/dev/null
