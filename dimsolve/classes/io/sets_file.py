"""A class as a family of sets: each line lists the instances that a hypothesis contains."""

import re
from collections import Counter

from dimsolve.classes.cell_text import ESCAPE
from dimsolve.classes.doubts import is_number
from dimsolve.classes.formats.reading import Reading
from dimsolve.classes.formats.text_rows import PADDING, Row, check_line_count
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.io.lines import (
    APOSTROPHE,
    MARGIN,
    DimacsFile,
    is_apart,
    read_dimacs,
    read_names,
    refuse_sizes,
    split_items,
    without_comments,
)
from dimsolve.classes.layout import CORNER
from dimsolve.classes.table import check_size
from dimsolve.support.errors import InputError

_EMPTY_SET = re.compile(r"∅|set\(\)|\{\s*\}|\[\s*\]")
_IN_BRACES = "write it in braces"


def class_from_sets(lines: list[str], how: Reading) -> HypothesisClass:
    """Read a set on each line, or a file in PACE's form."""
    check_line_count(lines)
    if dimacs := read_dimacs(lines):
        return _from_pace(dimacs)
    rows, in_braces = _split_sets(lines)
    if rows and rows[0].line not in in_braces:
        _refuse_other_lines(rows)
    for line, cells in rows:
        if len(set(cells)) < len(cells):
            raise InputError(f"line {line} lists an instance twice; if it is a row of labels, use --as matrix")
    name = read_names(rows, [slice(None)], are_words=True)
    return HypothesisClass.from_sets([set(map(name, cells)) for _, cells in rows])


def _split_sets(lines: list[str]) -> tuple[list[Row], set[int]]:
    """Return the members on each line that holds a set, and the numbers of the lines that have braces."""
    texts = []  # of each line's members
    empty_sets = []
    blank_lines = []
    in_braces = set()
    for number, line in enumerate(without_comments(lines), 1):
        text = "" if line is None else _unquoted(line.strip(PADDING))
        if line is not None and not text:
            blank_lines.append(number)
        is_empty_set = _EMPTY_SET.fullmatch(text)
        if text and text[0] + text[-1] in ("{}", "[]"):
            in_braces.add(number)
            text = text[1:-1]
        if is_empty_set:
            empty_sets.append(Row(number, []))
            text = ""
        texts.append(text)
    # Beside the empty set, one more would change no value.
    if blank_lines and any(texts) and not empty_sets:
        raise InputError(f"line {blank_lines[0]} is empty; write the empty set as {{}}, or delete the line")
    filled = [Row(line, list(filter(None, cells))) for line, cells in split_items(texts, _separator(texts))]
    return sorted(filled + empty_sets), in_braces


def _unquoted(body: str) -> str:
    """Strip the quotation marks that a spreadsheet puts round a whole set, which it takes for one cell."""
    return body.strip(MARGIN) if re.fullmatch(r'"([{[][^"]*[]}]|∅|set\(\))"', body) else body


def _separator(texts: list[str]) -> str:
    """Return the mark that parts the most lines, or a space if none parts any."""

    def lines_with(mark: str) -> int:
        return sum(1 for text in texts if mark in text)

    counts = {separator: lines_with(separator) for separator in "\t;,"}
    if lines_with(",\t") == counts["\t"]:  # the tabs only pad the commas
        counts["\t"] = 0
    return max(counts, key=counts.__getitem__) if any(counts.values()) else " "


def _refuse_other_lines(rows: list[Row]) -> None:
    """Refuse a first line that may be sizes or a header, and first words that may count or name their lines."""
    line, first = rows[0]
    uses = Counter(cell for row in rows for cell in row.cells)
    refuse_sizes(rows, _IN_BRACES)
    if not first or len(rows) < 2:
        return
    has_repeats = max(uses.values()) > 1
    if is_apart(first, rows[1:]) and (has_repeats or CORNER.fullmatch(first[0])):
        raise InputError(
            f"line {line} may be a header or data; put '# ' before a header, and if it is data, {_IN_BRACES}"
        )
    if len(rows) < 3 or not all(row.cells for row in rows):
        return
    if all(cells[0] == str(len(cells) - 1) for _, cells in rows):
        raise InputError(
            f"line {line} and all others may begin with their length; if that is an instance, {_IN_BRACES}"
        )
    starts = [cells[0] for _, cells in rows]
    if has_repeats and all(uses[word] == 1 and not is_number(word) and not word.startswith(ESCAPE) for word in starts):
        raise InputError(f"line {line} and all others may begin with a name; delete the names or, {APOSTROPHE}")


def _from_pace(dimacs: DimacsFile) -> HypothesisClass:
    if dimacs.kind != "hs":
        raise InputError(f"the line `p {dimacs.kind}` announces a graph, and sets have `p hs`; use --as edges")
    check_size(dimacs.announced, dimacs.points)
    sets = [set(dimacs.numbers(row, row.cells)) for row in dimacs.rows]
    if len(sets) != dimacs.announced:
        raise dimacs.miscounted(len(sets), "sets")
    return HypothesisClass.from_sets(sets, range(1, dimacs.points + 1))
