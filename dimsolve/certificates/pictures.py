"""The top of a tree as captioned boxes."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable
from functools import cache

from dimsolve.certificates import renderers
from dimsolve.certificates.certificate import Certificate
from dimsolve.certificates.renderers import Box, Picture
from dimsolve.certificates.tree import Edge, Node
from dimsolve.classes.table import in_order
from dimsolve.models.base import BoundModel
from dimsolve.models.feedback import Labels
from dimsolve.support.errors import InputError

Path = list[tuple[Node, Edge]]

_USUAL_BOXES, _MOST_BOXES = 64, 20_000
_MOST_LABELS = 12


def tree_html(source: Node | Certificate) -> str:
    """A tree for Jupyter."""
    try:
        picture = unfold(source, None)
    except InputError:  # the first round alone is too wide
        picture = unfold(source, 0)
    return f'<div style="overflow: auto; max-height: 40em">{renderers.svg(picture)}</div>'


def unfold(source: Certificate | Node, max_depth: int | None) -> Picture:
    """A box for each path, since the witness's mistakes depend on the path."""
    tree, certificate = (source, None) if isinstance(source, Node) else (source.tree, source)
    depth = _depth_to_show(tree, max_depth)
    title = [] if certificate is None else [f"{certificate.claim.game} >= {certificate.lower}"]
    if depth < tree.depth:
        title.append(f"The tree is cut after round {depth} of {tree.depth}.")
    boxes, remarks = list[Box](), _remarks(certificate)
    stack: list[tuple[Node, int, tuple[str, ...], Path]] = [(tree, -1, (), [])]
    while stack:
        node, parent, caption, path = stack.pop()
        if node.is_leaf:
            kind, lines = "leaf", ["witness", _text(node.witness), *remarks(node.witness, path)]
        elif len(path) == depth:
            kind, lines = "cut", ["not shown", f"{node.depth} more round{'s' * (node.depth > 1)}"]
        else:
            kind, lines = "round", [f"round {len(path) + 1}", _text(node.instance)]
            for caption_below, edge in reversed(_captions(node, certificate)):
                stack.append((edge.child, len(boxes), caption_below, [*path, (node, edge)]))
        boxes.append(Box(kind, lines, caption, parent, len(path)))
    return Picture(title, boxes)


def _depth_to_show(tree: Node, max_depth: int | None) -> int:
    level, boxes, last = Counter([tree]), 1, tree.depth if max_depth is None else min(tree.depth, max_depth)
    for depth in range(last):
        below: Counter[Node] = Counter()
        for node, paths in level.items():
            for edge in node.edges:
                below[edge.child] += paths
        level, boxes = below, boxes + below.total()
        if max_depth is None and depth and boxes > _USUAL_BOXES:
            return depth
        if boxes > _MOST_BOXES:
            raise InputError(f"the picture would have over {_MOST_BOXES:,} boxes; a depth of {depth} fits")
    return last


def _listed(node: Node) -> frozenset[Hashable]:
    return frozenset().union(*(edge.predictions or () for edge in node.edges))


def _answered(model: BoundModel, node: Node, edge: Edge) -> Collection[Hashable]:
    if model.list_size:
        return [frozenset()]  # every list that the edge answers fares as the empty one does
    return edge.predictions or set(model.predictions(model.labels)) - _listed(node)


def _captions(node: Node, certificate: Certificate | None) -> list[tuple[tuple[str, str], Edge]]:
    """Each edge with its two lines, by prediction; the one for all other labels comes last."""
    model, found = None if certificate is None else certificate._problem.model, []
    bare_lists = len(node.edges) > 1 and not _listed(node) and not isinstance(node.edges[0].shown, frozenset)
    for edge in node.edges:
        if edge.weight is not None:
            first = f"weight {edge.weight}"
        elif model.list_size if model else bare_lists:
            first = f"list without {_text(edge.shown)}"
        elif edge.predictions is not None:
            first = f"predict {_several(edge.predictions, ' or ')}"
        elif model and certificate and not certificate.subtable and 0 < len(rest := _answered(model, node, edge)) <= 3:
            first = f"predict {_several(rest, ' or ')}"
        else:
            first = "predict any other" if _listed(node) else "predict any label"
        silent = model is not None and not (model.shows_set or model.shows_label or model.is_own)
        found.append(((first, "hear wrong" if silent else f"show {_text(edge.shown)}"), edge))
    return sorted(found, key=lambda pair: (pair[0][0] == "predict any other", pair[0]))


def _remarks(certificate: Certificate | None) -> Callable[[Hashable, Path], list[str]]:
    """What a leaf says of its witness: its mistakes, where they may be hidden, and its lies."""
    if certificate is None:
        return lambda witness, path: []
    H, model, offsets = certificate.H, certificate._problem.model, certificate._problem.offsets_by_name()

    @cache
    def fate(cell: Labels, node: Node, edge: Edge) -> tuple[int, int]:
        found = [model.fates(cell, p).get(model.told(edge.shown), (1, 0)) for p in _answered(model, node, edge)]
        return min((loss for loss, _ in found), default=1), max((lies for _, lies in found), default=0)

    def remarks(witness: Hashable, path: Path) -> list[str]:
        found = [f"offset {offsets[witness]}"] if offsets else []
        for i, (noun, wanted) in enumerate([("mistake", model.hides_mistakes or model.is_own), ("lie", model.lies)]):
            if wanted:
                rounds = [
                    str(n)
                    for n, (node, edge) in enumerate(path, 1)
                    if fate(H.allowed(witness, node.instance), node, edge)[i]
                ]
                s = "s" * (len(rounds) != 1)
                found.append(f"{noun}{s} in round{s} {', '.join(rounds)}" if rounds else f"no {noun}s")
        return [", ".join(found)] if found else []

    return remarks


def _several(labels: Iterable[Hashable], glue: str) -> str:
    found = in_order(labels)
    more = [f"... ({len(found)} labels)"] if len(found) > _MOST_LABELS else []
    return glue.join([*map(_text, found[:_MOST_LABELS]), *more])


def _text(value: Hashable) -> str:
    """A name on one line, with control characters spelt out."""
    if isinstance(value, frozenset):
        return f"{{{_several(value, ', ')}}}"
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))
