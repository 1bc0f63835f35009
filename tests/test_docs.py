"""The examples in the docs and in docstrings run, and the links between pages lead somewhere."""

import doctest
import pkgutil
import re
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import dimsolve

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
def test_a_pages_python_runs(page, scratch):
    names = {"__name__": "page"}
    for block in blocks(page):
        if block.startswith(">>>"):
            example = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert not doctest.DocTestRunner().run(example, clear_globs=False).failed
            names = example.globs
        else:
            exec(block, names)


@pytest.mark.parametrize("name", DOCUMENTED)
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
