"""One version space for all whose tables are the same but for the order of rows, columns and labels.

This finds more than the class's symmetries do: in a class of intervals, only the lengths of the gaps matter. Rows are
put in order by refining colours. A poor order only misses a match, since the whole table is compared.
"""

from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from dimsolve.quantities.randomized.game import Costs, StreamGame
from dimsolve.support.bitsets import to_flags, union
from dimsolve.support.hashing import mixed
from dimsolve.support.limits import Budget

_MOST_ENTRIES = 4_000_000
_MOST_ROUNDS = 12
_FIRST_CREDIT, _PRICE, _REWARD = 1000, 20, 50


def has_plain_labels(game: StreamGame) -> bool:
    """Whether no prediction is right for two moves. A round then depends only on how it parts the hypotheses."""
    rights = [[table.everything ^ move.wrong for move in table.moves] for table in game.tables]
    return all(sum(masks) == union(masks) for masks in rights)


def _colours(sums: NDArray[np.float64]) -> NDArray[np.float64]:
    """Small enough that their sums in floats are exact."""
    return (mixed(sums) >> np.uint64(40)).astype(float)


class Subtables:
    """For games that split the version space, with plain labels."""

    def __init__(self, game: StreamGame) -> None:
        self.game, counts = game, [len(column.table.moves) for column in game.columns]
        self.is_small = game.moves * game.size <= _MOST_ENTRIES
        self.at = np.repeat(np.arange(len(counts)), counts)
        self.explains: NDArray[np.bool_] | None = None  # by hypothesis and move
        self.first: dict[bytes, Costs] = {}
        self.credit: dict[int, int] = {}  # by the size of the version space

    def __call__(self, costs: Costs, budget: Budget) -> Costs:
        """A key costs more than a step of the search, so sizes at which keys seldom match get only one now and then."""
        size = costs[0][1].bit_count()
        credit = self.credit[size] = self.credit.get(size, _FIRST_CREDIT) + 1
        if not self.is_small or credit < _PRICE:
            return costs
        found = self.first.setdefault(self._key(costs[0][1], budget), costs)
        self.credit[size] += _REWARD * (found != costs) - _PRICE
        return found

    def renaming(self, costs: Costs, other: Costs, budget: Budget) -> list[int]:
        """For each live hypothesis in turn, its image in a version space of the same key."""
        ours, theirs = (self._arranged(side[0][1], budget)[0] for side in (costs, other))
        return list(theirs[np.argsort(ours)].tolist())

    def _key(self, live: int, budget: Budget) -> bytes:
        rows, table, at = self._arranged(live, budget)
        columns: dict[int, list[bytes]] = {}
        for x, part in zip(at.tolist(), map(bytes, np.packbits(table.T, axis=1)), strict=True):
            columns.setdefault(x, []).append(part)
        text = repr((len(rows), sorted({tuple(sorted(column)) for column in columns.values()})))
        return blake2b(text.encode(), digest_size=32).digest()

    def _arranged(self, live: int, budget: Budget) -> tuple[NDArray[np.intp], NDArray[np.bool_], NDArray[np.intp]]:
        """The live hypotheses in order, the moves that each explains, and the instance of each move."""
        if self.explains is None:
            self.explains = np.ascontiguousarray(self.game.all_costs(budget).T == 0)
        table = self.explains[rows := np.flatnonzero(to_flags(live, self.game.size))]
        used = table.any(axis=0)
        used &= (np.bincount(self.at, used) > 1)[self.at]  # an instance with one move is of no use
        table, at = table[:, used], self.at[used]
        order = _order(table.astype(float), at)
        return rows[order], table[order], at


def _order(table: NDArray[np.float64], at: NDArray[np.intp]) -> NDArray[np.intp]:
    """When colours stop telling rows apart, one of the tied rows gets a colour of its own."""
    rows, count = np.ones(len(table)), 1
    for _ in range(_MOST_ROUNDS):
        moves = _colours(rows @ table)
        rows = _colours(rows + table @ _colours(moves + 3 * np.bincount(at, moves)[at]))
        order = np.argsort(rows, kind="stable")
        tied = np.flatnonzero(rows[order[1:]] == rows[order[:-1]])
        if not len(tied):
            break
        if count == (count := len(rows) - len(tied)):
            rows[order[tied[0]]] += 1
    return order
