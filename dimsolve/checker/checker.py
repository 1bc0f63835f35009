"""Check dimsolve certificates, or a folder of them against its table:  python checker.py FILE_OR_FOLDER ...

This file stands alone, and needs only Python 3.10 or later. docs/certificates.md gives the format, and proves the
rules that are named here (T1 to T5 for the tree, U1 to U13 for the learner's strategy). Exit status: 0 valid,
1 invalid, 2 unreadable.
"""

import argparse
import csv
import gzip
import hashlib
import json
import math
import re
import runpy
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property, lru_cache, partial, reduce
from itertools import accumulate, chain, combinations, pairwise, product
from operator import or_
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

FORMAT, VERSION = "dimsolve-certificate", 2
WIRED_FORMAT, RANDOMIZED_FORMAT = "dimsolve-wired-tree", "dimsolve-certificate-randomized"
MAX_BYTES = 256 << 20  # of a file, unpacked
MEMORY = 20  # each part of a check may hold this many times as much
WITNESS_BYTES = 128
COVER_STEPS, SET_STEPS = 100_000_000, 50_000_000
MAX_LIES, MAX_LISTS, MAX_SPREAD, MAX_TOSSES = 500, 50_000, 100_000, 4096
CERTAIN = 1 << 32  # the chance 1, in U9

MULTI_LABEL = ("LDset", "LDknown", "LDunknown")  # in increasing order
WITH_FAMILY = ("SLdim", "MSdim")
SHOWS_A_SET = ("LDset", *WITH_FAMILY)
WITH_LIES = ("Ldim", "BLdim", "ListLdim")
IN_VERSION_1 = ("Ldim", *MULTI_LABEL, *WITH_FAMILY)
DIMENSION = "dimension"
VC = "VC"  # no game: its proof is a shattered set
MODELS = (*IN_VERSION_1, "BLdim", "ListLdim", VC)
NOT_COMPARED, PART = "; no class was given to compare it with", " on a sub-table"
TOO_MANY_SETS = "there are too many sets of instances to try"
TABLE, COLUMNS = "table.csv", ["|H|", "|X|", "game", "lower", "upper", "certificate"]  # after the parameters
FOLDER_VERSION = 2  # of a folder that holds this file; the checker of version 1 has no such line
LONGEST_PARAMETER = 80  # characters of a family or of offsets in the name of a game

T = TypeVar("T")
Label = int | str
Labels = frozenset[Label]
Family = frozenset[frozenset[Hashable]]
Outcomes = dict[Labels, tuple[int, int]]  # the cells that can give a reply, each with its loss and its lies


class InvalidCertificate(ValueError):
    """The file is damaged, or does not prove what it claims. The message says where."""


# ---------------------------------------------------------------------------------------------------- reading


class Limits(NamedTuple):
    max_bytes: int = MAX_BYTES
    poll: Callable[[], None] = lambda: None  # may raise, to stop the check

    @property
    def memory(self) -> int:
        return MEMORY * max(self.max_bytes, MAX_BYTES)

    def hold(self, size: int, what: str) -> None:
        if size > self.memory:
            raise InvalidCertificate(f"{what} would take too much memory; --max-bytes raises the limit")

    def each(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            self.poll()
            yield item


def parsed_size(text: bytes | bytearray) -> int:
    """Roughly the bytes that a piece of JSON takes as Python's values."""
    return sum(size * text.count(mark) for mark, size in zip(b',.["{', (8, 24, 88, 28, 184), strict=True))


def read(path: str | PathLike[str], limits: Limits) -> bytearray:
    """The text of a file, which may be gzipped."""
    text, size = bytearray(), 0
    with open(path, "rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        try:
            for chunk in limits.each(iter(partial(stream.read, 1 << 20), b"")):
                text += chunk
                limits.hold(size := size + parsed_size(chunk), "the file's values")
                if len(text) > (most := limits.max_bytes):
                    raise InvalidCertificate(f"the file holds more than {most:,} bytes; --max-bytes raises the limit")
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InvalidCertificate(f"the file is damaged: {error}") from None
    return text


def parse(text: bytes | bytearray, limits: Limits) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        limits.poll()
        if len(found := dict(pairs)) < len(pairs):
            raise ValueError("an object has the same key twice")
        return found

    def polled(kind: type, digits: str) -> Any:  # without this, nothing could stop the parser
        limits.poll()
        return kind(digits)

    try:
        return json.loads(
            text, object_pairs_hook=unique, parse_int=partial(polled, int), parse_float=partial(polled, float)
        )
    except RecursionError:
        raise InvalidCertificate("the file is nested too deeply") from None
    except ValueError as error:
        raise InvalidCertificate(f"the file is damaged, or is not JSON: {error}") from None


def record(item: Any, place: str, required: str, optional: str = "") -> dict[str, Any]:
    """An object with these keys and no others, so that a misspelt one cannot change the claim unseen."""
    if type(item) is not dict:
        raise InvalidCertificate(f"{place} must be an object")
    for key in required.split():
        if key not in item:
            raise InvalidCertificate(f'{place} has no "{key}"')
    if unknown := item.keys() - f"{required} {optional}".split():
        raise InvalidCertificate(f"{place}: the key {min(unknown)!r:.40} does not belong here")
    return item


def array(item: Any, place: str, least: int = 1, most: float = math.inf) -> list[Any]:
    if type(item) is not list or not least <= len(item) <= most:
        raise InvalidCertificate(f"{place} must be an array of length {least}{'' if least == most else ' or more'}")
    return item


def number(item: Any, place: str, least: int = 0, below: float = math.inf) -> int:
    if type(item) is not int or not least <= item < below:
        span = f"at least {least}" + (f" and below {below}" if below < math.inf else "")
        raise InvalidCertificate(f"{place} must be a whole number, {span}, not {item!r:.40}")
    return item


def value_of(item: Any) -> Hashable:
    """Return the value that a label or a name stands for, so that two spellings of one value are equal."""
    if type(item) not in (dict, list):
        return item  # type: ignore[no-any-return]
    for key, kind in (("tuple", tuple), ("set", frozenset)):
        if type(item) is dict and type(parts := item.get(key)) is list:
            is_flat = {dict, list}.isdisjoint(map(type, parts))
            return kind(parts if is_flat else map(value_of, parts))
    if type(item) is dict and type(text := item.get("fraction")) is str and re.fullmatch(r"-?\d*/?\d*", text):
        with suppress(ValueError, ZeroDivisionError):
            return Fraction(text)
    return json.dumps(item, sort_keys=True).encode()  # as bytes, it equals no value of another form


def distinct(items: list[Any], place: str, limits: Limits) -> dict[object, int]:
    """Return the position of each value in a list, which may hold none twice."""
    positions: dict[object, int] = {value_of(item): i for i, item in enumerate(limits.each(items))}
    if len(positions) < len(items):
        raise InvalidCertificate(f"{place} holds a value twice")
    return positions


class Table:
    """The class: rows[h][x] is the set of labels that hypothesis h allows at instance x; empty if it is undefined."""

    def __init__(self, data: Any, version: int, limits: Limits) -> None:
        record(data, "class", "rows", "labels instances names family format version")
        self.version, self.limits, (self.size, self.width) = version, limits, self.shape(data["rows"])
        self.positions: dict[str, dict[object, int]] = defaultdict(dict)
        for key, length in (("labels", None), ("instances", self.width), ("names", self.size)):
            if key in data:
                values = array(data[key], f"class.{key}", length or 1, length or math.inf)
                self.positions[key] = distinct(values, f"class.{key}", limits)
        self.cells = self.read_rows(data["rows"])
        sets = array(data["family"], "class.family") if "family" in data else []
        self.family = [self.labels(labels, f"class.family[{i}]") for i, labels in enumerate(limits.each(sets))]
        self.all_labels = Labels(self.positions["labels"].values()).union(*self.cells, *self.family)

    def shape(self, rows: Any) -> tuple[int, int]:
        return len(array(rows, "class.rows")), len(array(rows[0], "class.rows[0]"))

    def read_rows(self, rows: Any) -> set[Labels]:
        """Returns the distinct cells."""
        self.rows: list[tuple[Labels, ...]] = []
        cells: dict[Labels, Labels] = {}
        spelt: dict[str, Labels] = {}  # by repr, which tells 1 from true and 1.0

        def read_cell(item: Any) -> Labels:
            cell = self.cell(item, "a cell")
            return spelt.setdefault(repr(item), cells.setdefault(cell, cell))

        for h, row in enumerate(self.limits.each(rows)):
            try:
                row = array(row, "it", self.width, self.width)
                self.rows.append(tuple([spelt.get(repr(item)) or read_cell(item) for item in row]))
            except InvalidCertificate as error:
                raise InvalidCertificate(f"class.rows[{h}] is not a row of labels: {error}") from None
        return set(cells)

    def cell(self, item: Any, place: str) -> Labels:
        if item is None and self.version > 1:
            return Labels()
        return self.labels(item if type(item) is list else [item], place)

    def column(self, x: int) -> list[Labels]:
        return [row[x] for row in self.rows]

    def cells_at(self, x: int) -> frozenset[Labels]:
        return frozenset(self.column(x))

    def row_keys(self) -> Sequence[Hashable]:
        """Equal for equal rows."""
        return self.rows

    def label(self, item: Any, place: str) -> Label:
        if self.positions["labels"]:
            return self.find(item, "labels", place)
        if type(item) is not int and type(item) is not str:
            raise InvalidCertificate(f"{place} must be an integer or a string, not {item!r:.40}")
        return item

    def labels(self, items: Any, place: str, least: int = 1) -> Labels:
        return frozenset([self.label(item, place) for item in array(items, place, least)])

    def find(self, item: Any, key: str, place: str) -> int:
        """The position of a hypothesis, an instance or a label, given by that position or by a string."""
        if type(item) is not str:
            count = {"names": self.size, "instances": self.width}.get(key) or len(self.positions[key])
            return number(item, f"{place} (a position among the {key})", 0, count)
        if item not in self.positions[key]:
            raise InvalidCertificate(f"{place}: {item!r:.40} is not in class.{key}")
        return self.positions[key][item]


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def label_text(value: object) -> str:
    """Spell a label on one line, the same way in every process."""
    if isinstance(value, frozenset):
        return "{" + ",".join(sorted(map(label_text, value))) + "}"
    if isinstance(value, tuple):
        return "(" + ",".join(map(label_text, value)) + ")"
    if isinstance(value, str):
        return value if value.isidentifier() and value.isprintable() else ascii(value)
    return str(value)


def in_short(parts: Sequence[str], glue: str, noun: str) -> str:
    """Join the parts or, if they are too long for a line, give their number and a digest of them."""
    text = glue.join(parts)
    return text if len(text) <= LONGEST_PARAMETER else f"of {len(parts)} {noun} #{digest(text)[:12]}"


def family_text(family: Iterable[Iterable[Hashable]]) -> str:
    """Spell a family, whatever the order of its sets."""
    spell = cache(label_text)
    return in_short(sorted("{" + ",".join(sorted(map(spell, labels))) + "}" for labels in family), " ", "sets")


def game_name(model: str, **parameters: object) -> str:
    """Name a game by its model and by the parameters that are not None, as in Ldim(lies 1; horizon 4)."""
    given = [f"{key} {value}" for key, value in parameters.items() if value is not None]
    return f"{model}({'; '.join(given)})" if given else model


def family_of(data: dict[str, Any]) -> Family | None:
    """Return the family of a file whose class has been read, in the labels' values, if the model has one."""
    if data["model"] not in WITH_FAMILY:
        return None
    labels = list(map(value_of, data["class"].get("labels", ())))
    sets = data["class"]["family"]
    return frozenset(frozenset(labels[y] if labels and type(y) is int else y for y in as_list(s)) for s in sets)


def as_list(cell: Any) -> list[Any]:
    return cell if type(cell) is list else [] if cell is None else [cell]


@dataclass(frozen=True)
class Verdict:
    """What a certificate proves about the class that it carries. `upper` is None if it proves no upper bound.

    With `offsets` or a `horizon` the bounds are those of that game, not of the plain dimension. `family` is a set of
    sets of labels, for the models that have one. A `subtable` is a part of a larger class. An `own_model` is one whose
    rules the file states. `compared` says whether the class was compared with a given one; it is None for a claim that
    has not been checked.
    """

    model: str
    lower: int
    upper: int | None
    hypotheses: int
    instances: int
    gamma: Fraction | None = None
    offsets: tuple[int, ...] | None = None
    horizon: int | None = None
    subtable: bool = False
    list_size: int | None = None
    lies: int = 0
    own_model: bool = False
    family: Family | None = None
    quantity: str = DIMENSION
    compared: bool | None = field(default=None, compare=False, kw_only=True)

    @property
    def game(self) -> str:
        """The model, with every parameter that changes its value."""
        return game_name(
            self.model,
            gamma=self.gamma,
            list_size=self.list_size,
            lies=self.lies or None,
            horizon=self.horizon,
            offsets=self.offsets and in_short(list(map(str, self.offsets)), ",", "hypotheses"),
            family=self.family and family_text(self.family),
        )

    def _bounds(self) -> str:
        if self.upper is None:
            return f"{self.game} >= {self.lower} (no upper bound is proved)"
        is_exact = self.lower == self.upper
        return f"{self.game} = {self.lower}" if is_exact else f"{self.lower} <= {self.game} <= {self.upper}"

    def __str__(self) -> str:
        kind = "model in the file, on the " * self.own_model + ("sub-table" if self.subtable else "class")
        sizes = f"hypotheses: {self.hypotheses}, instances: {self.instances}"
        given = f"; it is {'part of ' * self.subtable}the class given" if self.compared else NOT_COMPARED
        return f"{self._bounds()} for the {kind} in the file ({sizes}){given * (self.compared is not None)}"


class Rules:
    """One round of the claim's model. The prediction None stands for a label that is in use nowhere.

    An own model's predictions and feedback are positions, and own[cell][p][feedback] is the loss and the lies.
    """

    def __init__(self, table: Table, claim: Verdict, stated: Any = None) -> None:
        self.table, self.claim, self.model, self.family = table, claim, claim.model, set(table.family)
        self.limits, self.memory, menu = table.limits, 0, cache(partial(Menu, self))
        self.menu = cache(lambda x: menu(table.cells_at(x)))
        self.own: dict[Labels, list[dict[Label, tuple[int, int]]]] = {}
        if claim.own_model:
            record(stated, "rules", "predictions feedbacks rounds")
            predictions = array(stated["predictions"], "rules.predictions")
            feedbacks = array(stated["feedbacks"], "rules.feedbacks", 0)
            distinct(predictions, "rules.predictions", self.limits)
            distinct(feedbacks, "rules.feedbacks", self.limits)
            self.counts = len(predictions), len(feedbacks)
            for i, item in enumerate(self.limits.each(array(stated["rounds"], "rules.rounds"))):
                self._read_round(record(item, f"rules.rounds[{i}]", "cell outcomes"), f"rules.rounds[{i}]")
            if not table.cells <= self.own.keys():
                raise InvalidCertificate("rules.rounds lacks a cell of the class")

    def _read_round(self, item: dict[str, Any], place: str) -> None:
        cell = Labels() if item["cell"] is None else self.table.labels(item["cell"], f"{place}.cell")
        if cell in self.own:
            raise InvalidCertificate(f"{place}: the cell is listed twice")
        self.own[cell] = []
        for outcomes in array(item["outcomes"], f"{place}.outcomes", self.counts[0], self.counts[0]):
            self.own[cell].append(found := {})
            for outcome in array(outcomes, f"{place}: the outcomes of a prediction", 0):
                feedback, loss, lies = array(outcome, f"{place}: an outcome", 3, 3)
                if number(feedback, f"{place}: a feedback", 0, self.counts[1]) in found:
                    raise InvalidCertificate(f"{place}: a prediction has the same feedback twice")
                loss = number(loss, f"{place}: a loss", 0, 2)
                found[feedback] = loss, number(lies, f"{place}: lies", 0, self.claim.lies + 1)
        if len(set(map(bool, self.own[cell]))) > 1:  # the truth is fixed before the prediction
            raise InvalidCertificate(f"{place}: the cell has outcomes for some predictions, and none for others")

    def word(self, item: Any, place: str, is_feedback: bool = False) -> Label:
        """A prediction, or what is shown: a label, or a position in an own model's lists."""
        return number(item, place, 0, self.counts[is_feedback]) if self.own else self.table.label(item, place)

    def fates(self, cells: Collection[Labels], p: Label | None, shown: Labels) -> Outcomes:
        """Those of the cells that can give this reply to p. Where a built-in model shows mistakes, it must be one."""
        lying = self.claim.lies and len(self.table.all_labels) > 1
        if self.own:
            outcomes = ((cell, self.own[cell][int(p or 0)]) for cell in cells)
            return {cell: found[feedback] for cell, found in outcomes for feedback in shown if feedback in found}
        if self.model == "BLdim":
            return {cell: (1, p in cell) for cell in cells if cell and (lying or p not in cell)}
        if self.model in ("LDknown", "LDunknown"):
            able = (cell for cell in cells if shown <= cell)
            return {cell: (p not in cell, 0) for cell in able if p not in cell or self.model == "LDunknown"}
        if p in shown:
            return {}
        if self.model in WITH_FAMILY:
            return {cell: (1, 0) for y in shown if (cell := Labels([y])) in cells} if shown in self.family else {}
        if lying and shown <= self.table.all_labels:
            return {cell: (1, cell != shown) for cell in cells if cell}
        return {shown: (1, 0)} if shown in cells else {}


class Reply(NamedTuple):
    name: Sequence[Label]  # as in an entry of upper.states
    shown: Labels
    fates: Outcomes
    wrong: int = 0  # the predictions that it answers, as a mask over Menu.predictions


class Menu:
    """A round at any instance that has exactly these cells."""

    def __init__(self, rules: Rules, cells: frozenset[Labels]) -> None:
        self.rules, self.cells = rules, cells

    @cached_property
    def holding(self) -> dict[Label, set[Labels]]:
        """Each label in use, with the cells for which it can be right without a lie."""
        rules, cells = self.rules, self.cells
        if rules.own:  # every prediction, with the cells for which it is never wrong without a lie
            predictions = rules.limits.each(range(rules.counts[0]))
            return {p: {c for c in cells if (1, 0) not in rules.own[c][p].values()} for p in predictions}
        found = {y: set[Labels]() for y in (rules.table.all_labels if rules.claim.lies else ())}
        for truth in rules.limits.each(rules.family if rules.model in WITH_FAMILY else cells):
            held = cells & {Labels([y]) for y in truth} if rules.model in WITH_FAMILY else {truth}
            for y in truth if held else ():
                found.setdefault(y, set()).update(held)
        return found

    @cached_property
    def predictions(self) -> dict[Any, set[Labels]]:
        """Those that are worth making, in an order that depends only on the file."""
        rules, allows, kept = self.rules, self.holding, dict[Label, set[Labels]]()
        if rules.own:  # U7: one of any predictions with the same outcomes
            alike = {tuple(frozenset(rules.own[cell][int(p)].items()) for cell in self.cells): p for p in allows}
            allows = {p: allows[p] for p in alike.values()}
        for y in rules.limits.each(sorted(allows, key=lambda y: (-len(allows[y]), repr(y)))):
            if rules.model not in ("LDknown", "LDunknown") or not any(allows[y] <= a for a in kept.values()):  # U7
                kept[y] = allows[y]
        if not (size := min(rules.claim.list_size or 0, len(kept))):
            return kept
        if math.comb(len(kept), min(size, len(kept) - size, 20)) > MAX_LISTS:
            raise InvalidCertificate(f"upper: an instance has more than {MAX_LISTS:,} lists")
        lists = rules.limits.each(combinations(kept, size))
        return {labels: set[Labels]().union(*map(kept.__getitem__, labels)) for labels in lists}

    @property
    def everything(self) -> int:
        return (1 << len(self.predictions)) - 1

    def reply(self, name: list[Any], place: str, position: dict[Any, int] | None = None) -> Reply:
        """The reply that an entry of the list names. Given each prediction's `position`, it says which it answers."""
        rules, table, model, p = self.rules, self.rules.table, self.rules.model, None
        cells: Collection[Labels] = self.cells
        if rules.own or model in ("LDknown", "LDunknown"):
            p, shown = rules.word(array(name, place, 2, 2)[0], place), Labels([y := rules.word(name[1], place, True)])
            cells = cells if rules.own else self.holding.get(y, ())
        elif model == "BLdim":
            p, shown = table.label(array(name, place, 1, 1)[0], place), Labels()
        elif model in WITH_FAMILY:
            shown = table.family[number(array(name, place, 1, 1)[0], place, 0, len(table.family))]
        else:
            shown = table.labels(name, place)
        wrong = 0 if not position or p is None else 1 << position[p]
        if position and p is None:
            right = [y for y in position if not shown.isdisjoint(y)] if rules.claim.list_size else shown
            wrong = self.everything - sum(1 << position[y] for y in right if y in position)
        return Reply(name, shown, rules.fates(cells, p, shown), wrong)

    @cached_property
    def replies(self) -> list[Reply]:
        """Every reply that is a mistake for somebody (U1)."""
        rules, position = self.rules, {p: i for i, p in enumerate(self.predictions)}
        names: Iterable[Iterable[Label]] = sorted((sorted(cell, key=repr) for cell in self.cells if cell), key=repr)
        if rules.own:
            names = ((p, f) for p in position for f in sorted({f for cell in self.cells for f in rules.own[cell][p]}))
        elif rules.model in ("LDknown", "LDunknown"):
            names = product(position, repeat=2)
        elif rules.model in WITH_FAMILY:
            names = ([i] for i in range(len(rules.table.family)))
        elif rules.model == "BLdim" or rules.claim.lies:
            names = ([y] for y in sorted(self.holding, key=repr))
        found = []
        for name in rules.limits.each(names):
            reply = self.reply(list(name), "a reply", position)
            if any(loss for loss, _ in reply.fates.values()):
                found.append(reply)
                rules.memory += 600 + 100 * len(reply.fates) + len(position) // 4
                rules.limits.hold(rules.memory, "the replies")
        return found


# ---------------------------------------------------------------------------------- the lower bound: a tree


class Edge(NamedTuple):
    predictions: Labels | None  # None: every label that no other edge lists
    shown: Labels  # of one label, unless the model shows a set; empty for BLdim
    child: int
    weight: int


class Renaming(NamedTuple):
    """What is not named stays as it is."""

    hypotheses: dict[int, int]
    instances: dict[int, int]
    labels: dict[int, dict[Label, Label]]  # at each instance, as it was called before


class Node(NamedTuple):
    place: str
    subject: int  # the instance, a leaf's witness, or the node that is renamed
    edges: list[Edge]
    renaming: Renaming | None = None


def read_edge(item: Any, place: str, rules: Rules) -> Edge:
    """All but its child."""
    table, model = rules.table, rules.model
    keys = {"MSdim": ("show child weight", ""), "BLdim": ("child", "predict"), "ListLdim": ("show child", "")}
    record(item, place, *keys.get(model, ("show child", "predict")))
    if model in WITH_FAMILY and type(item["show"]) is int:
        shown = table.family[number(item["show"], f"{place}.show (a set of the family)", 0, len(table.family))]
    elif model in SHOWS_A_SET:
        shown = table.labels(item["show"], f"{place}.show")
    else:
        shown = Labels([rules.word(item["show"], f"{place}.show", True)] if "show" in item else [])
    listed = Labels(rules.word(p, f"{place}.predict") for p in array(item.get("predict", []), f"{place}.predict", 0))
    return Edge(listed if "predict" in item else None, shown, 0, number(item.get("weight", 1), f"{place}.weight", 1))


def read_renaming(item: Any, place: str, rules: Rules) -> Renaming:
    """T5: at each instance the labels are permuted, in a way that the model cannot notice."""
    table, renaming = rules.table, Renaming({}, {}, {})
    record(item, place, "renamed", "hypotheses instances labels")
    for key, kind, found in (
        ("hypotheses", "names", renaming.hypotheses),
        ("instances", "instances", renaming.instances),
    ):
        for pair in array(item.get(key, []), f"{place}.{key}", 0):
            old, new = (table.find(one, kind, f"{place}.{key}") for one in array(pair, f"{place}.{key}: a pair", 2, 2))
            if found.setdefault(old, new) != new:
                raise InvalidCertificate(f"{place}.{key}: {pair[0]!r:.40} is renamed twice")
    for triple in array(item.get("labels", []), f"{place}.labels", 0):
        x, y, z = array(triple, f"{place}.labels: an entry", 3, 3)
        moved = renaming.labels.setdefault(table.find(x, "instances", f"{place}.labels"), {})
        if moved.setdefault(table.label(y, place), table.label(z, place)) != table.label(z, place):
            raise InvalidCertificate(f"{place}.labels: {y!r:.40} is renamed twice")
    for moved in rules.limits.each(renaming.labels.values()):
        if (some := Labels(moved)) != Labels(moved.values()) or not some <= table.all_labels:
            raise InvalidCertificate(f"{place}.labels is not a permutation of labels of the class")
        parted = (s for s in rules.family if rules.model in WITH_FAMILY and s & some and not some <= s)
        if rules.own or any(renamed(s, moved) not in rules.family for s in parted):
            raise InvalidCertificate(f"{place}.labels: the model can tell these labels apart")
    return renaming


def renamed(labels: Labels, moved: dict[Label, Label]) -> Labels:
    return Labels(map(moved.get, labels, labels))


def read_tree(lower: dict[str, Any], rules: Rules) -> list[Node]:
    """Every node after its children, and the root last. A number names an earlier node, so there is no cycle."""
    table, nodes, named = rules.table, list[Node](), list[int]()
    shared = cache(lambda labels: labels)  # one copy of each set

    def node(item: Any, place: str) -> int:
        if type(item) is int:
            return named[number(item, f"{place} (an earlier entry of lower.nodes)", 0, len(named))]
        rules.limits.poll()
        if type(item) is dict and "witness" in item:
            nodes.append(Node(place, table.find(record(item, place, "witness")["witness"], "names", place), []))
        elif type(item) is dict and "renamed" in item and table.version > 1:
            nodes.append(Node(place, node(item["renamed"], f"{place}.renamed"), [], read_renaming(item, place, rules)))
        else:
            x = table.find(record(item, place, "instance edges")["instance"], "instances", f"{place}.instance")
            edges = [edge(e, f"{place}.edges[{i}]") for i, e in enumerate(array(item["edges"], f"{place}.edges"))]
            nodes.append(Node(place, x, edges))
        return len(nodes) - 1

    def edge(item: Any, place: str) -> Edge:
        predictions, shown, _, weight = read_edge(item, place, rules)
        return Edge(shared(predictions), shared(shown), node(item["child"], f"{place}.child"), weight)

    for i, item in enumerate(array(lower.get("nodes", []), "lower.nodes", 0)):
        named.append(node(item, f"lower.nodes[{i}]"))
    root = node(lower["tree"], "lower.tree")
    return nodes[: root + 1]


def costly(share: Fraction, gamma: Fraction) -> bool:
    """Whether a mistake with this probability counts at the scale gamma."""
    return share >= gamma and share > 0


def misses(weights: dict[Label, int], shown: Labels, gamma: Fraction) -> bool:
    """Whether a distribution of predictions is outside the set often enough to count as a mistake."""
    return costly(1 - Fraction(sum(weights.get(y, 0) for y in shown), sum(weights.values())), gamma)


def check_tree(nodes: list[Node], rules: Rules) -> list[int]:
    """From the leaves up, find for each witness below a node the fewest mistakes and the most lies. Returns depths."""
    table, claim, limits = rules.table, rules.claim, rules.limits
    children = [[node.subject] if node.renaming else [edge.child for edge in node.edges] for node in limits.each(nodes)]
    uses = Counter(child for some in limits.each(children) for child in some)
    worst: dict[int, dict[int, tuple[int, int]]] = {}
    asked: dict[int, set[int]] = {}  # the instances below each node, which only a renaming needs
    depth, held, renames = list[int](), 0, any(node.renaming for node in nodes)

    @lru_cache(1 << 16)
    def fate(cell: Labels, predictions: Labels | None, listed: Labels, shown: Labels) -> tuple[int, int] | str:
        """The least loss and the most lies of a witness with this cell, over an edge's predictions; or its fault."""
        near = Labels(range(rules.counts[0])) if rules.own else cell | shown  # every other label fares as None does
        near = Labels() if claim.gamma is not None or claim.list_size else near  # T1 has seen to the predictions
        answered: list[Label | None] = [*(near - listed if predictions is None else near & predictions)]
        found = [rules.fates([cell], p, shown).get(cell) for p in (answered if rules.own else [None, *answered])]
        if None in found or not found:  # T2, T3
            if found and found[0] and not rules.own:
                return "a prediction is right for the witness in row {}"
            return "the witness in row {} cannot give this reply"
        return min(pair[0] for pair in found if pair), max(pair[1] for pair in found if pair)

    def paths(place: str, x: int, edges: list[Edge]) -> Iterator[tuple[int, tuple[int, int]]]:
        if rules.model in ("LDset", "SLdim") and all(edge.predictions is None for edge in edges):
            common = edges[0].shown  # each edge answers the labels that its set is the first to lack
            for i, (_, shown, child, _) in enumerate(edges[1:], 1):
                edges[i], common = Edge(common - shown, shown, child, 1), common & shown
        listed = Labels().union(*(edge.predictions or () for edge in edges))
        check_answers(place, rules, x, edges, listed)
        for i, (predictions, shown, child, _) in enumerate(edges):
            for h, (mistakes, lies) in worst[child].items():
                if isinstance(cost := fate(table.rows[h][x], predictions, listed, shown), str):
                    raise InvalidCertificate(f"{place}.edges[{i}]: {cost.format(h)}")
                yield h, (mistakes + cost[0], lies + cost[1])

    def images(place: str, child: int, renaming: Renaming) -> Iterator[tuple[int, tuple[int, int]]]:
        for h, path in worst[child].items():
            for x in asked[child]:  # T5
                cell = table.rows[renaming.hypotheses.get(h, h)][renaming.instances.get(x, x)]
                if cell != renamed(table.rows[h][x], renaming.labels.get(x, {})):
                    raise InvalidCertificate(f"{place}: the renaming changes the cell of row {h} at instance {x}")
            yield renaming.hypotheses.get(h, h), path

    for n, (place, subject, edges, renaming) in enumerate(limits.each(nodes)):
        depth.append(max((depth[child] + bool(edges) for child in children[n]), default=0))
        here = worst[n] = {} if children[n] else {subject: (0, 0)}
        found = images(place, subject, renaming) if renaming else paths(place, subject, edges[:]) if edges else ()
        for h, path in limits.each(found):
            here[h] = (min(other[0], path[0]), max(other[1], path[1])) if (other := here.get(h)) else path
        below = set[int]([subject] if edges and renames else []).union(*(asked[child] for child in children[n]))
        asked[n] = {renaming.instances.get(x, x) for x in below} if renaming else below
        limits.hold(WITNESS_BYTES * (held := held + len(here) + len(asked[n])), "the tree's witnesses")
        for child in children[n]:
            uses[child] -= 1
            if not uses[child]:
                held -= len(worst.pop(child)) + len(asked.pop(child))
    check_paths(depth[-1], worst[len(nodes) - 1].items(), rules)
    return depth


def check_answers(place: str, rules: Rules, x: int, edges: list[Edge], listed: Labels) -> None:
    """T1: a node answers every prediction."""
    gamma, list_size = rules.claim.gamma, rules.claim.list_size
    if gamma is not None:
        total, right = sum(edge.weight for edge in edges), Counter[Label]()
        for edge in edges:
            right.update(dict.fromkeys(edge.shown, edge.weight))
        p, share = right.most_common(1)[0]
        if not costly(1 - Fraction(share, total), gamma):
            raise InvalidCertificate(f"{place}: the prediction {p!r} is too seldom wrong for gamma {gamma}")
    if list_size and len({edge.shown for edge in edges}) <= list_size:
        raise InvalidCertificate(f"{place}: one list of {list_size} holds every label that is shown")
    if all(edge.predictions is not None for edge in edges) and (missing := rules.menu(x).holding.keys() - listed):
        raise InvalidCertificate(f"{place}: no edge answers the prediction {min(missing, key=str)!r}")


def check_paths(depth: int, worst: Iterable[tuple[int, tuple[int, int]]], rules: Rules) -> None:
    """T4, from the root's depth and each witness's fewest mistakes and most lies."""
    claim = rules.claim
    if claim.horizon is not None and depth > claim.horizon:
        raise InvalidCertificate(f"lower.tree has {depth} rounds, but the horizon is {claim.horizon}")
    for h, (mistakes, lies) in rules.limits.each(worst):
        if (total := mistakes + (claim.offsets[h] if claim.offsets else 0)) < claim.lower:
            raise InvalidCertificate(f"lower.tree: a path costs the witness in row {h} only {total} of {claim.lower}")
        if lies > claim.lies:
            raise InvalidCertificate(f"lower.tree: a path takes {lies} lies of row {h}, not {claim.lies}")


def check_set(items: Any, rules: Rules) -> None:
    """For VC: with two labels in all, so many instances must show every pattern, each in a row defined there."""
    table, size = rules.table, rules.claim.lower
    if len(table.cells - {Labels()}) > 2:
        raise InvalidCertificate("class.rows: VC needs at most two labels")
    if size >= table.size.bit_length():
        raise InvalidCertificate(f"lower.bound: {table.size} hypotheses cannot shatter {size} instances")
    chosen = [table.find(x, "instances", "lower.shattered") for x in array(items, "lower.shattered", size, size)]
    patterns = set(filter(all, table.limits.each(zip(*map(table.column, chosen), strict=True))))
    if size and len(patterns) < 1 << size:
        raise InvalidCertificate(f"lower.shattered: the class has only {len(patterns)} patterns of {1 << size} there")
    if rules.claim.upper is not None and rules.claim.upper + 1 < table.size.bit_length():
        check_no_larger_set(rules.claim.upper, table)


def check_no_larger_set(bound: int, table: Table) -> None:
    """A set grows by one instance at a time, while each pattern keeps the 2^k rows that k more instances need."""
    rows, steps = bitset({key: h for h, key in enumerate(table.row_keys())}.values()), 0

    def grows(patterns: list[int], cuts: list[tuple[int, ...]], more: int) -> bool:
        nonlocal steps
        for pattern in table.limits.each(sorted(patterns, key=int.bit_count) if more else ()):
            if (steps := steps + (4 + len(cuts)) * (1 + table.size // 1024)) > SET_STEPS:
                raise InvalidCertificate(f"upper.bound: {TOO_MANY_SETS}")
            least = 1 << more - 1
            cuts = [c for c in cuts if (c[0] & pattern).bit_count() >= least and (c[1] & pattern).bit_count() >= least]
            if len(cuts) < more:
                return False
        halves = ([pattern & side for pattern in patterns for side in cut] for cut in cuts)
        return not more or any(grows(split, cuts[i + 1 :], more - 1) for i, split in enumerate(halves))

    def cut_at(x: int) -> tuple[int, ...]:
        """The rows with one label, and those with the other. An undefined row is on neither side."""
        column = table.column(x)
        return tuple(sorted(rows & bitset(h for h, cell in enumerate(column) if cell == y) for y in labels))

    labels = table.cells - {Labels()}
    if len(labels) == 2 and grows([rows], sorted(set(map(cut_at, table.limits.each(range(table.width))))), bound + 1):
        raise InvalidCertificate(f"upper.bound: the class shatters {bound + 1} instances")


# ---------------------------------------------------------------------- the upper bound: the learner's strategy

# (need, levels, rounds) says: within `rounds`, the adversary cannot give any hypothesis the mistakes that it needs.
# Bit h of levels[j] is set if h is alive and needs at most need - j. Only hidden mistakes make several levels.
# With lies, bit i * size + h is set if h also has i lies or more left.
State = tuple[int, tuple[int, ...], float]
Matches = dict[int, set[int]]  # for each instance of use in a state, those that do the same after a renaming


def bitset(members: Iterable[int]) -> int:
    packed = bytearray()
    for h in members:
        if h >> 3 >= len(packed):
            packed += bytes((h >> 3) + 1)
        packed[h >> 3] |= 1 << (h & 7)
    return int.from_bytes(packed, "little")


def members(bits: int) -> list[int]:
    return [found.start() for found in re.finditer("1", f"{bits:b}"[::-1])]


def weight(levels: Sequence[int]) -> int:
    """The sum over the live hypotheses of 2^j, where j is the last level that holds each."""
    return sum([level.bit_count() << max(j - 1, 0) for j, level in enumerate(levels)])


def is_won(state: State) -> bool:
    return len(state[1]) > state[0]


def within(state: State, other: State) -> bool:
    """U3: whether `other` is at least as good for the adversary."""
    (need, levels, rounds), (their_need, theirs, their_rounds) = state, other
    if levels[0] & theirs[0] != levels[0] or rounds > their_rounds:
        return False
    shift = their_need - need
    return len(levels) + shift <= len(theirs) and all(
        level & theirs[max(j + shift, 0)] == level for j, level in enumerate(levels)
    )


def has_small_covers(sets: Sequence[int], everything: int, most: int, limits: Limits) -> bool:
    """Whether a search confirms that no cover without a set to spare has more than `most` sets."""
    stack, steps = [(everything, list[int](), sets)], 0
    while stack:
        left, owns, usable = stack.pop()  # owns[i]: what only the i-th chosen set covers, which must not be nothing
        first = left & -left  # some set must cover this; branch on the last one that does
        others = [s for s in usable if not s & first]
        for s in limits.each(s for s in usable if s & first):
            if len(owns) + 1 + min((left & ~s).bit_count(), len(others)) > most:
                kept = [*(own & ~s for own in owns), left & s]
                if not left & ~s or (steps := steps + len(others) * len(kept)) > COVER_STEPS:
                    return False
                stack.append((left & ~s, kept, [t for t in others if t & left & ~s and all(o & ~t for o in kept)]))
            others.append(s)
    return True


def has_large_covers(sets: Sequence[int], everything: int, least: int, limits: Limits) -> bool:
    """Whether a search confirms that no fewer than `least` sets cover."""
    size = min(least - 1, len(sets))
    few = (reduce(or_, some, 0) for some in limits.each(combinations(sets, size)))
    return size * math.comb(len(sets), min(size, len(sets) - size, 40)) <= COVER_STEPS and everything not in few


class Step(NamedTuple):
    """A reply, as bitsets of hypotheses."""

    reply: Reply
    kept: int  # the survivors
    charged: int  # those for which the round is a mistake
    liars: dict[int, int]  # the survivors that need 1, 2, ... lies


class Game:
    """The rules on bitsets of hypotheses. A state that a counting rule refutes comes back as None."""

    def __init__(self, rules: Rules, growth: Fraction | None = None) -> None:
        self.rules, self.limits, self.lies = rules, rules.limits, rules.claim.lies
        self.column, self.steps = cache(self._column), cache(self._steps)
        self.with_offset = cache(lambda n: bitset(self.limits.each(self.by_offset.get(n, ()))) * self.tiers)
        table, offsets = rules.table, rules.claim.offsets
        self.hidden, self.halving, self.growth = self._facts()
        if growth:
            self._confirm(growth)
            self.growth = max(growth, self.growth or growth)
        self.least = [1]  # U4, U5: the fewest hypotheses on which 0, 1, 2, ... mistakes can be forced
        while self.growth and not self.lies and (last := self.least[-1]) <= table.size:
            self.limits.poll()
            self.least.append(max(last + 1, -(-last * self.growth.numerator // self.growth.denominator)))
        self.chances = [[CERTAIN] * (self.lies + 1)]  # U9: f(need, lies left), rounded up
        self.by_offset, keys, kept = defaultdict(list), table.row_keys(), dict[Hashable, int]()
        rows = sorted(range(table.size), key=offsets.__getitem__, reverse=True) if offsets else range(table.size)
        for h in self.limits.each(rows):
            if kept.setdefault(keys[h], h) == h:  # U2: of equal rows, the first with the highest offset
                self.by_offset[offsets[h] if offsets else 0].append(h)
        longest = len(kept) * (self.lies + 1) - 1 if self.growth else math.inf  # U5
        self.longest = min(longest, table.width) if self.halving else longest  # U6

    @cached_property
    def menus(self) -> list[Menu]:
        return list(dict.fromkeys(map(self.rules.menu, self.limits.each(range(self.rules.table.width)))))

    @cached_property
    def tiers(self) -> int:
        """A factor that copies a bitset once for each number of lies."""
        return bitset(i * self.rules.table.size for i in range(self.lies + 1))

    def _facts(self) -> tuple[bool, bool, Fraction | None]:
        """Whether mistakes are hidden, whether U4 and U6 hold, and the factor of U5 and U9, if there is one."""
        rules, claim = self.rules, self.rules.claim
        if rules.model in WITH_FAMILY:
            return False, False, Fraction(1)
        if rules.model == "BLdim":
            most = max(2, *(len(menu.holding) for menu in self.menus))
            return False, False, Fraction(most, most - 1)
        if not rules.own:
            return rules.model == "LDunknown", not self.lies, Fraction((claim.list_size or 1) + 1)
        hidden, resolving, shrinking, most = claim.offsets is not None, True, True, 2
        for menu in self.menus:
            hidden = hidden or not all(loss for reply in menu.replies for loss, _ in reply.fates.values())
            if reduce(or_, (reply.wrong for reply in menu.replies), 0) == menu.everything:  # or else it is of no use
                safe, most = menu.predictions.values(), max(most, len(menu.predictions))
                honest = {frozenset(c for c, (_, lies) in reply.fates.items() if not lies) for reply in menu.replies}
                resolving = resolving and all(any(cells <= s for s in safe) for cells in self.limits.each(honest))
                shrinking = shrinking and menu.cells <= set().union(*safe)
        if resolving and not (hidden and self.lies):
            return hidden, not self.lies, Fraction(2)
        return hidden, False, Fraction(most, most - 1) if shrinking and not hidden else None

    def _confirm(self, growth: Fraction) -> None:
        """U12: at each instance, any replies that answer every prediction include one that keeps 1/growth or less."""
        if self.hidden or not self.growth:
            raise InvalidCertificate("upper: covers cannot be counted in this game")
        small, large = (cache(partial(test, limits=self.limits)) for test in (has_small_covers, has_large_covers))
        for menu in self.menus:
            sets = tuple(reply.wrong for reply in menu.replies)
            honest = [cell for reply in menu.replies for cell, (_, lies) in reply.fates.items() if not lies]
            apart = len(honest) == len(set(honest)) and large(sets, menu.everything, math.ceil(growth))
            if not apart and not small(sets, menu.everything, growth // (growth - 1)):
                raise InvalidCertificate(f"upper: the covers at an instance do not confirm the factor {growth}")

    def _column(self, x: int) -> dict[Labels, int]:
        rows = defaultdict(list)
        for h, cell in enumerate(self.limits.each(self.rules.table.column(x))):
            rows[cell].append(h)
        return {cell: bitset(found) for cell, found in self.limits.each(rows.items())}

    def rows(self, x: int, cells: Iterable[Labels]) -> int:
        return sum(map(self.column(x).__getitem__, self.limits.each(cells))) * self.tiers

    def step(self, x: int, reply: Reply) -> Step:
        fates = reply.fates
        liars = {n: self.rows(x, [c for c in fates if fates[c][1] == n]) for n in {n for _, n in fates.values() if n}}
        return Step(reply, self.rows(x, fates), self.rows(x, [c for c in fates if fates[c][0]]), liars)

    def _steps(self, x: int) -> list[tuple[Step, int]]:
        """Each reply at x, with the predictions that it and the later ones answer."""
        replies = self.rules.menu(x).replies
        later = list(accumulate((reply.wrong for reply in replies[::-1]), or_))[::-1]
        return [(self.step(x, reply), rest) for reply, rest in zip(replies, later, strict=True)]

    def start(self, target: int) -> State | None:
        """The state that says: the value is below `target`, which is above every offset."""
        horizon = self.rules.claim.horizon
        rounds = horizon if horizon is not None and horizon < self.longest else math.inf
        able = [offset for offset in self.by_offset if target - offset <= min(self.longest, rounds)]
        if not able:
            return None
        if max(able) - min(able) > MAX_SPREAD:
            raise InvalidCertificate(f"upper: the offsets are more than {MAX_SPREAD:,} apart")
        self.hold(max(able) - min(able) + 1, "the states")
        while self.lies and self.growth and len(self.chances) <= min(target - min(able), MAX_TOSSES):
            (more, less), last = self.growth.as_integer_ratio(), self.chances[-1]
            pairs = self.limits.each(zip(last, [0, *last], strict=False))
            self.chances.append([-(-(less * same + (more - less) * fewer) // more) for same, fewer in pairs])
        levels = list(accumulate(map(self.with_offset, range(max(able), min(able) - 1, -1))))[::-1]
        return self.state(target - min(able), levels, rounds if self.hidden else math.inf)

    def hold(self, bitsets: int, what: str) -> None:
        self.limits.hold(bitsets * (self.rules.table.size * (self.lies + 1) // 8 + 100), what)

    def state(self, need: int, levels: list[int], rounds: float) -> State | None:
        while levels and not levels[-1]:
            levels.pop()
        while levels and (need > rounds or (len(levels) > 1 and levels[0] == levels[1])):  # U2
            need, levels = need - 1, levels[1:]
        if len(levels) == 1:
            return (need, (levels[0],), rounds) if self.enough(need, levels[0]) else None
        return (need, tuple(levels), rounds) if levels and (not self.halving or weight(levels) >> need) else None  # U4

    def enough(self, need: int, alive: int) -> bool:
        if not self.lies or not self.growth:
            return alive.bit_count() >= self.least[min(need, len(self.least) - 1)]
        size, chances = self.rules.table.size, self.chances[min(need, MAX_TOSSES)]  # U9
        counts = [(alive >> i * size & (1 << size) - 1).bit_count() for i in range(self.lies + 2)]
        return need < sum(counts) and sum((counts[i] - counts[i + 1]) * f for i, f in enumerate(chances)) >= CERTAIN

    def after(self, state: State, step: Step) -> State | None:
        """The state after a reply, or None if it is a mistake for nobody (U1)."""
        need, levels, rounds = state
        for lies, liars in step.liars.items():
            levels = tuple(level & ~liars | level >> lies * self.rules.table.size & liars for level in levels)
        if not (charged := levels[0] & step.charged):
            return None
        if not self.hidden:
            return (need - 1, (charged,), rounds) if self.enough(need - 1, charged) else None
        raised = [high & step.kept | low & charged for low, high in zip(levels, (*levels[1:], 0), strict=True)]
        return self.state(need, [levels[0] & step.kept, *raised], rounds - 1)

    def holds(self, state: State, x: int, refuted: Callable[[State], bool] = lambda child: False) -> bool:
        """U1: whether the learner has a prediction at x after which every mistake leads to a refuted state."""
        self.limits.poll()
        safe = self.rules.menu(x).everything or 1
        for step, rest in self.steps(x):
            if not safe or safe & ~rest:
                break
            if safe & step.reply.wrong and (child := self.after(state, step)) and not refuted(child):
                safe &= ~step.reply.wrong
        return bool(safe)

    def is_last(self, state: State) -> bool:
        """U10: whether counting refutes the state one round later."""
        return not is_won(state) and all(self.holds(state, x) for x in range(self.rules.table.width))

    def has_fixed_predictor(self, state: State) -> bool:
        """U6: whether the most popular prediction at each instance errs less often than any hypothesis needs."""
        need, levels, _ = state
        if not self.halving:
            return False
        erring = [levels[0]] + [0] * need  # erring[n]: those on which it errs n times or more
        for x in range(self.rules.table.width):
            menu = self.rules.menu(x)
            defined = menu.cells if self.rules.own else menu.cells - {Labels()}
            risks = (levels[0] & self.rows(x, defined - safe) for safe in menu.predictions.values())
            wrong = min(risks, key=int.bit_count, default=0)
            erring[1:] = [more | fewer & wrong for fewer, more in pairwise(erring)]
        return not any(level & erring[need - j] for j, level in enumerate(levels))

    def moves(self, rows: Sequence[int]) -> dict[int, Hashable]:
        """What the adversary can do to these hypotheses at each instance, with no names of predictions or replies."""
        found: dict[int, Hashable] = {}
        for x in range(self.rules.table.width):
            menu, cells = self.rules.menu(x), [self.rules.table.rows[h][x] for h in rows]
            replies = [(reply.wrong, tuple(map(reply.fates.get, cells))) for reply in self.limits.each(menu.replies)]
            replies = [(wrong, fates) for wrong, fates in replies if any(fate and fate[0] for fate in fates)]
            answers = {frozenset(f for wrong, f in replies if wrong >> p & 1) for p in range(len(menu.predictions))}
            if answers and all(answers):
                found[x] = frozenset(answers)
        return found

    def live(self, state: State, order: Sequence[int]) -> list[int]:
        return sorted(members(state[1][0] & (1 << self.rules.table.size) - 1), key=order.__getitem__)

    def images(self, state: State, other: State, order: Sequence[int], entry: Sequence[int]) -> list[int]:
        """Those that the end of an entry of upper.matched stands for; none if the states' sizes differ."""
        cells, rows = self.rules.table.rows, self.live(state, order)

        def ranked(some: list[int], model: int, *instances: int) -> list[int]:
            keys = {h: [cells[h][x] != cells[model][x] for x in instances] for h in self.limits.each(some)}
            return sorted(some, key=keys.__getitem__)

        mine, theirs = ranked(rows, *entry[::2]), ranked(self.live(other, order), *entry[1::2])
        return list(map(dict(zip(mine, theirs, strict=True)).__getitem__, rows)) if len(mine) == len(theirs) else []

    def renaming(self, state: State, other: State, order: Sequence[int], images: Sequence[int]) -> Matches | None:
        """U11: None unless the state is within the other once its hypotheses are `images`, or else the other's."""
        size, rows = self.rules.table.size, self.live(state, order)
        if len(images := images or self.live(other, order)) != len(rows):
            return None
        pairs = [(h + i * size, k + i * size) for i in range(self.lies + 1) for h, k in zip(rows, images, strict=True)]
        levels = tuple(bitset(h for h, k in pairs if k in held) for held in (set(members(bits)) for bits in other[1]))
        alike = defaultdict(set)
        for x, move in self.moves(images).items():
            alike[move].add(x)
        matches = {x: alike[move] for x, move in self.moves(rows).items()}
        return matches if within(state, (other[0], levels, other[2])) and all(matches.values()) else None


def read_game(upper: dict[str, Any], rules: Rules) -> tuple[Game, State | None]:
    """The game of the strategy, and its start."""
    table, claim, model = rules.table, rules.claim, upper.get("model", rules.model)
    if upper["bound"] < claim.lower or upper["bound"] < max(claim.offsets or [0]):
        raise InvalidCertificate("upper.bound is below lower.bound or an offset")
    if model != claim.model and not (
        claim.model in MULTI_LABEL and model in MULTI_LABEL[MULTI_LABEL.index(claim.model) :]  # U8
    ):
        raise InvalidCertificate(f"upper.model: a strategy for {model!r:.40} does not bound {claim.model}")
    sizes = {key: number(upper[key], f"upper.{key}", 2) for key in ("helly", "cover") if key in upper}
    growth = max((Fraction(k, k - 1 if key == "helly" else 1) for key, k in sizes.items()), default=None)
    game = Game(rules if model == claim.model else Rules(table, replace(claim, model=model)), growth)
    if root := game.start(upper["bound"] + 1):
        hold_replies(game)
    return game, root


def hold_replies(game: Game) -> None:
    menus = map(game.rules.menu, game.limits.each(range(game.rules.table.width)))
    game.hold(sum(2 * len(menu.replies) + len(menu.cells) for menu in menus), "the replies")


def read_step(step: list[Any], place: str, game: Game) -> tuple[int, Reply]:
    """An entry of upper.states, without its parent."""
    x = game.rules.table.find(array(step, f"{place}, after the parent,", 2)[0], "instances", f"{place}: the instance")
    return x, game.rules.menu(x).reply(step[1:], place)


def read_links(upper: dict[str, Any], key: str, count: int, table: Table) -> Iterator[list[int]]:
    """The entries of upper.cites, upper.renamed or upper.matched: states, then hypotheses, then instances."""
    for i, entry in enumerate(table.limits.each(array(upper.get(key, []), f"upper.{key}", 0))):
        size = len(array(entry, place := f"upper.{key}[{i}]", 4 if key == "matched" else 2))
        states, rows = {"cites": (size, size), "renamed": (2, size), "matched": (2, 4)}[key]
        if (size - rows) % 2:
            raise InvalidCertificate(f"{place}: the instances must come in pairs")
        found = [number(n, f"{place}: a state", 0, count) for n in entry[:states]]
        found += [table.find(h, "names", place) for h in entry[states:rows]]
        yield found + [table.find(x, "instances", place) for x in entry[rows:]]


def read_order(upper: dict[str, Any], table: Table) -> list[int]:
    """The rank of each hypothesis."""
    ranks = [-1] * table.size
    for rank, h in enumerate(array(upper.get("order", list(range(table.size))), "upper.order", table.size, table.size)):
        table.limits.poll()
        ranks[table.find(h, "names", "upper.order")] = rank
    if -1 in ranks:
        raise InvalidCertificate("upper.order holds a hypothesis twice")
    return ranks


def read_mixtures(items: Any, table: Table, count: int, gamma: Fraction) -> Iterator[tuple[int, int, set[Labels]]]:
    """Each state and instance at which the learner randomises, with the sets that then do not count as a mistake."""
    for i, item in enumerate(table.limits.each(array(items, "upper.mixtures", 0))):
        place = f"upper.mixtures[{i}]"
        pairs = (array(pair, place, 2, 2) for pair in array(record(item, place, "weights at")["weights"], place))
        weights = {table.label(label, place): number(share, f"{place}: a weight", 1) for label, share in pairs}
        harmless = {shown for shown in table.family if not misses(weights, shown, gamma)}
        for n, x in (array(pair, f"{place}.at", 2, 2) for pair in array(item["at"], f"{place}.at")):
            yield number(n, f"{place}.at", 0, count), table.find(x, "instances", place), harmless


def place_of(n: int) -> str:
    return f"upper.states[{n - 1}]" if n else "upper (the start)"


def hold_states(game: Game, root: State, count: int, deepest: int) -> None:
    """So many states, none more than `deepest` rounds from the start, must fit in memory."""
    game.hold(count * (min(root[0], len(root[1]) + deepest) if game.hidden else 1), "the states")


def check_strategy(upper: dict[str, Any], rules: Rules) -> None:
    """Every listed state must be refuted by looking ahead, to listed states and to the counting rules."""
    (game, root), table, gamma, each = read_game(upper, rules), rules.table, rules.claim.gamma, rules.limits.each
    if root is None:
        return
    entries, depths, below = array(upper.get("states", []), "upper.states", 0), [0], defaultdict(list)
    for n, entry in enumerate(each(entries), 1):
        parent = number(array(entry, place_of(n))[0], f"{place_of(n)}: the parent", 0, n)
        read_step(entry[1:], place_of(n), game)
        depths.append(depths[parent] + 1)
        below[parent].append(n)
    for n, *cited in read_links(upper, "cites", len(depths), table):
        below[n] += cited
    hold_states(game, root, len(depths) if table.version == 1 else max([0, *map(len, below.values())]), max(depths))
    renamings = [(key, entry) for key in ("renamed", "matched") for entry in read_links(upper, key, len(depths), table)]
    copies = {n for _, (n, original, *_) in renamings if n != original}
    order, symmetries = read_order(upper, table), defaultdict[int, list[Matches]](list)
    named_step = lru_cache(256)(lambda *step: game.step(*read_step(list(step), "", game)))
    known: dict[int, State] = {0: root}

    def state_of(n: int) -> State:
        path = []
        while n not in known:
            path.append(n)
            n = entries[n - 1][0]
        state = known[n]
        for n in each(reversed(path)):
            if not (found := game.after(state, named_step(*entries[n - 1][1:]))) or is_won(state := found):
                cause = "the adversary has won" if found else "counting refutes it already"
                raise InvalidCertificate(f"{place_of(n)}: {cause}")
        return state

    first: dict[State, int] = {}  # in version 1, a state that is listed anywhere is refuted, and a repeat is the first
    for n in range(len(depths) if table.version == 1 else 0):
        if (same := first.setdefault(known.setdefault(n, state_of(n)), n)) < n:
            below[same] += below.pop(n, [])
            copies.add(n)
    listed = () if gamma is None else read_mixtures(upper.get("mixtures", []), table, len(depths), gamma)
    mixtures = {(first[known[n]] if first else n, x): harmless for n, x, harmless in listed}

    def refuted(others: list[State], child: State) -> bool:
        return child in first or any(within(child, other) for other in others) or (not first and game.is_last(child))

    for key, (n, original, *rest) in renamings:
        if original in copies:
            raise InvalidCertificate(f"{place_of(n)} is a renaming of a state that is itself only a renaming")
        images = rest if key == "renamed" else game.images(state_of(n), state_of(original), order, rest)
        if (matches := game.renaming(state_of(n), state_of(original), order, images)) is None:
            raise InvalidCertificate(f"{place_of(n)} is not a renaming of state {original}")
        symmetries[n] += [matches] * (n == original)
    for n in (n for n in range(len(depths)) if n not in copies):
        state, test = state_of(n), partial(refuted, [state_of(other) for other in below.get(n, ())])
        left = {x for x in range(table.width) if not game.holds(state, x, test)}
        while alike := {x for matches in symmetries.get(n, ()) for x in each(left) if not matches[x] <= left}:  # U13
            left -= alike
        for x in sorted(left):
            harmless = mixtures.get((n, x), ())
            after = (game.after(state, step) for step, _ in game.steps(x) if step.reply.shown not in harmless)
            if not harmless or not all(map(test, filter(None, after))):
                if game.has_fixed_predictor(state):
                    break
                raise InvalidCertificate(f"{place_of(n)}: the learner has no safe prediction at instance {x}")


# ---------------------------------------------------------------------------------------------- the whole file


def read_claim(data: Any, limits: Limits, read_table: Callable[[Any, int, Limits], Table] = Table) -> Rules:
    if type(data) is dict and data.get("format") == WIRED_FORMAT:
        raise InvalidCertificate("a wired tree holds no class, so only dimsolve's verify(path, H) can check it")
    if type(data) is dict and data.get("format") == RANDOMIZED_FORMAT:
        raise InvalidCertificate("this is a certificate for a randomised learner; check it with randomized_checker.py")
    if type(data) is not dict or data.get("format") != FORMAT:
        raise InvalidCertificate(f'this is not a certificate: it does not say "format": "{FORMAT}"')
    if (version := number(data.get("version"), "version", 1)) > VERSION:
        raise InvalidCertificate(f"the file has a newer format than version {VERSION}; update dimsolve")
    model, own, known = data.get("model"), version > 1 and "rules" in data, MODELS if version > 1 else IN_VERSION_1
    if own and (type(model) is not str or not model.isidentifier() or model.lower() in map(str.lower, MODELS)):
        raise InvalidCertificate(f"model: {model!r:.40} cannot name a model whose rules the file states")
    if not own and model not in known:
        raise InvalidCertificate(f"model: {model!r:.40} is not one of {', '.join(known)}")
    required = {"MSdim": "gamma", "ListLdim": "list_size"}.get(str(model), "rules" * own)
    optional = " offsets" * (own or model == "LDunknown") + " lies" * (version > 1 and (own or model in WITH_LIES))
    optional += " upper" + " horizon subtable" * (model != VC)
    record(data, "the file", f"format version model class lower {required}", f"comment{optional}")
    table, gamma, offsets, upper = read_table(data["class"], version, limits), None, None, None
    lies = number(data.get("lies", 0), "lies", 0, MAX_LIES + 1)
    list_size = number(data["list_size"], "list_size", 1) if "list_size" in data else None
    if not own and (lies or model not in (*MULTI_LABEL, "BLdim")) and max(map(len, table.cells)) > 1:
        raise InvalidCertificate(f"class.rows: {model}{' with lies' * bool(lies)} needs one label in each cell")
    if model in WITH_FAMILY and not table.family:
        raise InvalidCertificate(f'class has no "family", which {model} needs')
    if model == "MSdim":
        text = data["gamma"]
        if (
            type(text) is not str
            or not re.fullmatch(r"[0-9]{1,2000}(/[1-9][0-9]{0,1999})?", text)
            or Fraction(text) > 1
        ):
            raise InvalidCertificate(f'gamma must be a string such as "1/3", between 0 and 1, not {text!r:.40}')
        gamma = Fraction(text)
    if "offsets" in data:
        offsets = tuple(number(n, "an offset") for n in array(data["offsets"], "offsets", table.size, table.size))
    horizon = number(data["horizon"], "horizon") if "horizon" in data else None
    keys = ("bound shattered",) if model == VC else ("bound tree", "nodes")
    lower = number(record(data["lower"], "lower", *keys)["bound"], "lower.bound")
    if type(subtable := data.get("subtable", False)) is not bool or (subtable and "upper" in data):
        raise InvalidCertificate("subtable must be true or false, and a sub-table proves no upper bound")
    if "upper" in data:
        optional = "states model" + " helly" * (model in WITH_FAMILY) + " mixtures" * (model == "MSdim")
        optional += " helly cover cites" * (version > 1) + " renamed matched order" * (version > 1 and model != "MSdim")
        upper = number(record(data["upper"], "upper", "bound", optional * (model != VC))["bound"], "upper.bound")
    game = gamma, offsets, horizon, subtable, list_size, lies, own, family_of(data)
    return Rules(table, Verdict(str(model), lower, upper, table.size, table.width, *game), data.get("rules"))


@contextmanager
def shallow() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise InvalidCertificate("the file is nested too deeply; list deep subtrees in lower.nodes") from None


@shallow()
def check(data: Any, limits: Limits) -> Verdict:
    """What the JSON value of a certificate proves. Raises `InvalidCertificate` unless it proves all that it claims."""
    rules = read_claim(data, limits)
    if rules.model == VC:
        check_set(data["lower"]["shattered"], rules)
    else:
        check_tree(read_tree(data["lower"], rules), rules)
        if rules.claim.upper is not None:
            check_strategy(data["upper"], rules)
    return rules.claim


# --------------------------------------------------------------------------------------- a table of certificates


class Proved(NamedTuple):
    """A valid file."""

    verdict: str
    line: list[str]  # what a table must say of it: COLUMNS, but for the last
    family: Family | None
    cells: Callable[[], Hashable]  # gives equal values for equal classes


def as_line(verdict: Verdict, spell: Callable[[Any], str] = str) -> list[str]:
    game = verdict.game + " by the file's rules" * verdict.own_model + PART * verdict.subtable
    upper = "" if verdict.upper is None else spell(verdict.upper)
    return [str(verdict.hypotheses), str(verdict.instances), game, spell(verdict.lower), upper]


def read_lines(folder: Path) -> tuple[list[str], list[list[str]]]:
    """The parameters, and the lines."""
    if not (path := folder / TABLE).is_file():
        raise InvalidCertificate(f"{folder} has no {TABLE}; name its certificates one by one")
    try:
        text = path.read_text("utf-8-sig")
        parting = re.search(rf"([,;\t]) *\"?{COLUMNS[-1]}\"? *$", text, re.MULTILINE)  # a spreadsheet has its own
        read = csv.reader(text.split("\n"), delimiter=parting[1] if parting else ",", strict=True)
        header, *lines = [list(map(str.strip, line)) for line in read if "".join(line).strip()] or [[]]
    except (UnicodeError, csv.Error) as error:
        raise InvalidCertificate(f"{path} is not CSV in UTF-8: {error}") from None
    if header[-len(COLUMNS) :] != COLUMNS or not lines or any(len(line) != len(header) for line in lines):
        raise InvalidCertificate(f"{path} needs a header that ends in {','.join(COLUMNS)}, and whole lines below it")
    if not all(cell.isprintable() for line in (header, *lines) for cell in line):
        raise InvalidCertificate(f"{path} holds a control character")
    names = Counter(name.removeprefix("'") for name in header[: -len(COLUMNS)])
    if repeated := [name for name, count in names.items() if count > 1]:
        raise InvalidCertificate(f"{path} has the column {repeated[0]!r:.40} twice")
    return header[: -len(COLUMNS)], lines


def certificates_in(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir() if re.fullmatch(r"(?i)[^.].*\.json(\.gz)?", path.name)}


def check_nothing_unlisted(folder: Path, listed: Iterable[str]) -> None:
    """A file that no line names would pass for a checked one. Only a folder of version 1 may have such files."""
    checker = folder / "checker.py"
    is_version_1 = checker.is_file() and b"FOLDER_VERSION" not in checker.read_bytes()
    if not is_version_1 and (unlisted := certificates_in(folder).difference(listed)):
        raise InvalidCertificate(f"{folder} holds {min(unlisted)!r:.80}, which {TABLE} does not list")


def check_line(stated: list[str], proved: Proved, name: str) -> None:
    """A line must say what its file proves. The tables of version 1 leave the family out of the game."""
    for column, ours, theirs in zip(COLUMNS, proved.line, stated, strict=False):
        spellings = [ours]
        if column == "game" and proved.family:
            family = f"family {family_text(proved.family)}"
            spellings.append(ours.replace(f"({family})", "").replace(f"; {family}", ""))
        if theirs.removeprefix("'") not in spellings:  # an apostrophe keeps a spreadsheet from making 1/3 a date
            raise InvalidCertificate(f"the table has {column} {theirs!r:.200}, but {name} has {ours!r:.200}")


def check_all(
    paths: Sequence[str],
    prove: Callable[[Path, dict[str, str] | None], Proved],
    tell: Callable[[str], None] = print,
    program: str = "",
) -> bool:
    """Whether every file is valid, and every folder's files prove its table. `prove` also gets a line's parameters."""
    faults: list[str] = []

    @contextmanager
    def noting(place: object) -> Iterator[None]:
        try:
            yield
        except InvalidCertificate as error:
            faults.append(f"{place}{error}")
            print(f"{program}invalid certificate: {faults[-1]}", file=sys.stderr)

    def check_folder(folder: Path) -> None:
        (parameters, lines), before = read_lines(folder), len(faults)
        classes, families = dict[tuple[str, ...], Hashable](), dict[tuple[str, ...], Family]()
        for *values, name in lines:
            point, stated = dict(zip(parameters, values, strict=False)), values[len(parameters) :]
            place = ", ".join(f"{key} = {value}" for key, value in point.items()) or name
            with noting(f"{folder / TABLE}: {place}, {stated[2]}: "):
                if Path(name).name != name or not (folder / name).is_file():
                    raise InvalidCertificate(f"the folder has no certificate {name!r:.80}")
                proved = prove(folder / name, point)
                check_line(stated, proved, name)
                is_whole, key = not stated[2].endswith(PART), tuple(values[: len(parameters)])
                if is_whole and classes.setdefault(key, cells := proved.cells()) != cells:
                    raise InvalidCertificate(f"{name} is about another class than an earlier line for this point")
                if proved.family and families.setdefault(key, proved.family) != proved.family:
                    raise InvalidCertificate(f"{name} is about another family than an earlier line for this point")
                tell(f"valid: {place}: {proved.verdict}")
        check_nothing_unlisted(folder, (line[-1] for line in lines))
        exact = sum(line[-3] == line[-2] for line in lines)
        if len(faults) == before:
            tell(f"valid: all {len(lines)} lines of {folder / TABLE} are proved, {exact} of them as exact values")

    for path in map(Path, paths):
        place = f"{path}: " * (len(paths) > 1)
        with noting(place):
            check_folder(path) if path.is_dir() else tell(f"valid: {place}{prove(path, None).verdict}")
    return not faults


def class_text(data: dict[str, Any]) -> tuple[list[list[str]], list[list[str]]]:
    """The class of a valid file: its table under a header of instances, and its labels and family."""
    rows, labels = data["rows"], data.get("labels")

    def spell(value: Any) -> str:
        is_tuple = type(value) is dict and type(value.get("tuple")) is list
        return f"({', '.join(map(spell, value['tuple']))})" if is_tuple else json.dumps(value)

    def cell(item: Any) -> str:
        return "|".join(sorted({spell(labels[y] if labels and type(y) is int else y) for y in as_list(item)})) or "*"

    names, instances = data.get("names", range(len(rows))), data.get("instances", range(len(rows[0])))
    table = [["", *map(spell, instances)], *([spell(h), *map(cell, row)] for h, row in zip(names, rows, strict=True))]
    return table, [
        [f"{key}:", *map(how, data[key])] for key, how in (("labels", spell), ("family", cell)) if key in data
    ]


def prove_alone(path: Path, limits: Limits, shows: bool) -> Proved:
    """A randomised game's file goes to the checker for those, which must lie beside this one."""
    data, text = None, read(path, limits)
    if RANDOMIZED_FORMAT.encode() in text and (beside := Path(__file__).with_name("randomized_checker.py")).is_file():
        other = runpy.run_path(str(beside))
        try:
            if type(found := other["parse"](text)) is dict and found.get("format") == RANDOMIZED_FORMAT:
                other["check"](data := found, limits.max_bytes)
        except other["InvalidCertificate"] as error:
            raise InvalidCertificate(str(error)) from None
    if data is None:
        claim = replace(check(data := parse(text, limits), limits), compared=False)
        verdict, line = str(claim), as_line(claim)
    else:
        rows, given = data["class"]["rows"], {key: data[key] for key in ("horizon", "list_size", "lies") if key in data}
        bounds = data["lower"]["bound"], data.get("upper", {}).get("bound")
        given |= {"own_model": "rules" in data, "family": family_of(data)}
        line = as_line(claim := Verdict(data["model"], *bounds, len(rows), len(rows[0]), **given))
        verdict, line[2] = other["verdict"](data), f"{data['quantity']} of {line[2]}"
    for row in chain(*class_text(data["class"])) if shows else ():
        print(*row, sep="\t")
    return Proved(verdict, line, claim.family, lambda: digest([row[1:] for row in class_text(data["class"])[0][1:]]))


def main() -> int:
    parser = argparse.ArgumentParser(description="Check dimsolve certificates, or a folder of them against its table.")
    parser.add_argument("paths", nargs="+", metavar="FILE_OR_FOLDER")
    parser.add_argument("--show-class", action="store_true", help="print the class of each valid file")
    parser.add_argument("--max-bytes", type=int, default=MAX_BYTES, help="the largest file to read, unpacked")
    limits = Limits((args := parser.parse_args()).max_bytes)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return 0 if check_all(args.paths, lambda path, _: prove_alone(path, limits, args.show_class)) else 1
    except (OSError, MemoryError) as error:
        print(f"cannot check the file: {str(error) or 'out of memory'}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
