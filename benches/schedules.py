#!/usr/bin/env python3
"""Times `check` on scheduling puzzles written as plots, beside OR-Tools' CP-SAT on the same puzzles.

usage: benches/schedules.py PETRIPLOT PLOT...          (needs `pip install ortools`)

A plot is a round of errands with time windows or a job shop. Its ending `just` takes the best
schedule, and `beyond` one step less. CP-SAT is given the bare puzzle, and proves its optimum.
"""

import importlib
import json
import os
import subprocess
import sys
import time
import xml.etree.ElementTree as ET
from collections import defaultdict
from itertools import pairwise, permutations
from typing import Any

TIME_LIMIT = "60s"


def number(element: ET.Element, child: str, attribute: str) -> int:
    return next(int(it.attrib[attribute]) for it in element.iter(child) if attribute in it.attrib)


def errands(model: Any, actions: dict[str, ET.Element], end: Any) -> None:
    """A circuit through all the places, from and to place 0. A way may lead through others."""
    places = range(1 + sum(name.startswith("meet-") for name in actions))
    pairs = list(permutations(places, 2))
    way = {(a, b): 1 + number(actions[f"leave-road-{a}-{b}"], "move", "age") for a, b in pairs}
    for via, a, b in permutations(places, 3):
        way[a, b] = min(way[a, b], way[a, via] + way[via, b])
    met = [0]
    for place in places[1:]:
        opens, closes = (number(actions[f"meet-{place}"], "time", it) for it in ("reached", "before"))
        met.append(model.new_int_var(opens, closes - 1, ""))
    arcs = [(a, b, model.new_bool_var("")) for a, b in pairs]
    model.add_circuit(arcs)
    for a, b, is_taken in arcs:
        model.add((met[b] if b else end) >= met[a] + way[a, b]).only_enforce_if(is_taken)


def rota(model: Any, actions: dict[str, ET.Element], end: Any, horizon: int) -> None:
    visits, queues = defaultdict(list), defaultdict(list)
    for name, action in actions.items():
        if name.startswith("finish-"):
            start, length = model.new_int_var(0, horizon, ""), 1 + number(action, "move", "age")
            visits[name.split("-")[1]].append((start, length))
            craftsman = next(action.iter("put")).attrib["into"]
            queues[craftsman].append(model.new_fixed_size_interval_var(start, length, ""))
    for queue in queues.values():
        model.add_no_overlap(queue)
    for own in visits.values():
        for (start, length), (following, _) in pairwise([*own, (end, 0)]):
            model.add(following >= start + length)


def solve(plot: str) -> float:
    """CP-SAT's CPU seconds, on one thread, without building the model."""
    cp_model = importlib.import_module("ortools.sat.python.cp_model")
    root = ET.parse(plot).getroot()
    actions = {it.attrib["name"]: it for it in root.iter("action")}
    endings = {it.attrib["name"]: it for it in root.iter("ending")}
    model, horizon = cp_model.CpModel(), number(endings["over"], "time", "reached")
    end = model.new_int_var(0, horizon, "")
    if "meet-1" in actions:
        errands(model, actions, end)
    else:
        rota(model, actions, end, horizon)
    model.minimize(end)
    solver, started = cp_model.CpSolver(), time.process_time()
    solver.parameters.num_workers = 1
    if solver.solve(model) != cp_model.OPTIMAL or solver.value(end) != number(endings["beyond"], "time", "before"):
        sys.exit(f"CP-SAT finds another optimum for {plot}")
    return time.process_time() - started


def check(petriplot: str, plot: str) -> tuple[float, list[str]]:
    """The CPU seconds of the whole check, and the endings that it left unknown."""
    command = [petriplot, "check", plot, "--json", "--time-limit", TIME_LIMIT]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        verdicts = {name: it["verdict"] for name, it in json.load(process.stdout)["endings"].items()}
        usage = os.wait4(process.pid, 0)[2]
    if verdicts["beyond"] == "attainable" or verdicts["just"] == "unattainable":
        sys.exit(f"a verdict on {plot} is wrong")
    return usage.ru_utime + usage.ru_stime, [name for name, it in verdicts.items() if it == "unknown"]


def main() -> None:
    petriplot, *plots = sys.argv[1:]
    print(f"{'plot':24} check s  CP-SAT s   ratio  unknown")
    for plot in plots:
        (ours, unknown), theirs = check(petriplot, plot), solve(plot)
        print(f"{os.path.basename(plot):24} {ours:7.2f}  {theirs:8.3f}  {ours / theirs:6.1f}  {' '.join(unknown)}", flush=True)


if __name__ == "__main__":
    main()
