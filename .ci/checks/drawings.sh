# Every drawing is well-formed SVG, or DOT that Graphviz reads without a warning.
source "$(dirname "$0")/../common.sh"
need xmllint libxml2-utils
need dot graphviz

is_svg() { "$PETRIPLOT" draw "$@" 2>/dev/null | xmllint --noout -; }
is_dot() {
    "$PETRIPLOT" draw "$@" --format dot 2>/dev/null | dot -Tsvg -o /dev/null 2>"$SCRATCH/warnings"
    if grep -vi fontconfig "$SCRATCH/warnings"; then exit 1; fi
}

for plot in plots/pub.xml plots/*.pnfg plots/valley/valley.xml "$SHARED"/cases/mixed/*.xml; do
    is_svg "$plot"
    is_dot "$plot"
    is_svg "$plot" --quests
done

for plot in plots/{pub.xml,saltby.plot,cloak.pnfg} "$SHARED"/stories/{lantern,heist,harvest}.xml; do
    is_dot "$plot" --quests
    is_svg "$plot" --timeline
    is_svg "$plot" --player explorer
done
