#!/usr/bin/env bash
# main-job.sh PROGRAM: has a build do an author's main job in an empty folder, and prints every
# report and file. That is the same on every system, so two builds can be compared.
set -euo pipefail
plots=$(cd "$(dirname "$0")/../plots" && pwd)
program=$1

desk=$(mktemp -d)
trap 'rm -rf "$desk"' EXIT
mkdir "$desk/Příběh 1"
cd "$desk/Příběh 1"
cp -R "$plots"/{two-plots,stranger.xml,pub.xml,pub.world.xml,pub.bindings.xml} .

"$program" new story.plot
"$program" fmt story.plot -o story.xml
"$program" simulate story.plot --runs 200 --seed 1 --json
"$program" odds story.xml --json
"$program" check story.plot --traces traces --json --time-limit 10m --memory-limit 1G
"$program" test traces/*
# Twice, since the second replaces the first.
for _ in 1 2; do "$program" draw story.plot -o story.svg; done

# Waits by the normal law, and episodes in a folder.
"$program" simulate two-plots/pub.xml --runs 200 --seed 1 --json
"$program" run two-plots/pub.xml --seed 1 --trace traces/pub.trace.xml
"$program" check stranger.xml --no-scenarios --time-limit 10m --memory-limit 1G
"$program" convert pub.xml -o pub.final.xml

cat story.* traces/* pub.final.xml
