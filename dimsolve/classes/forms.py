"""The forms of a file that are no table of cells: words, sets, edges and records."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from itertools import chain

from dimsolve.classes.building import number_words
from dimsolve.classes.cells import ESCAPE, parse_name
from dimsolve.classes.csv_file import class_from_csv, parse_cells
from dimsolve.classes.doubts import ENDS, label_doubts, name_doubts
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.reading import OtherForm, Reading
from dimsolve.classes.records import number_records
from dimsolve.classes.table import check_size, in_order
from dimsolve.classes.text_file import Row, check_lines, split_rows
from dimsolve.support.errors import InputError

DIMACS = re.compile(r'^[\s,;"]*p[\s,;"]+(edges?|col)[\s,;"]+\d', re.MULTILINE)

_EDGES_OF_CELL = ' \t\r\n,;"'
_SEVERAL_NUMBERS = re.compile(r"[-+\d.e]*\d(\s+[-+\d.e]*\d)+")
_EMPTY_SET = re.compile(r"∅|set\(\)|\{\s*\}|\[\s*\]")


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\.?\d[-+\d.eE]*", text))


def _has_heading(rows: Sequence[Row]) -> bool:
    """Whether text stands above numbers."""
    below = {cell for row in rows[1:1000] for cell in row.cells}
    return bool(below) and all(map(_is_number, below)) and not all(map(_is_number, rows[0].cells))


def _items(rows: list[Row]) -> list[Row]:
    """Files mix their separators, and a name is never several numbers."""
    split = cache(lambda cell: cell.split() if _SEVERAL_NUMBERS.fullmatch(cell) else [cell] * bool(cell))
    return [Row(line, list(chain.from_iterable(map(split, cells)))) for line, cells in rows]


def _names(texts: Iterable[str], how: Reading) -> Callable[[str], Hashable]:
    names = {text: parse_name(unicodedata.normalize("NFC", text)) for text in dict.fromkeys(texts)}
    marked = {name for text, name in names.items() if text.startswith(ESCAPE)}
    how.doubts.extend(name_doubts(set(names.values()), marked))
    return names.__getitem__


def class_from_words(lines: list[str], how: Reading) -> HypothesisClass:
    check_lines(lines)
    found = ((i, unicodedata.normalize("NFC", line.strip(_EDGES_OF_CELL))) for i, line in enumerate(lines, 1))
    rows = [Row(i, [word]) for i, word in found if word]
    if not rows:
        raise InputError("the class has no hypotheses")
    width = len(rows[0].cells[0])
    for line, (word,) in rows:
        if any(gap in word for gap in " \t,;|"):
            raise OtherForm(f"line {line}: {word!r:.60} is not one word")
        if len(word) != width:
            raise OtherForm(f"line {line} has {len(word)} characters, but line {rows[0].line} has {width}")
    if rows[0].cells[0].isalpha() and _has_heading(rows):
        raise InputError(f"line {rows[0].line} looks like a header, not data; delete it, or move it if it is data")
    codes, characters = number_words([row.cells[0] for row in rows])
    cells = [frozenset([] if c == how.mark else [parse_name(c) if c.isdecimal() else c]) for c in characters]
    letters = {c for c in characters if c.isalpha()}
    how.doubts.extend(label_doubts([y for cell in cells for y in cell], letters).values())
    return HypothesisClass._from_codes(codes, cells)


def class_from_sets(lines: list[str], how: Reading) -> HypothesisClass:
    check_lines(lines)
    bodies = ["" if re.match(r"\s*[#%](\s|$)", line) else line.strip(",;\t\r\n ") for line in lines]
    empty = [Row(i, []) for i, body in enumerate(bodies, 1) if _EMPTY_SET.fullmatch(body.strip('"'))]
    for line, _ in empty:
        bodies[line - 1] = ""
    bodies = [body[1:-1] if body[:1] + body[-1:] in ("{}", "[]") else body for body in bodies]
    counts = {separator: sum(separator in body for body in bodies) for separator in "\t;,"}
    if sum(",\t" in body for body in bodies) == counts["\t"]:
        counts["\t"] = 0
    separator = max(counts, key=counts.__getitem__) if any(counts.values()) else " "
    rows = sorted(_items(split_rows(bodies, separator=separator)) + empty)
    if _has_heading(rows):
        raise OtherForm(
            f"line {rows[0].line} looks like a header, not data; put '# ' before it, or move it if it is data"
        )
    if named := next((line for line, cells in rows if cells and re.match(r"[^\s:]*:(\s|$)", cells[0])), None):
        raise InputError(f"line {named} starts with a name; a line of sets holds instances alone")
    if twice := next((line for line, cells in rows if len(set(cells)) < len(cells)), None):
        how.doubts.append(f"line {twice} lists an instance twice; if it is a row of labels, use --as matrix")
    above = lines[: rows[-1].line] if rows and not empty else ()
    if blank := next((i for i, line in enumerate(above, 1) if not line.strip(_EDGES_OF_CELL)), None):
        how.doubts.append(f"line {blank} is empty, and is skipped; write the empty set as {{}}")
    name = _names(chain.from_iterable(cells for _, cells in rows), how)
    return HypothesisClass.from_sets([set(map(name, cells)) for _, cells in rows])


def graph_class(edges: Sequence[Sequence[Hashable]], vertices: Sequence[Hashable], closed: bool) -> HypothesisClass:
    check_size(len(vertices), len(vertices))
    neighbours: dict[Hashable, set[Hashable]] = {v: set() for v in vertices}
    for u, v in edges:
        neighbours[u].add(v)
        neighbours[v].add(u)
    return HypothesisClass.from_graph(neighbours, closed=closed)


def class_from_edges(lines: list[str], how: Reading) -> HypothesisClass:
    if any(map(DIMACS.match, lines[:10_000])):
        return _from_dimacs(lines, how)
    if lines and re.match(r"%\s*bip\b", lines[0]):
        raise InputError("the graph is bipartite, and numbers each side from 1; give the two sides different names")
    # NetworkX writes an edge's attributes after it, in braces.
    rows = split_rows([re.sub(r'^[\s,;"]*[#%].*|\s[#%]\s.*|\s\{.*\}', "", line) for line in lines], spaces=True)
    if how.columns is None:
        rows = _items([Row(line, cells[0].split()) if len(cells) == 1 else Row(line, cells) for line, cells in rows])
        if rows and (_has_heading(rows) or ENDS.fullmatch(",".join(rows[0].cells[:2]))):
            rows = rows[1:]
        _check_pairs(rows, how)
    else:
        rows = _chosen(rows, how.columns)
    name = _names(chain.from_iterable(cells[:2] for _, cells in rows), how)
    edges = [(name(cells[0]), name(cells[1])) for _, cells in rows]
    rest = set(chain.from_iterable(edges[1:]))
    if how.columns is None and len(rest) < 2 * len(edges) - 2:
        n, m = edges[0]
        are_sizes = m == len(edges) - 1 and isinstance(n, int) and n >= len(rest)
        if are_sizes or (rest.isdisjoint((n, m)) and isinstance(n, str)):
            how.doubts.append(
                f"line {rows[0].line} is read as an edge; if it is a header or the sizes, put # before it"
            )
    return graph_class(edges, in_order(rest.union(edges[0])), how.closed)


def _check_pairs(rows: list[Row], how: Reading) -> None:
    if not rows:
        raise OtherForm("the graph has no edges")
    width = max(2, len(rows[0].cells))
    for line, cells in rows:
        if len(cells) != width:
            raise OtherForm(f"line {line} has {len(cells)} cells, not {width}; an edge is a line with its two ends")
    if width > 2:
        how.doubts.append("the first two columns are read as edges, and the rest ignored; --columns U,V chooses them")


def _from_dimacs(lines: list[str], how: Reading) -> HypothesisClass:
    edges, n, m = [], 0, 0
    for number, line in enumerate(lines, 1):
        match re.findall(r'[^\s,;"]+', line):
            case ["e", u, v, *_] if all(end.isdecimal() and len(end) < 20 and 1 <= int(end) <= n for end in (u, v)):
                edges.append((int(u), int(v)))
            case ["p", _, vertices, count] if not n and (vertices + count).isdecimal() and len(line) < 100:
                n, m = int(vertices), int(count)
                check_size(n, n)
            case [] | ["n", _, _]:  # a vertex's weight
                pass
            case [word, *_] if word[0] not in "c#%":
                raise InputError(f"line {number}: {line.strip()!r:.60} is no DIMACS edge between the vertices 1 to {n}")
    if len(edges) != m != 2 * len(edges) != 4 * m:  # some files count each edge from both ends, or list it so
        how.doubts.append(f"the file announces {m:,} edges and has {len(edges):,}; it may be cut short")
    return graph_class(edges, range(1, n + 1), how.closed)


def _chosen(rows: list[Row], columns: Sequence[str | int]) -> list[Row]:
    """The rows below the header, cut to these columns."""
    if not rows:
        raise InputError("the file is empty")
    if numbers := [column - 1 for column in columns if isinstance(column, int)]:
        header = rows[0]
    else:
        top = max(range(min(len(rows), 50)), key=lambda i: len(set(columns).intersection(rows[i].cells)))
        header, rows = rows[top], [row for row in rows[top + 1 :] if row.cells != rows[top].cells]
        for name in map(str, columns):
            if header.cells.count(name) != 1:
                raise InputError(f"line {header.line} needs one column named {name!r}; it has {header.cells!r:.200}")
            numbers.append(header.cells.index(name))
    chosen = []
    for line, cells in rows:
        if header is not rows[0] and len(cells) > len(header.cells):
            raise InputError(f"line {line} has more cells than the header on line {header.line}; write a set as a|b")
        if empty := next((x + 1 for x in numbers if x >= len(cells) or not cells[x]), None):
            raise InputError(f"line {line}, column {empty}: the cell is empty")
        chosen.append(Row(line, [cells[x] for x in numbers]))
    if not chosen:
        raise InputError(f"there is nothing below the header on line {header.line}")
    if header is rows[0] and len(chosen) > 2 and _is_header(chosen):
        raise InputError(f"line {header.line} looks like a header; give --columns by name, or move it if it is data")
    return chosen


def _is_header(rows: list[Row]) -> bool:
    below = {cell for row in rows[1:] for cell in row.cells}
    return below.isdisjoint(rows[0].cells) and not any(map(_is_number, rows[0].cells))


def class_from_records(lines: list[str], how: Reading) -> HypothesisClass:
    rows = split_rows(lines, spaces=True)
    if how.columns is None:
        first = f"; line {rows[0].line} has {rows[0].cells!r:.200}" if rows else ""
        raise InputError(f"--as records needs --columns H,X,Y: those of the hypothesis, instance and label{first}")
    rows = _chosen(rows, how.columns)
    places = {cells[2]: line for line, cells in reversed(rows)}
    name, instance = (_names((cells[side] for _, cells in rows), how) for side in (0, 1))
    advice = next(iter(how.doubts), "for a partial class, use --undefined '*'")  # a second spelling leaves gaps too
    texts = list(places)
    labels = dict(zip(texts, parse_cells(texts, lambda code: f"line {places[texts[code]]}", how), strict=True))
    records = [(name(h), instance(x), labels[y] or how.mark) for _, (h, x, y) in rows]
    table, axes = number_records(records, how.mark, advice, {})
    return HypothesisClass(table, undefined=how.mark, **axes)


READERS: dict[str, Callable[[list[str], Reading], HypothesisClass]] = {
    "table": class_from_csv,
    "matrix": class_from_csv,
    "words": class_from_words,
    "sets": class_from_sets,
    "edges": class_from_edges,
    "records": class_from_records,
}
