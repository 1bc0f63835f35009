"""The arguments in a name such as `Near(1, scale=1/2)`, and the one way to write each value."""

import re
from fractions import Fraction
from typing import Any, NamedTuple

from dimsolve.support.user_code import digest

_LONGEST_SUFFIX = 40


class Arguments(NamedTuple):
    """The arguments of one call. Their text is the same only for the same values."""

    positional: tuple[Any, ...] = ()
    named: tuple[tuple[str, Any], ...] = ()

    def __bool__(self) -> bool:
        return bool(self.positional or self.named)

    def __str__(self) -> str:
        named = (f"{name}={value_text(value)}" for name, value in self.named)
        return ", ".join([*map(value_text, self.positional), *named])

    def as_suffix(self) -> str:
        """Return an ending for an identifier: `_1_2` for whole numbers, and with a digest for any other arguments."""
        if not self:
            return ""
        suffix = "_" + re.sub(r"[\W_]+", "_", str(self), flags=re.ASCII).strip("_")
        if re.fullmatch(r"\d+(, \d+)*", str(self)) and len(suffix) <= _LONGEST_SUFFIX:
            return suffix
        return f"{suffix[:_LONGEST_SUFFIX]}_{digest(str(self))}"


def value_text(value: Any) -> str:
    """Write a plain value as the parser of names reads it.

    >>> value_text([Fraction(1, 3), "a", (2,), {1, 0}])
    "[1/3, 'a', (2,), {0, 1}]"
    """
    match value:
        case Fraction():
            return str(value)
        case list():
            return f"[{', '.join(map(value_text, value))}]"
        case tuple([only]):
            return f"({value_text(only)},)"
        case tuple():
            return f"({', '.join(map(value_text, value))})"
        case set() | frozenset() if value:
            return "{" + ", ".join(sorted(map(value_text, value))) + "}"
        case dict():
            return "{" + ", ".join(f"{value_text(key)}: {value_text(item)}" for key, item in value.items()) + "}"
    return repr(value)
