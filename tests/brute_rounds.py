"""Any game of rounds, played out by value iteration. Nothing here comes from dimsolve.

An undefined cell is empty. A position is a set of (hypothesis, its mistakes so far, its lies so far).
"""

import math
from collections.abc import Callable
from functools import cache
from itertools import combinations, count
from typing import NamedTuple


class Rounds(NamedTuple):
    predictions: list
    replies: Callable  # replies(cell, p) lists (feedback, loss, lies spent)
    lies: int


def built_in(model, labels, list_size=None, lies=0, family=None):
    def truths(cell):
        if model == "SLdim":
            return [(frozenset(shown), 0) for shown in family if cell and cell <= set(shown)]
        return [(cell, 0), *((frozenset([y]), 1) for y in labels if lies and y not in cell)] if cell else []

    def replies(cell, p):
        for truth, spent in truths(cell):
            wrong = not p & truth if model == "ListLdim" else p not in truth
            told = {"BLdim": [not wrong], "LDknown": [(y, wrong) for y in truth], "LDset": [truth], "SLdim": [truth]}
            yield from ((feedback, wrong, spent) for feedback in told.get(model, truth))

    lists = [frozenset(some) for size in range(1, (list_size or 0) + 1) for some in combinations(labels, size)]
    return Rounds(lists or list(labels), replies, lies)


def of_methods(model, labels):
    """The game of an object with the methods of a user's model."""

    def replies(cell, p):
        return [(f, loss, spent) for truth, spent in model.truths(cell, labels) for f, loss in model.outcomes(truth, p)]

    return Rounds(list(model.predictions(labels)), replies, model.lies)


def start(rows, offsets=None):
    return frozenset((h, offsets[h] if offsets else 0, 0) for h in range(len(rows)))


def successors(rows, game, position, x, p, cap=math.inf):
    """The position after each feedback that some hypothesis explains."""
    found = {}
    for h, mistakes, told in position:
        for feedback, loss, spent in game.replies(rows[h][x], p):
            if told + spent <= game.lies:
                found.setdefault(feedback, set()).add((h, min(mistakes + loss, cap), told + spent))
    return {feedback: frozenset(after) for feedback, after in found.items()}


def value(rows, game, offsets=None, horizon=None):
    """Mistakes are counted up to a cap that no finite game of this size reaches, and from there on it is infinite."""
    predictions, replies_to, lies = game
    game = Rounds(predictions, cache(lambda cell, p: list(replies_to(cell, p))), lies)
    most_mistakes = len(rows) * (lies + 1) if horizon is None else horizon
    cap = max(offsets or [0]) + most_mistakes + 1
    moves = {}  # for each position, instance and prediction, the positions that can follow
    waiting = [start(rows, offsets)]
    while waiting:
        position = waiting.pop()
        if position in moves:
            continue
        asked = range(len(rows[0])) if max(mistakes for _, mistakes, _ in position) < cap else ()
        moves[position] = [
            [successors(rows, game, position, x, p, cap).values() for p in game.predictions] for x in asked
        ]
        waiting += [after for instance in moves[position] for replies in instance for after in replies]
    values = {position: max(mistakes for _, mistakes, _ in position) for position in moves}
    for _ in count() if horizon is None else range(horizon):
        before = values
        values = {
            position: max([known, *(min(max(map(before.get, r), default=0) for r in x) for x in moves[position])])
            for position, known in before.items()
        }
        if values == before:
            break
    found = values[start(rows, offsets)]
    return math.inf if found == cap else found


def forced(tree, rows, game, offsets=None, told=lambda shown: shown):
    """The fewest mistakes that a leaf's witness is owed, over every play of the tree. An illegal reply fails."""

    @cache
    def walk(node, position):
        if node.is_leaf:
            return max(mistakes for h, mistakes, _ in position if h == node.witness)
        replies = ((p, *node.reply(p)) for p in game.predictions)
        return min(walk(child, successors(rows, game, position, node.instance, p)[told(y)]) for p, y, child in replies)

    return walk(tree, start(rows, offsets))
