"""Values of the core format as terms of Lean, for a check by its kernel."""

from typing import Any

from dimsolve.support.limits import Timer
from dimsolve.theorems.core import CONSTRUCTORS, Lookup

_LONGEST = 3000  # characters of a term; Lean takes far longer over one large term than over many small ones
_MOST_ITEMS = 32  # of a list between brackets
_MOST_PACKED = 256  # numbers in one numeral


class Definitions:
    """Lines of Lean. A term that grows long gets a definition of its own here, and is known by that name.

    They are `noncomputable`, since Lean would take longer to compile them than to check them.
    """

    def __init__(self, timer: Timer) -> None:
        self.timer = timer
        self.lines: list[str] = []

    def define(self, name: str, value: Any) -> None:
        term = self._term(value)
        self.lines.append(f"noncomputable def {name} := {term}")

    def _term(self, value: Any) -> str:
        if isinstance(value, int):
            return f"(nat_lit {value if value < 1 << 32 else hex(value)})"
        if value is None:
            return "none"
        self.timer.check()
        if type(value) is list and len(value) > _MOST_ITEMS and all(type(n) is int and n < 1 << 32 for n in value):
            return self._numbers(value)
        parts = list(map(self._term, value))
        if isinstance(value, Lookup):
            return f"{self._search_tree(parts, 0)}.get"
        if isinstance(value, list):
            return self._list(parts)
        kind = type(value)
        if kind is tuple:
            return f"(Prod.mk {' '.join(parts)})"
        name, case = CONSTRUCTORS[kind][:2] if kind in CONSTRUCTORS else (kind.__name__, "mk")
        return self._shortened(f"({' '.join([f'{name}.{case}', *parts])})")

    def _list(self, items: list[str]) -> str:
        if len(items) <= _MOST_ITEMS:
            return f"[{', '.join(items)}]"
        rest = "[]"
        for first in reversed(range(0, len(items), _MOST_ITEMS)):
            some = items[first : first + _MOST_ITEMS]
            rest = self._named("".join(f"(List.cons {item} " for item in some) + rest + ")" * len(some))
        return rest

    def _numbers(self, numbers: list[int]) -> str:
        rest = "[]"
        for first in reversed(range(0, len(numbers), _MOST_PACKED)):
            some = numbers[first : first + _MOST_PACKED]
            digits = "".join(f"{number:08x}" for number in some)
            rest = self._named(f"unpacked {self._term(len(some))} (nat_lit 0x{digits}) {rest}")
        return rest

    def _search_tree(self, items: list[str], first: int) -> str:
        if len(items) == 1:
            return f"(Lean.RArray.leaf {items[0]})"
        half = len(items) // 2
        left, right = self._search_tree(items[:half], first), self._search_tree(items[half:], first + half)
        return self._shortened(f"(Lean.RArray.branch {self._term(first + half)} {left} {right})")

    def _shortened(self, term: str) -> str:
        return self._named(term) if len(term) > _LONGEST else term

    def _named(self, term: str) -> str:
        name = f"part{len(self.lines)}"
        self.lines.append(f"noncomputable def {name} := {term}")
        return name
