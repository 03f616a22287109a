"""exports.py PETRIPLOT PLOT...: holds both exports of each plot to the answers in the JSON file beside it.

An export must reach every attainable ending and every broken `never`. If it says that it leaves
out nothing but the odds, it must reach no other.

No such case has turns, instant actions, `require` or `stop`. So random plots with those are held to
what `check` proves of them; PETRIPLOT_CASES=5 tries five times as many. So are plots at SPIN's
limits, which are asked by the recipe that the export prints, and nets that pm4py plays.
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
from importlib import import_module
from pathlib import Path

PETRIPLOT = sys.argv[1]

Marking = Counter[str]


def run(folder: Path, *command: str | Path) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{command} failed:\n{result.stdout}{result.stderr}")
    return result


def export(plot: Path, file: Path, *options: str) -> bool:
    """Whether it claims to be exact."""
    return run(file.parent, PETRIPLOT, "export", plot, "-o", file, *options).stderr.count("left out:") == 1


def by_spin(model: Path) -> list[bool]:
    run(model.parent, "spin", "-a", model.name)
    run(model.parent, "cc", "-w", "-DSAFETY", "-o", "pan", "pan.c")
    reached = []
    for claim in re.findall(r"^ltl ((?:ending|never)_\w+)", model.read_text(), re.MULTILINE):
        report = run(model.parent, "./pan", "-w16", "-m100000", "-N", claim).stdout
        is_reached = re.search(rf"assertion violated.*\((at|maybe)_{claim}\)", report) is not None
        if not is_reached and ("errors: 0" not in report or "too small" in report or "not completed" in report):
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


def met(net: Path, reachable: list[Marking]) -> list[bool]:
    properties = ET.parse(net.with_suffix(".properties.xml"))
    formulas = properties.iterfind("{*}property/{*}formula/{*}exists-path/{*}finally/*")
    return [any(value(formula, marking) for marking in reachable) for formula in formulas]


def by_search(net: Path) -> list[bool]:
    return met(net, list(markings(ET.parse(net).getroot())))


def by_pm4py(file: Path) -> list[bool]:
    net, start, _ = import_module("pm4py.objects.petri_net.importer.importer").apply(str(file))
    game = import_module("pm4py.objects.petri_net.inhibitor_reset.semantics")
    found, seen = [start], {frozenset(start.items())}
    for marking in found:
        for transition in game.enabled_transitions(net, marking):
            after = game.execute(transition, net, marking)
            if frozenset(after.items()) not in seen:
                seen.add(frozenset(after.items()))
                found.append(after)
        if len(found) > 100_000:
            sys.exit("in pm4py the net has too many markings")
    return met(file, [Counter({place.name: count for place, count in it.items()}) for it in found])


def by_recipe(plot: str, claim: str, memory: int = 4096) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "story.xml").write_text(f'<plot version="1">{plot}</plot>')
        export(folder / "story.xml", folder / "story.pml")
        recipe = next(it for it in (folder / "story.pml").read_text().split("\n\n") if it.startswith("spin "))
        recipe = re.sub(r"CLAIM=\w+", f"CLAIM={claim}", recipe).replace("MEMLIM=4096", f"MEMLIM={memory}")
        return run(folder, "sh", "-c", recipe).stdout.splitlines()[-1]


def at_limits() -> Iterator[tuple[str, str, str]]:
    """What is tried, what the recipe should say, and what it does."""

    def counter(top: int) -> str:
        return f'<variable name="x" max="{top}"/><action name="up"><set variable="x" to="x + 1"/></action>'

    def ending(name: str, test: str) -> str:
        return f'<ending name="{name}"><if test="{test}"/></ending>'

    deep = counter(400_000) + ending("e", "x == 400000")
    yield "depth", "reached", by_recipe(deep, "ending_e")
    yield "memory", "unknown: the search was cut short", by_recipe(deep, "ending_e", memory=150)
    many = counter(300) + "".join(ending(f"e{n}", f"x == {300 - n}") for n in range(300))
    yield "the last of 300 endings", "reached", by_recipe(many, "ending_e299")
    yield "the one before it", "not reached", by_recipe(many, "ending_e298")
    wide = "".join(f'<variable name="v{n}" max="99999"/>' for n in range(300))
    sets = "".join(f'<set variable="v{n + 1}" to="v{n} + 1"/>' for n in range(299))
    wide += f'<action name="all" times="1">{sets}</action>' + ending("e", "v299 == 299") + ending("f", "v299 == 1")
    yield "300 wide variables in one action", "reached", by_recipe(wide, "ending_e")
    yield "a value that they never have", "not reached", by_recipe(wide, "ending_f")
    timed = '<ending name="e"><time reached="5"/></ending>'
    yield "time", "unknown: reached, but", by_recipe(timed, "ending_e")
    flood = '<container name="c"/><action name="a"><put into="c" count="2000000000"/></action>'
    flood += '<action name="b"><take from="c"/></action><ending name="e"><lacks in="c"/><fired action="a"/></ending>'
    yield "a count past 32 bits", "unknown: the search was cut short", by_recipe(flood, "ending_e")


# Each token of `a` pays for two of `b` and of `c`, so no bound shows, and the tests need inhibitor arcs.
FEW_TOKENS = """<plot version="1" firing="one">
<container name="a"><token count="3"/></container><container name="b"/><container name="c"/>
<action name="split"><take from="a"/><put into="b" count="2"/><put into="c" count="2"/></action>
<action name="drop"><lacks in="b" count="5"/><lacks in="c" count="4"/><take from="b" count="2"/></action>
<action name="none" times="1"><lacks in="c"/><has in="b"/></action>
<never name="dropped"><fired action="drop"/></never><never name="twice"><fired action="drop" times="2"/></never>
<never name="none"><fired action="none"/></never></plot>"""

# Which token an instant action takes before the first step is luck.
CAST = """<plot version="1"><colour name="role" states="butler maid"/><container name="culprit" colour="role"/>
<container name="suspects" colour="role"><token state="butler"/><token state="maid"/></container>
<action name="cast" instant="true" times="1"><move from="suspects" to="culprit"/></action>
<ending name="butler"><has in="culprit" state="butler"/></ending><ending name="maid"><has in="culprit" state="maid"/></ending>
<never name="nobody"><lacks in="culprit"/></never></plot>"""


# SPIN's own / and % round towards zero, which would make other values of `n`.
ARITHMETIC = f"""<plot version="1" firing="one"><variable name="n" min="-7" max="7" initial="-7"/>
<variable name="d" min="-3" max="-2" initial="-3"/>
<action name="halve" times="1"><set variable="n" to="n / 2"/></action>
<action name="wrap" times="1"><if test="n % 3 == 2"/><set variable="n" to="max(abs(n) % d, n / d - 4)"/></action>
<action name="flip" times="1"><set variable="n" to="min(-n, 5) / d"/><set variable="d" to="-2"/></action>
{"".join(f'<never name="n{n + 7}"><if test="n == {n}"/></never>' for n in range(-7, 8))}</plot>"""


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
        for target, options, search in (
            ("spin.pml", [], by_spin),
            ("plain.pnml", [], by_search),
            ("pm4py.pnml", ["--inhibitor-arcs"], by_pm4py),
        ):
            file = Path(folder, target)
            is_exact = export(plot, file, *options)
            for (name, expected), reached in zip(goals, search(file), strict=True):
                if expected != reached and (expected or is_exact):
                    print(f"{plot} as {file.name}: `{name}` is {'lost' if expected else 'gained'}")
                    tally["wrong"] += 1
                else:
                    tally["reached" if expected else "reached by what is left out" if reached else "not reached"] += 1
    return tally


with ThreadPoolExecutor(2) as pool, tempfile.TemporaryDirectory() as scratch:
    plots = [Path(name).resolve() for name in sys.argv[2:]]
    for seed in range(12 * int(os.environ.get("PETRIPLOT_CASES", "1"))):
        plots.append(Path(scratch, f"scripted-{seed}.xml"))
        plots[-1].write_text(scripted_plot(seed))
    for name, text in ("few-tokens", FEW_TOKENS), ("cast", CAST), ("arithmetic", ARITHMETIC):
        plots.append(Path(scratch, f"{name}.xml"))
        plots[-1].write_text(text)
    total = sum(pool.map(compare, plots), Counter[str]())
for what, wanted, said in at_limits():
    if not said.startswith(wanted):
        print(f"{what}: the recipe says `{said}`, not `{wanted}`")
        total["wrong"] += 1
print(", ".join(f"{count} {what}" for what, count in total.items()))
sys.exit(total["wrong"] > 0 or total["reached"] == 0)
