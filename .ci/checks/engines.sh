# One story from Rust, C, C#, WebAssembly and JSON lines: all five must print the same bytes.
source "$(dirname "$0")/../common.sh"
need valgrind valgrind
need mcs mono-mcs
need node nodejs
need npm npm
need cbindgen cbindgen
root=$PWD

bash wrappers/c/generate.sh | diff -u wrappers/c/petriplot.h -

cargo build -q --locked --example engines --example village

source .ci/library.sh
library
library --target wasm32-unknown-unknown
wasm=$SCRATCH/petriplot.wasm
cp target/ffi/wasm32-unknown-unknown/debug/petriplot.wasm "$wasm"

# With analysis in it, the WebAssembly build gives the program's own report.
whole=$(whole_wasm)
story=$SHARED/stories/pub-1s.xml
"$PETRIPLOT" check "$story" --no-scenarios --json --memory-limit 1G --time-limit 10m >"$SCRATCH/pub.json"
node tests/engines/check.mjs "$whole" "$story" "$SCRATCH/pub.json"

export LD_LIBRARY_PATH=$root/target/ffi/debug
compile() { cc -std=c99 -Wall -Wextra -Werror -Iwrappers/c "$1" -L"$LD_LIBRARY_PATH" -lpetriplot -o "$SCRATCH/$2"; }
compile examples/engines/main.c main
compile tests/engines/misuse.c misuse
compile tests/engines/files.c files
mcs -warnaserror wrappers/csharp/*.cs tests/engines/Files.cs -out:"$SCRATCH/Files.exe"
mcs -warnaserror wrappers/csharp/*.cs tests/engines/People.cs -out:"$SCRATCH/People.exe"
mcs -warnaserror wrappers/csharp/*.cs examples/engines/Main.cs -out:"$SCRATCH/Main.exe"
mcs -warnaserror wrappers/csharp/*.cs benches/Frame.cs -out:"$SCRATCH/Frame.exe"

cd "$SCRATCH"
engines=$root/examples/engines
cp "$engines"/*.xml "$root/plots/pub.xml" .
sed s/gold/coins/g toll.xml >patched.xml
# A static hash table is held by a pointer into its middle, which valgrind calls a possible leak.
valgrind=(valgrind -q --error-exitcode=1 --leak-check=full --{show,errors-for}-leak-kinds=definite,indirect)

# compare PLOT SEED [CALLS]
compare() {
    local calls=$engines/${3:-${1%.*}}.calls
    set -- "$1" "$2"
    "$root/target/debug/examples/engines" "$@" <"$calls" >rust.txt
    grep -q '^ending .' rust.txt
    "${valgrind[@]}" ./main "$@" <"$calls" | diff -u rust.txt -
    mono Main.exe "$@" <"$calls" | diff -u rust.txt -
    node "$engines/main.mjs" "$wasm" "$@" <"$calls" | diff -u rust.txt -
    python3 "$engines/main.py" "$PETRIPLOT" "$@" <"$calls" | diff -u rust.txt -
}
compare toll.xml 7
diff -u "$engines/toll.expected" rust.txt
compare pub.xml 1
compare pub.xml 18446744073709551615
"$PETRIPLOT" direct house.xml --runs 10 --seed 1 --save-policy house.policy >/dev/null
compare house.xml 1
grep -qF 'move [draught]' rust.txt

# The pub in Polish. Its trace passes as a test, and is that of the same play in English.
cp "$root/plots/pub.pl.po" "$root"/tests/formats/2/language/{mill.plot,pl.po} .
compare pub.xml 1 pub.pl
grep -qF 'say [Czarodziejka wchodzi do karczmy.]' rust.txt
traced() { sed -n '/^<?xml/,/^<\/trace>/p'; }
traced <rust.txt >pub.trace.xml
"$PETRIPLOT" test pub.trace.xml
grep -v ^language "$engines/pub.pl.calls" | "$root/target/debug/examples/engines" pub.xml 1 | traced | diff -u pub.trace.xml -

# People, plurals, changes, a broken translation and a reload.
sed 's/są {door}/są {drzwi}/' pl.po >broken.po
compare mill.plot 1
grep -qF 'say [Naliczyłaś 12 monet.]' rust.txt

# An idle frame makes no garbage.
mono Frame.exe pub.xml

"${valgrind[@]}" ./misuse
node "$root/tests/engines/misuse.mjs" "$wasm"

"${valgrind[@]}" ./files
mono Files.exe
node "$root/tests/engines/files.mjs" "$wasm"

# Lines, choices and whereabouts come through both wrappers whole.
cp "$root"/tests/engines/people.{xml,expected} .
mono People.exe people.xml | diff -u people.expected -
node "$root/tests/engines/people.mjs" "$wasm" people.xml | diff -u people.expected -

# The village reaches every ending, and plays the same with no time-out left in its plot.
cp "$root/plots/pub.world.xml" .
grep -v '<time-out' "$root/plots/pub.bindings.xml" >pub.bindings.xml
"$PETRIPLOT" convert pub.xml -o untimed.xml
"$root/target/debug/examples/village" | tee village.txt | tail -4
"$root/target/debug/examples/village" untimed.xml | diff -u village.txt -
for ending in ashes last-puppet bought stolen given empty-handed; do
    grep -qF "\"$ending\": " village.txt
done

mkdir examples
cp -r "$root/examples/ink" examples
cp -r "$root/wrappers" .
cd examples/ink
npm install --silent --no-package-lock
printf '1\n2\n' | node main.mjs "$wasm" | grep -Fx 'The end: inside, with 1 gold.'
printf '%s\n' 1 1 1 1 1 1 | node main.mjs "$wasm" | grep -Fx 'The end: locked-out, with 6 gold.'
