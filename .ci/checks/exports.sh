# SPIN finds every attainable ending in the Promela export, and pm4py and a plain search in the PNML one.
source "$(dirname "$0")/../common.sh"
need spin spin
need cc gcc libc6-dev

python3 -m venv "$SCRATCH/tools"
"$SCRATCH/tools/bin/pip" install -q --no-compile pm4py==2.7.23.11
"$SCRATCH/tools/bin/python" .ci/checks/exports.py "$PETRIPLOT" "$SHARED"/cases/rules/*.xml
