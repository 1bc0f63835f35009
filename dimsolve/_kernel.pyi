from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.table import Codes

SOURCES: str  # a digest of the C++ that it was built from

_Numbers = NDArray[np.int32]
_Question = tuple[bytes, int | None, int | None]
_Counting = tuple[bool, bool, bool, Sequence[int], tuple[int, int, bool]]
_Rules = tuple[_Counting, tuple[Sequence[int], Sequence[int], bool], tuple[int, int, int, int], bool, bool]
_Links = tuple[_Numbers, _Numbers]
_Proof = tuple[_Numbers, _Links, _Links, _Links, dict[int, _Question]]
_Renaming = tuple[dict[int, int], dict[int, int], dict[int, dict[int, int]]]

class Menu:
    def __init__(
        self,
        cells: Sequence[Sequence[int]],
        predictions: int,
        wrong: bytes,
        feedbacks: Sequence[int],
        starts: Sequence[int],
        fates: Sequence[tuple[int, int, int, int]],
        complement: Sequence[int],
        /,
    ) -> None: ...
    @property
    def slots(self) -> int: ...

class Rules: ...

class Kernel:
    def __init__(
        self,
        codes: Codes,
        shape: str,
        menus: list[Menu],
        menu_of: Sequence[int],
        rules: _Rules,
        without: Sequence[str],
        instruction_set: int,
        threads: int,
        memory: int,
        check: Callable[[], None],
        /,
    ) -> None: ...
    def shatters(self, state: _Question, check: Callable[[], None], /) -> bool: ...
    def move(self, state: _Question, check: Callable[[], None], /) -> tuple[int, list[int]]: ...
    def shattered_set(self, size: int, check: Callable[[], None], /) -> list[int]: ...
    def places(self) -> _Numbers: ...
    def grow(
        self,
        state: _Question,
        cells: Sequence[Sequence[int]],
        family: Sequence[Sequence[int]],
        rigid: bool,
        rules: Sequence[int],
        disjoint: bool,
        listing: bool,
        memory: int,
        poll: Callable[[int], None],
        /,
    ) -> tuple[tuple[_Numbers, ...], _Numbers, list[tuple[int, int, list[int], bool]], dict[int, _Renaming]]: ...
    def rules(
        self,
        codes: Codes,
        menus: list[Menu],
        menu_of: Sequence[int],
        check: Callable[[], None],
        /,
    ) -> Rules: ...
    def prove(
        self, rules: Rules, places: _Numbers, start: _Question, memory: int, poll: Callable[[int], None], /
    ) -> _Proof: ...
    def prove_top(
        self,
        rules: Rules,
        places: _Numbers,
        start: _Question,
        split: Sequence[_Question],
        shattering: Sequence[_Question],
        memory: int,
        poll: Callable[[int], None],
        /,
    ) -> _Proof | tuple[_Question, int]: ...
    @property
    def states(self) -> int: ...
    @property
    def memo_bytes(self) -> int: ...

def instruction_sets() -> list[str]: ...
