# For the checks that run a build for another system. They set `target`, `cc` and `emulator`.
source .ci/library.sh
root=$PWD

cross() { unoptimised "$@" --target "$target"; }
built=$root/target/ffi/$target/debug

# wrap NAME FILE: makes $SCRATCH/NAME run the file in the emulator.
wrap() {
    printf '#!/bin/sh\nexec %s "%s" "$@"\n' "$emulator" "$2" >"$SCRATCH/$1"
    chmod +x "$SCRATCH/$1"
}

# same_as_here PROGRAM LIBRARY LINKER: the main job gives the same bytes as on this system, and so
# do stories from Rust, C and JSON lines.
same_as_here() {
    local engines=$root/examples/engines
    wrap program "$1"
    "$root/tools/main-job.sh" "$PETRIPLOT" >"$SCRATCH/here.txt"
    "$root/tools/main-job.sh" "$SCRATCH/program" | diff -u "$SCRATCH/here.txt" -

    "$rust/bin/rustc" --edition 2024 --target "$target" -Clinker="$3" -L "$built/deps" -L "$root/target/ffi/debug/deps" \
        --extern petriplot="$built/libpetriplot.rlib" "$engines/main.rs" -o "$SCRATCH/rust.exe"
    cp "$2" "$SCRATCH"
    "$cc" -std=c99 -Wall -Wextra -Werror -I"$root/wrappers/c" "$engines/main.c" -L"$SCRATCH" -lpetriplot -o "$SCRATCH/c.exe"
    wrap rust "$SCRATCH/rust.exe"
    wrap c "$SCRATCH/c.exe"

    cd "$SCRATCH"
    cp "$engines"/*.xml "$root"/plots/pub.* "$root"/tests/formats/2/language/{mill.plot,pl.po} .
    sed 's/są {door}/są {drzwi}/' pl.po >broken.po
    sed s/gold/coins/g toll.xml >patched.xml
    "$PETRIPLOT" direct house.xml --runs 10 --seed 1 --save-policy house.policy >/dev/null
    local calls plot
    for calls in "$engines"/*.calls; do
        plot=$(basename "$calls")
        plot=${plot%%.*}.xml
        [ -f "$plot" ] || plot=${plot%.xml}.plot
        python3 "$engines/main.py" "$PETRIPLOT" "$plot" 7 <"$calls" >here.txt
        grep -q '^ending ' here.txt
        ./rust "$plot" 7 <"$calls" | diff -u here.txt -
        # C ends its lines as the system does.
        ./c "$plot" 7 <"$calls" | diff -u --strip-trailing-cr here.txt -
        python3 "$engines/main.py" ./program "$plot" 7 <"$calls" | diff -u here.txt -
    done
}
