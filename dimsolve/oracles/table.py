"""The oracle of a table: it turns questions about positions, in the user's names, into states of the game."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from math import log2
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dimsolve.engines.game_solver import GameSolver
from dimsolve.games.game import Position, State, tiers_for
from dimsolve.games.round_table import Reply, RoundTable
from dimsolve.oracles.trees import build_tree
from dimsolve.proofs.tree import Node
from dimsolve.support.bitsets import from_flags, lowest, to_flags, union
from dimsolve.support.errors import InfiniteValue, InputError
from dimsolve.support.limits import Timer

if TYPE_CHECKING:
    from dimsolve.proofs.counting import Counting
    from dimsolve.proofs.proving import Lister

_MOST_NAMES = 10  # in a message


class TablePosition(NamedTuple):
    """Equal rows never part, and their offsets rise together. So the search sees only the rows in `distinct`."""

    offsets: Position
    distinct: int | None  # None if no row repeats
    rounds: int | None

    @property
    def searched(self) -> Position:
        if self.distinct is None:
            return self.offsets
        return {offset: rows & self.distinct for offset, rows in self.offsets.items() if rows & self.distinct}


class TableOracle(GameSolver):
    """An `Oracle`, whose methods that protocol describes."""

    def prepared(self, timer: Timer) -> Self:
        return self

    def position(self, names: Iterable[Hashable] | None = None, offsets: Sequence[int] | None = None) -> TablePosition:
        H, lies = self.problem.H, self.problem.model.lies
        by_offset = self._by_offset(names, offsets or self.problem.offsets)
        distinct = None
        if H.table.twins is not None and by_offset:  # of equal rows, the first with the highest offset
            highest_first = [np.flatnonzero(to_flags(by_offset[j], len(H))) for j in sorted(by_offset, reverse=True)]
            order = np.concatenate(highest_first)
            is_first = np.zeros(len(H), np.bool_)
            is_first[order[np.unique(H.table.twins[order], return_index=True)[1]]] = True
            distinct = from_flags(is_first) * tiers_for(len(H), lies)
        if lies:
            by_offset = {offset: rows * tiers_for(len(H), lies) for offset, rows in by_offset.items()}
        return TablePosition(by_offset, distinct, self.problem.horizon)

    def _by_offset(self, names: Iterable[Hashable] | None, offsets: Sequence[int] | None) -> dict[int, int]:
        H = self.problem.H
        if names is None and offsets is None:
            return {0: (1 << len(H)) - 1}
        is_live = np.full(len(H), names is None)
        if names is not None:
            is_live[H._rows_of(names)] = True
        levels = np.array(offsets, object if max(offsets) >> 62 else np.int64) if offsets else np.zeros(len(H), int)
        return {int(offset): from_flags(is_live & (levels == offset)) for offset in np.unique(levels[is_live])}

    def first_bounds(self, at: TablePosition) -> tuple[int, int] | None:
        top = max(at.offsets, default=-1)
        if self.problem.model.is_own:  # only its table can show that it has no trap
            return None if at.rounds is None else (top, top + at.rounds)
        return top, top + max(union(at.offsets.values()).bit_count() - 1, 0)

    def bounds(self, at: TablePosition, timer: Timer) -> tuple[int, int]:
        game, H = self.game(timer), self.problem.H
        trap = game.trap(union(at.searched.values()), timer) if at.rounds is None else None
        if trap:
            x, rows = trap
            raise _infinite(self.problem.model.name, H.instances[x], [H.names[h] for h in rows])
        return game.bounds(at.searched, at.rounds)

    def reaches(self, at: TablePosition, target: int, timer: Timer) -> bool:
        return self.shatters(self.game(timer).state(at.searched, target, at.rounds), timer)

    def tree(self, at: TablePosition, target: int, timer: Timer) -> Node:
        H = self.problem.H
        if not at.offsets:
            raise InputError("an empty version space has no tree")
        top = max(at.offsets)
        if target <= top:
            return Node(witness=H.names[lowest(at.searched[top])])
        state = self.game(timer).state(at.searched, target, at.rounds)
        if not self.is_compiled:
            return build_tree(self, state, timer)
        from dimsolve.proofs.kernel_tree import grow_tree

        return grow_tree(self, state, self.rows_of(at).size == len(H), timer)

    def lister(self, at: TablePosition, counting: "Counting", timer: Timer) -> "Lister":
        """Return what lists the learner's strategies from a position: the kernel if it solves the game, or Python."""
        if self.is_compiled:
            from dimsolve.proofs.kernel_strategy import KernelLister

            return KernelLister(self, counting, self.rows_of(at), timer)
        from dimsolve.proofs.python_strategy import list_states

        return partial(list_states, self, counting)

    def rows_of(self, at: TablePosition) -> NDArray[Any]:
        """Return the rows of the live hypotheses."""
        size = len(self.problem.H)
        return np.flatnonzero(to_flags(union(at.offsets.values()) & (1 << size) - 1, size))

    def keeps_offsets(self, timer: Timer) -> bool:
        return self.game(timer).keeps_offsets

    def round_table(self, x: Hashable) -> RoundTable:
        return self.game().menu(self.problem.H.column_of(x)).table

    def cells(self, at: TablePosition, x: Hashable) -> dict[int, int]:
        return self.game().live_cells(union(at.searched.values()), self.problem.H.column_of(x))

    def holders(self, x: Hashable, cells: int) -> NDArray[np.bool_]:
        game = self.game()
        (rows,) = game.rows(self.problem.H.column_of(x), [cells])
        return to_flags(rows, game.bits)[: game.hypotheses]

    def live(self, at: TablePosition) -> frozenset[Hashable]:
        return frozenset(map(self.problem.H.names.__getitem__, self.rows_of(at).tolist()))

    def after(self, at: TablePosition, x: Hashable, reply: Reply, rounds: int | None) -> TablePosition:
        return TablePosition(self.game().after(at.offsets, self.problem.H.column_of(x), reply), at.distinct, rounds)

    def advance(self, at: TablePosition, x: Hashable, reply: Reply) -> TablePosition | None:
        after = self.after(at, x, reply, None)
        return after if after.offsets else None

    def highest(self, children: Sequence[TablePosition], timer: Timer) -> int:
        downwards = range(self._ceiling(children, timer), -1, -1)
        return next((d for d in downwards if self._any_reaches(children, d, timer)), -1)

    def best(self, choices: Sequence[int], children: Callable[[int], Sequence[TablePosition]], timer: Timer) -> int:
        best, *rivals = choices
        # The best choice's score is at most the bar, which comes down only while some rival may be under it.
        bar = self._ceiling(children(best), timer) if rivals else -1
        while bar >= 0 and not all(self._surely_reaches(children(choice), bar, timer) for choice in rivals):
            if self._any_reaches(children(best), bar, timer):
                while rivals and self._any_reaches(children(rivals[0]), bar, timer):
                    del rivals[0]
                best, *rivals = rivals or [best]
            bar -= 1
        return best

    def _ceiling(self, children: Sequence[TablePosition], timer: Timer) -> int:
        return max((self.bounds(child, timer)[1] for child in children), default=-1)

    def _states(self, children: Sequence[TablePosition], target: int) -> list[State]:
        """List the questions whether each child reaches a target, those likeliest to be won first."""
        states = {self.game().state(child.searched, target, child.rounds): None for child in children}
        return sorted((state for state in states if state.space), key=lambda state: state.depth - log2(state.weight))

    def _any_reaches(self, children: Sequence[TablePosition], target: int, timer: Timer) -> bool:
        if self._surely_reaches(children, target, timer):
            return True
        return any(self.shatters(state, timer) for state in self._states(children, target))

    def _surely_reaches(self, children: Sequence[TablePosition], target: int, timer: Timer) -> bool:
        """Say yes only without a search among offsets, which can take far longer than all else in a game."""
        return any(not state.depth or self.relax(state, timer) for state in self._states(children, target))


def _infinite(model: str, x: Hashable, names: Sequence[Hashable]) -> InfiniteValue:
    some = ", ".join(map(repr, names[:_MOST_NAMES]))
    if len(names) > _MOST_NAMES:
        some += ", ..."
    who = f"one of the hypotheses {some}, and rules none of them out" if len(names) > 1 else f"the hypothesis {some}"
    return InfiniteValue(
        f"{model} is infinite on this class: the adversary can ask the instance {x!r} for ever, since every prediction "
        f"there has a truthful reply that is a mistake for {who}; a horizon makes the value finite"
    )
