"""Any game of rounds, played out by value iteration. Nothing here comes from dimsolve.

An undefined cell is empty. A position is a set of (hypothesis, its loss so far, its lies, what is spent).
A loss is infinite once the budget is passed.
"""

import math
from collections.abc import Callable
from functools import cache
from itertools import combinations, count
from typing import NamedTuple


class Rounds(NamedTuple):
    predictions: list
    replies: Callable  # replies(cell, p) lists (feedback, loss, lies) or (feedback, loss, lies, spent)
    lies: int
    budget: float = math.inf
    by_instance: list | None = None  # the predictions and the replies at each instance, if they differ

    def at(self, x):
        return self.by_instance[x] if self.by_instance else (self.predictions, self.replies)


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


def of_methods(model, labels, instances=()):
    """The game of an object with the methods of a user's model. With `instances`, its rules may differ at each."""

    def rules_of(local):
        @cache
        def replies(cell, p):
            truths = local.truths(cell, labels)
            return [(f, loss, lies, *spent) for truth, lies in truths for f, loss, *spent in local.outcomes(truth, p)]

        return list(local.predictions(labels)), replies

    by_instance = [rules_of(model.at(x)) for x in instances]
    budget = math.inf if model.budget is None else model.budget
    return Rounds(*(by_instance[0] if by_instance else rules_of(model)), model.lies, budget, by_instance)


def start(rows, offsets=None):
    return frozenset((h, offsets[h] if offsets else 0, 0, 0) for h in range(len(rows)))


def successors(rows, game, position, x, p, cap=math.inf):
    """The position after each feedback that some hypothesis explains. Finite losses are counted up to the cap."""
    found = {}
    for h, so_far, told, spent in position:
        for feedback, loss, lies, *more in game.at(x)[1](rows[h][x], p):
            if told + lies <= game.lies:
                total = spent + sum(more) if game.budget < math.inf else 0
                is_over = total > game.budget or math.inf in (loss, so_far)
                standing = (math.inf, told + lies, 0) if is_over else (min(so_far + loss, cap), told + lies, total)
                found.setdefault(feedback, set()).add((h, *standing))
    return {feedback: frozenset(after) for feedback, after in found.items()}


def highest(position):
    return max(loss for _, loss, _, _ in position)


def explore(rows, game, first, follow):
    """Map each position that can come up to its moves: by instance and prediction, whatever `follow` lists."""
    moves, waiting = {}, [first]
    while waiting:
        position = waiting.pop()
        if position not in moves:
            moves[position] = [[follow(position, x, p) for p in game.at(x)[0]] for x in range(len(rows[0]))]
            waiting += [after for instance in moves[position] for replies in instance for after, _ in replies]
    return moves


def is_infinite(rows, game):
    """Whether the adversary can force a play in which the rounds with a loss never stop: a Büchi game.

    The survivors of a play, with their lies and what is spent, are fixed in the end. So one of them loses for ever.
    """

    def without_losses(position):
        return frozenset((h, loss if loss == math.inf else 0, told, spent) for h, loss, told, spent in position)

    def follow(position, x, p):
        if highest(position) == math.inf:
            return [(position, True)]
        return [
            (without_losses(after), highest(after) > 0) for after in successors(rows, game, position, x, p).values()
        ]

    moves = explore(rows, game, start(rows), follow)
    winning = set(moves)
    while True:
        reaching = set()  # those from which a round with a loss into `winning` can be forced

        def is_good(after, has_loss, winning=winning, reaching=reaching):
            return after in reaching or (has_loss and after in winning)

        while more := {
            position
            for position in winning - reaching
            if any(all(any(is_good(*reply) for reply in replies) for replies in x) for x in moves[position])
        }:
            reaching |= more
        if reaching == winning:
            return start(rows) in winning
        winning = reaching


def value_up_to(cap, rows, game, offsets, horizon):
    def follow(position, x, p):
        if highest(position) >= cap:
            return []
        return [(after, None) for after in successors(rows, game, position, x, p, cap).values()]

    moves = explore(rows, game, start(rows, offsets), follow)
    values = {position: highest(position) for position in moves}
    for _ in count() if horizon is None else range(horizon):
        before = values
        values = {
            position: max(known, *(min(max((before[a] for a, _ in r), default=0) for r in x) for x in moves[position]))
            for position, known in before.items()
        }
        if values == before:
            break
    return values[start(rows, offsets)]


def value(rows, game, offsets=None, horizon=None):
    """The largest loss that can be forced. Losses are counted up to a cap, which rises until the value is below it."""
    game = Rounds(*game)
    game = game._replace(replies=cache(lambda cell, p, listed=game.replies: list(listed(cell, p))))
    if horizon is not None and horizon <= 6:
        return value_within(horizon, rows, game, offsets)
    if horizon is None and is_infinite(rows, game):
        return math.inf
    cap = max(offsets or [0]) + 2
    while cap <= (found := value_up_to(cap, rows, game, offsets, horizon)) < math.inf:
        cap += 1 + cap // 2
    return found


def value_within(horizon, rows, game, offsets):
    @cache
    def worth(position, rounds):
        def after(x, p):
            return max(
                (worth(later, rounds - 1) for later in successors(rows, game, position, x, p).values()), default=0
            )

        asked = range(len(rows[0])) if rounds and highest(position) < math.inf else ()
        return max([highest(position), *(min(after(x, p) for p in game.at(x)[0]) for x in asked)])

    return worth(start(rows, offsets), horizon)


def forced(tree, rows, game, offsets=None, told=lambda shown: shown):
    """The least loss that a leaf's witness is owed, over every play of the tree. An illegal reply fails.

    A reply that leads back to its node must change nothing but the costs. The learner gains nothing by it.
    """

    @cache
    def walk(node, position):
        if node.is_leaf:
            return max(loss for h, loss, _, _ in position if h == node.witness)
        totals = [math.inf]
        for p in game.at(node.instance)[0]:
            shown, child = node.reply(p)
            after = successors(rows, game, position, node.instance, p)[told(shown)]
            if child is node:
                witnesses = {other.witness for other in node.nodes() if other.is_leaf}
                assert fewest_lies(after, witnesses) == fewest_lies(position, witnesses)
                assert harm(after, witnesses) > harm(position, witnesses) or highest(after) == math.inf
            else:
                totals.append(walk(child, after))
        return min(totals)

    return walk(tree, start(rows, offsets))


def fewest_lies(position, witnesses):
    return {h: min(told for other, _, told, _ in position if other == h) for h in witnesses}


def harm(position, witnesses):
    return sum(max(loss + spent for other, loss, _, spent in position if other == h) for h in witnesses)
