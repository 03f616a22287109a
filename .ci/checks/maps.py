"""Holds the guard to what Shelley's engine and jUCMNav did with their own maps.

Usage: maps.py PETRIPLOT UCM_FOLDER SCRATCH_FOLDER
"""

import csv
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

PETRIPLOT, UCM, SCRATCH = map(Path, sys.argv[1:])
SHELLEY, JUCMNAV = UCM / "shelley", UCM / "jucmnav"
SCRIPTS = f"--scripts={SHELLEY / 'event-scripts.xml'}"

# Every other map that jUCMNav saved must load.
REFUSED = {
    "Bellairs": "`AUT` (id 117512) is not supported: it marks an aspect",
    "WirelessIN-Integrated": "`_GRL_Service_Works` belongs to the goal model",
    "andjoin": "`FailurePoint78` (id 78) is not supported",
    "blockingStub": "`BlockingStub` (id 18) is not supported: it is blocking",
    "tcme-autolayout": "declares no variable `subTL`",
}


def run(*arguments: object, given: str = "") -> subprocess.CompletedProcess[str]:
    command = [str(PETRIPLOT), *map(str, arguments)]
    return subprocess.run(command, input=given, capture_output=True, text=True, check=False)


def expect(found: object, wanted: object, where: object) -> None:
    if found != wanted:
        sys.exit(f"{where}:\n  found  {found}\n  wanted {wanted}")


def serve(plot: list[object], requests: list[dict[str, object]]) -> Iterator[Any]:
    done = run("serve", *plot, given="".join(json.dumps(it) + "\n" for it in requests))
    expect(done.returncode, 0, done.stderr)
    for request, line in zip(requests, done.stdout.splitlines(), strict=True):
        response = json.loads(line)
        expect(response.get("error"), None, (plot, request))
        yield response["result"]


def rows(path: Path) -> list[list[str]]:
    return list(csv.reader(path.read_text().splitlines(), delimiter="\t"))[1:]


def replay(plot: list[object], trace: Path) -> int:
    """Compares the legal set, and what the notices add up to, after every call."""
    steps: list[tuple[dict[str, object], list[str]]] = []
    for play in map(json.loads, trace.read_text().splitlines()):
        steps.append(({"call": "start", "seed": 0}, play["initial"]))
        steps += [({"call": "try_event", "event": it["call"]}, it["legal"]) for it in play["steps"]]
    questions: list[dict[str, object]] = [{"call": "legal"}, {"call": "notices"}]
    results = serve(plot, [it for request, _ in steps for it in [request, *questions]])
    loaded: set[str] = set()
    for number, (request, wanted) in enumerate(steps):
        _, legal, notices = next(results), next(results), next(results)
        loaded = set() if request["call"] == "start" else loaded - set(notices["unload"])
        loaded |= set(notices["preload"])
        expect((sorted(legal), sorted(loaded)), (wanted, wanted), (plot, number, request))
    return sum(request["call"] != "start" for request, _ in steps)


def traces() -> str:
    calls = []
    for trace in sorted((SHELLEY / "traces").glob("*.jsonl")):
        jucm, written = SHELLEY / f"{trace.stem}.jucm", SCRATCH / f"{trace.stem}.xml"
        calls.append(replay([jucm, SCRIPTS], trace))
        expect(run("import", jucm, SCRIPTS, "-o", written).returncode, 0, jucm)
        replay([written], trace)
    expect(len(calls), len(rows(SHELLEY / "expected.tsv")), "traces")
    return f"{sum(calls)} calls on {len(calls)} maps, and on the plots written from them"


def verdicts() -> str:
    table = rows(SHELLEY / "expected.tsv")
    for name, shortest, stuck, never in table:
        report = json.loads(run("check", SHELLEY / f"{name}.jucm", SCRIPTS, "--json").stdout)
        finish = report["endings"]["finished"]
        wills = sum(len(step["wills"]) for step in finish["walkthrough"])
        expect((wills, finish["shortest"]), (int(shortest), True), name)
        expect(report["dead_end"]["verdict"], "none" if stuck == "0" else "found", name)
        unfired = [it for it, found in report["actions"].items() if found["verdict"] != "attainable"]
        expect(unfired, [never] if never else [], name)
        expect({report["actions"][it]["verdict"] for it in unfired} - {"unattainable"}, set(), name)
    return f"{len(table)} maps"


def loading() -> str:
    maps = sorted(JUCMNAV.glob("*.jucm"))
    for jucm in maps:
        done, reason = run("legal", jucm), REFUSED.get(jucm.stem)
        expect(done.returncode, 2 if reason else 0, done.stderr)
        expect((reason or "") in done.stderr, True, (reason, done.stderr))
    return f"{len(maps) - len(REFUSED)} load, {len(REFUSED)} are refused"


def phone_system() -> str:
    """Tries every order that the guard allows. Each must call the row's events, once each."""
    table = rows(JUCMNAV / "SimplePhoneSystem-Sol.expected.tsv")
    for _, scenario, export in table:
        events = [word for word in export.split() if word not in ("{", "||", "}")]
        plot = [JUCMNAV / "SimplePhoneSystem-Sol.jucm", "--scenario", scenario]
        left: list[list[str]] = [[]]
        complete = []
        while left:
            calls = left.pop()
            done = run("legal", *plot, *(f"--after={it}" for it in calls), "--json")
            legal = json.loads(done.stdout)["legal"]
            expect(set(legal) - (set(events) - set(calls)), set(), (scenario, calls))
            left += [[*calls, event] for event in legal]
            if not legal:
                expect(sorted(calls), sorted(events), scenario)
                complete.append(calls)
        expect(events in complete, True, (scenario, complete))
    return f"{len(table)} scenarios"


VARIABLES = [
    ('type="boolean"', dict.fromkeys(["jason", "kealey", "daigle", "jasonKealey"], "true")),
    ('type="boolean"', dict.fromkeys(["w", "x", "y", "z", "initial"], "false")),
    ('type="integer"', {"iJason": "2", "iKealey": "-3", "i": "3", "j": "4", "k": "0"}),
    ('type="enumeration" enumerationType="app"', {"appState": "INITIAL"}),
    ('type="enumeration" enumerationType="admission"', {"admissionState": "INITIAL"}),
]


def probe(statements: list[str], condition: str) -> str:
    """A map whose last event is legal if the condition holds after the statements."""
    values = [(name, sort, value) for sort, group in VARIABLES for name, value in group.items()]
    texts = [*statements, ""]
    nodes = ['"StartPoint"', *(f'"RespRef" respDef="e{n}"' for n in range(len(texts))), '"EndPoint"']
    nodes.insert(-2, '"WaitingPlace"')
    gate = {len(nodes) - 3: f"<condition expression={quoteattr(condition)}/>"}
    return "\n".join(
        [
            '<urn:URNspec><ucmspec><scenarioGroups><scenarios id="s" name="s">',
            *(f'<initializations variable="{name}" value="{value}"/>' for name, _, value in values),
            "</scenarios></scenarioGroups>",
            *(f'<variables id="{name}" name="{name}" {sort}/>' for name, sort, _ in values),
            '<enumerationTypes id="app" name="A" values="INITIAL,WORKING,DONE"/>',
            '<enumerationTypes id="admission" name="B" values="INITIAL,REVIEWING,INVITED,DENIED"/>',
            "</ucmspec><urndef>",
            *(
                f'<responsibilities id="e{n}" name="e{n}" expression={quoteattr(text)}/>'
                for n, text in enumerate(texts)
            ),
            '<specDiagrams xsi:type="UCMmap" id="m" name="m">',
            *(f'<nodes id="n{n}" xsi:type={node}/>' for n, node in enumerate(nodes)),
            *(
                f'<connections source="n{n}" target="n{n + 1}">{gate.get(n, "")}</connections>'
                for n in range(len(nodes) - 1)
            ),
            "</specDiagrams></urndef></urn:URNspec>",
        ]
    )


def expressions() -> str:
    lines, jucm = (JUCMNAV / "expression-cases.jsonl").read_text().splitlines(), SCRATCH / "e.jucm"
    for case in map(json.loads, lines):
        statements: list[str] = []
        for step in case["steps"]:
            tried = statements + ([step["statements"]] if "statements" in step else [])
            equation = f"{step['variable']} == {step['equals']}" if "variable" in step else "true"
            jucm.write_text(probe(tried, step.get("condition", equation)))
            done = run("legal", jucm, *(f"--after=e{n}" for n in range(len(tried))), "--json")
            wanted = step.get("expect", "true")
            expect(done.returncode, 2 if wanted.endswith("error") else 0, (step, done.stderr))
            if done.returncode == 0:
                expect(bool(json.loads(done.stdout)["legal"]), wanted != "false", step)
                statements = tried
    return f"{len(lines)} cases"


for part in (traces, verdicts, loading, phone_system, expressions):
    print(f"{part.__name__}: {part()}", flush=True)
