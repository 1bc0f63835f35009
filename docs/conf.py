"""Builds the manual:  sphinx-build -W -c docs . build/site"""

import re
import shutil
from pathlib import Path

import dimsolve
from dimsolve.cli.main import COMMANDS, parser_for

project = "dimsolve"
release = dimsolve.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc"]
# The source folder is the repository, so that the links that work there work on the site.
root_doc = "docs/index"
include_patterns = ["docs/*.md", "specs/*.md", "encodings/*.md", "CHANGELOG.md"]
myst_heading_anchors = 3
default_role = "code"
highlight_language = "text"
smartquotes = False
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
autodoc_default_options = {"members": True}
add_module_names = False
toc_object_entries_show_parents = "hide"
html_theme = "furo"
html_title = "dimsolve"
html_show_copyright = False


def list_parameters(app, what, name, thing, options, lines):
    """Turn each `name: meaning` of a docstring into an item of a list, and keep its bars from being markup."""
    is_example = False
    for i, line in enumerate(lines):
        is_example = line.startswith(">>>") or (is_example and line != "")
        if not is_example:
            lines[i] = re.sub(r"^(\w+(?:, \w+)*): ", r"-   `\1`: ", line).replace("|", r"\|")


def add_commands(app, page, source):
    if page == "docs/commands":
        for name in COMMANDS:
            source[0] += f"\n## {name}\n\n```text\n{parser_for(name)[1].format_help()}```\n"


def add_front_door(app, error):
    if error is None:
        Path(app.outdir, "index.html").write_text('<meta http-equiv="refresh" content="0; url=docs/index.html">\n')


def add_game(app, error):
    """Copy the page that the front page shows in a frame, which Sphinx does not follow."""
    if error is None:
        Path(app.outdir, "docs", "images").mkdir(exist_ok=True)
        shutil.copy(Path(app.confdir, "images", "game.html"), Path(app.outdir, "docs", "images"))


def setup(app):
    app.connect("autodoc-process-docstring", list_parameters)
    app.connect("source-read", add_commands)
    app.connect("build-finished", add_front_door)
    app.connect("build-finished", add_game)
