"""The text of a certificate, in pieces. It has a line for each row, node and state, so that a person can read it."""

import json
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import Numbered
from dimsolve.games.models.base import BoundModel
from dimsolve.proofs.flat_tree import EdgeLabel, FlatTree, Renaming
from dimsolve.proofs.model_table import StatedModel
from dimsolve.proofs.strategy import Links, Strategy
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Budget

_CHUNK = 1 << 16
compact = json.JSONEncoder(separators=(",", ":")).encode


class JsonText(NamedTuple):
    """The text of a value, or of an array's items, each with a comma before it."""

    pieces: Iterable[str]
    is_array: bool = True


def dump(data: dict[str, Any], indent: str = "") -> Iterator[str]:
    for i, (key, value) in enumerate(data.items()):
        yield f'{"," if i else "{"}\n{indent} "{key}": '
        if key in ("class", "rules", "lower", "upper"):
            yield from dump(value, " ")
        elif isinstance(value, JsonText) and not value.is_array:
            yield from value.pieces
        elif isinstance(value, Iterable) and not isinstance(value, str):
            pieces = iter(_items(value, key in ("rounds", "mixtures", "moves")))
            yield "[" + next(pieces, "")[1:]
            yield from pieces
            yield "]"
        else:
            yield compact(value)
    yield "}" if indent else "\n}\n"


def _items(values: Iterable[Any], lines: bool) -> Iterator[str]:
    if isinstance(values, JsonText):
        yield from values.pieces
    elif isinstance(values, Numbered):
        yield from _rows(values)
    else:
        rest = iter(values)
        while some := list(islice(rest, 1 if lines else _CHUNK)):
            yield "," + "\n" * lines + compact(some)[1:-1]


def _rows(rows: Numbered) -> Iterator[str]:
    """Each cell's text is padded with zero bytes to one width, so that a look-up in an array spells many at once."""
    texts = [f",{compact(cell)}" for cell in rows.each(rows.values)]
    padded = np.array(texts, f"S{1 << (max(map(len, texts)) - 1).bit_length()}")
    size, width = rows.codes.shape
    for top in range(0, size, step := max(1, 16 * _CHUNK // (width * padded.itemsize))):
        cells = padded.take(rows.codes[top : top + step]).view(np.uint8)
        lines = np.empty((len(cells), cells.shape[1] + 3), np.uint8)
        lines[:, 2:-1], lines[:, :3], lines[:, -1] = cells, list(b",\n["), ord("]")
        yield lines.tobytes().replace(b"\0", b"").decode()


def _filled(formats: Sequence[str], chosen: NDArray[Any], numbers: NDArray[Any]) -> Iterator[str]:
    """The chosen formats, each filled with its row of numbers."""
    table = np.array(formats, object)
    for i in range(0, len(chosen), _CHUNK):
        yield "".join(table[chosen[i : i + _CHUNK]].tolist()) % tuple(numbers[i : i + _CHUNK].ravel().tolist())


def _links(links: Links) -> JsonText:
    chosen = np.ones(len(links.numbers), np.uint8)
    chosen[links.starts[:-1]], chosen[links.starts[1:] - 1] = 0, 2
    return JsonText(_filled([",\n[%d", ",%d", ",%d]"], chosen, links.numbers))


def upper_parts(strategy: Strategy) -> dict[str, Any]:
    data, states = {"bound": strategy.bound, **strategy.others}, strategy.states
    if len(states):
        formats = [f",\n[%d,%d,{','.join(map(str, name))}]" for name in strategy.replies]
        data["states"] = JsonText(_filled(formats, states[:, 2], states[:, :2]))
    links = {"cites": strategy.cites, "renamed": strategy.renamed, "matched": strategy.matched}
    return data | {key: _links(some) for key, some in links.items() if len(some.numbers)}


def tree_parts(flat: FlatTree, H: HypothesisClass, model: BoundModel, budget: Budget) -> dict[str, Any]:
    """The keys "nodes" and "tree". A leaf is written where it is used."""
    subjects, starts, heads, children = flat.wiring
    row, column = _finder(flat.names, H.names, H.row_of), _finder(flat.instances, H.instances, H.column_of)
    counts = np.diff(starts)
    is_leaf = counts == 0
    is_leaf[list(flat.renamings)] = False
    inner = np.flatnonzero(~is_leaf)
    written = np.cumsum(~is_leaf) - 1  # the number by which an edge names each node
    written[is_leaf] = row(subjects[is_leaf])
    if is_leaf[-1]:
        return {"tree": JsonText([f'{{"witness":{written[-1]}}}'], False)}

    # Each inner node is an opening and its edges, and each of those is a format with one number.
    child = ["%d", '{"witness":%d}']
    texts: dict[str, int] = {}
    kinds = np.array([texts.setdefault(text, len(texts)) for text in _heads(flat.heads, H, model, budget)], np.int32)
    formats = [f'{{{text}"child":{some}}}{end}' for text in texts for some in child for end in (",", "]}")]
    opens = starts[inner] + np.arange(len(inner))
    chosen, numbers = np.zeros((2, len(inner) + len(heads)), np.int32)
    is_edge = np.ones(len(chosen), np.bool_)
    is_edge[opens] = False
    chosen[is_edge], numbers[is_edge] = 4 * kinds[heads] + 2 * is_leaf[children], written[children]
    chosen[opens + counts[inner]] += 1
    chosen[opens], numbers[opens[counts[inner] > 0]] = len(formats), column(subjects[counts > 0])
    formats.append(',\n{"instance":%d,"edges":[')
    for n, renaming in flat.renamings.items():
        budget.check()
        chosen[at := opens[written[n]]], numbers[at] = len(formats), written[subjects[n]]
        formats.append(f',\n{{"renamed":{child[int(is_leaf[subjects[n]])]}{_renaming(renaming, row, column, H)}}}')
    root = "".join(_filled(formats, chosen[opens[-1] :], numbers[opens[-1] :]))[2:]
    return {
        "nodes": JsonText(_filled(formats, chosen[: opens[-1]], numbers[: opens[-1]])),
        "tree": JsonText([root], False),
    }


Finder = Callable[[Any], NDArray[Any]]


def _finder(theirs: Sequence[Hashable], ours: Sequence[Hashable], find: Callable[[Hashable], int]) -> Finder:
    """From positions in the tree's class to those in the certificate's, which may be a part of it."""
    if theirs == ours:
        return np.asarray
    return lambda positions: np.array([find(theirs[i]) for i in np.asarray(positions).tolist()], np.int32)


def _heads(heads: Sequence[EdgeLabel], H: HypothesisClass, model: BoundModel, budget: Budget) -> Iterator[str]:
    position = {p: i for i, p in enumerate(model.choices if isinstance(model, StatedModel) else H.labels)}
    shows = model.feedbacks if isinstance(model, StatedModel) else model.family or H.labels
    number = {shown: i for i, shown in enumerate(shows)}
    for predictions, shown, weight in heads:
        budget.check()
        data: dict[str, Any] = {}
        if weight is not None:
            data["weight"] = weight
        elif predictions is not None and not model.shows_set:  # a set says what it answers
            # A label that the class does not have is answered by any edge.
            data["predict"] = sorted(position[p] for p in predictions if p in position)
        try:
            if model.shows_set:
                data["show"] = number[frozenset(shown)] if model.family else sorted(number[y] for y in shown)
            elif model.shows_label or model.is_own:
                data["show"] = number[shown]
        except (KeyError, TypeError):
            raise InputError(f"the tree shows {shown!r}, which is no reply of {model.name} on this class") from None
        yield compact(data)[1:-1] + "," * bool(data)


def _renaming(renaming: Renaming, row: Finder, column: Finder, H: HypothesisClass) -> str:
    position = {y: i for i, y in enumerate(H.labels)} if renaming.labels else {}
    try:
        labels = [
            [x, position[old], position[new]]
            for x, moved in zip(column(list(renaming.labels)).tolist(), renaming.labels.values(), strict=True)
            for old, new in moved.items()
        ]
    except KeyError as error:
        raise InputError(f"the tree has the label {error.args[0]!r}, which this class lacks") from None
    data = {
        "hypotheses": row([h for pair in renaming.rows.items() for h in pair]).reshape(-1, 2).tolist(),
        "instances": column([x for pair in renaming.columns.items() for x in pair]).reshape(-1, 2).tolist(),
        "labels": labels,
    }
    return "".join(f',"{key}":{compact(items)}' for key, items in data.items() if items)
