# Every drawing is well-formed SVG, or DOT that Graphviz reads without a warning.
source "$(dirname "$0")/../common.sh"
need xmllint libxml2-utils
need dot graphviz

for plot in plots/pub.xml plots/*.pnfg plots/valley/valley.xml "$SHARED"/cases/mixed/*.xml; do
    "$PETRIPLOT" draw "$plot" 2>/dev/null | xmllint --noout -
    "$PETRIPLOT" draw "$plot" --format dot 2>/dev/null | dot -Tsvg -o /dev/null 2>"$SCRATCH/warnings"
    if grep -vi fontconfig "$SCRATCH/warnings"; then exit 1; fi
done
