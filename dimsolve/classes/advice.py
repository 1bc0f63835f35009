"""What a file seems to hold. This words refusals, and never chooses how a file is read."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from dimsolve.classes.csv_layout import CORNER
from dimsolve.classes.doubts import has_titles_of_records
from dimsolve.classes.forms import DIMACS, READERS
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.reading import FORMS, Reading
from dimsolve.classes.text_file import split_lines, split_rows
from dimsolve.support.errors import InputError

_AS_TABLE, _AS_EDGES = "save its table as CSV", "save its edges, one on each line"

# How each starts, after any comments.
_UNREAD = {
    r"(?i:@relation)\b": f"ARFF; {_AS_TABLE}",
    r"(\w+\s*:?=\s*)?\{\s*\{": f"a Mathematica literal; {_AS_TABLE}",
    r"\w+\s*(=|<-)\s*\[|\[[^\]\n]*[;\n]": f"a matrix in MATLAB or Python; {_AS_TABLE}",
    r"(\w+\s*(=|<-)\s*)?(\w+\.)?(array|[mM]atrix)\(": f"a matrix in a program; {_AS_TABLE}",
    r"\\begin\{": f"a LaTeX table; {_AS_TABLE}",
    r".*\n[ |:]*-{3}[ :-]*\|": f"a Markdown table; {_AS_TABLE}",
    r"```": "Markdown; delete the lines that fence the data",
    r"[-+\d.,]+( +\d+:[-+\d.e]+)+ *\r?\n": f"in LIBSVM's sparse form; {_AS_TABLE}",
    r"<(\?xml|!DOCTYPE|html|table|graphml|gexf)\b": f"XML or HTML; {_AS_TABLE}, or its edges",
    r">>(graph|sparse|digraph)6<<": f"graph6; {_AS_EDGES}",
    r"(Creator.*\s+)?(Version.*\s+)?graph\s*\[": f"GML; {_AS_EDGES}",
    r"(strict\s+)?(di)?graph\b[^\n,;]*\{": f"DOT; {_AS_EDGES}",
    r"(?i:\*(vertices|network))\s": f"a Pajek graph; {_AS_EDGES}",
    r"(c(\s.*)?\n)*p\s+w?cnf\s": "a DIMACS formula, not a class",
}


def refuse_unread(text: str) -> None:
    """Refuse a form that dimsolve does not read, whatever it is said to be."""
    head = text[: 1 << 16].replace("\r\n", "\n").replace("\r", "\n").lstrip()
    if head.lower().startswith("%%matrixmarket"):
        raise InputError("the file seems to be in Matrix Market form; give it the suffix .mtx")
    head = re.sub(r"\A(([%#]|//).*\n\s*)*", "", head)
    for start, kind in _UNREAD.items():
        if re.match(start, head) and not re.match(r"hypothesis[,\t]", head):
            raise InputError(f"dimsolve does not read this form: the file seems to be {kind}")


def _is_graph6(word: str) -> bool:
    if not re.fullmatch(r"[:&]?[?-~]{2,}", word):
        return False
    n, start = ord(word[0]) - 63, 1
    if n == 63:
        n, start = sum(ord(c) - 63 << 6 * i for i, c in enumerate(word[3:0:-1])), 4
    return word[0] in ":&" or len(word) == start + (n * (n - 1) // 2 + 5) // 6


def advise(lines: list[str], failed: Reading) -> str:
    """The other forms that fit the start of a file, as the end of a message."""
    head = "".join(lines[:300])
    sample = split_lines(head[: 1 << 20])[:-1] if len(head) > 1 << 20 else lines[:300]
    words = head.split()
    if words and all(map(_is_graph6, words)):
        return f"\nThe file seems to be graph6, which dimsolve does not read; {_AS_EDGES}."
    offers = [
        f"\n  --as {form}{' --columns H,X,Y' * (form == 'records')}, if {FORMS[form]}"
        + "".join(f" (but {doubt})" for doubt in doubts)
        for form, doubts in _fitting(sample, failed)
        if form != failed.form or (form == "table" and not failed.outright)
    ]
    return "\nSay what the file holds (form= in Python):" * bool(offers) + "".join(offers)


def _fitting(lines: list[str], failed: Reading) -> Iterator[tuple[str, list[str]]]:
    """Each form, with the doubts that naming it would silence."""
    if any(map(DIMACS.match, lines)):
        yield "edges", []
        return
    try:
        rows = [row.cells for row in split_rows([line for line in lines if line[0] not in "#%"], spaces=True)]
    except InputError:
        return
    if any(map(has_titles_of_records, rows[:5])):
        yield "records", []
        return
    if _may_be_records(rows[1:]):
        yield "records", []
    for form in ("edges", "words", "sets", "table", "matrix") if rows else ():
        how = replace(failed, form=form, outright=True, columns=None, closed=False, doubts=[])
        try:
            if _is_likely(READERS[form](lines, how), rows, how):
                yield form, how.doubts[:2] * (form == "table")
        except InputError as error:
            if form == "matrix" and "looks like a header" in str(error):
                yield form, ["delete the header first"]


def _may_be_records(rows: list[list[str]]) -> bool:
    if len(rows) < 3 or len(set(map(len, rows))) > 1 or not 3 <= len(rows[0]) <= 8 or len(set().union(*rows)) < 4:
        return False
    keys = [column for column in zip(*rows, strict=True) if len(set(column)) < len(rows)]
    return any(2 * len(set(zip(a, b, strict=True))) >= len(rows) for a, b in combinations(keys, 2))


def _is_likely(H: HypothesisClass, rows: list[list[str]], how: Reading) -> bool:
    """Some readers take almost any text."""
    has_corner = bool(CORNER.fullmatch(rows[0][0]))
    match how.form:
        case "words":
            return len(H.instances) > 1
        case "sets":
            return not has_corner and max(map(len, rows)) > 1 and all(len(set(row)) == len(row) for row in rows)
        case "edges":
            extra = " ".join(rows[-1][2:])  # a weight and a time, or attributes
            return not has_corner and len(H) > 2 and bool(re.fullmatch(r"([-+\d.e]+( [\d.]+)?|\{.*)?", extra))
    return len(H.instances) > 1 or how.form == "table" or max(map(len, rows)) == 1
