"""A file or a table that may be meant otherwise gets a message, and following the message gives the right class."""

import json
import re
import warnings
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from brute import minimax

from dimsolve import HypothesisClass, InputError, Solver, load, solve_dimension
from dimsolve.classes.sources import resolve
from dimsolve.cli.main import main

pytestmark = pytest.mark.filterwarnings("error")

THRESHOLDS = [[int(x < h) for x in range(5)] for h in range(6)]
PETERSEN = list(nx.petersen_graph().edges)
RATINGS = [(f"r{h}", f"i{x}", (h * x + h) % 3) for h in range(4) for x in range(4)]


def lines(rows, separator=",", start=""):
    return start + "".join(separator.join(map(str, row)) + "\n" for row in rows)


def message(read, *arguments, **options):
    with pytest.raises((InputError, UserWarning)) as caught:
        read(*arguments, **options)
    return str(caught.value)


@pytest.mark.parametrize("bare", [False, True])
@pytest.mark.parametrize(
    ("text", "flag"),
    [
        (lines(PETERSEN), "--as edges"),
        (lines(PETERSEN, " "), "--as edges"),
        (lines(PETERSEN, "\t", "# Petersen\n"), "--as edges"),
        (lines(PETERSEN, ",", "source,target\n"), "--as edges"),
        (lines((("e", u + 1, v + 1) for u, v in PETERSEN), " ", "p edge 10 15\n"), "--as edges"),
        (lines(THRESHOLDS, ""), "--as words"),
        ("1\n1 2\n2 3 4\n", "--as sets"),
        (lines(RATINGS), "--as records"),
        (lines(RATINGS, ",", "rater,item,label\n"), "--as records"),
        (lines(((i, *record) for i, record in enumerate(RATINGS)), ",", ",rater,item,label\n"), "--as records"),
    ],
)
def test_another_form_is_named(read, text, flag, bare):
    assert flag in message(read, text, bare=bare)


def test_the_advice_for_a_matrix_gives_its_class(read):
    for separator in ", ":
        offered = re.findall(r"--as (\w+)", message(read, text := lines(THRESHOLDS, separator)))
        assert [read(text, form=form).rows for form in offered] == [THRESHOLDS]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("% votes\n@RELATION votes\n@attribute a {y,n}\n@data\ny,n\n", "ARFF"),
        ("{{0, 1}, {1, 0},\n {1, 1}}", "Mathematica"),
        ("A = [0 1; 1 0]", "MATLAB"),
        (">>graph6<<IheA@GUAo\n", "graph6"),
        ("IheA@GUAo\n", "graph6"),
        ("\n".join(nx.generate_gml(nx.path_graph(3))), "GML"),
        ("graph G {\n a -- b\n}\n", "DOT"),
        ("1 1:1 3:1\n0 2:1\n", "LIBSVM"),
        ("| h | x |\n|---|---|\n| f | 0 |\n", "Markdown"),
    ],
)
def test_a_form_that_is_not_read_is_named(read, text, kind):
    assert kind in message(read, text, "class.txt")


@pytest.mark.parametrize(
    ("text", "cause", "rows"),
    [
        ("x,h1,h2\nx1,0,1\nx2,0,0\n", "--transpose", [[0, 1], [0, 0]]),
        ("h,x,y\nf,0,*\ng,1,0\n", "--undefined='*'", [[0, "*"], [1, 0]]),
        ("h,x,y\nf,0,None\ng,1,0\n", "--undefined=None", [[0, "None"], [1, 0]]),
        ("h,x,y\nf,0 2,1\ng,1,0\n", "a set is a|b", [["0 2", 1], [1, 0]]),
        (",name,x\n0,f,0\n1,g,1\n2,k,1\n", "running index", [["f", 0], ["g", 1], ["k", 1]]),
        ('[["a|b", "a"], ["b", "a"]]', "an array in JSON", [["a|b", "a"], ["b", "a"]]),
        ('[[1, "1"], [0, 1]]', "two labels", [[1, "1"], [0, 1]]),
    ],
)
def test_a_valid_file_opens_as_it_stands_with_a_warning(read, text, cause, rows):
    with pytest.warns(UserWarning, match=re.escape(cause)):
        assert read(text).rows == rows
    assert read(text, form="table").rows == rows


def test_the_command_warns_on_stderr(tmp_path, capsys):
    (path := tmp_path / "dual.csv").write_text(
        lines(([f"x{x}", *row] for x, row in enumerate(np.transpose(THRESHOLDS))), ",", "x,h1,h2,h3,h4,h5,h6\n")
    )
    with warnings.catch_warnings(action="always"):
        assert main(["solve", str(path), "--json"]) == 0
    assert "--transpose" in capsys.readouterr().err
    assert main(["solve", str(path), "--json", "--transpose"]) == 0
    out, err = capsys.readouterr()
    assert (json.loads(out)[0]["value"], err) == (minimax(THRESHOLDS, "LDset"), "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2\n\n2 3\n", "write the empty set as {}"),
        ("0 1 1\n1 0 0\n", "--as matrix"),
    ],
)
def test_doubts_about_sets(read, text, cause):
    assert cause in message(read, text, form="sets")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lines(PETERSEN, " ", "10 15\n"), "the sizes"),
        ("1 2 7\n2 3 9\n", "--columns"),
        ("p edge 3 3\ne 1 2\n", "cut short"),
    ],
)
def test_doubts_about_edges(read, text, cause):
    assert cause in message(read, text, form="edges")


@pytest.mark.parametrize(
    ("text", "form", "cause"),
    [
        ("1,2,3\n2,3,NA\n", "sets", "'NA' is read as a name"),
        ("1,2,3\n2,3\nTotal\n", "sets", "'Total' is read as a name"),
        ("1,2\n1E+00,3\n", "sets", "two names"),
        ("1 2\n2 3\n3 01\n", "edges", "two names"),
        ("ann,bo\nbo,cy\ncy,Ann\n", "edges", "two names"),
        ("f,x,0\nF,y,1\ng,x,1\ng,y,1\n", "records", "two names"),
    ],
)
def test_a_second_spelling_or_a_stray_word_is_no_silent_name(read, text, form, cause):
    assert cause in message(read, text, form=form, columns="1,2,3" if form == "records" else None)


@pytest.mark.parametrize("text", ["1 2\n2 3\n3.0 1.0\n", "\u00e9 b\nb c\nc e\u0301\n", "'a,b\nb,'A\n'A,'a\n"])
def test_names_that_are_plainly_one_or_two(read, text):
    assert read(text, form="edges").rows == [[0, 1, 1], [1, 0, 1], [1, 1, 0]]


@pytest.mark.parametrize(
    ("labels", "suffix"),
    [*product([("*", 0), ("None", 1), ("0 2", 0), ("none", "cat")], ["csv", "json"]), ((1, "1"), "json")],
)
def test_what_was_saved_opens_without_a_word(tmp_path, labels, suffix):
    H = HypothesisClass([labels, labels[::-1]], labels=sorted(labels, key=repr))
    H.save(tmp_path / f"class.{suffix}")
    assert load(tmp_path / f"class.{suffix}").rows == H.rows


@pytest.mark.parametrize("name", ["thresholds(3)", "constants(6)", "h3()", "intervals(5)", "total_orders(3)"])
def test_an_ordinary_class_gets_no_message(tmp_path, name):
    H = resolve(name)
    H.save(tmp_path / "class.csv")
    assert load(tmp_path / "class.csv").rows == H.rows == HypothesisClass(pd.DataFrame(H.rows)).rows


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (pd.DataFrame({"x": ["a|b", "a"]}), "a set in Python"),
        (np.array([["a|b"], ["b"]]), "a set in Python"),
        ([[1, "1"], [0, 1]], "two labels"),
        ([[0, "None"], [1, 0]], "undefined="),
        (pd.DataFrame({"x": [0, None, 1]}), "NaN"),
        (pd.DataFrame({"name": ["f", "g"], "x": [0, 1]}), "names"),
        (pd.DataFrame(RATINGS, columns=["rater", "item", "label"]), "from_records"),
        (pd.DataFrame(PETERSEN), "edge"),
    ],
)
def test_a_table_in_python_gets_the_same_messages(table, cause):
    assert cause in message(HypothesisClass, table)


def test_listing_the_labels_says_that_they_are_meant():
    assert HypothesisClass([["a|b"], ["a"]], labels=["a", "a|b"]).rows == [["a|b"], ["a"]]


@pytest.mark.parametrize("names", [None, [*"abcdef"], [5, 4, 3, 2, 1, 0]])
def test_a_boolean_mask_is_the_version_space_that_it_marks(names):
    H, flags = HypothesisClass(THRESHOLDS, names=names), [True, False, True, True, True, False]
    kept = [row for row, flag in zip(THRESHOLDS, flags, strict=True) if flag]
    series = pd.Series(flags, H.names)
    for mask in (flags, np.array(flags), series, series[::-1], series.to_dict()):
        assert H.restrict(mask).rows == kept
        assert Solver(H, "Ldim").dimension(mask).value == minimax(kept, "LDset") == 2
    assert "one entry per hypothesis" in message(H.restrict, flags[1:])
    assert "names or a mask" in message(H.restrict, np.array(flags, int))


@pytest.mark.parametrize("kind", [list, np.array, lambda rows: np.array(rows, bool)])
def test_an_indicator_matrix_is_no_list_of_sets(kind):
    matrix = kind([[0, 1, 1], [1, 0, 1], [1, 1, 0]])
    assert "indicator matrix" in message(solve_dimension, [[0], [1], [2]], "SLdim", family=matrix)
    assert "indicator matrix" in message(HypothesisClass.from_sets, matrix)


def test_sets_that_hold_0_and_1_are_still_sets():
    family = [[0], [1], [0, 1]]
    assert solve_dimension([[0], [1]], "SLdim", family=family).value == minimax([[0], [1]], "SLdim", family)


def test_series_are_matched_by_their_indexes():
    rows = [pd.Series(row, [*"abcde"]).sample(frac=1, random_state=h) for h, row in enumerate(THRESHOLDS)]
    assert HypothesisClass(rows, instances=[*"abcde"]).rows == THRESHOLDS
    assert solve_dimension(dict(enumerate(rows)), "Ldim").value == minimax(THRESHOLDS, "LDset")
    assert "another index" in message(HypothesisClass, [rows[0], rows[1].rename({"a": "z"})])
