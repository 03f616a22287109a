"""Solves the papers' own listings, and generated games with a known shortest win.

Usage: adventures.py PETRIPLOT SHARED_FOLDER SCRATCH_FOLDER
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

program, shared, scratch = map(Path, sys.argv[1:])


def output(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    assert done.returncode in (0, 3), done
    return done.stdout


def ask(*arguments: object) -> Any:
    return json.loads(output(program, *arguments, "--json"))


def shortest_win(game: Path) -> list[str]:
    win = ask("check", game, "--only", "ending:win")["endings"]["win"]
    assert win["shortest"], win
    return [will for beat in win["walkthrough"] for will in beat["wills"]]


def conditions(report: Any) -> dict[str, tuple[set[str], set[str]]]:
    return {name: (set(it["pre"]), set(it["post"])) for name, it in report["actions"].items()}


wizard = shared / "outside/pnfg/wizard.pnfg"
assert shortest_win(wizard) == ["lair", "attack", "village", "talk"]
report = ask("analyze", wizard)
village, lair = {"you in village"}, {"you in lair"}
assert conditions(report) == {
    "game.start": (set(), {"dragon.alive", "you in village", "dragon in lair"}),
    "village.talk": (village, village),
    "village.lair": (village, lair),
    "lair.attack": (lair, lair),
    "lair.village": (lair, village),
}, report
assert report["stalls"] == [] and report["pointlessness"] == {"verdict": "none"}, report

report = ask("analyze", shared / "outside/pnfg/candle.pnfg")
assert conditions(report)["take-candle"] == ({"candle in desk"}, {"candle in you", "candle.lit"}), report
assert [stall["commands"] for stall in report["stalls"]] == [["take candle", "take candle"]], report

assert len(shortest_win(Path("plots/lighthouse.pnfg"))) <= 28

game = scratch / "game.pnfg"
for arguments in [[seed] for seed in range(1, 21)] + [[1, 100, 200, 20]]:
    text = output(sys.executable, shared / "tools/adventure.py", *arguments)
    game.write_text(text)
    solution = text.partition("\n")[0]
    assert len(shortest_win(game)) == len(solution.split(",")), arguments
    decoys = set(re.findall(r"object (\w+)", text)) - set(re.findall(r"use (\w+)", solution))
    # What is useless takes no search, so the large game need not be searched to the end.
    report = ask("analyze", game, *(["--time-limit", "10s"] if len(arguments) > 1 else []))
    assert set(report["useless"]["objects"]) == decoys, arguments
    assert arguments != [1] or report["stalls"] == []
