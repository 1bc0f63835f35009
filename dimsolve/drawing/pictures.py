"""The top of a tree as boxes, with what a reader must be told of each."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from fractions import Fraction
from functools import cache
from itertools import count
from math import floor
from typing import Any, NamedTuple, TypeVar

from dimsolve.classes.typeset import several, spelt_out
from dimsolve.drawing.sources import DrawnCertificate, DrawnEdge, DrawnNode
from dimsolve.games.cost import MISTAKE, Cost
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.feedback import Labels
from dimsolve.support.errors import InputError
from dimsolve.support.fractions import Value, in_brief

T = TypeVar("T")
RootPath = list[tuple[DrawnNode, DrawnEdge]]  # the way from the root to a node

# What an edge answers, where that is no set of predictions.
OTHER = "any other"
ANY = "any label"
LIST = "list"

_MOST_BOXES = 20_000
_MOST_SPELT_OUT = 3  # predictions that a caption lists in place of "any other"


class Caption(NamedTuple):
    # The edge's weight, or its predictions, or OTHER, ANY or LIST. None if the learner predicts nothing.
    asked: Fraction | Labels | str | None
    shown: Hashable
    is_silent: bool  # the learner hears only that it was wrong

    def words(self) -> tuple[str, ...]:
        """Return what the learner does, if anything, and what the adversary answers."""
        if self.asked is None:
            return (f"show {in_words(self.shown)}",)
        if isinstance(self.asked, Fraction):
            asked = f"weight {self.asked}"
        elif self.asked == LIST:
            asked = f"list without {in_words(self.shown)}"
        elif isinstance(self.asked, str):
            asked = f"predict {self.asked}"
        else:
            asked = f"predict {_several(self.asked, ' or ')}"
        answer = "hear wrong" if self.is_silent else f"show {in_words(self.shown)}"
        return asked, answer


class Remarks(NamedTuple):
    """Of a witness: its offset, the rounds of its mistakes and of its lies, and their cost. None is left unsaid."""

    offset: int | None = None
    mistakes: tuple[int, ...] | None = None
    lies: tuple[int, ...] | None = None
    loss: Value | None = None
    spent: int | None = None
    again: bool = False  # the last round is then played again


class Box(NamedTuple):
    kind: str  # "round", "leaf", "cut", or "same" for a subtree that is drawn elsewhere
    subject: Any  # the instance, the witness, or the number of rounds (in a strategy, of hypotheses) that are left
    caption: Caption | None  # of the edge that leads here
    parent: int  # −1 at the root
    depth: int
    tag: int = 0  # the number of a subtree that is drawn once
    remarks: Remarks = Remarks()


class Picture(NamedTuple):
    claim: tuple[str, str, str] | None  # the game, the sign and the bound
    cut: str | None  # a sentence that says where the tree is cut
    boxes: list[Box]  # in preorder
    by_reply: bool  # an edge answers every prediction that its reply misses
    play: str | None = None  # in a learner's strategy: whether it "asks", "predicts" or "names"
    key: Sequence[tuple[str, str]] = ()  # a legend of its own: sentences, each after a kind of box or after ""


class Extent(NamedTuple):
    """How much to draw: `max_depth` rounds, or else as many as fit in `boxes`. With `shared`, equal subtrees once."""

    max_depth: int | None = None
    shared: bool = False
    boxes: int = 64


class TooLarge(InputError):
    """The next round of a picture would take too long to work out."""


def unfold(source: DrawnCertificate | DrawnNode, extent: Extent) -> Picture:
    """Return the picture of a tree."""
    certificate = None if isinstance(source, DrawnNode) else source
    tree = source if isinstance(source, DrawnNode) else source.tree
    levels = levels_of(tree, lambda node: [edge.child for edge in node.edges], extent)
    depth = len(levels) - 1
    captions = cache(lambda node: _captions(node, certificate))
    remarks = _remarks_on(certificate)
    subtrees = _subtree_numbers(levels, captions) if extent.shared else {}
    boxes: list[Box] = []
    first_boxes: dict[int, int] = {}  # of each subtree
    originals: dict[int, int] = {}  # of each box that repeats a subtree
    stack: list[tuple[DrawnNode, int, Caption | None, RootPath]] = [(tree, -1, None, [])]
    while stack:
        node, parent, caption, branch = stack.pop()
        number, level = len(boxes), len(branch)
        subtree = subtrees.get((node, level))
        if node.is_leaf:
            told = remarks(node.witness, branch)._replace(again=bool(branch) and branch[-1][1].again)
            box = Box("leaf", node.witness, caption, parent, level, remarks=told)
        elif level == depth:
            box = Box("cut", node.depth, caption, parent, level)
        elif subtree in first_boxes:
            box = Box("same", None, caption, parent, level)
            originals[number] = first_boxes[subtree]
        else:
            box = Box("round", node.instance, caption, parent, level)
            if subtree is not None:
                first_boxes[subtree] = number
            for its_caption, edge in reversed(captions(node)):
                stack.append((edge.child, number, its_caption, [*branch, (node, edge)]))
        boxes.append(box)
    boxes = tagged(boxes, originals)
    if all(box.remarks.loss in (None, len(box.remarks.mistakes or ())) for box in boxes):  # the rounds say as much
        boxes = [box._replace(remarks=box.remarks._replace(loss=None)) for box in boxes]
    cut = f"The tree is cut after round {depth} of {tree.depth}." if depth < tree.depth else None
    if certificate is None:
        return Picture(None, cut, boxes, False)
    model = certificate._problem.model
    by_reply = not model.is_own and (model.shows_set or (model.shows_label and not model.takes_sets))
    return Picture((certificate.claim.game, ">=", in_brief(certificate.lower, floor)), cut, boxes, by_reply)


def tagged(boxes: list[Box], originals: dict[int, int]) -> list[Box]:
    """Return the boxes with a tag on each subtree that is repeated, and on its repeats."""
    tags = {original: tag for tag, original in enumerate(sorted(set(originals.values())), 1)}
    in_shared_subtree = set(tags)
    found = []
    for number, box in enumerate(boxes):
        if box.parent in in_shared_subtree:
            in_shared_subtree.add(number)
            # The mistakes of a witness depend on the path, and a shared subtree has several.
            box = box._replace(remarks=Remarks(box.remarks.offset, again=box.remarks.again))
        original = originals.get(number, number)
        found.append(box._replace(tag=tags.get(original, 0)))
    return found


def levels_of(root: T, children: Callable[[T], Iterable[T]], extent: Extent) -> list[Counter[T]]:
    """Return the nodes at each depth that is shown, with their numbers of boxes."""
    levels = [Counter([root])]
    boxes = 1
    max_depth = extent.max_depth
    for depth in count() if max_depth is None else range(max_depth):
        below: Counter[T] = Counter()
        may_stop = max_depth is None and depth > 0
        try:
            for node, paths in levels[-1].items():
                for child in children(node):
                    below[child] += 1 if extent.shared else paths
                    boxes += 1 if extent.shared else paths
                if may_stop and boxes > extent.boxes:
                    return levels
        except TooLarge as error:
            if may_stop:
                break
            raise InputError(f"{error}; a depth of {depth} fits") from None
        if not below:
            break
        if boxes > _MOST_BOXES:
            raise InputError(f"the picture would have over {_MOST_BOXES:,} boxes; a depth of {depth} fits")
        levels.append(below)
    return levels


def _subtree_numbers(
    levels: list[Counter[DrawnNode]], captions: Callable[[DrawnNode], list[tuple[Caption, DrawnEdge]]]
) -> dict[tuple[DrawnNode, int], int]:
    """Return a number for each node at each depth, the same for subtrees that are known to be equal."""
    subtrees: dict[tuple[DrawnNode, int], int] = {}
    numbers: dict[Hashable, int] = {}
    for depth in reversed(range(len(levels))):
        for node in levels[depth]:
            key: Hashable
            if node.is_leaf:
                key = (node.witness,)
            elif depth == len(levels) - 1:  # what lies below is not looked at
                key = node
            else:
                edges = tuple(
                    (caption, edge.again, subtrees[edge.child, depth + 1]) for caption, edge in captions(node)
                )
                key = node.instance, edges
            subtrees[node, depth] = numbers.setdefault(key, len(numbers))
    return subtrees


def _listed(node: DrawnNode) -> frozenset[Hashable]:
    """Return the predictions that the node's edges name."""
    return frozenset().union(*(edge.predictions or () for edge in node.edges))


def _answered(model: BoundModel, node: DrawnNode, edge: DrawnEdge) -> Collection[Hashable]:
    """Return the predictions that an edge answers, whether it names them or not."""
    if model.list_size:
        return [frozenset()]  # every list that the edge answers fares as the empty one does
    return edge.predictions or set(model.at(node.instance).predictions(model.labels)) - _listed(node)


def _captions(node: DrawnNode, certificate: DrawnCertificate | None) -> list[tuple[Caption, DrawnEdge]]:
    """Return the edges with their captions, in the order of the predictions. The edge for all others comes last."""
    if certificate is None:
        is_silent = False
        answers_lists = len(node.edges) > 1 and not _listed(node) and not isinstance(node.edges[0].shown, frozenset)
    else:
        is_silent = certificate._problem.model.is_silent
        answers_lists = bool(certificate._problem.model.list_size)
    captioned = []
    for edge in node.edges:
        asked: Fraction | Labels | str
        if edge.weight is not None:
            asked = Fraction(edge.weight)
        elif answers_lists:
            asked = LIST
        elif edge.predictions is not None:
            asked = frozenset(edge.predictions)
        else:
            asked = _other_predictions(node, edge, certificate)
        shown = frozenset(edge.shown) if isinstance(edge.shown, set) else edge.shown
        captioned.append((Caption(asked, shown, is_silent), edge))
    return sorted(captioned, key=lambda pair: (pair[0].asked == OTHER, pair[0].words()))


def _other_predictions(node: DrawnNode, edge: DrawnEdge, certificate: DrawnCertificate | None) -> Labels | str:
    """Return the predictions that no edge names if they are known and few, or else words for them."""
    if certificate is not None and not certificate.subtable:
        others = _answered(certificate._problem.model, node, edge)
        if 0 < len(others) <= _MOST_SPELT_OUT:
            return frozenset(others)
    return OTHER if _listed(node) else ANY


def _remarks_on(certificate: DrawnCertificate | None) -> Callable[[Hashable, RootPath], Remarks]:
    """Return a function from a witness and its branch to its remarks. Mistakes are told where they may be hidden."""
    if certificate is None:
        return lambda witness, branch: Remarks()
    problem = certificate._problem
    model = problem.model
    offsets = problem.offsets_by_name()
    tells_mistakes = model.hides_mistakes or model.is_own

    @cache
    def cost_of(cell: Labels, node: DrawnNode, edge: DrawnEdge) -> Cost:
        """Return the least that an edge costs the learner, with the most lies."""
        feedback, local = model.told(edge.shown), model.at(node.instance)
        costs = [local.fates(cell, p).get(feedback, MISTAKE) for p in _answered(model, node, edge)] or [MISTAKE]
        least = min(costs, key=lambda cost: (cost.harm(model.budget), cost.spent))
        return least._replace(lies=max(cost.lies for cost in costs))

    def remarks(witness: Hashable, branch: RootPath) -> Remarks:
        if not tells_mistakes and not model.lies:
            return Remarks(offsets.get(witness))
        rounds = [cost_of(problem.H.allowed(witness, node.instance), node, edge) for node, edge in branch]
        mistakes = tuple(number for number, cost in enumerate(rounds, 1) if cost.charges)
        lying = tuple(number for number, cost in enumerate(rounds, 1) if cost.lies)
        return Remarks(
            offsets.get(witness),
            mistakes if tells_mistakes else None,
            lying if model.lies else None,
            sum(cost.loss for cost in rounds) if model.is_own else None,
            None if model.budget is None else sum(cost.spent for cost in rounds),
        )

    return remarks


def _several(labels: Labels, glue: str) -> str:
    return "".join(several(labels, glue, lambda label, _: (in_words(label),)))


def reply_in_words(model: BoundModel, feedback: Any, is_mistake: bool | None) -> str:
    """Put the adversary's reply in words. `is_mistake` is None if the learner is not told."""
    shown = f"show {in_words(model.shown(feedback))}"
    if is_mistake is None:
        return shown
    outcome = "wrong" if is_mistake else "right"
    return outcome if model.is_silent else f"{shown}, {outcome}"


def in_words(value: Hashable) -> str:
    """Return a name, a label or a set of labels as plain text."""
    return f"{{{_several(value, ', ')}}}" if isinstance(value, frozenset) else spelt_out(value)
