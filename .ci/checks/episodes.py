"""Holds the odds of the player `friend` to the known answers.

Usage: episodes.py ODDS_REPORT ANSWERS
"""

import json
import sys
from pathlib import Path

found, right = (json.loads(Path(path).read_text())["endings"] for path in sys.argv[1:])
assert found.keys() == right.keys()
for name, known in right.items():
    expected = {"probability": known["odds"]["friend"], "best": known["best"], "worst": known["worst"]}
    for field, value in expected.items():
        assert abs(found[name][field] - value) < 1e-9, (name, field, found[name][field], value)
