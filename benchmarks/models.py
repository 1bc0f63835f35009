"""The models beyond the two papers: python benchmarks/models.py

Prints the time to solve each class and, where a user's `Model` can restate the game, how many times as long that takes.
A second table times the general search on the games of the other searches. The exit status is 1 if two values disagree.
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


CASES = [
    ("random_multiclass(200,8,4)", "BLdim", {}, Bandit()),
    ("random_multiclass(1000,10,3)", "BLdim", {}, Bandit()),
    ("random_multiclass(50000,20,5)", "ListLdim", {"list_size": 2}, Pairs()),
    ("intervals(40)", "Ldim", {"lies": 2}, TwoLies()),
    ("thresholds(1000)", "Ldim", {"lies": 2}, TwoLies()),
    ("constants(8)", "BLdim", {"lies": 1}, None),
    ("constants(150)", "BLdim", {}, None),
    ("random_binary(1000,18)", "AppleTasting", {}, None),
    ("subsets(40,1)", "AppleTasting", {"horizon": 16}, None),
    ("intervals(100)", "Costs([[0, 3], [1, 0]])", {}, None),
    ("intervals(60)", "FalsePositiveCap(2)", {}, None),
    ("intervals(40)", "Abstain(1/4)", {}, None),
    ("thresholds(1000)", "MistakeCap(3)", {}, None),
    ("random_multiclass(500,12,6)", "AbsoluteLoss", {}, None),
    ("random_multiclass(2000,12,8)", "FatShattering(3)", {}, None),
]


class Doubled(Model):
    """A built-in game with each loss doubled, which only the general search plays."""

    def __init__(self, told):
        self.told = told

    def outcomes(self, truth, p):
        return [(feedback, 2 * (p not in truth)) for feedback in self.told(truth, p)]


DOUBLED = [
    ("intervals(105)", "Ldim", lambda truth, p: [truth]),
    ("random_multiclass(200,8,4)", "BLdim", lambda truth, p: [p in truth]),
    ("random_multilabel(560,20,6,3)", "LDknown", lambda truth, p: [(y, p in truth) for y in truth]),
    ("random_multilabel(40,8,4,2)", "LDunknown", lambda truth, p: truth),
]


def timed(H, model, **options):
    runs = [solve_dimension(H, model, time_limit=30, **options)]
    runs += [solve_dimension(H, model, **options) for _ in range(2 * runs[0].exact)]
    return runs[0], median(run.stats["seconds"] for run in runs)


def main() -> int:
    print("| Class | Result | Time | As a user's model |\n|---|---|---|---|")
    for source, model, options, restated in CASES:
        H = resolve(source)
        result, seconds = timed(H, model, **options)
        ratio = ""
        if restated and result.exact:
            again, longer = timed(H, restated)
            if max(again.lower, result.lower) > min(again.upper, result.upper):
                sys.exit(f"the answers disagree on {source}: {result} and {again}")
            ratio = f"{longer / seconds:.1f} times"
        print(f"| `{source}` | {result} | {seconds:.2g} s | {ratio} |", flush=True)
    print("\n| Class | Result | Time | By the general search |\n|---|---|---|---|")
    for source, model, told in DOUBLED:
        H = resolve(source)
        (result, seconds), (doubled, longer) = timed(H, model), timed(H, Doubled(told))
        if not doubled.lower <= 2 * result.value <= doubled.upper:
            sys.exit(f"the answers disagree on {source}: {result} and {doubled}")
        ratio = f"{'' if doubled.exact else 'over '}{longer / seconds:.1f} times"
        print(f"| `{source}` | {result} | {seconds:.2g} s | {ratio} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
