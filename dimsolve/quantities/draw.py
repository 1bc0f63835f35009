"""`draw`: a result, a certificate or a tree, in one of the formats."""

import os
from pathlib import Path

from dimsolve.drawing import renderers
from dimsolve.drawing.figure import Style
from dimsolve.drawing.pictures import unfold
from dimsolve.drawing.strategy_picture import unfold_strategy
from dimsolve.drawing.tikz import tikz
from dimsolve.proofs.certificate import Certificate
from dimsolve.proofs.tree import Node
from dimsolve.proofs.turn import Turn
from dimsolve.quantities.dimension import TreeEvidence
from dimsolve.quantities.result import NoEvidence, Result
from dimsolve.support.errors import InputError, in_points, whole_number
from dimsolve.support.output import PathLike, check_writable, replacing

FORMATS = {name: getattr(renderers, name) for name in ("text", "dot", "svg", "png")} | {"tikz": tikz}

_SUFFIXES = {"txt": "text", "gv": "dot", "tex": "tikz"}


def draw(
    source: Result | Certificate | Node | Turn | PathLike,
    path: PathLike | None = None,
    *,
    format: str | None = None,
    max_depth: int | None = None,
    shared: bool = False,
    width: float | None = None,
    font_size: float | None = None,
    latex_names: bool = False,
) -> str | bytes | None:
    """Draw the tree or the strategy of a result, a certificate or its file, or a bare one. Write or return it.

    format: "text", "dot", "svg", "png" or "tikz"; by default that of the path's suffix, or text.
    max_depth: the rounds to show; by default as many as fit in 64 boxes.
    shared: draw equal subtrees once.
    width: the points to fit; long names then move to the legend. TikZ has 240 in mind, and always fits its line.
    font_size: in points; by default 8 for TikZ or with a width, and otherwise 10.
    latex_names: in TikZ, names and labels are LaTeX, not text.

    >>> from dimsolve import HypothesisClass, solve_dimension
    >>> print(draw(solve_dimension(HypothesisClass({"f": [0], "g": [1]}, instances=["x"]), "Ldim")), end="")
    Ldim >= 1
    round 1: x
    ├─ predict 0, show 1 → witness: g
    └─ predict 1, show 0 → witness: f
    """
    style = Style(width, font_size, latex_names)
    format = check_request(path, format, max_depth, style)
    if isinstance(source, str | os.PathLike):
        source = Certificate.load(source)
    if not isinstance(source, Result | Certificate | Node | Turn):
        raise InputError(f"draw takes a result, a certificate, a tree or a strategy, not {source!r:.60}")
    if isinstance(source, Result):
        source = source.certificate() if isinstance(source.evidence, TreeEvidence) else _strategy_of(source)
    if isinstance(source, Certificate):
        source = source._strategy or source
    picture = (
        unfold_strategy(source, max_depth, shared) if isinstance(source, Turn) else unfold(source, max_depth, shared)
    )
    drawn = FORMATS[format](picture, style)
    assert isinstance(drawn, str | bytes)
    if path is None:
        return drawn
    with replacing(path) as scratch:
        scratch.write_bytes(drawn.encode() if isinstance(drawn, str) else drawn)
    return None


def _strategy_of(result: Result) -> Turn:
    try:
        return result.strategy
    except NoEvidence:
        raise InputError(f"a result for {result.game} has no shattered tree to draw, and no strategy") from None


def check_request(path: PathLike | None, format: str | None, max_depth: int | None, style: Style) -> str:
    """Return the format to write. Whatever is wrong with the request is refused here, before a tree is built."""
    name = format or ("text" if path is None else Path(path).suffix.removeprefix("."))
    name = _SUFFIXES.get(name.lower(), name.lower())
    if name not in FORMATS:
        cause = f"unknown format {format!r}" if format else f"the suffix of {path} names no format"
        raise InputError(f"{cause}; the formats are {', '.join(FORMATS)}")
    if name == "png":
        renderers.graphviz()
    if max_depth is not None:
        whole_number(max_depth, "max_depth")
    for option, value, least, most in (("width", style.width, 20, 16_000), ("font_size", style.font_size, 1, 200)):
        if value is not None:
            in_points(value, option, least, most)
    if name == "text" and (style.width or style.font_size):
        raise InputError("text has no width and no font size; give a format, or a file such as tree.tex")
    if style.latex_names and name != "tikz":
        raise InputError(f"only TikZ can set names as LaTeX, not {name}")
    if path is not None:
        check_writable(path)
    return name
