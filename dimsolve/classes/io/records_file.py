"""A class as records: each line has a hypothesis, an instance and a label, or says that the one contains the other."""

from collections.abc import Hashable

from dimsolve.classes.formats.csv_table import parse_cells
from dimsolve.classes.formats.reading import Reading
from dimsolve.classes.formats.text_rows import Row, split_rows
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.io.lines import chosen_columns, read_names, refuse_empty_cells, split_items, without_comments
from dimsolve.classes.records import number_records
from dimsolve.support.errors import InputError


def class_from_records(lines: list[str], how: Reading) -> HypothesisClass:
    """Read records of three columns, or of two that say which instances each hypothesis contains."""
    rows = _without_comments(lines, how)
    if how.columns is None:
        first = f"; line {rows[0].line} has {rows[0].cells!r:.200}" if rows else ""
        raise InputError(f"--as records needs --columns H,X,Y: those of the hypothesis, instance and label{first}")
    rows = chosen_columns(rows, how.columns)
    refuse_empty_cells(rows, 2)
    name = read_names(rows, [slice(0, 1)], are_words=False)
    instance = read_names(rows, [slice(1, 2)], are_words=False)
    if len(how.columns) == 2:
        members: dict[Hashable, set[Hashable]] = {}
        for _, (h, x) in rows:
            members.setdefault(name(h), set()).add(instance(x))
        return HypothesisClass.from_sets(members)
    first_line = {cells[2]: line for line, cells in reversed(rows)}
    texts = list(first_line)
    label_sets = parse_cells(texts, lambda code: f"line {first_line[texts[code]]}", how)
    labels = dict(zip(texts, label_sets, strict=True))
    gap = "*" if how.mark == "" else how.mark
    records = [(name(h), instance(x), labels[y] or gap) for _, (h, x, y) in rows]
    table, names, instances = number_records(records, gap, "for a partial class, use --undefined '*'")
    return HypothesisClass(table, names=names, instances=instances, undefined=gap)


def _without_comments(lines: list[str], how: Reading) -> list[Row]:
    """Return the lines that are no comment. A header may begin with the mark of one, as the title of an index does."""
    names = {column for column in how.columns or () if isinstance(column, str)}
    headers = {row.line for row in split_rows(lines[:50], spaces=True) if names and names.issubset(row.cells)}
    unmarked = [line.lstrip("#% ") if number in headers else line for number, line in enumerate(lines, 1)]
    kept = without_comments(unmarked)
    rows = split_items(kept)
    comments = [line if text is None else "" for line, text in zip(lines, kept, strict=True)]
    if rows and not rows[-1].cells[0].isdecimal():
        for row in split_rows(comments):  # by commas, semicolons or tabs
            if row.width == rows[-1].width > 1 and row.line > rows[0].line:
                raise InputError(f"line {row.line} may be a comment or a record; put an apostrophe before a name")
    return rows
