# The npm package, installed outside the checkout: the examples of its README and the manual, and a game in TypeScript,
# in Node and in a browser.
source "$(dirname "$0")/../common.sh"
need node nodejs
need npm npm
need chromium chromium
source .ci/library.sh
root=$PWD

library --target wasm32-unknown-unknown
package=$(tools/packages.py --only npm --wasm target/ffi/wasm32-unknown-unknown/debug/petriplot.wasm)
packages/npm/node_modules/.bin/eslint -c packages/npm/eslint.config.mjs wrappers/js packages/npm/*.mjs tests/packages/npm

cp tests/packages/npm/* "$SCRATCH"
cd "$SCRATCH"
echo '{}' >package.json
npm install --silent --offline "$package"

sed -n '/^```js/,/^```/{/^```/!p}' node_modules/petriplot/README.md >readme.mjs
diff <(node readme.mjs) <(printf '08:00 Mind the gap.\naboard\n')
sed -n '/^import { readFileSync }/,/^```/{/^```/!p}' "$root/docs/embedding.md" >manual.mjs
cp "$root/plots/starter.plot" story.plot
node manual.mjs >told
grep -q 'Bless you' told

"$root/packages/npm/node_modules/.bin/tsc" --strict --module node20 --target es2022 game.mts
printf '08:00 ilse: Dobrý den.\nunknown\n' >expected
node game.mjs | diff expected -
node page.mjs | diff expected -
