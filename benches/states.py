#!/usr/bin/env python3
"""Times `petriplot states` beside SPIN on nets of the Model Checking Contest.

    cargo build --release && benches/states.py FOLDER [NET...]

FOLDER holds NET.pnml and `expected.tsv`, the published figures. With no NET named, it takes all
of 0.3 to 50 million states, for which SPIN needs a quarter of an hour and 8 GB. Each count is held
to the published one. All of petriplot's process is timed, and none of SPIN's compiling.
"""

import argparse
import csv
import json
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import spin

RELEASE = Path(__file__).resolve().parent.parent / "target" / "release" / "petriplot"


@dataclass
class Timing:
    cpu: float
    wall: float
    peak_bytes: int


def count(program: Path, net: Path, published: dict[str, str], threads: int) -> Timing:
    started = time.perf_counter()
    output, cpu, peak = spin.measured([str(program), "states", str(net), "--threads", str(threads), "--json"])
    wall, found = time.perf_counter() - started, json.loads(output)
    names = {"states": "states", "edges": "edges", "max_in_container": "max_in_place"}
    names |= {"max_in_state": "max_per_marking", "deadlock": "deadlock"}
    if any(str(found[ours]).upper() != published[theirs] for ours, theirs in names.items()):
        sys.exit(f"{net}: found {found}, but {published} is published")
    return Timing(cpu, wall, peak * 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("nets", nargs="*")
    parser.add_argument("--petriplot", type=Path, default=RELEASE)
    parser.add_argument("--only", choices=["spin", "threads"], help="make one of the two comparisons")
    options = parser.parse_intermixed_args()
    with open(options.folder / "expected.tsv", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if 300_000 <= int(row["states"]) <= 50_000_000]
    ratios: dict[str, list[float]] = {"against SPIN": [], "of two threads against one": []}
    for row in (row for row in rows if row["name"] in options.nets or not options.nets):
        net, states = options.folder / f"{row['name']}.pnml", int(row["states"])
        one = count(options.petriplot, net, row, 1)
        line = f"{row['name']:28} {states:11,} states  {one.cpu:5.2f} s  {one.peak_bytes / states:3.0f} B/state"
        if options.only != "threads":
            found, cpu, peak = spin.count(str(net), states, int(row["max_in_place"]))
            if found != states:
                sys.exit(f"{net}: SPIN found {found} states")
            ratios["against SPIN"].append(cpu / one.cpu)
            line += f"  SPIN {cpu:6.2f} s  {peak * 1024 / states:3.0f} B/state  {cpu / one.cpu:4.1f} x"
        if options.only != "spin" and states > 10_000_000:
            two = count(options.petriplot, net, row, 2)
            ratios["of two threads against one"].append(one.wall / two.wall)
            line += f"  two threads {two.wall:5.2f} s  {one.wall / two.wall:4.2f} x"
        print(line, flush=True)
    for name, values in ratios.items():
        if values:
            print(f"Speed {name}: geometric mean {geometric_mean(values):.2f}, least {min(values):.2f}")


main()
