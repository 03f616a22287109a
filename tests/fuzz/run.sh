#!/usr/bin/env bash
# Fuzzes each parser in turn with libFuzzer (Debian: libclang-rt-14-dev and jq), from the project's own files.
#
#     tests/fuzz/run.sh [SECONDS [FORMAT...]]
#
# An input that crashes or hangs is left in target/fuzz. Once it is mended, keep it as
# tests/fuzz/found/NAME.FORMAT, where `cargo test` replays it.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:-600}
formats=${*:2}
work=target/fuzz
mkdir -p $work

# Naming the target keeps these flags from the build scripts.
host=$(rustc --print host-tuple)
RUSTFLAGS="--cfg fuzzing -C opt-level=1 -C debuginfo=0 -C passes=sancov-module
    -C llvm-args=-sanitizer-coverage-level=3 -C llvm-args=-sanitizer-coverage-inline-8bit-counters
    -C llvm-args=-sanitizer-coverage-pc-table -C llvm-args=-sanitizer-coverage-trace-compares" \
    cargo rustc --lib --crate-type staticlib --no-default-features --features analysis --target "$host" --target-dir $work/build
libfuzzer=$(find /usr/lib -name "libclang_rt.fuzzer-$(uname -m).a" | head -1)
c++ -o $work/fuzzer "$libfuzzer" "$work/build/$host/debug/libpetriplot.a" -lpthread -ldl
petriplot=${PETRIPLOT:-target/release/petriplot}

seeds() {
    case $1 in
    plot) cp tests/cases/*.xml tests/slips/*.xml plots/{first,anchorhead,pub.final}.xml "$2" ;;
    text)
        cp plots/starter.plot tests/slips/*.plot tests/formats/2/text/*.plot "$2"
        for plot in tests/cases/*.xml plots/{first,anchorhead,pub.final,stranger-saved.test}.xml; do
            "$petriplot" fmt "$plot" -o "$2/$(basename "$plot" .xml).plot" --force
        done
        ;;
    pnml) for plot in tests/cases/*.xml; do "$petriplot" export "$plot" --inhibitor-arcs >"$2/$(basename "$plot")" 2>/dev/null || true; done ;;
    pnfg) cp plots/*.pnfg "$2" ;;
    ucm) cp plots/maps/*.jucm examples/dungeon/*.jucm "$2" ;;
    trace) find plots tests/fixtures \( -name '*.test.xml' -o -name '*.trace.xml' \) -exec cp {} "$2" \; ;;
    bindings) cp plots/pub.bindings.xml "$2" ;;
    world) cp plots/pub.world.xml "$2" ;;
    scripts) cp tests/fuzz/scripts.xml "$2" ;;
    shard) "$petriplot" simulate plots/first.xml --seed 1 --runs 20 --shard 1/1 >"$2/first" ;;
    save) for time in 0 5400 7200; do
        printf '{"call":"advance","seconds":%s}\n{"call":"save"}\n' $time | "$petriplot" serve plots/pub.final.xml |
            tail -1 | jq -r .result >"$2/$time"
    done ;;
    po) cp tests/formats/2/language/pl.po "$2" ;;
    sheet) cp tests/formats/2/language/lines.csv "$2" ;;
    protocol) cp tests/fuzz/calls.jsonl "$2" ;;
    log)
        printf 'time,event\n15:00,enter\n"15:01","leave"\n' >"$2/csv"
        printf '{"time": "15:00", "event": "enter"}\n' >"$2/json"
        printf 'enter\nleave\n' >"$2/plain"
        ;;
    policy) "$petriplot" direct plots/anchorhead.xml --rehearsals 10 --runs 1 --save-policy "$2/anchorhead" >/dev/null ;;
    esac
}

# Every name that the formats know is in quotes somewhere in the source.
grep -rhoE '"[A-Za-z<!&-][A-Za-z0-9_:.<>!=-]{1,24}"' crates --include='*.rs' | sort -u >$work/words
printf '"%s"\n' ' -> ' ' += ' ' // ' '\x0a  > ' '\x0a    ' ' and ' ' or ' ' aged ' ', once' >>$work/words

all='plot text pnml pnfg ucm scripts trace bindings world save protocol log policy shard po sheet'
failed=0
for format in ${formats:-$all}; do
    mkdir -p "$work/$format"
    seeds "$format" "$work/$format"
    PETRIPLOT_FUZZ=$format $work/fuzzer "$work/$format" -dict=$work/words -max_total_time="$seconds" \
        -timeout=60 -rss_limit_mb=2048 -print_final_stats=1 -artifact_prefix="$work/$format-" \
        2>"$work/$format.log" || failed=1
done
grep -H 'number_of_executed_units\|Test unit written' $work/*.log
exit $failed
