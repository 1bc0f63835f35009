"""The models beyond the two papers: python benchmarks/models.py

Prints the time to solve each class and, where a user's `Model` can restate the game, how many times as long that takes.
The exit status is 1 if the two values differ.
"""

import sys
from itertools import combinations
from statistics import median

from dimsolve import Model, solve_dimension
from dimsolve.classes.io.sources import resolve


class Bandit(Model):
    def outcomes(self, truth, p):
        return [(p in truth, p not in truth)]


class Pairs(Model):
    def predictions(self, labels):
        return map(frozenset, combinations(labels, 2))

    def outcomes(self, truth, p):
        return [(truth, not p & truth)]


class TwoLies(Model):
    lies = 2

    def truths(self, cell, labels):
        return [(frozenset({y}), y not in cell) for y in labels]


class AppleTasting(Model):
    def outcomes(self, truth, p):
        return [(truth if p == 1 else None, p not in truth)]


CASES = [
    ("random_multiclass(200,8,4)", "BLdim", {}, Bandit()),
    ("random_multiclass(1000,10,3)", "BLdim", {}, Bandit()),
    ("random_multiclass(50000,20,5)", "ListLdim", {"list_size": 2}, Pairs()),
    ("intervals(40)", "Ldim", {"lies": 2}, TwoLies()),
    ("thresholds(1000)", "Ldim", {"lies": 2}, TwoLies()),
    ("constants(8)", "BLdim", {"lies": 1}, None),
    ("random_binary(300,12)", AppleTasting(), {}, None),
]


def timed(H, model, **options):
    runs = [solve_dimension(H, model, time_limit=30, **options)]
    runs += [solve_dimension(H, model, **options) for _ in range(2 * runs[0].exact)]
    return runs[0], median(run.stats["seconds"] for run in runs)


def main() -> int:
    print("| Class | Result | Options | Time | As a user's model |\n|---|---|---|---|---|")
    for source, model, options, restated in CASES:
        H = resolve(source)
        result, seconds = timed(H, model, **options)
        ratio = ""
        if restated and result.exact:
            again, longer = timed(H, restated)
            if max(again.lower, result.lower) > min(again.upper, result.upper):
                sys.exit(f"the answers disagree on {source}: {result} and {again}")
            ratio = f"{longer / seconds:.1f} times"
        given = ", ".join(f"`{name}={value}`" for name, value in options.items())
        print(f"| `{source}` | {result} | {given} | {seconds:.2g} s | {ratio} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
