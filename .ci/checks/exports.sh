# SPIN finds every attainable ending in the Promela export, and a plain search in the PNML one.
source "$(dirname "$0")/../common.sh"
need spin spin
need cc gcc libc6-dev

python3 .ci/checks/exports.py "$PETRIPLOT" "$SHARED"/cases/rules/*.xml
