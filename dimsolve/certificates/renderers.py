"""One function for each format of a picture. Each keeps the users' names as text."""

import html
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rich.cells import cell_len

from dimsolve.support.errors import InputError

_FILL = {"round": "#dbe9f6", "leaf": "#fdf0d5", "cut": "#ffffff"}


class Box(NamedTuple):
    kind: str  # "round", "leaf" or "cut"
    lines: Sequence[str]  # a heading, a name, and perhaps a remark
    caption: Sequence[str]  # of the edge that leads here: the prediction and the reply
    parent: int  # −1 at the root
    depth: int


class Picture(NamedTuple):
    title: Sequence[str]
    boxes: Sequence[Box]  # in preorder


def text(picture: Picture) -> str:
    last = {box.parent: i for i, box in enumerate(picture.boxes)}
    lines, indents = list(picture.title), [""]
    for i, box in enumerate(picture.boxes):
        heading, name, *remarks = box.lines
        line = f"{heading}: {name}" + "".join(f" ({remark})" for remark in remarks)
        if i:
            branch, below = ("└─ ", "   ") if last[box.parent] == i else ("├─ ", "│  ")
            line = f"{indents[box.parent]}{branch}{', '.join(box.caption)} → {line}"
            indents.append(indents[box.parent] + below)
        lines.append(line)
    return "\n".join(lines) + "\n"


def dot(picture: Picture) -> str:
    def quoted(lines: Sequence[str]) -> str:
        # Graphviz reads entities such as &lt; even in a plain label.
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
        return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'

    lines = [
        "digraph tree {",
        f"  graph [rankdir=LR, nodesep=0.6, labelloc=t, fontname=Helvetica, label={quoted(picture.title)}];",
        "  node [shape=box, fontname=Helvetica];",
        "  edge [fontname=Helvetica, fontsize=11];",
    ]
    for i, box in enumerate(picture.boxes):
        style = {"round": "rounded,filled", "leaf": "filled", "cut": "dashed"}[box.kind]
        lines.append(f'  n{i} [label={quoted(box.lines)}, style="{style}", fillcolor="{_FILL[box.kind]}"];')
        if i:
            lines.append(f"  n{box.parent} -> n{i} [label={quoted(box.caption)}];")
    return "\n".join([*lines, "}", ""])


def graphviz() -> Any:
    try:
        import pygraphviz
    except ImportError:
        raise InputError('PNG needs Graphviz: run `pip install ".[draw]"` in a clone, or ask for SVG') from None
    return pygraphviz


def png(picture: Picture) -> bytes:
    return bytes(graphviz().AGraph(string=dot(picture)).draw(format="png", prog="dot"))


class _Drawing:
    """The tree from left to right, for the two formats that need coordinates.

    The font has a fixed width. Units are a character across and a line down, so that no text has to be measured.
    """

    def __init__(self, picture: Picture, length: Callable[[str], int] = cell_len) -> None:
        def measure(lines: Sequence[str]) -> int:
            return max(map(length, lines), default=0)

        boxes = picture.boxes
        columns: list[list[Box]] = [[] for _ in range(max(box.depth for box in boxes) + 1)]
        for box in boxes:
            columns[box.depth].append(box)
        lefts, forks, right = [], [], 1
        for column in columns:
            forks.append(right + 1)
            lefts.append(right + max(measure(box.caption) + 3 if box.caption else 0 for box in column))
            # A leaf has its row to itself, so only the rounds set a column's width.
            right = lefts[-1] + max((measure(box.lines) + 2 for box in column if box.kind == "round"), default=0)
        middles: list[float] = []
        self.height = len(picture.title) + 0.5
        for box in boxes:
            middles.append(self.height + len(box.lines) / 2 + 0.2)
            self.height += 0 if box.kind == "round" else len(box.lines) + 0.8
        spans: dict[int, list[float]] = {}
        for i in reversed(range(len(boxes))):
            if i in spans:
                middles[i] = (spans[i][0] + spans[i][-1]) / 2
            spans.setdefault(boxes[i].parent, []).append(middles[i])

        self.frames: list[tuple[str, float, float, float, float]] = []  # kind, left, top, width, height
        self.edges: list[list[tuple[float, float]]] = []
        self.texts = [(1.0, i + 0.7, line, False) for i, line in enumerate(picture.title)]  # left, middle, text, faint
        for box, y in zip(boxes, middles, strict=True):
            x, top = lefts[box.depth], y - len(box.lines) / 2
            self.frames.append((box.kind, x, top - 0.2, measure(box.lines) + 2, len(box.lines) + 0.4))
            self.texts += [(x + 1, top + i + 0.5, line, i == 0) for i, line in enumerate(box.lines)]
            if box.caption:
                _, left, _, width, _ = self.frames[box.parent]
                fork, above = forks[box.depth], middles[box.parent]
                self.edges.append([(left + width, above), (fork, above), (fork, y), (x, y)])
                self.texts += [(fork + 1, y - 0.6 + 1.2 * i, line, False) for i, line in enumerate(box.caption)]
        self.width = max(x + measure([line]) + 2 for x, _, line, _ in self.texts)


def svg(picture: Picture) -> str:
    drawing, across, down = _Drawing(picture), 7.9, 16
    width, height = round(drawing.width * across), round(drawing.height * down)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="13" xml:space="preserve">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for edge in drawing.edges:
        points = " ".join(f"{x * across:.1f},{y * down:.1f}" for x, y in edge)
        lines.append(f'<polyline points="{points}" fill="none" stroke="#777"/>')
    for kind, x, y, w, h in drawing.frames:
        style = {"round": ' rx="8"', "leaf": "", "cut": ' stroke-dasharray="4"'}[kind]
        place = f'x="{x * across:.1f}" y="{y * down:.1f}" width="{w * across:.1f}" height="{h * down:.1f}"'
        lines.append(f'<rect {place} fill="{_FILL[kind]}" stroke="#444"{style}/>')
    for x, y, line, faint in drawing.texts:
        # MathJax in a notebook would take dollar signs for formulas, were it not for the class.
        place = f'x="{x * across:.1f}" y="{y * down + 4.5:.1f}" fill="{"#666" if faint else "#000"}"'
        lines.append(f'<text {place} class="tex2jax_ignore mathjax_ignore">{html.escape(line)}</text>')
    return "\n".join([*lines, "</svg>", ""])


_TIKZ_START = r"""% Needs \usepackage{tikz}. Use \input in a paper, or compile this file by itself.
\ifdefined\tikzpicture \let\dimsolveend\relax \else
  \documentclass{article}
  \usepackage[paperwidth=WIDTHpt, paperheight=HEIGHTpt, margin=5pt]{geometry}
  \usepackage{tikz}
  \pagestyle{empty}
  \def\dimsolveend{\end{document}}
  \def\dimsolvebegin{\begin{document}\noindent}
  \expandafter\dimsolvebegin
\fi
\begin{tikzpicture}[x=5.25pt, y=-12pt,
  every node/.style={anchor=base west, inner sep=0, font=\fontsize{10}{12}\usefont{OT1}{cmtt}{m}{n}},
  round/.style={fill=blue!12, rounded corners}, leaf/.style={fill=orange!15}, cut/.style=dashed]
% Past ASCII, the character itself in a Unicode engine, and its number in pdfLaTeX.
\ifdefined\Umathcode \def\unicode#1#2{{\normalfont\ttfamily#1}}\else \def\unicode#1#2{U+#2}\fi"""
_TEX_LONGEST = 16_000  # points
_TEX_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c", (18, 19, 94, 126, 127, 20), strict=True))


def _tex(character: str) -> str:
    """The typewriter font has all of ASCII at its own codes, and a few accents."""
    if character == " ":
        return "\\ "
    if character.isascii():
        return character if character.isalnum() or character in ".,()=+/" else f"{{\\char{ord(character)}}}"
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _TEX_ACCENTS:
        letter = "\\char16" if letter == "i" else letter  # without its dot
        return f"{{\\accent{_TEX_ACCENTS[marks[0]]} {letter}}}"
    return f"\\unicode{{{character}}}{{{ord(character):04X}}}"


def tikz(picture: Picture) -> str:
    drawing = _Drawing(picture, lambda line: sum(7 if _tex(c).startswith("\\unicode") else 1 for c in line))
    width, height = round(drawing.width * 5.25) + 12, round(drawing.height * 12) + 24
    if max(width, height) > _TEX_LONGEST:
        raise InputError("the picture is larger than TeX can set; give a smaller maximum depth")
    lines = [_TIKZ_START.replace("WIDTH", str(width)).replace("HEIGHT", str(height))]
    lines += ["\\draw[gray] " + " -- ".join(f"({x:g},{y:.2f})" for x, y in edge) + ";" for edge in drawing.edges]
    lines += [f"\\draw[{kind}] ({x:g},{y:.2f}) rectangle +({w:g},{h:g});" for kind, x, y, w, h in drawing.frames]
    for x, y, line, faint in drawing.texts:
        lines.append(f"\\node{'[black!60]' * faint} at ({x:g},{y + 0.25:.2f}) {{{''.join(map(_tex, line))}}};")
    return "\n".join([*lines, "\\end{tikzpicture}%", "\\dimsolveend", ""])
