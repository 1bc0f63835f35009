"""`draw`: a result, a certificate or a tree, in one of the formats."""

import os
import warnings
from pathlib import Path
from typing import NamedTuple

from dimsolve.classes.cell_text import spreadsheet_bytes
from dimsolve.drawing import chances, renderers
from dimsolve.drawing.figure import Style
from dimsolve.drawing.page import document
from dimsolve.drawing.pictures import Extent, Picture, unfold
from dimsolve.drawing.strategy_picture import unfold_strategy
from dimsolve.drawing.tikz import tikz
from dimsolve.games.players import ADVERSARY, PLAYERS
from dimsolve.oracles.game_graph import USUAL_SECONDS, playable_page
from dimsolve.proofs.certificate import Certificate
from dimsolve.proofs.tree import Node
from dimsolve.proofs.turn import Turn
from dimsolve.quantities.dimension import TreeEvidence
from dimsolve.quantities.result import DIMENSION, NoEvidence, Result
from dimsolve.support.errors import InputError, in_points, whole_number
from dimsolve.support.limits import Timer
from dimsolve.support.output import PathLike, check_writable, replacing
from dimsolve.support.progress import with_timer

_PICTURES = {name: getattr(renderers, name) for name in ("text", "dot", "svg", "png")} | {"tikz": tikz}
_TABLES = {"text": chances.table_text, "csv": chances.table_csv, "tabular": chances.table_latex}
FORMATS = list({**_PICTURES, "html": None, **_TABLES})

_SUFFIXES = {"txt": "text", "gv": "dot", "tex": "tikz", "htm": "html"}


class Request(NamedTuple):
    """What to draw, as `draw` describes it."""

    format: str
    extent: Extent
    style: Style
    player: str | None
    merged: bool

    def check_kind(self, is_randomized: bool) -> None:
        """Refuse what is only for a randomised value, or only for any other."""
        if is_randomized and self.extent.shared:
            raise InputError("a randomised strategy has no shared subtrees; cases that are alike are merged by default")
        if is_randomized:
            return
        if self.player is not None or not self.merged:
            raise InputError("only a randomised value, such as minimax_regret(MODEL, 2), has players and merged cases")
        if self.format not in (*_PICTURES, "html"):
            raise InputError(f"only a randomised strategy is drawn as a table, so {self.format} is no format for this")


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
    player: str | None = None,
    merged: bool = True,
    time_limit: float | None = None,
    progress: bool = False,
) -> str | bytes | None:
    """Draw the tree or the strategy of a result, a certificate or its file, or a bare one. Write or return it.

    format: "text", "dot", "svg", "png", "tikz", or "html" for a page with a game to play. By default it is that of the
        path's suffix, or text. A randomised strategy is a table as "text", "csv" and "tabular".
    max_depth: the rounds to show; by default as many as fit in 64 boxes, or more for a table or a page.
    shared: draw equal subtrees once.
    width: the points to fit; long names then move to the legend. TikZ has a column in mind, and always fits its line.
    font_size: in points; by default 8 for TikZ or with a width, and otherwise 10.
    latex_names: in TikZ and in a tabular, names and labels are LaTeX, not text.
    player: of a randomised value, "adversary", which is the default, or "learner". A page has both.
    merged: in a randomised strategy, show cases that a symmetry makes alike as one.
    time_limit: seconds for a randomised strategy, or for a page's players; for those, 60 by default.
    progress: show a line on a terminal.

    >>> from dimsolve import HypothesisClass, solve_dimension
    >>> print(draw(solve_dimension(HypothesisClass({"f": [0], "g": [1]}, instances=["x"]), "Ldim")), end="")
    Ldim >= 1
    round 1: x
    ├─ predict 0, show 1 → witness: g
    └─ predict 1, show 0 → witness: f
    """
    request = check_request(
        path, format, Extent(max_depth, shared), Style(width, font_size, latex_names), player, merged
    )
    if isinstance(source, str | os.PathLike):
        source = Certificate.load(source)
    if not isinstance(source, Result | Certificate | Node | Turn):
        raise InputError(f"draw takes a result, a certificate, a tree or a strategy, not {source!r:.60}")
    drawn = drawing_of(source, request, time_limit, progress)
    if path is None:
        return drawn
    save_drawing(drawn, path, request.format)
    return None


def drawing_of(
    source: Result | Certificate | Node | Turn, request: Request, time_limit: float | None, progress: bool
) -> str | bytes:
    """Return the text or the bytes of a drawing. Warn of a page that has no game."""
    is_randomized = isinstance(source, Result) and source.quantity != DIMENSION
    request.check_kind(is_randomized)
    seconds = USUAL_SECONDS if time_limit is None and not is_randomized else time_limit
    with with_timer(seconds, progress) as timer:
        if isinstance(source, Result) and is_randomized:
            drawn = _randomized(source, request, timer)
        else:
            drawn = _deterministic(_tree_or_strategy(source), request, timer)
    if isinstance(drawn, document.Page) and drawn.why_no_game:
        warnings.warn(f"the page has the tree alone, and no game. {drawn.why_no_game}", stacklevel=3)
    return drawn


def save_drawing(drawn: str | bytes, path: PathLike, format: str) -> None:
    """Write a drawing to a file. A CSV is written as a spreadsheet reads it."""
    encode = spreadsheet_bytes if format == "csv" else str.encode
    with replacing(path) as scratch:
        scratch.write_bytes(encode(drawn) if isinstance(drawn, str) else drawn)


def _tree_or_strategy(source: Result | Certificate | Node | Turn) -> Certificate | Node | Turn:
    if not isinstance(source, Result):
        return (source._strategy or source) if isinstance(source, Certificate) else source
    if isinstance(source.evidence, TreeEvidence):
        return source.certificate()
    try:
        return source.strategy
    except NoEvidence:
        raise InputError(f"a result for {source.game} has no shattered tree to draw, and no strategy") from None


def _deterministic(source: Certificate | Node | Turn, request: Request, timer: Timer) -> str | bytes:
    def unfolded(extent: Extent) -> Picture:
        return unfold_strategy(source, extent) if isinstance(source, Turn) else unfold(source, extent)

    if request.format != "html":
        return _rendered(unfolded(request.extent), request)
    if isinstance(source, Certificate):
        return playable_page(source, request.extent, timer)
    picture = document.page_picture(unfolded, request.extent)
    if isinstance(source, Turn):
        return document.tree_page(picture, source.H, "Only a model's game can be played.")
    return document.tree_page(picture, None, "A bare tree does not know its class.")


def _randomized(result: Result, request: Request, timer: Timer) -> str | bytes:
    if request.format == "html":
        players = PLAYERS if request.player is None else [request.player]
        strategies = [result.evidence.mixed_strategy(player, request.merged, timer) for player in players]
        html = chances.players_html(strategies, request.extent.max_depth)
        return document.chances_page(str(result), strategies[0].H, html)
    strategy = result.evidence.mixed_strategy(request.player or ADVERSARY, request.merged, timer)
    if request.format in _TABLES:
        return _TABLES[request.format](strategy, request.extent._replace(boxes=chances.TABLE_CASES), request.style)
    return _rendered(chances.unfold_chances(strategy, request.extent), request)


def _rendered(picture: Picture, request: Request) -> str | bytes:
    drawn: str | bytes = _PICTURES[request.format](picture, request.style)
    return drawn


def check_request(
    path: PathLike | None, format: str | None, extent: Extent, style: Style, player: str | None, merged: bool
) -> Request:
    """Return the request, with the format to write. Whatever is wrong with it is refused here, before any work."""
    name = format or ("text" if path is None else Path(path).suffix.removeprefix("."))
    name = _SUFFIXES.get(name.lower(), name.lower())
    if name not in FORMATS:
        cause = f"unknown format {format!r}" if format else f"the suffix of {path} names no format"
        raise InputError(f"{cause}; the formats are {', '.join(FORMATS)}, and .tex is tikz")
    if name == "png":
        renderers.graphviz()
    if extent.max_depth is not None:
        whole_number(extent.max_depth, "max_depth", most=document.MOST_DEPTH if name == "html" else None)
    for option, value, least, most in (("width", style.width, 20, 16_000), ("font_size", style.font_size, 1, 200)):
        if value is not None:
            in_points(value, option, least, most)
    if name in ("text", "csv", "html") and (style.width or style.font_size):
        raise InputError(f"{name} has no width and no font size; give another format, or a file such as tree.tex")
    if name == "tabular" and style.font_size:
        raise InputError("a tabular takes the font size of its paper; give it a width instead")
    if style.latex_names and name not in ("tikz", "tabular"):
        raise InputError(f"only TikZ and a tabular can set names as LaTeX, not {name}")
    if player not in (None, *PLAYERS):
        raise InputError(f"the players are {' and '.join(PLAYERS)}, not {player!r:.60}")
    if path is not None:
        check_writable(path)
    return Request(name, extent, style, player, bool(merged))
