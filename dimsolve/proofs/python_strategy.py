"""The learner's strategy, listed in Python: for sat, cpsat and MSdim. specs/certificates.md names the rules."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise
from math import lcm
from typing import NamedTuple

from dimsolve.encodings.solvers.matrix_game import equilibrium
from dimsolve.engines.game_solver import GameSolver
from dimsolve.games.menus import answers
from dimsolve.games.state import State
from dimsolve.proofs.counting import open_children
from dimsolve.proofs.strategy import Listing, Mixture, Strategy
from dimsolve.support.bitsets import lowest, union
from dimsolve.support.errors import LimitReached
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer


class _Child(NamedTuple):
    """A state after one round, which counting leaves open."""

    state: State
    reply: int  # a position in the menu
    wrong: int  # the predictions that the reply answers
    promise: float


_Test = Callable[[_Child], bool]


def list_states(solver: GameSolver, bound: Value, start: State, timer: Timer) -> Strategy:
    """List the states that the learner can meet from a start that is refuted."""
    lister = PythonLister(solver, start, timer)
    poll = timer.counting(f"proving the bound {bound}: {{:,}} states")
    while lister.waiting:
        poll(len(lister.entries))
        lister.expand(lister.waiting.pop())
    return Strategy(bound, lister.game, Listing.of(lister.entries, lister.cites), mixtures=lister.mixtures)


class PythonLister:
    """A list of refuted states that grows until it is closed."""

    def __init__(self, solver: GameSolver, start: State, timer: Timer) -> None:
        self.solver = solver
        self.game = solver.game(timer)
        self.timer = timer
        self.memory = solver.settings.memory
        self.numbers = {start: 0}
        self.waiting = [start]
        self.entries: list[tuple[int, int, int]] = []
        self.cites: list[list[int]] = []
        self.mixtures: dict[tuple[int, int], Mixture] = {}

    def expand(self, state: State) -> None:
        """Choose a prediction at every instance, and list the children that are not yet covered.

        Heavy children come first, since they may hold the others.
        """
        options = {x: self._children(state, x) for x in range(self.game.instances) if self._is_open(state, x)}
        if not options or self.has_fixed_predictor(state):
            return
        parent = self.numbers[state]
        siblings: list[State] = []
        cited = []
        is_last = cache(self.is_last)

        def is_held(child: _Child) -> bool:
            return any(child.state.within(other) for other in siblings)

        def is_known(child: _Child) -> bool:
            return child.state in self.numbers or is_held(child)

        def is_refuted(child: _Child) -> bool:
            self.timer.check()
            return is_known(child) or is_last(child.state) or not self._shatters(child.state)

        for x in sorted(options, key=partial(self._hardness, options), reverse=True):
            self.timer.check()
            for child in self._answer(parent, x, options[x], is_known, is_refuted):
                if is_held(child):
                    continue
                if child.state in self.numbers:
                    cited.append(self.numbers[child.state])
                elif is_last(child.state):
                    continue
                else:
                    self._list(parent, x, child)
                siblings.append(child.state)
        if cited:
            self.cites.append([parent, *cited])

    def is_last(self, state: State) -> bool:
        """U10: say whether counting refutes the state one round later."""
        return not state.is_won and not any(self._is_open(state, x) for x in range(self.game.instances))

    def has_fixed_predictor(self, state: State) -> bool:
        """U6: say whether the most popular prediction at each instance errs less often than any hypothesis needs."""
        if not self.game.facts.halving:
            return False
        erring = [state.space] + [0] * int(state.depth)  # erring[n]: those on which it errs n times or more
        for x in range(self.game.instances):
            self.timer.check()
            menu = self.game.menu(x)
            replies = menu.replies(self.timer)
            risky = [union(replies[r].charged for r in some) for some in answers(replies, len(menu.predictions))]
            wrong = min((state.space & rows for rows in self.game.rows(x, risky)), key=int.bit_count)
            erring[1:] = [more | fewer & wrong for fewer, more in pairwise(erring)]
        return not any(rows & erring[int(state.depth - cost.loss)] for cost, rows in state.position.items())

    def _is_open(self, state: State, x: int) -> bool:
        """Say whether counting alone leaves the learner no prediction at x."""
        menu = self.game.menu(x)
        replies = menu.replies(self.timer)
        answered = 0
        for number, _ in open_children(self.game, state, x, self.timer):
            answered |= replies[number].wrong
            if answered == menu.everything:
                return True
        return False

    def _children(self, state: State, x: int) -> list[_Child]:
        replies = self.game.menu(x).replies(self.timer)
        children = [
            _Child(child, number, replies[number].wrong, self.game.bounds.promise(child))
            for number, child in open_children(self.game, state, x, self.timer)
        ]
        return sorted(children, key=lambda child: -child.promise)

    def _hardness(self, options: dict[int, list[_Child]], x: int) -> float:
        """Return the promise of the lightest child that the adversary needs at x."""
        unanswered = self.game.menu(x).everything
        for child in options[x]:
            unanswered &= ~child.wrong
            if not unanswered:
                break
        return child.promise

    def _shatters(self, state: State) -> bool:
        return self.solver.shatters(self.game.state(state.position, state.depth, state.rounds), self.timer)

    def _answer(self, parent: int, x: int, children: list[_Child], is_known: _Test, is_refuted: _Test) -> list[_Child]:
        """Return the children that a good prediction leaves to refute. Each that shatters narrows the choice."""
        threats: list[int] = []  # the predictions that each such child answers
        while True:
            mixture = None
            if safe := self.game.menu(x).everything & ~union(threats):
                prediction = _likeliest(safe, children, is_known)
                wrong = [child for child in children if child.wrong >> prediction & 1]
            else:
                mixture = self._mix(x, threats)
                wrong = [child for child in children if self._is_costly(_chance_of(child.wrong, mixture))]
            threat = next((child for child in wrong if not is_refuted(child)), None)
            if threat is None:
                if mixture:
                    self.mixtures[parent, x] = mixture
                return wrong
            threats.append(threat.wrong)

    def _mix(self, x: int, threats: list[int]) -> Mixture:
        """Find a distribution of predictions under which none of the threats counts as a mistake."""
        if self.solver.problem.model.gamma is not None:
            value, _, shares = equilibrium(tuple(sorted(threats)), len(self.game.menu(x).predictions), self.timer)
            if not self._is_costly(value):
                scale = lcm(*(share.denominator for share in shares))
                return tuple((p, int(share * scale)) for p, share in enumerate(shares) if share)
        raise RuntimeError("the solver refuted a state in which the learner has no move; please report this")

    def _is_costly(self, chance: Fraction) -> bool:
        """Say whether a mistake with this probability counts at the model's scale."""
        return chance > 0 and chance >= (self.solver.problem.model.gamma or 0)

    def _list(self, parent: int, x: int, child: _Child) -> None:
        self.memory -= 300 + sum(rows.bit_length() // 7 + 40 for rows in child.state.position.values())
        if self.memory < 0:
            raise LimitReached("memory")
        self.entries.append((parent, x, child.reply))
        self.numbers[child.state] = len(self.entries)
        self.waiting.append(child.state)


def _likeliest(safe: int, children: list[_Child], is_known: _Test) -> int:
    """Choose, of the safe predictions, one that escapes as many of the heaviest new children as it can."""
    for child in children:
        spared = safe & ~child.wrong
        if spared not in (0, safe) and not is_known(child):
            safe = spared
    return lowest(safe)


def _chance_of(predictions: int, mixture: Mixture) -> Fraction:
    return Fraction(sum(weight for p, weight in mixture if predictions >> p & 1), sum(weight for _, weight in mixture))
