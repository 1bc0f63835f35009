"""A file or a table that may be meant otherwise is refused, and following the message gives the right class."""

import json
import re
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from brute import minimax

from dimsolve import HypothesisClass, InputError, Solver, load, solve_dimension
from dimsolve.classes.io.sources import resolve
from dimsolve.cli.main import main

pytestmark = pytest.mark.filterwarnings("error")

THRESHOLDS = [[int(x < h) for x in range(5)] for h in range(6)]
PETERSEN = list(nx.petersen_graph().edges)
RATINGS = [(f"r{h}", f"i{x}", (h * x + h) % 3) for h in range(4) for x in range(4)]


def lines(rows, separator=",", start=""):
    return start + "".join(separator.join(map(str, row)) + "\n" for row in rows)


def message(read, *arguments, **options):
    with pytest.raises(InputError) as caught:
        read(*arguments, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        lines(PETERSEN),
        lines(PETERSEN, " "),
        lines(PETERSEN, "\t", "# Petersen\n"),
        lines(PETERSEN, ",", "source,target\n"),
        lines(PETERSEN, ",", "left,right\n"),
        lines(((f"v{u}", f"v{v}") for u, v in PETERSEN), ",", "name,friend\n"),
        lines((("e", u + 1, v + 1) for u, v in PETERSEN), " ", "p edge 10 15\n"),
        "von,nach,gewicht\n1,2,1\n2,3,2\n3,4,1\n4,1,2\n",
        "rater,a,b,c,share\nf,0,1,1,0.67\ng,1,1,1,1\nh,0,0,1,0.33\n",
        lines(THRESHOLDS),
        lines(THRESHOLDS, " "),
        lines(THRESHOLDS, ""),
        "1\n1 2\n2 3 4\n",
        lines(RATINGS),
        lines(RATINGS, ",", "rater,item,label\n"),
        lines(((i, *record) for i, record in enumerate(RATINGS)), ",", ",rater,item,label\n"),
        lines(((i, *record) for i, record in enumerate(RATINGS)), ",", ",wer,was,wie\n"),
        lines(((i, int(h[1]), int(x[1]), y) for i, (h, x, y) in enumerate(RATINGS)), ",", "id,wer,was,wie\n"),
    ],
)
def test_what_may_be_no_table_is_refused_with_its_first_lines_and_every_form(read, text):
    said = message(read, text)
    assert f"1 | {text.splitlines()[0].expandtabs(4)}\n" in said
    assert re.findall(r"^  --as (\w+)", said, re.MULTILINE) == ["table", "matrix", "words", "sets", "edges", "records"]


@pytest.mark.parametrize("corner", ["", "hypothesis", "name", "h", "Gutachter", "who", "species", "model", "#"])
@pytest.mark.parametrize(
    "rows",
    [
        THRESHOLDS,
        [["yes", "no", "no"], ["no", "maybe", "no"], ["maybe", "yes", "yes"], ["no", "no", "yes"]],
        [[1, 5, "none"], [2, 4, 3], [3, 3, 1], ["none", 4, 2]],
        [[0, 2], [1, 0], [1, 1], [2, 2]],
    ],
)
def test_an_ordinary_table_needs_no_flag_whatever_its_first_cell_is_called(read, corner, rows):
    names, titles = ["ann", "bo", "cy", "di", "ed", "flo"], ["red", "green", "blue", "cyan", "pink"]
    table = [[corner, *titles[: len(rows[0])]], *([name, *row] for name, row in zip(names, rows, strict=False))]
    assert read(lines(table)).rows == rows


@pytest.mark.parametrize("header", ["v,1,2,3", "Nr,q1,q2,q3", "id,red,green,blue"])
def test_names_may_be_numbers_that_are_labels_too(read, header):
    assert read(f"{header}\n1,0,1,1\n2,1,0,0\n3,1,1,0\n").rows == [[0, 1, 1], [1, 0, 0], [1, 1, 0]]


def test_instances_may_be_numbers_that_count_past_the_labels(read):
    assert read("h,0,1,2\nann,0,0,1\nbo,1,0,0\n").rows == [[0, 0, 1], [1, 0, 0]]
    assert "may be a line of data" in message(read, "cy,0,1,2\nann,0,2,1\nbo,1,0,0\n")


@pytest.mark.parametrize("gap", ["x", "k.A.", "unknown", "tbd", "--", "leer", "None", "\u2014", "n.d."])
def test_any_stray_text_among_numbers_is_a_likely_gap(read, gap):
    text = f"rater,a,b,c\nf,0,1,2\ng,1,{gap},0\nh,2,2,1\n"
    assert "line 3, column 3" in message(read, text)
    assert read(text, undefined=gap).rows == [[0, 1, 2], [1, frozenset(), 0], [2, 2, 1]]
    assert read(text.replace(f",{gap},", f",'{gap},")).rows == [[0, 1, 2], [1, gap, 0], [2, 2, 1]]


@pytest.mark.parametrize("separator", ", \t")
def test_edges_are_a_matrix_only_if_that_is_said_outright(read, separator):
    text = lines(PETERSEN, separator)
    assert "--as edges" in message(read, text)
    assert read(text, form="matrix").rows == list(map(list, PETERSEN))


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
        ("B\n\n2\n2\n\nf\ng\nx\ny\nX.\n.X\n", ".cxt"),
        ("\\begin{tabular}{cc}\n0 & 1 \\\\\n1 & 0\n\\end{tabular}\n", "LaTeX"),
    ],
)
@pytest.mark.parametrize("form", [None, "table", "matrix", "words", "sets", "edges"])
def test_a_form_that_is_not_read_is_named(read, text, kind, form):
    assert kind in message(read, text, "class.txt", form=form)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.cxt", "Burmeister"),
        ("a.hgr", "hMETIS"),
        ("a.graph", "METIS"),
        ("a.tex", "LaTeX"),
        ("a.parquet", "Parquet"),
        ("a.mat", "MATLAB"),
        ("a.zip", "archive"),
    ],
)
def test_a_suffix_that_is_not_read_is_named(read, name, kind):
    assert kind in message(read, "2 3\n1 2\n2 3\n", name, form="sets")


@pytest.mark.parametrize(
    ("text", "cause", "rows"),
    [
        ("x,h1,h2\nx1,0,1\nx2,0,0\n", "the rows are instances", [[0, 1], [0, 0]]),
        ("h,x,y\nf,0,*\ng,1,0\n", "--undefined='*'", [[0, "*"], [1, 0]]),
        ("h,x,y\nf,0,None\ng,1,0\n", "--undefined=None", [[0, "None"], [1, 0]]),
        ("h,x,y\nf,0 2,1\ng,1,0\n", "which is a|b in a CSV", [["0 2", 1], [1, 0]]),
        (",name,x\n0,f,0\n1,g,1\n2,k,1\n", "running index", [["f", 0], ["g", 1], ["k", 1]]),
        ('[["a|b", "a"], ["b", "a"]]', "an array in JSON", [["a|b", "a"], ["b", "a"]]),
        ('[[1, "1"], [0, 1]]', "two labels", [[1, "1"], [0, 1]]),
    ],
)
def test_a_file_in_doubt_opens_only_if_it_is_meant_as_it_stands(read, text, cause, rows):
    said = message(read, text)
    assert cause in said and "--as table" in said
    assert read(text, form="table").rows == rows


def test_the_command_gives_no_value_for_a_table_that_may_be_transposed(tmp_path, capsys):
    (path := tmp_path / "dual.csv").write_text(
        lines(([f"x{x}", *row] for x, row in enumerate(np.transpose(THRESHOLDS))), ",", "x,h1,h2,h3,h4,h5,h6\n")
    )
    assert main(["solve", str(path), "--json"]) == 2
    out, err = capsys.readouterr()
    assert not out and "--transpose" in err
    assert main(["solve", str(path), "--json", "--transpose"]) == 0
    out, err = capsys.readouterr()
    assert (json.loads(out)[0]["value"], err) == (minimax(THRESHOLDS, "LDset"), "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2\n\n2 3\n", "write the empty set as {}"),
        ("0 1 1\n1 0 0\n", "--as matrix"),
        ("3 5\n1 2\n2 3 4\n4 5\n", "line 1 may give the sizes"),
        ("2 1 3\n3 1 4 5\n1 6\n2 4 7\n", "may begin with their length"),
        ("ann red blue\nbo blue\ncy red green\n", "may begin with a name"),
        ("items bought\nred blue\nblue\nred green\n", "line 1 may be a header"),
        ("red blue\n#tag red\nblue\n", "line 2: '#tag red' may be a comment or data"),
        ("1 2\n2 3 # the second\n4\n5 1\n", "line 2: '#'"),
        ("1 5\n#DIV/0!\n2 5\n", "line 2: .* may be a comment or data"),
        ("1 5\n#tag 2 7\n2 5\n", "line 2: .* may be a comment or data"),
        ("p hs 3 2\n1 2\n", "announces 2 sets, and there are 1"),
        ("p hs 3 1\n1 4\n", "line 2.*from 1 to 3"),
        ("p tw 3 1\n1 2\n", "--as edges"),
    ],
)
def test_doubts_about_sets(read, text, cause):
    assert re.search(cause, message(read, text, form="sets"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lines(PETERSEN, " ", "10 15\n"), "the sizes"),
        ("1 2 7\n2 3 9\n", "--columns"),
        ("p edge 3 3\ne 1 2\n", "cut short"),
        ("p edge 3 1\ne 1 2 0\n", "line 2"),
        ("p hs 3 1\n1 2\n", "--as sets"),
        ("left right\nann bo\nbo cy\n", "line 1 may be a header or an edge"),
        ("1 2 {'weight': 1}\n2 3 {'weight': 0}\n", "line 2 has the weight 0"),
        ("1 2\n2 3\nend of\n3 4\n4 1\n", "line 3: 'end' is text among numbers"),
    ],
)
def test_doubts_about_edges(read, text, cause):
    assert cause in message(read, text, form="edges")


@pytest.mark.parametrize(
    ("text", "form", "cause"),
    [
        ("1,2,3\n2,3,NA\n", "sets", "line 2: 'NA' may mark a gap"),
        ("1,5,3\n2,3\nTotal\n", "sets", "line 3: 'Total' is text among numbers"),
        ("1,2\n1E+00,3\n", "sets", "line 2: '1E+00'"),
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


def test_what_the_first_release_saved_opens_as_it_stands(read):
    text = "hypothesis,0,1\r\n0,b c,*\r\n1,b,c\r\n"
    assert read("\ufeff" + text).rows == [["b c", "*"], ["b", "c"]]
    assert "may be a set" in message(read, text.replace("\r", ""))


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
        (pd.DataFrame({"x": [0, "k.A.", 1], "y": [1, 1, 0]}), "undefined="),
        (nx.path_graph(["ab", "ba", "bb"]), "from_graph"),
        (nx.grid_2d_graph(2, 2), "from_graph"),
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
