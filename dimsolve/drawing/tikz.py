"""A picture as TikZ. TeX measures the text, in the document's own font, and each column starts where the last ends."""

import re
from functools import partial
from string import Template

from dimsolve.classes.typeset import Phrase, Text, as_latex
from dimsolve.drawing.figure import FORK, PAD, ROW, Figure, Style
from dimsolve.drawing.pictures import Picture
from dimsolve.support.errors import InputError
from dimsolve.support.latex import latex

_COLUMN, _LONGEST = 240, 16_000  # points
_WIDTHS = {c: ems for ems, some in ((0.36, "fijlt.,:;!'|[] "), (0.43, "()rs"), (0.9, "mwMW+=<>%&@#")) for c in some}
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


def _measure(latex_names: bool, words: Phrase) -> float:
    """An estimate in ems, from Computer Modern, which is among the wider fonts."""

    def width(c: str) -> float:
        if not c.isascii():
            return 3.6 if "U+" in latex(c) else 0.85
        return _WIDTHS.get(c, 0.78 if c.isupper() else 0.55)

    seen = (
        re.sub(r"[${}_^]", "", re.sub(r"\\[A-Za-z]+", "n", w)) if latex_names and isinstance(w, Text) else w
        for w in words
    )
    return sum(map(width, "".join(seen)))


def tikz(picture: Picture, style: Style) -> str:
    size, spelt = style.font_size or 8, partial(as_latex, latex_names=style.latex_names)
    figure = Figure(picture, partial(_measure, style.latex_names), (style.width or _COLUMN) / size)
    if max(figure.width, figure.height) * size > 0.8 * _LONGEST:
        raise InputError("the picture is larger than TeX can set; give a smaller maximum depth")
    lines, stub = [], f"{(figure.stub - 0.12) * size:.2f}pt"
    for depth, column in enumerate(figure.columns):
        items = [(i, figure.items[i], f"|- 0,{figure.items[i].row:g}") for i in column]
        if depth:
            lines.append(rf"\coordinate (fork) at ([xshift={FORK * size:.2f}pt]rounds{depth - 1}.east);")
            lines.append(rf"\begin{{scope}}[local bounding box=edges{depth}]")
            lines += [
                rf"\node[words] (e{i}) at ([xshift={stub}]fork {at}) {{{spelt(item.edge)}}};" for i, item, at in items
            ]
            lines += [r"\end{scope}", rf"\coordinate (left) at ([xshift={stub}]edges{depth}.east);"]
        boxes = [(item, rf"\node[{item.kind}] (n{i}) at (left {at}) {{{spelt(item.name)}}};") for i, item, at in items]
        if rounds := [line for item, line in boxes if item.kind == "round"]:
            lines += [rf"\begin{{scope}}[local bounding box=rounds{depth}]", *rounds, r"\end{scope}"]
        lines += [line for item, line in boxes if item.kind != "round"]
        for i, item, _ in items:
            if item.remark:
                lines.append(rf"\node[words, inner xsep={PAD}em] at (n{i}.east) {{{spelt(item.remark)}}};")
            if depth:
                lines.append(
                    rf"\draw[link] (n{item.parent}.east) -| (fork |- e{i}) -- (e{i}.west) (e{i}.east) -- (n{i}.west);"
                )
    sample = r"\tikz[baseline=-0.6ex]\node[%s, sample]{};~"
    legend = []
    for kind, words in figure.legend():
        is_short = _measure(style.latex_names, words) < _UNBROKEN
        legend.append((sample % kind if kind else "") + (rf"\mbox{{{spelt(words)}}}" if is_short else spelt(words)))
    lengths = {"size": size, "skip": 1.2 * size, "row": ROW * size, "pad": PAD, "room": style.width or _LONGEST}
    lengths["legend_width"] = style.width or _COLUMN
    return _FILE.substitute(
        {key: f"{value:g}" for key, value in lengths.items()}, tree="\n".join(lines), legend="\n".join(legend)
    )
