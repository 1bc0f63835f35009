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

from dimsolve.classes.cell_text import parse_cell
from dimsolve.classes.doubts import is_number
from dimsolve.classes.table import Codes
from dimsolve.support.errors import InputError

_MOST_ROWS = 10_000  # that are looked at
_MOST_COLUMNS = 1000
_WIDEST_RECORD = 8
_SCALE = range(-10, 11)  # small numbers are one set of labels, whichever of them a column happens to use
_UNLIKELY_REPEATS = 8  # pairs of equal rows that chance would give; it gives none once in 3,000 tables

CellSets = Sequence[frozenset[Hashable]]


def _title_pattern(words: str) -> re.Pattern[str]:
    """Match any of the words as a title, such as `rater`, `Raters` or `rater_id`."""
    return re.compile(rf"({words.replace(' ', '|')})s?([ _.-]?(id|name))?", re.IGNORECASE)


def _numbered_pattern(words: str) -> re.Pattern[str]:
    """Match any of the words with a number after it, such as `rater 2`."""
    return re.compile(rf"({words.replace(' ', '|')})[ _]?\d+", re.IGNORECASE)


_WHO = "hypothes[ie]s concept rater annotator worker judge coder expert classifier model labell?er user voter reviewer"
_WHAT = "instance item question task point example image input query document"
HYPOTHESIS = _title_pattern(_WHO)
INSTANCE = _title_pattern(_WHAT)
_LABEL = _title_pattern("label answer value rating response vote score prediction")
_NUMBERED_HYPOTHESIS = _numbered_pattern(f"h {_WHO}")
_NUMBERED_INSTANCE = _numbered_pattern(f"x q {_WHAT}")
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


class TableEvidence:
    """A grid whose cell [h, x] is `cells[codes[h, x]]`, below `titles` and beside `names`.

    `corner` is the title of the names. Each `doubt_of` method returns why the grid may be no table, or None.
    """

    def __init__(self, codes: Codes, cells: CellSets, titles: Sequence[Any], names: Sequence[Any], corner: str) -> None:
        self._codes = codes
        self._cells = cells
        self._corner = corner
        self._all_titles = titles
        self._titles = list(map(str, titles[:_MOST_ROWS]))
        self._names = list(map(str, names[:_MOST_ROWS]))
        self._sampled_rows = codes[:: 1 + len(codes) // _MOST_ROWS]

    def doubt_of_file(self, transposed: bool) -> str | None:
        """Test a text file, in which nothing but their look says that there are a header and names."""
        return self.doubt_of_header() or self._doubt_of_names() or self.doubt_of_frame(transposed)

    def doubt_of_frame(self, transposed: bool = False) -> str | None:
        """Test a grid that is known to have a header and names."""
        doubt = self.doubt_of_array() or self._doubt_of_columns()
        if doubt or transposed:
            return doubt
        return self._doubt_of_sides()

    def doubt_of_array(self) -> str | None:
        """Test whether the rows may be records or edges."""
        header = [self._corner, *self._titles]

        def has_title(kind: re.Pattern[str]) -> bool:
            return any(map(kind.fullmatch, header))

        if len(header) > 2 and has_title(INSTANCE) and (has_title(HYPOTHESIS) or has_title(_LABEL)):
            return "its titles are those of records, and not of instances"
        if any(ENDS.fullmatch(",".join(pair)) for pair in pairwise(header[:4])):
            return "its titles are those of a graph's edges, and not of instances"
        if not self._has_series and self._has_keys():
            return "two columns hold no pair of cells twice, as if each row were a record"
        if not self._has_series and self._has_edges():
            return "each row has two different cells, as if it were an edge of a graph"
        return None

    def doubt_of_header(self) -> str | None:
        """Test whether the header stands apart from the cells."""
        if not self._is_announced and (self._corner_may_be_data() or self._titles_may_be_data()):
            return "the header may be a line of data"
        return None

    def _corner_may_be_data(self) -> bool:
        is_like_names = _begins_series(self._corner, self._names)  # h1 above h2 and h3
        return is_number(self._corner) or self._is_label(self._corner) or is_like_names

    def _titles_may_be_data(self) -> bool:
        titles = self._titles
        if any(len(lenient_cell(title)) > 1 for title in titles):
            return True
        among_labels = len(list(filter(self._is_label, titles)))
        counts_past_labels = len(titles) > max(2, among_labels) and _counts_up(titles)
        if 2 * among_labels >= len(titles) and not counts_past_labels:
            return True
        if not all(map(is_number, titles)):
            return False
        are_an_index = len(titles) > 1 and _counts_up(titles)
        stand_apart = len(titles) > 2 and among_labels == 0
        return not are_an_index and not stand_apart

    def _doubt_of_names(self) -> str | None:
        """Test whether the first column stands apart from the cells."""
        if HYPOTHESIS.fullmatch(self._corner) or not self._corner:
            return None
        are_numbers = all(map(is_number, self._names))
        if len(self._titles) == 1 and not self._has_plain_answers(are_numbers):
            return "its two columns may be the ends of a graph's edges"
        is_like_titles = _begins_series(self._corner, self._titles)  # x1 before x2 and x3
        are_like_labels = any(map(self._is_label, self._names)) and not (are_numbers and self._has_index())
        return "the first column may be data, and not names" if is_like_titles or are_like_labels else None

    def _is_label(self, text: str) -> bool:
        return not self._labels.isdisjoint(lenient_cell(text))

    def _has_index(self) -> bool:
        """Say whether the titles, or their counting up, show that numbers as names meet the labels only by chance."""
        if self._is_announced or self._names == self._titles:
            return True
        may_be_edges = len(self._titles) <= 2 < len(self._labels)  # as those of a cycle, with a weight
        return _counts_up(self._names) and (self._has_series or (len(self._names) > 3 and not may_be_edges))

    def _has_plain_answers(self, names_are_numbers: bool) -> bool:
        """Say whether the one column's labels cannot be vertices of the same kind as the names."""
        if any(len(cell) > 1 for cell in self._cells):
            return True
        if {str(y).lower() for y in self._labels} <= {"0", "1", "true", "false", "yes", "no", "+", "-"}:
            return not names_are_numbers or self._is_announced
        return not names_are_numbers and any(map(is_number, self._labels))

    def _doubt_of_columns(self) -> str | None:
        """Test whether all the columns hold labels, and draw on one set of them."""
        columns = self._columns
        if len(columns) < 2:
            return None
        for x, labels in columns.items():
            if self._holds_names(x, labels):
                return f"the column {self._all_titles[x]!r:.60} may hold names or a running index, and not labels"
        if len(self._labels) <= 2 or self._has_series:
            return None
        fractional = [x for x, labels in columns.items() if any(map(_is_fraction, labels))]
        if len(fractional) == 1:
            title = self._all_titles[fractional[0]]
            return f"only the column {title!r:.60} holds fractions, as a mean or a weight does"
        first = next(iter(columns))
        shared = set(columns[first])
        apart = dict(columns)
        while joined := [x for x, labels in apart.items() if _are_one_set(shared, labels)]:
            shared.update(*map(apart.pop, joined))
        if apart:
            one, other = self._all_titles[first], self._all_titles[next(iter(apart))]
            return f"the columns {one!r:.60} and {other!r:.60} draw on different sets of labels, as records do"
        return None

    def _holds_names(self, x: int, labels: set[Hashable]) -> bool:
        """Say whether column x, which has these labels, may hold names or a running index."""
        codes = self._sampled_rows[:, x].tolist()
        has_no_repeats = len(codes) > 1 and len(set(codes)) == len(codes)
        title = str(self._all_titles[x])
        if has_no_repeats and (CORNER.fullmatch(title) or HYPOTHESIS.fullmatch(title)):
            return True
        if self._has_series:
            return False
        only_here = len([label for label in labels if self._uses[label] == 1])
        if has_no_repeats and only_here and len(codes) > 3:
            texts = ["|".join(map(str, self._cells[code])) for code in self._codes[:_MOST_ROWS, x].tolist()]
            if _counts_up(texts):
                return True
        all_others = len(self._uses) - only_here
        return only_here > 2 * all_others + 2

    def _doubt_of_sides(self) -> str | None:
        """Test whether the table may be transposed."""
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
        """Whether the first cell says that there are a header and names."""
        return bool(CORNER.fullmatch(self._corner) or HYPOTHESIS.fullmatch(self._corner))

    @cached_property
    def _has_series(self) -> bool:
        """Whether someone has named the columns as things of one kind, such as q1, q2 and q3."""
        stems = set(map(_stem, self._titles))
        if len(self._titles) < 2 or len(stems) != 1:
            return False
        stem = stems.pop()
        return "#" in stem and not _NAMELESS.fullmatch(stem)

    @cached_property
    def _labels(self) -> set[Hashable]:
        return set[Hashable]().union(*self._cells)

    @cached_property
    def _columns(self) -> dict[int, set[Hashable]]:
        """The labels of each column that has some, from the first and the last columns of a wide grid."""
        positions = range(self._codes.shape[1])
        columns = {}
        for x in sorted({*positions[: _MOST_COLUMNS // 2], *positions[-_MOST_COLUMNS // 2 :]}):
            codes = np.unique(self._sampled_rows[:, x]).tolist()
            if labels := set[Hashable]().union(*(self._cells[code] for code in codes)):
                columns[x] = labels
        return columns

    @cached_property
    def _uses(self) -> Counter[Hashable]:
        """The number of columns that use each label."""
        return Counter(label for labels in self._columns.values() for label in labels)

    def _has_keys(self) -> bool:
        """Say whether two columns hold no pair of cells twice, although chance would all but surely repeat one."""
        codes = self._codes[:_MOST_ROWS]
        height, width = codes.shape
        if height < 6 or not 3 <= width <= _WIDEST_RECORD:
            return False
        return any(_are_a_key(left, right) for left, right in combinations(codes.T.tolist(), 2))

    def _has_edges(self) -> bool:
        """Say whether the rows are the edges of a simple graph that is not tiny."""
        if self._codes.shape[1] != 2 or len(self._codes) < 5 or any(len(cell) != 1 for cell in self._cells):
            return False
        edges = list(map(tuple, self._codes[:_MOST_ROWS].tolist()))
        vertices = {end for edge in edges for end in edge}
        is_simple = len(set(edges)) == len(edges) and all(u != v for u, v in edges)
        return is_simple and len(vertices) > 4


def _stem(title: str) -> str:
    """Put # in place of each number, so that q1 and q2 have one stem."""
    return re.sub(r"\d+", "#", title)


def _begins_series(first: str, others: Sequence[str]) -> bool:
    stem = _stem(first)
    return "#" in stem and all(_stem(other) == stem for other in others[:5])


def _counts_up(texts: Sequence[str]) -> bool:
    if not all(text.isdecimal() and len(text) < 20 for text in texts):
        return False
    return all(int(b) == int(a) + 1 for a, b in pairwise(texts))


def _is_fraction(label: Hashable) -> bool:
    return isinstance(label, float) and not label.is_integer()


def _are_one_set(ours: set[Hashable], theirs: set[Hashable]) -> bool:
    return not ours.isdisjoint(theirs) or (not ours.isdisjoint(_SCALE) and theirs.issubset(_SCALE))


def _are_a_key(left: list[int], right: list[int]) -> bool:
    """Say whether two columns of codes repeat no pair, and that is unlikely to be chance."""
    height = len(left)
    in_left, in_right = Counter(left), Counter(right)
    if len(set(zip(left, right, strict=True))) < height or min(len(in_left), len(in_right)) < 2:
        return False
    expected_repeats = _equal_pairs(in_left) * _equal_pairs(in_right) / comb(height, 2)
    if expected_repeats >= _UNLIKELY_REPEATS:
        return True
    has_every_pair = height == len(in_left) * len(in_right)
    return has_every_pair and (height > 8 or in_left.keys().isdisjoint(in_right))


def _equal_pairs(counts: Counter[int]) -> int:
    return sum(comb(count, 2) for count in counts.values())
