import csv
import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from brute import minimax
from hypothesis import given, settings
from hypothesis import strategies as st

from dimsolve import HypothesisClass, InputError, catalog, load
from dimsolve.classes.cell_text import parse_cell, parse_label, spreadsheet_text
from dimsolve.classes.io import text_file
from dimsolve.classes.io.text_file import read_rows
from dimsolve.classes.table import in_order

HERE = Path(__file__).parents[1]
CLEAN = "rater,x,y,z\na,0,1|2,none\nb,1,1,0\nc,2,0,none\n"
CLASS = HypothesisClass({"a": [0, {1, 2}, "none"], "b": [1, 1, 0], "c": [2, 0, "none"]}, instances=["x", "y", "z"])


@pytest.mark.parametrize("separator", [",", ";", "\t", " , ", ",\t"])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r").rstrip(),
        lambda text: "\n" + text.replace("\n", "\n\n,,,\n"),
        lambda text: text.replace("\n", ",,\n"),
        lambda text: "".join(f",{line}\n" for line in text.splitlines()),
        lambda text: text.replace(",", ",,"),
        lambda text: text.replace("b,1,1,0", "b,1.0,+1,0.00E+00").replace("1|2", "2 | 1.0|1"),
        lambda text: text.replace("rater", ""),
        lambda text: "Raters\n" + text,
        lambda text: "Raters,,,\nSecond draft,,,\n,,,\n" + text,
        lambda text: "Exported,Monday\n\n" + text,
        lambda text: "# one, two\n" + text,
    ],
)
def test_a_spreadsheets_csv_gives_the_clean_class(read, change, separator):
    assert read(change(CLEAN).replace(",", separator)) == CLASS


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("sep=;\nh;x\na;1\n", [[1]]),
        ("h;x;y\na;1,0;0,0\nb;0,0;2,00\n", [[1, 0], [0, 2]]),
        ("h;x, first;y\na;0;1\n", [[0, 1]]),
        ("h,x,y\na,TRUE,true\nb,False,1\n", [[True, True], [False, True]]),
        ("h,x,y\na,011,110\nb,110,7\n", [["011", "110"], ["110", 7]]),
        ('h,x,y\na,"(3,1,2)","(3, 1, 2)|(1, 2, 3)"\n', [[{(3, 1, 2)}, {(3, 1, 2), (1, 2, 3)}]]),
        ("h,x,y\na,'NA,'007\nb,'7,'NA\n", [["NA", "007"], ["7", "NA"]]),
        ("h,x,y\na,9007199254740993,9007199254740992.0\n", [[2**53 + 1, 2**53]]),
        ("h,x,y\na,+,-\nb,-,-\n", [["+", "-"], ["-", "-"]]),
        ("h,x,y\na,−1,-1\nb,1,-1\n", [[-1, -1], [1, -1]]),
        ("h,x,y\na,\u00e9,e\u0301\n", [["é", "é"]]),
        ('h,x,y\na,"tench, a fish",cat\n', [["tench, a fish", "cat"]]),
        (",0,1\n0,0,1\n1,1,0\n", [[0, 1], [1, 0]]),
        ("who,1,2,3\nNA,0,1,1\n1.1,1,0,0\n1.10,1,1,1\n", [[0, 1, 1], [1, 0, 0], [1, 1, 1]]),
        ("h,x\nsum,1\n'Total,0\nmax,1\n", [[1], [0], [1]]),
    ],
)
def test_cells(read, text, rows):
    assert read(text).rows == rows


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("0,1\n1,0\n1,1\n", [[0, 1], [1, 0], [1, 1]]),
        ("A title\n0;1\n1;1\n", [[0, 1], [1, 1]]),
        ("1|2\n0|2\n0|1\n", [[{1, 2}], [{0, 2}], [{0, 1}]]),
        ("0 1  1\n 1 0 0 \n0 0 0\n", [[0, 1, 1], [1, 0, 0], [0, 0, 0]]),
        ("fox\nbig cat\nold dog\n", [["fox"], ["big cat"], ["old dog"]]),
        ("'big cat\n'old dog\n", [["big cat"], ["old dog"]]),
        ("0\n1\n2\n3\n", [[0], [1], [2], [3]]),
        ("a,b\nc,d\n", [["a", "b"], ["c", "d"]]),
        ("0,1,2\n1,2,0\n2,0,1\n", [[0, 1, 2], [1, 2, 0], [2, 0, 1]]),
    ],
)
def test_bare_matrices(read, text, rows):
    assert read(text, form="matrix").rows == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no hypotheses"),
        ("h,x,y\n", "no hypotheses"),
        ("h x y\na 0 1\n", "no instances"),
        ("h,x,y\na,0,1\nb,0\nc,1,1\n", "ragged.*line 3"),
        ("x,y\na,0,1\nb,1,2\n", "ragged.*line 2"),
        ("h,x,y\n\na,,1\n", "line 3, column 2: the cell is empty"),
        ("h,x,y\na,0,1|\n", "line 2, column 3: .*empty label"),
        ("h,x,y\n,0,1\nb,1,1\n", "line 2 has no name"),
        *((f"h,x,y\na,0,1\nb,1,{gap}\n", "line 3, column 3: .*missing") for gap in ["NaN", "NA", "#N/A", "#REF!", "-"]),
        ("h,x\na,=B1\n", "formula"),
        ('h,x,y\na,\t"1",1\n', "quotation marks"),
        ("h,0,1\ng,1,0\n", "the header may be a line of data"),
        ('h,x\na,"0\nb,1\n', "line 2.*quotation mark"),
        ("h,x,y\na,007,7\n", "'7' and '007' .* one label or two"),
        *((f"h,x,y\na,{pair}\n", "one label or two") for pair in ["Yes,yes", "no.,no", "1.000,1000", "'1,1", "(1),-1"]),
        ("h;x;y\na;0,5;1\n", "'0,5' may be one number or several"),
        ("h;x;y\na;1,0;1\nb;0;0\n", "'1,0' may be a set"),
        ("h,x\nf,a;b\ng,a;c\ni,b;c\n", "may be a set"),
        ('h,x\na,"{1, 2}"\n', r"write a set as a\|b"),
        ("0,1,1\n1,0,0\n", "header repeats '1'(?s:.*)--as matrix"),
        ("x,y,z\n0,1,1\n0,0,1\n", "first column repeats '0'(?s:.*)--as matrix"),
        ("0,1,2\n1,2,0\n2,0,1\n", "the header may be a line of data(?s:.*)--as matrix"),
        ("a,b,c\nb,c,d\nc,d,e\n", "the header may be a line of data"),
        ("h1,5,6\nh2,1,1\nh3,0,0\n", "the header may be a line of data"),
        ("ann,cat,dog\nbob,dog,cat\n", "the header may be a line of data"),
        ("x1,x2,x3\n5,1,1\n6,0,0\n", "first column may be data"),
        ("left,mid,right\n0,1,1\n1,0,0\n", "first column may be data"),
        ("h,x,y\nunit,kg,cm\na,0,1\nb,1,1\n", "line 2, column 2: 'kg' may mark a gap"),
        ("h,x,y\na,0,1\nh,x,y\nb,1,1\n", "line 3 repeats the header"),
        ("h,x,y\na,0,1\nb,1,0\nTotal,1,1\n", "line 4 is named 'Total'"),
        ("h,x,Notes\na,0,good\nb,1,bad\n", "column 3 is named 'Notes'"),
        ("h,x,y\na,0,1\nb,1,1\nc,1,0\nSumme,2,2\n", "line 5 looks like totals"),
        ("h,x,y,z,n\na,0,1,1,2\nb,1,1,1,3\n", "last column looks like totals"),
        ("h,x\n\né,1\n".encode("cp1252"), "line 3 is not UTF-8"),
        (CLEAN.encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_an_ambiguous_or_bad_csv_is_refused(read, text, message):
    with pytest.raises(InputError, match=rf"class\.csv: .*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n0,1\n", "line 1 looks like a header"),
        ("x,y\nyes,no\nno,no\n", "line 1 looks like a header"),
        ("0,1,2,3\n0,1,1,0\n1,1,0,0\n", "line 1 looks like a header"),
        ("a,0,1\nb,1,1\n", "first column looks like names"),
        ("0,0,1\n1,1,1\n2,0,0\n3,1,0\n", "first column looks like names"),
        (CLEAN, "looks like"),
        ("1\n0,1\n1,1\n", "ragged"),
        ("0,,1\n", "column 2: the cell is empty"),
        ('"0 1 1"\n"1 0 0"\n', "whole row"),
        ("011\n100\n", "whole row(?s:.*)--as words"),
        ("0,1\n1,1\n1,0\n2,2\n", "totals"),
    ],
)
def test_what_is_no_bare_matrix_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, form="matrix")


def test_files_that_pandas_writes(tmp_path):
    frame = pd.DataFrame({"x": [0, 1, 1], "y": [1.0, 0.0, 1.0]})
    for options in ({}, {"sep": ";", "decimal": ","}, {"quoting": csv.QUOTE_ALL}):
        frame.astype(float).to_csv(tmp_path / "frame.csv", **options)
        assert load(tmp_path / "frame.csv") == HypothesisClass(frame)


def test_limits_of_size(read, monkeypatch):
    monkeypatch.setattr(text_file, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="too large"):
        read(CLEAN)


def test_rows_for_streams(tmp_path):
    (tmp_path / "s.csv").write_text("\ufeffx; label\n\n3 ;110|011;\n", encoding="utf-8")
    assert read_rows(tmp_path / "s.csv") == [(1, ["x", "label"]), (3, ["3", "110|011"])]
    assert parse_cell("110|011", known={"110"}) == {"110", "011"}


TRICKY = st.text("'\"=+-@|,;#()01.e aN\t\né", min_size=1, max_size=5) | st.sampled_from(["NA", "true", "Total"])


@settings(max_examples=300)
@given(TRICKY | st.text(min_size=1))
def test_spreadsheet_text_is_inert_and_reads_back(text):
    written = spreadsheet_text(text)
    assert written[0] not in "=+-@\t\r " and written == written.strip()
    assert parse_label(written) == text


PLAIN = st.integers(-3, 120) | TRICKY | st.sampled_from([0.5, 1e-9, Fraction(1, 3), (0, 1), (1,), (), ("a", 1), True])
VALUES = PLAIN | st.frozensets(PLAIN, max_size=2) | st.tuples(PLAIN, PLAIN) | st.text(min_size=1, max_size=2)


@st.composite
def classes(draw, values):
    names, instances, labels = (draw(st.lists(values, min_size=1, max_size=3, unique=True)) for _ in range(3))
    cells = st.frozensets(st.sampled_from(labels), min_size=1, max_size=2)
    rows = {name: [draw(cells) for _ in instances] for name in names}
    used = {label for row in rows.values() for cell in row for label in cell}
    return HypothesisClass(rows, instances=instances, labels=in_order(used))


@given(classes(VALUES), st.none() | st.lists(st.frozensets(VALUES, min_size=1, max_size=2), min_size=1, max_size=2))
def test_json_holds_everything(tmp_path_factory, H, family):
    path = tmp_path_factory.getbasetemp() / "any.json"
    H = H if family is None else H.with_family(family)
    H.save(path)
    assert load(path) == H
    assert list(map(type, load(path).labels)) == list(map(type, H.labels))


@settings(max_examples=300)
@given(classes(PLAIN), st.sampled_from(["any.csv", "any.tsv"]))
def test_csv_reads_back_or_is_refused(tmp_path_factory, H, name):
    path = tmp_path_factory.getbasetemp() / name
    path.write_text("before")
    try:
        H.save(path)
    except InputError as error:
        assert ".json" in str(error) and path.read_text() == "before"
    else:
        assert load(path) == H


@pytest.mark.parametrize(
    "H",
    [
        CLASS,
        catalog.boxes(2),
        catalog.conjunctions(2),
        catalog.constants(4),
        catalog.total_orders(3),
        HypothesisClass(np.array([[True, False]])),
        HypothesisClass(
            {"=A1": ["@x", {-1, -2}], "Total": ["1", "NA"], "é\n": ["011", " a "]},
            instances=["+", 1.0],
            labels=[-2, -1, " a ", "011", "1", "@x", "NA"],
        ),
    ],
)
def test_csv_holds_ordinary_classes(tmp_path, H):
    H.save(tmp_path / "out.csv")
    assert load(tmp_path / "out.csv") == H
    with open(tmp_path / "out.csv", encoding="utf-8-sig", newline="") as file:
        assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)


@pytest.mark.parametrize(
    ("H", "name", "message"),
    [
        (catalog.eight_labels(), "out.csv", "has a family; save it as .json"),
        (catalog.two_constants(), "out.csv", "uses the label 3"),
        (HypothesisClass([["a|b"]], labels=["a|b"]), "out.csv", "read as a set"),
        (HypothesisClass([[Fraction(1, 3)]]), "out.csv", r"Fraction\(1, 3\) would not read back"),
        (HypothesisClass([[1, "1"]], labels=[1, "1"]), "out.csv", "would not read back"),
        (HypothesisClass([[b"x"]]), "out.json", "cannot be saved"),
        (HypothesisClass([[(0, float("inf"))]]), "out.json", "cannot be saved"),
        (CLASS, "out.xlsx", "ends in .json"),
        (CLASS, "absent/out.csv", "does not exist"),
    ],
)
def test_a_refused_save_writes_nothing(tmp_path, H, name, message):
    with pytest.raises(InputError, match=message):
        H.save(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_version_1_opens():
    third = Fraction(1, 3)
    assert load(HERE / "data" / "class_v1.json") == HypothesisClass(
        {None: ["cat", {7, (0, 1)}], True: [third, 0.5], "é": [third, 0.5]},
        instances=["x", frozenset({1, 2})],
        labels=["cat", 7, (0, 1), third, 0.5, "spare"],
        family=[{"cat", 7}, {(0, 1), "spare"}],
    )


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ([[0, [1, 2]]], HypothesisClass([[0, {1, 2}]])),
        ({"rows": {"f": ["a"]}, "family": [["a", "b"]]}, HypothesisClass({"f": ["a"]}, family=[{"a", "b"}])),
        ({"rows": [["b", 0]], "labels": ["a", "b", "c"]}, HypothesisClass([["b", "a"]], labels=["a", "b", "c"])),
    ],
)
def test_json_by_hand(read, data, expected):
    assert read(json.dumps(data), "class.json") == expected == read(json.dumps(data), "no-suffix")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"rows": [[0]],}', "not valid JSON.*line 1"),
        ('{"rows": {"a": [0], "a": [1]}}', "'a' appears twice"),
        ('{"format": "dimsolve-class", "version": 3, "new": 0}', "version 3.*upgrade"),
        ('{"format": "other", "rows": [[0]]}', "no class file"),
        ('{"rows": [[0]], "familly": []}', "unknown key 'familly'"),
        ('{"rows": [[1], [2]], "labels": [1, 2, 3]}', "a label or a position"),
        ('{"rows": [[0, 2]], "labels": ["a", "b"]}', "row 0, cell 1: 2 is not a position"),
        ('{"rows": [[0, [[1]]]]}', "row 0, cell 1: .*tuple"),
        ('{"rows": [[0, NaN]]}', "instance 1: .*NaN"),
        ('{"rows": [[0, null]]}', "instance 1: .*empty"),
        ('{"rows": [[[]]]}', "label set is empty"),
        ('{"rows": [0]}', "row 0 must be an array"),
        ("{}", '"rows" must be an array'),
        ("3", "a class is an object"),
    ],
)
def test_bad_json(read, text, message):
    with pytest.raises(InputError, match=rf"class\.json: .*{message}"):
        read(text, "class.json")


def test_the_examples():
    answers, animals, forecasts = (
        load(HERE.parent / "examples" / name) for name in ("answers.csv", "animals.csv", "forecasts.json")
    )
    assert [minimax(answers.rows, model, horizon=4) for model in ("LDset", "LDknown", "LDunknown")] == [1, 2, 3]
    assert animals.labels == (0, 1)
    assert minimax(forecasts.rows, "Ldim") < minimax(forecasts.rows, "SLdim", forecasts.family)
    assert (
        minimax(load(HERE.parent / "examples" / "petersen.txt", form="edges", closed=True).rows, "LDset", horizon=4)
        == 3
    )
