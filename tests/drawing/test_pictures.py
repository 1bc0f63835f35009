import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pygraphviz
import pytest
from brute import parse

from dimsolve import HypothesisClass, InputError, Solver, draw, solve_dimension
from dimsolve.cli.main import main
from dimsolve.proofs.certificate import Certificate
from dimsolve.proofs.tree import Edge, Node
from dimsolve.quantities import result as result_module
from dimsolve.support.limits import Timer

BY_HAND = Path(__file__).parents[2] / "examples" / "by_hand.certificate.json"
NAMES = ['<b>&lt;"q"', "50%_x\\N$^~#{}", "\\end{document}", "</text>[red]", 'x"\\']
AWKWARD = HypothesisClass([[NAMES[0]], [NAMES[1]]], names=NAMES[2:4], instances=NAMES[4:])


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def doubling(depth):
    node = Node(witness="h")
    for _ in range(depth):
        node = Node("x", [Edge(frozenset({0}), 1, node), Edge(None, 0, node)])
    return node


def test_a_certificate_as_text():
    assert draw(BY_HAND).splitlines() == [
        "LDset >= 1",
        "round 1: x",
        "├─ predict blue, show {green, red} → witness: no blue",
        "├─ predict green, show {blue, red} → witness: no green",
        "└─ predict red, show {blue, green} → witness: no red",
    ]


def test_ldunknown_marks_the_rounds_that_are_mistakes():
    rows = parse("0 0 1, 1 2 1, 012 1 0, 012 1 1")
    path, leaves, spared = [], 0, 0
    for line in draw(solve_dimension(rows, "LDunknown")).splitlines()[1:]:
        depth = len(re.match(r"[│├└─ ]*", line)[0]) // 3
        if depth:
            path[depth - 1 :] = [(path[depth - 1][0], set(map(int, re.findall(r"\d", line.split("show")[0]))))]
        if leaf := re.search(r"witness: (\d) \(mistakes in rounds (.*)\)", line):
            wrong = [str(t) for t, (x, ps) in enumerate(path, 1) if rows[int(leaf[1])][x].isdisjoint(ps)]
            assert leaf[2].split(", ") == wrong
            leaves, spared = leaves + 1, spared + (len(wrong) < depth)
        else:
            path.append((int(line[-1]), None))
    assert leaves > spared > 0


def test_parameters_and_weights_are_shown():
    family = [{0, 1}, {1, 2}, {0, 2}]
    text = draw(solve_dimension([[0], [1], [2]], "MSdim", family=family, gamma="1/3", horizon=1))
    assert text.startswith("MSdim(gamma 1/3; horizon 1; family {0,1} {0,2} {1,2}) >= 1")
    assert text.count("weight 1/3, show {") == 3
    assert "offset 4, mistake in round 1" in draw(solve_dimension([[0], [1]], "LDunknown", offsets=[4, 4]))


@pytest.mark.parametrize("format", ["text", "svg", "dot"])
def test_a_large_tree_is_cut_and_says_so(format):
    assert "cut after round 5 of 2000" in draw(doubling(2000), format=format)
    assert "cut after round 2 of 3" in draw(doubling(3), format=format, max_depth=2)
    assert "The tree is cut" not in draw(doubling(3), format=format, max_depth=7)
    with pytest.raises(InputError, match="a depth of 13 fits"):
        draw(doubling(2000), format=format, max_depth=100)


def test_names_stay_text():
    result = solve_dimension(AWKWARD, "Ldim")
    by_graphviz = pygraphviz.AGraph(string=draw(result, format="dot")).draw(format="svg", prog="dot")
    in_notebook = re.search("<svg.*</svg>", result._repr_html_(), re.DOTALL)[0]
    for shown in (draw(result), *("\n".join(texts(s)) for s in (draw(result, format="svg"), by_graphviz, in_notebook))):
        assert all(name in shown for name in NAMES)
    assert "a\\x1b[2J\\nb" in draw(Node(witness="a\x1b[2J\nb"))


def test_tikz_spells_out_every_special_character():
    tikz = draw(solve_dimension(AWKWARD, "Ldim"), format="tikz")
    assert r"{\textbackslash{}end\{document\}}" in tikz and r"50\%\_x\textbackslash{}N\$" in tikz
    with pytest.raises(InputError, match="larger than TeX"):
        draw(doubling(11), format="tikz", max_depth=11)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with TikZ")
def test_tikz_compiles(tmp_path):
    draw(
        solve_dimension(dict(zip([*NAMES[:2], "é γ 猫"], [[n] for n in NAMES[2:]], strict=True)), "Ldim"),
        tmp_path / "t.tex",
    )
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "t.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0 and b"(1 page" in done.stdout


def test_only_png_needs_graphviz(monkeypatch):
    result = solve_dimension(AWKWARD, "Ldim")
    assert draw(result, format="png").startswith(b"\x89PNG")
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    assert "<svg" in result.tree._repr_html_()
    with pytest.raises(InputError, match=r"\[draw\]"):
        draw(result, format="png")


def test_a_notebook_does_not_wait_for_a_large_tree(monkeypatch):
    assert "Ldim = -1" in Solver(AWKWARD, "Ldim").dimension([])._repr_html_()
    monkeypatch.setattr(result_module, "Timer", lambda seconds: Timer(0))
    shown = solve_dimension(AWKWARD, "Ldim")._repr_html_()
    assert "Ldim = 1" in shown and "The evidence is large" in shown


def test_the_command(tmp_path, capsys):
    out = tmp_path / "tree.svg"
    assert main(["draw", str(BY_HAND), "-o", str(out)]) == 0
    assert out.read_text() == draw(Certificate.load(BY_HAND), format="svg")
    assert main(["draw", "thresholds(7)", "--model", "Ldim", "--max-depth", "1"]) == 0
    assert "cut after round 1 of 3" in capsys.readouterr().out
    (tmp_path / "bad.json").write_text("{")
    for words, status, cause in (
        ([str(tmp_path / "bad.json"), "-o", str(out)], 1, "damaged"),
        (["thresholds(7)"], 2, "--model"),
        ([str(BY_HAND), "--horizon", "1"], 2, "its own"),
        ([str(BY_HAND), "-o", str(tmp_path / "tree.pdf")], 2, "names no format"),
        ([str(BY_HAND), "--format", "png"], 2, "needs a file"),
        ([str(BY_HAND), "--max-depth", "-1"], 2, "max_depth"),
        ([str(out), "-o", str(out)], 2, "cannot write"),
    ):
        assert main(["draw", *words]) == status and cause in capsys.readouterr().err
    assert "no green" in texts(out.read_text())
