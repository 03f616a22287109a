# `check` decides every question about the reference stories and scheduling puzzles, and the town.
source "$(dirname "$0")/../common.sh"
need jq jq

# The work is the same on every machine, so the time limit is only there to stop a hang.
python3 "$SHARED/tools/decide.py" "$PETRIPLOT" 3m "$SHARED"/stories/*.xml \
    "$SHARED"/outside/schedules/{errands-n20w60-1s,errands-n20w100,rota-ft06,rota-la01}.xml

"$PETRIPLOT" check plots/saltby.plot --no-scenarios --time-limit 3m --json |
    jq -e 'all(.endings[]; .verdict == "attainable") and .limit == null' >/dev/null
