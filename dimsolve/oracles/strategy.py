"""The upper-bound proof: list the states that the learner's strategy can meet, as the checker's game has them.

The solver only chooses the learner's moves. Whatever it says, the checker's rules decide what the list proves.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import accumulate
from math import inf, lcm
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from dimsolve.backends.matrix_game import equilibrium
from dimsolve.certificates import checker
from dimsolve.certificates.checker import Game, Label, Labels, Reply, Rules, State, within
from dimsolve.oracles.table import TableOracle, TablePosition
from dimsolve.support.bitsets import from_flags, to_flags
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget

Shatters = Callable[[State, Budget], bool]
Mixture = tuple[tuple[Label, int], ...]


class Child(NamedTuple):
    weight: int
    state: State
    reply: Reply


Test = Callable[[Child], bool]


def prove(
    oracle: TableOracle, rows: Sequence[int], rules: Rules, bound: int, budget: Budget
) -> tuple[dict[str, Any] | None, str | None]:
    """The "upper" object for a true `bound`, or for the best one within the limits, if any; and the limit hit.

    The checker's `rules` are those of the given `rows` of the oracle's class.
    """
    shatters, memory = _asker(oracle, rows), min(oracle.settings.memory, checker.STATE_BYTES * checker.MAX_BYTES)
    try:
        game, extra, table = Game(rules, None, budget.check), {}, rules.table
    except LimitReached as limit:
        return None, limit.reason

    def start(bound: int) -> State | None:
        return game.start(bound + 1)

    def proof(bound: int) -> _Proof:
        return _Proof(game, rules.claim.gamma, start(bound), shatters, memory)

    family = oracle.problem.model.family
    if family and start(bound) and (helly := _helly(table.family, budget.part(budget.remaining / 4))):
        game, extra = Game(rules, helly, budget.check), {"helly": helly}
    wanted = proof(bound)
    try:
        return {"bound": bound, **extra, **wanted.finish(budget.part(budget.remaining / 2))}, None
    except LimitReached as limit:
        stopped = limit.reason
    # Looser bounds are far cheaper, so come down from the one that counting gives before going on.
    low, high = bound, bound + (rules.claim.horizon or table.size * (rules.claim.lies + 1))
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if start(middle) else (low, middle)
    best = None if start(high) else {"bound": high, **extra}  # counting may bound nothing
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


def _asker(oracle: TableOracle, rows: Sequence[int]) -> Shatters:
    size, where, tiers = len(oracle.problem.H), np.array(rows), oracle.problem.model.lies + 1

    def spread(mask: int) -> int:
        if len(rows) == size:
            return mask
        flags = np.zeros((tiers, size), np.bool_)
        flags[:, where] = to_flags(mask, tiers * len(rows)).reshape(tiers, -1)
        return from_flags(flags.ravel())

    def shatters(state: State, budget: Budget) -> bool:
        need, levels, rounds = state
        exactly = (low ^ high for low, high in zip(levels, (*levels[1:], 0), strict=True))
        position = {offset: spread(mask) for offset, mask in enumerate(exactly) if mask}
        return oracle.reaches(TablePosition(position, -1, None if rounds == inf else int(rounds)), need, budget)

    return shatters


class _Proof:
    """A list of refuted states that grows until it is closed. After the time limit it can be taken up again."""

    def __init__(self, game: Game, gamma: Fraction | None, root: State | None, shatters: Shatters, memory: int) -> None:
        self.game, self.gamma, self.shatters, self.memory = game, gamma, shatters, memory
        self.numbers = {} if root is None else {root: 0}
        self.waiting = list(self.numbers)
        self.entries: list[list[Any]] = []
        self.mixtures: dict[Mixture, list[list[int]]] = {}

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
        game, options = self.game, dict[int, list[Child]]()
        for x in range(game.rules.table.width):
            budget.check()
            if not game.holds(state, x, lambda child: False):  # counting alone does not answer x
                after = ((reply, game.after(state, reply)) for reply, _ in game.replies(x))
                children = [Child(checker.weight(c[1]) << state[0] - c[0], c, reply) for reply, c in after if c]
                options[x] = sorted(children, key=lambda child: -child.weight)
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
            """The weight of the lightest child that the adversary needs."""
            answered = accumulate((child.reply.wrong for child in options[x]), or_)
            return next(c.weight for c, mask in zip(options[x], answered, strict=True) if mask == game.everything(x))

        for x in sorted(options, key=hardness, reverse=True):
            budget.check()
            chosen = self._answer(parent, x, options[x], known, refuted, budget)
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

    def _answer(
        self, parent: int, x: int, children: list[Child], known: Test, refuted: Test, budget: Budget
    ) -> list[Child] | None:
        """The children that a good prediction leaves to refute. Each child found to shatter narrows the choice."""
        threats: list[Labels] = []
        unanswered = self.game.everything(x)
        while True:
            mixture = None
            if liked := unanswered:
                for child in children:  # be right on as many of the heaviest as possible
                    if (spared := liked & ~child.reply.wrong) not in (0, liked) and not known(child):
                        liked = spared
                wrong = [child for child in children if child.reply.wrong & liked & -liked]
            elif self.gamma is not None and (mixture := _mix(threats, self.gamma, budget)):
                wrong = [child for child in children if checker.misses(dict(mixture), child.reply.shown, self.gamma)]
            else:
                return None
            if (threat := next((child for child in wrong if not refuted(child)), None)) is None:
                if mixture:
                    self.mixtures.setdefault(mixture, []).append([parent, x])
                return wrong
            threats.append(threat.reply.shown)
            unanswered &= ~threat.reply.wrong

    def _list(self, parent: int, x: int, child: Child) -> None:
        self.entries.append([parent, x, *child.reply.name])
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
