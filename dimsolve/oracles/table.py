"""The oracle of a table: it turns questions about positions, in the user's names, into states of the game."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dimsolve.engines.game_solver import GameSolver
from dimsolve.games.cost import FREE, Cost
from dimsolve.games.round_table import Reply, RoundTable
from dimsolve.games.state import LOST, Position, State, top_offset
from dimsolve.oracles.infinite import why_infinite
from dimsolve.oracles.ladder import Deepening, Ladder
from dimsolve.oracles.trees import build_tree
from dimsolve.proofs.tree import Node
from dimsolve.support.bitsets import from_flags, lowest, to_flags, union
from dimsolve.support.errors import InputError
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer

if TYPE_CHECKING:
    from dimsolve.proofs.proving import Lister


class TablePosition(NamedTuple):
    """Equal rows never part, and their costs rise together. So the search sees only the rows in `distinct`."""

    costs: Position
    distinct: int | None  # None if no row repeats
    rounds: int | None

    @property
    def searched(self) -> Position:
        if self.distinct is None:
            return self.costs
        return {cost: rows & self.distinct for cost, rows in self.costs.items() if rows & self.distinct}


class TableOracle(GameSolver):
    """An `Oracle`, whose methods that protocol describes."""

    def prepared(self, timer: Timer) -> Self:
        return self

    def position(self, names: Iterable[Hashable] | None = None, offsets: Sequence[int] | None = None) -> TablePosition:
        H = self.problem.H
        by_offset = self._by_offset(names, offsets or self.problem.offsets)
        distinct = None
        if H.table.twins is not None and by_offset:  # of equal rows, the first with the highest offset
            highest_first = [np.flatnonzero(to_flags(by_offset[j], len(H))) for j in sorted(by_offset, reverse=True)]
            order = np.concatenate(highest_first)
            is_first = np.zeros(len(H), np.bool_)
            is_first[order[np.unique(H.table.twins[order], return_index=True)[1]]] = True
            distinct = from_flags(is_first)
        return TablePosition(by_offset, distinct, self.problem.horizon)

    def _by_offset(self, names: Iterable[Hashable] | None, offsets: Sequence[int] | None) -> Position:
        H = self.problem.H
        if names is None and offsets is None:
            return {FREE: (1 << len(H)) - 1}
        is_live = np.full(len(H), names is None)
        if names is not None:
            is_live[H._rows_of(names)] = True
        levels = np.array(offsets, object if max(offsets) >> 62 else np.int64) if offsets else np.zeros(len(H), int)
        return {Cost(int(offset)): from_flags(is_live & (levels == offset)) for offset in np.unique(levels[is_live])}

    def first_bounds(self, at: TablePosition) -> Ladder:
        top = int(top_offset(at.costs))
        if self.problem.model.is_own and at.costs:  # only its table can show what a round may cost
            return Ladder.of_whole_numbers(top, top).up_to_infinity()
        lives = union(at.costs.values()).bit_count() * (self.problem.model.lies + 1)
        return Ladder.of_whole_numbers(top, top + max(lives - 1, 0))

    def bounds(self, at: TablePosition, timer: Timer) -> Ladder:
        game, position = self.game(timer), at.searched
        bounds, prices = game.bounds, game.facts.prices
        if any(cost.spent > bounds.budget for cost in position):
            return Ladder((), 0, ends_at_infinity=True)
        ceiling = game.ceiling(position, at.rounds)
        if prices and position:
            starts, losses = [bounds.units(cost.loss) for cost in position], list(map(bounds.units, prices.losses))
            ladder = Ladder.of_sums(starts, losses, bounds.units(ceiling), bounds.denominator)
        else:
            ladder = Ladder.of_whole_numbers(int(top_offset(position)), int(ceiling))
        if not game.facts.trap or game.state(position, ceiling + bounds.unit, at.rounds) is LOST:
            return ladder
        return ladder if self._trapped(at, timer) is None else ladder.up_to_infinity()

    def _trapped(self, at: TablePosition, timer: Timer) -> Position | None:
        """Return the part of a position that is a trap, or None if there is none and so the value is finite."""
        game = self.game(timer)
        if not at.costs or (at.rounds is not None and not game.bounds.most_spent):
            return None
        trap = game.trap(at.searched, timer)
        if trap is None:
            return None
        rows = sum(1 << h for h in trap[1])
        return {cost: some & rows for cost, some in at.searched.items() if some & rows}

    def _question(self, at: TablePosition, target: Value, timer: Timer) -> State:
        """Return the state that shatters if the value reaches the target.

        Where one trap makes the value infinite by itself, the search keeps to that, and the proof is small.
        """
        game = self.game(timer)
        state = game.state(at.searched, target, at.rounds)
        if target < inf or state.is_won:
            return state
        trapped = self._trapped(at, timer)
        if trapped is None:
            return LOST
        part = game.state(trapped, target, at.rounds)
        return part if self.shatters(part, timer) else state

    def reaches(self, at: TablePosition, target: Value, timer: Timer) -> bool:
        return self.shatters(self._question(at, target, timer), timer)

    def why_infinite(self, at: TablePosition) -> str:
        return why_infinite(self.problem, self.game(), at.searched, at.rounds)

    def tree(self, at: TablePosition, target: Value, timer: Timer) -> Node:
        H = self.problem.H
        if not at.costs:
            raise InputError("an empty version space has no tree")
        if target <= top_offset(at.costs):
            return Node(witness=H.names[lowest(at.searched[max(at.searched)])])
        state = self._question(at, target, timer)
        if not self.is_compiled or state.is_won:
            return build_tree(self, state, timer)
        from dimsolve.proofs.kernel_tree import grow_tree

        return grow_tree(self, state, self.rows_of(at).size == len(H), timer)

    def lister(self, at: TablePosition, timer: Timer) -> "Lister":
        """Return what lists the learner's strategies from a position: the kernel if it solves the game, or Python."""
        if self.is_compiled:
            from dimsolve.proofs.kernel_strategy import KernelLister

            return KernelLister(self, self.rows_of(at), timer)
        from dimsolve.proofs.python_strategy import list_states

        return partial(list_states, self)

    def rows_of(self, at: TablePosition) -> NDArray[Any]:
        """Return the rows of the live hypotheses."""
        return np.flatnonzero(to_flags(union(at.costs.values()), len(self.problem.H)))

    def keeps_offsets(self, timer: Timer) -> bool:
        return self.game(timer).keeps_offsets

    def round_table(self, x: Hashable) -> RoundTable:
        return self.game().menu(self.problem.H.column_of(x)).table

    def cells(self, at: TablePosition, x: Hashable) -> dict[int, int]:
        return self.game().live_cells(union(at.searched.values()), self.problem.H.column_of(x))

    def holders(self, x: Hashable, cells: int) -> NDArray[np.bool_]:
        game = self.game()
        (rows,) = game.rows(self.problem.H.column_of(x), [cells])
        return to_flags(rows, game.hypotheses)

    def live(self, at: TablePosition) -> frozenset[Hashable]:
        return frozenset(map(self.problem.H.names.__getitem__, self.rows_of(at).tolist()))

    def after(self, at: TablePosition, x: Hashable, reply: Reply, rounds: int | None) -> TablePosition:
        return TablePosition(self.game().after(at.costs, self.problem.H.column_of(x), reply), at.distinct, rounds)

    def advance(self, at: TablePosition, x: Hashable, reply: Reply) -> TablePosition | None:
        after = self.after(at, x, reply, None)
        return after if after.costs else None

    def highest(self, children: Sequence[TablePosition], timer: Timer) -> Value:
        if self._has_close_bounds(timer):
            downwards = range(self._ceiling(children, timer), -1, -1)
            return next((d for d in downwards if self._any_reaches(children, d, timer)), -1)
        highest: Value = -1
        for child in children:
            if highest < inf and self.reaches(child, max(highest + self.game().bounds.unit, 0), timer):
                value = Deepening(partial(self.reaches, child), self.bounds(child, timer))
                value.run(timer)
                highest = value.lower
        return highest

    def best(self, choices: Sequence[int], children: Callable[[int], Sequence[TablePosition]], timer: Timer) -> int:
        best, *rivals = choices
        if not self._has_close_bounds(timer):
            score = self.highest(children(best), timer)
            for rival in rivals:
                if score >= 0 and not any(self.reaches(child, score, timer) for child in children(rival)):
                    best, score = rival, self.highest(children(rival), timer)
            return best
        # The best choice's score is at most the bar, which comes down only while some rival may be under it.
        bar = self._ceiling(children(best), timer) if rivals else -1
        while bar >= 0 and not all(self._surely_reaches(children(choice), bar, timer) for choice in rivals):
            if self._any_reaches(children(best), bar, timer):
                while rivals and self._any_reaches(children(rivals[0]), bar, timer):
                    del rivals[0]
                best, *rivals = rivals or [best]
            bar -= 1
        return best

    def _has_close_bounds(self, timer: Timer) -> bool:
        """Say whether values are whole, and counting comes near enough to them to step down from it."""
        facts = self.game(timer).facts
        return facts.halving or facts.is_cover

    def _ceiling(self, children: Sequence[TablePosition], timer: Timer) -> int:
        return int(max((self.game(timer).ceiling(child.searched, child.rounds) for child in children), default=-1))

    def _states(self, children: Sequence[TablePosition], target: int) -> list[State]:
        """List the questions whether each child reaches a target, those likeliest to be won first."""
        game = self.game()
        states = {game.state(child.searched, target, child.rounds): None for child in children}
        return sorted((state for state in states if state.space), key=game.bounds.promise, reverse=True)

    def _any_reaches(self, children: Sequence[TablePosition], target: int, timer: Timer) -> bool:
        if self._surely_reaches(children, target, timer):
            return True
        return any(self.shatters(state, timer) for state in self._states(children, target))

    def _surely_reaches(self, children: Sequence[TablePosition], target: int, timer: Timer) -> bool:
        """Say yes only without a search among offsets, which can take far longer than all else in a game."""
        return any(not state.depth or self.relax(state, timer) for state in self._states(children, target))
