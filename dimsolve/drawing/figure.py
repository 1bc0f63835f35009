"""A picture made compact: a row for each leaf, a column for each round, and the words once, in a legend."""

import re
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import NamedTuple

from dimsolve.classes.typeset import Letter, Phrase, Text, joined, phrase, several
from dimsolve.drawing.pictures import LIST, Box, Caption, Picture

TextWidth = Callable[[Phrase], float]

# In ems: from a box to the fork of its edges, inside a box, and from row to row.
FORK, PAD, ROW = 0.4, 0.3, 1.35
_LEAST_STUB, _MOST_STUB = 0.4, 0.9  # on either side of an edge's text

_NOUNS = {"round": "instance", "leaf": "witness", "cut": "rounds not shown", "same": "a subtree that is drawn above"}
_LETTERS = {"round": "xqzv", "leaf": "hgfk", "edge": "edcb"}  # the first that the user's names do not use


class Style(NamedTuple):
    width: float | None = None
    font_size: float | None = None
    latex_names: bool = False


class Item(NamedTuple):
    kind: str
    name: Phrase
    remark: Phrase  # after a witness
    edge: Phrase
    parent: int
    depth: int
    row: float


class Figure:
    """If it would be wider than `room`, its widest names give way to numbers, which the legend explains."""

    def __init__(self, picture: Picture, measure: TextWidth, room: float | None) -> None:
        self._picture, self._measure, self._rows = picture, measure, _rows(picture.boxes)
        self._numbers: dict[str, dict[Hashable, int]] = {}
        self.columns: list[list[int]] = [[] for _ in range(max(box.depth for box in picture.boxes) + 1)]
        for i, box in enumerate(picture.boxes):
            self.columns[box.depth].append(i)
        self.stub = _LEAST_STUB
        width = self._lay_out()
        words = (word for item in self.items for word in (*item.name, *item.edge) if isinstance(word, Text))
        used = set(re.findall(r"([a-z])_?\{?\d", " ".join(words)))
        self._letters = {kind: Letter(min(letters, key=used.__contains__)) for kind, letters in _LETTERS.items()}
        while room is not None and width > room:
            widths = {kind: self._width_with(kind) for kind in _LETTERS if kind not in self._numbers}
            if not widths or min(widths.values()) >= width:
                break
            kind, width = min(widths.items(), key=lambda pair: pair[1])
            self._numbers[kind] = {}
        spare = _MOST_STUB if room is None else max(room - width, 0) / (2 * len(self.columns))
        self.stub = min(_LEAST_STUB + spare, _MOST_STUB)
        self.width = self._lay_out()
        self.height = (max(self._rows) + 1) * ROW

    def _width_with(self, kind: str) -> float:
        self._numbers[kind] = {}
        width = self._lay_out()
        del self._numbers[kind]
        return width

    def _lay_out(self) -> float:
        """Sets `forks` and `lefts`, where each column's edges and boxes start. Returns the width."""
        self.items = [self._item(box, row) for box, row in zip(self._picture.boxes, self._rows, strict=True)]
        self.forks, self.lefts, right = list[float](), list[float](), 0.0
        for depth, column in enumerate(self.columns):
            items = [self.items[i] for i in column]
            self.forks.append(right + FORK)
            self.lefts.append(depth and right + FORK + 2 * self.stub + max(self._measure(item.edge) for item in items))
            # A leaf has its row to itself, so only the rounds set a column's width.
            right = self.lefts[-1] + max((self.box_width(item) for item in items if item.kind == "round"), default=0)
        ends = (
            self.lefts[i.depth] + self.box_width(i) + (self._measure(i.remark) + PAD) * bool(i.remark)
            for i in self.items
        )
        return max(ends)

    def box_width(self, item: Item) -> float:
        return self._measure(item.name) + 2 * PAD

    def _item(self, box: Box, row: float) -> Item:
        tag: Phrase = (Letter("T"), str(box.tag))
        if box.kind in _LETTERS:
            name = self._short(box.kind, box.subject) or phrase(box.subject)
        else:
            name = tag if box.kind == "same" else (f"+{box.subject}",)
        name = (*tag, ": ", *name) if box.tag and box.kind == "round" else name
        offset, mistakes, lies = box.remarks
        said = [f"{offset}+"] * (offset is not None) + [",".join(map(str, mistakes or "–"))] * (mistakes is not None)
        said += ["†" + ",".join(map(str, lies or ()))] * bool(lies)
        edge: Phrase = ()
        if box.caption:
            edge = self._short("edge", self._edge(box.caption, ", ")) or self._edge(box.caption, ",")
        return Item(box.kind, name, (" ".join(said),) if said else (), edge, box.parent, box.depth, row)

    def _short(self, kind: str, value: Hashable) -> Phrase:
        if (numbers := self._numbers.get(kind)) is None:
            return ()
        return self._letters[kind], str(numbers.setdefault(value, len(numbers) + 1))

    def _edge(self, caption: Caption, glue: str) -> Phrase:
        asked, shown = caption.asked, phrase(caption.shown, glue)
        if isinstance(asked, Fraction):
            return (f"{asked}: ", *shown)
        if self._picture.by_reply or asked == LIST:
            return shown
        predictions = ("∗",) if isinstance(asked, str) else several(asked, glue)
        return predictions if caption.is_silent else (*predictions, ": ", *shown)

    def legend(self) -> list[tuple[str, Phrase]]:
        """Short sentences, each perhaps after a sample of a kind of box."""
        claim, cut, boxes, by_reply = self._picture
        captions, kinds = [box.caption for box in boxes if box.caption], {box.kind for box in boxes}
        notes = [_with_letters(_edges_mean(captions, by_reply))] if captions else []
        marks = ("its offset and +", "the rounds of its mistakes", "† and the rounds of its lies")
        used = [any(box.remarks[i] is not None for box in boxes) for i in range(len(marks))]
        if any(used):
            notes.append(
                (f"After a witness: {', then '.join(m for m, is_used in zip(marks, used, strict=True) if is_used)}.",)
            )
        notes += [(cut,)] if cut else []
        for kind in (kind for kind in _LETTERS if kind in self._numbers):
            for value, n in self._numbers[kind].items():
                meaning = value if kind == "edge" and isinstance(value, tuple) else phrase(value, ", ")
                end = "." if n == len(self._numbers[kind]) else ";"
                notes.append(joined([(self._letters[kind], str(n)), (*meaning, end)], "\N{NBSP}=\N{NBSP}"))
        title = [("", (f"{claim[0]} ≥ {claim[1]}.",))] if claim else []
        samples = [(kind, (f"{noun}.",)) for kind, noun in _NOUNS.items() if kind in kinds]
        return [*title, *samples, *(("", note) for note in notes)]


def _edges_mean(captions: list[Caption], by_reply: bool) -> str:
    if isinstance(captions[0].asked, Fraction):
        return "An edge “w: S” shows the set S with chance w."
    if by_reply or captions[0].asked == LIST:
        return "The adversary shows an edge that the prediction misses."
    told = "p” calls the prediction p wrong" if captions[0].is_silent else "p: y” answers the prediction p by showing y"
    return f"An edge “{told}{'; ∗ is any other' * any(isinstance(caption.asked, str) for caption in captions)}."


def _with_letters(sentence: str) -> Phrase:
    return tuple(Letter(word) if i % 2 else word for i, word in enumerate(re.split(r"\b([pySw])\b", sentence)))


def _rows(boxes: list[Box]) -> list[float]:
    """A round lies midway between its first and its last child."""
    rows, leaves, spans = list[float](), 0, dict[int, list[float]]()
    for box in boxes:
        rows.append(leaves)
        leaves += box.kind != "round"
    for i in reversed(range(len(boxes))):
        if i in spans:
            rows[i] = (spans[i][0] + spans[i][-1]) / 2
        spans.setdefault(boxes[i].parent, []).append(rows[i])
    return rows
