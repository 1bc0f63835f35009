"""The values of randomised learners: python benchmarks/randomized.py

Prints the seconds to solve each game, and to list and check both strategies; then what each technique is worth, as the
ratio of the times without and with it. The exit status is 1 if two values differ.
"""

import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from dimsolve import expected_mistakes, minimax_regret, verify
from dimsolve.classes.io.sources import resolve
from dimsolve.quantities.randomized import arrays, sequences, subtables
from dimsolve.support.fractions import in_brief

LIMIT = 60
# The class, the model, the horizon, whether it is regret, and whether to prove it.
GAMES = [
    ("thresholds(300)", "Ldim", None, False, True),
    ("total_orders(7)", "Ldim", None, False, True),
    ("intervals(16)", "Ldim", None, False, True),
    ("intervals(24)", "Ldim", None, False, True),
    ("constants(2)", "Ldim", 500, True, True),
    ("constants(8)", "Ldim", 20, True, False),
    ("h3", "LDset", 100, True, True),
    ("h3", "LDset", 500, True, False),
    ("h3", "LDunknown", 8, True, True),
    ("h3", "LDunknown", 10, True, True),
    ("h3", "LDknown", 4, True, True),
    ("h3", "LDknown", 5, True, True),
]
NO_SYMMETRY = arrays.Arrays, "symmetries", lambda self, timer: []
TECHNIQUES = [
    ("equal sub-tables", ("intervals(16)", "Ldim", None, False), (subtables, "_MOST_ENTRIES", 0)),
    ("symmetry", ("constants(5)", "Ldim", 30, True), NO_SYMMETRY),
    ("symmetry", ("h3", "LDunknown", 8, True), NO_SYMMETRY),
    ("symmetry", ("h3", "LDknown", 4, True), NO_SYMMETRY),
    ("rows as needed", ("h3", "LDknown", 4, True), (sequences, "_FEWEST_ROWS", 10**9)),
]


def timed(function, *arguments, **options):
    start = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - start


def solve(source, model, horizon, regret):
    return timed(
        minimax_regret if regret else expected_mistakes, resolve(source), model, horizon=horizon, time_limit=LIMIT
    )


def main():
    agree = solve("h3", "LDunknown", 5, True)[0].exact  # and loads the libraries
    with tempfile.TemporaryDirectory() as folder:
        for *game, proves in GAMES:
            result, seconds = solve(*game)
            line = f"{game[0]:18}{result.game:36}{in_brief(result.lower):24}{seconds:7.2f} s"
            if proves:
                path = Path(folder, "proof.json")
                certificate, listing = timed(result.certificate, upper=True)
                certificate.save(path)
                verdict, checking = timed(verify, path)
                line += f"{listing:7.1f} s{path.stat().st_size / 1e6:7.2f} MB{checking:7.1f} s"
                agree &= verdict.lower == verdict.upper == result.value
            print(line, "" if result.exact else "(stopped)", flush=True)
    for name, game, switch in TECHNIQUES:
        result, seconds = solve(*game)
        with patch.object(*switch):
            other, without = solve(*game)
        agree &= other.lower <= result.value <= other.upper
        at_least = "" if other.exact else ">"
        print(f"{name:18}{game[0]:16}{result.game:36}{at_least}{without / seconds:.1f}", flush=True)
    return int(not agree)


if __name__ == "__main__":
    sys.exit(main())
