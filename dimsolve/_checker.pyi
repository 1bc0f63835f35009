from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.table import Codes

SOURCES: str  # a digest of the C++ that it was built from

_Numbers = NDArray[np.int32]
_Text = NDArray[np.uint8]
_Links = tuple[_Numbers, _Numbers]
_Poll = Callable[[int], None]

_Cost = tuple[int, int, int]  # the loss, the lies, and what is spent
_Outcome = tuple[list[int], _Cost, list[int], bool]  # cells, their cost, predictions, and whether all but those
_Reply = tuple[list[int], list[tuple[_Cost, list[int]]]]  # the predictions that it answers, and the cells by cost

class RoundTable:
    def __init__(
        self,
        cells: Sequence[Sequence[int]],
        feedbacks: Sequence[tuple[Sequence[int], Sequence[_Outcome]]],
        rules_of: Sequence[int],
        predictions: Sequence[Sequence[int]],
        shows_right_predictions: bool,
        list_size: int,
        budget: int,
        /,
    ) -> None: ...

class Board:
    def __init__(
        self,
        menus: Sequence[tuple[int, Sequence[_Reply]]],
        menu_of: Sequence[int],
        visible: bool,
        halving: bool,
        finite: bool,
        heaviest: tuple[int, int],
        threshold: tuple[int, int, bool],
        least: Sequence[int],
        weights: tuple[Sequence[int], Sequence[Sequence[Sequence[int]]]],
        /,
    ) -> None: ...

def find_values(text: _Text, poll: _Poll, /) -> list[tuple[bytes, bytes, int, int]]: ...
def read_list(kind: str, texts: list[_Text], poll: _Poll, /) -> tuple[list[_Numbers], list[list[bytes]]] | None: ...
def check_tree(
    codes: Codes,
    rules: RoundTable,
    arrays: Sequence[_Numbers],
    labels: Sequence[tuple[list[int] | None, int, bool]],
    renamings: Mapping[int, tuple[dict[int, int], dict[int, int], dict[int, dict[int, int]]]],
    room: int,
    poll: _Poll,
    /,
) -> tuple[_Numbers, NDArray[np.int64]]: ...
def find_extent(parents: _Numbers, cites: _Links, poll: _Poll, /) -> tuple[int, int]: ...
def check_strategy(
    codes: Codes,
    cells: int,
    board: Board,
    rows: _Numbers,
    groups: _Numbers,
    standings: Sequence[tuple[int, int, int]],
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
