"""The upper-bound proof: list the states that the learner's strategy can meet, as the checker's game has them.

The solver only chooses the learner's moves. Whatever it says, the checker's rules decide what the list proves.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from math import inf, lcm
from typing import Any, NamedTuple

import numpy as np

from dimsolve.backends.matrix_game import equilibrium
from dimsolve.certificates import checker
from dimsolve.certificates.checker import Game, Label, Labels, State, Table, within
from dimsolve.models.problem import Problem
from dimsolve.oracles.table import Oracle
from dimsolve.support.bitsets import from_flags, to_flags
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget

Shatters = Callable[[State, Budget], bool]
Mixture = tuple[tuple[Label, int], ...]


class Child(NamedTuple):
    weight: int
    state: State
    reply: Any  # the labels shown, or (prediction, label)


def prove(
    oracle: Oracle, problem: Problem, rows: Sequence[int], table: Table, bound: int, budget: Budget
) -> tuple[dict[str, Any], str | None]:
    """The "upper" object for a true `bound`, or for the best one within the limits; and the limit that was hit.

    `table` holds the given `rows` of the oracle's class.
    """
    shatters, memory = _asker(oracle, rows), min(oracle.settings.memory, checker.STATE_BYTES * checker.MAX_BYTES)
    game, extra = Game(table, problem.model, None, problem.offsets), {}

    def start(bound: int) -> State | None:
        return game.start(bound + 1, problem.horizon)

    def proof(bound: int) -> _Proof:
        return _Proof(game, problem.gamma, start(bound), shatters, memory)

    if problem.family and start(bound) and (helly := _helly(table.family, budget.part(budget.remaining / 4))):
        game, extra = Game(table, problem.model, helly, problem.offsets), {"helly": helly}
    wanted = proof(bound)
    try:
        return {"bound": bound, **extra, **wanted.finish(budget.part(budget.remaining / 2))}, None
    except LimitReached as limit:
        stopped = limit.reason
    # Looser bounds are far cheaper, so come down from the one that counting gives before going on.
    low, high = bound, bound + table.size
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if start(middle) else (low, middle)
    best = {"bound": high, **extra}
    with suppress(LimitReached):
        share = budget.part(budget.remaining / 2)
        for looser in range(high - 1, bound, -1):
            best = {"bound": looser, **extra, **proof(looser).finish(share)}
    if stopped == "time":
        try:
            return {"bound": bound, **extra, **wanted.finish(budget)}, None
        except LimitReached as limit:
            stopped = limit.reason
    return best, stopped


def _helly(family: Sequence[Labels], budget: Budget) -> int | None:
    """The Helly number, if the checker can confirm it."""
    largest = 2
    for step, size in enumerate(checker.minimal_subfamilies(family)):
        if step >= checker.HELLY_STEPS or (step % 1000 == 999 and not budget.remaining):
            return None
        largest = max(largest, size)
    return largest


def _asker(oracle: Oracle, rows: Sequence[int]) -> Shatters:
    size, where = len(oracle.problem.H), np.array(rows)

    def spread(mask: int) -> int:
        if len(rows) == size:
            return mask
        flags = np.zeros(size, np.bool_)
        flags[where] = to_flags(mask, len(rows))
        return from_flags(flags)

    def shatters(state: State, budget: Budget) -> bool:
        need, levels, rounds = state
        exactly = (low ^ high for low, high in zip(levels, (*levels[1:], 0), strict=True))
        position = {offset: spread(mask) for offset, mask in enumerate(exactly) if mask}
        return oracle.reaches(position, need, None if rounds == inf else int(rounds), budget)

    return shatters


def _child(parent: State, state: State, reply: Any) -> Child:
    return Child(checker.weight(state[1]) << parent[0] - state[0], state, reply)


def _heaviest_first(children: list[Child]) -> list[Child]:
    return sorted(children, key=lambda child: -child.weight)


class _Proof:
    """A list of refuted states that grows until it is closed. After the time limit it can be taken up again."""

    def __init__(self, game: Game, gamma: Fraction | None, root: State | None, shatters: Shatters, memory: int) -> None:
        self.game, self.gamma, self.shatters, self.memory = game, gamma, shatters, memory
        self.numbers = {} if root is None else {root: 0}
        self.waiting = list(self.numbers)
        self.entries: list[list[Any]] = []
        self.mixtures: dict[Mixture, list[list[int]]] = {}
        self.set_number = {labels: i for i, labels in enumerate(game.table.family)}

    def finish(self, budget: Budget) -> dict[str, Any]:
        while self.waiting:
            if self.memory < 0:
                raise LimitReached("memory")
            top = len(self.waiting) - 1
            self._expand(self.waiting[top], budget)
            del self.waiting[top]
        mixtures = [{"weights": list(map(list, weights)), "at": at} for weights, at in self.mixtures.items()]
        return {key: value for key, value in (("states", self.entries), ("mixtures", mixtures)) if value}

    def _expand(self, state: State, budget: Budget) -> None:
        """Choose a prediction at every instance, and list the children that are not yet covered.

        Heavy children come first, since they may dominate the others.
        """
        game, by_label = self.game, self.game.model in ("LDknown", "LDunknown")
        options: dict[int, list[list[Child]]] = {}
        for x in range(game.table.width):
            budget.check()
            if found := self._by_label(state, x, budget) if by_label else self._by_reply(state, x):
                options[x] = found
        if not options or game.few_instances(state):
            return
        # The checker compares a child only with those listed under this state. One that is listed elsewhere is named
        # here again if it proves useful.
        siblings: dict[State, tuple[int, Child] | None] = {}
        parent = self.numbers[state]

        def dominator(child: Child) -> State | None:
            return next((other for other in siblings if within(child.state, other)), None)

        def known(child: Child) -> bool:
            return child.state in self.numbers or dominator(child) is not None

        def refuted(child: Child) -> bool:
            budget.check()
            return known(child) or not self.shatters(child.state, budget)

        def hardness(x: int) -> int:
            children = options[x][0]
            return children[0 if by_label else min(1, len(children) - 1)].weight

        for x in sorted(options, key=hardness, reverse=True):
            budget.check()
            if by_label:
                tests = (children for test in (known, refuted) for children in options[x] if all(map(test, children)))
                chosen = next(tests, None)
            else:
                chosen = self._answer(parent, x, options[x][0], refuted, budget)
            if chosen is None:
                raise RuntimeError("the solver refuted a state in which the learner has no move; please report this")
            for child in chosen:
                if child.state in self.numbers:
                    siblings.setdefault(child.state, (x, child))
                elif (other := dominator(child)) is None:
                    self._list(parent, x, child)
                    siblings[child.state] = None
                elif (unnamed := siblings[other]) is not None:
                    self._list(parent, *unnamed)
                    siblings[other] = None

    def _by_label(self, state: State, x: int, budget: Budget) -> list[list[Child]]:
        """Each prediction's children, the lightest prediction first; nothing if counting alone answers x."""
        allows = {y: rows for y, rows in self.game.allows(x).items() if rows & state[1][0]}
        options = []
        for p, right in allows.items():
            budget.check()
            after = ((y, self.game.after_label(state, right, shown)) for y, shown in allows.items())
            if not (children := [_child(state, child, (p, y)) for y, child in after if child]):
                return []
            options.append(_heaviest_first(children))
        return sorted(options, key=lambda children: children[0].weight)

    def _by_reply(self, state: State, x: int) -> list[list[Child]]:
        after = self.game.after_reply(state, x)
        if len(after) < 2 or Labels.intersection(*(shown for shown, _ in after)):
            return []
        return [_heaviest_first([_child(state, child, shown) for shown, child in after])]

    def _answer(
        self, parent: int, x: int, children: list[Child], refuted: Callable[[Child], bool], budget: Budget
    ) -> list[Child] | None:
        """The children that a good prediction leaves to refute. Each child found to shatter narrows the choice."""
        threats: list[Labels] = []
        unlisted = [child.reply for child in children if child.state not in self.numbers]
        while True:
            mixture = None
            if common := Labels.intersection(*threats or unlisted[:1] or [children[0].reply]):
                for shown in unlisted:  # be right on as many of the heaviest as possible
                    common = common & shown or common
                wrong = [child for child in children if not common <= child.reply]
            elif self.gamma is not None and (mixture := _mix(threats, self.gamma, budget)):
                total = sum(weight for _, weight in mixture)
                missed = (Fraction(sum(w for y, w in mixture if y not in child.reply), total) for child in children)
                wrong = [child for child, m in zip(children, missed, strict=True) if checker.costly(m, self.gamma)]
            else:
                return None
            if (threat := next((child for child in wrong if not refuted(child)), None)) is None:
                if mixture:
                    self.mixtures.setdefault(mixture, []).append([parent, x])
                return wrong
            threats.append(threat.reply)

    def _list(self, parent: int, x: int, child: Child) -> None:
        reply = child.reply
        if isinstance(reply, frozenset):
            reply = [self.set_number[reply]] if self.game.model in checker.WITH_FAMILY else sorted(reply)
        self.entries.append([parent, x, *reply])
        self.memory -= checker.footprint(child.state)
        if child.state not in self.numbers:
            self.numbers[child.state] = len(self.entries)
            self.waiting.append(child.state)


def _mix(threats: list[Labels], gamma: Fraction, budget: Budget) -> Mixture | None:
    """A distribution, as whole weights, under which none of the sets counts as a mistake."""
    labels = sorted(Labels().union(*threats), key=int)
    wrong = tuple(sorted(sum(1 << i for i, y in enumerate(labels) if y not in shown) for shown in threats))
    value, _, shares = equilibrium(wrong, len(labels), budget)
    if checker.costly(value, gamma):
        return None
    scale = lcm(*(share.denominator for share in shares))
    return tuple((y, int(share * scale)) for y, share in zip(labels, shares, strict=True) if share)
