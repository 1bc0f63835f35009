"""A stream as CSV: a header that names the columns, then a row for each round."""

from collections.abc import Callable, Hashable
from difflib import get_close_matches
from functools import cache
from typing import Any

from dimsolve.classes import families
from dimsolve.classes.cell_text import parse_cell, parse_label, parse_name
from dimsolve.classes.formats.text_rows import Row
from dimsolve.classes.hypothesis_class import HypothesisClass, as_class
from dimsolve.classes.io.text_file import read_rows
from dimsolve.classes.label_formats import bit_string_spelling, ranking_spelling, word_length
from dimsolve.classes.table import in_order
from dimsolve.learners.applications import as_vector
from dimsolve.learners.streams import Example, as_example
from dimsolve.support.errors import InputError, naming
from dimsolve.support.output import PathLike

_ANSWERS = ("correct", "relevance", "bits")
_COLUMNS = ("instance", *_ANSWERS, "shown")
_HEADER = "the columns are 'instance', one of 'correct', 'relevance' and 'bits', and optionally 'shown'"

SetReader = Callable[[str], frozenset[Hashable]]


def load_stream(path: PathLike, H: Any) -> list[Example]:
    """Read the examples in a CSV file, in the instances and labels of the class H.

    The column `instance` goes with `correct` (labels, as `a|b`), `relevance` (for a class of rankings) or `bits` (for
    a class with a Hamming family). An optional column `shown` has the label that LDknown and LDunknown reveal. Other
    columns are ignored.
    """
    cls = as_class(H)
    rows = read_rows(path)
    with naming(path):
        return _examples(rows, cls)


def _columns(header: Row) -> dict[str, int]:
    """Return the position of each known column."""
    titles = [text.lower() for text in header.cells]
    columns: dict[str, int] = {}
    for i, title in enumerate(titles):
        if title in columns:
            raise InputError(f"line {header.line}: the column {header.cells[i]!r} repeats")
        if title in _COLUMNS:
            columns[title] = i
    misspelt = get_close_matches("shown", titles, 1)
    if misspelt and "shown" not in columns:
        raise InputError(f"line {header.line}: unknown column {misspelt[0]!r}; did you mean 'shown'?")
    if len(columns.keys() & _ANSWERS) != 1:
        raise InputError(f"line {header.line}: {_HEADER}")
    return columns


def _examples(rows: list[Row], H: HypothesisClass) -> list[Example]:
    headers = (i for i, row in enumerate(rows) if len(row.cells) > 1 and "instance" in map(str.lower, row.cells))
    top = next(headers, None)
    if top is None:
        raise InputError(f"no line is a header; {_HEADER}")
    columns = _columns(rows[top])
    instances, labels = set(H.instances), set(H.labels)
    answer = next(title for title in _ANSWERS if title in columns)
    make_reader = {"correct": _labels_reader, "relevance": _relevance_reader, "bits": _bits_reader}[answer]
    read_correct = cache(make_reader(H))
    stream = []
    for line, cells in rows[top + 1 :]:
        text = {title: cells[i] if i < len(cells) else "" for title, i in columns.items()}
        with naming(f"line {line}"):
            if len(cells) > len(rows[top].cells):
                raise InputError(f"it has more cells than the header on line {rows[top].line}; write a set as a|b")
            for title in ("instance", answer):
                if not text[title]:
                    raise InputError(f"the column {title!r} is empty")
            x = parse_name(text["instance"])
            if x not in instances:
                x = H.instances[H.column_of(parse_label(text["instance"], instances))]
            shown = [parse_label(text["shown"], labels)] if text.get("shown") else []
            stream.append(as_example((x, read_correct(text[answer]), *shown)))
    if not stream:
        raise InputError(f"there are no rounds below the header on line {rows[top].line}")
    return stream


def _labels_reader(H: HypothesisClass) -> SetReader:
    labels = set(H.labels)

    def read(text: str) -> frozenset[Hashable]:
        # A misspelt label would count as a mistake of every learner and every hypothesis.
        correct = parse_cell(text, labels)
        if stray := correct - labels:
            raise InputError(f"the class has no label {in_order(stray)[0]!r}; a JSON class can list unused labels")
        return correct

    return read


def _relevance_reader(H: HypothesisClass) -> SetReader:
    items = word_length(H.labels, "items")
    spell = ranking_spelling(H.labels, items)
    return lambda text: frozenset(map(spell, families.ranking_set(as_vector(text.strip("'"), items))))


def _bits_reader(H: HypothesisClass) -> SetReader:
    bits = word_length(H.labels, "bits")
    spell = bit_string_spelling(H.labels, bits)
    family = set(H.family or ())

    def read(text: str) -> frozenset[Hashable]:
        word = as_vector(text.strip("'"), bits)
        if family:
            for q in range(1, bits + 2):
                ball = frozenset(map(spell, families.hamming_ball(word, q)))
                if ball in family:
                    return ball
        raise InputError(f"the class's family has no ball round {text}; give one such as --family 'hamming(q=2)'")

    return read
