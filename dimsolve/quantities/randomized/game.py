"""A randomised learner's game on a class: its moves at each instance, and the bounds that need no search."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import used_codes
from dimsolve.games.facts import is_resolving
from dimsolve.games.models.base import BoundModel
from dimsolve.games.stream_table import StreamTable, other_cells
from dimsolve.support.bitsets import from_flags, to_flags
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Budget
from dimsolve.support.sharing import Shared

_MOVE_BYTES, _PAIR_BYTES = 700, 24
_SMALL_TABLES = 1 << 20  # bytes that they may take under any limit

# Each cost that some live hypothesis has, lowest first, with those hypotheses as a bitset.
Costs = tuple[tuple[int, int], ...]


class StreamColumn(NamedTuple):
    instance: int  # the first with these cells
    table: StreamTable
    cells: NDArray[np.integer]  # of each hypothesis, as a position in the table's


class StreamGame(Shared):
    """Equal rows are one hypothesis, and equal columns one instance.

    A move has a *cost* for each hypothesis: for regret its loss, and otherwise its lies, of which `most` are allowed.
    """

    def __init__(self, H: HypothesisClass, model: BoundModel, regret: bool, memory: int, budget: Budget) -> None:
        self.H, self.model, self.regret, self.memory = H, model, regret, memory
        self.most: float = np.inf if regret else model.lies
        twins = H.table.twins
        rows = slice(None) if twins is None else np.flatnonzero(twins == np.arange(len(twins)))
        self.size = H.table.distinct
        others = other_cells(model, H.is_multi_label) if regret else []
        self.columns: list[StreamColumn] = []
        self.column_at: list[int] = []
        tables: dict[tuple[int, ...], StreamTable] = {}
        numbers: dict[bytes, int] = {}
        size = 0
        for x in range(len(H.instances)):
            budget.check()
            codes = H.table.codes[rows, x]
            self.column_at.append(number := numbers.setdefault(codes.tobytes(), len(numbers)))
            if number == len(self.columns):
                if (used := tuple(used_codes(codes, len(H.cell_sets)))) not in tables:
                    tables[used] = table = StreamTable(model, [H.cell_sets[c] for c in used], others, budget)
                    size += len(table.moves) * (_MOVE_BYTES + _PAIR_BYTES * len(table.predictions))
                    if size > max(memory, _SMALL_TABLES):
                        raise LimitReached("memory")
                self.columns.append(StreamColumn(x, tables[used], np.searchsorted(used, codes).astype(codes.dtype)))
        self.tables, self.moves = list(tables.values()), sum(len(column.table.moves) for column in self.columns)
        self._move_costs: dict[int, list[Costs]] = {}
        if regret and not self.tables[0].moves:
            raise InputError(f"{model.name} has no truth for any cell, so there is no stream")
        self.is_open = all(table.is_open for table in self.tables)
        self.is_blind = all(table.is_blind for table in self.tables)
        honest = not regret and not model.lies
        # Whether the moves at an instance part the hypotheses, and each has a right prediction.
        self.splits = honest and all(map(splits, self.tables))
        # Whether each round leaves a prediction that is right for ever at its instance.
        self.settles = honest and all(is_resolving(table, budget, always=True) for table in self.tables)
        self.guess = max(
            (fmpq(move.wrong.bit_count(), len(table.predictions)) for table in self.tables for move in table.moves),
            default=fmpq(0),
        )

    def costs(self, column: StreamColumn) -> NDArray[np.int16]:
        """By move and hypothesis. A move that cannot be explained costs one lie too many, or for regret 1."""
        by_cell = np.full((len(column.table.moves), len(column.table.cells)), self.model.lies + 1, np.int16)
        for row, move in zip(by_cell, column.table.moves, strict=True):
            row[list(move.lies)] = list(move.lies.values())
        return by_cell.take(column.cells, axis=1)

    def move_costs(self, x: int) -> list[Costs]:
        """The same as bitsets, without the hypotheses for which a move is ruled out."""
        if x not in self._move_costs:
            column, found = self.columns[x], []
            for move, row in zip(column.table.moves, self.costs(column), strict=True):
                levels = ((cost, from_flags(row == cost)) for cost in sorted({*move.lies.values(), int(self.regret)}))
                found.append(tuple(level for level in levels if level[1]))
            self._move_costs[x] = found
        return self._move_costs[x]

    def all_costs(self, budget: Budget) -> NDArray[np.int16]:
        """Those of the moves at every instance in turn."""
        blocks = []
        for column in self.columns:
            budget.check()
            blocks.append(self.costs(column))
        return np.concatenate(blocks)

    def ceiling(self, hypotheses: int, rounds: int) -> fmpq:
        """An upper bound by guessing, or by counting the live hypotheses."""
        if self.splits:
            return min(self.guess * min(rounds, hypotheses - 1), balanced(hypotheses))
        return self.guess * rounds

    def first_upper(self, rounds: int) -> fmpq:
        """At the start a deterministic learner's bound by halving serves too."""
        upper = self.ceiling(self.size, rounds)
        return min(upper, fmpq(self.size.bit_length() - 1)) if self.settles else upper

    @cached_property
    def idle_cost(self) -> int:
        """The most that regret can fall in a round: 1 if some hypothesis explains no move, and otherwise 0."""
        explains = np.zeros(self.size, np.bool_)
        for column in self.columns if self.regret else ():
            explains |= to_flags(column.table.defined, len(column.table.cells))[column.cells]
        return int(self.regret and not explains.all())


def splits(table: StreamTable) -> bool:
    explained = [c for move in table.moves for c in move.lies]
    right = all(move.wrong != table.everything for move in table.moves)
    return table.is_open and right and len(explained) == len(set(explained))


@lru_cache(1 << 16)
def balanced(hypotheses: int) -> fmpq:
    """Half the mean depth, under fair coins, of the most balanced binary tree with so many leaves."""
    depth = hypotheses.bit_length() - 1
    return (depth - 1 + fmpq(hypotheses, 1 << depth)) / 2
