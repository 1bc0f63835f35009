"""The checker's table for a large class: a matrix of cell numbers, not a Python object for each cell."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimsolve.checker.checker import Game, InvalidCertificate, Labels, State, Table
from dimsolve.classes.table import Codes, Numbered, first_cell
from dimsolve.support.bitsets import to_flags

_CHUNK = 1 << 22  # cells between two polls


class CodedTable(Table):
    """The cell [h, x] is `numbered[codes[h, x]]`. The class's rows may come `Numbered`, with their cells as JSON."""

    codes: Codes
    numbered: list[Labels]

    def shape(self, rows: Any) -> tuple[int, int]:
        return (len(rows.codes), rows.codes.shape[1]) if isinstance(rows, Numbered) else super().shape(rows)

    def read_rows(self, rows: Any) -> set[Labels]:
        if not isinstance(rows, Numbered):
            self.numbered = sorted(super().read_rows(rows), key=lambda cell: sorted(map(repr, cell)))
            number = {cell: code for code, cell in enumerate(self.numbered)}
            codes = [np.array([number[cell] for cell in row], np.uint32) for row in self.limits.each(self.rows)]
            self.codes = np.array(codes, np.min_scalar_type(len(number) - 1))
            return set(number)
        number, renumber = {}, []
        for code, item in enumerate(self.limits.each(rows.values)):
            try:
                renumber.append(number.setdefault(self.cell(item, "a cell"), len(number)))
            except InvalidCertificate as error:
                h, _ = first_cell(rows.codes == code)
                raise InvalidCertificate(f"class.rows[{h}] is not a row of labels: {error}") from None
        self.numbered, kind = list(number), np.min_scalar_type(len(number) - 1)
        same = len(number) == len(renumber)
        self.codes = rows.codes.astype(kind, copy=False) if same else np.array(renumber, kind)[rows.codes]
        return set(number)

    @cached_property
    def rows(self) -> list[tuple[Labels, ...]]:  # type: ignore[override]
        return [tuple(map(self.numbered.__getitem__, row.tolist())) for row in self.limits.each(self.codes)]

    @cached_property
    def code_of(self) -> dict[Labels, int]:
        return {cell: code for code, cell in enumerate(self.numbered)}

    def row_keys(self) -> Sequence[Hashable]:
        return list(self.codes.view(f"V{self.codes[0].nbytes}").ravel().tolist())

    def column(self, x: int) -> list[Labels]:
        return list(map(self.numbered.__getitem__, self.codes[:, x].tolist()))

    def cells_at(self, x: int) -> frozenset[Labels]:
        return self._palettes[x]

    @cached_property
    def _palettes(self) -> list[frozenset[Labels]]:
        count, found, known = len(self.numbered), list[frozenset[Labels]](), dict[bytes, frozenset[Labels]]()
        for left in range(0, self.width, columns := max(1, _CHUNK // count)):
            block = self.codes[:, left : left + columns]
            present, starts = np.zeros((block.shape[1], count), np.bool_), np.arange(block.shape[1]) * count
            for top in self.limits.each(range(0, self.size, rows := max(1, (1 << 16) // block.shape[1]))):
                present.ravel()[block[top : top + rows] + starts] = True
            for flags in self.limits.each(present):
                if (key := np.packbits(flags).tobytes()) not in known:
                    known[key] = frozenset(map(self.numbered.__getitem__, np.flatnonzero(flags).tolist()))
                found.append(known[key])
        return found


def last_levels(game: Game, start: State) -> NDArray[np.int32]:
    """For each row, the last level of the start that holds it, or −1."""
    size = game.rules.table.size
    tops = np.full(size, -1, np.int32)
    for level in game.limits.each(start[1]):
        tops += to_flags(level & (1 << size) - 1, size)
    return tops
