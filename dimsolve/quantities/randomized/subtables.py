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
from dimsolve.support.limits import Timer

_MOST_ENTRIES = 4_000_000
_MOST_ROUNDS = 12
# A key costs more than a step of the search, so sizes at which keys seldom match get only one now and then. Each size
# has a credit, which grows by 1 with every question, pays the price of a key, and is rewarded for a match.
_FIRST_CREDIT = 1000
_PRICE = 20
_REWARD = 50


def has_plain_labels(game: StreamGame) -> bool:
    """Return whether a round depends only on how it parts the class: no costs, no prediction right for two moves."""
    rights = [[table.everything ^ move.wrong for move in table.moves] for table in game.tables]
    return not game.has_costs and all(sum(masks) == union(masks) for masks in rights)


def _colours(sums: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return a hash of each sum, small enough that sums of hashes in floats are exact."""
    return (mixed(sums) >> np.uint64(40)).astype(float)


class Subtables:
    """Maps a version space to the first that had the same table. The game must split, with plain labels."""

    def __init__(self, game: StreamGame) -> None:
        self.game = game
        self.is_small = game.move_count * game.size <= _MOST_ENTRIES
        counts = [len(column.table.moves) for column in game.columns]
        self.move_at = np.repeat(np.arange(len(counts)), counts)  # the instance of each move
        self.explains: NDArray[np.bool_] | None = None  # by hypothesis and move
        self.first: dict[bytes, Costs] = {}
        self.credit: dict[int, int] = {}  # by the size of the version space

    def __call__(self, costs: Costs, timer: Timer) -> Costs:
        _, live = costs[0]
        size = live.bit_count()
        self.credit[size] = self.credit.get(size, _FIRST_CREDIT) + 1
        if not self.is_small or self.credit[size] < _PRICE:
            return costs
        found = self.first.setdefault(self._key(live, timer), costs)
        self.credit[size] -= _PRICE
        if found != costs:
            self.credit[size] += _REWARD
        return found

    def renaming(self, live: int, other: int, timer: Timer) -> list[int]:
        """Return, for each live hypothesis in turn, its image in another version space of the same key."""
        ours, _, _ = self._arranged(live, timer)
        theirs, _, _ = self._arranged(other, timer)
        return list(theirs[np.argsort(ours)].tolist())

    def _key(self, live: int, timer: Timer) -> bytes:
        """Return a digest of the version space's table, whatever the order of its instances and their moves."""
        rows, table, move_at = self._arranged(live, timer)
        columns: dict[int, list[bytes]] = {}
        for x, part in zip(move_at.tolist(), map(bytes, np.packbits(table.T, axis=1)), strict=True):
            columns.setdefault(x, []).append(part)
        text = repr((len(rows), sorted({tuple(sorted(column)) for column in columns.values()})))
        return blake2b(text.encode(), digest_size=32).digest()

    def _arranged(self, live: int, timer: Timer) -> tuple[NDArray[np.intp], NDArray[np.bool_], NDArray[np.intp]]:
        """Return the live hypotheses in order, the moves that each explains, and the instance of each move."""
        if self.explains is None:
            self.explains = np.ascontiguousarray(self.game.all_costs(timer).T == 0)
        rows = np.flatnonzero(to_flags(live, self.game.size))
        table = self.explains[rows]
        used = table.any(axis=0)
        used &= (np.bincount(self.move_at, used) > 1)[self.move_at]  # an instance with one move is of no use
        table = table[:, used]
        move_at = self.move_at[used]
        order = _row_order(table.astype(float), move_at)
        return rows[order], table[order], move_at


def _row_order(table: NDArray[np.float64], move_at: NDArray[np.intp]) -> NDArray[np.intp]:
    """Order the rows by refining colours. When those stop telling rows apart, a tied row gets a colour of its own."""
    row_colours = np.ones(len(table))
    colours_before = 1
    for _ in range(_MOST_ROUNDS):
        move_colours = _colours(row_colours @ table)
        instance_sums = np.bincount(move_at, move_colours)
        row_colours = _colours(row_colours + table @ _colours(move_colours + 3 * instance_sums[move_at]))
        order = np.argsort(row_colours, kind="stable")
        tied = np.flatnonzero(row_colours[order[1:]] == row_colours[order[:-1]])
        if not len(tied):
            break
        colours_now = len(table) - len(tied)
        if colours_now == colours_before:
            row_colours[order[tied[0]]] += 1
        colours_before = colours_now
    return order
