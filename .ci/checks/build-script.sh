# The example's build script passes a sound plot, and fails the build once an episode has a flaw.
source "$(dirname "$0")/../common.sh"
root=$PWD

# A copy, since it is to be edited. It has the same dependencies, and is not optimised.
cp -r examples/build-script/{Cargo.toml,build.rs,plots,src} Cargo.lock "$SCRATCH"
cd "$SCRATCH"
sed -i "s|\"../..\"|\"$root\"|" Cargo.toml
# With the old resolver and one profile, the script and the game share one build of the runtime.
echo 'resolver = "1"' >>Cargo.toml
game() {
    cargo "$@" --offline --target-dir "$root/target" --config=profile.dev.{build-override.opt-level=0,debug=false}
}

game run -q >played
grep -q 'You step aboard' played

# Only the episode changes, and the script must still be run again.
sed -i 's/age="2m"/age="20m"/' plots/ferry.xml
if game build -q 2>failure; then
    echo "the build passed with an unattainable ending"
    exit 1
fi
grep -q 'Ending island: unattainable  plots/harbour.xml:4' failure || { cat failure; exit 1; }
