"""A graph as a list of edges, or in the form of DIMACS or PACE. A hypothesis is the neighbourhood of a vertex."""

import re
from collections.abc import Hashable, Iterable, Sequence

from dimsolve.classes.doubts import is_number
from dimsolve.classes.formats.reading import Reading
from dimsolve.classes.formats.text_rows import Row
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.io.lines import (
    DimacsFile,
    chosen_columns,
    is_apart,
    read_dimacs,
    read_names,
    refuse_empty_cells,
    refuse_sizes,
    split_items,
    without_comments,
)
from dimsolve.classes.layout import ENDS
from dimsolve.classes.table import check_size, in_order
from dimsolve.support.errors import InputError

ZERO_WEIGHT = "has the weight 0, so it may be no edge; delete it, or its weight"

# NetworkX writes an edge's attributes after it, in braces.
_AFTER_AN_EDGE = re.compile(r"""\s[#%]\s.*|\s\{(['"].*)?\}\s*$""")
_ZERO_WEIGHT = re.compile(r"""\{.*['"]weight['"]: (np\.\w+\()?-?0(\.0*)?\)?[,}]""")


def graph_class(edges: Iterable[Sequence[Hashable]], vertices: Sequence[Hashable], directed: bool) -> HypothesisClass:
    """Return the class of the open neighbourhoods of the vertices or, if it is `directed`, of their successors."""
    check_size(len(vertices), len(vertices))
    neighbours: dict[Hashable, set[Hashable]] = {v: set() for v in vertices}
    for u, v in edges:
        neighbours[u].add(v)
        if not directed:
            neighbours[v].add(u)
    return HypothesisClass.from_graph(neighbours)


def class_from_edges(lines: list[str], how: Reading) -> HypothesisClass:
    """Read a graph, and return the class of its open neighbourhoods."""
    if dimacs := read_dimacs(lines):
        if how.columns is not None:
            raise InputError("a file with a line `p` has no columns to choose")
        return _from_dimacs(dimacs, how.directed)
    if lines and re.match(r"%\s*bip\b", lines[0]):
        raise InputError("the graph is bipartite, and numbers each side from 1; use --as records --columns 1,2")
    rows = split_items([line and _edge_alone(line, number) for number, line in enumerate(without_comments(lines), 1)])
    rows = _edge_rows(rows) if how.columns is None else chosen_columns(rows, how.columns)
    refuse_empty_cells(rows, 2)
    name = read_names(rows, [slice(0, 1), slice(1, 2)], are_words=True)
    edges = [(name(cells[0]), name(cells[1])) for _, cells in rows]
    return graph_class(edges, in_order({end for edge in edges for end in edge}), how.directed)


def _edge_alone(line: str, number: int) -> str:
    """Return a line without the comment or the attributes after its edge."""
    if _ZERO_WEIGHT.search(line):
        raise InputError(f"line {number} {ZERO_WEIGHT}")
    return _AFTER_AN_EDGE.sub("", line)


def _edge_rows(rows: list[Row]) -> list[Row]:
    """Return the lines that are edges. A header is one that cannot be: text above numbers, or the usual titles."""
    if not rows:
        raise InputError("the graph has no edges")
    for row in rows:
        if row.width != 2:
            further = "; --columns U,V chooses them, and ignores any weights, even 0" if row.width > 2 else ""
            raise InputError(f"line {row.line} has {row.width} cells, and an edge has its two ends{further}")
    refuse_sizes(rows)
    line = rows[0].line
    first = rows[0].cells[:2]
    rest = rows[1:]
    if rest and all(first) and is_apart(first, rest):
        if ENDS.fullmatch(",".join(first)) or all(map(is_number, {cell for row in rest for cell in row.cells[:2]})):
            return rest
        raise InputError(
            f"line {line} may be a header or an edge; give a header's titles as --columns U,V, "
            "and if it is an edge, put an apostrophe before it"
        )
    if not rest and ENDS.fullmatch(",".join(first)):
        raise InputError(f"the graph has no edges below the header on line {line}")
    return rows


def _from_dimacs(dimacs: DimacsFile, directed: bool) -> HypothesisClass:
    if dimacs.kind == "hs":
        raise InputError("the line `p hs` announces sets, and no graph; use --as sets")
    check_size(dimacs.points, dimacs.points)
    edges = []
    for row in dimacs.rows:
        match row.cells:
            case ["e", u, v] | [u, v]:
                edges.append(dimacs.numbers(row, (u, v)))
            case ["n", _, _]:  # a vertex's weight, in DIMACS
                pass
            case _:
                raise InputError(f"line {row.line}: {' '.join(row.cells)!r:.60} is not an edge with its two ends alone")
    # Some files list each edge from both ends, and count it once.
    if dimacs.announced not in (len(edges), len(set(map(frozenset, edges)))):
        raise dimacs.miscounted(len(edges), "edges")
    return graph_class(edges, range(1, dimacs.points + 1), directed)
