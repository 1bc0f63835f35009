"""A randomised learner's game on a class: its moves at each instance, and the bounds that need no search."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import used_codes
from dimsolve.games.facts import is_resolving
from dimsolve.games.models.base import BoundModel
from dimsolve.games.stream_table import StreamTable, loss_scale, tables_by_instance
from dimsolve.support.bitsets import from_flags
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.fractions import Value, as_fraction
from dimsolve.support.limits import Timer
from dimsolve.support.sharing import Shared

_MOVE_BYTES = 700
_PAIR_BYTES = 32  # of a move and a prediction
_SMALL_TABLES = 1 << 20  # bytes that they may take under any limit

# Each cost that some live hypothesis has, lowest first, with those hypotheses as a bitset.
Costs = tuple[tuple[int, int], ...]
CostArray = NDArray[np.signedinteger[Any]]  # of 16 bits, unless it holds losses other than 0 and 1


class StreamColumn(NamedTuple):
    instance: int  # the first with these cells
    table: StreamTable
    cells: NDArray[np.integer]  # of each hypothesis, as a position in the table's


class StreamGame(Shared):
    """Equal rows are one hypothesis, and equal columns one instance.

    A move has a *cost* for each hypothesis: for regret its loss, and otherwise its lies. A hypothesis is live while its
    costs add up to at most `most_cost`. Every loss and value here is in units of 1 / `denominator`.
    """

    def __init__(self, H: HypothesisClass, model: BoundModel, regret: bool, memory: int, timer: Timer) -> None:
        self.H = H
        self.model = model
        self.regret = regret
        self.memory = memory
        self.size = H.table.distinct
        self.most_cost: float = np.inf if regret else model.lies
        self.tables: list[StreamTable] = []
        self.columns: list[StreamColumn] = []
        self.column_at: list[int] = []  # for each of the class's instances
        self._list_columns(timer)
        if regret and not all(table.moves for table in self.tables):
            raise InputError(f"{model.name} has no truth for any cell, so there is no stream")
        scale = loss_scale(self.tables)
        self.has_costs = scale is not None
        self.denominator = scale.denominator if scale else 1
        self.heaviest = self.units(scale.heaviest) if scale else 1
        self._losses: dict[StreamTable, list[Sequence[int]]] = {}
        self.move_count = sum(len(column.table.moves) for column in self.columns)
        self._move_costs: dict[int, list[Costs]] = {}
        self.is_open = all(table.is_open for table in self.tables)
        self.is_blind = all(table.is_blind for table in self.tables)
        honest = not regret and not model.lies
        # Whether the moves at an instance part the hypotheses, and each has a right prediction.
        self.splits = honest and all(map(splits, self.tables))
        # Whether each round leaves a prediction that is right for ever at its instance.
        self.settles = honest and all(is_resolving(table, timer, always=True) for table in self.tables)
        # The most that a uniform guess concedes in a round.
        means = (fmpq(sum(losses), len(losses)) for table in self.tables for losses in self.losses(table))
        self.guess = max(means, default=fmpq(0))
        self.idle_cost = self._idle_cost(timer)

    def units(self, loss: Value) -> int:
        return int(loss * self.denominator)

    def in_full(self, value: fmpq) -> Fraction:
        """Return a value that is in units as a loss."""
        return as_fraction(value) / self.denominator

    def _list_columns(self, timer: Timer) -> None:
        """List each distinct column once. Columns that have the same cells and rules share a table."""
        H = self.H
        twins = H.table.twins
        rows = slice(None) if twins is None else np.flatnonzero(twins == np.arange(len(twins)))
        self.rows = np.arange(len(H))[rows]  # of the hypotheses in the class
        numbers: dict[tuple[StreamTable, bytes], int] = {}
        tables: dict[StreamTable, None] = {}
        table_bytes = 0
        for x, table in enumerate(tables_by_instance(self.model, H, self.regret, timer)):
            codes = H.table.codes[rows, x]
            number = numbers.setdefault((table, codes.tobytes()), len(numbers))
            self.column_at.append(number)
            if number < len(self.columns):
                continue
            if table not in tables:
                tables[table] = None
                table_bytes += len(table.moves) * (_MOVE_BYTES + _PAIR_BYTES * len(table.predictions))
                if table_bytes > max(self.memory, _SMALL_TABLES):
                    raise LimitReached("memory")
            used = used_codes(codes, len(H.cell_sets))
            self.columns.append(StreamColumn(x, table, np.searchsorted(used, codes).astype(codes.dtype)))
        self.tables += tables

    def losses(self, table: StreamTable) -> list[Sequence[int]]:
        """Return the learner's losses by move and prediction."""
        if table not in self._losses:
            whole: list[Any] = [move.losses for move in table.moves]
            self._losses[table] = [list(map(self.units, some)) for some in whole] if self.has_costs else whole
        return self._losses[table]

    def _costs_by_cell(self, table: StreamTable) -> CostArray:
        """Return them by move and cell. An unexplained move costs one lie too many, or for regret 1."""
        if self.regret and self.has_costs:
            return np.array([list(map(self.units, table.losses_of_cells(move))) for move in table.moves], np.int64)
        by_cell = np.full((len(table.moves), len(table.cells)), self.model.lies + 1, np.int16)
        for row, move in zip(by_cell, table.moves, strict=True):
            row[list(move.lies)] = list(move.lies.values())
        return by_cell

    def costs(self, column: StreamColumn) -> CostArray:
        """Return them by move and hypothesis."""
        return self._costs_by_cell(column.table).take(column.cells, axis=1)

    def move_costs(self, x: int) -> list[Costs]:
        """Return the costs of each move as bitsets, without the hypotheses that it rules out."""
        if x not in self._move_costs:
            column = self.columns[x]
            found = []
            for move, row in zip(column.table.moves, self.costs(column), strict=True):
                possible = set(np.unique(row).tolist()) if self.regret else set(move.lies.values())
                levels = [(cost, from_flags(row == cost)) for cost in sorted(possible)]
                found.append(tuple((cost, hypotheses) for cost, hypotheses in levels if hypotheses))
            self._move_costs[x] = found
        return self._move_costs[x]

    def all_costs(self, timer: Timer) -> CostArray:
        """Return the costs of the moves at every instance in turn."""
        blocks = []
        for column in self.columns:
            timer.check()
            blocks.append(self.costs(column))
        return np.concatenate(blocks)

    def ceiling(self, hypotheses: int, rounds: int) -> fmpq:
        """Return an upper bound by guessing, or by counting the live hypotheses."""
        if self.splits:
            return min(self.guess * min(rounds, hypotheses - 1), self.heaviest * balanced(hypotheses))
        return self.guess * rounds

    @property
    def rounds_to_end(self) -> int:
        """If the game settles, a length past which no stream can force more.

        Each round that counts rules out a hypothesis, or settles an instance. One more shows that none is left.
        """
        return max(1, self.size - 1) if self.splits else len(self.columns) + 1

    def first_upper(self, horizon: int | None) -> fmpq:
        """Return the upper bound at the start, where a deterministic learner's bound by halving serves too."""
        bounds = [fmpq(self.heaviest * (self.size.bit_length() - 1))] if self.settles else []
        if horizon is not None or self.splits:
            bounds.append(self.ceiling(self.size, self.size if horizon is None else horizon))
        return min(bounds)

    def _idle_cost(self, timer: Timer) -> int:
        """Return the most that regret can fall in a round: nothing, if each hypothesis has a move without a loss."""
        if not self.regret:
            return 0
        has_free_move = {}
        for table in self.tables:
            timer.check()
            has_free_move[table] = (self._costs_by_cell(table) == 0).any(axis=0)
        can_idle = np.zeros(self.size, np.bool_)
        for column in self.columns:
            can_idle |= has_free_move[column.table][column.cells]
        return 0 if can_idle.all() else self.heaviest


def splits(table: StreamTable) -> bool:
    """Return whether the learner sees each move, no cell explains two, and each has a right prediction."""
    explaining = [c for move in table.moves for c in move.lies]
    can_be_right = all(move.wrong != table.everything for move in table.moves)
    return table.is_open and can_be_right and len(explaining) == len(set(explaining))


@lru_cache(1 << 16)
def balanced(hypotheses: int) -> fmpq:
    """Return half the mean depth, under fair coins, of the most balanced binary tree with so many leaves."""
    depth = hypotheses.bit_length() - 1
    return (depth - 1 + fmpq(hypotheses, 1 << depth)) / 2
