"""The top of a tree as boxes, with what a reader must be told of each."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from dimsolve.classes.typeset import several, spelt_out
from dimsolve.drawing.sources import DrawnCertificate, DrawnEdge, DrawnNode
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.feedback import Labels
from dimsolve.support.errors import InputError

Branch = list[tuple[DrawnNode, DrawnEdge]]

OTHER, ANY, LIST = "any other", "any label", "list"

_USUAL_BOXES, _MOST_BOXES = 64, 20_000


class Caption(NamedTuple):
    asked: Fraction | Labels | str  # the edge's weight, or its predictions, or OTHER, ANY or LIST
    shown: Hashable
    is_silent: bool  # the learner hears only that it was wrong

    def words(self) -> tuple[str, str]:
        if isinstance(self.asked, Fraction):
            first = f"weight {self.asked}"
        elif self.asked == LIST:
            first = f"list without {in_words(self.shown)}"
        else:
            first = f"predict {self.asked if isinstance(self.asked, str) else _several(self.asked, ' or ')}"
        return first, "hear wrong" if self.is_silent else f"show {in_words(self.shown)}"


class Remarks(NamedTuple):
    """Of a witness: its offset, and the rounds of its mistakes and of its lies. None is left unsaid."""

    offset: int | None = None
    mistakes: tuple[int, ...] | None = None
    lies: tuple[int, ...] | None = None


class Box(NamedTuple):
    kind: str  # "round", "leaf", "cut", or "same" for a subtree that is drawn elsewhere
    subject: Any  # the instance, the witness, or the number of rounds that are not shown
    caption: Caption | None  # of the edge that leads here
    parent: int  # −1 at the root
    depth: int
    tag: int = 0  # the number of a subtree that is drawn once
    remarks: Remarks = Remarks()


class Picture(NamedTuple):
    claim: tuple[str, int] | None  # the game and the bound
    cut: str | None
    boxes: list[Box]  # in preorder
    by_reply: bool  # an edge answers every prediction that its reply misses


def unfold(source: DrawnCertificate | DrawnNode, max_depth: int | None, shared: bool = False) -> Picture:
    """A box for each path or, with `shared`, equal subtrees once."""
    tree, certificate = (source, None) if isinstance(source, DrawnNode) else (source.tree, source)
    levels, captions = _levels(tree, max_depth, shared), cache(lambda node: _captions(node, certificate))
    depth, kinds = len(levels) - 1, _kinds(levels, captions) if shared else {}
    boxes, remarks, paths = list[Box](), _remarks(certificate), dict[int, Branch]()
    first, repeated = dict[int, int](), dict[int, int]()
    stack: list[tuple[DrawnNode, int, Caption | None, Branch]] = [(tree, -1, None, [])]
    while stack:
        node, parent, caption, path = stack.pop()
        if node.is_leaf:
            kind, subject, paths[len(boxes)] = "leaf", node.witness, path
        elif len(path) == depth:
            kind, subject = "cut", node.depth
        elif shared and (original := first.setdefault(kinds[node, len(path)], len(boxes))) < len(boxes):
            kind, subject, repeated[len(boxes)] = "same", None, original
        else:
            kind, subject = "round", node.instance
            stack += [
                (edge.child, len(boxes), below, [*path, (node, edge)]) for below, edge in reversed(captions(node))
            ]
        boxes.append(Box(kind, subject, caption, parent, len(path)))
    tags, inside = {i: tag for tag, i in enumerate(sorted(set(repeated.values())), 1)}, set[int]()
    for i, box in enumerate(boxes):
        inside |= {i} if i in tags or box.parent in inside else set()
        said = remarks(box.subject, paths[i]) if i in paths else Remarks()
        # The mistakes of a witness depend on the path, and a shared subtree has several.
        boxes[i] = box._replace(
            tag=tags.get(repeated.get(i, i), 0), remarks=Remarks(said.offset) if i in inside else said
        )
    cut = f"The tree is cut after round {depth} of {tree.depth}." if depth < tree.depth else None
    if certificate is None:
        return Picture(None, cut, boxes, False)
    model = certificate._problem.model
    by_reply = not model.is_own and (model.shows_set or (model.shows_label and not model.takes_sets))
    return Picture((certificate.claim.game, certificate.lower), cut, boxes, by_reply)


def _levels(tree: DrawnNode, max_depth: int | None, shared: bool) -> list[Counter[DrawnNode]]:
    """The nodes at each depth that is shown, with their numbers of boxes."""
    levels, boxes = [Counter([tree])], 1
    for depth in range(tree.depth if max_depth is None else min(tree.depth, max_depth)):
        below: Counter[DrawnNode] = Counter()
        for node, paths in levels[-1].items():
            for edge in node.edges:
                below[edge.child] += 1 if shared else paths
        if (boxes := boxes + below.total()) > _USUAL_BOXES and max_depth is None and depth:
            break
        if boxes > _MOST_BOXES:
            raise InputError(f"the picture would have over {_MOST_BOXES:,} boxes; a depth of {depth} fits")
        levels.append(below)
    return levels


def _kinds(
    levels: list[Counter[DrawnNode]], captions: Callable[[DrawnNode], list[tuple[Caption, DrawnEdge]]]
) -> dict[tuple[DrawnNode, int], int]:
    """A number for each node at each depth, the same for subtrees that are known to be equal."""
    kinds, numbers = dict[tuple[DrawnNode, int], int](), dict[Hashable, int]()
    for depth in reversed(range(len(levels))):
        for node in levels[depth]:
            key: Hashable = (node.witness,) if node.is_leaf else node
            if not node.is_leaf and depth + 1 < len(levels):
                key = node.instance, tuple((said, kinds[edge.child, depth + 1]) for said, edge in captions(node))
            kinds[node, depth] = numbers.setdefault(key, len(numbers))
    return kinds


def _listed(node: DrawnNode) -> frozenset[Hashable]:
    return frozenset().union(*(edge.predictions or () for edge in node.edges))


def _answered(model: BoundModel, node: DrawnNode, edge: DrawnEdge) -> Collection[Hashable]:
    if model.list_size:
        return [frozenset()]  # every list that the edge answers fares as the empty one does
    return edge.predictions or set(model.predictions(model.labels)) - _listed(node)


def _captions(node: DrawnNode, certificate: DrawnCertificate | None) -> list[tuple[Caption, DrawnEdge]]:
    """By prediction; the edge for all other labels comes last."""
    model, found = None if certificate is None else certificate._problem.model, []
    bare_lists = len(node.edges) > 1 and not _listed(node) and not isinstance(node.edges[0].shown, frozenset)
    asked: Fraction | Labels | str
    for edge in node.edges:
        if edge.weight is not None:
            asked = Fraction(edge.weight)
        elif model.list_size if model else bare_lists:
            asked = LIST
        elif edge.predictions is not None:
            asked = frozenset(edge.predictions)
        elif model and certificate and not certificate.subtable and 0 < len(rest := _answered(model, node, edge)) <= 3:
            asked = frozenset(rest)
        else:
            asked = OTHER if _listed(node) else ANY
        silent = model is not None and model.is_silent
        shown = frozenset(edge.shown) if isinstance(edge.shown, set) else edge.shown
        found.append((Caption(asked, shown, silent), edge))
    return sorted(found, key=lambda pair: (pair[0].asked == OTHER, pair[0].words()))


def _remarks(certificate: DrawnCertificate | None) -> Callable[[Hashable, Branch], Remarks]:
    """Mistakes are told where they may be hidden."""
    if certificate is None:
        return lambda witness, path: Remarks()
    H, model, offsets = certificate._problem.H, certificate._problem.model, certificate._problem.offsets_by_name()

    @cache
    def fate(cell: Labels, node: DrawnNode, edge: DrawnEdge) -> tuple[int, int]:
        found = [model.fates(cell, p).get(model.told(edge.shown), (1, 0)) for p in _answered(model, node, edge)]
        return min((loss for loss, _ in found), default=1), max((lies for _, lies in found), default=0)

    def remarks(witness: Hashable, path: Branch) -> Remarks:
        def rounds(i: int) -> tuple[int, ...]:
            fates = (fate(H.allowed(witness, node.instance), node, edge) for node, edge in path)
            return tuple(n for n, its in enumerate(fates, 1) if its[i])

        mistakes = rounds(0) if model.hides_mistakes or model.is_own else None
        return Remarks(offsets.get(witness), mistakes, rounds(1) if model.lies else None)

    return remarks


def _several(labels: Labels, glue: str) -> str:
    return "".join(several(labels, glue, lambda label, _: (in_words(label),)))


def in_words(value: Hashable) -> str:
    return f"{{{_several(value, ', ')}}}" if isinstance(value, frozenset) else spelt_out(value)
