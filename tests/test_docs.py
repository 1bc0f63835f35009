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
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("encodings/*.md"))]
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


@needs_tex
@pytest.mark.slow
def test_the_tutorial_from_its_function_to_its_page(scratch):
    page = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    for name, kind in (("mine.py", "python"), ("paper.tex", "latex")):
        Path(name).write_text(re.search(f"```{kind}\n(.*?)```", page, re.S)[1])
    runs = "".join(re.findall(r"^```console\n(.*?)^```", page, re.M | re.S)).split("$ ")[1:]
    for command, _, shown in (run.partition("\n") for run in runs):
        program, *words = shlex.split(command)
        start = [sys.executable, *{"dimsolve": ["-m", "dimsolve"], "python": ["-I", "-S"]}[program]]
        printed = subprocess.run([*start, *words], capture_output=True, encoding="utf-8", check=True).stdout
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, printed, flags), printed
    assert min(size for _, size, _ in compiled(Path(), "paper")) >= 7.9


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
