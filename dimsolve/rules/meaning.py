"""Holding a translation to what the user's function computes in Python, on a sample of plain values."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from cpmpy.expressions.variables import NDVarArray

from dimsolve.backends.circuit import TRUE, Bits, Circuit
from dimsolve.rules.calling import watched
from dimsolve.rules.plain import wrapped
from dimsolve.rules.sides import Side
from dimsolve.rules.translate import Translator, leaves
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Budget

_ROWS = 32  # of each kind
_CELLS = 150
_LABELS = 4  # in each cell

_CAUSES = (
    "CPMpy rounds // and % of a negative number towards zero (add a multiple of the divisor first), "
    "takes no negative index, and wraps unsigned NumPy integers (write int() round them)"
)


class Argument(NamedTuple):
    """One argument of the user's function: as the translation got it, and in two plain ways."""

    translated: Any
    plain: Any
    wrapped: Any  # in which `~` negates a truth value


def _are_flags(items: Sequence[Hashable]) -> bool:
    return all(isinstance(part, int | np.integer) and part in (0, 1) for part in leaves(items))


def _filled(declared: Any, integers: Iterator[int], convert: Callable[[Any], Any]) -> Any:
    if isinstance(declared, np.ndarray):
        parts = [_filled(part, integers, convert) for part in declared.flat]
        return np.fromiter(parts, object).reshape(declared.shape).view(NDVarArray)
    if isinstance(declared, list | tuple):
        parts = [_filled(part, integers, convert) for part in declared]
        return getattr(declared, "_make", type(declared))(parts)
    return convert(bool(next(integers)) if declared.is_bool() else next(integers))


def _arguments(side: Side, declared: Any, rows: Bits) -> list[Argument]:
    if side.items:
        are_flags = _are_flags(side.items)
        return [Argument(item, item, wrapped(item, are_flags)) for item in map(side.value, rows)]
    return [
        Argument(declared, *(_filled(declared, iter(side.integers(row)), way) for way in (lambda v: v, wrapped)))
        for row in rows
    ]


def _difference(function: Callable[..., Any], arguments: Sequence[Argument], holds: bool, variables: Any) -> str | None:
    """Why Python disagrees with `holds`, if it does. Where the function cannot run on plain values, it says nothing."""

    def disagrees(given: tuple[Any, ...], seen: Counter[str] | None = None) -> bool | None:
        try:
            with np.errstate(all="ignore"):
                result = function(*given) if seen is None else watched(function, given, seen)
            return (Translator(Circuit(), variables, "").condition(result) == TRUE) != holds
        except Exception:
            return None

    translated, plain, negating = zip(*arguments, strict=True)
    if disagrees(negating) is False:
        return None
    # `~` on one of Python's own Booleans gives -1 or -2, so a run counts only if it negates as often as CPMpy did.
    seen = [Counter[str]() for _ in range(3)]
    watched(function, translated, seen[0])
    verdicts = [disagrees(given, counter) for given, counter in zip((negating, plain), seen[1:], strict=True)]
    expected, *negations = (counter["__invert__"] for counter in seen)
    if verdicts[0] and negations[0] > expected:
        return "~ on a listed value or a label gives -1 or -2, not its negation; write not, or 1 - it"
    counted = [verdict for verdict, count in zip(verdicts, negations, strict=True) if count == expected]
    return _CAUSES if True in counted and False not in counted else None


def check_constraints(side: Side, declared: Any, constraints: Any) -> None:
    if not callable(constraints):
        return
    rows = np.concatenate([side.trials(_ROWS, np.random.default_rng(0)), side.example[None]])
    for row, argument, holds in zip(rows, _arguments(side, declared, rows), side.holds(rows).tolist(), strict=True):
        if cause := _difference(constraints, [argument], holds, side.constants(row)):
            raise InputError(
                f"{side.noun}_constraints on {side.value(row)!r:.200} is {not holds} in Python, "
                f"but {holds} as translated: {cause}"
            )


def _members(side: Side, random: np.random.Generator) -> Bits:
    """Edge values come first."""
    rows = side.trials(_ROWS, random)
    found = [rows[side.holds(rows)], side.example[None]]
    if len(found[0]) < len(rows) / 4:
        with suppress(LimitReached):
            found.append(side.sample(_ROWS, random, Budget(0.5)))
    return np.array(list({row.tobytes(): row for row in np.concatenate(found)}.values()))


def check_rule(
    rule: Callable[..., Any],
    sides: tuple[Side, Side],
    declared: tuple[Any, Any],
    labels: Sequence[Hashable],
    allowed: Callable[[list[Hashable], list[Hashable]], list[list[frozenset[Hashable]]]],
) -> None:
    """`allowed` gives the translation's cells for some hypotheses and instances."""
    random, are_flags = np.random.default_rng(0), _are_flags(labels)
    rows = [_members(side, random) for side in sides]
    values = [list(map(side.value, some)) for side, some in zip(sides, rows, strict=True)]
    arguments = [_arguments(*parts) for parts in zip(sides, declared, rows, strict=True)]
    constants = [list(map(side.constants, some)) for side, some in zip(sides, rows, strict=True)]
    cells, pairs = allowed(*values), list(product(*(range(len(some)) for some in rows)))
    chosen = [(h, x) for h, x in pairs if max(h, x) < 6] + [pairs[i] for i in random.permutation(len(pairs))[:_CELLS]]
    for h, x in dict.fromkeys(chosen):
        drawn = [labels[y] for y in random.permutation(len(labels))]
        for y in dict.fromkeys([next(y for y in drawn if y in cells[h][x]), *drawn[: _LABELS - 1]]):
            given, holds = [arguments[0][h], arguments[1][x], Argument(y, y, wrapped(y, are_flags))], y in cells[h][x]
            if cause := _difference(rule, given, holds, constants[0][h] | constants[1][x]):
                raise InputError(
                    f"the rule for hypothesis {values[0][h]!r:.200}, instance {values[1][x]!r:.200} and label {y!r} "
                    f"is {not holds} in Python, but {holds} as translated: {cause}"
                )
