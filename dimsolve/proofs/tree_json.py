"""A tree to and from the "lower" of a file."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from dimsolve.checker import checker
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.models.base import BoundModel
from dimsolve.proofs.checking import CheckedFile
from dimsolve.proofs.flat_tree import EdgeLabel, FlatTree, TreeRenaming, Vocabulary
from dimsolve.proofs.model_table import StatedModel
from dimsolve.proofs.tree import Node
from dimsolve.proofs.writing import FileNames, JsonText, compact, filled
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer

_INNER, _LEAF = "%d", '{"witness":%d}'  # how a child is written
_OPENING = ',\n{"instance":%d,"edges":['


def tree_json(flat: FlatTree, names: FileNames, timer: Timer) -> dict[str, Any]:
    """Make the keys "nodes" and "tree". A leaf is written where it is used.

    A tree may have millions of edges, so it is written as a sequence of *items*, each a format with one number: for
    each inner node its opening, and then its edges.
    """
    subjects, starts, labels, children = flat.arrays
    degrees = np.diff(starts)
    is_leaf = degrees == 0
    is_leaf[list(flat.renamings)] = False
    written = np.cumsum(~is_leaf) - 1  # the number by which an edge names each node
    written[is_leaf] = names.rows(flat.vocabulary.names)(subjects[is_leaf])
    if is_leaf[-1]:
        return {"tree": {"witness": int(written[-1])}}

    inner = np.flatnonzero(~is_leaf)
    openings = starts[inner] + np.arange(len(inner))
    chosen, numbers = np.zeros((2, len(inner) + len(labels)), np.int32)
    is_edge = np.ones(len(chosen), np.bool_)
    is_edge[openings] = False

    # Each distinct label has four formats: to an inner node or to a leaf, and with more edges to come or as the last.
    texts: dict[str, int] = {}
    kinds = []
    for label in flat.labels:
        timer.check()
        kinds.append(texts.setdefault(_label_text(label, names), len(texts)))
    formats = [f'{{{text}"child":{child}}}{end}' for text in texts for child in (_INNER, _LEAF) for end in (",", "]}")]
    chosen[is_edge] = 4 * np.array(kinds, np.int32)[labels] + np.where(is_leaf[children], 2, 0)
    chosen[openings + degrees[inner]] += 1
    numbers[is_edge] = written[children]

    chosen[openings] = len(formats)
    formats.append(_OPENING)
    numbers[openings[degrees[inner] > 0]] = names.columns(flat.vocabulary.instances)(subjects[degrees > 0])
    for n, text in _renaming_texts(flat, names, timer).items():
        opening, original = openings[written[n]], subjects[n]
        chosen[opening] = len(formats)
        numbers[opening] = written[original]
        formats.append(f',\n{{"renamed":{_LEAF if is_leaf[original] else _INNER}{text}}}')

    last = openings[-1]
    root = "".join(filled(formats, chosen[last:], numbers[last:])).removeprefix(",\n")
    return {"nodes": JsonText(filled(formats, chosen[:last], numbers[:last])), "tree": JsonText([root], is_array=False)}


def _label_text(label: EdgeLabel, names: FileNames) -> str:
    """Write the keys of an edge that come before its child."""
    data: dict[str, Any] = {"weight": label.weight}
    if label.weight is None and label.predictions is not None and not names.model.shows_set:  # a set says so itself
        # A label that the class does not have is answered by any edge.
        data["predict"] = sorted(names.predictions[p] for p in label.predictions if p in names.predictions)
    data["show"] = names.shown(label.shown)
    data["again"] = label.again or None
    return "".join(f'"{key}":{compact(value)},' for key, value in data.items() if value is not None)


def _renaming_texts(flat: FlatTree, names: FileNames, timer: Timer) -> dict[int, str]:
    """Write the keys of each renamed node that come after its original."""
    rows, columns = names.rows(flat.vocabulary.names), names.columns(flat.vocabulary.instances)
    texts = {}
    for n, renaming in flat.renamings.items():
        timer.check()
        at_columns = zip(columns(list(renaming.labels)).tolist(), renaming.labels.values(), strict=True)
        try:
            labels = [[x, names.labels[y], names.labels[z]] for x, moved in at_columns for y, z in moved.items()]
        except KeyError as error:
            raise InputError(f"the tree has the label {error.args[0]!r}, which this class lacks") from None
        data = {
            "hypotheses": rows([h for pair in renaming.rows.items() for h in pair]).reshape(-1, 2).tolist(),
            "instances": columns([x for pair in renaming.columns.items() for x in pair]).reshape(-1, 2).tolist(),
            "labels": labels,
        }
        texts[n] = "".join(f',"{key}":{compact(items)}' for key, items in data.items() if items)
    return texts


def tree_of(checked: CheckedFile, H: HypothesisClass, model: BoundModel, timer: Timer) -> Node:
    """Return the tree of a checked file, in the values of its class and its model."""
    assert checked.tree is not None
    stated = model if isinstance(model, StatedModel) else None
    labels = H.labels if "labels" in checked.data["class"] else ()  # without them, a label stands for itself
    predictions, feedbacks = (stated.choices, stated.feedbacks) if stated else (labels, labels)

    def value(item: checker.Label, values: Sequence[Hashable] = labels) -> Hashable:
        return values[int(item)] if values else item

    def edge_label(edge: checker.Edge) -> EdgeLabel:
        timer.check()
        shown = frozenset(value(item, feedbacks) for item in edge.shown)
        return EdgeLabel(
            None if edge.predictions is None else frozenset(value(item, predictions) for item in edge.predictions),
            shown if model.shows_set else next(iter(shown), False),  # an edge that shows nothing says "not right"
            None if model.gamma is None else edge.weight,
            edge.again,
        )

    def renaming(read: checker.Renaming) -> TreeRenaming:
        timer.check()
        moved = {x: {value(y): value(z) for y, z in some.items()} for x, some in read.labels.items()}
        return TreeRenaming(read.hypotheses, read.instances, moved)

    arrays, depths, edges, renamings = checked.tree
    copies = {n: renaming(read) for n, read in renamings.items()}
    return FlatTree(arrays, depths, list(map(edge_label, edges)), copies, Vocabulary.of(H, model, stated)).root
