"""A tree, or a part that every tree has, as one formula: instances and witnesses are vectors of solver variables."""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

from dimsolve.encodings.circuit import FALSE, TRUE, constants
from dimsolve.encodings.integers import Arithmetic, number, weighted
from dimsolve.encodings.solvers.query import Query
from dimsolve.proofs.tree import Node
from dimsolve.rules.equalities import add_transitivity
from dimsolve.rules.menu import Position, RuleMenu
from dimsolve.support.limits import Budget


class Outline(NamedTuple):
    """Which paths a formula holds.

    With a `fixed_prediction`, only those of a learner who makes it in all but `deviations` rounds; at one more the path
    is cut off. In an `open` outline a path of `depth` rounds need not have reached the target. Every tree has such a
    part, so if the formula has no solution there is no tree.
    """

    depth: int
    fixed_prediction: int | None = None
    deviations: int = 0
    open: bool = False

    def branches(self, game: RuleMenu) -> Sequence[Sequence[int]]:
        """The replies that each edge of a node may stand for: one edge for each prediction, or as few as can cover."""
        if self.fixed_prediction is None and game.menu.branching < len(game.answers):
            return [range(len(game.replies))] * game.menu.branching
        return game.answers

    def size(self, game: RuleMenu, position: Position) -> int:
        """An estimate of the operands in the formula."""
        others = len(self.branches(game)) - 1
        if self.fixed_prediction is None:
            ends = (others + 1) ** self.depth
        else:
            ends = sum(comb(self.depth, k) * others**k for k in range(min(self.depth, self.deviations + 1) + 1))
        path = game.rule.hypotheses.constraint.size + (self.depth + len(position.steps)) * game.size
        return int(ends * (path + game.rule.instances.constraint.size) * (2 if game.hides_mistakes else 1))


class _Turn(NamedTuple):
    instance: Sequence[int]
    picks: dict[int, int]  # for each reply that the edge may stand for, the literal that it does


class _Place(NamedTuple):
    witness: Sequence[int]
    ends: int  # the literal that the path ends here
    instance: Sequence[int]
    edges: list[tuple[dict[int, int], "_Place"]]


class RuleTreeFormula:
    """`need` is the mistakes to force. In an offset game it includes those of the rounds already played."""

    def __init__(
        self, game: RuleMenu, position: Position, need: int, outline: Outline, query: Query, budget: Budget
    ) -> None:
        self.game, self.position, self.need, self.outline, self.query = game, position, need, outline, query
        self.branches, self.budget = outline.branches(game), budget
        masks = [mask for step in position.steps for mask in (step.survivors, step.charged)]
        readers = {pair: game.rule.reader(pair) for pair in set(zip(masks[::2], masks[1::2], strict=True))}
        self.history = [(readers[step.survivors, step.charged], constants(step.instance)) for step in position.steps]
        self.root = self._grow([], TRUE, 0)
        add_transitivity(query, budget)

    def tree(self, place: _Place | None = None) -> Node:
        """The tree in the last solution of a formula that is neither a part nor open."""
        place, rule, read = place or self.root, self.game.rule, self.query.read
        if read([place.ends])[0]:
            return Node(witness=rule.hypotheses.value(read(place.witness)))
        children = {}
        for picks, child in place.edges:
            chosen = [r for r, on in zip(picks, read(list(picks.values())), strict=True) if on]
            children.update(dict.fromkeys(chosen, self.tree(child)))
        return self.game.node(rule.instances.value(read(place.instance)), children)

    def _grow(self, path: list[_Turn], live: int, deviations: int) -> _Place:
        self.budget.check()
        game, query, outline = self.game, self.query, self.outline
        is_last = len(path) == outline.depth or deviations > outline.deviations
        ends = TRUE if is_last else FALSE
        witness: Sequence[int] = ()
        if is_last or game.hides_mistakes:
            witness, mistakes = self._witness(path, live)
        if game.hides_mistakes:
            # A path of an offset game may end early, and below its end nothing is asked.
            is_due = len(path) == self.position.rounds or (len(path) == outline.depth and not outline.open)
            ends = TRUE if is_due else query.circuit.new(1)[0]
            enough = Arithmetic(query.circuit).at_least(weighted((m, 1) for m in mistakes), number(self.need))
            query.require(-live, -ends, enough)
        if is_last:
            return _Place(witness, ends, [], [])
        x, below, edges = game.rule.instances.new(query), query.circuit.all([live, -ends]), []
        for branch, replies in enumerate(self.branches):
            picks = dict(zip(replies, query.circuit.new(len(replies)) if len(replies) > 1 else [TRUE], strict=True))
            query.require(-below, *picks.values())
            deviates = outline.fixed_prediction is not None and branch != outline.fixed_prediction
            edges.append((picks, self._grow([*path, _Turn(x, picks)], below, deviations + deviates)))
        for replies in game.answers:
            query.require(-below, *(picks[r] for picks, _ in edges for r in replies if r in picks))
        return _Place(witness, ends, x, edges)

    def _witness(self, path: Sequence[_Turn], live: int) -> tuple[Sequence[int], list[int]]:
        """A hypothesis that survives the history and the path, and for each round whether it is a mistake."""
        query, circuit = self.query, self.query.circuit
        h, mistakes = self.game.rule.hypotheses.new(query), []
        for reader, played in self.history:
            survives, charged = reader.copy(circuit, h, played)
            query.require(survives)
            mistakes.append(charged)
        for x, picks in path:
            outcomes = self.game.outcomes(circuit, h, x)
            for r, pick in picks.items():
                query.require(-live, -pick, outcomes[r][0])
            if self.game.hides_mistakes:
                mistakes.append(circuit.all([circuit.any([-pick, outcomes[r][1]]) for r, pick in picks.items()]))
        if path and self.game.hides_mistakes:  # a reply that charges nobody is never worth giving
            query.require(-live, mistakes[-1])
        return h, mistakes
