# The package installs, the archive is whole, and each runs the main job outside the checkout.
source "$(dirname "$0")/../common.sh"
root=$PWD

main_job() {
    mkdir "$SCRATCH/$1"
    (cd "$SCRATCH/$1" && "$2" new story.xml && "$2" simulate story.xml --runs 100 && "$2" check story.xml) >/dev/null
}

cargo package -q --locked --allow-dirty --no-verify
tar -xzf target/package/petriplot-*.crate -C "$SCRATCH"
# Unoptimised, and with the dependencies that are built already.
quick=(--target-dir "$root/target" --config profile.dev.package.petriplot.opt-level=0)
cargo install -q --locked --debug "${quick[@]}" --path "$SCRATCH"/petriplot-* --root "$SCRATCH/installed"
main_job package "$SCRATCH/installed/bin/petriplot"

mkdir "$SCRATCH/archive"
tar -xzf "$(PROFILE=dev tools/release.sh "${quick[@]}" 2>/dev/null)" -C "$SCRATCH/archive" --strip-components 1
cd "$SCRATCH/archive"
main_job archived "$PWD/bin/petriplot"
cc -Iinclude "$root/examples/engines/main.c" -Llib -lpetriplot -o main
bash -n share/completions/petriplot.bash
ls schemas/plot.xsd plots/pub.xml share/man/man1/petriplot.1 >/dev/null
