"""The choices of the standard optimal algorithms, wherever a game stands.

The solver's menus leave out predictions and replies that cannot change a dimension. They can change a score, so the
children come from the whole round table.
"""

from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from functools import cache
from typing import Any

from dimsolve.encodings.solvers.matrix_game import equilibrium
from dimsolve.games.models.feedback import Labels
from dimsolve.games.round_table import RoundTable
from dimsolve.oracles.follower import Follower
from dimsolve.support.bitsets import members, union
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer


def best_prediction(follower: Follower, x: Hashable) -> Hashable:
    """Return a prediction of the least score: on ties the one that most live hypotheses allow, and then the first."""
    oracle, model = follower.oracle, follower.model
    table = oracle.round_table(x)
    cells = oracle.cells(follower.position, x)
    choices = _in_order_of_ties(table, cells)
    # One that is right whatever is shown has the least score, unless another teaches more, and needs no search.
    if not model.lies and (model.by_membership or not follower.keeps_offsets):
        risky = union([table.wrong[c] for c in cells])
        for p in choices:
            if not risky >> p & 1:
                return table.predictions[p]
    if len(choices) == 1:
        return table.predictions[choices[0]]
    return table.predictions[oracle.best(choices, _children(follower, x, table), follower.timer())]


def scores(follower: Follower, x: Hashable) -> dict[Hashable, Value]:
    """Return, for each prediction, the highest value that a reply can leave: −1 if no reply counts."""
    oracle, model = follower.oracle, follower.model.at(x)
    timer = follower.timer()
    table = oracle.round_table(x)
    predictions = model.predictions(model.labels)
    if not model.by_membership:
        table = RoundTable(model, table.cells, timer, predictions)
        predictions = table.predictions
    elif unused := [p for p in predictions if p not in table.position]:
        # The labels that no cell at x uses fare alike, so one at the end of the table stands for all.
        table = RoundTable(model, table.cells, timer, [*table.predictions, unused[0]])
    children = _children(follower, x, table)
    by_position = [oracle.highest(children(p), timer) for p in range(len(table.predictions))]
    return {p: by_position[table.position.get(p, -1)] for p in predictions}


def best_distribution(follower: Follower, x: Hashable) -> dict[Hashable, Fraction]:
    """Return the choice of the randomised SOA at the model's scale γ, in the order of the labels.

    It gives more than 1 − γ to each set that keeps the dimension at m, for the least m at which that is possible.
    """
    oracle, gamma = follower.oracle, follower.model.gamma
    assert gamma is not None
    timer = follower.timer()
    table = oracle.round_table(x)
    labels = [table.predictions[p] for p in _in_order_of_ties(table, oracle.cells(follower.position, x))]
    children = {reply.feedback: oracle.after(follower.position, x, reply, None) for reply in table.replies(timer)}
    ladders = [oracle.bounds(child, timer) for child in children.values()]
    ceiling = max((int(ladder.value(ladder.top)) for ladder in ladders), default=-1)
    best: dict[Hashable, Fraction] = {}
    for depth in range(ceiling, -1, -1):
        keeping = [shown for shown, child in children.items() if oracle.reaches(child, depth, timer)]
        if not keeping:
            continue
        risk, chances = _least_risk(keeping, labels, timer)
        if risk and risk >= gamma:
            # If no set keeps more, every distribution ties, and the one that concedes least here is played.
            best = best or chances
            break
        best = chances
    if not best:
        return {labels[0]: Fraction(1)}
    return {label: best[label] for label in sorted(best, key=follower.model._numbers.__getitem__)}


def _least_risk(sets: list[Labels], labels: list[Hashable], timer: Timer) -> tuple[Fraction, dict[Hashable, Fraction]]:
    """Return the least chance of missing the worst of the sets, and a distribution that attains it."""
    first_in_same_sets: dict[tuple[bool, ...], Hashable] = {}
    for label in labels:
        first_in_same_sets.setdefault(tuple(label in shown for shown in sets), label)
    choices = list(first_in_same_sets.values())
    wrong = tuple(_bitset(i for i, label in enumerate(choices) if label not in shown) for shown in sets)
    risk, _, chances = equilibrium(wrong, len(choices), timer)
    return risk, {label: chance for label, chance in zip(choices, chances, strict=True) if chance}


def _in_order_of_ties(table: RoundTable, cells: dict[int, int]) -> list[int]:
    """Return the predictions that can be right for a live cell, first those that most live hypotheses allow."""
    support = [0] * len(table.predictions)
    for c, hypotheses in cells.items():
        if table.model.by_membership:
            allowed = [table.position[label] for label in table.cells[c] if label in table.position]
        else:
            allowed = list(members(table.everything ^ table.wrong[c]))
        for p in allowed:
            support[p] += hypotheses
    live = _bitset(cells)
    useful = [p for p, right in enumerate(table.right) if right & live]
    return sorted(useful or range(len(support)), key=lambda p: -support[p])


def _children(follower: Follower, x: Hashable, table: RoundTable) -> Callable[[int], list[Any]]:
    """Return a function from a prediction to the positions that its replies leave.

    Unless mistakes are hidden, only mistakes count. Past its horizon, a learner plays as if it had none.
    """
    oracle = follower.oracle
    live = _bitset(oracle.cells(follower.position, x))
    rounds_left = follower.rounds_left - 1 if follower.rounds_left else None
    replies = [
        reply
        for reply in table.replies(follower.timer())
        if reply.survivors & live and (reply.charged or follower.keeps_offsets)
    ]
    after = cache(lambda reply: oracle.after(follower.position, x, reply, rounds_left))

    @cache
    def children(p: int) -> list[Any]:
        return [after(reply) for reply in replies if reply.wrong >> p & 1]

    return children


def _bitset(positions: Iterable[int]) -> int:
    return sum([1 << i for i in positions])
