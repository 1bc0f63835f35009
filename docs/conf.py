"""Builds the manual:  sphinx-build -W -c docs . build/site"""

import re
from pathlib import Path

import dimsolve
from dimsolve.cli.main import COMMANDS, parser_for

project, release = "dimsolve", dimsolve.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc"]
# The source folder is the repository, so that the links that work there work on the site.
root_doc, include_patterns = "docs/index", ["docs/*.md", "encodings/*.md", "CHANGELOG.md"]
myst_heading_anchors = 3
default_role, highlight_language, smartquotes = "code", "text", False
autodoc_member_order, autodoc_typehints, autodoc_preserve_defaults = "bysource", "none", True
autodoc_default_options = {"members": True}
add_module_names, toc_object_entries_show_parents = False, "hide"
html_theme, html_title, html_show_copyright = "furo", "dimsolve", False


def list_parameters(app, what, name, thing, options, lines):
    """A docstring gives its parameters as `name: meaning`, which becomes an item of a list. Its bars are no markup."""
    is_example = False
    for i, line in enumerate(lines):
        if not (is_example := line.startswith(">>>") or (is_example and line)):
            lines[i] = re.sub(r"^(\w+(?:, \w+)*): ", r"-   `\1`: ", line).replace("|", r"\|")


def add_commands(app, page, source):
    if page == "docs/commands":
        for name in COMMANDS:
            source[0] += f"\n## {name}\n\n```text\n{parser_for(name)[1].format_help()}```\n"


def add_front_door(app, error):
    if error is None:
        Path(app.outdir, "index.html").write_text('<meta http-equiv="refresh" content="0; url=docs/index.html">\n')


def setup(app):
    app.connect("autodoc-process-docstring", list_parameters)
    app.connect("source-read", add_commands)
    app.connect("build-finished", add_front_door)
