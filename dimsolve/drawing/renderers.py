"""A picture as text, for Graphviz, and as SVG. Each keeps the users' names as text."""

import html
import textwrap
from collections.abc import Callable
from functools import partial
from typing import Any

from rich.cells import cell_len

from dimsolve.classes.typeset import Phrase
from dimsolve.drawing.figure import PAD, ROW, Figure, Item, Style
from dimsolve.drawing.pictures import Box, Extent, Picture, Remarks, in_words, unfold
from dimsolve.drawing.sources import DrawnCertificate, DrawnNode
from dimsolve.support.errors import InputError
from dimsolve.support.fractions import in_brief

_FILL = {"round": "#dbe9f6", "leaf": "#fdf0d5", "cut": "#ffffff", "same": "#e8e8e8"}
_SAMPLES = {"round": "Blue:", "leaf": "Yellow:", "cut": "Dashed:", "same": "Grey:"}
_CHARACTER = 0.61  # ems, in a font of fixed width
_LEAST_LEGEND = 30  # ems


def text(picture: Picture, _: Style) -> str:
    """Return the picture as an indented list."""
    lines = []
    if picture.claim:
        lines.append(" ".join(picture.claim))
    if picture.cut:
        lines.append(picture.cut)
    last_children = {box.parent: i for i, box in enumerate(picture.boxes)}
    indents = {0: ""}  # of each box's children
    for i, box in enumerate(picture.boxes):
        line = box_in_words(box, picture.play)
        if box.caption:
            branch, below = ("└─ ", "   ") if last_children[box.parent] == i else ("├─ ", "│  ")
            line = f"{indents[box.parent]}{branch}{', '.join(box.caption.words())} → {line}"
            indents[i] = indents[box.parent] + below
        lines.append(line)
    return "\n".join(lines) + "\n"


def box_in_words(box: Box, play: str | None) -> str:
    """Return what a box says in a list."""
    if box.kind == "same":
        return f"as T{box.tag} above"
    if box.kind == "cut" and play:
        return f"not shown: {box.subject} hypotheses are left"
    if box.kind == "cut":
        return f"not shown: {box.subject} more {'round' if box.subject == 1 else 'rounds'}"
    if box.kind == "round":
        sentence = f"round {box.depth + 1}: {'name ' if play == 'names' else ''}{in_words(box.subject)}"
        return f"{sentence} (T{box.tag})" if box.tag else sentence
    sentence = f"{'target' if play else 'witness'}: {in_words(box.subject)}"
    remarks = _remarks_in_words(box.remarks)
    return f"{sentence} ({remarks})" if remarks else sentence


def _remarks_in_words(remarks: Remarks) -> str:
    parts = [] if remarks.offset is None else [f"offset {remarks.offset}"]
    for noun, rounds in (("mistake", remarks.mistakes), ("lie", remarks.lies)):
        if rounds is None:
            continue
        if not rounds:
            parts.append(f"no {noun}s")
        elif len(rounds) == 1:
            parts.append(f"{noun} in round {rounds[0]}")
        else:
            parts.append(f"{noun}s in rounds {', '.join(map(str, rounds))}")
    if remarks.loss is not None:
        parts.append(f"loss {in_brief(remarks.loss)}")
    if remarks.spent is not None:
        parts.append(f"{remarks.spent} spent")
    if remarks.again:
        parts.append("then the same round again")
    return ", ".join(parts)


def _text_width(words: Phrase) -> float:
    return _CHARACTER * cell_len("".join(words))


def _figure(picture: Picture, style: Style) -> tuple[Figure, list[str], float]:
    """Return the figure in a font of fixed width, the lines of its legend, and the size of the font."""
    size = style.font_size or (8 if style.width else 10)
    room = style.width / size - 1 if style.width else None
    figure = Figure(picture, _text_width, room)
    line_length = int(max(figure.width, room or _LEAST_LEGEND) / _CHARACTER)
    lines: list[str] = []
    for kind, words in figure.legend():
        sentence = f"{_SAMPLES[kind]} {''.join(words)}" if kind else "".join(words)
        if lines and cell_len(f"{lines[-1]} {sentence}") <= line_length:
            lines[-1] += f" {sentence}"
        else:
            lines += textwrap.wrap(sentence, max(line_length, 1))
    return figure, lines, size


def dot(picture: Picture, style: Style) -> str:
    """Return the picture as a program for Graphviz."""

    def quoted(*lines: str) -> str:
        # Graphviz reads entities such as &lt; even in a plain label.
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
        return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'

    figure, legend, size = _figure(picture, style)
    font = f"fontname=Helvetica, fontsize={size:g}"
    page = f', size="{style.width / 72.27:.3f},1000"' if style.width else ""
    lines = [
        "digraph tree {",
        f"  graph [rankdir=LR, nodesep=0.1, ranksep=0.1, {font}{page}, label={quoted(*legend)}];",
        f"  node [shape=box, width=0, height=0, margin=0.04, {font}];",
        f"  edge [arrowhead=none, color=gray50, {font}];",
    ]
    for i, item in enumerate(figure.items):
        shape = {"round": "rounded,filled", "cut": "dashed"}.get(item.kind, "filled")
        name, remark = "".join(item.name), "".join(item.remark)
        label = quoted(*(line for line in (name, remark) if line))
        lines.append(f'  n{i} [label={label}, style="{shape}", fillcolor="{_FILL[item.kind]}"];')
        if item.depth > 0:
            lines.append(f"  n{item.parent} -> n{i} [label={quoted(''.join(item.edge))}];")
    return "\n".join([*lines, "}", ""])


def graphviz() -> Any:
    """Import pygraphviz, which is optional."""
    try:
        import pygraphviz
    except ImportError:
        raise InputError('PNG needs Graphviz: run `pip install ".[draw]"` in a clone, or ask for SVG') from None
    return pygraphviz


def png(picture: Picture, style: Style) -> bytes:
    return bytes(graphviz().AGraph(string=dot(picture, style)).draw(format="png", prog="dot", args="-Gdpi=200"))


def svg(picture: Picture, style: Style) -> str:
    """Return the picture as SVG. The font has a fixed width, so that no text has to be measured."""
    figure, legend, font_size = _figure(picture, style)
    shapes = []
    texts = [_svg_text(0, figure.height + (i + 0.5) * ROW, line, "#444") for i, line in enumerate(legend)]
    for item in figure.items:
        x, y = figure.lefts[item.depth], item.row * ROW
        width = figure.box_width(item)
        if item.depth > 0:
            shapes.append(_svg_edge(figure, item))
            texts.append(_svg_text(figure.forks[item.depth] + figure.stub, y, "".join(item.edge), "#000"))
        look = {"round": ' rx="4"', "cut": ' stroke-dasharray="2"'}.get(item.kind, "")
        place = f'x="{_units(x)}" y="{_units(y, -5.8)}" width="{_units(width)}" height="11.6"'
        shapes.append(f'<rect {place} fill="{_FILL[item.kind]}" stroke="#444" stroke-width="0.6"{look}/>')
        texts.append(_svg_text(x + PAD, y, "".join(item.name), "#000"))
        texts.append(_svg_text(x + width + PAD, y, "".join(item.remark), "#444"))
    across = max([figure.width, *(_text_width((line,)) for line in legend)]) + 1
    down = figure.height + (len(legend) + 1) * ROW
    em = min(font_size, style.width / across) if style.width else font_size  # in points
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{across * em:.1f}pt" height="{down * em:.1f}pt" '
        f'viewBox="-5 -10 {_units(across)} {_units(down)}" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="10" xml:space="preserve">'
    )
    background = f'<rect x="-5" y="-10" width="{_units(across)}" height="{_units(down)}" fill="white"/>'
    return "\n".join([head, background, *shapes, *(element for element in texts if element), "</svg>", ""])


def _units(ems: float, shift: float = 0) -> str:
    """Return a length in the SVG's unit, which is a tenth of an em. The shift is in that unit."""
    return f"{10 * ems + shift:.1f}"


def _svg_edge(figure: Figure, item: Item) -> str:
    """Return the line from an item's parent to the item, which leaves a gap for the edge's text."""
    parent = figure.items[item.parent]
    start = figure.lefts[parent.depth] + figure.box_width(parent)
    fork = figure.forks[item.depth]
    gap_end = fork + figure.stub + 0.2 + _text_width(item.edge)
    y = _units(item.row * ROW)
    before = f"M{_units(start)},{_units(parent.row * ROW)}H{_units(fork)}V{y}h{_units(figure.stub, -2)}"
    after = f"M{_units(gap_end)},{y}H{_units(figure.lefts[item.depth])}"
    return f'<path d="{before}{after}" fill="none" stroke="#777" stroke-width="0.6"/>'


def _svg_text(x: float, y: float, line: str, colour: str) -> str:
    """Return the element for a line of text, or nothing for an empty one."""
    if not line:
        return ""
    # MathJax in a notebook would take dollar signs for formulas, were it not for the class.
    place = f'x="{_units(x)}" y="{_units(y, 3.4)}" fill="{colour}"'
    return f'<text {place} class="tex2jax_ignore mathjax_ignore">{html.escape(line)}</text>'


def tree_html(source: DrawnNode | DrawnCertificate) -> str:
    """Return a tree as HTML, for Jupyter."""
    return picture_html(partial(unfold, source))


def picture_html(unfolded: Callable[[Extent], Picture]) -> str:
    """Return a picture as HTML, given the function that unfolds it."""
    try:
        picture = unfolded(Extent())
    except InputError:  # the first round alone is too wide
        picture = unfolded(Extent(0))
    return f'<div style="overflow: auto; max-height: 40em">{svg(picture, Style())}</div>'
