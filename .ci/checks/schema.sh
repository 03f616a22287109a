# A validator of someone else's accepts the schema, and with it every plot.
source "$(dirname "$0")/../common.sh"
need xmllint libxml2-utils

plots=$(grep -rl --include='*.xml' '^<plot ' plots "$SHARED/cases" "$SHARED/outside/games")
xmllint --quiet --noout --schema schemas/plot.xsd $plots

echo '<plot version="1"><action name="a" tims="1"/></plot>' >"$SCRATCH/typo.xml"
if xmllint --noout --schema schemas/plot.xsd "$SCRATCH/typo.xml" 2>/dev/null; then
    echo "the schema lets a misspelt attribute through"
    exit 1
fi
