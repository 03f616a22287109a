#!/usr/bin/env python3
"""Times the shortest win of generated adventures, beside the planner Fast Downward.

    pip install --no-deps up-fast-downward
    cargo build --release && benches/solve_adventures.py [PETRIPLOT]

The planner is given each game in PDDL, and has the easier task: any win, by its `lama-first` search.
Ours must be proved shortest, and as long as the generator's own. Times are the CPU seconds of whole
processes, reading the game included.
"""

import importlib.util
import json
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from adventure import game

RELEASE = Path(__file__).resolve().parent.parent / "target" / "release" / "petriplot"
PETRIPLOT = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else RELEASE

DOMAIN = """(define (domain adventure) (:requirements :strips :typing)
  (:types room thing)
  (:predicates (here ?r - room) (exit ?a ?b - room) (lies ?t - thing ?r - room) (held ?t - thing) (seen ?t - thing)
    (unused ?t - thing) (reveals ?t - thing ?r - room ?n - thing ?h - room) (wins ?t - thing ?r - room) (won))
  (:action go :parameters (?a ?b - room) :precondition (and (here ?a) (exit ?a ?b))
    :effect (and (not (here ?a)) (here ?b)))
  (:action take :parameters (?t - thing ?r - room) :precondition (and (here ?r) (lies ?t ?r))
    :effect (and (not (lies ?t ?r)) (held ?t)))
  (:action drop :parameters (?t - thing ?r - room) :precondition (and (here ?r) (held ?t))
    :effect (and (not (held ?t)) (lies ?t ?r)))
  (:action look :parameters (?t - thing) :precondition (held ?t) :effect (seen ?t))
  (:action use :parameters (?t - thing ?r - room ?n - thing ?h - room)
    :precondition (and (here ?r) (held ?t) (unused ?t) (reveals ?t ?r ?n ?h))
    :effect (and (not (unused ?t)) (lies ?n ?h)))
  (:action win :parameters (?t - thing ?r - room) :precondition (and (here ?r) (held ?t) (wins ?t ?r))
    :effect (won)))
"""


def as_pddl(text: str) -> str:
    """Only for games from the generator."""
    facts = ["(here room0)"] + [f"(exit {a} {b})" for a, b in re.findall(r"move you from (room\d+) to (\w+)", text)]
    facts += [f"(lies {t} {r})" for t, r in re.findall(r"^  move (thing\d+) from offscreen to (\w+)", text, re.MULTILINE)]
    rooms = dict(re.findall(r"^room (\w+) {\n(.*?)^}", text, re.MULTILINE | re.DOTALL))
    for room, actions in rooms.items():
        for thing, reward, home in re.findall(r"\+(\w+)\.used; (?:move (\w+) from offscreen to (\w+))?", actions):
            facts += [f"(unused {thing})", f"(reveals {thing} {room} {reward} {home})" if reward else f"(wins {thing} {room})"]
    things = re.findall(r"^object (\w+)", text, re.MULTILINE)
    objects = f"{' '.join(rooms)} - room {' '.join(things)} - thing"
    return f"(define (problem game) (:domain adventure) (:objects {objects}) (:init {' '.join(facts)}) (:goal (won)))"


def timed(command: Sequence[object], folder: Path) -> tuple[float, str]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([str(word) for word in command], cwd=folder, capture_output=True, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout


def planner() -> Path:
    package = importlib.util.find_spec("up_fast_downward")
    if not package or not package.origin:
        sys.exit("Fast Downward is missing: pip install --no-deps up-fast-downward")
    return Path(package.origin).parent / "downward" / "fast-downward.py"


@dataclass
class Win:
    commands: int
    seconds: float


def race(text: str, folder: Path) -> tuple[Win, Win]:
    """Ours, and the planner's."""
    for name, contents in ("game.pnfg", text), ("domain.pddl", DOMAIN), ("game.pddl", as_pddl(text)):
        (folder / name).write_text(contents)
    ours, output = timed([PETRIPLOT, "check", "game.pnfg", "--only", "ending:win", "--json"], folder)
    win = json.loads(output)["endings"]["win"]
    assert win["shortest"] and win["steps"] == len(text.partition("\n")[0].split(",")), win
    theirs, output = timed([sys.executable, planner(), "--alias", "lama-first", "domain.pddl", "game.pddl"], folder)
    length = int(re.findall(r"Plan length: (\d+)", output)[0])
    assert length >= win["steps"], output
    return Win(win["steps"], ours), Win(length, theirs)


def report(title: str, races: list[tuple[Win, Win]]) -> None:
    print(title)
    medians = []
    for side, name in enumerate(["petriplot", "Fast Downward"]):
        lengths, times = [it[side].commands for it in races], [it[side].seconds for it in races]
        medians.append(statistics.median(times))
        print(f"  {name:14} {min(lengths)} to {max(lengths)} commands, median {medians[-1]:.3f} s, worst {max(times):.3f} s")
    print(f"  ratio of the medians {medians[1] / medians[0]:.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        report("22 rooms, 37 objects, seeds 1 to 20", [race(game(seed), Path(scratch)) for seed in range(1, 21)])
        report("100 rooms, 200 objects", [race(game(1, 100, 200, 20), Path(scratch))])
