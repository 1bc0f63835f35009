"""A graph in GML, GraphML, Pajek's form or graph6, read by NetworkX."""

import io
import re
from collections.abc import Hashable
from typing import Any

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.io.edges_file import ZERO_WEIGHT, graph_class
from dimsolve.classes.io.text_file import decode_text, files_library, refusing_damage
from dimsolve.support.errors import InputError

GRAPH_SUFFIXES = (".gml", ".graphml", ".net", ".g6")


def class_from_graph_file(content: bytes, suffix: str) -> HypothesisClass:
    """Return the neighbourhoods of the file's graph or, if that is directed, the successors of its vertices."""
    nx = files_library("networkx", suffix)
    with refusing_damage(f"{suffix} file"):
        graphs = _read_graphs(nx, content, suffix)
    if len(graphs) != 1:
        raise InputError(f"the file must hold one graph, and it has {len(graphs):,}")
    for u, v, weight in graphs[0].edges(data="weight"):
        if weight == 0:
            raise InputError(f"the edge from {u!r:.60} to {v!r:.60} {ZERO_WEIGHT}")
    name = _vertex_names(graphs[0])
    edges = ((name[u], name[v]) for u, v in graphs[0].edges())
    return graph_class(edges, list(name.values()), graphs[0].is_directed())


def _read_graphs(nx: Any, content: bytes, suffix: str) -> list[Any]:
    if suffix == ".graphml":  # read_graphml would drop every graph but the first
        graphs = list(nx.readwrite.graphml.GraphMLReader()(path=io.BytesIO(content)))
        return graphs or [nx.read_graphml(io.BytesIO(content))]  # which takes a file without a namespace
    lines = [line.strip() for line in decode_text(content).splitlines() if line.strip()]
    if suffix == ".g6":
        return [nx.from_graph6_bytes(line.encode()) for line in lines]
    return [nx.parse_gml(lines, label=None) if suffix == ".gml" else _read_pajek(nx, lines)]


def _read_pajek(nx: Any, lines: list[str]) -> Any:
    """Read a Pajek file, and check that nothing was lost.

    NetworkX skips the sections and the lines that it does not know, and joins vertices of one name.
    """
    lines = [line for line in lines if not re.match(r"%|(?i:\*network)", line)]
    starts = [i for i, line in enumerate(lines) if line.startswith("*")]
    # Pajek writes both headings, even above no line.
    sections = [lines[i:j] for i, j in zip(starts, [*starts[1:], len(lines)], strict=True) if i == 0 or j > i + 1]
    size = re.fullmatch(r"(?i)\*vertices\s+(\d{1,7})", lines[0])
    if not size or len(sections) > 2 or not all(re.fullmatch(r"(?i)\*(edges|arcs)", s[0]) for s in sections[1:]):
        raise InputError("a Pajek file must have `*Vertices N`, and then one list of `*Edges` or of `*Arcs`")
    vertex_count = int(size[1])
    vertex_lines = sections[0][1:] or [f"{v} {v}" for v in range(1, vertex_count + 1)]
    edge_section = sections[1] if len(sections) == 2 else []
    edge_count = len(edge_section[1:])
    graph = nx.parse_pajek([lines[0], *vertex_lines, *edge_section])
    if not len(graph) == len(vertex_lines) == vertex_count or graph.number_of_edges() != edge_count:
        raise InputError(
            f"the file lists {vertex_count} vertices and {edge_count} edges, "
            f"of which {len(graph)} and {graph.number_of_edges()} can be read"
        )
    return graph


def _vertex_names(graph: Any) -> dict[Hashable, Hashable]:
    """Name the vertices by their labels, if each has one of its own."""
    labels = dict(graph.nodes(data="label"))
    are_names = all(isinstance(label, str | int) for label in labels.values())
    return labels if are_names and len(set(labels.values())) == len(labels) else {v: v for v in graph}
