"""Expected mistakes where the moves part the version space: a search that counting bounds cut short.

An instance is dropped once the bounds on its children show that it cannot beat the best so far. A child is asked only
whether it exceeds what it would have to. So a class with a balanced tree costs little more than that tree.
"""

from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq

from dimsolve.encodings.solvers.matrix_game import Saddle
from dimsolve.quantities.randomized.game import Costs, StreamGame
from dimsolve.quantities.randomized.plans import LearnerPlan, Turn
from dimsolve.quantities.randomized.positions import ENTRY_BYTES, LiveMoves, PositionSearch, StreamPosition
from dimsolve.quantities.randomized.states import Representatives
from dimsolve.quantities.randomized.subtables import Subtables, has_plain_labels
from dimsolve.support.limits import Timer
from dimsolve.support.recursion import Recursive, unwind

_ZERO = fmpq(0)


class Known(NamedTuple):
    """An upper bound on a value, and whether it is the value."""

    upper: fmpq
    exact: bool


def _version_space(at: StreamPosition) -> int:
    """Return the live hypotheses as a bitset. In these games none of them has a cost."""
    return at.costs[0][1]


class Pruned(PositionSearch):
    """The *hope* of an instance is the value that it would have if every child met its counting bound."""

    def __init__(self, game: StreamGame) -> None:
        super().__init__(game, Subtables(game) if has_plain_labels(game) else Representatives(game))
        self.memo: dict[StreamPosition, Known] = {}
        self.representatives: dict[Costs, Costs] = {}
        # By the table, the rounds and the sizes of the parts. The float is there to make sorting quick.
        self.hopes: dict[object, tuple[float, fmpq]] = {}

    def position(self, costs: Costs, rounds: int) -> StreamPosition:
        """Cut the rounds to those that can count, each of which costs the adversary a hypothesis."""
        _, space = costs[0]
        return StreamPosition(costs, min(rounds, space.bit_count() - 1))

    def ceiling(self, at: StreamPosition) -> fmpq:
        _, space = at.costs[0]
        return self.game.ceiling(space.bit_count(), at.rounds)

    def value(self, at: StreamPosition, timer: Timer) -> fmpq:
        return unwind(self._bound(self.alike(at, timer), _ZERO, timer)).upper

    def learner(self, at: StreamPosition, rounds: int) -> "_PrunedLearner":
        serves_any_horizon = rounds >= self.game.size - 1
        return _PrunedLearner(self, Promise(at, self.value(at, Timer())), None if serves_any_horizon else rounds)

    def best_instance(self, at: StreamPosition, timer: Timer) -> tuple[LiveMoves, Saddle]:
        value = self.value(at, timer)
        for _, x in self._by_hope(at, timer):
            live = self.live_moves(at.costs, x)
            if unwind(self._bound_instance(live, at.rounds, value, timer, must_exceed=False)).upper >= value:
                found = self.exact_saddle(live, at.rounds, timer)
                if found.value == value:
                    return live, found
        raise AssertionError("no instance attains the value")

    def alike(self, at: StreamPosition, timer: Timer) -> StreamPosition:
        """Return the position that stands for this one in the memo."""
        if at.rounds and at.costs not in self.representatives:
            self.hold(3 * ENTRY_BYTES + self.game.size // 3)
            self.representatives[at.costs] = self.representative(at.costs, timer)
        return StreamPosition(self.representatives.get(at.costs, at.costs), at.rounds)

    def _known(self, at: StreamPosition) -> Known:
        if known := self.memo.get(at):
            return known
        upper = self.ceiling(at)
        return Known(upper, exact=not upper)

    def _by_hope(self, at: StreamPosition, timer: Timer) -> list[tuple[fmpq, int]]:
        """Return an instance for each way to split the version space, after its hope; the highest first."""
        space = _version_space(at)
        by_split = {}
        for x, column in enumerate(self.game.columns):
            timer.check()
            parts = [space & move[0][1] for move in self.game.move_costs(x)]
            if len(parts) - parts.count(0) < 2:
                continue
            split = (column.table, *parts)
            if split in by_split:
                continue
            sizes = (column.table, at.rounds, *map(int.bit_count, parts))
            if sizes not in self.hopes:
                self.hold(2 * ENTRY_BYTES + 8 * len(parts))
                live = self.live_moves(at.costs, x)
                ceilings = [self.ceiling(child) for child in self.children(live, at.rounds)]
                hope = self.saddle(live, ceilings, timer).value
                self.hopes[sizes] = float(hope), hope
            by_split[split] = *self.hopes[sizes], x
        return [(hope, x) for _, hope, x in sorted(by_split.values(), key=lambda entry: entry[:2], reverse=True)]

    def _bound(self, at: StreamPosition, floor: fmpq, timer: Timer) -> Recursive[Known]:
        """Return the value of a position, or an upper bound that is at most `floor`."""
        known = self._known(at)
        if known.exact or known.upper <= floor:
            return known
        best = _ZERO  # the highest exact value of an instance
        rest = _ZERO  # the highest bound of the others
        for hope, x in self._by_hope(at, timer):
            needed = max(best, floor)
            if hope <= needed:
                rest = max(rest, hope)
                break
            live = self.live_moves(at.costs, x)
            found = yield self._bound_instance(live, at.rounds, needed, timer, must_exceed=True)
            if found.exact:
                best = max(best, found.upper)
            else:
                rest = max(rest, found.upper)
            if best == known.upper:
                break
        if at not in self.memo:
            self.hold(2 * ENTRY_BYTES)
        if len(self.memo) % 1024 == 0:
            timer.report(f"{len(self.memo):,} positions")
        known = self.memo[at] = Known(max(best, rest), exact=best >= rest)
        return known

    def _bound_instance(
        self, live: LiveMoves, rounds: int, floor: fmpq, timer: Timer, *, must_exceed: bool
    ) -> Recursive[Known]:
        """Return the value of an instance, or a bound that is below `floor`; if it `must_exceed`, at most `floor`."""
        children = [self.alike(child, timer) for child in self.children(live, rounds)]
        while True:
            known = list(map(self._known, children))
            value, replies, _ = self.saddle(live, [child.upper for child in known], timer)
            # The adversary's mixture attains the value as soon as the children that it uses are exact.
            unsure = [i for i in replies if not known[i].exact]
            if not unsure or value < floor or (must_exceed and value == floor):
                return Known(value, exact=not unsure)
            i = min(unsure, key=lambda i: _version_space(children[i]).bit_count())
            # The value falls by no more than the child's weight times the child's fall.
            needed = known[i].upper - (value - floor) / replies[i] if must_exceed else _ZERO
            yield self._bound(children[i], needed, timer)


class Promise(NamedTuple):
    """A position, and the most that the learner may concede from it."""

    at: StreamPosition
    bound: fmpq

    def __hash__(self) -> int:
        return hash(self.at)


@dataclass(frozen=True)
class _PrunedLearner(LearnerPlan):
    """It takes the counting bound for a child wherever that keeps its promise, which keeps its certificate small."""

    search: Pruned
    start: Promise
    rounds: int | None

    def turn(self, state: Promise, x: int, timer: Timer) -> Turn:
        search = self.search
        live = search.live_moves(state.at.costs, x)
        if not live.moves:
            return Turn({0: fmpq(1)}, lambda p, move: None)
        if live.children == (state.at.costs,):  # the round changes nothing, so it need not count
            weights = search.saddle(live, [_ZERO], timer).predictions
            return Turn(weights, lambda p, move: state if move in live.moves else None)
        children = search.children(live, state.at.rounds)
        bounds = list(map(search.ceiling, children))
        unsure = set(range(len(children)))
        found = search.saddle(live, bounds, timer)
        while found.value > state.bound:
            i = max(sorted(unsure.intersection(found.replies)), key=bounds.__getitem__)
            unsure.remove(i)
            bounds[i] = search.value(children[i], timer)
            found = search.saddle(live, bounds, timer)
        after = dict(zip(live.moves, map(Promise, children, bounds), strict=True))
        return Turn(found.predictions, lambda p, move: after.get(move))

    def is_trivial(self, state: Promise) -> bool:
        return state.bound == self.search.ceiling(state.at)

    def renamed(self, state: Promise, timer: Timer) -> tuple[Promise, list[int]] | None:
        subtables = self.search.representative
        other = self.search.alike(state.at, timer)
        if other == state.at or not isinstance(subtables, Subtables):
            return None
        return Promise(other, state.bound), subtables.renaming(_version_space(state.at), _version_space(other), timer)
