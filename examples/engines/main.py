"""Makes the calls on standard input through JSON lines: main.py PETRIPLOT PLOT SEED."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any


class StoryError(Exception):
    """Its argument is the `error` of a response."""


class Story:
    """A `petriplot serve` of our own. It ends when its input is closed."""

    def __init__(self, plot: str, seed: str = "0") -> None:
        command = [sys.argv[1], "serve", plot, "--seed", seed]
        pipe = subprocess.PIPE
        self.server = subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8")

    def __call__(self, call: str, **fields: object) -> Any:
        assert self.server.stdin and self.server.stdout
        print(json.dumps({"call": call, **fields}), file=self.server.stdin, flush=True)
        response = json.loads(self.server.stdout.readline())
        if not response["ok"]:
            raise StoryError(response["error"])
        return response["result"]


def pairs(words: list[str]) -> dict[str, str]:
    return dict(zip(words[::2], words[1::2], strict=True))


def flat(arguments: dict[str, str]) -> list[str]:
    return [word for pair in arguments.items() for word in pair]


def ms(seconds: float | None) -> int:
    return -1 if seconds is None else round(seconds * 1000)


def call(story: Story, words: list[str]) -> Story:
    """Returns the story that goes on."""
    match words:
        case ["advance", seconds]:
            story("advance", seconds=float(seconds))
        case ["want" | "withdraw" as verb, will]:
            story(verb, will=will)
        case ["post", event, *rest]:
            story("post", event=event, arguments=pairs(rest))
        case ["fact", fact, holds, *rest]:
            story("set_fact", fact=fact, arguments=pairs(rest), holds=holds == "true")
        case ["set", name, value]:
            story("set_variable", name=name, value=int(value))
        case ["answer", action]:
            story("answer", action=action)
        case ["direct", file]:
            story("direct", policy=Path(file).read_text(encoding="utf-8"))
        case ["effects"]:
            for it in story("effects"):
                text = "".join(it.get(key, "") for key in ("action", "text", "name", "ending"))
                arguments = {"why": it["why"]} if "why" in it else it.get("arguments", {})
                details = [it["id"]] if "id" in it else it.get("actions") or flat(arguments)
                print(it["step"], it["time"], it["kind"], f"[{text}]", *details)
        case ["status"]:
            it = story("status")
            elapsed, wake, notice = (ms(it[key]) for key in ("elapsed", "next_wake", "next_notice"))
            print(f"step {it['step']} elapsed {elapsed} wake {wake} notice {notice}")
            print("question", *it["question"] or [])
            print("ending", *filter(None, [it["ending"]]))
        case ["variable", name]:
            print(story("variable", name=name))
        case ["tokens", container]:
            for it in story("tokens", container=container):
                look = (it[key] or "-" for key in ("token", "colour", "state"))
                print(it["count"], *look, "age", ms(it["age"]), *flat(it["fields"]))
        case ["wills"]:
            print("wills", *story("available_wills"))
        case ["why", subject, name]:
            print("why", *story("why_not", **{subject: name}))
        case ["legal"]:
            print("legal", *story("legal"))
        case ["is-legal", event]:
            number = story("event_id", event=event)
            print(number, *(json.dumps(story("is_legal", event=it)) for it in (event, number)))
        case ["try", event]:
            story("try_event", event=event)
        case ["notices"]:
            for kind, events in story("notices").items():
                print(kind, *events)
        case ["save"]:
            save = story("save")
            print(save)
            story("restore", save=save)
        case ["restore", save]:
            story("restore", save=save)
        case ["patch", file]:
            patched = Story(file)
            print("misfits", *patched("salvage", save=story("save")))
            for it in patched("adjustments"):
                flags = f"lost {it['lost']:d} misfit {it['misfit']:d}"
                print("adjusted", it["kind"], it["name"], flags)
            print("seed", patched("status")["seed"])
            story.server.communicate()
            return patched
        case ["reload", _]:
            print("misfits", *story("reload"))
        case ["trace"]:
            print(story("trace"), end="")
        case _:
            screen_call(story, words)
    return story


def screen_call(story: Story, words: list[str]) -> None:
    """The calls for what a game shows."""
    match words:
        case ["offers"]:
            for it in story("offers"):
                times = f"age {ms(it['age'])} left {ms(it['time_left'])}"
                print(it["kind"], it["name"], f"[{it['text']}]", times)
        case ["choose", offer]:
            story("choose", choice=offer)
        case ["until", subject, name]:
            print(ms(story("time_until", **{subject: name})))
        case ["people"]:
            for it in story("who_is_where"):
                where = "{person} [{label}] {place} [{place_label}] {walking:d}".format(**it)
                doing = f"{it['doing'] or '-'} [{it['doing_label'] or '-'}]"
                print(where, doing, "left", ms(it["time_left"]))
        case ["changes"]:
            for it in story("changes"):
                print("{name} {was} {value} [{text}]".format(**it))
        case ["text", variable]:
            print(story("variable_text", name=variable))
        case ["parts"]:
            for it in story("parts"):
                shown = story("label", kind=it["kind"], name=it["name"])
                print(it["kind"], it["name"], f"[{it['label'] or '-'}] [{shown}]")
        case ["language", *files]:
            po = Path(files[0]).read_text(encoding="utf-8") if files else None
            story("set_language", po=po, file="".join(files))
            print("language", *filter(None, [story("status")["language"]]))
        case ["version"]:
            print(story("version"))
        case _:
            print("error: no such call")


def main() -> None:
    story = Story(sys.argv[2], sys.argv[3])
    for line in sys.stdin:
        print(">", line, end="")
        try:
            story = call(story, line.split())
        except StoryError as failure:
            error = failure.args[0]
            print(*["only", *error["legal"]] if "legal" in error else ["error:", error["message"]])
    story.server.communicate()


if __name__ == "__main__":
    main()
