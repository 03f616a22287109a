#!/usr/bin/env python3
"""Times `petriplot simulate` beside the pub plot compiled by hand to C, and `petriplot odds`.

    cargo build --release && benches/simulate.py [PETRIPLOT [PLOT ...]]

Each PLOT is timed beside the pub: what a firing costs, and how long ten runs take. Its players who
aim are timed beside its explorer. Memory is measured with GNU time.

The sides of a ratio take turns, and each counts with its best round. All of a process is timed:
loading the plot, and asking the checker about endings that no run came to, are in the figures.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
PUB = HERE.parent / "plots" / "pub.xml"
LANTERN = HERE.parent / "tests" / "stories" / "lantern.xml"
PETRIPLOT = sys.argv[1] if len(sys.argv) > 1 else HERE.parent / "target" / "release" / "petriplot"
ROUNDS = 3
RUNS = 1_000_000
FIRINGS = 15_000_000

Command = Sequence[object]


@dataclass
class Timing:
    cpu: float
    wall: float
    output: str

    def firings(self) -> int:
        return int(json.loads(self.output)["firings"])


def measure(command: Command) -> Timing:
    started = time.perf_counter()
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"failed: {command}")
    return Timing(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, output)


def megabytes(command: Command) -> float:
    # A child of this script would start out with the script's own peak.
    words = ["/usr/bin/time", "--format", "%M", *map(str, command)]
    return int(subprocess.run(words, capture_output=True, check=True).stderr.split()[-1]) / 1024


def side_by_side(*commands: Command) -> list[Timing]:
    rounds = [[measure(command) for command in commands] for _ in range(ROUNDS)]
    return [
        Timing(min(it.cpu for it in side), min(it.wall for it in side), side[0].output) for side in zip(*rounds)
    ]


def simulate(plot: Path, runs: int, player: str = "random", threads: int = 1, seed: int = 1) -> Command:
    options = ["--runs", runs, "--player", player, "--threads", threads, "--seed", seed, "--json"]
    return [PETRIPLOT, "simulate", plot, *options]


def beside_c(scratch: Path) -> None:
    baseline = scratch / "pub"
    subprocess.run(["cc", "-O3", "-o", baseline, HERE / "pub.c", "-lm"], check=True)
    for player in ("idle", "random"):
        ours, theirs = side_by_side(simulate(PUB, RUNS, player), [baseline, RUNS, player])
        endings = json.loads(ours.output)["endings"]
        for name, share in map(str.split, theirs.output.splitlines()):
            if abs(endings[name]["share"] - float(share)) > 3 / RUNS**0.5:
                sys.exit(f"the two do not play the same story: they differ on {name}, player {player}")
        print(
            f"pub, {player}: {RUNS / ours.cpu:,.0f} runs per CPU second, C {RUNS / theirs.cpu:,.0f}:"
            f" {theirs.cpu / ours.cpu:.2f} times its speed"
        )


def threads() -> None:
    one, two = side_by_side(*(simulate(PUB, RUNS, threads=count) for count in (1, 2)))
    print(f"two threads: {one.wall / two.wall:.2f} times one")


def size_of_plot(scratch: Path) -> None:
    commands, shorts = [], []
    for size in (["2", "1"], ["10", "10"]):
        plot = scratch / f"saga-{size[0]}.xml"
        plot.write_text(measure([sys.executable, HERE / "saga.py", *size]).output)
        shorts.append(measure(simulate(plot, 5000)))
        commands.append(simulate(plot, 5000 * FIRINGS // shorts[-1].firings()))
    longs = side_by_side(*commands)
    whole = [it.cpu / it.firings() for it in longs]
    # What a short simulation takes too is loading and checking, not firing.
    further = list(map(further_firing, shorts, longs))
    for what, (small, large) in (("each further firing", further), ("a firing, with loading and checking", whole)):
        print(f"{what}: {small * 1e9:.0f} ns in saga 2 1, {large * 1e9:.0f} ns in 10 10: {large / small:.2f} times")


def further_firing(few: Timing, many: Timing) -> float:
    return (many.cpu - few.cpu) / (many.firings() - few.firings())


def stories(plots: Sequence[Path]) -> None:
    for plot in plots:
        for player in ("random", "explorer"):
            commands = []
            for it in (PUB, plot):
                # Past the first 200 runs, more do not change what the checker is asked.
                runs = 200 + 200 * FIRINGS // 3 // max(measure(simulate(it, 200, player)).firings(), 1)
                commands += [simulate(it, 200, player), simulate(it, runs + 1, player)]
            *both, ten = side_by_side(*commands, simulate(plot, 10, player))
            pub, ours = further_firing(*both[:2]), further_firing(*both[2:])
            print(
                f"{plot.stem}, {player}: {ours * 1e9:.0f} ns a firing, {ours / pub:.1f} times the pub's;"
                f" ten runs in {ten.cpu:.2f} s"
            )


def aiming(plots: Sequence[Path]) -> None:
    for plot in plots:
        for player in re.findall(r'<player name="([^"]*)" aims=', plot.read_text()):
            aimed, explored = side_by_side(*(simulate(plot, 1000, it) for it in (player, "explorer")))
            print(
                f"{plot.stem}, 1,000 runs: {player} {aimed.cpu:.2f} s, explorer {explored.cpu:.2f} s:"
                f" {aimed.cpu / explored.cpu:.1f} times"
            )


def length_of_step(scratch: Path) -> None:
    fine = scratch / "pub-1s.xml"
    fine.write_text(PUB.read_text().replace('step="1m"', 'step="1s"'))
    for player in ("idle", "explorer"):
        # With one seed the two would share some of their luck, and idle nearly all.
        commands = simulate(PUB, RUNS, player), simulate(fine, RUNS, player, seed=2)
        a, b = (json.loads(measure(it).output)["endings"] for it in commands)
        most, share = max((abs(a[name]["share"] - b[name]["share"]), a[name]["share"]) for name in a)
        noise = 1.96 * (2 * share * (1 - share) / RUNS) ** 0.5
        print(
            f"pub, {player}: shares at steps of 1m and 1s differ by at most {most * 100:.2f} points,"
            f" give or take {noise * 100:.2f}"
        )


def memory() -> None:
    for plot, player, runs in ((PUB, "random", RUNS), (PUB, "explorer", RUNS), (LANTERN, "romantic", 5_000)):
        few, many = (megabytes(simulate(plot, it, player)) for it in (runs // 100, runs))
        print(f"{plot.stem}, {player}: {few:.1f} MB for {runs // 100:,} runs, {many:.1f} MB for {runs:,}")


def odds() -> None:
    command = [PETRIPLOT, "odds", PUB]
    print(f"odds of pub: {measure(command).cpu:.1f} s, {megabytes(command):.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        beside_c(Path(folder))
        threads()
        size_of_plot(Path(folder))
        length_of_step(Path(folder))
    given = [Path(it) for it in sys.argv[2:]] or [LANTERN, PUB.parent / "valley" / "valley.xml"]
    stories(given)
    aiming(given)
    memory()
    odds()
