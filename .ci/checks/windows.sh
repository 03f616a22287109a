# A build for Windows, under Wine. It links against MinGW's libraries, where a release has Microsoft's.
source "$(dirname "$0")/../common.sh"
need wine wine wine64
need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
target=x86_64-pc-windows-msvc cc=x86_64-w64-mingw32-gcc emulator=wine
source .ci/cross.sh

linker=$root/.ci/wine-link.sh
export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER=$linker RUST_LLD=$rust/lib/rustlib/$(rustc --print host-tuple)/bin/rust-lld
cross build --locked -p petriplot --bin petriplot
cross rustc --locked --lib --crate-type lib,cdylib --features ffi

export WINEPREFIX=$SCRATCH/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe= LC_ALL=C.UTF-8
trap 'wineserver -k -w; rm -rf "$SCRATCH"' EXIT
mkdir "$WINEPREFIX"
wineserver -p
wineboot &>/dev/null
# Wine 8 lacks the library that Rust has its random numbers from.
echo 'EXPORTS ProcessPrng=advapi32.SystemFunction036' >"$SCRATCH/random.def"
$cc -shared "$SCRATCH/random.def" -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"

same_as_here "$built/petriplot.exe" "$built/petriplot.dll" "$linker"

# Its shells leave wildcards to the program.
mkdir wild
for name in a b; do ./program new wild/$name.plot >/dev/null; done
./program fmt --check 'wild\*.plot'

# Its main thread has too small a stack for this.
printf 'plot deep\nvariable x 0..1\naction a, once\n  if 0%s == 0\n' "$(printf '+x%.0s' {1..990})" >deep.plot
./program flatten deep.plot &>/dev/null

# A trace finds its plot on another drive.
./program run pub.xml --seed 1 --trace 'C:\pub.trace.xml' >/dev/null
grep -qi 'plot="Z:\\' "$WINEPREFIX/drive_c/pub.trace.xml"
./program test 'C:\pub.trace.xml' >/dev/null
