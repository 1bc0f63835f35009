"""Seeded random questions about randomised learners, small enough for `brute_streams`."""

from copy import copy
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

import brute_streams
import own_models

from dimsolve import HypothesisClass, Model, expected_mistakes, minimax_regret

OWN = ["Apple", "Bandit", "Drawn", "OneLie", "Pairs", "ShownLabel", "Silent"]
KINDS = ["Ldim", "LDset", "LDknown", "LDunknown", "SLdim", "BLdim", "ListLdim", "lies", "own", "costs"]


class DrawnCosts(Model):
    """A random matrix of costs, with full, partial or no feedback."""

    def __init__(self, rng, labels):
        self.losses = rng.choice([[1, 2], [1, 3, 0], [Fraction(1, 2), 1], [Fraction(2, 3), Fraction(1, 2)]])
        self.shows = rng.choice(["truth", "truth", "parity", "loss", "taste"])
        self.tables = [self.draw_table(rng, labels) for _ in range(2)]
        self.table = self.tables[0]

    def draw_table(self, rng, labels):
        choices = [*labels, "?"] if rng.random() < 0.3 else labels
        table = {
            (y, p): 0 if p == y and rng.random() < 0.85 else rng.choice(self.losses) for y in labels for p in choices
        }
        return table | {(0, 1): next(loss for loss in self.losses if loss != 1)}

    def predictions(self, labels):
        return dict.fromkeys(p for _, p in self.table)

    def outcomes(self, truth, p):
        (y,) = truth
        loss = self.table[y, p]
        return [({"truth": y, "parity": y % 2, "loss": str(loss), "taste": y if p == 1 else None}[self.shows], loss)]


class DrawnCostsByInstance(DrawnCosts):
    def at(self, x):
        local = copy(self)
        local.table = self.tables[x % 2]
        return local


class Question(NamedTuple):
    H: HypothesisClass
    model: Any
    options: dict
    regret: bool
    rows: list
    game: tuple

    def solve(self, **more):
        return (minimax_regret if self.regret else expected_mistakes)(self.H, self.model, **self.options | more)

    @property
    def for_brute(self):
        return self.rows, self.game, self.options["horizon"], self.regret


def random_question(kind, seed, work=20_000):
    """The horizon is the longest for which the brute force's program has about `work` entries."""
    rng = Random(f"{kind} {seed}")
    if kind == "costs":
        return question_with_costs(rng, work)
    labels, options, model = range(rng.choice([2, 3, 3])), {}, kind
    if kind == "lies":
        model, options["lies"] = rng.choice(["Ldim", "BLdim", "ListLdim"]), rng.randint(1, 2)
    if kind == "own":
        name = OWN[seed % len(OWN)]
        model = own_models.Drawn(rng) if name == "Drawn" else getattr(own_models, name)()
    if model == "ListLdim":
        options["list_size"] = rng.randint(1, 2)
    if model == "SLdim":
        labels = range(4)
        options["family"] = list({frozenset(rng.sample(labels, rng.randint(1, 3))) for _ in range(4)})
    most = 1 if kind in ("Ldim", "SLdim", "ListLdim", "lies") else rng.choice([1, 2, 2, 2])
    gaps, width = rng.choice([0, 0, 0.2]), rng.randint(1, 3)
    rows = [
        [frozenset(rng.sample(labels, 0 if rng.random() < gaps else rng.randint(1, most))) for _ in range(width)]
        for _ in range(rng.randint(1, 6))
    ]
    if rng.random() < 0.3:  # a class with symmetry
        rows = [[frozenset((y + k) % len(labels) for y in cell) for cell in row] for row in rows[:2] for k in labels]
    build = brute_streams.built_in if isinstance(model, str) else brute_streams.of_methods
    game = build(model, rows, labels, **options)
    regret, branching = not game[2] and rng.random() < 0.5, max(2, width * len(game[0]) * len(game[1]))
    options["horizon"] = max(t for t in range(1, 6) if t < 3 or branching**t <= work)
    H = HypothesisClass([[cell or "*" for cell in row] for row in rows], labels=labels, undefined="*")
    return Question(H, model, options, regret, rows, game)


def question_with_costs(rng, work):
    labels, width, regret = range(rng.choice([2, 3, 3])), rng.randint(1, 3), rng.random() < 0.5
    model = rng.choice([DrawnCosts, DrawnCostsByInstance])(rng, labels)
    rows = [[frozenset([rng.choice(labels)]) for _ in range(width)] for _ in range(rng.randint(1, 6))]
    game = brute_streams.of_costs(model, rows, labels, regret)
    branching = sum(len(predictions) * len(labels) for predictions in game[0].values())
    horizon = max(t for t in range(1, 6) if t < 3 or branching**t <= work)
    return Question(HypothesisClass(rows, labels=labels), model, {"horizon": horizon}, regret, rows, game)
