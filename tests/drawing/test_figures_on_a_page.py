import re
import subprocess

import pytest
from typesetting import in_a_column, needs_tex

from dimsolve import HypothesisClass, InputError, catalog, draw, solve_dimension, sweep

LONG = HypothesisClass(
    catalog.all_functions(4).rows,
    names=[f"the hypothesis number {h}" for h in range(16)],
    instances=[f"WOMBAT question {x}" for x in range(4)],
)


@pytest.mark.slow
@needs_tex
@pytest.mark.parametrize(
    ("H", "model", "options"),
    [
        (catalog.thresholds(15), "Ldim", {}),
        (catalog.intervals(6), "Ldim", {}),
        (catalog.parities(4), "Ldim", {}),
        (LONG, "Ldim", {}),
        (catalog.three_apart(), "LDunknown", {}),
        (catalog.thresholds(2), "Ldim", {"lies": 1}),
        (catalog.thresholds(3), "MistakeCap(1)", {}),
        (catalog.thresholds(2), "Abstain(1/3, inf)", {}),
        (catalog.thresholds(2), "Costs([[1, 2], [2, 1]])", {}),
        (catalog.ranking_constants(3), "SLdim", {}),
        (catalog.co_singleton_constants(3), "MSdim", {"gamma": "1/3"}),
    ],
)
def test_a_tree_fits_a_column_at_8_points(H, model, options, tmp_path):
    result = solve_dimension(H, model, **options)
    draw(result, tmp_path / "tree.tex", max_depth=9)
    texts = in_a_column(tmp_path, r"\input{tree}")
    assert {round(size) for _, size, _ in texts} == {8}
    page = re.sub(r"\W", "", "".join(text for text, _, _ in texts))
    names = [node.witness if node.is_leaf else node.instance for node in result.tree.nodes()]
    assert all(re.sub(r"\W", "", str(name)) in page for name in names) and page.count("witness") <= 2


@pytest.mark.slow
@needs_tex
def test_the_documents_font_and_the_users_latex(tmp_path):
    H = HypothesisClass({r"$\alpha_1$": ["a"], r"\textbf{g}": ["b"]}, instances=["x"])
    for latex_names in (False, True):
        draw(solve_dimension(H, "Ldim"), tmp_path / "tree.tex", latex_names=latex_names, font_size=12)
        (tmp_path / "table.tex").write_text(H.to_latex(latex_names=latex_names))
        texts = in_a_column(tmp_path, r"\input{tree}\par\input{table}", r"\renewcommand\familydefault\sfdefault")
        assert any("instance" in text and "CMSS12" in font for text, _, font in texts)
        page = "".join(text for text, _, _ in texts)
        assert (page.count("α"), page.count("textbf")) == ((2, 0) if latex_names else (0, 2))


@pytest.mark.slow
@needs_tex
def test_a_tree_that_cannot_fit_is_shrunk_with_a_warning(tmp_path):
    draw(solve_dimension(catalog.thresholds(15), "Ldim"), tmp_path / "tree.tex", width=80)
    with pytest.raises(AssertionError, match="shrunk"):
        in_a_column(tmp_path, r"\input{tree}")


@pytest.mark.slow
@needs_tex
def test_a_sweeps_table_and_plot(tmp_path):
    table = sweep("thresholds", {"n": [1, 2], "list_size": [1]}, ["Ldim", "ListLdim"], workers=1)
    assert r"$n$ & $|H|$" in table.to_latex() and r"$\mathit{list\_size}$ = 1" in table.to_latex()
    table.save(tmp_path / "plot.pdf", width=239)
    table.save(tmp_path / "table.tex")
    texts = in_a_column(tmp_path, r"\includegraphics{plot}\par\noindent\input{table}")
    assert min(size for _, size, _ in texts) >= 7.9
    fonts = subprocess.run(["pdffonts", tmp_path / "plot.pdf"], capture_output=True, text=True).stdout
    assert "TrueType" in fonts and "Type 3" not in fonts


def paths(text):
    """Every path of a drawing as text, with its references followed."""
    found, stack, tagged = [], [], {}
    for line in text.splitlines()[1:]:
        depth = len(re.match(r"[│├└─ ]*", line)[0]) // 3
        caption, _, box = line.lstrip("│├└─ ").rpartition(" → ")
        stack[depth:] = [(caption, re.sub(r"round \d+: | \(.*", "", box))]
        words = [word for pair in stack for word in pair]
        if tag := re.search(r"\((T\d+)\)", box):
            tagged[tag[1]] = words[:-1]
        if same := re.match(r"as (T\d+)", box):
            top = tagged[same[1]]
            found += [words[:-1] + path[len(top) :] for path in found if path[: len(top)] == top]
        elif box.startswith("witness"):
            found.append(words)
    return found


@pytest.mark.parametrize(
    ("H", "model", "options"),
    [
        (catalog.constants(4), "BLdim", {}),
        (catalog.constants(2), "Ldim", {"lies": 2}),
        (catalog.constants(5), "BLdim", {}),
    ],
)
def test_shared_subtrees_are_drawn_once_and_unfold_to_the_same_tree(H, model, options):
    result = solve_dimension(H, model, **options)
    whole, shared = (draw(result, max_depth=9, shared=shared) for shared in (False, True))
    assert paths(shared) == paths(whole) and len(shared.splitlines()) < len(whole.splitlines())
    assert "drawn above" in draw(result, format="svg", max_depth=9, shared=True)


def test_an_svg_fits_its_width_and_spells_out_what_it_shortens():
    svg = draw(solve_dimension(LONG, "Ldim"), format="svg", width=240)
    width, units = float(re.search(r'width="([\d.]+)pt"', svg)[1]), float(re.search(r'viewBox="\S+ \S+ (\S+)', svg)[1])
    assert width <= 240 and 10 * width / units == pytest.approx(8, 0.01)
    assert all(f"=\N{NBSP}{name}" in svg for name in (*LONG.names, *LONG.instances))


@pytest.mark.parametrize(
    "options",
    [
        {"format": "svg", "latex_names": True},
        {"width": 240},
        {"format": "tikz", "width": 0},
        {"format": "tikz", "font_size": "8"},
    ],
)
def test_options_that_do_not_fit(options):
    with pytest.raises(InputError):
        draw(solve_dimension([[0], [1]], "Ldim"), **options)
