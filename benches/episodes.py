#!/usr/bin/env python3
"""Times `check` on sagas of more and more episodes, and makes sure of every verdict.

usage: benches/episodes.py [PETRIPLOT]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from saga import saga

SIZES = [(5, 1), (5, 10), (10, 10), (5, 20)]


def check(petriplot: str, plot: Path) -> tuple[dict[str, Any], float, float]:
    """The report, the CPU seconds and the peak memory in MiB."""
    with subprocess.Popen([petriplot, "check", plot, "--json"], stdout=subprocess.PIPE) as process:
        assert process.stdout
        report = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return report, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def is_right(report: dict[str, Any], dawn: bool) -> bool:
    entries = [*report["endings"].items(), *report["actions"].items()]
    others = {name: it["verdict"] for name, it in entries if it["verdict"] != "attainable"}
    flaws = dict.fromkeys(["too-early", "two-shrines"], "unattainable")
    return others == flaws and report["dead_end"]["verdict"] == ("none" if dawn else "found")


def main() -> None:
    petriplot = sys.argv[1] if len(sys.argv) > 1 else "target/release/petriplot"
    print("villages  episodes  actions  dead end    CPU s   MiB")
    for villages, each in SIZES:
        for dawn in (True, False):
            with tempfile.TemporaryDirectory() as folder:
                plot = Path(folder, "saga.xml")
                plot.write_text(saga(villages, each, dawn))
                report, seconds, memory = check(petriplot, plot)
            if not is_right(report, dawn):
                sys.exit(f"a verdict on {villages} villages of {each} is wrong or unknown")
            size = f"{villages:8}  {villages * each:8}  {len(report['actions']):7}"
            dead_end = report["dead_end"]["verdict"]
            print(f"{size}  {dead_end:8}  {seconds:7.1f}  {memory:4.0f}", flush=True)


if __name__ == "__main__":
    main()
