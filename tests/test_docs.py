"""The examples in the docs and in docstrings run, and the links between pages lead somewhere."""

import doctest
import json
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module, metadata
from pathlib import Path

import brute
import brute_parameters
import nbformat
import pytest
from nbclient import NotebookClient
from typesetting import compiled, needs_tex

import dimsolve
from dimsolve.classes.io.sources import resolve
from dimsolve.cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [page for folder in (".", "docs", "specs", "encodings") for page in sorted((ROOT / folder).glob("*.md"))]
MODULES = sorted({module.name for module in pkgutil.walk_packages(dimsolve.__path__[:1], "dimsolve.")})
DOCUMENTED = [
    name for name in MODULES if any(test.examples for test in doctest.DocTestFinder().find(import_module(name)))
]


def blocks(page):
    """A block that needs something from outside, such as a cluster, is marked `py` and is not run."""
    return re.findall(r"^```(?:python|pycon)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
@pytest.mark.slow
def test_a_pages_python_runs(page, scratch):
    names = {"__name__": "page"}
    for block in blocks(page):
        if block.startswith(">>>"):
            example = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert not doctest.DocTestRunner().run(example, clear_globs=False).failed
            names = example.globs
        else:
            exec(block, names)


@pytest.mark.parametrize(
    "name",  # the workbench's examples start processes
    [pytest.param(name, marks=pytest.mark.slow) if ".workbench." in name else name for name in DOCUMENTED],
)
def test_docstring_examples(name, scratch):
    assert not doctest.testmod(import_module(name)).failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def run_the_commands(page):
    """Each command of a `console` block must print what stands below it, where ... is any text."""
    runs = "".join(re.findall(r"^```console\n(.*?)^```", page, re.M | re.S)).split("$ ")[1:]
    assert runs
    for command, _, shown in (run.partition("\n") for run in runs):
        program, *words = shlex.split(command.replace("dimsolve/checker", str(ROOT / "dimsolve" / "checker")))
        start = [sys.executable, *{"dimsolve": ["-m", "dimsolve"], "python": ["-I", "-S"]}[program]]
        done = subprocess.run([*start, *words], capture_output=True, encoding="utf-8")
        assert done.returncode == ("is false" in shown), done.stderr
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, done.stdout, flags), done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("name", ["checking", "figures", "hunts", "playing", "randomized", "tables"])
def test_a_pages_commands_print_what_it_shows(name, scratch):
    run_the_commands((ROOT / "docs" / f"{name}.md").read_text("utf-8"))


@pytest.mark.slow
def test_the_front_page_and_the_gallery_are_those_of_their_script(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    script = import_module("gallery")
    for page in script.PAGES:
        assert script.rebuilt(page.read_text("utf-8"), tmp_path) == page.read_text("utf-8")
    game = (ROOT / "dimsolve" / "drawing" / "page" / "game.js").read_text("utf-8")
    assert game in (ROOT / "docs" / "images" / "game.html").read_text("utf-8")


@needs_tex
@pytest.mark.slow
def test_the_tutorial_from_its_function_to_its_page(scratch):
    page = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    for name, kind in (("mine.py", "python"), ("paper.tex", "latex")):
        Path(name).write_text(re.search(f"```{kind}\n(.*?)```", page, re.S)[1])
    run_the_commands(page)
    assert min(size for text, size, _ in compiled(Path(), "paper") if text not in ("set", "known", "unknown")) >= 7.9
    width = re.search(r"--width (\S+)", page)[1]
    assert main(["sweep", "thresholds", "n=1..3", "-o", "plot.pdf", "--width", width, "--workers=1"]) == 0
    with_plot = Path("paper.tex").read_text().replace(r"\input{tree}", r"\includegraphics{plot.pdf}")
    Path("with_plot.tex").write_text(with_plot)
    assert compiled(Path(), "with_plot")


@pytest.mark.slow
def test_the_tutorial_notebook_runs(scratch):
    notebook = nbformat.read(ROOT / "examples" / "tutorial.ipynb", 4)
    NotebookClient(notebook, timeout=300, kernel_name="python3").execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())]
    texts, pages = ("\n".join(data.get(kind, "") for data in shown) for kind in ("text/plain", "text/html"))
    assert re.search(r"cells █+ (\d+)/\1", texts) and re.search(r"(\d) <= LDknown <= \1", texts)
    assert pages.count("<table") >= 5 and "<svg" in pages


def test_the_version_is_one():
    assert f"version: {dimsolve.__version__}\n" in (ROOT / "CITATION.cff").read_text()
    assert metadata.version("dimsolve") == dimsolve.__version__


@pytest.mark.slow
def test_the_known_values_are_the_scripts_and_the_brute_forces(monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    script = import_module("known_values")
    data = json.loads(script.DATA.read_text("utf-8"))
    assert script.page(data) == script.PAGE.read_text("utf-8")
    assert {name for name in dimsolve.catalog.CATALOG if not name.startswith("random")} - set(data) == {
        "union",
        "product",
    }
    checked = 0
    for entry in (entry for entries in data.values() for entry in entries):
        for first, _, *values in entry["rows"][:3]:
            H = resolve(re.sub(r"\bn\b", str(first), entry["call"]))
            for model, value in zip(entry["models"], values, strict=True):
                if len(H) <= 10 and len(H.instances) <= 5 and model in brute_parameters.DEFINITIONS:
                    assert brute_parameters.value(model, H.rows, H.labels) == value
                elif len(H) <= 8 and model not in ("VC", "BLdim", *brute_parameters.DEFINITIONS):
                    assert brute.minimax(H.rows, model, H.family if model == "SLdim" else None) == value
                    checked += 1
    assert checked > 50 and main(["catalog", "conjunctions"]) == 0
    printed = capsys.readouterr().out
    assert "conjunctions(n, *, monotone=False)" in printed and data["conjunctions"][0]["commands"][0] in printed
