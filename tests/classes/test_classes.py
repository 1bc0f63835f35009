import itertools
import os
import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from dimsolve import HypothesisClass, InputError
from dimsolve.classes import table

ROWS = [[0, 1, 1], [1, 0, 0]]


class Tensor:
    """Like a torch tensor: its cells are tensors too, and hash by identity."""

    def __init__(self, data):
        self.data = data

    def __array__(self, dtype=None, copy=None):
        return np.array(self.data)

    def __iter__(self):
        return map(Tensor, self.data)


@pytest.mark.parametrize(
    "build",
    [
        lambda: HypothesisClass(map(iter, ROWS)),
        lambda: HypothesisClass(np.array(ROWS)),
        lambda: HypothesisClass(np.asfortranarray(ROWS, dtype=float)),
        lambda: HypothesisClass(np.array(ROWS, dtype=object)),
        lambda: HypothesisClass(list(np.array(ROWS))),
        lambda: HypothesisClass(Tensor(ROWS)),
        lambda: HypothesisClass([Tensor(row) for row in ROWS]),
        lambda: HypothesisClass(pd.DataFrame(ROWS)),
        lambda: HypothesisClass(pd.DataFrame(ROWS).astype({0: "Int64", 1: "category", 2: float})),
        lambda: HypothesisClass(dict(enumerate(ROWS))),
        lambda: HypothesisClass([[{0}, 1, 1.0], [frozenset([1]), 0, 0]]),
        lambda: HypothesisClass.from_bitstrings(["011", "100"]),
        lambda: HypothesisClass.from_masks(np.array([6, 1]), 3),
        lambda: HypothesisClass.from_sets([{1, 2}, [0]]),
        lambda: HypothesisClass.from_function(lambda h, x: ROWS[h][x], {1, 0}, range(3)),
        lambda: HypothesisClass.from_indicator(np.eye(2, dtype=bool)[ROWS]),
        lambda: HypothesisClass.from_records((h, x, ROWS[h][x]) for h in range(2) for x in range(3)),
        lambda: HypothesisClass.from_records(
            pd.DataFrame([(0, 1, 1), (0, 2, 1), (1, 0, 1)]), missing=0, instances=np.arange(3)
        ),
    ],
)
def test_every_constructor_gives_the_same_class(build):
    H = build()
    assert (H.rows, list(H.names), list(H.instances), H.labels) == (ROWS, [0, 1], [0, 1, 2], (0, 1))
    assert H == HypothesisClass(ROWS) == pickle.loads(pickle.dumps(H))
    assert hash(H) == hash(HypothesisClass(ROWS))


@given(st.data())
def test_an_array_comes_back_as_it_was(data):
    dtype = data.draw(arrays.integer_dtypes() | arrays.unsigned_integer_dtypes() | arrays.floating_dtypes())
    if dtype.kind == "f":
        cells = st.integers(-300, 300) | st.sampled_from([0.5, np.inf, -np.inf, 60000])
    else:
        info = np.iinfo(dtype)
        centre = data.draw(st.sampled_from([info.min, 0, info.max]))
        reach = data.draw(st.sampled_from([1, 3, 255, 256, 65535, 65536, 2**64]))
        cells = st.integers(max(info.min, centre - reach), min(info.max, centre + reach))
    array = np.array(data.draw(st.lists(st.tuples(cells, cells), min_size=1, max_size=4)), dtype)
    H = HypothesisClass(array)
    assert repr(H.rows) == repr(array.tolist())
    assert HypothesisClass(array.tolist()) == H
    assert array.flags.writeable and not np.shares_memory(array, H.table.codes)


def test_labels_keep_their_types():
    assert repr(HypothesisClass(np.array([[True, False]])).labels) == "(False, True)"
    assert HypothesisClass(np.array([["b", "a"]])).rows == [["b", "a"]]
    assert HypothesisClass([[10, "none", 2, (0, 1)]]).labels == (2, 10, "none", (0, 1))
    assert HypothesisClass(pd.DataFrame({"a": [2**60 + 1], "b": [0.5]})).rows == [[2**60 + 1, 0.5]]
    nested = HypothesisClass([[{frozenset("ab")}]])
    assert not nested.is_multi_label and HypothesisClass(nested.rows) == nested


def test_order_is_the_same_in_every_process():
    code = (
        "from dimsolve import HypothesisClass as C;"
        "print([sorted(x) for x in C.from_sets([set(map(frozenset, ['ad', 'bc', 'ce', 'af', 'bd']))]).instances])"
    )
    for seed in "12":
        printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed})
        assert printed.decode().strip() == str([list(word) for word in ("ad", "af", "bc", "bd", "ce")])


def test_hundreds_of_labels():
    rows = [[frozenset({h, h + 300}), frozenset({h % 7})] for h in range(300)]
    H = HypothesisClass(rows)
    assert (H.rows, len(H.labels)) == (rows, 600)


def test_graphs():
    assert HypothesisClass.from_graph(nx.path_graph(3)).rows == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    H = HypothesisClass.from_graph({"a": ["b"]}, closed=True)
    assert (H.names, H.instances, H.rows) == (("a",), ("a", "b"), [[1, 1]])


def test_records_make_sets():
    H = HypothesisClass.from_records([("h", "x", 1), ("h", "x", 2), ("g", "y", 3)], missing={0, 1})
    assert H.rows == [[{1, 2}, {0, 1}], [{0, 1}, {3}]]


def test_restriction_keeps_instances_labels_and_family():
    H = HypothesisClass({"a": [0, 1], "b": [2, 2], "c": [1, 1]}, instances=["x", "y"], family=[{0, 9}])
    expected = HypothesisClass({"b": [2, 2], "c": [1, 1]}, instances=["x", "y"], labels=[0, 1, 2], family=[{0, 9}])
    assert H.restrict({"c", "b"}) == expected
    assert H.labels == (0, 1, 2, 9)


def test_a_new_family_leaves_the_class_alone():
    H = HypothesisClass(ROWS)
    assert H.with_family([{0, 5}]) == HypothesisClass(ROWS, family=[{0, 5}])
    assert (H.family, H.labels) == (None, (0, 1))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: HypothesisClass([]), "no hypotheses"),
        (lambda: HypothesisClass(np.zeros((0, 3))), "no hypotheses"),
        (lambda: HypothesisClass([[], []]), "no instances"),
        (lambda: HypothesisClass({"a": [0, 1], "b": [0]}), "ragged rows: hypothesis 'b' has 1"),
        (lambda: HypothesisClass([[0, None]], instances=["x", "y"]), "hypothesis 0, instance 'y': .*empty or NaN"),
        (lambda: HypothesisClass(np.array([[0, 1], [np.nan, 1]])), "hypothesis 1, instance 0: .*NaN"),
        (lambda: HypothesisClass(np.ma.masked_equal(ROWS, 1)), "hypothesis 0, instance 1: .*empty"),
        (lambda: HypothesisClass(list(np.ma.masked_equal(ROWS, 1))), "hypothesis 0, instance 1: .*empty"),
        (lambda: HypothesisClass(pd.DataFrame({"x": ["a", None]}, dtype="string")), "hypothesis 1, instance 'x'"),
        (lambda: HypothesisClass([[{1, float("nan")}]]), "NaN"),
        (lambda: HypothesisClass([[0, set()]]), "instance 1: the label set is empty"),
        (lambda: HypothesisClass([[[0, 1]]]), "set for several.*ranking.*mask"),
        (lambda: HypothesisClass([[iter([0])]]), "iterator"),
        (lambda: HypothesisClass([[{}]]), "not hashable"),
        (lambda: HypothesisClass(["01"]), "from_bitstrings"),
        (lambda: HypothesisClass([{0, 1}]), "from_sets"),
        (lambda: HypothesisClass([3]), "from_masks"),
        (lambda: HypothesisClass(np.zeros((2, 2, 2))), "from_indicator"),
        (lambda: HypothesisClass("class.csv"), "dimsolve.load"),
        (lambda: HypothesisClass(None), "must be a list"),
        (lambda: HypothesisClass(ROWS, names=["a", "a"]), "'a' repeats"),
        (lambda: HypothesisClass(ROWS, names=["a"]), "1 names"),
        (lambda: HypothesisClass(ROWS, instances={"x", "y", "z"}), "not a set"),
        (lambda: HypothesisClass(ROWS, labels=[0]), "the label 1 is not among"),
        (lambda: HypothesisClass(ROWS, labels=[0, 1, None]), "empty label"),
        (lambda: HypothesisClass(ROWS, family=[]), "no sets"),
        (lambda: HypothesisClass(ROWS, family=[{0}, set()]), "set 1 of the family is empty"),
        (lambda: HypothesisClass(ROWS).restrict([]), "version space is empty"),
        (lambda: HypothesisClass(ROWS).restrict([2]), "no hypothesis 2"),
        (lambda: HypothesisClass.from_bitstrings(["012"]), "hypothesis 0"),
        (lambda: HypothesisClass.from_masks([8], 3), "does not fit"),
        (lambda: HypothesisClass.from_masks([-1], 3), "mask 0"),
        (lambda: HypothesisClass.from_sets([{5}], [0, 1]), "5 is in a set"),
        (lambda: HypothesisClass.from_sets([[[0]]]), "hashable"),
        (lambda: HypothesisClass.from_sets(np.array([[1, 2], [3, np.nan]])), "a set holds nan"),
        (lambda: HypothesisClass.from_sets([["a", pd.NA]]), "a set holds <NA>"),
        (lambda: HypothesisClass.from_sets([[(0, float("nan"))]]), r"a set holds \(0, nan\)"),
        (lambda: HypothesisClass.from_graph({0: [1, float("nan")]}), "a set holds nan"),
        (lambda: HypothesisClass.from_graph([(0, 1)]), "a graph is"),
        (lambda: HypothesisClass.from_indicator([[[0, 2]]]), "0s and 1s"),
        (lambda: HypothesisClass.from_indicator([[[0, 1], [1]]]), "ragged"),
        (lambda: HypothesisClass.from_indicator([[[0, 0]]]), "label set is empty"),
        (lambda: HypothesisClass.from_records([(0, "x", 1), (1, "y", 1)]), "0 has no record at instance 'y'"),
        (lambda: HypothesisClass.from_records([{"h": 0, "x": 0, "y": 0}]), "record 0 is not"),
        (lambda: HypothesisClass.from_records([(0, 0, 1), (1, 0, 1)], names=[0]), "1 is in a record"),
        (lambda: HypothesisClass(np.broadcast_to(0, (4_000_001, 1))), "4,000,000 hypotheses"),
        (lambda: HypothesisClass([[0] * 1000] * 250_001), "250,000,000 cells"),
        (lambda: HypothesisClass([itertools.count()]), "1,048,576 instances"),
        (lambda: HypothesisClass.from_function(max, range(10**5), range(10**5)), "cells"),
    ],
)
def test_bad_input_names_the_cause_and_the_place(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_endless_rows_stop_at_the_limit_of_cells(monkeypatch):
    monkeypatch.setattr(table, "MAX_CELLS", 100)
    made = itertools.count()
    with pytest.raises(InputError, match="100 cells"):
        HypothesisClass([h] * 10 for h in made)
    assert next(made) == 11


@pytest.mark.parametrize("labels", [1, 8, 9, 20])
def test_an_indicator_of_any_number_of_labels(labels):
    allows = np.random.default_rng(labels).random((40, 10, labels)) < 0.5
    H = HypothesisClass.from_indicator(allows, undefined=set())
    assert all(H.allowed(h, x) == set(np.flatnonzero(allows[h, x])) for h in range(40) for x in range(10))


@pytest.mark.parametrize("count", [3, 256, 257])
def test_cells_are_renumbered_and_repeated_rows_are_found(count):
    rows = [[y, 0] for y in [*range(count), 2, 0]]
    H = HypothesisClass(np.array(rows), labels=range(count)[::-1])
    assert H.rows == rows
    assert (H.table.distinct, H.table.twins.tolist()) == (count, [*range(count), 2, 0])
