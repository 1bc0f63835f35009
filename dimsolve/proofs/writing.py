"""The text of a certificate, in pieces. It has a line for each node and state, so that a person can read it."""

import base64
import json
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimsolve.checker import checker
from dimsolve.classes.formats.json_values import class_parts
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import Codes
from dimsolve.games.models.base import BoundModel
from dimsolve.games.problem import Problem
from dimsolve.proofs.model_table import StatedModel, in_units, rules_to_json, state_rules
from dimsolve.support.errors import InputError
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer

_CHUNK = 1 << 16
_MOST_PLAIN_CELLS = 10_000  # nobody reads a larger table by eye
_CELLS_IN_A_LINE = 24 << 14  # of a packed class; a multiple of 8

compact = json.JSONEncoder(separators=(",", ":")).encode


class JsonText(NamedTuple):
    """The text of a value, or of an array's items, each with a comma before it."""

    pieces: Iterable[str]
    is_array: bool = True


def dump(data: dict[str, Any]) -> Iterator[bytes]:
    """Yield the text of a file. A key whose value is None is left out."""
    return map(str.encode, _object(data, ""))


def _object(data: dict[str, Any], indent: str) -> Iterator[str]:
    opening = "{"
    for key, value in data.items():
        if value is None:
            continue
        yield f'{opening}\n{indent} "{key}": '
        opening = ","
        if isinstance(value, dict):
            yield from [compact(value)] if indent else _object(value, " ")
        elif isinstance(value, JsonText) and not value.is_array:
            yield from value.pieces
        elif isinstance(value, Iterable) and not isinstance(value, str):
            pieces = iter(value.pieces if isinstance(value, JsonText) else _items(value))
            yield "[" + next(pieces, "").removeprefix(",")
            yield from pieces
            yield "]"
        else:
            yield compact(value)
    yield "}" if indent else "\n}\n"


def with_lower_of(text: bytes, other: bytes) -> bytes | None:
    """Return the text of a file with the "lower" of another. Return None unless both are laid out as by `dump`.

    Neither is parsed, since a weight may be longer than Python's decoder takes.
    """
    ours, theirs = (re.search(rb'\n "lower": .*?(?=,\n "upper": |\n}\n\Z)', file, re.DOTALL) for file in (text, other))
    if ours is None or theirs is None:
        return None
    return text[: ours.start()] + theirs[0] + text[ours.end() :]


def _items(values: Iterable[Any]) -> Iterator[str]:
    rest = iter(values)
    while some := list(islice(rest, _CHUNK)):
        yield "," + compact(some)[1:-1]


def in_lines(values: Iterable[Any]) -> JsonText:
    """Write an array with a line for each item."""
    return JsonText(f",\n{compact(value)}" for value in values)


def filled(formats: Sequence[str], chosen: NDArray[Any], numbers: NDArray[Any]) -> Iterator[str]:
    """Yield the chosen formats, each filled with its row of numbers. One call of % fills many, which is quick."""
    table = np.array(formats, object)
    for i in range(0, len(chosen), _CHUNK):
        yield "".join(table[chosen[i : i + _CHUNK]].tolist()) % tuple(numbers[i : i + _CHUNK].ravel().tolist())


def class_json(H: HypothesisClass, timer: Timer, may_pack: bool = True) -> dict[str, Any]:
    """Make the "class" of a file: cell by cell if it is small, and otherwise packed."""
    data = class_parts(H, checker.Limits(poll=timer.check).each)
    codes, cells, each = data["rows"]
    if may_pack and codes.size > _MOST_PLAIN_CELLS:
        bits = JsonText(_packed(codes, len(cells)))
        return data | {"rows": None, "shape": codes.shape, "cells": cells, "bits": bits}
    texts = np.array([compact(cell) for cell in each(cells)], object)
    return data | {"rows": JsonText(f",\n[{','.join(texts[row].tolist())}]" for row in each(codes))}


def _packed(codes: Codes, count: int) -> Iterator[str]:
    """Yield the highest bit of every cell's number, then the next of each, and so on, as lines in base 64."""
    flat = codes.ravel()
    for bit in reversed(range(max(1, (count - 1).bit_length()))):
        for start in range(0, len(flat), _CELLS_IN_A_LINE):
            packed = np.packbits(flat[start : start + _CELLS_IN_A_LINE] & 1 << bit)
            yield f',\n"{base64.b64encode(packed.data).decode()}"'


class FileNames:
    """How a file names the hypotheses, instances, predictions and feedback of a problem: by their positions.

    Its unit of loss is 1 / `denominator`, which is a multiple of the one that is given.
    """

    def __init__(self, problem: Problem[HypothesisClass], timer: Timer, denominator: int = 1) -> None:
        model = problem.model
        self.H = problem.H if model.family is None else problem.H.with_family(model.family)
        self.model: BoundModel = state_rules(model, self.H, timer) if model.is_own else model
        self.labels = _positions(self.H.labels)
        self.denominator = denominator
        if isinstance(self.model, StatedModel):
            self.denominator = lcm(denominator, self.model.denominator)
            self.predictions = _positions(self.model.choices)
            self.feedbacks = _positions(self.model.feedbacks)
        else:
            self.predictions = self.labels
            self.feedbacks = _positions(model.family) if model.family else self.labels

    def units(self, loss: Value) -> int | str:
        return in_units(loss, self.denominator)

    def prediction(self, p: Any) -> int | list[int]:
        return sorted(self.labels[y] for y in p) if self.model.list_size else self.predictions[p]

    def shown(self, shown: Any) -> int | list[int] | None:
        """Name what an edge shows; None in a model that shows nothing."""
        model = self.model
        try:
            if model.shows_set and not model.family:
                return sorted(self.labels[y] for y in shown)
            return None if model.is_silent else self.feedbacks[frozenset(shown) if model.shows_set else shown]
        except (KeyError, TypeError):
            raise InputError(f"the tree shows {shown!r}, which is no reply of {model.name} on this class") from None

    def rows(self, names: Sequence[Hashable]) -> Callable[[Any], NDArray[Any]]:
        """Return the function from positions among these names to rows of the file's class, which may be a part."""
        return _translation(names, self.H.names, self.H.row_of)

    def columns(self, instances: Sequence[Hashable]) -> Callable[[Any], NDArray[Any]]:
        return _translation(instances, self.H.instances, self.H.column_of)


def _positions(values: Iterable[Hashable]) -> dict[Hashable, int]:
    return {value: i for i, value in enumerate(values)}


def _translation(
    theirs: Sequence[Hashable], ours: Sequence[Hashable], find: Callable[[Hashable], int]
) -> Callable[[Any], NDArray[Any]]:
    if theirs == ours:
        return np.asarray
    return lambda positions: np.array([find(theirs[i]) for i in np.asarray(positions).tolist()], np.int32)


def problem_json(problem: Problem[HypothesisClass], names: FileNames, timer: Timer) -> dict[str, Any]:
    """Make the keys of a file that state its problem."""
    model = names.model
    rules = None
    if isinstance(model, StatedModel):
        rules = rules_to_json(model, names.H, names.denominator)
        longest = "tables" if model.varies else "rounds"
        rules[longest] = in_lines(rules[longest])
    return {
        "format": checker.FORMAT,
        "version": checker.VERSION,
        "model": model.name,
        "gamma": None if model.gamma is None else str(model.gamma),
        "list_size": model.list_size,
        "lies": model.lies or None,
        "budget": model.budget,
        "unit": f"1/{names.denominator}" if names.denominator > 1 else None,
        "horizon": problem.horizon,
        "offsets": problem.offsets and map(names.units, problem.offsets),
        "class": class_json(names.H, timer),
        "rules": rules,
    }
