#!/usr/bin/env python3
"""Times the language server from a key to its errors, beside xmllint, which only parses the XML form.

The keys misspell a name and mend it in turn. They come slowly enough for the background work to
start, so each has to cancel that. Beside the time by the clock stands that of the thread which
answers, as Linux tells it, which other programs disturb less.

usage: benches/editor.py [PETRIPLOT [SERVER.js]]    SERVER.js is the extension's dist/server.js
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from load import seconds, write_story

KEYS = 20
PAUSE = 0.5
ROOMS = 2000


class Client:
    def __init__(self, command: list[str], folder: Path) -> None:
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.send("initialize", {"rootUri": folder.as_uri(), "capabilities": {}}, id=1)

    def send(self, method: str, params: object, **more: int) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> Any:
        assert self.server.stdout
        length = int(self.server.stdout.readline().split(b":")[1])
        self.server.stdout.readline()
        return json.loads(self.server.stdout.read(length))

    def clocks(self) -> tuple[float, float]:
        pid = self.server.pid
        return time.perf_counter(), int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e9

    def await_errors(self, uri: str, wanted: bool) -> None:
        while True:
            params = self.receive().get("params") or {}
            if params.get("uri") == uri and any(it["severity"] == 1 for it in params["diagnostics"]) == wanted:
                return


def latencies(command: list[str], file: Path, name: str) -> list[tuple[float, float]]:
    """The last `name` in the file gains and loses a letter."""
    client, text, times = Client(command, file.parent), file.read_text(), []
    document = {"uri": file.as_uri(), "languageId": "petriplot", "version": 0}
    client.send("textDocument/didOpen", {"textDocument": {**document, "text": text}})
    client.await_errors(file.as_uri(), False)
    for key in range(KEYS):
        time.sleep(PAUSE)
        is_wrong = key % 2 == 0
        change = {"text": (name + "x").join(text.rsplit(name, 1)) if is_wrong else text}
        started = client.clocks()
        client.send("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
        client.await_errors(file.as_uri(), is_wrong)
        ended = client.clocks()
        times.append((ended[0] - started[0], ended[1] - started[1]))
    client.server.terminate()
    client.server.wait()
    return times


def write_rooms(file: Path) -> None:
    """Every action can move a token in any of as many states, so the net has their square in arcs."""
    walks = (f'<will name="go{n}"/><action name="walk{n}"><will name="go{n}"/>'
             f'<move from="walker" becomes="r{n}"/></action>\n' for n in range(ROOMS))
    states = " ".join(f"r{n}" for n in range(ROOMS))
    file.write_text(f"""<plot version="2"><colour name="room" states="{states}"/>
<container name="walker"><token state="r0"/></container>{"".join(walks)}</plot>""")


def main() -> None:
    petriplot = sys.argv[1] if len(sys.argv) > 1 else "target/release/petriplot"
    servers = {"program": [petriplot, "lsp"]}
    if len(sys.argv) > 2:
        servers["extension"] = ["node", sys.argv[2]]
    with tempfile.TemporaryDirectory() as name:
        town, many, one, rooms = (Path(name, it) for it in ("town", "many", "one", "rooms"))
        for folder in (town, many, one, rooms):
            folder.mkdir()
        story = write_story(many, 100)
        write_rooms(rooms / "a.xml")
        for arguments in (
            ["fmt", "plots/saltby.plot", "-o", town / "a.xml"],
            ["flatten", story, "-o", one / "a.xml"],
            *(["fmt", it / "a.xml", "-o", it / "a.plot"] for it in (town, one, rooms)),
        ):
            subprocess.run([petriplot, *map(str, arguments)], check=True, capture_output=True)
        print("story                          server      median    worst  CPU: median    worst  xmllint  ratio")
        for title, file, word in (
            ("the town", town / "a.plot", "inspect"),
            ("2,000 actions in 100 files", many / "50.xml", "stage-20"),
            ("2,000 actions in one file", one / "a.plot", "stage-20"),
            ("2,000 actions on 2,000 states", rooms / "a.plot", "walker"),
        ):
            peer = seconds(["xmllint", "--noout", *map(str, file.parent.glob("*.xml"))])
            for server, command in servers.items():
                waits, work = zip(*latencies(command, file, word))
                median = statistics.median(work)
                figures = (statistics.median(waits), max(waits), median, max(work), peer)
                shown = "{} {} {:>13} {} {}".format(*(f"{it * 1000:5.0f} ms" for it in figures))
                print(f"{title:29}  {server:9} {shown}  {median / peer:5.1f}", flush=True)


if __name__ == "__main__":
    main()
