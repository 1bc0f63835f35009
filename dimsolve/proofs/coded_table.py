"""The checker's table for a large class: a NumPy matrix of cell numbers, not a Python object for each cell."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np

from dimsolve.checker.checker import Cells, InvalidCertificate, Table
from dimsolve.classes.table import Codes, Numbered, first_cell, row_keys

_CHUNK = 1 << 22  # cells between two polls; a multiple of 8


class _Rows(Sequence[Sequence[int]]):
    """A matrix whose rows give Python's own integers, as the one-file checker expects."""

    def __init__(self, codes: Codes) -> None:
        self._codes = codes

    def __len__(self) -> int:
        return len(self._codes)

    @overload
    def __getitem__(self, h: int) -> Sequence[int]: ...
    @overload
    def __getitem__(self, h: slice) -> Sequence[Sequence[int]]: ...
    def __getitem__(self, h: int | slice) -> Any:
        return self._codes[h].data


class CodedTable(Table):
    """The cell [h, x] is `cells[codes[h, x]]`. The class's rows may come `Numbered`, with their cells as JSON."""

    codes: Codes

    def shape_of(self, rows: Any) -> tuple[int, int]:
        return (len(rows.codes), rows.codes.shape[1]) if isinstance(rows, Numbered) else super().shape_of(rows)

    def read_rows(self, rows: Any) -> Sequence[Sequence[int]]:
        if not isinstance(rows, Numbered):
            read = super().read_rows(rows)
            self.codes = np.array([np.array(row, self._code_type) for row in self.limits.each(read)])
            return read
        numbers = []
        for code, item in enumerate(self.limits.each(rows.values)):
            try:
                numbers.append(self.read_cell(item, "a cell"))
            except InvalidCertificate as error:
                h, _ = first_cell(rows.codes == code)
                raise InvalidCertificate(f"class.rows[{h}] is not a row of labels: {error}") from None
        if len(self.code_of) == len(numbers):
            self.codes = rows.codes.astype(self._code_type, copy=False)
        else:  # some cell is spelt in two ways
            self.codes = np.array(numbers, self._code_type)[rows.codes]
        return _Rows(self.codes)

    def unpack(self, planes: list[bytearray]) -> Sequence[Sequence[int]]:
        codes = np.zeros(self.size * self.width, self._code_type)
        for start in self.limits.each(range(0, len(codes), _CHUNK)):
            part = codes[start : start + _CHUNK]
            for plane in planes:
                part += part
                part += np.unpackbits(np.frombuffer(plane, np.uint8, offset=start // 8)[: _CHUNK // 8], count=len(part))
            if part.max() >= len(self.code_of):
                raise InvalidCertificate("class.bits names a cell that class.cells lacks")
        self.codes = codes.reshape(self.size, self.width)
        return _Rows(self.codes)

    @property
    def _code_type(self) -> np.dtype[Any]:
        return np.min_scalar_type(len(self.code_of) - 1)

    def row_keys(self) -> Sequence[Hashable]:
        return row_keys(self.codes, len(self.code_of))

    def column(self, x: int) -> list[int]:
        return list(self.codes[:, x].tolist())

    def cells_at(self, x: int) -> Cells:
        return self._palettes[x]

    @cached_property
    def _palettes(self) -> list[Cells]:
        """The cells at each instance. Instances that have the same ones share one set."""
        known: dict[bytes, Cells] = {}
        found = []
        for present in self.limits.each(self._presence()):
            key = np.packbits(present).tobytes()
            if key not in known:
                known[key] = Cells(np.flatnonzero(present).tolist())
            found.append(known[key])
        return found

    def _presence(self) -> Iterator[Any]:
        """Yield a flag for each cell at each instance. The matrix is read in blocks, which stay in the cache."""
        count = len(self.cells)
        columns = max(1, _CHUNK // count)
        for left in range(0, self.width, columns):
            block = self.codes[:, left : left + columns]
            present = np.zeros((block.shape[1], count), np.bool_)
            starts = np.arange(block.shape[1]) * count
            rows = max(1, (1 << 16) // block.shape[1])
            for top in self.limits.each(range(0, self.size, rows)):
                present.ravel()[block[top : top + rows] + starts] = True
            yield from present
