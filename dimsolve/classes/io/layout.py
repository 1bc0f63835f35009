"""The evidence that a grid of cells is a table, with a hypothesis in each row and an instance in each column.

Edges, records, a matrix without names and a transposed table all fill a grid too, and each gives another number. So
the cells must draw on one set of labels, and the header and the names must stand apart from those.
"""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import combinations, pairwise
from math import comb
from typing import Any

import numpy as np

from dimsolve.classes.doubts import is_number
from dimsolve.classes.io.cells import parse_cell
from dimsolve.classes.table import Codes
from dimsolve.support.errors import InputError

_MOST_ROWS, _MOST_COLUMNS = 10_000, 1000  # that are looked at
_WIDEST_RECORD = 8
_SCALE = range(-10, 11)  # small numbers are one set of labels, whichever of them a column happens to use
_UNLIKELY_REPEATS = 8  # pairs of equal rows that chance would give; it gives none once in 3,000 tables

Cells = Sequence[frozenset[Hashable]]


def _titles(words: str) -> re.Pattern[str]:
    return re.compile(rf"({words.replace(' ', '|')})s?([ _.-]?(id|name))?", re.IGNORECASE)


_WHO = "hypothes[ie]s concept rater annotator worker judge coder expert classifier model labell?er user voter reviewer"
_WHAT = "instance item question task point example image input query document"
HYPOTHESIS, INSTANCE = _titles(_WHO), _titles(_WHAT)
_LABEL = _titles("label answer value rating response vote score prediction")
_NUMBERED_HYPOTHESIS, _NUMBERED_INSTANCE = (
    re.compile(rf"({words.replace(' ', '|')})[ _]?\d+", re.IGNORECASE) for words in (f"h {_WHO}", f"x q {_WHAT}")
)
# A first cell that announces the column of names.
CORNER = re.compile(r"|hypothes[ie]s|names?|id|index|rater|record|concept|Unnamed: 0|.*\\.*", re.IGNORECASE)
# The titles of an edge's two ends, with a comma between them.
ENDS = re.compile(
    r"(source|src|from|start|tail|parent)([ _]?(node|vertex))?([ _]?id)?,"
    r"(target|dst|dest|destination|to|end|head|child)([ _]?(node|vertex))?([ _]?id)?"
    r"|child,parent|(?P<noun>node|vertex|id)[ _]?[1a],(?P=noun)[ _]?[2b]",
    re.IGNORECASE,
)
# What programs call columns that have no names.
_NAMELESS = re.compile(r"(V|X|_|(?i:var|col|column|field|unnamed:?)[ _]?)?#")


def lenient_cell(text: str) -> frozenset[Hashable]:
    """Read a cell as far as the layout needs: text that is no label stands for itself."""
    try:
        return parse_cell(text)
    except InputError:
        return frozenset([text] if text else [])


class Layout:
    """A grid whose cell [h, x] is `cells[codes[h, x]]`, below `titles` and beside `names`.

    `corner` is the title of the names. Each method returns why the grid may be no table, or None.
    """

    def __init__(self, codes: Codes, cells: Cells, titles: Sequence[Any], names: Sequence[Any], corner: str) -> None:
        self._codes, self._cells, self._corner = codes, cells, corner
        self._titles, self._names = list(map(str, titles[:_MOST_ROWS])), list(map(str, names[:_MOST_ROWS]))
        self._title_of = titles.__getitem__

    def doubt_of_file(self, transposed: bool) -> str | None:
        """In a text file, nothing but their look says that there are a header and names."""
        return self.doubt_of_header() or self._doubt_of_names() or self.doubt_of_frame(transposed)

    def doubt_of_frame(self, transposed: bool = False) -> str | None:
        return self.doubt_of_array() or self._doubt_of_columns() or (None if transposed else self._doubt_of_sides())

    def doubt_of_array(self) -> str | None:
        header = [self._corner, *self._titles]
        who, what, label = (any(map(kind.fullmatch, header)) for kind in (HYPOTHESIS, INSTANCE, _LABEL))
        if len(header) > 2 and what and (who or label):
            return "its titles are those of records, and not of instances"
        if any(ENDS.fullmatch(",".join(pair)) for pair in pairwise(header[:4])):
            return "its titles are those of a graph's edges, and not of instances"
        if not self._has_series and self._has_keys():
            return "two columns hold no pair of cells twice, as if each row were a record"
        if not self._has_series and self._has_edges():
            return "each row has two different cells, as if it were an edge of a graph"
        return None

    def doubt_of_header(self) -> str | None:
        if self._is_announced:
            return None
        titles, stem = list(map(lenient_cell, self._titles)), _stem(self._corner)
        among_labels = sum(not self._labels.isdisjoint(title) for title in titles)
        is_data = is_number(self._corner) or not self._labels.isdisjoint(lenient_cell(self._corner))
        is_data |= "#" in stem and all(_stem(name) == stem for name in self._names[:5])  # h1 above h2 and h3
        counts_past_labels = len(titles) > max(2, among_labels) and _counts_up(self._titles)
        is_data |= 2 * among_labels >= len(titles) and not counts_past_labels
        is_data |= any(len(title) > 1 for title in titles)
        if all(map(is_number, self._titles)):  # they must count up, or else be several and none of the labels
            is_data |= not ((len(titles) > 1 and _counts_up(self._titles)) or (len(titles) > 2 and not among_labels))
        return "the header may be a line of data" if is_data else None

    def _doubt_of_names(self) -> str | None:
        if HYPOTHESIS.fullmatch(self._corner) or not self._corner:
            return None
        are_numbers = all(map(is_number, self._names))
        if len(self._titles) == 1 and not self._has_plain_answers(are_numbers):
            return "its two columns may be the ends of a graph's edges"
        stem = _stem(self._corner)
        is_data = "#" in stem and all(_stem(title) == stem for title in self._titles[:5])  # x1 before x2 and x3
        if any(not self._labels.isdisjoint(lenient_cell(name)) for name in self._names):
            is_data |= not (are_numbers and self._has_index())
        return "the first column may be data, and not names" if is_data else None

    def _has_index(self) -> bool:
        """Whether names that are numbers show by the titles, or by counting up, that they meet the labels by chance."""
        if self._is_announced or self._names == self._titles:
            return True
        may_be_edges = len(self._titles) <= 2 < len(self._labels)  # as those of a cycle, with a weight
        return _counts_up(self._names) and (self._has_series or (len(self._names) > 3 and not may_be_edges))

    def _has_plain_answers(self, names_are_numbers: bool) -> bool:
        """Whether the one column's labels cannot be vertices of the same kind as the names."""
        if any(len(cell) > 1 for cell in self._cells):
            return True
        if {str(y).lower() for y in self._labels} <= {"0", "1", "true", "false", "yes", "no", "+", "-"}:
            return not names_are_numbers or self._is_announced
        return not names_are_numbers and any(map(is_number, self._labels))

    def _doubt_of_columns(self) -> str | None:
        columns = self._columns
        if len(columns) < 2:
            return None
        for x, labels in columns.items():
            if self._holds_names(x, labels):
                return f"the column {self._title_of(x)!r:.60} may hold names or a running index, and not labels"
        if len(self._labels) <= 2 or self._has_series:
            return None
        fractional = [x for x, labels in columns.items() if any(map(_is_fraction, labels))]
        if len(fractional) == 1:
            return f"only the column {self._title_of(fractional[0])!r:.60} holds fractions, as a mean or a weight does"
        shared, apart = set(next(iter(columns.values()))), dict(columns)
        while joined := [x for x, labels in apart.items() if _are_one_set(shared, labels)]:
            shared.update(*map(apart.pop, joined))
        if apart:
            one, other = (self._title_of(next(iter(side))) for side in (columns, apart))
            return f"the columns {one!r:.60} and {other!r:.60} draw on different sets of labels, as records do"
        return None

    def _holds_names(self, x: int, labels: set[Hashable]) -> bool:
        rows = self._codes[:: 1 + len(self._codes) // _MOST_ROWS, x].tolist()
        is_distinct, title = len(set(rows)) == len(rows) > 1, str(self._title_of(x))
        if is_distinct and (CORNER.fullmatch(title) or HYPOTHESIS.fullmatch(title)):
            return True
        own = sum(self._uses[label] == 1 for label in labels)
        if is_distinct and own and len(rows) > 3 and not self._has_series:
            texts = ["|".join(map(str, self._cells[code])) for code in self._codes[:_MOST_ROWS, x].tolist()]
            if _counts_up(texts):
                return True
        return own > 2 * (len(self._uses) - own) + 2 and not self._has_series

    def _doubt_of_sides(self) -> str | None:
        if HYPOTHESIS.fullmatch(self._corner):
            return None
        side = self._corner.partition("\\")[0].strip()
        if (
            INSTANCE.fullmatch(side)
            or side.lower() == "x"
            or all(map(_NUMBERED_HYPOTHESIS.fullmatch, self._titles))
            or all(map(_NUMBERED_INSTANCE.fullmatch, self._names))
        ):
            return "its names say that the rows are instances, and the columns hypotheses"
        return None

    @cached_property
    def _is_announced(self) -> bool:
        return bool(CORNER.fullmatch(self._corner) or HYPOTHESIS.fullmatch(self._corner))

    @cached_property
    def _has_series(self) -> bool:
        """Whether someone has named the columns as things of one kind, such as q1, q2 and q3."""
        stems = set(map(_stem, self._titles))
        return len(stems) == 1 < len(self._titles) and "#" in min(stems) and not _NAMELESS.fullmatch(min(stems))

    @cached_property
    def _labels(self) -> set[Hashable]:
        return set[Hashable]().union(*self._cells)

    @cached_property
    def _columns(self) -> dict[int, set[Hashable]]:
        """The labels of each column that has some, from the first and the last columns of a wide grid."""
        width, rows = self._codes.shape[1], self._codes[:: 1 + len(self._codes) // _MOST_ROWS]
        chosen = sorted({*range(width)[: _MOST_COLUMNS // 2], *range(width)[-_MOST_COLUMNS // 2 :]})
        columns = {x: set[Hashable]().union(*(self._cells[c] for c in np.unique(rows[:, x]).tolist())) for x in chosen}
        return {x: labels for x, labels in columns.items() if labels}

    @cached_property
    def _uses(self) -> Counter[Hashable]:
        """The number of columns that use each label."""
        return Counter(label for labels in self._columns.values() for label in labels)

    def _has_keys(self) -> bool:
        """Whether two columns hold no pair of cells twice, although chance would all but surely repeat one."""
        codes = self._codes[:_MOST_ROWS]
        count, width = codes.shape
        for a, b in combinations(codes.T.tolist(), 2) if 3 <= width <= _WIDEST_RECORD and count >= 6 else ():
            ours, theirs = Counter(a), Counter(b)
            if len(set(zip(a, b, strict=True))) < count or min(len(ours), len(theirs)) < 2:
                continue
            repeats = _equal_pairs(ours) * _equal_pairs(theirs) / comb(count, 2)
            is_full = count == len(ours) * len(theirs)
            if repeats >= _UNLIKELY_REPEATS or (is_full and (count > 8 or ours.keys().isdisjoint(theirs))):
                return True
        return False

    def _has_edges(self) -> bool:
        if self._codes.shape[1] != 2 or len(self._codes) < 5 or any(len(cell) != 1 for cell in self._cells):
            return False
        edges = list(map(tuple, self._codes[:_MOST_ROWS].tolist()))
        tails, heads = map(set, zip(*edges, strict=True))
        is_simple = len(set(edges)) == len(edges) and all(u != v for u, v in edges)
        return is_simple and len(tails | heads) > 4


def _stem(title: str) -> str:
    return re.sub(r"\d+", "#", title)


def _counts_up(texts: Sequence[str]) -> bool:
    return all(text.isdecimal() and len(text) < 20 for text in texts) and all(
        int(b) == int(a) + 1 for a, b in pairwise(texts)
    )


def _is_fraction(label: Hashable) -> bool:
    return isinstance(label, float) and not label.is_integer()


def _are_one_set(ours: set[Hashable], theirs: set[Hashable]) -> bool:
    return not ours.isdisjoint(theirs) or (not ours.isdisjoint(_SCALE) and theirs.issubset(_SCALE))


def _equal_pairs(counts: Counter[int]) -> int:
    return sum(comb(count, 2) for count in counts.values())
