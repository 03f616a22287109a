# The stories of several files are sound, whole and in parts, and splitting a plot keeps its odds.
source "$(dirname "$0")/../common.sh"

for plot in plots/valley/valley.xml plots/valley/*/*.xml plots/two-plots/*.xml; do
    "$PETRIPLOT" check "$plot" >"$SCRATCH/report" || { cat "$SCRATCH/report"; exit 1; }
done

"$PETRIPLOT" odds plots/two-plots/pub.xml --player friend --json >"$SCRATCH/odds.json"
python3 - "$SCRATCH/odds.json" "$SHARED/cases/pub.json" <<'PYTHON'
import json, sys

found, right = (json.load(open(path))["endings"] for path in sys.argv[1:])
assert found.keys() == right.keys()
for name, known in right.items():
    for field, value in [("probability", known["odds"]["friend"]), ("best", known["best"]), ("worst", known["worst"])]:
        assert abs(found[name][field] - value) < 1e-9, (name, field, found[name][field], value)
PYTHON
