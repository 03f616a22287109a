# The stories of several files are sound, whole and in parts, and splitting a plot keeps its odds.
source "$(dirname "$0")/../common.sh"

for plot in plots/valley/valley.xml plots/valley/*/*.xml plots/two-plots/*.xml; do
    "$PETRIPLOT" check "$plot" >"$SCRATCH/report" || { cat "$SCRATCH/report"; exit 1; }
done

"$PETRIPLOT" odds plots/two-plots/pub.xml --player friend --json >"$SCRATCH/odds.json"
python3 .ci/checks/episodes.py "$SCRATCH/odds.json" "$SHARED/cases/pub.json"
