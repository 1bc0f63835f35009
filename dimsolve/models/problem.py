"""The six models. Each says what a reply shows and which cells survive it, and nothing else."""

import re
import warnings
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache, cached

from dimsolve.classes.hypothesis_class import Family, HypothesisClass, as_family
from dimsolve.classes.table import Table, in_order, listed
from dimsolve.games.game import Game
from dimsolve.games.menus import CoverMenu, LabelMenu, Menu
from dimsolve.support.bitsets import union
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.limits import Budget

MODELS = ("Ldim", "LDset", "LDknown", "LDunknown", "SLdim", "MSdim")
MULTI_LABEL = ("LDset", "LDknown", "LDunknown")
WITH_FAMILY = ("SLdim", "MSdim")
MAX_PALETTE = 20_000

_NAMES = {model.lower(): model for model in MODELS} | {model[2:]: model for model in MULTI_LABEL}
_SMALL_PALETTE = 32

Cells = Sequence[tuple[int, ...]]
Sets = tuple[frozenset[int], ...]
Maker = Callable[[Sequence[int], Cells, Sets, Budget], Menu]


def model_name(model: object) -> str:
    """The papers' spelling of a model."""
    try:
        return _NAMES[str(model).lower()]
    except KeyError:
        raise InputError(f"unknown model {model!r}; the models are {', '.join(MODELS)}") from None


def as_gamma(gamma: object) -> Fraction:
    """An exact scale in [0, 1]."""
    if isinstance(gamma, float | np.floating):
        raise InputError(f"gamma must be exact, and the float {gamma} is not; write Fraction(1, 3) or '1/3'")
    if isinstance(gamma, Rational) and not isinstance(gamma, bool):
        scale = Fraction(int(gamma.numerator), int(gamma.denominator))
    elif isinstance(gamma, str) and re.fullmatch(r"\s*-?(\d+/0*[1-9]\d*|\d*\.?\d+([eE]-?\d{1,3})?)\s*", gamma):
        scale = Fraction(gamma)
    else:
        raise InputError(f"gamma must be a Fraction, an int or a string such as '1/3', not {gamma!r}")
    if not 0 <= scale <= 1:
        raise InputError(f"gamma must be between 0 and 1, not {scale}")
    return scale


def as_offsets(H: HypothesisClass, model: str, offsets: Iterable[int] | None) -> tuple[int, ...] | None:
    if offsets is None:
        return None
    if model != "LDunknown":
        raise InputError(f"offsets belong to LDunknown, not to {model}")
    if hasattr(offsets, "keys"):
        by_name: Any = offsets
        if stray := set(by_name.keys()).symmetric_difference(H.names):
            raise InputError(f"offsets by name need every hypothesis and no other; see {in_order(stray)[0]!r}")
        offsets = [by_name[name] for name in H.names]
    found = tuple(whole_number(offset, "an offset") for offset in listed(offsets, "offsets"))
    if len(found) != len(H):
        raise InputError(f"offsets need one entry per hypothesis: there are {len(found)} for {len(H)}")
    return found


@dataclass(frozen=True, eq=False)
class Problem:
    """A class, a model and the model's parameters, all checked.

    `labels` is every label that can be predicted: the class's, then those that only the family holds.
    """

    H: HypothesisClass
    model: str
    labels: tuple[Hashable, ...]
    family: Family | None = None
    gamma: Fraction | None = None
    offsets: tuple[int, ...] | None = None
    horizon: int | None = None


def make_problem(
    H: HypothesisClass,
    model: str,
    family: Iterable[Iterable[Hashable]] | None = None,
    gamma: object = None,
    offsets: Iterable[int] | None = None,
    horizon: int | None = None,
) -> Problem:
    """Check that the model fits the class and its parameters."""
    model, labels, sets = model_name(model), H.labels, None
    if model in MULTI_LABEL:
        if isinstance(labels[0], tuple) and not H.is_multi_label and all(isinstance(y, tuple) for y in labels):
            warnings.warn("every cell is a tuple, which is one label; write a set for several labels", stacklevel=3)
    elif H.is_multi_label:
        several = np.array([len(cell) > 1 for cell in H.table.cells])[H.table.codes]
        h, x = divmod(int(np.argmax(several)), several.shape[1])
        raise InputError(
            f"{model} needs one label in each cell, but hypothesis {H.names[h]!r} has a set at instance "
            f"{H.instances[x]!r}; the models for sets are {', '.join(MULTI_LABEL)}"
        )
    if model in WITH_FAMILY:
        sets = H.family if family is None else as_family(family)
        if sets is None:
            raise InputError(f"{model} needs a family: the sets of labels that may be revealed")
        revealed = frozenset().union(*sets)
        if all(map(revealed.isdisjoint, H.cell_sets)):
            example = f"the class has {labels[0]!r}, the family {in_order(revealed)[0]!r}"
            warnings.warn(f"no set of the family holds a label that the class uses ({example})", stacklevel=3)
        labels = (*labels, *in_order(revealed.difference(labels)))
    elif family is not None:
        raise InputError(f"a family belongs to SLdim and MSdim, not to {model}")
    if (gamma is None) == (model == "MSdim"):
        raise InputError("MSdim needs gamma, such as '1/3'" if gamma is None else f"gamma is for MSdim, not {model}")
    return Problem(
        H,
        model,
        labels,
        sets,
        None if gamma is None else as_gamma(gamma),
        as_offsets(H, model, offsets),
        None if horizon is None else whole_number(horizon, "horizon"),
    )


def _allows(cells: Cells) -> dict[int, int]:
    allows: dict[int, int] = {}
    for i, cell in enumerate(cells):
        for label in cell:
            allows[label] = allows.get(label, 0) | 1 << i
    return allows


def _ldim(palette: Sequence[int], cells: Cells, family: Sets, budget: Budget) -> Menu:
    return CoverMenu(palette, _allows(cells).items(), budget)


def _ldset(palette: Sequence[int], cells: Cells, family: Sets, budget: Budget) -> Menu:
    return CoverMenu(palette, ((frozenset(cell), 1 << i) for i, cell in enumerate(cells)), budget)


def _ldknown(palette: Sequence[int], cells: Cells, family: Sets, budget: Budget) -> Menu:
    return LabelMenu(palette, _allows(cells), revealed=True)


def _ldunknown(palette: Sequence[int], cells: Cells, family: Sets, budget: Budget) -> Menu:
    return LabelMenu(palette, _allows(cells), revealed=False)


def _sldim(palette: Sequence[int], cells: Cells, family: Sets, budget: Budget) -> Menu:
    allows = _allows(cells)

    def survivors(shown: frozenset[int]) -> int:
        budget.check()
        return union(allows.get(label, 0) for label in shown)

    return CoverMenu(palette, ((shown, survivors(shown)) for shown in family), budget)


_MENUS: dict[str, Maker] = {
    "Ldim": _ldim,
    "LDset": _ldset,
    "LDknown": _ldknown,
    "LDunknown": _ldunknown,
    "SLdim": _sldim,
    "MSdim": _sldim,
}


@cached(LRUCache(256), key=lambda make, cells, family, budget: (make, cells, family), lock=Lock())
def _shared_menu(make: Maker, cells: Cells, family: Sets, budget: Budget) -> Menu:
    """Small classes are solved by the million, and nearly all of them have the same few cells."""
    return make(range(len(cells)), cells, family, budget)


def _palettes(table: Table, budget: Budget) -> tuple[list[tuple[int, ...]], list[int]]:
    """The distinct palettes, and each instance's."""
    numbers: dict[tuple[int, ...], int] = {}
    chosen = []
    for column in table.codes.T:
        budget.check()
        palette = tuple(np.unique(column).tolist())
        if len(palette) > MAX_PALETTE:
            raise InputError(f"an instance has {len(palette):,} distinct cells; the limit is {MAX_PALETTE:,}")
        chosen.append(numbers.setdefault(palette, len(numbers)))
    return list(numbers), chosen


def build_game(problem: Problem, budget: Budget, *, revealed: bool = False, helly: bool = True) -> Game:
    """The problem's game; with `revealed`, the easier one in which the learner is told of its mistakes."""
    table = problem.H.table
    make = _ldknown if revealed else _MENUS[problem.model]
    if make is _ldknown and not problem.H.is_multi_label:  # the same game, in the form that is searched faster
        make = _ldim
    family: Sets = ()
    if problem.family is not None:
        position = {label: y for y, label in enumerate(problem.labels)}
        family = tuple(frozenset(position[label] for label in labels) for labels in problem.family)
    if len(table.cells) <= _SMALL_PALETTE:  # a few spare cells at an instance cost less than looking for them
        menus, menu_of = [_shared_menu(make, table.cells, family, budget)], [0] * table.codes.shape[1]
    else:
        menus, (palettes, menu_of) = [], _palettes(table, budget)
        for palette in palettes:
            budget.check()
            menus.append(make(palette, [table.cells[code] for code in palette], family, budget))
    if not family:
        return Game(table, menus, menu_of)
    most = 2
    for menu in menus:
        budget.check()
        most = max(most, menu.branching if helly else len(problem.H))
    return Game(table, menus, menu_of, helly=most, once=False)
