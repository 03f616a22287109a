# Neovim, set up as the manual says, drives `petriplot lsp` and then the server in the packaged
# VS Code extension. The extension is linted and type-checked too.
source "$(dirname "$0")/../common.sh"
need node nodejs
need npm npm
source .ci/library.sh
root=$PWD

# Debian's is too old for the manual's lines.
nvim=$root/target/nvim/bin/nvim
[ -x "$nvim" ] || micromamba create -qy -p target/nvim -c conda-forge 'nvim>=0.11'

wasm=$(whole_wasm)
(
    cd editors/vscode
    npm ci --silent --ignore-scripts
    npm run --silent lint
    PETRIPLOT_WASM=$wasm npm run --silent package
)
python3 -m zipfile -e target/petriplot.vsix "$SCRATCH/vsix"

sed -n '/^```lua/,/^```/{/^```/!p}' docs/editors.md >"$SCRATCH/init.lua"
mkdir "$SCRATCH/bin"
for server in "'$PETRIPLOT' lsp" "node '$SCRATCH/vsix/extension/dist/server.js'"; do
    printf '#!/bin/sh\nexec %s\n' "$server" >"$SCRATCH/bin/petriplot"
    chmod +x "$SCRATCH/bin/petriplot"
    desk=$(mktemp -d "$SCRATCH/café XXX")
    cp -r tests/editors/{story.plot,parts} "$desk"
    sed -i 's/$/\r/' "$desk/story.plot"
    (cd "$desk" && PATH=$SCRATCH/bin:$PATH XDG_STATE_HOME=$SCRATCH \
        "$nvim" -n -i NONE -u "$SCRATCH/init.lua" -l "$root/tests/editors/neovim.lua")
done
