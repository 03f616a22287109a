# The workbench is linted, type-checked and built, and the built page is driven in Chromium.
source "$(dirname "$0")/../common.sh"
need node nodejs
need npm npm
need chromium chromium
source .ci/library.sh

PETRIPLOT_WASM=$(whole_wasm)
export PETRIPLOT_WASM
cd workbench
npm ci --silent --ignore-scripts
npm run --silent lint
npm run --silent build
npm test --silent
