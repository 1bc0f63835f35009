"""Undefined cells, in memory and in files."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dimsolve import HypothesisClass, InputError, catalog, load

NAN, NONE = float("nan"), frozenset()
ROWS = [[0, NONE, 1], [NONE, 1, 1], [1, 0, NONE]]


def marked(mark):
    return [[mark if cell == NONE else cell for cell in row] for row in ROWS]


@pytest.mark.parametrize(
    ("rows", "mark"),
    [
        (marked("*"), "*"),
        (marked({"*"}), "*"),
        (marked(set()), set()),
        (np.array(marked(-1)), -1),
        (np.array(marked(NAN)), NAN),
        (marked(None), NAN),
        (np.ma.masked_equal(marked(9), 9), NAN),
        (pd.DataFrame(marked(None), dtype="Int64"), pd.NA),
    ],
)
def test_the_mark_is_no_label(rows, mark):
    H = HypothesisClass(rows, undefined=mark)
    assert (H.rows, H.labels, H.is_partial, H.allowed(0, 1)) == (ROWS, (0, 1), True, NONE)
    assert "partial" in repr(H) and not H.is_multi_label


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([[{0, "*"}]], {}, "cannot be in a set"),
        ([[0, "*"]], {"labels": [0, "*"]}, "cannot be a label too"),
        ([[0, "*"]], {"family": [{0, "*"}]}, "cannot be a label too"),
        ([["*"]], {}, "every cell is undefined"),
        ([[0, None]], {}, "empty or NaN"),
        ([[0, set()]], {}, "the label set is empty"),
        ([[0]], {"undefined": ["*", "?"]}, "is one mark"),
    ],
)
def test_what_is_not_the_mark_is_refused_as_before(rows, options, message):
    with pytest.raises(InputError, match=message):
        HypothesisClass(rows, **{"undefined": "*", **options})


def test_combining_keeps_undefined_cells():
    H = HypothesisClass([[0], ["*"]], undefined="*")
    assert catalog.product(H, [[1]]).rows == [[0, 1], [NONE, 1]]
    assert catalog.union(H, [[1]]).rows == [[0], [NONE], [1]]
    assert not H.restrict([0]).is_partial


@pytest.mark.parametrize(
    ("text", "mark"), [("*", "*"), (" ? ", "?"), ("NA", "NA"), ("-", "-"), ("-1.0", -1), ("-1", "-1"), ("", "")]
)
@pytest.mark.parametrize("bare", [False, True])
def test_a_csv_with_a_mark(text, mark, bare, tmp_path):
    lines = [[f"h{h}"] * (not bare) + list(map(str, row)) for h, row in enumerate(marked(text))]
    (tmp_path / "c.csv").write_text("name,a,b,c\n" * (not bare) + "\n".join(map(",".join, lines)))
    H = load(tmp_path / "c.csv", form="matrix" if bare else None, undefined=mark)
    assert (H.rows, H.labels) == (ROWS, (0, 1))


@pytest.mark.parametrize(("cell", "mark"), [("*", "*"), (-1, "-1"), (None, "null")])
def test_json_with_a_mark(cell, mark, tmp_path):
    (tmp_path / "c.json").write_text(json.dumps(marked(cell)))
    assert load(tmp_path / "c.json", undefined=mark).rows == ROWS


@pytest.mark.parametrize(
    ("text", "mark", "message"),
    [
        ("name,a\nf,0|*\ng,1", "*", "cannot be in a set"),
        ("name,a,b\nf,0\ng,1,1", "", "ragged.*line 2"),
        ("[[0, null]]", None, "empty or NaN"),
    ],
)
def test_a_file_whose_gaps_are_not_plain_is_refused(text, mark, message, tmp_path):
    (tmp_path / "c.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        load(tmp_path / "c.txt", undefined=mark)


def test_a_partial_class_is_saved_as_version_2(tmp_path):
    H, path = HypothesisClass(ROWS, undefined=NONE), tmp_path / "c.json"
    H.save(path)
    assert load(path) == H == load(Path(__file__).parents[1] / "data" / "class_v2.json")
    assert json.loads(path.read_text())["version"] == 2
    HypothesisClass([[0]]).save(path)
    assert json.loads(path.read_text())["version"] == 1
    with pytest.raises(InputError, match="undefined cells"):
        H.save(tmp_path / "c.csv")
