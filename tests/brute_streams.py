"""A randomised learner's games by brute force: one linear program, with every history and every stream.

It uses no symmetry, drops no set, label or round, and shares no code with the package. Its values are floats.
"""

from collections import defaultdict
from copy import deepcopy
from functools import cache
from itertools import combinations, product

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import dok_array


def subsets(labels):
    return [frozenset(some) for size in range(1, len(labels) + 1) for some in combinations(labels, size)]


def built_in(model, rows, labels, family=None, list_size=None, lies=0):
    """(predictions, rounds, lies). A round gives a prediction's (feedback, loss), and a cell's cost."""
    several = model in ("LDset", "LDknown", "LDunknown") or any(len(cell) > 1 for row in rows for cell in row)
    sets = family or (subsets(labels) if several else [frozenset([y]) for y in labels])

    def played(correct, y):
        def outcome(p):
            wrong = y not in p if model == "ListLdim" else p not in correct
            return {"LDset": correct, "SLdim": correct, "LDknown": (y, wrong), "BLdim": not wrong}.get(model, y), wrong

        def cost(cell):
            return (0 if (cell <= correct if family else cell == correct) else 1) if cell else None

        outcome.move = correct, y
        return outcome, cost

    rounds = [played(s, y) for s in sets for y in (s if model in ("LDknown", "LDunknown") else [min(s)])]
    lists = list_size and [frozenset(some) for some in combinations(labels, min(list_size, len(labels)))]
    return lists or list(labels), rounds, lies


def of_methods(model, rows, labels):
    """For a user's model. If it has several outcomes, their feedback must not depend on the prediction."""
    several = any(len(cell) > 1 for row in rows for cell in row)
    cells = {*(subsets(labels) if several else [frozenset([y]) for y in labels]), *(c for row in rows for c in row)}
    predictions = list(model.predictions(labels))

    def played(truth, i):
        def cost(cell):
            return min((lies for other, lies in model.truths(cell, labels) if other == truth), default=None)

        def outcome(p):
            return sorted(model.outcomes(truth, p), key=lambda outcome: repr(outcome[0]))[i]

        outcome.move = truth, outcome(predictions[0])[0]
        return outcome, cost

    truths = {truth for cell in cells for truth, lies in model.truths(cell, labels) if lies <= model.lies}
    return (
        predictions,
        [played(t, i) for t in truths for i in range(len(model.outcomes(t, predictions[0])))],
        model.lies,
    )


def of_costs(model, rows, labels, regret):
    """For a model with costs on single labels, whose rules may differ from instance to instance.

    For regret, a hypothesis has the loss of predicting its label.
    """

    def played(local, truth):
        def outcome(p):
            return local.outcomes(truth, p)[0]

        def cost(cell):
            return outcome(min(cell))[1] if regret else 0 if cell == truth else None

        outcome.move = truth, None
        return outcome, cost

    tables = [model.at(x) for x in range(len(rows[0]))]
    predictions = {x: list(local.predictions(labels)) for x, local in enumerate(tables)}
    return predictions, {x: [played(local, frozenset([y])) for y in labels] for x, local in enumerate(tables)}, 0


def at(x, listed):
    """The predictions or the rounds at an instance."""
    return listed[x] if isinstance(listed, dict) else listed


def streams(rows, game, horizon, regret):
    """Each stream of (instance, outcome function), with the loss of the best hypothesis."""
    _, rounds, lies = game
    unexplained = 1 if regret else lies + 1
    steps = [
        (x, outcome, [unexplained if (c := cost(row[x])) is None else c for row in rows])
        for x in range(len(rows[0]))
        for outcome, cost in at(x, rounds)
    ]
    for length in [horizon] if regret else range(horizon + 1):
        for stream in product(steps, repeat=length):
            best = min(sum(costs[h] for _, _, costs in stream) for h in range(len(rows)))
            if regret or best <= lies:
                yield [(x, outcome) for x, outcome, _ in stream], best if regret else 0


def value(rows, game, horizon, regret):
    """A variable is the product of the learner's own chances along a history."""
    number = {"value": 0}
    bounded, balanced = [], {}
    for stream, best in streams(rows, game, horizon, regret):
        row, histories = defaultdict(int, {0: -1}), [((), None)]
        for x, outcome in stream:
            predictions, longer = at(x, game[0]), []
            for history, parent in histories:
                choices = [number.setdefault((history, x, p), len(number)) for p in predictions]
                balanced[history, x] = dict.fromkeys(choices, 1) | ({parent: -1} if parent else {}), int(not parent)
                for p, j in zip(predictions, choices, strict=True):
                    feedback, loss = outcome(p)
                    row[j] += loss
                    longer.append(((*history, (x, p, feedback)), j))
            histories = longer
        bounded.append((row, best))

    def matrix(lines):
        found = dok_array((len(lines), len(number)))
        for i, (line, _) in enumerate(lines):
            for j, a in line.items():
                found[i, j] = float(a)
        return found, [float(side) for _, side in lines]

    limits = [(None, None)] + [(0, None)] * (len(number) - 1)
    costs = np.eye(1, len(number))[0]
    solved = linprog(costs, *matrix(bounded), *matrix([*balanced.values(), ({}, 0)]), limits)
    assert solved.status == 0
    return solved.fun


def worst_case(rows, game, horizon, regret, learner):
    """What a learner concedes on its worst stream, exactly."""

    @cache
    def after(history):
        """The learner after some rounds. Many streams start alike."""
        if not history:
            return learner
        taught = deepcopy(after(history[:-1]))
        taught.update(*history[-1])
        return taught

    @cache
    def distribution(history, x):
        return after(history).distribution(x)

    def loss(history, stream):
        after(history)  # it must take the last round's feedback too
        if not stream:
            return 0
        x, outcome = stream[0]
        total = 0
        for p, chance in distribution(history, x).items():
            feedback, wrong = outcome(p)
            total += chance * (wrong + loss((*history, (x, p, feedback)), stream[1:]))
        return total

    return max(loss((), stream) - best for stream, best in streams(rows, game, horizon, regret))
