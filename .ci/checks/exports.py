"""exports.py PETRIPLOT PLOT...: holds both exports of each plot to the answers in the JSON file beside it.

An export must reach every attainable ending and every broken `never`. If it says that it leaves
out nothing but the odds, it must reach no other.

No such case has turns, instant actions, `require` or `stop`. So random plots with those are held to
what `check` proves of them; PETRIPLOT_CASES=5 tries five times as many.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ET
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PETRIPLOT = sys.argv[1]

Marking = Counter[str]


def run(folder: Path, *command: str | Path) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{command} failed:\n{result.stdout}{result.stderr}")
    return result


def export(plot: Path, file: Path) -> bool:
    """Whether it claims to be exact."""
    return run(file.parent, PETRIPLOT, "export", plot, "-o", file).stderr.count("left out:") == 1


def by_spin(model: Path) -> list[bool]:
    run(model.parent, "spin", "-a", model.name)
    run(model.parent, "cc", "-w", "-DSAFETY", "-o", "pan", "pan.c")
    reached = []
    for claim in re.findall(r"^ltl (\w+)", model.read_text(), re.MULTILINE):
        report = run(model.parent, "./pan", "-w16", "-m100000", "-N", claim).stdout
        is_reached = f"assertion violated  !( !( !(at_{claim})))" in report
        if not is_reached and ("errors: 0" not in report or "too small" in report):
            sys.exit(f"SPIN did not decide {claim}:\n{report}")
        reached.append(is_reached)
    return reached


def markings(net: ET.Element) -> Iterator[Marking]:
    places = net.iterfind(".//{*}place")
    start = Counter({it.attrib["id"]: int(it.findtext("{*}initialMarking/{*}text", "0")) for it in places})
    takes: dict[str, Marking] = {it.attrib["id"]: Counter() for it in net.iterfind(".//{*}transition")}
    puts: dict[str, Marking] = defaultdict(Counter)
    for arc in net.iterfind(".//{*}arc"):
        source, target = arc.attrib["source"], arc.attrib["target"]
        side, place = (takes[target], source) if source in start else (puts[source], target)
        side[place] += int(arc.findtext("{*}inscription/{*}text", "1"))
    found, seen = [+start], {frozenset((+start).items())}
    for marking in found:
        yield marking
        for transition, taken in takes.items():
            if all(marking[place] >= count for place, count in taken.items()):
                after = marking - taken + puts[transition]
                if frozenset(after.items()) not in seen:
                    seen.add(frozenset(after.items()))
                    found.append(after)
        if len(found) > 100_000:
            sys.exit("the net has too many markings")


def value(formula: ET.Element, marking: Marking) -> int:
    parts = [value(part, marking) for part in formula]
    match formula.tag.split("}")[1]:
        case "conjunction":
            return all(parts)
        case "disjunction":
            return any(parts)
        case "integer-le":
            return parts[0] <= parts[1]
        case "integer-constant":
            return int(formula.text or "")
        case "tokens-count":
            return sum(parts)
        case "place":
            return marking[formula.text or ""]
        case other:
            sys.exit(f"<{other}> is no part of a reachability property")


def by_search(net: Path) -> list[bool]:
    reachable = list(markings(ET.parse(net).getroot()))
    properties = ET.parse(net.with_suffix(".properties.xml"))
    formulas = properties.iterfind("{*}property/{*}formula/{*}exists-path/{*}finally/*")
    return [any(value(formula, marking) for marking in reachable) for formula in formulas]


def scripted_plot(seed: int) -> str:
    """Its `never`s ask for each value of each variable, so that a wrong step shows."""
    luck, variables = random.Random(seed), "xyz"

    def test() -> str:
        return f'test="{luck.choice(variables)} {luck.choice(["==", "!=", "lt", "ge"])} {luck.randint(1, 2)}"'

    def body(depth: int) -> str:
        def part() -> str:
            kind, variable = luck.randrange(8 if depth else 5), luck.choice(variables)
            if kind < 4:
                return f'<set variable="{variable}" to="{luck.choice(variables)} + {luck.choice([-1, 1, 1, 2])}"/>'
            if kind == 4:
                return f"<require {test()}/>"
            return f"<when {test()}>{body(depth - 1)}{'<stop/>' * (kind > 5)}<else>{body(0)}</else></when>"

        return "".join(part() for _ in range(luck.randint(1, 3)))

    def action(name: str, attributes: str, cue: str) -> str:
        source, target = luck.sample("pq", 2)
        tokens = luck.choice(["", "", f'<move from="{source}" to="{target}"/>', f'<lacks in="{source}"/>'])
        return f'<action name="{name}" {attributes}>{cue}{tokens}{body(1)}</action>'

    values = [f"{name} == {value}" for name in variables for value in (1, 2, 3)] + ["x == y and z gt x"]
    parts = [
        *(f'<variable name="{name}" max="3"/>' for name in variables),
        '<will name="a"/><will name="b"/><container name="p"><token/></container><container name="q"/>',
        *(action(f"act-{n}", 'times="2"', f'<will name="{will}"/>') for n, will in enumerate("aab")),
        *(action(f"react-{n}", 'times="2" instant="true"', f"<if {test()}/>") for n in range(2)),
        '<ending name="top"><if test="x + y + z ge 7"/></ending>',
        *(f'<never name="n{n}"><if test="{value}"/></never>' for n, value in enumerate(values)),
    ]
    return f'<plot version="1" turns="{str(seed % 3 > 0).lower()}">{"".join(parts)}</plot>'


def answers(plot: Path) -> list[tuple[str, bool]]:
    """Whether each ending is attainable, and then whether each `never` is broken."""
    root = ET.parse(plot).getroot()
    endings, nevers = ([it.attrib["name"] for it in root.findall(tag)] for tag in ("ending", "never"))
    if plot.with_suffix(".json").exists():
        known = json.loads(plot.with_suffix(".json").read_text())
        attainable = [known["endings"][it]["attainable"] for it in endings]
        broken = [it in known["broken_nevers"] for it in nevers]
    else:
        proved = json.loads(subprocess.run([PETRIPLOT, "check", plot, "--json"], capture_output=True, check=False).stdout)
        attainable = [proved["endings"][it]["verdict"] == "attainable" for it in endings]
        broken = [proved["nevers"][it]["verdict"] == "broken" for it in nevers]
    return list(zip(endings + nevers, attainable + broken, strict=True))


def compare(plot: Path) -> Counter[str]:
    goals = answers(plot)
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for file, search in (Path(folder, "plot.pml"), by_spin), (Path(folder, "plot.pnml"), by_search):
            is_exact = export(plot, file)
            for (name, expected), reached in zip(goals, search(file), strict=True):
                if expected != reached and (expected or is_exact):
                    print(f"{plot} as {file.suffix}: `{name}` is {'lost' if expected else 'gained'}")
                    tally["wrong"] += 1
                else:
                    tally["reached" if expected else "reached by what is left out" if reached else "not reached"] += 1
    return tally


with ThreadPoolExecutor(2) as pool, tempfile.TemporaryDirectory() as scratch:
    plots = [Path(name).resolve() for name in sys.argv[2:]]
    for seed in range(12 * int(os.environ.get("PETRIPLOT_CASES", "1"))):
        plots.append(Path(scratch, f"scripted-{seed}.xml"))
        plots[-1].write_text(scripted_plot(seed))
    total = sum(pool.map(compare, plots), Counter[str]())
print(", ".join(f"{count} {what}" for what, count in total.items()))
sys.exit(total["wrong"] > 0 or total["reached"] == 0)
