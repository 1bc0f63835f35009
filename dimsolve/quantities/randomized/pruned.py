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
from dimsolve.support.limits import Budget
from dimsolve.support.recursion import Recursive, unwind

_ZERO = fmpq(0)


class Known(NamedTuple):
    upper: fmpq
    exact: bool


class Pruned(PositionSearch):
    def __init__(self, game: StreamGame) -> None:
        super().__init__(game, (Subtables if has_plain_labels(game) else Representatives)(game))
        self.memo: dict[StreamPosition, Known] = {}
        self.chosen: dict[Costs, Costs] = {}
        self.hopes: dict[object, tuple[float, fmpq]] = {}  # by the table, the rounds and the sizes of the parts

    def position(self, costs: Costs, rounds: int) -> StreamPosition:
        """Each round that counts costs the adversary a hypothesis."""
        return StreamPosition(costs, min(rounds, costs[0][1].bit_count() - 1))

    def ceiling(self, at: StreamPosition) -> fmpq:
        return self.game.ceiling(at.costs[0][1].bit_count(), at.rounds)

    def value(self, at: StreamPosition, budget: Budget) -> fmpq:
        return unwind(self._bound(self.alike(at, budget), _ZERO, budget)).upper

    def learner(self, at: StreamPosition, rounds: int) -> "_PrunedLearner":
        return _PrunedLearner(
            self, Promise(at, self.value(at, Budget())), None if rounds >= self.game.size - 1 else rounds
        )

    def best(self, at: StreamPosition, budget: Budget) -> tuple[LiveMoves, Saddle]:
        value = self.value(at, budget)
        for _, x in self._by_hope(at, budget):
            option = self.option(at.costs, x)
            if unwind(self._attempt(option, at.rounds, value, False, budget)).upper >= value:
                values = [self.value(child, budget) for child in self.children(option, at.rounds)]
                if (found := self.saddle(option, values, budget)).value == value:
                    return option, found
        raise AssertionError("no instance attains the value")

    def alike(self, at: StreamPosition, budget: Budget) -> StreamPosition:
        if at.rounds and at.costs not in self.chosen:
            self.hold(3 * ENTRY_BYTES + self.game.size // 3)
            self.chosen[at.costs] = self.representative(at.costs, budget)
        return StreamPosition(self.chosen.get(at.costs, at.costs), at.rounds)

    def _known(self, at: StreamPosition) -> Known:
        return self.memo.get(at) or Known(upper := self.ceiling(at), not upper)

    def _by_hope(self, at: StreamPosition, budget: Budget) -> list[tuple[fmpq, int]]:
        """An instance for each way to split the version space, with its bound by counting; the highest first."""
        live, found = at.costs[0][1], {}
        for x, column in enumerate(self.game.columns):
            budget.check()
            parts = [live & move[0][1] for move in self.game.move_costs(x)]
            if sum(map(bool, parts)) > 1 and (key := (column.table, *parts)) not in found:
                if (sizes := (column.table, at.rounds, *map(int.bit_count, parts))) not in self.hopes:
                    self.hold(2 * ENTRY_BYTES + 8 * len(parts))
                    option = self.option(at.costs, x)
                    hope = self.saddle(option, list(map(self.ceiling, self.children(option, at.rounds))), budget).value
                    self.hopes[sizes] = float(hope), hope
                found[key] = *self.hopes[sizes], x
        return [(hope, x) for _, hope, x in sorted(found.values(), key=lambda entry: entry[:2], reverse=True)]

    def _bound(self, at: StreamPosition, floor: fmpq, budget: Budget) -> Recursive[Known]:
        """The value, or an upper bound that is at most `floor`."""
        if (known := self._known(at)).exact or known.upper <= floor:
            return known
        best = rest = _ZERO  # the highest exact value of an instance, and the highest bound of the others
        for hope, x in self._by_hope(at, budget):
            if hope <= (needed := max(best, floor)):
                rest = max(rest, hope)
                break
            found = yield self._attempt(self.option(at.costs, x), at.rounds, needed, True, budget)
            best, rest = (max(best, found.upper), rest) if found.exact else (best, max(rest, found.upper))
            if best == known.upper:
                break
        self.hold(2 * ENTRY_BYTES * (at not in self.memo))
        if not len(self.memo) % 1024:
            budget.report(f"{len(self.memo):,} positions")
        self.memo[at] = found = Known(max(best, rest), best >= rest)
        return found

    def _attempt(self, option: LiveMoves, rounds: int, floor: fmpq, strictly: bool, budget: Budget) -> Recursive[Known]:
        """The instance's value, or a bound that is at most `floor`; unless `strictly`, below it."""
        children = [self.alike(child, budget) for child in self.children(option, rounds)]
        while True:
            known = list(map(self._known, children))
            value, replies, _ = self.saddle(option, [child.upper for child in known], budget)
            # The adversary's mixture attains the value as soon as the children that it uses are exact.
            unsure = [i for i in replies if not known[i].exact]
            if not unsure or value < floor or (strictly and value == floor):
                return Known(value, not unsure)
            i = min(unsure, key=lambda i: children[i].costs[0][1].bit_count())
            # The value falls by no more than the child's weight times the child's fall.
            needed = known[i].upper - (value - floor) / replies[i] if strictly else _ZERO
            yield self._bound(children[i], needed, budget)


class Promise(NamedTuple):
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

    def turn(self, state: Promise, x: int, budget: Budget) -> Turn:
        search, option = self.search, self.search.option(state.at.costs, x)
        if option.children in ((), (state.at.costs,)):  # the round changes nothing, so it need not count
            weights = search.saddle(option, [_ZERO], budget).predictions if option.moves else {0: fmpq(1)}
            return Turn(weights, lambda p, move: state if move in option.moves else None)
        children = search.children(option, state.at.rounds)
        bounds, unsure = list(map(search.ceiling, children)), set(range(len(children)))
        while (found := search.saddle(option, bounds, budget)).value > state.bound:
            i = max(sorted(unsure.intersection(found.replies)), key=bounds.__getitem__)
            unsure.remove(i)
            bounds[i] = search.value(children[i], budget)
        after = dict(zip(option.moves, map(Promise, children, bounds), strict=True))
        return Turn(found.predictions, lambda p, move: after.get(move))

    def is_trivial(self, state: Promise) -> bool:
        return state.bound == self.search.ceiling(state.at)

    def renamed(self, state: Promise, budget: Budget) -> tuple[Promise, list[int]] | None:
        subtables, other = self.search.representative, self.search.alike(state.at, budget)
        if other == state.at or not isinstance(subtables, Subtables):
            return None
        return Promise(other, state.bound), subtables.renaming(state.at.costs, other.costs, budget)
