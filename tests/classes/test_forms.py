"""Each form of a file gives the class that was written, however it is saved."""

import bz2
import datetime
import gzip
import json
import lzma
import pickle
import re
import sys

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from brute import minimax
from scipy import io, sparse

from dimsolve import HypothesisClass, InputError, catalog, load, solve_dimension
from dimsolve.classes.io import text_file
from dimsolve.cli.main import main

pytestmark = pytest.mark.filterwarnings("error")

# Its value is 2, and that of its transpose is 1.
ROWS = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]]
EDGES = [(1, 2), (2, 3), (3, 4), (4, 5), (5, 1), (1, 3), (5, 6)]
RATINGS = [[0, {1, 2}], [1, 2], [2, 0]]


def lines(rows, start=""):
    return start + "".join(",".join(map(str, row)) + "\n" for row in rows)


def neighbourhoods(vertices=range(1, 7), closed=False):
    return [[int((u, v) in EDGES or (v, u) in EDGES or (closed and u == v)) for v in vertices] for u in vertices]


def successors():
    return [[int((u, v) in EDGES) for v in range(1, 7)] for u in range(1, 7)]


def cells(rows):
    return [[cell if isinstance(cell, set | frozenset) else {cell} for cell in row] for row in rows]


RECORDS = [("ann", "x", 0), ("ann", "y", 1), ("ann", "y", 2), ("bo", "x", 1), ("bo", "y", 2), ("cy", "x", 2)]
RECORDS.append(("cy", "y", 0))
FILES = {
    "table": (lines(([f"h{h}", *row] for h, row in enumerate(ROWS)), "name,a,b,c\n"), {"form": "table"}, ROWS),
    "table from R": (lines(([f"h{h}", *row] for h, row in enumerate(ROWS)), "a,b,c\n"), {"form": "table"}, ROWS),
    "columns": ("x,h1,h2,h3,h4\na,0,1,1,1\nb,0,0,1,1\nc,0,0,0,1\n", {"form": "table", "transpose": True}, ROWS),
    "matrix": (lines(ROWS), {"form": "matrix"}, ROWS),
    "words": ("000\n100\n110\n111\n", {"form": "words"}, ROWS),
    "sets": ("{}\n1\n2,1\n1,2,3\n", {"form": "sets"}, ROWS),
    "named sets": ("# pets\n∅\nant\nant,bee\nant,bee,cat\n", {"form": "sets"}, ROWS),
    "edges": (lines(EDGES, "# a graph\n% of six\n"), {"form": "edges"}, neighbourhoods()),
    "closed": (lines(EDGES, "source,target\n"), {"form": "edges", "closed": True}, neighbourhoods(closed=True)),
    "both ways": (lines(EDGES + [(v, u) for u, v in EDGES]), {"form": "edges"}, neighbourhoods()),
    "weights": (lines((0.5, *e) for e in EDGES), {"form": "edges", "columns": (2, 3)}, neighbourhoods()),
    "dimacs": (lines((("e", *e) for e in EDGES), "c,hi\np,edge,7,7\n"), {"form": "edges"}, neighbourhoods(range(1, 8))),
    "directed": (lines(EDGES), {"form": "edges", "directed": True}, successors()),
    "closed matrix": (lines(neighbourhoods()), {"form": "matrix", "closed": True}, neighbourhoods(closed=True)),
    "pace graph": (lines(EDGES, "c,hi\np,tw,7,7\nc,again\n"), {"form": "edges"}, neighbourhoods(range(1, 8))),
    "pace sets": (
        "c,hi\np,hs,4,3\n1\nc,again\n1,2\n3,2\n",
        {"form": "sets"},
        [[1, 0, 0, 0], [1, 1, 0, 0], [0, 1, 1, 0]],
    ),
    "members": (
        "who,has\nf,a\ng,a\ng,b\nh,c\n",
        {"form": "records", "columns": "who,has"},
        [[1, 0, 0], [1, 1, 0], [0, 0, 1]],
    ),
    "records": (
        lines(((x, "today", y, h) for h, x, y in RECORDS), "item,date,label,rater\n"),
        {"form": "records", "columns": "rater,item,label"},
        RATINGS,
    ),
    "numbered": (lines(RECORDS), {"form": "records", "columns": [1, 2, 3]}, RATINGS),
}
SAVINGS = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r").rstrip(),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n"),
    "empty cells": lambda text: text.replace("\n", ",,\n") + ",,,\n",
    "padded": lambda text: text.replace("\n", "  \n "),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", FILES)
def test_a_form_reads_alike_however_it_is_saved(read, name, saving):
    text, options, rows = FILES[name]
    for separator in (",", ";", "\t", " ", ", ", "   "):
        assert cells(read(SAVINGS[saving](text).replace(",", separator), **options).rows) == cells(rows), separator


@pytest.mark.parametrize("name", FILES)
def test_the_command_gives_the_value_and_says_the_form(tmp_path, capsys, name):
    text, options, rows = FILES[name]
    (path := tmp_path / "class.txt.gz").write_bytes(gzip.compress(text.encode()))
    flags = ["--as", options["form"], *(f"--{flag}" for flag in ("closed", "directed", "transpose") if flag in options)]
    if columns := options.get("columns"):
        flags += ["--columns", columns if isinstance(columns, str) else ",".join(map(str, columns))]
    assert main(["solve", str(path), *flags, "--model", "LDknown", "--certificate", str(tmp_path / "proof")]) == 0
    out = capsys.readouterr().out
    assert f"(read as {options['form']}" in out.splitlines()[0]
    assert re.search(r"LDknown +(\d+)", out)[1] == str(minimax(rows, "LDknown"))
    assert main(["verify", str(tmp_path / "proof"), "--class", str(path), *flags]) == 0


@pytest.mark.parametrize("command", ["catalog", "draw --model Ldim", "play --model Ldim", "encode --depth 2 -o f.cnf"])
def test_every_command_takes_a_form(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "w.txt").write_text(FILES["words"][0])
    name, *rest = command.split()
    rest += ["--model", "Ldim"] * (name == "encode")
    assert (main([name, "w.txt", *rest]), main([name, "w.txt", *rest, "--as", "words"])) == (2, 0)


def test_transposing_gives_the_dual_class():
    H = HypothesisClass(ROWS, names=[*"fghk"])
    assert H.transpose() == HypothesisClass(np.transpose(ROWS), instances=[*"fghk"])
    values = [solve_dimension(side, "Ldim").value for side in (H, H.transpose())]
    assert values == [minimax(rows, "LDset") for rows in (ROWS, np.transpose(ROWS).tolist())] == [2, 1]


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.npy", np.save),
        ("a.npy", lambda path, array: np.save(path, np.asfortranarray(array.astype(bool)))),
        ("a.npy", lambda path, array: np.save(path, array.astype(">f4"))),
        ("a.npz", lambda path, array: np.savez_compressed(path, anything=array)),
        ("a.npz", lambda path, array: sparse.save_npz(path, sparse.csc_array(array))),
        ("a.mtx", io.mmwrite),
        ("a.mtx", lambda path, array: io.mmwrite(path, sparse.coo_array(array), field="pattern")),
    ],
)
def test_the_suffix_says_that_it_is_an_array(tmp_path, read, name, write):
    write(tmp_path / name, np.array(ROWS))
    assert load(tmp_path / name).rows == ROWS
    assert read(gzip.compress((tmp_path / name).read_bytes()), f"{name}.GZ", transpose=True).transpose().rows == ROWS


def test_a_graph_as_libraries_write_it(tmp_path, read):
    graph = nx.Graph(EDGES)
    nx.set_edge_attributes(graph, 1, "weight")
    nx.write_edgelist(graph, tmp_path / "g.txt")
    nx.to_pandas_edgelist(graph).to_csv(tmp_path / "g.csv")
    io.mmwrite(tmp_path / "g.mtx", nx.to_scipy_sparse_array(graph), symmetry="symmetric")
    found = [
        load(tmp_path / "g.txt", form="edges"),
        load(tmp_path / "g.csv", form="edges", columns=["source", "target"]),
        load(tmp_path / "g.mtx"),
        read("\ufeff" + (tmp_path / "g.mtx").read_text().replace("\n", "\r\n\r\n"), "windows.mtx"),
        read(json.dumps(EDGES), "g.json", form="edges"),
    ]
    assert [H.rows for H in found] == [neighbourhoods()] * 5
    assert load(tmp_path / "g.mtx", form="edges", closed=True).rows == neighbourhoods(closed=True)


def by_name(H):
    """The class as each vertex's set of vertices, whatever their order and the type of their names."""
    return {
        str(u): {str(v) for v, y in zip(H.instances, row, strict=True) if y}
        for u, row in zip(H.names, H.rows, strict=True)
    }


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize(
    ("suffix", "write"), [("gml", nx.write_gml), ("graphml", nx.write_graphml), ("net", nx.write_pajek)]
)
def test_the_suffix_says_that_it_is_a_graph(tmp_path, read, kind, suffix, write):
    graph = kind(EDGES)
    graph.add_node(7)
    write(graph, path := tmp_path / f"g.{suffix}")
    expected = {str(u): set(map(str, graph[u])) for u in graph}
    assert by_name(load(path)) == expected
    assert by_name(read("\ufeff" + path.read_text().replace("\n", "\r\n"), f"windows.{suffix}")) == expected
    assert by_name(load(path, closed=True)) == {u: {u, *others} for u, others in expected.items()}
    with pytest.raises(InputError, match="is a graph"):
        load(path, form="matrix")


def test_graph6(read):
    graph = nx.petersen_graph()
    assert read(nx.to_graph6_bytes(graph), "g.g6").rows == nx.to_numpy_array(graph, dtype=int).tolist()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.g6", "IheA@GUAo\nIheA@GUAo\n", "one graph, and it has 2"),
        ("g.g6", "IheA@GU\n", "not a .g6 file"),
        ("g.gml", "graph [ node [ id 1 ]", "not a .gml file"),
        ("g.gml", "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 weight 0 ] ]", "weight 0"),
        ("g.net", "*Vertices 3\n*Edgeslist\n1 2 3\n", "one list of"),
        ("g.net", "*Vertices 3\n*Edges\n1 2\n*Arcs\n2 3\n", "one list of"),
        ("g.net", '*Vertices 2\n1 "a"\n2 "a"\n*Edges\n1 2\n', "can be read"),
        ("g.net", "*Vertices 3\n*Edges\n1 2\n3\n", "can be read"),
    ],
)
def test_a_graph_file_that_a_library_would_read_in_part_is_refused(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


def test_a_square_table_is_closed_by_the_names_of_its_vertices(read):
    assert read("name,c,a,b\na,0,0,1\nb,0,1,0\nc,0,0,0\n", form="table", closed=True).rows == [
        [0, 1, 1],
        [0, 1, 1],
        [1, 0, 0],
    ]


@pytest.mark.parametrize(("suffix", "library"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_packed_file_is_the_file_inside(read, suffix, library):
    packed = library.compress(FILES["table"][0].encode())
    assert read(packed, f"class.csv.{suffix}").rows == ROWS
    with pytest.raises(InputError, match="cannot read"):
        read(packed[:-9], f"class.csv.{suffix}")


def test_an_empty_cell_is_what_the_user_says(read):
    text = "name,a,b,c\nf,,,\ng,1,,\nh,1,1,\nk,1,1,1\n"
    assert read(text, empty=0).rows == ROWS
    assert read(text, undefined="").rows == [[y or frozenset() for y in row] for row in ROWS]
    with pytest.raises(InputError, match=r"line 2, column 2: .*--empty LABEL.*--undefined ''"):
        read(text)
    with pytest.raises(InputError, match="either a label"):
        read(text, empty=0, undefined="")


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    for row in [["name", "a", "b", "c"], *([name, *row] for name, row in zip("fghk", ROWS, strict=True))]:
        book.active.append(row)
    return book


def test_a_workbook_is_read_as_its_one_sheet(tmp_path, book):
    book.create_sheet("empty", 0)
    book["Sheet"].insert_rows(1, 2)
    book["Sheet"].insert_cols(1)
    book["Sheet"]["B1"] = "Thresholds"
    book["Sheet"].merge_cells("B1:E1")
    book.save(tmp_path / "a.xlsx")
    assert load(tmp_path / "a.xlsx") == HypothesisClass(ROWS, names=[*"fghk"], instances=[*"abc"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda book: book.copy_worksheet(book.active), "one sheet with cells"),
        (lambda book: book.active.merge_cells("B4:C4"), "B4:C4 are merged"),
        (lambda book: book.active.cell(2, 2, "=1-1"), "B2 is a formula"),
        (lambda book: book.active.cell(2, 2, datetime.date(2020, 1, 2)), "B2 holds the date"),
        (lambda book: book.active.cell(2, 2, "#N/A"), "line 2, column 2"),
    ],
)
def test_a_workbook_in_doubt_is_refused(tmp_path, book, change, message):
    change(book)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=message):
        load(tmp_path / "a.xlsx")


@pytest.mark.parametrize(("name", "library"), [("a.xlsx", "openpyxl"), ("a.gml", "networkx")])
def test_a_missing_library_is_named_with_its_extra(read, monkeypatch, name, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=rf"needs {library}.*\[files\]"):
        read("", name)


@pytest.mark.parametrize("kind", ["csr_matrix", "csc_array", "coo_array", "dok_array", "lil_matrix", "dia_array"])
def test_a_sparse_matrix_is_its_table(kind):
    rows = [[0, 2, 0], [-1, 0, 0], [0, 0, 2], [0, 0, 0]]
    assert HypothesisClass(getattr(sparse, kind)(np.array(rows))) == HypothesisClass(rows)


def test_a_large_graph_is_the_catalogs():
    cycle = nx.cycle_graph(2000)
    assert np.array_equal(HypothesisClass.from_graph(cycle).table.codes, nx.to_numpy_array(cycle))
    assert HypothesisClass.from_graph(cycle) == catalog.neighbourhoods(cycle)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("0*\n10\n11\n", {"form": "words", "undefined": "*"}),
        ("0 ?\n1 0\n1 1\n", {"form": "matrix", "undefined": "?"}),
        ("0,-1.0\n1,0\n1,1\n", {"form": "matrix", "undefined": -1}),
        ("f x 0\ng x 1\ng y 0\nh x 1\nh y 1\n", {"form": "records", "columns": "1,2,3", "undefined": "*"}),
    ],
)
def test_undefined_cells_in_each_form(read, text, options):
    assert read(text, **options).rows == [[0, frozenset()], [1, 0], [1, 1]]


def test_nan_in_an_array_is_undefined_only_if_the_user_says_so(tmp_path):
    np.save(tmp_path / "a.npy", [[0, np.nan], [1, 0]])
    assert load(tmp_path / "a.npy", undefined="nan").rows == [[0, frozenset()], [1, 0]]
    with pytest.raises(InputError, match="--undefined nan"):
        load(tmp_path / "a.npy")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("010\n01\n", {"form": "words"}, "line 2 has 2 characters"),
        ("abc\n010\n011\n", {"form": "words"}, "line 1 may be a header"),
        ("abc\nyny\nnny\n", {"form": "words"}, "line 1 may be a header"),
        ("010\n0x1\n", {"form": "words"}, "line 2: 'x' is unlike the other labels"),
        ("1234\n0110\n1010\n", {"form": "words"}, "line 1 may be a header"),
        ("012345678901\n011001100110\n", {"form": "words"}, "line 1 may be a header"),
        ("f: 1 2\ng: 2\n", {"form": "sets"}, "line 1: 'f:' may name its line"),
        ("1 2\n2\n", {"form": "edges"}, "line 2 has 1 cells"),
        ("% bip unweighted\n1 1\n1 2\n", {"form": "edges"}, "bipartite"),
        ("p edge 3 1\ne 1 4\n", {"form": "edges"}, "line 2.*numbers from 1 to 3"),
        ("p edge 99999999999 1\ne 1 2\n", {"form": "edges"}, "limit"),
        (lines(RECORDS), {"form": "records"}, "needs --columns"),
        (lines(RECORDS, "who,what,said\n"), {"form": "records", "columns": "1,2,3"}, "line 1 may be a header"),
        (lines(RECORDS, "who,what,said\n"), {"form": "records", "columns": "who,item,said"}, "column named 'item'"),
        (lines(RECORDS[1:]), {"form": "records", "columns": "1,2,3"}, "--undefined"),
        (lines(RECORDS), {"form": "records", "columns": "1,2,2"}, "distinct columns"),
        (lines(ROWS), {"form": "grid"}, "unknown form"),
        (lines(ROWS), {"form": "matrix", "closed": True}, "--closed needs a graph.*square table"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 1\n", {"form": "matrix"}, "suffix .mtx"),
    ],
)
def test_what_is_not_the_form_named_is_refused(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_no_pickle_is_loaded(tmp_path):
    trap = np.array([[Trap(tmp_path / "sprung")]], object)
    np.save(tmp_path / "a.npy", trap)
    np.savez(tmp_path / "b.npz", trap)
    (tmp_path / "c.npy").write_bytes(pickle.dumps(trap))
    for name in ("a.npy", "b.npz", "c.npy"):
        with pytest.raises(InputError, match="plain values"):
            load(tmp_path / name)
    assert not (tmp_path / "sprung").exists()


def test_bad_arrays_and_archives_are_refused(tmp_path, read, monkeypatch):
    np.savez(tmp_path / "two.npz", a=ROWS, b=ROWS)
    np.save(tmp_path / "flat.npy", ROWS[0])
    banner, packed = "%%MatrixMarket matrix coordinate integer general\n", gzip.compress(b"0,1\n" * 1000)
    for name, content, message in (
        ("two.npz", (tmp_path / "two.npz").read_bytes(), "one array"),
        ("flat.npy", (tmp_path / "flat.npy").read_bytes(), "rows and columns"),
        ("twice.mtx", f"{banner}2 2 2\n1 1 1\n1 1 1\n", "listed twice"),
        ("short.mtx", f"{banner}2 2 3\n1 1 1\n", "announces 3 entries, and has 1"),
        ("long.mtx", f"{banner}2 2 1\n1 1 1 7\n", "line 3: .*not an entry"),
        ("text.xlsx", "name,a\nf,1\n", "not a .xlsx file"),
        ("huge.mtx", f"{banner}1000000 1000000 1\n1 1 1\n", "limit"),
        ("cut.csv.gz", packed[:-9], "cannot read"),
    ):
        with pytest.raises(InputError, match=message):
            read(content, name)
    monkeypatch.setattr(text_file, "MAX_FILE_BYTES", 1000)
    with pytest.raises(InputError, match="too large"):
        read(packed, "bomb.csv.gz")


def test_a_long_frame_is_read_by_the_names_of_its_columns():
    frame = pd.DataFrame(RECORDS, columns=["rater", "item", "label"]).assign(day=3)[["item", "day", "label", "rater"]]
    for records in (frame, frame.to_dict("records")):
        H = HypothesisClass.from_records(records, columns=("rater", "item", "label"))
        assert (H.names, cells(H.rows)) == (("ann", "bo", "cy"), cells(RATINGS))
    with pytest.raises(InputError, match="columns="):
        HypothesisClass.from_records(frame)
    with pytest.raises(InputError, match="do not have the columns"):
        HypothesisClass.from_records(frame, columns=("judge", "item", "label"))
    for order in (["item", "rater", "label"], ["rater", "label", "item"], ["label", "item", "rater"]):
        with pytest.raises(InputError, match="columns="):
            HypothesisClass.from_records(frame[order], missing=0)
