# The archive is whole and does the main job outside the checkout, and the release workflow is sound.
source "$(dirname "$0")/../common.sh"
need shellcheck shellcheck
source .ci/library.sh
root=$PWD

[ -x target/actionlint/bin/actionlint ] || micromamba create -qy -p target/actionlint -c conda-forge actionlint
target/actionlint/bin/actionlint .github/workflows/*.yml
shellcheck tools/*.sh

# In .ci/run these two have run by now.
[ -f target/petriplot.vsix ] || bash .ci/checks/editors.sh
[ -f target/petriplot.html ] || bash .ci/checks/workbench.sh
library
tar -xzf "$(LIBRARY=target/ffi/debug WEB=target tools/release.sh)" -C "$SCRATCH" --strip-components 1
cd "$SCRATCH"
"$root/tools/main-job.sh" "$PWD/bin/petriplot" >/dev/null
cc -Iinclude "$root/examples/engines/main.c" -Llib -lpetriplot -o main
bash -n share/completions/petriplot.bash
ls petriplot.{html,vsix} schemas/plot.xsd plots/pub.xml share/man/man1/petriplot.1 >/dev/null
