"""exports.py PETRIPLOT PLOT...: holds both exports of each plot to the answers in the JSON file beside it.

An export must reach every attainable ending and every broken `never`. If it says that it leaves
out nothing but the odds, it must reach no other.
"""

import json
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


def compare(plot: Path) -> Counter[str]:
    answers, root = json.loads(plot.with_suffix(".json").read_text()), ET.parse(plot).getroot()
    goals = [(it.attrib["name"], answers["endings"][it.attrib["name"]]["attainable"]) for it in root.findall("ending")]
    goals += [(it.attrib["name"], it.attrib["name"] in answers["broken_nevers"]) for it in root.findall("never")]
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for file, search in (Path(folder, "plot.pml"), by_spin), (Path(folder, "plot.pnml"), by_search):
            is_exact = export(plot, file)
            for (name, expected), reached in zip(goals, search(file), strict=True):
                if expected != reached and (expected or is_exact):
                    print(f"{plot} as {file.suffix}: `{name}` is {'lost' if expected else 'gained'}")
                    tally["wrong"] += 1
                else:
                    tally["reached" if expected else "reached for want of time" if reached else "not reached"] += 1
    return tally


with ThreadPoolExecutor(2) as pool:
    total = sum(pool.map(compare, (Path(name).resolve() for name in sys.argv[2:])), Counter[str]())
print(", ".join(f"{count} {what}" for what, count in total.items()))
sys.exit(total["wrong"] > 0 or total["reached"] == 0)
