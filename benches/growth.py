#!/usr/bin/env python3
"""How time and memory grow with the input: each shape of plot at some size, and at ten times that.

    growth.py PETRIPLOT
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

Shape = Callable[[int], str]


def each(size: int, part: str) -> str:
    return "".join(part.format(n=n, m=n + 1) for n in range(size))


def plot(inside: str, options: str = "") -> str:
    return f'<plot version="1" {options}>{inside}</plot>'


def chain(size: int) -> str:
    first = '<container name="c0"><token/></container>'
    link = '<container name="c{m}"/><action name="a{n}"><move from="c{n}" to="c{m}" age="2"/></action>\n'
    return plot(first + each(size, link))


def wills(size: int) -> str:
    return plot(each(size, '<will name="w{n}"/><action name="a{n}" times="1"><will name="w{n}"/></action>\n'))


def variables(size: int) -> str:
    part = '<variable name="v{n}" max="9"/><action name="a{n}" times="1"><set variable="v{n}" to="1"/></action>\n'
    return plot(each(size, part))


def chances(size: int) -> str:
    part = '<container name="c{n}"><token/></container><action name="a{n}"><chance p="0.2"/><take from="c{n}"/></action>\n'
    return plot(each(size, part))


def named_tokens(size: int) -> str:
    tokens = each(size, '<token token="t{n}"/>\n')
    takes = each(size, '<action name="a{n}"><take from="c" token="t{n}"/></action>\n')
    return plot(f'<container name="c">{tokens}</container>{takes}')


def typos(size: int) -> str:
    return plot(each(size, '<container name="room{n}"/><ending name="e{n}"><has in="rom{n}"/></ending>\n'))


def points(size: int) -> str:
    moves = each(size, '<deny name="d{n}" point="p{n}"/><re-enable name="r{n}" denial="d{n}"/>\n')
    order = '<point name="p0"/>' + each(size, '<point name="p{m}" after="p{n}"/>\n')
    return plot(f"{order}<director>{moves}</director>", 'turns="true"')


def pnml(size: int) -> str:
    part = (
        '<place id="p{m}"/><transition id="t{n}"/><arc id="i{n}" source="p{n}" target="t{n}"/>'
        '<arc id="o{n}" source="t{n}" target="p{m}"/>\n'
    )
    return f'<pnml><net id="n"><page id="g"><place id="p0"/>{each(size, part)}</page></net></pnml>'


SHAPES: list[Shape] = [chain, wills, variables, chances, named_tokens, typos, points, pnml]
USUAL_SIZE = 1000


def measure(program: str, text: str) -> tuple[float, float]:
    """CPU seconds and peak MiB to load a file and play a few steps of it."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "input.xml")
        file.write_text(text, encoding="utf-8")
        command = [program, "run", str(file), "--seed=1", "--max-steps=10"]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 2):
        raise SystemExit(f"{command} ended with status {status}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    print(f"{'shape':14}{'seconds':>18}{'':7}{'MiB':>14}")
    for shape in SHAPES:
        (time, memory), (long, large) = (measure(sys.argv[1], shape(USUAL_SIZE * it)) for it in (1, 10))
        print(f"{shape.__name__:14}{time:9.3f}{long:9.3f}{long / time:6.1f}x{memory:7.0f}{large:7.0f}", flush=True)


if __name__ == "__main__":
    main()
