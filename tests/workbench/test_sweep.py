import csv
import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import count
from pathlib import Path

import pytest
from brute import minimax, parse

from dimsolve import InputError, catalog, sweep
from dimsolve.cli.main import main

NAMES = ["=1+1", r"a_b & $x^$ 50% #{~\\", "[red]x", "γ"]


def run(*arguments, **options):
    with ThreadPoolExecutor(1) as thread:
        return sweep(*arguments, executor=thread, **options)


def values(found):
    return [cell.value for cell in found.cells]


@pytest.mark.slow
def test_intervals_rise_where_the_formula_says(tmp_path, capsys):
    outputs = [tmp_path / f"table.{suffix}" for suffix in ("csv", "tex", "png")]
    assert main(["sweep", "intervals", "n=1..80", "--workers=1", *(f"--output={path}" for path in outputs)]) == 0
    assert "at n = 1, 2, 4, 6, 9, 13, 19, 27, 39, 55, 79\n" in capsys.readouterr().out
    assert outputs[0].read_text().splitlines()[-1] == "80,3241,80,11,11,11,"
    assert r"80 & 3241 & 80 & 11 \\" in outputs[1].read_text()
    assert outputs[2].read_bytes().startswith(b"\x89PNG")


def test_each_cell_is_the_brute_force_value():
    texts, models = ["0 0, 02 1, 1 0, 1 2", "0 0 1, 1 2 1, 012 1 0, 012 1 1"], ["LDset", "LDknown", "LDunknown"]
    found = run(parse, {"text": texts, "horizon": range(4)}, models)
    assert values(found) == [minimax(parse(t), m, horizon=T) for t in texts for T in range(4) for m in models]


def test_gamma_in_the_grid_and_a_family_fitted_to_each_class():
    grid = {"n": [3, 4], "gamma": ["1/4", Fraction(1, 3)]}
    told = []
    found = run("constants", grid, ["MSdim", "SLdim"], family="co-singletons", progress=lambda *pair: told.append(pair))
    assert values(found) == [2, 2, 2, 2, 3, 3, 0, 3]
    assert told == [(done, 6) for done in range(7)]


def test_a_parameter_of_the_function_may_be_called_gamma():
    assert values(run(lambda gamma: catalog.thresholds(gamma), {"gamma": [1, 3]})) == [1, 2]


def test_an_expression_in_the_parameters():
    found = run("product(thresholds(n), thresholds(m))", {"n": [1, 3], "m": 7}, ["Ldim", "vc"])
    assert values(found) == [4, 2, 5, 2]


def test_a_class_given_by_a_rule():
    pytest.importorskip("cpmpy")
    found = run(f"{Path(__file__).parents[2]}/examples/rules/points.py:points", {"k": [1, 2], "size": 8})
    assert values(found) == [1, 2] and found.cells[0].hypotheses is None


def test_a_stopped_cell_shows_bounds_and_no_value():
    found = run("intervals", {"n": 30}, time_limit=0)
    (cell,) = found.cells
    assert cell.value is None and cell.lower <= 8 <= cell.upper and cell.stopped == "time"
    assert f"[{cell.lower}, {cell.upper}]" in str(found)
    assert f"{{[}}{cell.lower}, {cell.upper}{{]}}" in found.to_latex()
    assert found.to_csv().splitlines()[1] == f"30,466,30,,{cell.lower},{cell.upper},Ldim: time limit"
    line, bar = found.plot().lines
    assert str(line.get_ydata()[0]) == "nan" and list(bar.get_ydata()) == [cell.lower, cell.upper]


@pytest.mark.slow
def test_a_cell_that_fails_or_dies_loses_no_other():
    def build(n):
        if n == 2:
            raise ValueError("not two")
        if n == 4:
            os._exit(1)
        return [[y] for y in range(n)]

    found = sweep(build, {"n": range(1, 6)}, workers=1)
    assert values(found) == [0, None, 1, None, 1]
    assert "n = 2 failed: ValueError: not two" in str(found) and "n = 4 failed: its process died" in str(found)


@pytest.mark.slow
def test_a_function_that_cannot_travel_says_why():
    lock = threading.Lock()
    (cell,) = sweep(lambda n: [[lock.locked()]], {"n": 1}, workers=1).cells
    assert "cannot be sent to another process" in cell.error and "lock" in cell.error


@pytest.mark.slow
def test_a_function_in_a_file(tmp_path, capsys):
    (tmp_path / "sweep_neighbour.py").write_text("WIDTH = 2\n")
    (tmp_path / "mine.py").write_text(
        "from functools import cache\nfrom sweep_neighbour import WIDTH\n"
        "@cache\ndef rows(n, word): return [[y] * WIDTH for y in range(n + len(word))]\n"
    )
    words = ["sweep", f"{tmp_path}/mine.py:rows", "n=1..5:4", "word=(0,1),011,[red]", "--workers=1"]
    assert main(words) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[2:-1]]
    assert [row[-2] for row in rows] == ["3", "4", "6", "7", "8", "10"] and rows[2][1] == "[red]"


def test_names_stay_text(tmp_path):
    found = run(lambda name: [[0], [1]], {"name": NAMES})
    for suffix in ("csv", "svg"):
        found.save(tmp_path / f"t.{suffix}")
    with open(tmp_path / "t.csv", encoding="utf-8-sig", newline="") as file:
        cells = [row["name"] for row in csv.DictReader(file)]
    assert cells[0] == "'=1+1" and [cell.removeprefix("'") for cell in cells] == NAMES
    assert [line.partition(" & 1 ")[0] for line in found.to_latex().splitlines()[4:8]] == [
        "=1+1",
        r"a\_b \& \$x\textasciicircum{}\$ 50\% \#\{\textasciitilde{}\textbackslash{}\textbackslash{}",
        "{[}red{]}x",
        r"$\gamma$",
    ]
    assert "$x^$" in (tmp_path / "t.svg").read_text(encoding="utf-8")


FOREIGN = ["n≤4", "Erdős", "x²", "猫"]


def test_a_latex_table_spells_what_pdflatex_cannot_read():
    lines = run(lambda name: [[0], [1]], {"name": FOREIGN}).to_latex().splitlines()[4:8]
    assert [line.partition(" & ")[0] for line in lines[:3]] == [r"n$\leq$4", r"Erd\H{o}s", "x$^2$"]
    assert "U+732B" in lines[3]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_latex_table_compiles(tmp_path):
    points = [*range(32, 0x400), *range(0x2000, 0x2400), 0x1F600]
    names = ["".join(map(chr, points[i : i + 40])) for i in range(0, len(points), 40)]
    table = run(lambda name: [[0], [1]], {"name": NAMES + FOREIGN + names}).to_latex()
    (tmp_path / "t.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{table}\end{{document}}", "utf-8")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "t.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0 and b"Output written" in done.stdout


def test_the_plot_has_a_line_for_each_other_setting():
    ax = run("intervals", {"k": [1, 2], "n": [4, 1, 2]}).plot()
    lines = {line.get_label(): line.get_xydata().tolist() for line in ax.lines}
    assert lines == {"Ldim, k = 1": [[1, 1], [2, 2], [4, 3]], "Ldim, k = 2": [[1, 1], [2, 2], [4, 4]]}


def test_the_cells_of_a_row_are_about_one_class():
    sizes = count(1)
    found = run(lambda n: catalog.thresholds(next(sizes)), {"n": [1, 2], "horizon": [1, 5]}, ["Ldim", "BLdim"])
    assert [cell.hypotheses for cell in found.cells] == [2] * 4 + [3] * 4


def test_a_log_serves_a_larger_grid_and_a_longer_limit(tmp_path):
    log = tmp_path / "log"
    for _ in range(2):
        assert values(run("intervals", {"n": 13}, log=log, time_limit=0)) == [None]
    assert values(run("intervals", {"n": [13, 4]}, log=log)) == [6, 3]
    assert values(run(catalog.intervals, {"n": [4, 6, 13]}, log=log, time_limit=0.5)) == [3, 4, 6]
    assert [json.loads(line)["task"]["parameters"]["n"] for line in log.read_text().splitlines()[1:]] == [13, 13, 4, 6]
    with pytest.raises(InputError, match="different run"):
        run("thresholds", {"n": 3}, log=log)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("intervls n=1", "did you mean intervals"),
        ("intervals m=1", "does not fit intervals(n, k)"),
        ("intervals(3) n=1", "does not use the parameter n"),
        ("intervals n", "not a parameter"),
        ("intervals n=1 n=2", "twice"),
        ("intervals n=3..1", "empty"),
        ("intervals n=0.1..0.5", "whole numbers"),
        ("intervals n=1..9999999999", "limit"),
        ("intervals n=1 --model=Xdim", "ListLdim, VC"),
        ("intervals n=1 --model=MSdim", "needs gamma"),
        ("intervals n=1 --model=Ldim --family=singletons", "belongs to SLdim"),
        ("intervals n=1 horizon=1 --horizon=2", "twice"),
        ("intervals n=1 --x=k", "no such column"),
        ("intervals n=1 --output=t.docx", ".csv or .tex"),
        ("intervals n=1 --output=a/t.csv", "does not exist"),
        ("intervals n=1 --output=t.csv --log=t.csv", "also uses"),
        ("mine.py n=1", "file.py:function"),
        ("mine.py:f n=1", "cannot load mine.py"),
    ],
)
def test_bad_sweeps(words, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["sweep", *words.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("module", "option", "extra"),
    [("matplotlib.axes", "--output=t.png", "plot"), ("distributed", "--scheduler=127.0.0.1:1", "cluster")],
)
def test_a_missing_extra_is_named(module, option, extra, monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "dimsolve.workbench.plots", raising=False)
    monkeypatch.setitem(sys.modules, module, None)
    assert main(["sweep", "intervals", "n=1", option]) == 2
    assert f'pip install ".[{extra}]"' in capsys.readouterr().err
