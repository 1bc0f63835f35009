"""A tree, or a part that every tree has, as one formula: instances and witnesses are vectors of solver variables."""

from collections.abc import Sequence
from itertools import compress
from math import comb
from typing import NamedTuple

from dimsolve.encodings.circuit import FALSE, TRUE, constants
from dimsolve.encodings.integers import Arithmetic, number, weighted
from dimsolve.encodings.solvers.query import Query
from dimsolve.proofs.tree import Node
from dimsolve.rules.equalities import add_transitivity
from dimsolve.rules.menu import RuleMenu, RulePosition
from dimsolve.support.limits import Timer

_Picks = dict[int, int]  # for each reply that an edge may stand for, the literal that says that it does


class Outline(NamedTuple):
    """Which paths a formula holds.

    With a `fixed_prediction`, only those of a learner who makes it in all but `deviations` rounds; at one more the path
    is cut off. If it `is_open`, a path of `depth` rounds need not have reached the target. Every tree has such a
    part, so if the formula has no solution there is no tree.
    """

    depth: int
    fixed_prediction: int | None = None
    deviations: int = 0
    is_open: bool = False

    def branches(self, menu: RuleMenu) -> Sequence[Sequence[int]]:
        """Return the replies that each edge may stand for: one edge for each prediction, or as few as can cover."""
        if self.fixed_prediction is None and menu.branching < len(menu.answers):
            return [range(len(menu.replies))] * menu.branching
        return menu.answers

    def size(self, menu: RuleMenu, position: RulePosition) -> int:
        """Return an estimate of the operands in the formula."""
        edges = len(self.branches(menu))
        if self.fixed_prediction is None:
            paths = edges**self.depth
        else:
            most_deviations = min(self.depth, self.deviations + 1)
            paths = sum(comb(self.depth, k) * (edges - 1) ** k for k in range(most_deviations + 1))
        constraints = menu.rule.hypotheses.constraint.size + menu.rule.instances.constraint.size
        per_path = constraints + (self.depth + len(position.history)) * menu.size
        witnesses = 2 * paths if menu.keeps_offsets else paths  # there the inner nodes have one too
        return int(witnesses * per_path)


class _PathEdge(NamedTuple):
    instance: Sequence[int]
    picks: _Picks


class _NodeVariables(NamedTuple):
    witness: Sequence[int]
    ends: int  # the literal that says that the path ends here
    instance: Sequence[int]
    edges: list[tuple[_Picks, "_NodeVariables"]]


class RuleTreeFormula:
    """`need` is the mistakes to force. In an offset game it includes those of the rounds already played."""

    def __init__(
        self, menu: RuleMenu, position: RulePosition, need: int, outline: Outline, query: Query, timer: Timer
    ) -> None:
        self.menu = menu
        self.position = position
        self.need = need
        self.outline = outline
        self.query = query
        self.timer = timer
        self.branches = outline.branches(menu)
        played = [((past.survivors, past.charged), past.instance) for past in position.history]
        readers = {masks: menu.rule.reader(masks) for masks in {masks for masks, _ in played}}
        self.history = [(readers[masks], constants(instance)) for masks, instance in played]
        self.root = self._add_node([], TRUE, 0)
        add_transitivity(query, timer)

    def tree(self) -> Node:
        """Return the tree in the last solution of a formula that is neither a part nor open."""
        return self._read(self.root)

    def _read(self, node: _NodeVariables) -> Node:
        rule, read = self.menu.rule, self.query.read
        if read([node.ends])[0]:
            return Node(witness=rule.hypotheses.value(read(node.witness)))
        children = {}
        for picks, child in node.edges:
            picked = compress(picks, read(list(picks.values())))
            children.update(dict.fromkeys(picked, self._read(child)))
        return self.menu.node(rule.instances.value(read(node.instance)), children)

    def _add_node(self, path: list[_PathEdge], used: int, deviations: int) -> _NodeVariables:
        """Add the node under a path, and all below it. The literal `used` says that no path above has ended."""
        self.timer.check()
        menu, query, outline = self.menu, self.query, self.outline
        is_last = len(path) == outline.depth or deviations > outline.deviations
        ends = TRUE if is_last else FALSE
        witness: Sequence[int] = ()
        if is_last or menu.keeps_offsets:
            witness, mistakes = self._add_witness(path, used)
        if menu.keeps_offsets:
            # A path of an offset game may end early, and below its end nothing is asked.
            must_end = len(path) == self.position.rounds or (len(path) == outline.depth and not outline.is_open)
            ends = TRUE if must_end else query.circuit.new()[0]
            charges = weighted((mistake, 1) for mistake in mistakes)
            query.require(-used, -ends, Arithmetic(query.circuit).at_least(charges, number(self.need)))
        if is_last:
            return _NodeVariables(witness, ends, [], [])
        x = menu.rule.instances.new(query)
        goes_on = query.circuit.all([used, -ends])
        edges = []
        for branch, replies in enumerate(self.branches):
            literals = query.circuit.new(len(replies)) if len(replies) > 1 else [TRUE]
            picks = dict(zip(replies, literals, strict=True))
            query.require(-goes_on, *literals)
            deviations_below = deviations if outline.fixed_prediction in (None, branch) else deviations + 1
            edges.append((picks, self._add_node([*path, _PathEdge(x, picks)], goes_on, deviations_below)))
        for replies in menu.answers:
            query.require(-goes_on, *(picks[r] for picks, _ in edges for r in replies if r in picks))
        return _NodeVariables(witness, ends, x, edges)

    def _add_witness(self, path: Sequence[_PathEdge], used: int) -> tuple[Sequence[int], list[int]]:
        """Return a hypothesis that survives the history and the path, and for each round whether it is a mistake."""
        query, circuit = self.query, self.query.circuit
        h = self.menu.rule.hypotheses.new(query)
        mistakes = []
        for reader, played in self.history:
            survives, charged = reader.copy(circuit, h, played)
            query.require(survives)
            mistakes.append(charged)
        for x, picks in path:
            outcomes = self.menu.outcomes(circuit, h, x)
            picked = [(pick, *outcomes[r]) for r, pick in picks.items()]
            for pick, survives, _ in picked:
                query.require(-used, -pick, survives)
            if self.menu.keeps_offsets:
                mistakes.append(circuit.all([circuit.any([-pick, charged]) for pick, _, charged in picked]))
        if path and self.menu.keeps_offsets:  # a reply that charges nobody is never worth giving
            query.require(-used, mistakes[-1])
        return h, mistakes
