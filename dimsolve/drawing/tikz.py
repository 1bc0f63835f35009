"""A picture as TikZ. TeX measures the text, in the document's own font, and each column starts where the last ends."""

import re
from collections.abc import Iterator
from functools import partial
from string import Template

from dimsolve.classes.typeset import Phrase, Text, as_latex
from dimsolve.drawing.figure import FORK, PAD, ROW, Figure, Item, Style
from dimsolve.drawing.pictures import Picture
from dimsolve.support.errors import InputError
from dimsolve.support.latex import latex

_COLUMN = 229  # points: that of an article with two
_LONGEST = 16_000  # points: about the most that TeX can measure
_WIDTHS = dict.fromkeys("fijlt.,:;!'|[] ", 0.36) | dict.fromkeys("()rs", 0.43) | dict.fromkeys("mwMW+=<>%&@#", 0.9)
_UNBROKEN = 12  # ems: a part of the legend that is shorter stays on one line

_FILE = Template(r"""% Needs \usepackage{tikz}. Use \input in a paper, or compile this file by itself.
\ifdefined\tikzpicture \let\dimsolvepage\mbox \let\dimsolveend\relax \else
  \documentclass{article}
  \usepackage{tikz}
  \long\def\dimsolvepage#1{\sbox\dimsolvebox{\fboxrule=0pt \fbox{#1}}%
    \ifdefined\pdfpagewidth \else \let\pdfpagewidth\pagewidth \let\pdfpageheight\pageheight \fi
    \pdfpagewidth=\wd\dimsolvebox \pdfpageheight=\dimexpr\ht\dimsolvebox+\dp\dimsolvebox\relax
    \hoffset=-1in \voffset=-1in \shipout\box\dimsolvebox}
  \def\dimsolveend{\end{document}}
  \def\dimsolvebegin{\begin{document}\linewidth=\maxdimen}
  \expandafter\dimsolvebegin
\fi
\ifdefined\dimsolvebox \else \newsavebox\dimsolvebox \fi
\begingroup
\fontsize{$size}{$skip}\selectfont
\tikzset{words/.style={anchor=west, outer sep=0pt, inner ysep=0pt, inner xsep=0.12em,
    text height=0.8em, text depth=0.27em},
  frame/.style={words, draw=black!70, line width=0.3pt, inner xsep=${pad}em, minimum height=1.16em},
  round/.style={frame, fill=blue!10, rounded corners=0.4em}, leaf/.style={frame, fill=orange!15},
  cut/.style={frame, densely dashed}, same/.style={frame, fill=black!10}, link/.style={black!55, line width=0.4pt},
  sample/.style={minimum width=1.2em, minimum height=0.8em, text height=0pt, text depth=0pt}}%
\sbox\dimsolvebox{\begin{tikzpicture}[y=-${row}pt]
\coordinate (left) at (0,0);
$tree
\end{tikzpicture}}%
\edef\dimsolveroom{\the\dimexpr\ifdim\linewidth<${room}pt \linewidth\else ${room}pt\fi\relax}%
\ifdim\wd\dimsolvebox>\dimsolveroom\relax
  \PackageWarning{dimsolve}{The tree is \the\wd\dimsolvebox\space wide, and is shrunk to \dimsolveroom}%
  \sbox\dimsolvebox{\resizebox{\dimsolveroom}{!}{\usebox\dimsolvebox}}%
\else\ifdim\dimsolveroom>${legend_width}pt
  \edef\dimsolveroom{\ifdim\wd\dimsolvebox>${legend_width}pt \the\wd\dimsolvebox\else ${legend_width}pt\fi}%
\fi\fi
\noindent\dimsolvepage{\begin{minipage}[b]{\dimsolveroom}\centering\usebox\dimsolvebox\par\smallskip\raggedright
$legend
\end{minipage}}%
\endgroup
\dimsolveend
""")


def _character_width(character: str) -> float:
    if not character.isascii():
        is_spelt_by_number = "U+" in latex(character)
        return 3.6 if is_spelt_by_number else 0.85
    return _WIDTHS.get(character, 0.78 if character.isupper() else 0.55)


def _text_width(latex_names: bool, words: Phrase) -> float:
    """Estimate a width in ems, from Computer Modern, which is among the wider fonts."""
    seen = ""
    for word in words:
        if latex_names and isinstance(word, Text):
            with_commands_as_letters = re.sub(r"\\[A-Za-z]+", "n", word)
            seen += re.sub(r"[${}_^]", "", with_commands_as_letters)
        else:
            seen += word
    return sum(map(_character_width, seen))


def tikz(picture: Picture, style: Style) -> str:
    """Return a LaTeX file that a paper can input, and that also compiles by itself."""
    size = style.font_size or 8
    figure = Figure(picture, partial(_text_width, style.latex_names), (style.width or _COLUMN) / size)
    if max(figure.width, figure.height) * size > 0.8 * _LONGEST:
        raise InputError("the picture is larger than TeX can set; give a smaller maximum depth")
    tree = [line for depth in range(len(figure.columns)) for line in _column(figure, depth, size, style.latex_names)]
    legend = [_legend_entry(kind, words, style.latex_names) for kind, words in figure.legend()]
    lengths = {
        "size": size,
        "skip": 1.2 * size,
        "row": ROW * size,
        "pad": PAD,
        "room": style.width or _LONGEST,
        "legend_width": style.width or _COLUMN,
    }
    numbers = {name: f"{length:g}" for name, length in lengths.items()}
    return _FILE.substitute(numbers, tree="\n".join(tree), legend="\n".join(legend))


def _column(figure: Figure, depth: int, size: float, latex_names: bool) -> Iterator[str]:
    """Yield the commands for the items at one depth: the edges' texts, then the boxes, then remarks and lines."""
    spelt = partial(as_latex, latex_names=latex_names)
    items = {i: figure.items[i] for i in figure.columns[depth]}
    if depth > 0:
        stub = f"{(figure.stub - 0.12) * size:.2f}pt"
        yield rf"\coordinate (fork) at ([xshift={FORK * size:.2f}pt]rounds{depth - 1}.east);"
        yield rf"\begin{{scope}}[local bounding box=edges{depth}]"
        for i, item in items.items():
            yield rf"\node[words] (e{i}) at ([xshift={stub}]fork |- 0,{item.row:g}) {{{spelt(item.edge)}}};"
        yield r"\end{scope}"
        yield rf"\coordinate (left) at ([xshift={stub}]edges{depth}.east);"

    def box(i: int, item: Item) -> str:
        return rf"\node[{item.kind}] (n{i}) at (left |- 0,{item.row:g}) {{{spelt(item.name)}}};"

    # The next column starts after the widest round, whatever the leaves' widths.
    if rounds := [box(i, item) for i, item in items.items() if item.kind == "round"]:
        yield rf"\begin{{scope}}[local bounding box=rounds{depth}]"
        yield from rounds
        yield r"\end{scope}"
    yield from (box(i, item) for i, item in items.items() if item.kind != "round")
    for i, item in items.items():
        if item.remark:
            yield rf"\node[words, inner xsep={PAD}em] at (n{i}.east) {{{spelt(item.remark)}}};"
        if depth > 0:
            yield rf"\draw[link] (n{item.parent}.east) -| (fork |- e{i}) -- (e{i}.west) (e{i}.east) -- (n{i}.west);"


def _legend_entry(kind: str, words: Phrase, latex_names: bool) -> str:
    entry = as_latex(words, latex_names=latex_names)
    if _text_width(latex_names, words) < _UNBROKEN:
        entry = rf"\mbox{{{entry}}}"
    if kind:
        entry = rf"\tikz[baseline=-0.6ex]\node[{kind}, sample]{{}};~{entry}"
    return entry
