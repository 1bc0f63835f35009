"""The learner's strategy, listed in Python: for sat, cpsat and MSdim.

The solver only chooses the learner's moves. Whatever it says, the checker's rules decide what the list proves.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import accumulate
from math import inf, lcm
from operator import or_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimsolve.checker import checker
from dimsolve.checker.checker import Game, Label, Labels, Reply, State, within
from dimsolve.encodings.solvers.matrix_game import equilibrium
from dimsolve.oracles.table import TableOracle, TablePosition
from dimsolve.proofs.strategy import Links, Strategy
from dimsolve.support.bitsets import from_flags, to_flags
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget

Mixture = tuple[tuple[Label, int], ...]


class Child(NamedTuple):
    weight: int
    state: State
    reply: Reply


Test = Callable[[Child], bool]


def position_of(state: State) -> TablePosition:
    """The position whose value reaches the state's need if the state shatters."""
    _, levels, rounds = state
    exactly = (low ^ high for low, high in zip(levels, (*levels[1:], 0), strict=True))
    return TablePosition(
        {j: mask for j, mask in enumerate(exactly) if mask}, -1, None if rounds == inf else int(rounds)
    )


def list_states(
    oracle: TableOracle, game: Game, rows: NDArray[Any], bound: int, start: State, budget: Budget
) -> Strategy:
    """The checker's game is that of the given `rows` of the oracle's class."""
    proof = _Proof(oracle, game, rows, start, budget)
    poll = budget.counting(f"proving the bound {bound}: {{:,}} states")
    while proof.waiting:
        poll(len(proof.entries))
        proof.expand(proof.waiting.pop())
    mixtures = [{"weights": list(map(list, weights)), "at": at} for weights, at in proof.mixtures.items()]
    states = np.array(proof.entries, np.int32).reshape(-1, 3)
    return Strategy(bound, {"mixtures": mixtures} if mixtures else {}, list(proof.names), states, Links.of(proof.cites))


class _Proof:
    """A list of refuted states that grows until it is closed."""

    def __init__(self, oracle: TableOracle, game: Game, rows: NDArray[Any], start: State, budget: Budget) -> None:
        self.oracle, self.game, self.rows, self.budget = oracle, game, rows, budget
        self.gamma, self.memory = game.rules.claim.gamma, oracle.settings.memory
        self.numbers, self.waiting = {start: 0}, [start]
        self.names: dict[tuple[Label, ...], int] = {}
        self.entries: list[tuple[int, int, int]] = []
        self.cites: list[list[int]] = []
        self.mixtures: dict[Mixture, list[list[int]]] = {}

    def expand(self, state: State) -> None:
        """Choose a prediction at every instance, and list the children that are not yet covered.

        Heavy children come first, since they may hold the others.
        """
        game, options = self.game, dict[int, list[Child]]()
        for x in range(game.rules.table.width):
            if not game.holds(state, x):
                after = ((step.reply, game.after(state, step)) for step, _ in game.steps(x))
                children = [Child(checker.weight(c[1]) << state[0] - c[0], c, reply) for reply, c in after if c]
                options[x] = sorted(children, key=lambda child: -child.weight)
        if not options or game.has_fixed_predictor(state):
            return
        parent, siblings, cited, is_last = self.numbers[state], list[State](), list[int](), cache(game.is_last)

        def held(child: Child) -> bool:
            return any(within(child.state, other) for other in siblings)

        def known(child: Child) -> bool:
            return child.state in self.numbers or held(child)

        def refuted(child: Child) -> bool:
            self.budget.check()
            return known(child) or is_last(child.state) or not self._shatters(child.state)

        def hardness(x: int) -> int:
            """The weight of the lightest child that the adversary needs."""
            answered, everything = accumulate((c.reply.wrong for c in options[x]), or_), game.rules.menu(x).everything
            return next(c.weight for c, mask in zip(options[x], answered, strict=True) if mask == everything)

        for x in sorted(options, key=hardness, reverse=True):
            self.budget.check()
            if (chosen := self._answer(parent, x, options[x], known, refuted)) is None:
                raise RuntimeError("the solver refuted a state in which the learner has no move; please report this")
            for child in (child for child in chosen if not held(child)):
                if child.state in self.numbers:
                    cited.append(self.numbers[child.state])
                elif is_last(child.state):
                    continue
                else:
                    self._list(parent, x, child)
                siblings.append(child.state)
        self.cites += [[parent, *cited]] if cited else []

    def _shatters(self, state: State) -> bool:
        need, levels, rounds = state
        return self.oracle.reaches(position_of((need, tuple(map(self._spread, levels)), rounds)), need, self.budget)

    def _spread(self, mask: int) -> int:
        size, tiers = len(self.oracle.problem.H), self.game.lies + 1
        if len(self.rows) == size:
            return mask
        flags = np.zeros((tiers, size), np.bool_)
        flags[:, self.rows] = to_flags(mask, tiers * len(self.rows)).reshape(tiers, -1)
        return from_flags(flags.ravel())

    def _answer(self, parent: int, x: int, children: list[Child], known: Test, refuted: Test) -> list[Child] | None:
        """The children that a good prediction leaves to refute. Each child found to shatter narrows the choice."""
        threats: list[Labels] = []
        unanswered = self.game.rules.menu(x).everything
        while True:
            mixture = None
            if liked := unanswered:
                for child in children:  # be right on as many of the heaviest as possible
                    if (spared := liked & ~child.reply.wrong) not in (0, liked) and not known(child):
                        liked = spared
                wrong = [child for child in children if child.reply.wrong & liked & -liked]
            elif self.gamma is not None and (mixture := _mix(threats, self.gamma, self.budget)):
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
        self.memory -= 300 + sum(level.bit_length() // 7 + 40 for level in child.state[1])
        if self.memory < 0:
            raise LimitReached("memory")
        self.entries.append((parent, x, self.names.setdefault(tuple(child.reply.name), len(self.names))))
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
