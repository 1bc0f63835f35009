"""A picture made compact: a row for each leaf, a column for each round, and the words once, in a legend."""

import re
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from typing import NamedTuple

from dimsolve.classes.typeset import Letter, Phrase, Text, joined, phrase, several
from dimsolve.drawing.pictures import LIST, Box, Caption, Picture, Remarks
from dimsolve.support.fractions import in_brief

TextWidth = Callable[[Phrase], float]

# Lengths are in ems.
FORK = 0.4  # from a box to the fork of its edges
PAD = 0.3  # inside a box
ROW = 1.35  # from row to row
_LEAST_STUB = 0.4  # the line on either side of an edge's text
_MOST_STUB = 0.9

_NOUNS = {"round": "instance", "leaf": "witness", "cut": "rounds not shown", "same": "a subtree that is drawn above"}
_STRATEGY_NOUNS = _NOUNS | {"leaf": "target", "cut": "hypotheses that are left"}
_LETTERS = {"round": "xqzv", "leaf": "hgfk", "edge": "edcb"}  # the first that the user's names do not use


class Style(NamedTuple):
    width: float | None = None
    font_size: float | None = None
    latex_names: bool = False


class Item(NamedTuple):
    """A box in its final words, and its place."""

    kind: str
    name: Phrase
    remark: Phrase  # after a witness
    edge: Phrase
    parent: int
    depth: int
    row: float


class Figure:
    """A picture laid out. If it would be wider than `room`, its widest names give way to numbers and a legend.

    `columns` holds the items at each depth. `forks` and `lefts` say where each column's edges and boxes start.
    """

    def __init__(self, picture: Picture, text_width: TextWidth, room: float | None) -> None:
        self._picture = picture
        self._text_width = text_width
        self._rows = _rows(picture.boxes)
        self._numbers: dict[str, dict[Hashable, int]] = {}  # of the rounds, leaves or edges, if they go by numbers
        self.columns: list[list[int]] = [[] for _ in range(max(box.depth for box in picture.boxes) + 1)]
        for i, box in enumerate(picture.boxes):
            self.columns[box.depth].append(i)
        self.stub = _LEAST_STUB
        width = self._lay_out()
        self._letters = _unused_letters(self.items)
        if room is None:
            self.stub = _MOST_STUB
        else:
            spare = max(room - self._shorten_names(width, room), 0)
            self.stub = min(_LEAST_STUB + spare / (2 * len(self.columns)), _MOST_STUB)
        self.width = self._lay_out()
        self.height = (max(self._rows) + 1) * ROW

    def _shorten_names(self, width: float, room: float) -> float:
        """Number the kind of name that saves most, until the figure fits or nothing helps. Return its width."""
        while width > room:
            widths = {kind: self._width_if_numbered(kind) for kind in _LETTERS if kind not in self._numbers}
            if not widths or min(widths.values()) >= width:
                break
            kind = min(widths, key=widths.__getitem__)
            self._numbers[kind] = {}
            width = widths[kind]
        return width

    def _width_if_numbered(self, kind: str) -> float:
        self._numbers[kind] = {}
        width = self._lay_out()
        del self._numbers[kind]
        return width

    def _lay_out(self) -> float:
        """Set `items`, `forks` and `lefts`, and return the width."""
        self.items = [self._item(box, row) for box, row in zip(self._picture.boxes, self._rows, strict=True)]
        self.forks: list[float] = []
        self.lefts: list[float] = []
        right = 0.0
        for depth, column in enumerate(self.columns):
            items = [self.items[i] for i in column]
            fork = right + FORK
            widest_edge = max(self._text_width(item.edge) for item in items)
            left = fork + 2 * self.stub + widest_edge if depth > 0 else 0
            # A leaf has its row to itself, so only the rounds set a column's width.
            right = left + max((self.box_width(item) for item in items if item.kind == "round"), default=0)
            self.forks.append(fork)
            self.lefts.append(left)
        return max(map(self._right_end, self.items))

    def _right_end(self, item: Item) -> float:
        end = self.lefts[item.depth] + self.box_width(item)
        if item.remark:
            end += self._text_width(item.remark) + PAD
        return end

    def box_width(self, item: Item) -> float:
        return self._text_width(item.name) + 2 * PAD

    def _item(self, box: Box, row: float) -> Item:
        name = self._name(box)
        edge: Phrase = ()
        if box.caption and "edge" in self._numbers:
            edge = self._numbered("edge", self._edge(box.caption, ", "))
        elif box.caption:
            edge = self._edge(box.caption, ",")
        return Item(box.kind, name, _remark(box.remarks), edge, box.parent, box.depth, row)

    def _name(self, box: Box) -> Phrase:
        tag: Phrase = (Letter("T"), str(box.tag))
        if box.kind == "same":
            return tag
        if box.kind == "cut" and isinstance(box.subject, int):
            return (f"+{box.subject}",)
        name = self._numbered(box.kind, box.subject) if box.kind in self._numbers else phrase(box.subject)
        return (*tag, ": ", *name) if box.tag else name

    def _numbered(self, kind: str, meaning: Hashable) -> Phrase:
        """Return the letter and the number that stand for a name."""
        numbers = self._numbers[kind]
        return self._letters[kind], str(numbers.setdefault(meaning, len(numbers) + 1))

    def _edge(self, caption: Caption, glue: str) -> Phrase:
        asked = caption.asked
        shown = phrase(caption.shown, glue)
        if isinstance(asked, Fraction):
            return (f"{asked}: ", *shown)
        if self._picture.by_reply or asked is None or asked == LIST:
            return shown
        predictions = ("∗",) if isinstance(asked, str) else several(asked, glue)
        return predictions if caption.is_silent else (*predictions, ": ", *shown)

    def legend(self) -> list[tuple[str, Phrase]]:
        """Return short sentences, each after the kind of box of which to show a sample, or after ""."""
        claim, cut, boxes, by_reply, play, key = self._picture
        legend: list[tuple[str, Phrase]] = []
        if claim:
            game, sign, bound = claim
            legend.append(("", (f"{game} {'≥' if sign == '>=' else '≤'} {bound}.",)))
        nouns = _STRATEGY_NOUNS if play else _NOUNS
        if play == "names":
            nouns = nouns | {"round": "the hypothesis that is named"}
        kinds = {"", *(box.kind for box in boxes)}
        entries = key or [(kind, f"{noun}.") for kind, noun in nouns.items()]
        legend += [(kind, (sentence,)) for kind, sentence in entries if kind in kinds]
        if not key and (captions := [box.caption for box in boxes if box.caption]):
            legend.append(("", _with_letters(_explain_edges(captions, by_reply, play))))
        for sentence in (_explain_remarks(boxes), cut):
            if sentence:
                legend.append(("", (sentence,)))
        return legend + [("", entry) for entry in self._explain_numbers()]

    def _explain_numbers(self) -> Iterator[Phrase]:
        for kind in _LETTERS:
            numbers = self._numbers.get(kind, {})
            for meaning, number in numbers.items():
                words = meaning if kind == "edge" and isinstance(meaning, tuple) else phrase(meaning, ", ")
                end = "." if number == len(numbers) else ";"
                yield joined([(self._letters[kind], str(number)), (*words, end)], "\N{NBSP}=\N{NBSP}")


def _unused_letters(items: list[Item]) -> dict[str, Letter]:
    """Return a letter for each kind of name, if possible one that no name of the user's has before a number."""
    words = [word for item in items for word in (*item.name, *item.edge) if isinstance(word, Text)]
    used = set(re.findall(r"([a-z])_?\{?\d", " ".join(words)))
    chosen = {}
    for kind, letters in _LETTERS.items():
        chosen[kind] = Letter(next((letter for letter in letters if letter not in used), letters[0]))
    return chosen


def _remark(remarks: Remarks) -> Phrase:
    """Return the remarks on a witness in the short form that the legend explains."""
    parts = []
    if remarks.offset is not None:
        parts.append(f"{remarks.offset}+")
    if remarks.mistakes is not None:
        parts.append(",".join(map(str, remarks.mistakes)) or "–")
    if remarks.lies:
        parts.append("†" + ",".join(map(str, remarks.lies)))
    if remarks.loss is not None:
        parts.append(f"= {in_brief(remarks.loss)}")
    if remarks.spent is not None:
        parts.append(f"({remarks.spent})")
    if remarks.again:
        parts.append("again")
    return (" ".join(parts),) if parts else ()


def _explain_remarks(boxes: list[Box]) -> str | None:
    parts = []
    if any(box.remarks.offset is not None for box in boxes):
        parts.append("its offset and +")
    if any(box.remarks.mistakes is not None for box in boxes):
        parts.append("the rounds of its mistakes")
    if any(box.remarks.lies is not None for box in boxes):
        parts.append("† and the rounds of its lies")
    if any(box.remarks.loss is not None for box in boxes):
        parts.append("= and their loss")
    if any(box.remarks.spent is not None for box in boxes):
        parts.append("in brackets what is spent")
    if any(box.remarks.again for box in boxes):
        parts.append("“again” if the last round starts over")
    return f"After a witness: {', then '.join(parts)}." if parts else None


def _explain_edges(captions: list[Caption], by_reply: bool, play: str | None) -> str:
    first = captions[0]
    if first.asked is None:
        return "An edge is a counterexample: an instance and its label." if play == "names" else "An edge is a label."
    if isinstance(first.asked, Fraction):
        return "An edge “w: S” shows the set S with chance w."
    if by_reply or first.asked == LIST:
        return "The adversary shows an edge that the prediction misses."
    if first.is_silent:
        sentence = "An edge “p” calls the prediction p wrong"
    else:
        sentence = "An edge “p: y” answers the prediction p by showing y"
    if any(isinstance(caption.asked, str) for caption in captions):
        sentence += "; ∗ is any other"
    return f"{sentence}."


def _with_letters(sentence: str) -> Phrase:
    """Return a sentence in which the variables p, y, S and w are set as letters."""
    return tuple(Letter(word) if i % 2 else word for i, word in enumerate(re.split(r"\b([pySw])\b", sentence)))


def _rows(boxes: list[Box]) -> list[float]:
    """Return the row of each box. A round lies midway between its first and its last child."""
    rows: list[float] = []
    next_row = 0
    for box in boxes:
        rows.append(next_row)
        if box.kind != "round":
            next_row += 1
    child_rows: dict[int, list[float]] = {}
    for i in reversed(range(len(boxes))):
        if i in child_rows:
            rows[i] = (child_rows[i][0] + child_rows[i][-1]) / 2
        child_rows.setdefault(boxes[i].parent, []).append(rows[i])
    return rows
