# The Unity package, unpacked outside the checkout. Its assemblies compile as Unity would have them,
# and run under .NET against stand-ins for Unity's classes.
source "$(dirname "$0")/../common.sh"
source .ci/library.sh
root=$PWD

export DOTNET_ROOT=$root/target/dotnet/lib/dotnet DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
[ -x "$DOTNET_ROOT/dotnet" ] || micromamba create -qy -p target/dotnet -c conda-forge dotnet-sdk=8

library
tar -xzf "$(tools/packages.py --only unity --library target/ffi/debug/libpetriplot.so)" -C "$SCRATCH"
cp tests/packages/unity/* "$SCRATCH"
cd "$SCRATCH"

# Unity passes over a file with no .meta, and mixes up two that have one id.
diff <(find package -mindepth 1 ! -name '*.meta' ! -name '*~' | sort) <(find package -name '*.meta' | sed 's/.meta$//' | sort)
[ -z "$(grep -rh '^guid: ' package | sort | uniq -d)" ]
grep -q 'Standalone: Linux64' package/Runtime/Plugins/Linux/libpetriplot.so.meta

compile() { "$DOTNET_ROOT/dotnet" "$DOTNET_ROOT"/sdk/*/Roslyn/bincore/csc.dll -nologo -warnaserror -langversion:9 "$@"; }
assembly() { compile -target:library -r:"$(echo "$DOTNET_ROOT"/packs/NETStandard.Library.Ref/2.1.0/ref/*/netstandard.dll)" "$@"; }
named_by() { python3 -c 'import json, sys; print(json.load(sys.stdin)["name"] + ".dll")' <"$1"; }
runtime=$(named_by package/Runtime/*.asmdef) editor=$(named_by package/Editor/*.asmdef)

assembly UnityEngine.cs
assembly UnityEditor.cs -r:UnityEngine.dll
assembly -recurse:'package/Runtime/*.cs' -r:UnityEngine.dll -out:"$runtime"
assembly -recurse:'package/Editor/*.cs' -r:{UnityEngine.dll,UnityEditor.dll,"$runtime"} -out:"$editor"
sed -n '/^using Petriplot;/,/^```/{/^```/!p}' "$root/docs/embedding.md" >Manual.cs
grep -q MonoBehaviour Manual.cs
assembly Manual.cs -r:{UnityEngine.dll,"$runtime"}
compile Project.cs package/Samples~/Starter/*.cs $(printf -- '-r:%s ' ./*.dll "$DOTNET_ROOT"/packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll)

echo '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}}}' >Project.runtimeconfig.json
LD_LIBRARY_PATH=$PWD/package/Runtime/Plugins/Linux "$DOTNET_ROOT/dotnet" Project.exe package/Samples~/Starter/starter.plot
