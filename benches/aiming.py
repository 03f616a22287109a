#!/usr/bin/env python3
"""How often a flawless player who aims at an ending gets there.

    benches/aiming.py PETRIPLOT RUNS PLOT ...

NAME.json beside each plot says which of its `endings` are attainable: each is true or false, or has
that under `attainable` and the best odds of any player under `best`.
"""

import json
import resource
import subprocess
import sys
from pathlib import Path


def cpu_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def share(petriplot: str, runs: int, plot: Path, ending: str) -> float:
    options = ["--ending", ending, "--skill", "0%", "--runs", str(runs), "--seed", "1", "--threads", "1", "--json"]
    output = subprocess.run([petriplot, "difficulty", plot, *options], stdout=subprocess.PIPE, check=True).stdout
    return float(json.loads(output)["endings"][ending][0]["reached"]["share"])


def main(petriplot: str, runs: int, plots: list[Path]) -> None:
    shares, gaps, above = [], [], 0
    for plot in plots:
        for ending, answer in json.loads(plot.with_suffix(".json").read_text())["endings"].items():
            known = answer if isinstance(answer, dict) else {"attainable": answer}
            if not known["attainable"]:
                continue
            before = cpu_time()
            shares.append(share(petriplot, runs, plot, ending))
            line = f"{plot.stem}, {ending}: {shares[-1]:.0%} in {cpu_time() - before:.1f} s"
            if (best := known.get("best")) is not None:
                gaps.append(best - shares[-1])
                above += -gaps[-1] > 4 * (max(best * (1 - best), 0) / runs) ** 0.5 + 1 / runs
                line += f", at best {best:.0%}"
            print(line, flush=True)
    print(f"{sum(it > 0.5 for it in shares)} of {len(shares)} endings are reached in most runs")
    if gaps:
        print(f"{sum(gaps) / len(gaps) * 100:.1f} points below the best on average; {above} above it beyond the noise")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(sys.argv[1], int(sys.argv[2]), [Path(it) for it in sys.argv[3:]])
