#!/usr/bin/env bash
# Stands in for Microsoft's linker: LLD, with MinGW's start-up code and import libraries.
set -euo pipefail
mingw=/usr/x86_64-w64-mingw32/lib

arguments=() start=crt2.o
for argument in "$@"; do
    case $argument in
    /DLL) start=dllcrt2.o arguments+=(/DLL /entry:DllMainCRTStartup) ;;
    /defaultlib:* | /DEBUG | legacy_stdio_definitions.lib) ;;
    /* | windows.*.lib) arguments+=("$argument") ;;
    *.lib) arguments+=("$mingw/lib${argument%.lib}.a") ;;
    *) arguments+=("$argument") ;;
    esac
done

# Rust's objects ask for these by the names that Microsoft's runtime has. The first three are never read.
renamed=('??_7type_info@@6B@'=__ImageBase _fltused=__ImageBase __image_base__=__ImageBase
    __CxxFrameHandler3=__CxxFrameHandler __chkstk=___chkstk_ms)

exec "$RUST_LLD" -flavor link -lldmingw "${arguments[@]}" "${renamed[@]/#//alternatename:}" \
    "$mingw"/{$start,libmingw32.a,libmingwex.a,libmsvcrt.a,libkernel32.a} \
    "$(x86_64-w64-mingw32-gcc -print-libgcc-file-name)"
