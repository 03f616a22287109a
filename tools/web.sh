#!/usr/bin/env bash
# Builds what is the same for every system: target/petriplot.html and target/petriplot.vsix.
set -euo pipefail
cd "$(dirname "$0")/.."

(cd workbench && npm ci --ignore-scripts && npm run build)
(cd editors/vscode && npm ci --ignore-scripts && npm run package)
