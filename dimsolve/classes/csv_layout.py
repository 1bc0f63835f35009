"""Checks that a CSV's header, names and data are what they are taken for.

A header read as data, or data read as a header, gives another class and so another number. Each check refuses a
layout with two likely readings.
"""

import re
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from dimsolve.classes.cells import ESCAPE, is_summary, parse_cell
from dimsolve.classes.reading import OtherForm
from dimsolve.classes.table import Codes, used_codes
from dimsolve.support.errors import InputError

# A first cell that announces the column of names.
CORNER = re.compile(r"|hypothes[ie]s|names?|id|index|rater|record|concept|Unnamed: 0|.*\\.*", re.IGNORECASE)

Cells = Sequence[frozenset[Hashable]]


def check_names(texts: Sequence[str], names: Sequence[Hashable], noun: str, places: Sequence[int], unit: str) -> None:
    """`places` are the numbers of the lines or columns that hold the names."""
    first: dict[Hashable, int] = {}
    for text, name, place in zip(texts, names, places, strict=True):
        if not text:
            raise OtherForm(f"{unit} {place} has no name in the {noun}")
        if first.setdefault(name, place) != place:
            raise OtherForm(f"the {noun} repeats {text!r} ({unit}s {first[name]} and {place})")
    for text, place in zip(texts, places, strict=True):
        if is_summary(text) and (place == places[-1] or "total" in text.lower()):
            raise InputError(
                f"{unit} {place} is named {text!r}, so it is most likely no data; "
                "delete it, or put an apostrophe before the name"
            )


def _as_cell(text: str) -> frozenset[Hashable]:
    try:
        return parse_cell(text)
    except InputError:
        return frozenset([text])


def _looks_like_data(corner: str, texts: Sequence[str], labels: set[Hashable], across: Sequence[str]) -> bool:
    stem = re.sub(r"\d+", "#", corner)
    if "#" in stem and all(re.sub(r"\d+", "#", text) == stem for text in across[:5]):  # h1 above h2 and h3
        return True
    sample = texts[:1000]
    cells = [_as_cell(text) for text in sample]
    hits = sum(text in labels or not labels.isdisjoint(cell) for text, cell in zip(sample, cells, strict=True))
    values: list[Any] = [value for cell in cells for value in cell]
    if all(isinstance(value, int) for value in values) and all(a < b for a, b in pairwise(values)):
        return 2 * hits > len(cells)  # counting 1, 2, 3, ... meets the labels by chance
    return 2 * hits >= len(cells)


def check_header(header: Sequence[str], names: Sequence[str], cells: Cells, line: int) -> None:
    """Refuse a first row or column that has no repeats only by chance."""
    corner, instances = header[0], header[1:]
    if CORNER.fullmatch(corner):
        return
    labels: set[Hashable] = set().union(*cells)
    is_value = corner.isdecimal() or any(y in labels or not isinstance(y, str) for y in _as_cell(corner))
    if is_value or _looks_like_data(corner, instances, labels, names):
        raise OtherForm(f"line {line} may be data, not a header")
    if _looks_like_data(corner, names, labels, instances):
        raise OtherForm("the first column may be data, not names")


def is_heading(codes: Codes, cells: Cells, bare: bool) -> bool:
    """Whether the first row of `codes` reads as names for the rest."""
    top = codes[0].tolist()
    if len(codes) < 3 - bare or len(set(top)) < len(top) or any(len(cells[code]) != 1 for code in top):
        return False
    values = [label for code in top for label in cells[code]]
    rest: set[Hashable] = set().union(*(cells[code] for code in used_codes(codes[1:], len(cells))))
    distinct = len(set(values)) == len(values)
    if all(isinstance(value, str) and not value.isdecimal() for value in values) and rest.isdisjoint(values):
        words = [isinstance(label, str) for label in rest]
        varied = all(words) and len(rest) >= codes[1:].size  # as in a,b above c,d
        return distinct and (not any(words) or (bare and len(top) > 1 and not varied))
    counting = values in (list(range(len(top))), list(range(1, len(top) + 1)))
    return bare and counting and len(top) > 2 and len(rest) < len(top) and len(rest) < codes[1:].size / 2


def _is_sum(codes: Codes, cells: Cells) -> bool:
    """Whether the last row of `codes` adds up the others, to numbers that they do not hold."""
    values = [label for cell in cells for label in cell]
    if len(codes) < 4 or codes.shape[1] < 2 or any(len(cell) != 1 for cell in cells):
        return False
    if not all(isinstance(value, int) and abs(value) < 1 << 40 for value in values):
        return False
    numbers = np.array(values, np.int64)
    if not all(numbers[column[:-1]].sum() == numbers[column[-1]] for column in codes.T):
        return False
    return not np.isin(numbers[codes[-1]], numbers[used_codes(codes[:-1], len(cells))]).all()


def check_body(codes: Codes, texts: Sequence[str], cells: Cells, lines: Sequence[int], bare: bool) -> None:
    """Refuse headings and totals among the data."""
    if bare and codes.shape[1] == 1 and all(re.fullmatch(r"[01]{2,}|[^\s']+(\s+\S+)+", text) for text in texts):
        raise OtherForm(
            f"line {lines[0]}: {texts[0]!r:.60} may be a whole row (if it is one label, put an apostrophe before it)"
        )

    def heads(side: Codes) -> bool:
        """Marked text is never a heading."""
        return not any(texts[code].startswith(ESCAPE) for code in side[0].tolist()) and is_heading(side, cells, bare)

    for found, place, cause in (
        (heads(codes), f"line {lines[0]}", "a header"),
        (bare and heads(codes.T), "the first column", "names"),
        (_is_sum(codes, cells), f"line {lines[-1]}", "totals"),
        (_is_sum(codes.T, cells), "the last column", "totals"),
    ):
        if found:
            refusal = InputError if cause == "totals" else OtherForm
            raise refusal(f"{place} looks like {cause}, not data; delete it, or move it if it is data")
