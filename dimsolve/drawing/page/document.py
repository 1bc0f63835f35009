"""The page itself. It loads nothing, and runs no script but its own. All of a user's text is escaped."""

import base64
import hashlib
import json
from collections.abc import Callable, Hashable
from html import escape
from importlib.resources import files
from itertools import islice
from typing import Any

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import used_codes
from dimsolve.classes.typeset import spelt_out
from dimsolve.classes.views import View
from dimsolve.drawing.page.data import GameGraph, as_json
from dimsolve.drawing.pictures import Extent, Picture, in_words
from dimsolve.drawing.renderers import box_in_words
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.feedback import Labels
from dimsolve.games.problem import Problem
from dimsolve.support import grids
from dimsolve.support.fractions import in_brief

MOST_DEPTH = 100  # browsers stop nesting at 512 elements, and a round takes three

_TREE_BOXES = 5000  # unless a depth is given
_MOST_RULES = 2000  # pairs of a cell and a prediction
_OPEN_ROUNDS = 1  # of the tree, when the page is opened
_TABLE_SIZE = 200, 100  # the rows and the columns of a class that is shown without a game

_GAME = """<section id="game" aria-labelledby="play"><h2 id="play">Play</h2>
<p>{rules}</p>
<noscript><p>The game needs JavaScript.</p></noscript>
<p role="group" aria-label="Your side"><button id="as-learner">Be the learner</button>
<button id="as-adversary">Be the adversary</button></p>
<div aria-live="polite"><p id="last"></p><p id="status"></p><p id="prompt"></p><p id="advice"></p></div>
<p id="choices" role="group" aria-labelledby="prompt"></p>
<p><button id="hint" aria-keyshortcuts="h">Hint (h)</button> <button id="undo" aria-keyshortcuts="u">Undo (u)</button>
<button id="restart">Start again</button></p>
</section>"""


class Page(str):
    """The text of a page, which a notebook shows in a frame. If it has a tree alone, `why_no_game` says why.

    `stopped` says that this was a limit of time or memory, so that another run may give the game.
    """

    why_no_game: str | None = None
    stopped = False

    def _repr_html_(self) -> str:
        look = "width: 100%; height: 44em; border: 1px solid #bbb; resize: vertical"
        return f'<iframe title="dimsolve" sandbox="allow-scripts" style="{look}" srcdoc="{escape(self)}"></iframe>'


def page_picture(unfolded: Callable[[Extent], Picture], extent: Extent) -> Picture:
    """Return as much of a tree as a page holds, given the function that unfolds it."""
    picture = unfolded(extent._replace(boxes=_TREE_BOXES))
    is_too_deep = any(box.depth > MOST_DEPTH for box in picture.boxes)
    return unfolded(extent._replace(max_depth=MOST_DEPTH)) if is_too_deep else picture


def game_page(picture: Picture, problem: Problem[HypothesisClass], graph: GameGraph | str) -> Page:
    """Return the page of a class with its tree, and with its game or else the sentence that says why it has none."""
    H = problem.H if problem.model.family is None else problem.H.with_family(problem.model.family)
    if isinstance(graph, str):
        return tree_page(picture, H, graph)
    assert picture.claim
    value = graph.first_loss + graph.spots[0].value
    rules = f"The adversary shows an instance, and the learner predicts. {problem.model.feedback_in_words}"
    rules += " Some hypothesis of the table, the target, must explain all the replies"
    rules += f", but for {problem.model.lies} of them." if problem.model.lies else "."
    parts = [
        _GAME.format(rules=escape(rules)),
        _class_section(View(H, len(H), len(H.instances)), "Beside its name is the count so far if it is the target."),
        *([_rules_section(problem)] if problem.model.is_own else []),
        '<section id="rounds" hidden><h2>The rounds so far</h2><ol id="log"></ol></section>',
        _tree_section(picture),
    ]
    return _document(f"{picture.claim[0]} = {in_brief(value)}", parts, as_json(graph, problem))


def tree_page(picture: Picture, H: HypothesisClass | None, why_no_game: str) -> Page:
    """Return a page with a tree and no game."""
    parts = [_no_game(f"This page has the tree alone, and no game to play. {why_no_game}")]
    parts += [] if H is None else [_class_section(View(H, *_TABLE_SIZE))]
    page = _document(" ".join(picture.claim or ["A tree"]), [*parts, _tree_section(picture)])
    page.why_no_game = why_no_game
    return page


def chances_page(title: str, H: HypothesisClass, strategies: str) -> Page:
    """Return the page of a randomised value, given the HTML of its strategies."""
    note = _no_game("This page has the two randomised strategies, and no game to play.")
    section = f'<section id="strategies"><h2>The strategies</h2>{strategies}</section>'
    return _document(title, [note, _class_section(View(H, *_TABLE_SIZE)), section])


def _no_game(sentence: str) -> str:
    return f'<p id="no-game">{escape(sentence)}</p>'


def _class_section(view: View, *more: str) -> str:
    table = grids.as_html(view.grid(), named_rows=True)
    notes = ["A column is an instance, a cell has the correct labels, and a row is a hypothesis.", *more, *view.notes()]
    return (
        f"<section><h2>The class</h2><p>{escape(' '.join(map(spelt_out, notes)))}</p>"
        f'<div id="class" class="wide" tabindex="0" role="region" aria-label="The class">{table}</div></section>'
    )


def _rules_section(problem: Problem[HypothesisClass]) -> str:
    """Return what a model without a known name can answer, by the target's cell and the prediction."""
    H, model = problem.H, problem.model
    parts = []
    room = _MOST_RULES
    for x, codes in zip(H.instances, H.table.codes.T, strict=True) if model.varies else [(None, H.table.codes)]:
        local = model.at(x) if model.varies else model
        cells = [H.cell_sets[code] for code in used_codes(codes, len(H.cell_sets))]
        predictions = list(islice(local.predictions(local.labels), _MOST_RULES + 1))
        room -= len(cells) * len(predictions)
        if room < 0:
            parts.append(f"<p>The rules have over {_MOST_RULES:,} entries, and are cut here.</p>")
            break
        corner = f"at {in_words(x)}" if model.varies else ""
        grid = [[corner, *(f"predict {in_words(p)}" for p in predictions)]]
        grid += [[in_words(cell), *(_outcomes(local, cell, p) for p in predictions)] for cell in cells]
        parts.append(f'<div class="wide" tabindex="0">{grids.as_html(grid, named_rows=True)}</div>')
    about = "A row is the target's correct labels. An entry has what the adversary may show, and what that costs."
    about += "" if model.budget is None else f" The learner may spend {model.budget} in all."
    return f'<section id="rules"><h2>The rules</h2><p>{about}</p>{"".join(parts)}</section>'


def _outcomes(model: BoundModel, cell: Labels, prediction: Hashable) -> str:
    outcomes = []
    for feedback, (loss, lies, spent) in model.fates(cell, prediction).items():
        costs = [f"{noun} {in_brief(n)}" for noun, n in (("loss", loss), ("spends", spent), ("lies", lies)) if n]
        outcomes.append(in_words(feedback) + f" ({', '.join(costs)})" * bool(costs))
    return " or ".join(outcomes)


def _tree_section(picture: Picture) -> str:
    """Return the tree as nested lists. Each round is a `details`, which folds without any script."""
    pieces = []
    depth = 0
    for box in picture.boxes:
        pieces.append("</ul></details></li>" * (depth - box.depth))
        edge = f'<span class="edge">{escape(", ".join(box.caption.words()))} →</span> ' if box.caption else ""
        line = f'{edge}<span class="{box.kind}">{escape(box_in_words(box, picture.play))}</span>'
        if box.kind == "round":
            pieces.append(f"<li><details{' open' * (box.depth < _OPEN_ROUNDS)}><summary>{line}</summary><ul>")
        else:
            pieces.append(f"<li>{line}</li>")
        depth = box.depth + (box.kind == "round")
    pieces.append("</ul></details></li>" * depth)
    owner = "learner" if picture.play else "adversary"
    shows = f", which shows {' '.join(picture.claim)}" if picture.claim else ""
    about = f"This is the {owner}'s strategy{shows}. Open a round to see what follows. {picture.cut or ''}"
    tree = "\n".join(filter(None, pieces))
    return f'<section><h2>The tree</h2><p>{escape(about)}</p><ul id="tree" class="wide">\n{tree}\n</ul></section>'


def _document(title: str, parts: list[str], game: dict[str, Any] | None = None) -> Page:
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "game.js"))
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    if game is not None:
        policy += f"; script-src 'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
        data = json.dumps(game, separators=(",", ":")).replace("<", r"\u003c")  # so that no name can end the element
        parts = [*parts, f'<script type="application/json" id="players">{data}</script>', f"<script>{script}</script>"]
    heading = escape(spelt_out(title))
    head = [
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        f"<title>{heading}</title>",
        f"<style>{style}</style>",
    ]
    body = [
        f"<h1>{heading}</h1>",
        *parts,
        "<footer>Made by dimsolve. This page is no proof; a certificate is.</footer>",
    ]
    lines = [
        "<!doctype html>",
        '<html lang="en">',
        "<head>",
        *head,
        "</head>",
        "<body>",
        *body,
        "</body>",
        "</html>",
        "",
    ]
    return Page("\n".join(lines))
