#!/usr/bin/env python3
"""Times the loading of a story of many files, beside xmllint, which only parses them.

usage: benches/load.py [PETRIPLOT]
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ACTIONS = 20
SHARED = """<will name="help"{0}/><variable name="gold" max="9"{0}/>
<container name="magician"{0}><token/></container>"""


def episode(number: int) -> str:
    stages = "".join(f'<container name="stage-{n + 1}"/>\n' for n in range(ACTIONS))
    actions = "".join(
        f"""<action name="scene-{n}">
  <will name="help"/><move from="magician"/><if test="gold lt 9"/>
  <move from="stage-{n}" age="uniform(5m, $longest)" to="stage-{n + 1}"/>
  <set variable="gold" to="gold + 1"/><say>Scene {n} of episode {number}.</say>
</action>
"""
        for n in range(ACTIONS)
    )
    shared = SHARED.format(' shared="true"')
    return f"""<plot version="1"><parameter name="longest" default="10m"/>{shared}
<container name="stage-0"><token/></container>{stages}{actions}
<ending name="over"><has in="stage-{ACTIONS}"/></ending></plot>"""


def write_story(folder: Path, files: int) -> Path:
    """Each episode starts when the one before it has ended."""
    parts = [SHARED.format("")]
    for n in range(files):
        (folder / f"{n}.xml").write_text(episode(n))
        after = f'<ended episode="e{n - 1}"/>' if n else ""
        parts.append(f'<episode name="e{n}" file="{n}.xml"/>')
        parts.append(f'<action name="next-{n}" times="1">{after}<start episode="e{n}"/></action>')
    story = folder / "story.xml"
    story.write_text('<plot version="1">' + "\n".join(parts) + "</plot>")
    return story


def spent() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(command: list[str]) -> float:
    """Processor time, the best of five runs."""
    times = []
    for _ in range(5):
        start = spent()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append(spent() - start)
    return min(times)


def main() -> None:
    petriplot = sys.argv[1] if len(sys.argv) > 1 else "target/release/petriplot"
    print("files  actions  petriplot  xmllint  ratio")
    for files in (100, 1000):
        with tempfile.TemporaryDirectory() as name:
            story = write_story(Path(name), files)
            ours = seconds([petriplot, "run", str(story), "--seed=1", "--max-steps=1"])
            peer = seconds(["xmllint", "--noout", *map(str, Path(name).iterdir())])
        print(f"{files:5}  {files * ACTIONS:7}  {ours:7.3f} s  {peer:5.3f} s  {ours / peer:5.1f}")


if __name__ == "__main__":
    main()
