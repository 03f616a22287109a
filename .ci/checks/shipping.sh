# The package installs, the archive is whole, and each runs the main job outside the checkout.
source "$(dirname "$0")/../common.sh"
root=$PWD

main_job() {
    mkdir "$SCRATCH/$1"
    (cd "$SCRATCH/$1" && "$2" new story.xml && "$2" simulate story.xml --runs 100 && "$2" check story.xml) >/dev/null
}

cargo package -q --locked --allow-dirty --no-verify --workspace --exclude petriplot-testkit
mkdir "$SCRATCH/crates"
for crate in target/package/petriplot-*.crate; do tar -xzf "$crate" -C "$SCRATCH/crates"; done
# In place of a registry, the unpacked crates stand for each other.
patches=()
for folder in "$SCRATCH"/crates/petriplot-[a-z]*; do
    name=$(basename "$folder")
    patches+=(--config "patch.crates-io.${name%-*}.path='$folder'")
done
program=$(echo "$SCRATCH"/crates/petriplot-[0-9]*)
cargo metadata -q --format-version 1 "${patches[@]}" --manifest-path "$program/Cargo.toml" >/dev/null
# Unoptimised, and with the dependencies that are built already.
quick=(--target-dir "$root/target" --config=profile.dev.package.petriplot-{engine,analysis}.opt-level=0)
cargo install -q --locked --debug "${quick[@]}" "${patches[@]}" --path "$program" --root "$SCRATCH/installed"
main_job package "$SCRATCH/installed/bin/petriplot"

mkdir "$SCRATCH/archive"
tar -xzf "$(PROFILE=dev tools/release.sh "${quick[@]}" 2>/dev/null)" -C "$SCRATCH/archive" --strip-components 1
cd "$SCRATCH/archive"
main_job archived "$PWD/bin/petriplot"
cc -Iinclude "$root/examples/engines/main.c" -Llib -lpetriplot -o main
bash -n share/completions/petriplot.bash
ls schemas/plot.xsd plots/pub.xml share/man/man1/petriplot.1 >/dev/null
