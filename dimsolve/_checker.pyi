from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.table import Codes

SOURCES: str  # a digest of the C++ that it was built from

_Numbers = NDArray[np.int32]
_Text = NDArray[np.uint8]
_Links = tuple[_Numbers, _Numbers]
_Poll = Callable[[int], None]

_Outcome = tuple[list[int], int, int, list[int], bool]  # cells, loss, lies, predictions, and whether all but those

class RoundTable:
    def __init__(
        self,
        cells: Sequence[Sequence[int]],
        feedbacks: Sequence[tuple[Sequence[int], Sequence[_Outcome]]],
        predictions: int,
        shows_right_predictions: bool,
        list_size: int,
        /,
    ) -> None: ...

class Board:
    def __init__(
        self,
        menus: Sequence[tuple[int, Sequence[tuple[list[int], list[tuple[int, int, int]]]]]],
        menu_of: Sequence[int],
        hidden: bool,
        halving: bool,
        threshold: tuple[int, int, bool],
        tiers: int,
        least: Sequence[int],
        chances: Sequence[Sequence[int]],
        /,
    ) -> None: ...

def find_values(text: _Text, poll: _Poll, /) -> list[tuple[bytes, bytes, int, int]]: ...
def read_list(kind: str, texts: list[_Text], poll: _Poll, /) -> tuple[list[_Numbers], list[list[bytes]]] | None: ...
def check_tree(
    codes: Codes,
    rules: RoundTable,
    arrays: Sequence[_Numbers],
    labels: Sequence[tuple[list[int] | None, int]],
    renamings: Mapping[int, tuple[dict[int, int], dict[int, int], dict[int, dict[int, int]]]],
    room: int,
    poll: _Poll,
    /,
) -> tuple[_Numbers, _Numbers]: ...
def find_extent(parents: _Numbers, cites: _Links, poll: _Poll, /) -> tuple[int, int]: ...
def check_strategy(
    codes: Codes,
    cells: int,
    board: Board,
    rows: _Numbers,
    tops: _Numbers,
    need: int,
    rounds: int | None,
    parents: _Numbers,
    steps: _Numbers,
    step: Sequence[tuple[int, int]],
    cites: _Links,
    renamed: _Links,
    matched: _Links,
    counts_anywhere: bool,
    threads: int,
    vector_bits: int,
    poll: _Poll,
    /,
) -> None: ...
