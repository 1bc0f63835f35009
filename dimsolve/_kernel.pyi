from collections.abc import Callable, Sequence

from dimsolve.classes.table import Codes

SOURCES: str  # a digest of the C++ that it was built from

class Menu:
    def __init__(
        self, cells: Sequence[Sequence[int]], predictions: int, wrong: bytes, fates: Sequence[tuple[int, int, int]], /
    ) -> None: ...

class Kernel:
    def __init__(
        self,
        codes: Codes,
        shape: str,
        menus: list[Menu],
        menu_of: Sequence[int],
        growth: tuple[int, int],
        lies: int,
        without: Sequence[str],
        instruction_set: int,
        threads: int,
        memory: int,
        check: Callable[[], None],
        /,
    ) -> None: ...
    def ask(
        self, levels: bytes, depth: int, rounds: int | None, want_move: bool, check: Callable[[], None], /
    ) -> tuple[int, list[int]]: ...
    @property
    def states(self) -> int: ...
    @property
    def memo_bytes(self) -> int: ...

def instruction_sets() -> list[str]: ...
