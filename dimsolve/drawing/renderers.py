"""A picture as text, for Graphviz, and as SVG. Each keeps the users' names as text."""

import html
import textwrap
from typing import Any

from rich.cells import cell_len

from dimsolve.classes.typeset import Phrase
from dimsolve.drawing.figure import PAD, ROW, Figure, Style
from dimsolve.drawing.pictures import Box, Picture, in_words, unfold
from dimsolve.drawing.sources import DrawnCertificate, DrawnNode
from dimsolve.support.errors import InputError

_FILL = {"round": "#dbe9f6", "leaf": "#fdf0d5", "cut": "#ffffff", "same": "#e8e8e8"}
_SHAPES = {"round": "Blue:", "leaf": "Yellow:", "cut": "Dashed:", "same": "Grey:"}
_CHARACTER = 0.61  # ems, in a font of fixed width
_LEAST_LEGEND = 30  # ems


def text(picture: Picture, _: Style) -> str:
    last = {box.parent: i for i, box in enumerate(picture.boxes)}
    lines, indents = list(filter(None, (picture.claim and "{} >= {}".format(*picture.claim), picture.cut))), [""]
    for i, box in enumerate(picture.boxes):
        line = _sentence(box)
        if box.caption:
            branch, below = ("└─ ", "   ") if last[box.parent] == i else ("├─ ", "│  ")
            line = f"{indents[box.parent]}{branch}{', '.join(box.caption.words())} → {line}"
            indents.append(indents[box.parent] + below)
        lines.append(line)
    return "\n".join(lines) + "\n"


def _sentence(box: Box) -> str:
    if box.kind == "same":
        return f"as T{box.tag} above"
    if box.kind == "cut":
        return f"not shown: {box.subject} more round{'s' * (box.subject > 1)}"
    if box.kind == "round":
        return f"round {box.depth + 1}: {in_words(box.subject)}" + f" (T{box.tag})" * bool(box.tag)
    said = [f"offset {box.remarks.offset}"] * (box.remarks.offset is not None)
    for noun, rounds in (("mistake", box.remarks.mistakes), ("lie", box.remarks.lies)):
        if rounds is not None:
            s = "s" * (len(rounds) != 1)
            said.append(f"{noun}{s} in round{s} {', '.join(map(str, rounds))}" if rounds else f"no {noun}s")
    return f"witness: {in_words(box.subject)}" + f" ({', '.join(said)})" * bool(said)


def _measure(words: Phrase) -> float:
    return _CHARACTER * cell_len("".join(words))


def _figure(picture: Picture, style: Style) -> tuple[Figure, list[str], float]:
    """With the lines of its legend, and the size of its font."""
    size = style.font_size or (8 if style.width else 10)
    figure = Figure(picture, _measure, room := style.width and style.width / size - 1)
    sentences = (f"{_SHAPES[kind]} {''.join(words)}" if kind else "".join(words) for kind, words in figure.legend())
    most, lines = int(max(figure.width, room or _LEAST_LEGEND) / _CHARACTER), list[str]()
    for sentence in sentences:
        if lines and cell_len(f"{lines[-1]} {sentence}") <= most:
            lines[-1] += f" {sentence}"
        else:
            lines += textwrap.wrap(sentence, max(most, 1))
    return figure, lines, size


def dot(picture: Picture, style: Style) -> str:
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
        label = quoted(*filter(None, map("".join, (item.name, item.remark))))
        lines.append(f'  n{i} [label={label}, style="{shape}", fillcolor="{_FILL[item.kind]}"];')
        if i:
            lines.append(f"  n{item.parent} -> n{i} [label={quoted(''.join(item.edge))}];")
    return "\n".join([*lines, "}", ""])


def graphviz() -> Any:
    try:
        import pygraphviz
    except ImportError:
        raise InputError('PNG needs Graphviz: run `pip install ".[draw]"` in a clone, or ask for SVG') from None
    return pygraphviz


def png(picture: Picture, style: Style) -> bytes:
    return bytes(graphviz().AGraph(string=dot(picture, style)).draw(format="png", prog="dot", args="-Gdpi=200"))


def svg(picture: Picture, style: Style) -> str:
    """The font has a fixed width, so that no text has to be measured. The unit is a tenth of an em."""
    figure, legend, size = _figure(picture, style)
    shapes, texts = [], [(0.0, figure.height + (i + 0.5) * ROW, line, "#444") for i, line in enumerate(legend)]
    for item in figure.items:
        x, y, width, parent = (
            figure.lefts[item.depth],
            item.row * ROW,
            figure.box_width(item),
            figure.items[item.parent],
        )
        if item.depth:
            fork, start = figure.forks[item.depth], figure.lefts[parent.depth] + figure.box_width(parent)
            path = (
                f"M{10 * start:.1f},{10 * parent.row * ROW:.1f}H{10 * fork:.1f}V{10 * y:.1f}h{10 * figure.stub - 2:.1f}"
            )
            path += f"M{10 * (fork + figure.stub + 0.2 + _measure(item.edge)):.1f},{10 * y:.1f}H{10 * x:.1f}"
            shapes.append(f'<path d="{path}" fill="none" stroke="#777" stroke-width="0.6"/>')
            texts.append((fork + figure.stub, y, "".join(item.edge), "#000"))
        look = {"round": ' rx="4"', "cut": ' stroke-dasharray="2"'}.get(item.kind, "")
        place = f'x="{10 * x:.1f}" y="{10 * y - 5.8:.1f}" width="{10 * width:.1f}" height="11.6"'
        shapes.append(f'<rect {place} fill="{_FILL[item.kind]}" stroke="#444" stroke-width="0.6"{look}/>')
        texts += [(x + PAD, y, "".join(item.name), "#000"), (x + width + PAD, y, "".join(item.remark), "#444")]
    for x, y, line, colour in (entry for entry in texts if entry[2]):
        # MathJax in a notebook would take dollar signs for formulas, were it not for the class.
        place = f'x="{10 * x:.1f}" y="{10 * y + 3.4:.1f}" fill="{colour}"'
        shapes.append(f'<text {place} class="tex2jax_ignore mathjax_ignore">{html.escape(line)}</text>')
    across = max([figure.width, *(_measure((line,)) for line in legend)]) + 1
    down, scale = figure.height + (len(legend) + 1) * ROW, min(size, (style.width or size * across) / across)
    box = f'x="-5" y="-10" width="{10 * across:.1f}" height="{10 * down:.1f}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{across * scale:.1f}pt" height="{down * scale:.1f}pt" '
        f'viewBox="-5 -10 {10 * across:.1f} {10 * down:.1f}" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="10" xml:space="preserve">'
    )
    return "\n".join([head, f'<rect {box} fill="white"/>', *shapes, "</svg>", ""])


def tree_html(source: DrawnNode | DrawnCertificate) -> str:
    """A tree for Jupyter."""
    try:
        picture = unfold(source, None)
    except InputError:  # the first round alone is too wide
        picture = unfold(source, 0)
    return f'<div style="overflow: auto; max-height: 40em">{svg(picture, Style())}</div>'
