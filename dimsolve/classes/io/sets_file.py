"""A class as a family of sets: each line lists the instances that a hypothesis contains."""

import re
from collections import Counter

from dimsolve.classes.doubts import is_number
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.io.cells import ESCAPE
from dimsolve.classes.io.layout import CORNER
from dimsolve.classes.io.lines import (
    APOSTROPHE,
    MARGIN,
    Problem,
    is_apart,
    read_names,
    read_problem,
    refuse_sizes,
    split_items,
    without_comments,
)
from dimsolve.classes.io.reading import Reading
from dimsolve.classes.io.text_file import Row, check_lines
from dimsolve.classes.table import check_size
from dimsolve.support.errors import InputError

_EMPTY_SET = re.compile(r"∅|set\(\)|\{\s*\}|\[\s*\]")
_IN_BRACES = "write it in braces"


def class_from_sets(lines: list[str], how: Reading) -> HypothesisClass:
    check_lines(lines)
    if problem := read_problem(lines):
        return _from_pace(problem)
    bodies = [line and _unquoted(line.strip(",;\t\r\n ")) for line in without_comments(lines)]
    empty = [Row(number, []) for number, body in enumerate(bodies, 1) if body and _EMPTY_SET.fullmatch(body)]
    if not empty and any(bodies) and "" in bodies:  # beside the empty set, one more would change no value
        raise InputError(f"line {bodies.index('') + 1} is empty; write the empty set as {{}}, or delete the line")
    in_braces = {number for number, body in enumerate(bodies, 1) if body and body[0] + body[-1] in ("{}", "[]")}
    texts = [body[1:-1] if body and number in in_braces else body or "" for number, body in enumerate(bodies, 1)]
    for line, _ in empty:
        texts[line - 1] = ""
    filled = split_items(texts, _separator(texts))
    rows = sorted([Row(line, list(filter(None, cells))) for line, cells in filled] + empty)
    if rows and rows[0].line not in in_braces:
        _refuse_other_lines(rows)
    for line, cells in rows:
        if len(set(cells)) < len(cells):
            raise InputError(f"line {line} lists an instance twice; if it is a row of labels, use --as matrix")
    name = read_names(rows, [slice(None)], are_words=True)
    return HypothesisClass.from_sets([set(map(name, cells)) for _, cells in rows])


def _unquoted(body: str) -> str:
    """A spreadsheet quotes a whole set that it takes for one cell."""
    return body.strip(MARGIN) if re.fullmatch(r'"([{[][^"]*[]}]|∅|set\(\))"', body) else body


def _separator(texts: list[str]) -> str:
    """Return the mark that parts the most lines, or a space if none parts any."""
    counts = {separator: sum(separator in text for text in texts) for separator in "\t;,"}
    if sum(",\t" in text for text in texts) == counts["\t"]:
        counts["\t"] = 0
    return max(counts, key=counts.__getitem__) if any(counts.values()) else " "


def _refuse_other_lines(rows: list[Row]) -> None:
    """Refuse a first line that may be sizes or a header, and first words that may count or name their lines."""
    (line, first), uses = rows[0], Counter(cell for row in rows for cell in row.cells)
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


def _from_pace(problem: Problem) -> HypothesisClass:
    if problem.kind != "hs":
        raise InputError(f"the line `p {problem.kind}` announces a graph, and sets have `p hs`; use --as edges")
    check_size(problem.announced, problem.points)
    sets = [set(problem.numbers(row, row.cells)) for row in problem.rows]
    if len(sets) != problem.announced:
        raise problem.miscounted(len(sets), "sets")
    return HypothesisClass.from_sets(sets, range(1, problem.points + 1))
