"""Models as a user would write them, and seeded random questions about every kind of model."""

from copy import copy
from fractions import Fraction
from itertools import combinations
from math import inf
from random import Random

import brute_rounds

from dimsolve import HypothesisClass, Model


class ShownLabel(Model):
    """Ldim, and on sets LDunknown."""

    def outcomes(self, truth, p):
        return [(y, p not in truth) for y in truth]


class Known(Model):
    def outcomes(self, truth, p):
        return [((y, p not in truth), p not in truth) for y in truth]


class FromFamily(Model):
    def __init__(self, family):
        self.family = [frozenset(labels) for labels in family]

    def truths(self, cell, labels):
        return [(shown, 0) for shown in self.family if cell & shown]


class Bandit(Model):
    def outcomes(self, truth, p):
        return [(p in truth, p not in truth)]


class Pairs(Model):
    def predictions(self, labels):
        return [frozenset(pair) for pair in combinations(labels, min(2, len(labels)))]

    def outcomes(self, truth, p):
        return [(truth, not p & truth)]


class OneLie(Model):
    lies = 1

    def truths(self, cell, labels):
        return [(frozenset({y}), y not in cell) for y in labels] if cell else []


class Apple(Model):
    def outcomes(self, truth, p):
        return [(truth if p == 1 else None, p not in truth)]


class Silent(Model):
    def outcomes(self, truth, p):
        return [(None, p not in truth)]


class Drawn(Model):
    """Random rules. Most cells have a safe prediction, or else nearly every value would be infinite."""

    def __init__(self, rng):
        self.seed = rng.random()
        self.lies = rng.choice([0, 0, 1])
        self.choices = "pqr"[: rng.randint(2, 3)]
        self.visible = rng.random() < 0.4
        self.words = rng.randint(2, 4)

    def draw(self, *key):
        return Random(repr((self.seed, *key)))

    def predictions(self, labels):
        return self.choices

    def truths(self, cell, labels):
        costs = [0, *self.draw(sorted(cell)).choice([[], [], [0], [1]])] if cell else []
        return [((tuple(sorted(cell)), i), lies) for i, lies in enumerate(costs)]

    def outcomes(self, truth, p):
        safe = self.draw(truth[0], "safe").choice([*self.choices * 6, None])
        word = self.draw(truth, p).randrange(self.words)
        loss = p != safe and self.draw(truth[0], p, word).random() < 0.85
        return [((word, loss) if self.visible else word, loss)]


class Priced(Model):
    """Random rules with costs, and perhaps a budget, a lie, infinite losses, or other rules at each instance."""

    def __init__(self, rng):
        self.seed = rng.random()
        self.lies = rng.choice([0, 0, 0, 1])
        self.budget = rng.choice([None, None, 0, 1, 2])
        self.losses = rng.choice(
            [[1], [1, 2], [1, 3], [Fraction(1, 2), 1], [Fraction(2, 3), Fraction(1, 2)], [1, 2, 1, 2, inf]]
        )
        self.words = rng.randint(2, 4)
        self.shows = rng.choice(["cell", "cell", "price", "word"])
        self.place = None

    def draw(self, *key):
        return Random(repr((self.seed, self.place, *key)))

    def predictions(self, labels):
        return self.draw("choices").choice(["pq", "pqr", "qrs"])

    def truths(self, cell, labels):
        own = tuple(sorted(cell))
        others = [(y,) for y in labels if (y,) != own and self.draw(own, y).random() < 0.5] if self.lies else []
        return [((own, own), 0), *(((own, other), 1) for other in others)] if cell else []

    def outcomes(self, truth, p):
        cell, told = truth
        word = told if self.shows == "cell" else self.draw(told, p).randrange(self.words)
        rng = self.draw(told if self.shows == "cell" else cell, p, word)  # one price for each feedback of a cell
        safe = self.draw(told if self.shows == "cell" else cell).choice([*self.predictions(()) * 12, None])
        spends = p != safe and self.budget is not None and self.draw(p, "spends").random() < 0.4
        price = (rng.choice([*self.losses * 3, 0]) if p != safe else 0, rng.choice([1, 1, 1, 2]) if spends else 0)
        return [((word, *map(str, price)) if self.shows == "price" else word, *price)]


class PricedByInstance(Priced):
    def at(self, x):
        local = copy(self)
        local.place = x % 2
        return local


PRICED_KINDS = ["priced", "by instance"]
KINDS = ["BLdim", "ListLdim", "lies", "partial", "drawn", "written", *PRICED_KINDS]


def random_question(kind, seed):
    """(H, model, options, the rows as sets, the brute force's game)."""
    rng = Random(f"{kind} {seed}")
    labels = range(rng.randint(2, 4))
    options = {}
    model = {
        "lies": rng.choice(["Ldim", "Ldim", "BLdim", "ListLdim"]),
        "partial": rng.choice(["Ldim", "LDset", "LDknown", "LDunknown", "SLdim"]),
        "drawn": Drawn(rng),
        "written": rng.choice([Apple, Apple, Bandit, Known, OneLie, Pairs, ShownLabel, Silent])(),
    }.get(kind, kind)
    if kind in PRICED_KINDS:
        model = Priced(rng) if kind == "priced" else PricedByInstance(rng)
    if model == "ListLdim":
        options["list_size"] = rng.randint(1, 2)
    if model == "SLdim":
        options["family"] = [frozenset(rng.sample(labels, rng.randint(1, 2))) for _ in range(5)]
    if kind == "lies":
        options["lies"] = rng.randint(1, 2)
    game = (
        brute_rounds.built_in(model, labels, **options)
        if isinstance(model, str)
        else brute_rounds.of_methods(model, labels, range(3))
    )
    most = 1 if kind == "lies" or model in ("Ldim", "SLdim", "ListLdim") else rng.randint(1, 2)
    gaps = 0.25 if kind == "partial" else rng.choice([0, 0.15])
    width = rng.randint(1, 3)
    most_rows = 4 if kind in ("drawn", "written", *PRICED_KINDS) else 7
    size = rng.randint(1, 3) if game.lies else rng.randint(2, most_rows)
    rows = [
        [frozenset(rng.sample(labels, 0 if rng.random() < gaps else rng.randint(1, most))) for _ in range(width)]
        for _ in range(size)
    ]
    if rng.random() < 0.3:
        options["horizon"] = rng.randint(0, 4)
    if (model == "LDunknown" or not isinstance(model, str)) and rng.random() < 0.25:
        options["offsets"] = [rng.choice([0, 0, 1, 3]) for _ in rows]
    H = HypothesisClass([[cell or "*" for cell in row] for row in rows], labels=labels, undefined="*")
    return H, model, options, rows, game


def true_value(question):
    _, _, options, rows, game = question
    return brute_rounds.value(rows, game, options.get("offsets"), options.get("horizon"))
