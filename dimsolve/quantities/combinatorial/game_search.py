"""The search that SelfDirected, Membership and Proper share: can the learner finish within a budget?"""

from abc import abstractmethod
from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import count

from dimsolve.classes.splits import Split, Splits, narrowed
from dimsolve.proofs.policy import NAMES, Move, Policy, answers
from dimsolve.quantities.combinatorial.search import Memo, Search
from dimsolve.quantities.quantity import Options
from dimsolve.support.limits import Timer
from dimsolve.support.recursion import Recursive, unwind


class GameSearch(Search):
    """A game whose positions are sets of rows, and in which every round removes a row and uses up an instance."""

    play: str

    def __init__(self, splits: Splits, options: Options) -> None:
        super().__init__(splits, options)
        self._bounds = Memo[tuple[int, int]](splits.room)

    @abstractmethod
    def choose(self, rows: int, budget: int, splits: Sequence[Split], timer: Timer) -> Recursive[Move | None]:
        """Return a move that keeps within a budget of at least 1, or None. The splits are those of the rows."""

    def most(self, size: int) -> int:
        """Return a budget that is enough for any so many rows."""
        return size - 1

    def within(self, rows: int, budget: int, splits: Sequence[Split], timer: Timer) -> Recursive[bool]:
        """Say whether the budget is enough for the rows. The splits are those of any set that holds them."""
        lower, upper = self._bounds.get(rows) or (1, self.most(rows.bit_count()))
        if budget >= upper or budget < lower:
            return budget >= upper
        timer.check()
        splits = narrowed(splits, rows)
        is_enough = budget >= len(splits) or (yield from self.choose(rows, budget, splits, timer)) is not None
        self._bounds.remember(rows, (lower, budget) if is_enough else (budget + 1, upper))
        return is_enough

    def value_of(self, rows: int, timer: Timer) -> int:
        """Return the least budget that is enough for the rows."""
        return next(budget for budget in count() if unwind(self.within(rows, budget, self.splits.distinct, timer)))

    def attain(self, value: int, timer: Timer) -> int | None:
        return value if unwind(self.within(self.splits.everyone, value, self.splits.distinct, timer)) else None

    def witness(self, value: int, timer: Timer) -> Policy:
        """Go from the larger sets to the smaller, so that each has its least budget when its move is chosen."""
        budgets = {self.splits.everyone: value}
        waiting = [(-self.splits.size, self.splits.everyone)]
        moves = {}
        while waiting:
            timer.check()
            rows = heappop(waiting)[1]
            budget, splits = budgets[rows], narrowed(self.splits.distinct, rows)
            # A strategy that names rows reaches very many small sets, and those need no move.
            if not splits or (self.play == NAMES and budget >= min(rows.bit_count() - 1, len(splits))):
                continue
            move = unwind(self.choose(rows, budget, splits, timer))
            assert move is not None
            moves[rows] = move
            for _, label, left in answers(self.splits, rows, move):
                if left not in budgets:
                    heappush(waiting, (-left.bit_count(), left))
                budgets[left] = min(budgets.get(left, value), budget - (label != move.prediction))
            self.splits.make_room(len(budgets))
        return Policy(self.splits, self.play, value, moves)


def largest_first(parts: Sequence[int]) -> list[int]:
    return sorted(parts, key=int.bit_count, reverse=True)
