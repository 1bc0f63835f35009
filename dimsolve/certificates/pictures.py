"""The top of a tree as captioned boxes."""

from collections import Counter
from collections.abc import Hashable, Iterable

from dimsolve.certificates import renderers
from dimsolve.certificates.certificate import Certificate
from dimsolve.certificates.renderers import Box, Picture
from dimsolve.certificates.tree import Edge, Node
from dimsolve.classes.table import in_order
from dimsolve.support.errors import InputError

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
    boxes: list[Box] = []
    stack: list[tuple[Node, int, tuple[str, ...], list[tuple[Node, Edge]]]] = [(tree, -1, (), [])]
    while stack:
        node, parent, caption, path = stack.pop()
        if node.is_leaf:
            kind, lines = "leaf", ["witness", _text(node.witness), *_mistakes(certificate, node.witness, path)]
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


def _captions(node: Node, certificate: Certificate | None) -> list[tuple[tuple[str, str], Edge]]:
    """Each edge with its two lines, by prediction; the one for all other labels comes last."""
    rest = "any other" if _listed(node) else "any label"
    if certificate is not None and not certificate.subtable:
        others = set(certificate._problem.model.labels) - _listed(node)
        rest = _several(others, " or ") if 0 < len(others) <= 3 else rest
    found = []
    for edge in node.edges:
        is_set = isinstance(edge.shown, frozenset) and (certificate is None or certificate._problem.model.shows_set)
        first = "predict " + (rest if edge.predictions is None else _several(edge.predictions, " or "))
        shown = f"{{{_several(edge.shown, ', ')}}}" if is_set else _text(edge.shown)
        found.append(((first if edge.weight is None else f"weight {edge.weight}", f"show {shown}"), edge))
    return sorted(found, key=lambda pair: (pair[0][0] == "predict any other", pair[0]))


def _mistakes(certificate: Certificate | None, witness: Hashable, path: list[tuple[Node, Edge]]) -> list[str]:
    """Where mistakes are hidden, the rounds in which the witness allows none of the edge's predictions."""
    if certificate is None or not certificate._problem.model.hides_mistakes:
        return []
    H, offsets, rounds = certificate.H, certificate._problem.offsets, []
    for number, (node, edge) in enumerate(path, 1):
        allowed = H.allowed(witness, node.instance)
        if allowed <= _listed(node) if edge.predictions is None else allowed.isdisjoint(edge.predictions):
            rounds.append(str(number))
    found = f"mistakes in rounds {', '.join(rounds)}" if rounds else "no mistakes"
    found = f"mistake in round {rounds[0]}" if len(rounds) == 1 else found
    return [found if offsets is None else f"offset {offsets[H.row_of(witness)]}, {found}"]


def _several(labels: Iterable[Hashable], glue: str) -> str:
    found = in_order(labels)
    more = [f"... ({len(found)} labels)"] if len(found) > _MOST_LABELS else []
    return glue.join([*map(_text, found[:_MOST_LABELS]), *more])


def _text(value: Hashable) -> str:
    """A name on one line, with control characters spelt out."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))
