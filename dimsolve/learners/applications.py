"""Multilabel ranking and multilabel classification (RST section 6), in their own terms."""

import re
from collections.abc import Hashable, Iterable, Mapping, Set
from numbers import Integral
from typing import Any

import numpy as np

from dimsolve.classes import families
from dimsolve.classes.coerce import aligned
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.label_formats import Word, bit_string_spelling, ranking_spelling, word_length
from dimsolve.classes.table import listed
from dimsolve.learners.streams import Example, as_example
from dimsolve.support.errors import InputError, naming


def as_vector(value: Any, size: int) -> Word:
    """Return `size` whole numbers, from a sequence or from text such as "011", "0 1 1" or "(0, 1, 1)"."""
    entries: list[Any] = []
    if isinstance(value, str):
        if re.fullmatch(r"[(\[]?\d+([,;\s]+\d+)*[)\]]?", value, re.ASCII):
            numerals = list(value) if value.isdecimal() else re.findall(r"\d+", value)
            entries = list(map(int, numerals))
    elif isinstance(value, Iterable) and not isinstance(value, Set | Mapping):
        entries = listed(value, "a vector")
    if len(entries) != size or not all(isinstance(entry, Integral | np.bool_) for entry in entries):
        raise InputError(f"{value!r:.60} is not a vector of {size} whole numbers")
    return tuple(map(int, entries))


def _as_class(rows: Any, options: dict[str, Any]) -> HypothesisClass:
    """Return the class of these rows. Here a list in a cell has one reading: a ranking or a bit string."""
    if isinstance(rows, HypothesisClass) and not options:
        H = rows
    elif hasattr(rows, "columns"):
        H = _as_class(rows.to_numpy(), {"names": rows.index, "instances": rows.columns, **options})
    elif isinstance(rows, Mapping):
        H = _as_class(rows.values(), {"names": rows.keys(), **options})
    else:
        table = []
        for h, row in enumerate(aligned(listed(rows, "hypotheses"), None)):
            table.append([_as_word(cell) for cell in listed(row, f"row {h}")])
        H = HypothesisClass(table, **options)
    if H.is_multi_label:
        raise InputError("each cell must be one ranking or one bit string, not a set")
    return H


def _as_word(cell: Any) -> Any:
    return tuple(listed(cell, "a cell")) if isinstance(cell, list | np.ndarray) else cell


class _Task:
    """`H` is the class with its family, ready for any solver, learner or adversary of SLdim or MSdim."""

    H: HypothesisClass

    def feedback(self, observed: Any) -> frozenset[Hashable]:
        raise NotImplementedError

    def stream(self, pairs: Iterable[tuple[Hashable, Any]]) -> list[Example]:
        """Return what `play` takes, from pairs of an instance and the vector observed there."""
        found = []
        for number, pair in enumerate(listed(pairs, "the stream"), 1):
            with naming(f"round {number}"):
                if not isinstance(pair, tuple | list) or len(pair) != 2:
                    raise InputError(f"{pair!r:.60} is not a pair of an instance and a vector")
                found.append(as_example((pair[0], self.feedback(pair[1]))))
        return found


class Ranking(_Task):
    """Each cell is a permutation π, where π[i] is the rank of item i and 1 is the best. Relevances run from 0 to `top`.

    A ranking is a mistake if it puts a less relevant item above a more relevant one. The other options are `instances`
    and `names`.

    >>> from dimsolve.learners import SOA, play
    >>> task = Ranking([[(1, 2, 3)], [(3, 1, 2)], [(2, 3, 1)]])
    >>> play(SOA(task.H, "SLdim"), task.stream([(0, (0, 1, 1))] * 5)).rounds[-1].prediction
    (3, 1, 2)
    """

    def __init__(self, rows: Any, top: int = 1, **options: Any) -> None:
        H = _as_class(rows, options)
        self.top = top
        self.items = word_length(H.labels, "items")
        self.H = H.with_family(families.ranking(self.items, top, labels=H.labels))
        self._labels = H.labels

    def feedback(self, observed: Any) -> frozenset[Hashable]:
        """Return what a learner's `update` takes: the rankings that a vector of relevances makes correct."""
        relevance = as_vector(observed, self.items)
        if not 0 <= min(relevance) <= max(relevance) <= self.top:
            raise InputError(f"the relevances {observed!r:.60} must lie between 0 and top = {self.top}")
        return frozenset(map(ranking_spelling(self._labels, self.items), families.ranking_set(relevance)))


class Hamming(_Task):
    """Each cell is a bit string, as "011" or (0, 1, 1). A prediction is a mistake if q or more of its bits are wrong.

    The other options are `instances` and `names`.

    >>> from dimsolve.learners import SOA, play
    >>> task = Hamming([["000"], ["111"]], 2)
    >>> [played.prediction for played in play(SOA(task.H, "SLdim"), task.stream([(0, "110")] * 2)).rounds]
    ['000', '111']
    """

    def __init__(self, rows: Any, q: int, **options: Any) -> None:
        H = _as_class(rows, options)
        self.q = q
        self.bits = word_length(H.labels, "bits")
        self.H = H.with_family(families.hamming(self.bits, q, labels=H.labels))
        self._labels = H.labels

    def feedback(self, observed: Any) -> frozenset[Hashable]:
        """Return what a learner's `update` takes: the bit strings that have fewer than q bits wrong."""
        ball = families.hamming_ball(as_vector(observed, self.bits), self.q)
        return frozenset(map(bit_string_spelling(self._labels, self.bits), ball))
