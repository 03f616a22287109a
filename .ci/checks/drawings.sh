# Every drawing is well-formed SVG, or DOT that Graphviz reads without a warning.
source "$(dirname "$0")/../common.sh"
need xmllint libxml2-utils
need dot graphviz

for plot in plots/pub.xml plots/*.pnfg plots/valley/valley.xml "$SHARED"/cases/mixed/*.xml; do
    for view in --format=svg --quests --player=explorer; do
        "$PETRIPLOT" draw "$plot" "$view" 2>/dev/null | xmllint --noout -
    done
    for view in "" --quests; do
        "$PETRIPLOT" draw "$plot" --format dot $view 2>/dev/null | dot -Tsvg -o /dev/null 2>"$SCRATCH/warnings"
        if grep -vi fontconfig "$SCRATCH/warnings"; then exit 1; fi
    done
done

for plot in plots/{pub.xml,saltby.plot,cloak.pnfg} "$SHARED"/stories/{lantern,heist,harvest}.xml; do
    "$PETRIPLOT" draw "$plot" --timeline 2>/dev/null | xmllint --noout -
done
