"""Check dimsolve certificates, or a folder of them against its table:  python checker.py FILE_OR_FOLDER ...

This file stands alone, and needs only Python 3.10 or later. Exit status: 0 valid, 1 invalid, 2 unreadable.
specs/certificates.md gives the format, and proves the rules that are named here: T1 to T6 for the tree, and U1 to U16
for the learner's strategy. The parts of this file:

1. JSON, the class and the verdict.
2. The core, which checks a tree and a strategy on a round table. It knows no model and no version of the format.
3. The front, which makes the round table of each named model, and reads a file for the core.
4. Folders of certificates, and the command line.
"""

import argparse
import base64
import csv
import gzip
import hashlib
import json
import math
import re
import runpy
import sys
import zlib
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property, lru_cache, partial, reduce
from itertools import accumulate, chain, combinations, pairwise
from operator import ge, or_
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

FORMAT, VERSION = "dimsolve-certificate", 3
WIRED_FORMAT, RANDOMIZED_FORMAT = "dimsolve-wired-tree", "dimsolve-certificate-randomized"
PARAMETER_FORMAT = "dimsolve-certificate-parameter"
DIMENSION = "dimension"  # the quantity of a deterministic learner

MAX_BYTES = 256 << 20  # of a file, unpacked
MEMORY = 20  # each part of a check may hold this many times as much
CHUNK = 1 << 20  # bytes between two polls
WITNESS_BYTES = 128
FINEST_OVERLAP = 240
COVER_STEPS = 100_000_000
SET_STEPS = 50_000_000
MAX_LIES = 500
MAX_LISTS = 50_000
MAX_BUDGET = 1000
MAX_LOSS = 10**9  # of one round
MAX_ROUNDS, MAX_NEED = 1 << 31, 1 << 61  # in a state
MAX_TOSSES = 4096
CERTAIN = 1 << 32  # the weight 1, in U9
INFINITE = "inf"  # as a file writes it
LONGEST_PARAMETER = 80  # characters of a family or of offsets in the name of a game

T = TypeVar("T")
Label = int | str
Labels = frozenset[Label]
Cells = frozenset[int]  # positions in Table.cells
Family = frozenset[frozenset[Hashable]]
Value = int | Fraction | float  # the only float is math.inf


class InvalidCertificate(ValueError):
    """The file is damaged, or does not prove what it claims. The message says where."""


class TooManySets(InvalidCertificate):
    """A search of the checker's own, such as that for a larger shattered set, passed its limit."""


# ============================================================================= 1. JSON, the class and the verdict


class Limits(NamedTuple):
    max_bytes: int = MAX_BYTES
    poll: Callable[[], None] = lambda: None  # may raise, to stop the check

    @property
    def memory(self) -> int:
        return MEMORY * max(self.max_bytes, MAX_BYTES)

    def hold(self, size: int, what: str) -> None:
        """Refuse the file if a part of its check needs more than the limit."""
        if size > self.memory:
            raise InvalidCertificate(f"{what} would take too much memory; --max-bytes raises the limit")

    def each(self, items: Iterable[T]) -> Iterator[T]:
        """Yield the items, and poll before each."""
        for item in items:
            self.poll()
            yield item


def hold_values(text: bytes | bytearray, limits: Limits, what: str, share: int = 1) -> None:
    """Refuse a piece of JSON if, as Python's values, it would take more than one part in `share` of the memory."""
    sizes = {b",": 8, b".": 24, b"[": 88, b'"': 28, b"{": 184}  # the bytes that each mark stands for
    if share * max(sizes.values()) * len(text) <= limits.memory:
        return
    total = 0
    for start in limits.each(range(0, len(text), CHUNK)):
        total += sum(size * text.count(mark, start, start + CHUNK) for mark, size in sizes.items())
        limits.hold(share * total, what)


def read(path: str | PathLike[str], limits: Limits) -> bytearray:
    """Return the text of a file, which may be gzipped."""
    text = bytearray()
    with open(path, "rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        try:
            while chunk := stream.read(CHUNK):
                limits.poll()
                text += chunk
                if len(text) > limits.max_bytes:
                    raise InvalidCertificate(
                        f"the file holds more than {limits.max_bytes:,} bytes; --max-bytes raises the limit"
                    )
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InvalidCertificate(f"the file is damaged: {error}") from None
    hold_values(text, limits, "the file's values")
    return text


def parse(text: bytes | bytearray, limits: Limits) -> Any:
    """Return the JSON value of a text in which no object has a key twice."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        limits.poll()
        found = dict(pairs)
        if len(found) < len(pairs):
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
    """Return an object that has these keys and no others, so that a misspelt one cannot change the claim unseen."""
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
        longest = {least: "", math.inf: " or more"}.get(most, f" to {most}")
        raise InvalidCertificate(f"{place} must be an array of length {least}{longest}")
    return item


def number(item: Any, place: str, least: int = 0, below: float = math.inf) -> int:
    if type(item) is not int or not least <= item < below:
        span = f"at least {least}" if below == math.inf else f"at least {least} and below {below}"
        raise InvalidCertificate(f"{place} must be a whole number, {span}, not {item!r:.40}")
    return item


def flag(item: Any, place: str) -> bool:
    if type(item) is not bool:
        raise InvalidCertificate(f"{place} must be true or false")
    return item


def fraction(item: Any, place: str, span: str, fits: Callable[[Fraction], bool]) -> Fraction:
    is_fraction = type(item) is str and re.fullmatch(r"[0-9]{1,2000}(/[1-9][0-9]{0,1999})?", item)
    if not is_fraction or not fits(Fraction(item)):
        raise InvalidCertificate(f'{place} must be a fraction {span}, as a string such as "1/3", not {item!r:.40}')
    return Fraction(item)


def value_of(item: Any) -> Hashable:
    """Return the value that a label or a name stands for, so that two spellings of one value are equal."""
    match item:
        case {"tuple": list(parts)}:
            return tuple(values_of(parts))
        case {"set": list(parts)}:
            return frozenset(values_of(parts))
        case {"fraction": str(text)} if re.fullmatch(r"-?\d*/?\d*", text):
            with suppress(ValueError, ZeroDivisionError):
                return Fraction(text)
    if type(item) in (dict, list):
        return json.dumps(item, sort_keys=True).encode()  # as bytes, it equals no value of another form
    return item  # type: ignore[no-any-return]


def values_of(items: list[Any]) -> Iterable[Hashable]:
    is_flat = {dict, list}.isdisjoint(map(type, items))
    return items if is_flat else map(value_of, items)


def distinct(items: list[Any], place: str, limits: Limits) -> dict[object, int]:
    """Return the position of each value in a list, which may hold none twice."""
    positions: dict[object, int] = {value: i for i, value in enumerate(limits.each(values_of(items)))}
    if len(positions) < len(items):
        raise InvalidCertificate(f"{place} holds a value twice")
    return positions


class Table:
    """The class. Hypothesis h allows the labels `cells[rows[h][x]]` at instance x; none, if it is undefined there."""

    def __init__(self, data: Any, version: int, limits: Limits) -> None:
        self.version = version
        self.limits = limits
        is_packed = version >= 3 and type(data) is dict and "rows" not in data
        required = "labels shape cells bits" if is_packed else "rows"
        record(data, "class", required, "labels instances names family format version")
        if is_packed:
            self.size, self.width = (number(n, "class.shape", 1) for n in array(data["shape"], "class.shape", 2, 2))
        else:
            self.size, self.width = self.shape_of(data["rows"])
        self.positions: dict[str, dict[object, int]] = defaultdict(dict)
        for key, length in ("labels", None), ("instances", self.width), ("names", self.size):
            if key in data:
                values = array(data[key], f"class.{key}", length or 1, length or math.inf)
                self.positions[key] = distinct(values, f"class.{key}", limits)
        self.reply_bytes = 0  # that all the menus on this class hold
        self.code_of: dict[Labels, int] = {}
        self.rows = self.unpack(self.read_planes(data)) if is_packed else self.read_rows(data["rows"])
        self.cells = list(self.code_of)
        sets = array(data["family"], "class.family") if "family" in data else []
        self.family = [self.labels(labels, f"class.family[{i}]") for i, labels in enumerate(limits.each(sets))]
        self.all_labels = Labels(self.positions["labels"].values()).union(*self.cells, *self.family)

    def shape_of(self, rows: Any) -> tuple[int, int]:
        return len(array(rows, "class.rows")), len(array(rows[0], "class.rows[0]"))

    def read_rows(self, rows: Any) -> Sequence[Sequence[int]]:
        """Read rows that are written cell by cell."""
        found = []
        codes: dict[str, int] = {}  # by repr, which tells 1 from true and 1.0
        for h, row in enumerate(self.limits.each(rows)):
            try:
                spellings = list(map(repr, array(row, "it", self.width, self.width)))
                for spelling, item in dict(zip(spellings, row, strict=True)).items():
                    if spelling not in codes:
                        codes[spelling] = self.read_cell(item, "a cell")
            except InvalidCertificate as error:
                raise InvalidCertificate(f"class.rows[{h}] is not a row of labels: {error}") from None
            found.append(list(map(codes.__getitem__, spellings)))
        return found

    def read_cell(self, item: Any, place: str) -> int:
        """Return the number of a cell, which is the next one if the cell is new."""
        is_undefined = item is None and self.version > 1
        cell = Labels() if is_undefined else self.labels(item if type(item) is list else [item], place)
        return self.code_of.setdefault(cell, len(self.code_of))

    def read_planes(self, data: dict[str, Any]) -> list[bytearray]:
        """Read a packed class's cells, and return its planes: each has one bit of every cell's number."""
        for code, item in enumerate(self.limits.each(array(data["cells"], "class.cells"))):
            if self.read_cell(item, "class.cells") != code:
                raise InvalidCertificate("class.cells holds a cell twice")
        count = max(1, (len(self.code_of) - 1).bit_length())
        self.limits.hold(self.size * self.width * (8 + count) + 200 * (self.size + self.width), "the class")
        packed = bytearray()
        for line in self.limits.each(array(data["bits"], "class.bits")):
            try:
                packed += base64.b64decode(line, validate=True)
            except (TypeError, ValueError):
                raise InvalidCertificate("class.bits must hold strings in base 64") from None
        length = (self.size * self.width + 7) // 8
        if len(packed) != count * length:
            raise InvalidCertificate(f"class.bits has {len(packed):,} bytes, not {count * length:,}")
        return [packed[start : start + length] for start in range(0, len(packed), length)]

    def unpack(self, planes: list[bytearray]) -> Sequence[Sequence[int]]:
        """Return the rows whose cells' numbers have these binary digits, the highest first."""
        digits = [f"{int.from_bytes(plane, 'big'):0{8 * len(plane)}b}" for plane in self.limits.each(planes)]
        codes = {tuple(f"{code:0{len(planes)}b}"): code for code in range(len(self.code_of))}
        found = []
        for start in self.limits.each(range(0, self.size * self.width, self.width)):
            row = zip(*(plane[start : start + self.width] for plane in digits), strict=True)
            try:
                found.append(list(map(codes.__getitem__, row)))
            except KeyError:
                raise InvalidCertificate("class.bits names a cell that class.cells lacks") from None
        return found

    def column(self, x: int) -> list[int]:
        return [row[x] for row in self.rows]

    def cells_at(self, x: int) -> Cells:
        return Cells(self.column(x))

    def row_keys(self) -> Sequence[Hashable]:
        """Return a key for each row, which is the same for equal rows."""
        return list(map(tuple, self.rows))

    def label(self, item: Any, place: str) -> Label:
        if self.positions["labels"]:
            return self.find(item, "labels", place)
        if type(item) is not int and type(item) is not str:
            raise InvalidCertificate(f"{place} must be an integer or a string, not {item!r:.40}")
        return item

    def labels(self, items: Any, place: str, most: float = math.inf) -> Labels:
        return Labels([self.label(item, place) for item in array(items, place, 1, most)])

    def find(self, item: Any, key: str, place: str) -> int:
        """Return the position of a hypothesis, an instance or a label, which is given by that or by its name."""
        if type(item) is not str:
            count = {"names": self.size, "instances": self.width}.get(key) or len(self.positions[key])
            return number(item, f"{place} (a position among the {key})", 0, count)
        if item not in self.positions[key]:
            raise InvalidCertificate(f"{place}: {item!r:.40} is not in class.{key}")
        return self.positions[key][item]


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def label_text(value: object) -> str:
    """Write a label on one line, the same way in every process."""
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
    """Write a family, whatever the order of its sets."""
    text_of = cache(label_text)
    return in_short(sorted("{" + ",".join(sorted(map(text_of, labels))) + "}" for labels in family), " ", "sets")


def game_name(model: str, **parameters: object) -> str:
    """Name a game by its model and by the parameters that are not None, as in Ldim(lies 1; horizon 4)."""
    given = [f"{key} {value}" for key, value in parameters.items() if value is not None]
    return f"{model}({'; '.join(given)})" if given else model


def in_brief(value: Value, rounding: Callable[[Fraction], int] = math.trunc) -> str:
    """Write a number itself if it is short, or else nine decimals. With `floor` or `ceil`, a bound stays one."""
    if isinstance(value, float):
        return "∞"
    is_bound = rounding is not math.trunc
    if value.denominator < (10**4 if is_bound else 10**12):
        return str(value)
    decimals = f"{Decimal(rounding(Fraction(value) * 10**9)).scaleb(-9):f}"
    return decimals if is_bound else f"{decimals}..."


def between(lower: Value, name: str, upper: Value | None) -> str:
    """Write the bounds on a quantity."""
    if upper is None:
        return f"{name} >= {in_brief(lower, math.floor)} (no upper bound is proved)"
    if lower == upper:
        return f"{name} = {in_brief(lower)}"
    return f"{in_brief(lower, math.floor)} <= {name} <= {in_brief(upper, math.ceil)}"


@dataclass(frozen=True)
class Verdict:
    """What a certificate proves about the class that it carries. `upper` is None if it proves no upper bound.

    A bound is an int, a `Fraction` or `math.inf`. `budget` is the learner's, if its model has one.
    With `offsets` or a `horizon` the bounds are those of that game, not of the plain dimension. `family` is a set of
    sets of labels, for the models that have one. `quantity` is "dimension", "expected_mistakes" or "minimax_regret".
    A `subtable` is a part of a larger class; of a `wired` tree, the sizes count the leaves and the inner nodes. An
    `own_model` is one whose rules the file states. `compared` says whether the class was compared with a given one;
    it is None for a claim that has not been checked.
    """

    model: str
    lower: Value
    upper: Value | None
    hypotheses: int
    instances: int
    gamma: Fraction | None = None
    offsets: tuple[int | Fraction, ...] | None = None
    horizon: int | None = None
    subtable: bool = False
    list_size: int | None = None
    lies: int = 0
    own_model: bool = False
    family: Family | None = None
    quantity: str = DIMENSION
    wired: bool = False
    budget: int | None = None
    compared: bool | None = field(default=None, compare=False, kw_only=True)

    @property
    def game(self) -> str:
        """The model, with every parameter that changes its value."""
        name = game_name(
            self.model,
            gamma=self.gamma,
            list_size=self.list_size,
            lies=self.lies or None,
            budget=self.budget,
            horizon=self.horizon,
            offsets=self.offsets and in_short(list(map(str, self.offsets)), ",", "hypotheses"),
            family=self.family and family_text(self.family),
        )
        return name if self.quantity == DIMENSION else f"{self.quantity} of {name}"

    def __str__(self) -> str:
        bounds = between(self.lower, self.game, self.upper)
        if self.wired:
            return f"{bounds} for the class given, by a wired tree"
        subject = "sub-table" if self.subtable else "class"
        if self.own_model:
            subject = f"model in the file, on the {subject}"
        text = f"{bounds} for the {subject} in the file (hypotheses: {self.hypotheses}, instances: {self.instances})"
        if self.compared is None:
            return text
        if not self.compared:
            return f"{text}; no class was given to compare it with"
        return f"{text}; it is part of the class given" if self.subtable else f"{text}; it is the class given"


# ================================================================================================== 2. The core
# ------------------------------------------------------------------------------------------------ the round table

UNUSED = None  # the prediction of a label that no cell and no set holds


Price = tuple[int, int]  # what a round costs the learner: a loss, and what it spends
FREE, ONE_MISTAKE = (0, 0), (1, 0)


class Cost(NamedTuple):
    """What a round does to a hypothesis that survives it. An infinite loss spends the budget and one more."""

    loss: int
    lies: int = 0
    spent: int = 0

    @property
    def price(self) -> Price:
        return self.loss, self.spent

    @property
    def charges(self) -> bool:
        """Whether the round is a mistake, if this hypothesis is the target."""
        return self.loss > 0 or self.spent > 0


class Block(NamedTuple):
    """Each of these cells can give some feedback, at this cost, to these predictions or else to `all_but` these."""

    cells: Cells
    cost: Cost
    predictions: Labels
    all_but: bool

    def answers(self, p: Label | None) -> bool:
        return (p in self.predictions) != self.all_but


class Terms(NamedTuple):
    """The terms of a game beside its round table. Offsets, like losses and bounds, are whole numbers of a unit.

    The learner makes one prediction. Or it names `list_size` of them, and errs if all are wrong; or it draws one, and
    errs if the chance of a wrong one is `gamma` or more. In these two cases the table must show the right predictions.
    """

    lies: int
    budget: int
    horizon: int | None
    offsets: tuple[int, ...] | None
    list_size: int | None
    gamma: Fraction | None


class Rules(ABC):
    """A class with its round table: for each feedback, the cells that can give it, to which predictions, at what cost.

    A feedback is a set of labels or of numbers. Feedback that is a mistake for nobody may be left out.
    """

    predictions: Labels | None = None  # None if any label may be predicted
    # Whether each feedback is the set of predictions that it does not answer, and answers all others alike.
    shows_right_predictions = False

    def __init__(self, table: Table, terms: Terms) -> None:
        self.table = table
        self.terms = terms
        self.limits = table.limits

    def at(self, x: int) -> "Rules":
        """Return the rules that hold at an instance. Only those are asked about its rounds."""
        return self

    @abstractmethod
    def blocks(self, shown: Labels, cells: Cells) -> list[Block]:
        """List the ways in which these cells can give a feedback. No two have the same cell and prediction."""

    @abstractmethod
    def feedbacks(self, cells: Cells) -> Iterable[Labels]:
        """List every feedback that one of these cells can give."""

    @abstractmethod
    def in_use(self, cells: Cells) -> Collection[Label]:
        """List the predictions that may fare otherwise than UNUSED among these cells."""

    @abstractmethod
    def is_symmetric(self, moved: dict[Label, Label]) -> bool:
        """Say whether a permutation of the labels maps the round table onto itself."""


def renamed(labels: Labels, moved: dict[Label, Label]) -> Labels:
    return Labels(map(moved.get, labels, labels))


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def bitset(numbers: Iterable[int]) -> int:
    packed = bytearray()
    for n in numbers:
        if n >> 3 >= len(packed):
            packed += bytes((n >> 3) + 1)
        packed[n >> 3] |= 1 << (n & 7)
    return int.from_bytes(packed, "little")


def members(bits: int) -> list[int]:
    return [found.start() for found in re.finditer("1", f"{bits:b}"[::-1])]


def costly(share: Fraction, gamma: Fraction) -> bool:
    """Say whether a mistake with this probability counts at the scale gamma."""
    return share >= gamma and share > 0


# ---------------------------------------------------------------------------------------- the lower bound: a tree


class Edge(NamedTuple):
    predictions: Labels | None  # None: every prediction that no other edge lists
    shown: Labels
    child: int
    weight: int
    again: bool  # whether the adversary goes on to ask the same node again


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

    @property
    def children(self) -> list[int]:
        return [self.subject] if self.renaming else [edge.child for edge in self.edges]


class Below(NamedTuple):
    """What is known of a subtree."""

    witnesses: dict[tuple[int, int], Cost]  # by row and what is spent: the least loss and the most lies on such a path
    instances: set[int]  # only a renaming needs them

    @property
    def size(self) -> int:
        return len(self.witnesses) + len(self.instances)

    def paths(self) -> Iterator[tuple[int, Cost]]:
        return ((h, path) for (h, _), path in self.witnesses.items())

    def add(self, h: int, path: Cost) -> None:
        other = self.witnesses.get((h, path.spent), path)
        self.witnesses[h, path.spent] = Cost(min(other.loss, path.loss), max(other.lies, path.lies), path.spent)


def check_tree(nodes: list[Node], bound: float, rules: Rules) -> list[int]:
    """Check that a tree forces the bound, from the leaves up, and return each node's depth. The root is last."""
    limits = rules.limits
    uses = Counter(child for node in limits.each(nodes) for child in node.children)
    has_renamings = any(node.renaming for node in nodes)
    costs_of = lru_cache(1 << 16)(edge_costs)
    below: dict[int, Below] = {}
    depths: list[int] = []
    held = 0
    for n, node in enumerate(limits.each(nodes)):
        if node.renaming:
            below[n] = check_copy(node.place, below[node.subject], node.renaming, rules)
            depths.append(depths[node.subject])
        elif node.edges:
            below[n] = check_round(node, below, costs_of, rules.at(node.subject))
            if has_renamings:
                below[n].instances.update([node.subject], *(below[child].instances for child in node.children))
            depths.append(1 + max(depths[child] for child in node.children))
        else:
            below[n] = Below({(node.subject, 0): Cost(0)}, set())
            depths.append(0)
        held += below[n].size
        limits.hold(WITNESS_BYTES * held, "the tree's witnesses")
        for child in node.children:
            uses[child] -= 1
            if not uses[child]:
                held -= below.pop(child).size
    check_paths(depths[-1], below[len(nodes) - 1].paths(), bound, rules)
    return depths


def check_round(node: Node, below: dict[int, Below], costs_of: Callable[..., set[Cost]], rules: Rules) -> Below:
    """Check a node that asks an instance, and add its round to each path."""
    edges = node.edges
    check_answers(node.place, node.subject, edges, rules)
    listed = Labels().union(*(edge.predictions or () for edge in edges))
    answered = [edge.predictions for edge in edges]
    if rules.terms.gamma is not None or rules.terms.list_size:
        answered = [Labels()] * len(edges)  # T1 has seen to the predictions
    elif rules.shows_right_predictions and answered.count(None) == len(edges):
        # The first edge takes what it can. Any other prediction is outside a later set, and so fares as UNUSED does.
        listed = edges[0].shown - edges[0].shown.intersection(*(edge.shown for edge in edges))
        answered[1:] = [Labels()] * (len(edges) - 1)

    def costs(i: int, h: int) -> set[Cost]:
        try:
            return costs_of(rules, rules.table.rows[h][node.subject], edges[i].shown, answered[i], listed)
        except InvalidCertificate as fault:
            raise InvalidCertificate(f"{node.place}.edges[{i}]: {fault} the witness in row {h}") from None

    here = Below({}, set())
    overspent = rules.terms.budget + 1
    for i, edge in enumerate(edges):
        for h, path in rules.limits.each(below[edge.child].paths()):
            for cost in costs(i, h):
                if edge.again and not cost.charges:  # T6
                    raise InvalidCertificate(f"{node.place}.edges[{i}]: the round is free for the witness in row {h}")
                spent = overspent if edge.again else min(path.spent + cost.spent, overspent)
                here.add(h, Cost(path.loss + cost.loss, path.lies + cost.lies, spent))
    for i in [i for i, edge in enumerate(edges) if edge.again]:
        for h, _ in rules.limits.each(here.paths()):
            if any(cost.lies for cost in costs(i, h)):  # T6
                raise InvalidCertificate(f"{node.place}.edges[{i}]: the round takes a lie of the witness in row {h}")
    return here


def check_answers(place: str, x: int, edges: Sequence[Edge], rules: Rules) -> None:
    """T1: check that a node answers every prediction."""
    gamma, list_size = rules.terms.gamma, rules.terms.list_size
    if gamma is not None:
        total = sum(edge.weight for edge in edges)
        right = Counter[Label]()
        for edge in edges:
            right.update(dict.fromkeys(edge.shown, edge.weight))
        p, share = right.most_common(1)[0]
        if not costly(1 - Fraction(share, total), gamma):
            raise InvalidCertificate(f"{place}: the prediction {p!r} is too seldom wrong for gamma {gamma}")
    if list_size and len({edge.shown for edge in edges}) <= list_size:
        raise InvalidCertificate(f"{place}: one list of {list_size} holds every label that is shown")
    if all(edge.predictions is not None for edge in edges):
        missing = set(rules.in_use(rules.table.cells_at(x))).difference(*(edge.predictions or () for edge in edges))
        if missing:
            raise InvalidCertificate(f"{place}: no edge answers the prediction {min(missing, key=str)!r}")


def edge_costs(rules: Rules, cell: int, shown: Labels, answered: Labels | None, listed: Labels) -> set[Cost]:
    """T2, T3: return what an edge costs a witness with this cell, at each of the edge's predictions.

    Those are `answered`, or if that is None all that are not `listed`.
    """
    blocks = rules.blocks(shown, Cells([cell]))
    if rules.predictions is None:
        special = Labels().union(*(block.predictions for block in blocks))  # any other label fares as UNUSED does
        tried = [UNUSED, *(special - listed if answered is None else special & answered)]
    else:
        tried = [*(rules.predictions - listed if answered is None else answered)]
    costs = [block.cost for p in tried for block in blocks if block.answers(p)]
    if not costs or len(costs) < len(tried):
        can_give = any(block.answers(UNUSED) for block in blocks)
        raise InvalidCertificate("a prediction is right for" if can_give else "the reply cannot be given by")
    return set(costs)


def check_permutations(place: str, renaming: Renaming, rules: Rules) -> None:
    """T5: check that the labels at each instance are permuted in a way that the round table cannot notice."""
    for x, moved in rules.limits.each(renaming.labels.items()):
        if set(moved) != set(moved.values()) or not set(moved) <= rules.table.all_labels:
            raise InvalidCertificate(f"{place}.labels is not a permutation of labels of the class")
        if not rules.at(x).is_symmetric(moved):
            raise InvalidCertificate(f"{place}.labels: the model can tell these labels apart")


def check_copy(place: str, original: Below, renaming: Renaming, rules: Rules) -> Below:
    """T5: check that each witness's image has the witness's cells, renamed."""
    check_permutations(place, renaming, rules)
    rows, cells = rules.table.rows, rules.table.cells
    copy = Below({}, {renaming.instances.get(x, x) for x in original.instances})
    for x in original.instances:
        if rules.at(x) is not rules.at(renaming.instances.get(x, x)):
            raise InvalidCertificate(f"{place}: the renaming changes the rules of instance {x}")
    for h, path in rules.limits.each(original.paths()):
        image = renaming.hypotheses.get(h, h)
        for x in original.instances:
            expected = renamed(cells[rows[h][x]], renaming.labels.get(x, {}))
            if cells[rows[image][renaming.instances.get(x, x)]] != expected:
                raise InvalidCertificate(f"{place}: the renaming changes the cell of row {h} at instance {x}")
        copy.add(image, path)
    return copy


def check_paths(depth: int, witnesses: Iterable[tuple[int, Cost]], bound: float, rules: Rules) -> None:
    """T4: check the root's depth, and what the paths to each witness cost."""
    terms = rules.terms
    if terms.horizon is not None and depth > terms.horizon:
        raise InvalidCertificate(f"lower.tree has {depth} rounds, but the horizon is {terms.horizon}")
    for h, (loss, lies, spent) in rules.limits.each(witnesses):
        total = loss + terms.offsets[h] if terms.offsets else loss
        if total < bound and spent <= terms.budget:
            raise InvalidCertificate(f"lower.tree: a path costs the witness in row {h} only {total} of {bound}")
        if lies > terms.lies:
            raise InvalidCertificate(f"lower.tree: a path takes {lies} lies of row {h}, not {terms.lies}")


# ---------------------------------------------------------------------------- the upper bound: menus and facts


@dataclass(eq=False)
class Reply:
    costs: dict[int, Cost]  # of each cell that survives
    wrong: int = 0  # the predictions that it answers, as a mask over those of its menu

    @cached_property
    def honest(self) -> list[int]:
        """The cells that survive without a lie."""
        return [cell for cell, cost in self.costs.items() if not cost.lies]

    @cached_property
    def prices(self) -> set[Price]:
        return {cost.price for cost in self.costs.values()}


def costs_in(blocks: Iterable[Block]) -> dict[int, Cost]:
    return {cell: block.cost for block in blocks for cell in block.cells}


class Menu:
    """A round at instances that have only these cells, for a learner who keeps to these predictions.

    Each prediction is a set: of one, unless the learner names lists. `shown` is the feedback that matters, or None.
    """

    def __init__(
        self, rules: Rules, cells: Cells, predictions: Sequence[Labels], shown: Sequence[Labels] | None = None
    ) -> None:
        self.rules = rules
        self.cells = cells
        self.predictions = predictions
        self.shown = shown
        self.count = len(predictions)
        self.everything = (1 << self.count) - 1
        self.naming: dict[Label, int] = defaultdict(int)  # the predictions that hold each label
        for i, prediction in enumerate(rules.limits.each(predictions)):
            for p in prediction:
                self.naming[p] |= 1 << i
        self.reply = cache(self._reply)
        self.holding = cache(self._holding)
        self.blocks = cache(self._blocks)

    def _reply(self, p: Label | None, shown: Labels) -> Reply:
        """Return the reply of this feedback to any prediction, whether the learner ever meets it or not."""
        return Reply(costs_in(block for block in self.rules.blocks(shown, self.cells) if block.answers(p)))

    def _holding(self, labels: Labels) -> int:
        """Return the predictions that hold one of these labels."""
        return union(self.naming.get(p, 0) for p in labels)

    def _blocks(self, shown: Labels) -> list[tuple[int, Block]]:
        """List a feedback's blocks, each with its predictions as a mask, where it is a mistake for somebody (U1)."""
        found = []
        for block in self.rules.limits.each(self.rules.blocks(shown, self.cells)):
            named = self.holding(block.predictions)
            found.append((self.everything ^ named if block.all_but else named, block))
        charging = union(mask for mask, block in found if block.cost.charges)
        return [(mask & charging, block) for mask, block in found if mask & charging]

    def replies_of(self, shown: Labels) -> Iterator[Reply]:
        """Yield a feedback once for each group of predictions after which it leaves the same."""
        blocks, limits = self.blocks(shown), self.rules.limits
        groups = [union(mask for mask, _ in blocks)] if blocks else []
        for part in limits.each({mask for mask, _ in blocks}):
            groups = [side for group in groups for side in (group & part, group & ~part) if side]
        for group in limits.each(groups):
            yield Reply(costs_in(block for mask, block in blocks if mask & group), group)

    @cached_property
    def feedbacks(self) -> Sequence[Labels]:
        """The feedback that matters. U7: for each that is left out, one that is kept must do all that it does."""
        every = list(self.rules.feedbacks(self.cells))
        if self.shown is None:
            return every

        @cache
        def effects(shown: Labels) -> dict[tuple[int, Cost], int]:
            masks: dict[tuple[int, Cost], int] = defaultdict(int)
            for mask, block in self.blocks(shown):
                for cell in block.cells:
                    masks[cell, block.cost] |= mask
            return masks

        def does_as_much(kept: Labels, other: Labels) -> bool:
            return all(not mask & ~effects(kept).get(effect, 0) for effect, mask in effects(other).items())

        for other in self.rules.limits.each(set(every).difference(self.shown)):
            if effects(other) and not any(does_as_much(kept, other) for kept in self.shown):
                raise InvalidCertificate("upper.menus: a menu leaves out a feedback that matters")
        return self.shown

    @cached_property
    def replies(self) -> list[Reply]:
        found = []
        for reply in chain.from_iterable(map(self.replies_of, self.feedbacks)):
            found.append(reply)
            self.rules.table.reply_bytes += 600 + 100 * len(reply.costs) + self.count // 4
            self.rules.limits.hold(self.rules.table.reply_bytes, "the replies")
        return found

    def every_block(self) -> Iterator[tuple[int, Block]]:
        return chain.from_iterable(map(self.blocks, self.rules.limits.each(self.feedbacks)))

    @cached_property
    def is_of_use(self) -> bool:
        """Whether every prediction can be a mistake. If not, the adversary gains nothing here."""
        return union(mask for mask, _ in self.every_block()) == self.everything

    @cached_property
    def prices(self) -> set[Price]:
        return {block.cost.price for _, block in self.every_block()}

    @property
    def charges_every_survivor(self) -> bool:
        """Whether a reply that is a mistake for one survivor is one for all."""
        return FREE not in self.prices

    @cached_property
    def risky(self) -> dict[int, int]:
        """For each cell, the predictions that can be a mistake for it without a lie."""
        masks = dict.fromkeys(self.cells, 0)
        for mask, block in self.every_block():
            if block.cost.charges and not block.cost.lies:
                for cell in block.cells:
                    masks[cell] |= mask
        return masks

    def safe_for(self, cells: Iterable[int]) -> int:
        """Return the predictions that are safe for all of these cells."""
        return self.everything ^ union(self.risky[cell] for cell in cells)

    @cached_property
    def is_resolving(self) -> bool:
        """Whether those who survive a mistake without a lie always share a safe prediction."""

        def resolves(shown: Labels) -> bool:
            honest = (cell for _, block in self.blocks(shown) if not block.cost.lies for cell in block.cells)
            if self.safe_for(honest):  # whatever was predicted, which spares listing the replies
                return True
            return all(self.safe_for(reply.honest) for reply in self.replies_of(shown))

        return all(map(resolves, self.rules.limits.each(self.feedbacks)))

    @cached_property
    def is_shrinking(self) -> bool:
        """Whether each cell has a safe prediction."""
        return self.everything not in self.risky.values()

    def spending(self, cells: Collection[int]) -> int:
        """Return the predictions that can spend, if the target has one of these cells."""
        blocks = self.every_block()
        return union(mask for mask, block in blocks if block.cost.spent and not block.cells.isdisjoint(cells))

    def has_no_trap(self) -> bool:
        """U15: say whether any cells have a prediction that spends nothing, and whose every mistake takes a life."""
        if not self.spending(self.cells) and (self.is_shrinking if self.charges_every_survivor else self.is_resolving):
            return True
        waiting, seen = [self.cells], {self.cells}
        while waiting:
            cells = waiting.pop()
            mistakes = [
                (cells.intersection(reply.honest), reply.wrong)
                for reply in self.rules.limits.each(self.replies)
                if any(reply.costs[cell].charges for cell in cells.intersection(reply.honest))
            ]
            fit = self.everything & ~self.spending(cells) & ~union(wrong for kept, wrong in mistakes if kept == cells)
            if not fit:
                return False
            # The first of those also serves any fewer cells, unless they all survive one of its mistakes.
            fewer = {kept for kept, wrong in mistakes if wrong & fit & -fit} - seen
            waiting += fewer
            seen |= fewer
            self.rules.limits.hold(len(seen) * (200 + 60 * len(self.cells)), "the search for a trap")
        return True

    @cached_property
    def settling(self) -> int:
        """U16: the predictions that spend nothing, and after each mistake leave one that is safe."""
        unsettled = union(
            reply.wrong for reply in self.rules.limits.each(self.replies) if not self.safe_for(reply.costs)
        )
        return self.everything & ~(unsettled | self.spending(self.cells))

    @cached_property
    def openings(self) -> frozenset["Opening"]:
        """U9: describe each prediction by its duels. Each reply must have one price."""
        answering = [
            [reply for reply in self.replies if reply.wrong >> p & 1] for p in self.rules.limits.each(range(self.count))
        ]
        risks = [frozenset(price for reply in replies for price in reply.prices) for replies in answering]
        duels = {
            reply: (min(reply.prices), frozenset(risks[q] for q in members(self.safe_for(reply.honest))))
            for reply in self.rules.limits.each(self.replies)
        }
        return frozenset(frozenset(map(duels.__getitem__, replies)) for replies in answering)

    def has_overlap(self, share: Fraction) -> bool:
        """U14: say whether this share of each cell's safe predictions is safe for any other cell too."""
        safe_sets = {self.everything ^ risky for risky in self.risky.values()}
        for safe in self.rules.limits.each(safe_sets):
            common = min((safe & other).bit_count() for other in safe_sets)
            if common < share * safe.bit_count():
                return False
        return True

    def has_factor(self, factor: Fraction) -> bool:
        """U5, U12: say whether any replies that answer every prediction include one that keeps 1/factor or less."""
        if not self.charges_every_survivor:
            return factor <= 2 and self.is_resolving
        if not self.is_shrinking:
            return False
        if factor == 1 or (factor <= 2 and self.is_resolving):
            return True
        # Replies that do the same are one. A reply that keeps nobody without a lie keeps little enough.
        wrong: dict[frozenset[tuple[int, Cost]], int] = defaultdict(int)
        for reply in self.rules.limits.each(self.replies):
            if reply.honest:
                wrong[frozenset(reply.costs.items())] |= reply.wrong
        honest = [cell for costs in wrong for cell, cost in costs if not cost.lies]
        is_disjoint = len(honest) == len(set(honest))
        sets, limits = list(wrong.values()), self.rules.limits
        if is_disjoint and has_large_covers(sets, self.everything, math.ceil(factor), limits):
            return True
        return has_small_covers(sets, self.everything, factor // (factor - 1), limits)


def has_small_covers(sets: Sequence[int], everything: int, most: int, limits: Limits) -> bool:
    """Say whether a search confirms that no cover without a set to spare has more than `most` sets."""
    stack = [(everything, list[int](), sets)]
    steps = 0
    while stack:
        limits.poll()
        left, owns, usable = stack.pop()  # owns[i]: what only the i-th chosen set covers, which must not be nothing
        first = left & -left  # some set must cover this; branch on the last one that does
        others = [s for s in usable if not s & first]
        for chosen in [s for s in usable if s & first]:
            rest = left & ~chosen
            if len(owns) + 1 + min(rest.bit_count(), len(others)) > most:
                limits.poll()
                kept = [*(own & ~chosen for own in owns), left & chosen]
                steps += len(others) * len(kept)
                if not rest or steps > COVER_STEPS:
                    return False
                following = [s for s in others if s & rest]
                for own in kept:
                    following = [s for s in following if own & ~s]
                stack.append((rest, kept, following))
            others.append(chosen)
    return True


def has_large_covers(sets: Sequence[int], everything: int, least: int, limits: Limits) -> bool:
    """Say whether a search confirms that no fewer than `least` sets cover."""
    size = min(least - 1, len(sets))
    if size * math.comb(len(sets), min(size, len(sets) - size, 40)) > COVER_STEPS:
        return False
    return all(union(some) != everything for some in limits.each(combinations(sets, size)))


Weight = tuple[int, ...]  # of a hypothesis with 0, 1, 2, ... lies left
# A reply's price, and for each prediction that is safe for its survivors, the prices of the replies to that.
Duel = tuple[Price, frozenset[frozenset[Price]]]
Opening = frozenset[Duel]  # one for each reply to some prediction


class Weights(NamedTuple):
    """U9: `rows[i][b]` is the weight of a hypothesis that needs `needs[i]` or more, with a budget left of b or more."""

    needs: list[int]
    rows: list[list[Weight]]

    def of(self, need: int, budget: int) -> Weight:
        """Return the weight of a hypothesis that needs so much, and has so much of the budget left."""
        if need <= 0 or budget < 0:
            return (CERTAIN,) * len(self.rows[0][0])
        row = self.rows[bisect_right(self.needs, need) - 1]
        return row[min(budget, len(row) - 1)]


def with_a_lie(weight: Weight) -> Weight:
    return (0, *weight[:-1])


def highest(weights: Iterable[Weight]) -> Weight:
    return tuple(map(max, zip(*weights, strict=True)))


def before_a_round(after: Weight, factor: Fraction) -> Weight:
    """U9: return the weight that the factor allows, rounded up, if a hypothesis weighs `after` once it is charged."""
    more, less = factor.as_integer_ratio()
    pairs = zip(after, with_a_lie(after), strict=True)
    return tuple(-(-(less * honest + (more - less) * lying) // more) for honest, lying in pairs)


def usual_weights(factor: Fraction, lies: int, need: int, limits: Limits) -> Weights:
    """U9: work out the weights of a visible game with lies, up to this need."""
    rows = [(CERTAIN,) * (lies + 1)]
    for _ in limits.each(range(min(need, MAX_TOSSES))):
        rows.append(before_a_round(rows[-1], factor))
    return Weights(list(range(1, len(rows))), [[weight] for weight in rows[1:]])


def wins_duel(before: Weight, one: Weight, other: Weight) -> bool:
    """U9: say whether some mean of the weights after two replies is at most `before`, whichever one takes a lie."""
    least, most = Fraction(0), Fraction(1)  # the share of the first
    for first, second in (one, with_a_lie(other)), (with_a_lie(one), other):
        for weight, a, b in zip(before, first, second, strict=True):
            if a > b:
                most = min(most, Fraction(weight - b, a - b))
            elif a < b:
                least = max(least, Fraction(weight - b, a - b))
            elif a > weight:
                return False
    return least <= most


def check_weights(weights: Weights, factor: Fraction, menus: Sequence[Menu], is_uniform: bool, limits: Limits) -> None:
    """U9: check that the learner can keep the total weight from growing, at any instance that is of use."""
    prices = set[Price]().union(*(menu.prices for menu in menus))
    kinds_of_menu = {menu.openings for menu in menus} if is_uniform else None

    def is_kept(need: int, budget: int, before: Weight) -> bool:
        after = {(loss, spent): weights.of(need - loss, budget - spent) for loss, spent in prices}
        if all(map(ge, before, before_a_round(highest(after.values()), factor))):
            return True

        @cache
        def is_won(duel: Duel) -> bool:
            limits.poll()
            price, choices = duel
            return any(wins_duel(before, after[price], highest(map(after.__getitem__, risks))) for risks in choices)

        return kinds_of_menu is not None and all(
            any(all(map(is_won, opening)) for opening in openings) for openings in kinds_of_menu
        )

    for need, row in zip(weights.needs, weights.rows, strict=True):
        for budget, before in enumerate(limits.each(row)):
            if not is_kept(need, budget, before):
                raise InvalidCertificate(f"upper.weights: a round can raise the weight at the need {need}")


class Facts(NamedTuple):
    """What the counting rules rest on."""

    visible: bool  # a mistake costs each survivor 1, and there are no offsets
    halving: bool  # U4 and U6 hold
    factor: Fraction | None  # that of U5 and U9
    overlap: Fraction = Fraction(0)  # that of U14
    finite: bool = False  # U15 holds
    settles: bool = False  # U16 holds
    heaviest: Price | None = None  # no round has a higher loss, or spends more
    weights: Weights | None = None  # those of U9, unless they are the usual ones


def check_facts(facts: Facts, menus: Collection[Menu], rules: Rules) -> None:
    """Check the facts that a strategy claims against its menus, all but the weights."""
    prices = set[Price]().union(*(menu.prices for menu in menus))
    useful = [menu for menu in menus if menu.is_of_use]
    lies = rules.terms.lies
    if facts.visible and (rules.terms.offsets or prices - {ONE_MISTAKE}):
        raise InvalidCertificate("upper: the mistakes of this game are not visible")
    if facts.halving and (lies or prices - {FREE, ONE_MISTAKE} or not all(menu.is_resolving for menu in useful)):
        raise InvalidCertificate("upper: this game does not halve")
    if facts.factor and not all(menu.has_factor(facts.factor) for menu in useful):
        raise InvalidCertificate(f"upper: the covers at an instance do not confirm the factor {facts.factor}")
    if facts.overlap and not all(menu.has_overlap(facts.overlap) for menu in useful):
        raise InvalidCertificate(f"upper: the cells at an instance do not have the overlap {facts.overlap}")
    if facts.finite and not all(menu.has_no_trap() for menu in useful):
        raise InvalidCertificate("upper: this game is not finite, since some cells are a trap")
    if facts.settles and (lies or not all(menu.settling for menu in useful)):
        raise InvalidCertificate("upper: the learner cannot settle every instance")
    if facts.heaviest and not all(all(map(ge, facts.heaviest, price)) for price in prices):
        raise InvalidCertificate("upper: a round costs more than the heaviest")
    if facts.weights and (facts.visible or facts.halving or not facts.factor):
        raise InvalidCertificate("upper.weights need a factor, and are not for a game that is visible or halves")


# ----------------------------------------------------------------------- the upper bound: states and their rounds


class Standing(NamedTuple):
    """The loss that a hypothesis still needs, and the lies and the budget that are left if it is the target."""

    need: int
    lies: int
    budget: int

    def is_as_good_as(self, other: "Standing") -> bool:
        """Say whether the adversary likes it at least as much as the other."""
        return self.need <= other.need and self.lies >= other.lies and self.budget <= other.budget


class State(NamedTuple):
    """The claim that within `rounds` the adversary can neither give a hypothesis its need, nor pass the budget."""

    groups: tuple[tuple[Standing, int], ...]  # the live hypotheses as bitsets, by their standings in order
    rounds: float

    @property
    def alive(self) -> int:
        return union(rows for _, rows in self.groups)

    @property
    def is_won(self) -> bool:
        return any(standing.need <= 0 or standing.budget < 0 for standing, _ in self.groups)


Matches = dict[int, set[int]]  # for each instance of use in a state, those that do the same after a renaming


def within(state: State, other: State) -> bool:
    """U3: say whether `other` is at least as good for the adversary."""
    for standing, rows in state.groups:
        for theirs, their_rows in other.groups:
            if theirs.is_as_good_as(standing):
                rows &= ~their_rows
        if rows:
            return False
    return state.rounds <= other.rounds


class Step(NamedTuple):
    """A reply, as bitsets of hypotheses."""

    wrong: int
    charged: int  # the survivors for which the round is a mistake
    by_cost: list[tuple[Cost, int]]  # all survivors


class Board:
    """The game on bitsets of hypotheses, with a menu for each instance. A state that counting refutes is None."""

    def __init__(self, rules: Rules, menu_at: Sequence[Menu], facts: Facts) -> None:
        self.rules = rules
        self.table = rules.table
        self.limits = rules.limits
        self.menu_at = menu_at
        self.menus = list(dict.fromkeys(menu_at))
        check_facts(facts, self.menus, rules)
        self.facts = facts
        self.prices = {ONE_MISTAKE}.union(*(menu.prices for menu in self.menus), [] if facts.visible else [FREE])
        self.heaviest, self.most_spent = facts.heaviest or highest(self.prices)
        self.factor = max(facts.factor or Fraction(1), Fraction(2)) if facts.halving else facts.factor
        self.has_short_paths = facts.halving or (facts.visible and bool(facts.factor))  # U5, U6
        self.is_finite = facts.finite or self.has_short_paths
        self.column = cache(self._column)
        self.steps = cache(self._steps)
        # U4, U14: with hidden mistakes, the sum of 2^-need must reach the threshold, or pass it unless m is whole.
        meeting = 1 / (1 - facts.overlap)  # m
        self.threshold = (1 + meeting) / 2
        self.must_pass = meeting.denominator != 1
        self.least = [1]  # U5, U14: with visible ones, the fewest hypotheses on which 0, 1, 2, ... can be forced
        while facts.visible and self.factor and not rules.terms.lies and self.least[-1] <= self.table.size:
            self.limits.poll()
            grown = -(-self.least[-1] * self.factor.numerator // self.factor.denominator)
            self.least.append(max(self.least[-1] + 1, grown, math.ceil(meeting) + 1))
        self.weights = facts.weights
        # Whether all the hypotheses of a state have the same need, and the same budget left.
        self.is_uniform = facts.visible or (bool(facts.weights) and not rules.terms.offsets and self.has_one_price())
        useful = [menu for menu in self.menus if menu.is_of_use]
        if facts.weights and facts.factor and useful:
            check_weights(facts.weights, facts.factor, useful, self.is_uniform, self.limits)

    def has_one_price(self) -> bool:
        """Say whether each reply costs the learner the same, whichever of its survivors is the target."""
        return all(len(reply.prices) == 1 for menu in self.menus for reply in self.limits.each(menu.replies))

    def is_usual(self, reply: Reply) -> bool:
        """Say whether a reply to any prediction has prices like those in the menus, on which the facts rest."""
        return reply.prices <= self.prices and not (self.is_uniform and len(reply.prices) > 1)

    def hold(self, bitsets: int, what: str) -> None:
        self.limits.hold(bitsets * (self.table.size // 8 + 100), what)

    def _column(self, x: int) -> dict[int, int]:
        rows = defaultdict(list)
        for h, cell in enumerate(self.limits.each(self.table.column(x))):
            rows[cell].append(h)
        return {cell: bitset(found) for cell, found in self.limits.each(rows.items())}

    def step(self, x: int, reply: Reply) -> Step:
        column = self.column(x)
        by_cost: dict[Cost, int] = defaultdict(int)
        for cell, cost in self.limits.each(reply.costs.items()):
            by_cost[cost] |= column.get(cell, 0)
        return Step(reply.wrong, union(rows for cost, rows in by_cost.items() if cost.charges), list(by_cost.items()))

    def _steps(self, x: int) -> list[tuple[Step, int]]:
        """List each reply at x, with the predictions that it and the later ones answer."""
        replies = self.menu_at[x].replies
        later = list(accumulate((reply.wrong for reply in replies[::-1]), or_))[::-1]
        return [(self.step(x, reply), rest) for reply, rest in zip(replies, later, strict=True)]

    def distinct_rows(self) -> dict[int, Sequence[int]]:
        """U2: list the rows by their offsets; of equal rows, only the first with the highest."""
        keys, offsets = self.table.row_keys(), self.rules.terms.offsets
        rows = range(self.table.size)
        if not offsets:
            if len(set(keys)) == len(rows):
                return {0: rows}
            firsts = dict(zip(reversed(keys), reversed(rows), strict=True))  # a later entry replaces an earlier one
            return {0: list(firsts.values())}
        kept: dict[Hashable, int] = {}
        found = defaultdict(list)
        for h in self.limits.each(sorted(rows, key=offsets.__getitem__, reverse=True)):
            if kept.setdefault(keys[h], h) == h:
                found[offsets[h]].append(h)
        return dict(found)

    def start(self, target: int) -> State | None:
        """Return the state that says: the value is below `target`, which is above every offset."""
        rows, terms = self.distinct_rows(), self.rules.terms
        if self.facts.settles and target - max(rows) > self.heaviest * self.table.width:  # U16
            return None
        longest = sum(map(len, rows.values())) * (terms.lies + 1) - 1 if self.has_short_paths else math.inf
        if self.facts.halving:
            longest = min(longest, self.table.width)  # U6
        rounds = terms.horizon if terms.horizon is not None and terms.horizon < longest else math.inf
        self.hold(len(rows), "the states")
        groups: dict[Standing, int] = defaultdict(int)
        for offset, some in rows.items():
            standing = Standing(target - offset, terms.lies, terms.budget)
            if self.can_win(standing, min(longest, rounds)):
                bits = (1 << len(some)) - 1 if len(some) == self.table.size else bitset(self.limits.each(some))
                groups[standing._replace(need=min(standing.need, MAX_NEED))] |= bits
        if not groups:
            return None
        if self.facts.visible and self.factor and terms.lies:
            self.weights = usual_weights(self.factor, terms.lies, target, self.limits)
        start = self.open_state(groups, math.inf if self.facts.visible or rounds >= MAX_ROUNDS else rounds)
        if start:
            parts = {menu: sum(1 + len({*reply.costs.values()}) for reply in menu.replies) for menu in self.menus}
            self.hold(sum(parts[menu] + len(menu.cells) for menu in self.menu_at), "the replies")
        return start

    def can_win(self, standing: Standing, rounds: float) -> bool:
        """U2: say whether a hypothesis is alive, and has the time to get its need or to pass the budget."""
        need, lies, budget = standing
        return lies >= 0 and (need <= rounds * self.heaviest or budget < rounds * self.most_spent)

    def open_state(self, groups: dict[Standing, int], rounds: float) -> State | None:
        state = State(tuple(sorted(groups.items())), rounds)
        return state if state.is_won or not self.counting_refutes(state) else None

    def counting_refutes(self, state: State) -> bool:
        """Apply the rules that count, to a state that is not won."""
        sizes = [(standing, rows.bit_count()) for standing, rows in state.groups]
        least_need = sizes[0][0].need
        lives = sum([size * (standing.lies + 1) for standing, size in sizes])
        if self.is_finite and least_need > self.heaviest * (lives - 1):  # U15
            return True
        if self.weights:  # U9
            return sum(size * self.weights.of(need, budget)[lies] for (need, lies, budget), size in sizes) < CERTAIN
        if self.facts.visible:  # U4, U5, U14
            return lives < self.least[min(least_need, len(self.least) - 1)]
        return self.facts.halving and self.is_light(sizes)

    def is_light(self, sizes: Sequence[tuple[Standing, int]]) -> bool:
        """U4, U14: compare the sum of 2^-need with the threshold. Rounding towards the side of a tie keeps it exact."""
        total, need = 0, sizes[-1][0].need  # in units of 2^-need, times the threshold's denominator
        for standing, size in reversed(sizes):
            halvings, need = need - standing.need, standing.need
            total = (-(-total >> halvings) if self.must_pass else total >> halvings) + size * self.threshold.denominator
        return total < (self.threshold.numerator << min(need, total.bit_length())) + self.must_pass

    def after(self, state: State, step: Step) -> State | None:
        """Return the state after a reply, or None if that is a mistake for nobody (U1)."""
        groups: dict[Standing, int] = {}
        is_mistake = False
        for (need, lies, budget), rows in state.groups:
            for cost, paying in step.by_cost:
                if survivors := rows & paying:
                    standing = Standing(need - cost.loss, lies - cost.lies, budget - cost.spent)
                    if self.can_win(standing, state.rounds - 1):
                        groups[standing] = groups.get(standing, 0) | survivors
                        is_mistake = is_mistake or cost.charges
        return self.open_state(groups, state.rounds - 1) if is_mistake else None

    def holds(self, state: State, x: int, refuted: Callable[[State], bool] = lambda child: False) -> bool:
        """U1: say whether the learner has a prediction at x after which every mistake leads to a refuted state."""
        self.limits.poll()
        safe = self.menu_at[x].everything
        for step, rest in self.steps(x):
            if not safe or safe & ~rest:
                break
            child = self.after(state, step) if safe & step.wrong else None
            if child and not refuted(child):
                safe &= ~step.wrong
        return bool(safe)

    def holds_by_drawing(
        self, state: State, x: int, weights: dict[Label, int], refuted: Callable[[State], bool]
    ) -> bool:
        """U1: say the same of a distribution of predictions."""
        menu, gamma = self.menu_at[x], self.rules.terms.gamma or Fraction(0)
        for shown in self.limits.each(self.rules.feedbacks(menu.cells)):
            right = Fraction(sum(weights.get(y, 0) for y in shown), sum(weights.values()))
            child = self.after(state, self.step(x, menu.reply(UNUSED, shown))) if costly(1 - right, gamma) else None
            if child and not refuted(child):
                return False
        return True

    def is_last(self, state: State) -> bool:
        """U10: say whether counting refutes the state one round later."""
        return not state.is_won and all(self.holds(state, x) for x in range(self.table.width))

    def has_fixed_predictor(self, state: State) -> bool:
        """U6: say whether the most popular prediction at each instance errs less often than any hypothesis needs."""
        if not self.facts.halving:
            return False
        alive = state.alive
        most = min(state.groups[-1][0].need, self.table.width + 1)
        erring = [alive] + [0] * most  # erring[n]: those on which it errs n times or more
        for x, menu in enumerate(self.menu_at):
            risks = (
                alive & union(step.charged for step, _ in self.steps(x) if step.wrong >> p & 1)
                for p in self.limits.each(range(menu.count))
            )
            wrong = min(risks, key=int.bit_count)
            erring[1:] = [more | fewer & wrong for fewer, more in pairwise(erring)]
        return not any(rows & erring[min(standing.need, most)] for standing, rows in state.groups)

    def moves(self, rows: Sequence[int]) -> dict[int, Hashable]:
        """Describe what the adversary can do to these hypotheses at each instance, naming no prediction or reply."""
        found: dict[int, Hashable] = {}
        for x, menu in enumerate(self.menu_at):
            cells = [self.table.rows[h][x] for h in rows]
            replies = [(reply.wrong, tuple(map(reply.costs.get, cells))) for reply in self.limits.each(menu.replies)]
            mistakes = [(wrong, costs) for wrong, costs in replies if any(cost and cost.charges for cost in costs)]
            answers = {frozenset(costs for wrong, costs in mistakes if wrong >> p & 1) for p in range(menu.count)}
            if all(answers):
                found[x] = frozenset(answers)
        return found

    def live(self, state: State, ranks: Sequence[int]) -> list[int]:
        """List a state's hypotheses by rank."""
        return sorted(members(state.alive), key=ranks.__getitem__)

    def matched(self, state: State, other: State, ranks: Sequence[int], guides: Sequence[int]) -> list[int]:
        """List the images that two hypotheses and pairs of instances stand for; none if the states' sizes differ."""
        cells = self.table.rows

        def by_agreement(rows: list[int], guide: int, *instances: int) -> list[int]:
            keys = {h: [cells[h][x] != cells[guide][x] for x in instances] for h in self.limits.each(rows)}
            return sorted(rows, key=keys.__getitem__)

        mine, theirs = self.live(state, ranks), self.live(other, ranks)
        if len(mine) != len(theirs):
            return []
        image = dict(zip(by_agreement(mine, *guides[::2]), by_agreement(theirs, *guides[1::2]), strict=True))
        return [image[h] for h in mine]

    def renaming(self, state: State, other: State, ranks: Sequence[int], images: Sequence[int]) -> Matches | None:
        """U11: match the instances, if the state is within the other once its hypotheses are `images`.

        Without images, they are the other's hypotheses in turn.
        """
        rows = self.live(state, ranks)
        images = images or self.live(other, ranks)
        if len(images) != len(rows):
            return None
        pairs = list(zip(rows, images, strict=True))
        held = ((standing, set(members(some))) for standing, some in other.groups)
        groups = tuple((standing, bitset(h for h, k in pairs if k in some)) for standing, some in held)
        pulled_back = State(groups, other.rounds)
        alike = defaultdict(set)
        for x, move in self.moves(images).items():
            alike[move].add(x)
        matches = {x: alike[move] for x, move in self.moves(rows).items()}
        return matches if within(state, pulled_back) and all(matches.values()) else None


# ------------------------------------------------------------------------- the upper bound: the learner's strategy


class Likeness(NamedTuple):
    """The claim that a state is the original under other names, which are given in one of two ways."""

    state: int
    original: int
    images: list[int]
    guides: list[int]


@dataclass
class Strategy:
    """A list of states. The start is state 0, and any other follows from its parent by one round."""

    rounds: list[tuple[int, int, Reply]]  # the parent, the instance and the reply of state 1, state 2, ...
    under: dict[int, list[int]]  # the states that are listed or cited under each
    likenesses: list[Likeness]
    ranks: list[int]  # of each hypothesis
    mixtures: dict[tuple[int, int], dict[Label, int]]  # by state and instance
    counts_anywhere: bool  # whether a reply may lead to any listed state, in place of U10


def place_of(n: int) -> str:
    return f"upper.states[{n - 1}]" if n else "upper (the start)"


def hold_states(board: Board, start: State, count: int, deepest: int) -> None:
    """Refuse so many states, none more than `deepest` rounds from the start, unless they fit in memory."""
    terms, (lowest, _), (most, _) = board.rules.terms, start.groups[0], start.groups[-1]
    needs = min(most.need, most.need - lowest.need + 1 + deepest * board.heaviest)
    standings = (1 if board.is_uniform else needs * (terms.budget + 1)) * (terms.lies + 1)
    board.hold(count * min(standings, board.table.size), "the states")


def check_strategy(strategy: Strategy, board: Board, start: State) -> None:
    """Check that every listed state is refuted by looking ahead, to listed states and to the counting rules."""
    count, under, mixtures = len(strategy.rounds) + 1, strategy.under, strategy.mixtures
    step_of = lru_cache(256)(board.step)
    known = {0: start}

    def state_of(n: int) -> State:
        """Play the rounds that lead to a state. States are too many to keep."""
        path = []
        while n not in known:
            path.append(n)
            n = strategy.rounds[n - 1][0]
        state = known[n]
        for n in board.limits.each(reversed(path)):
            _, x, reply = strategy.rounds[n - 1]
            child = board.after(state, step_of(x, reply))
            if not child:
                raise InvalidCertificate(f"{place_of(n)}: counting refutes it already")
            if child.is_won:
                raise InvalidCertificate(f"{place_of(n)}: the adversary has won")
            state = child
        return state

    copies = {like.state for like in strategy.likenesses if like.state != like.original}
    first: dict[State, int] = {}  # every state, if they count anywhere; a repeat then stands for the first
    if strategy.counts_anywhere:
        for n in range(count):
            known[n] = state_of(n)
            same = first.setdefault(known[n], n)
            if same < n:
                under[same] += under.pop(n, [])
                copies.add(n)
        mixtures = {(first[known[n]], x): weights for (n, x), weights in mixtures.items()}

    def refuted(others: list[State], child: State) -> bool:
        if any(within(child, other) for other in others):
            return True
        return child in first if strategy.counts_anywhere else board.is_last(child)

    automorphisms: dict[int, list[Matches]] = defaultdict(list)
    for n, original, images, guides in strategy.likenesses:
        if original in copies:
            raise InvalidCertificate(f"{place_of(n)} is a renaming of a state that is itself only a renaming")
        state, other = state_of(n), state_of(original)
        if guides:
            images = board.matched(state, other, strategy.ranks, guides)
        matches = board.renaming(state, other, strategy.ranks, images)
        if matches is None:
            raise InvalidCertificate(f"{place_of(n)} is not a renaming of state {original}")
        if n == original:
            automorphisms[n].append(matches)

    for n in range(count):
        if n in copies:
            continue
        state = state_of(n)
        is_refuted = partial(refuted, [state_of(other) for other in under.get(n, ())])
        left = {x for x in range(board.table.width) if not board.holds(state, x, is_refuted)}
        for x in sorted(unspared(left, automorphisms.get(n, []), board.limits)):
            if (n, x) not in mixtures or not board.holds_by_drawing(state, x, mixtures[n, x], is_refuted):
                if board.has_fixed_predictor(state):
                    break
                raise InvalidCertificate(f"{place_of(n)}: the learner has no safe prediction at instance {x}")


def unspared(left: set[int], automorphisms: list[Matches], limits: Limits) -> set[int]:
    """U13: return those of the unanswered instances that no automorphisms take to an answered one."""
    while spared := {x for matches in automorphisms for x in limits.each(left) if not matches[x] <= left}:
        left = left - spared
    return left


# ------------------------------------------------------------------------------------------------ shattered sets


def check_set(chosen: list[int], table: Table) -> None:
    """Check that these instances of a class with two labels show every pattern, each in a row defined there."""
    undefined = table.code_of.get(Labels())
    rows = table.limits.each(zip(*map(table.column, chosen), strict=True))
    patterns = {row for row in rows if undefined not in row}
    if chosen and len(patterns) < 1 << len(chosen):
        raise InvalidCertificate(
            f"lower.shattered: the class has only {len(patterns)} patterns of {1 << len(chosen)} there"
        )


def check_no_larger_set(bound: int, table: Table) -> None:
    """Search for a shattered set of bound + 1 instances, and refuse the file if there is one.

    A set grows by one instance at a time, while each pattern keeps the 2^k rows that k more instances need.
    """
    labels = [code for cell, code in table.code_of.items() if cell]
    if len(labels) < 2 or bound + 1 >= table.size.bit_length():
        return
    rows = bitset({key: h for h, key in enumerate(table.row_keys())}.values())
    steps = 0

    def grows(patterns: list[int], cuts: list[tuple[int, ...]], more: int) -> bool:
        nonlocal steps
        if not more:
            return True
        least = 1 << more - 1
        for pattern in table.limits.each(sorted(patterns, key=int.bit_count)):
            steps += (4 + len(cuts)) * (1 + table.size // 1024)
            if steps > SET_STEPS:
                raise TooManySets("upper.bound: there are too many sets of instances to try")
            cuts = [c for c in cuts if (c[0] & pattern).bit_count() >= least and (c[1] & pattern).bit_count() >= least]
            if len(cuts) < more:
                return False
        halves = ([pattern & side for pattern in patterns for side in cut] for cut in cuts)
        return any(grows(split, cuts[i + 1 :], more - 1) for i, split in enumerate(halves))

    def cut_at(x: int) -> tuple[int, ...]:
        """Return the rows with one label, and those with the other. An undefined row is on neither side."""
        column = table.column(x)
        return tuple(sorted(rows & bitset(h for h, cell in enumerate(column) if cell == y) for y in labels))

    if grows([rows], sorted(set(map(cut_at, table.limits.each(range(table.width))))), bound + 1):
        raise InvalidCertificate(f"upper.bound: the class shatters {bound + 1} instances")


# ================================================================================================= 3. The front
# -------------------------------------------------------------------------------- the round tables of the models

MISTAKE = Cost(loss=1)
LIE = Cost(loss=1, lies=1)


class ModelRules(Rules):
    """A model's round table, how a file names its predictions and feedback, and what a strategy need not claim."""

    def at(self, x: int) -> "ModelRules":
        return self

    def read_prediction(self, item: Any, place: str) -> Label:
        return self.table.label(item, place)

    def read_shown(self, item: Any, place: str) -> Labels:
        return Labels([self.table.label(item, place)])

    @abstractmethod
    def read_round(self, name: list[Any], place: str) -> tuple[Label | None, Labels]:
        """Read the prediction and the feedback of an entry of upper.states."""

    def is_symmetric(self, moved: dict[Label, Label]) -> bool:
        return True

    def in_use(self, cells: Cells) -> Collection[Label]:
        return self.allowing(cells).keys()

    def allowing(self, cells: Cells) -> dict[Label, set[int]]:
        """Return each prediction in use, with the cells for which it can be right without a lie."""
        found = {y: set[int]() for y in self.table.all_labels} if self.terms.lies else {}
        for cell in self.limits.each(cells):
            for y in self.table.cells[cell]:
                found.setdefault(y, set()).add(cell)
        return found

    def by_popularity(self, allowing: dict[Label, set[int]]) -> list[Label]:
        return sorted(allowing, key=lambda p: (-len(allowing[p]), repr(p)))

    def usual_menu(self, cells: Cells) -> Menu:
        """Make the menu of a strategy that lists none. Where no label is in use, the learner names an empty list."""
        labels = self.by_popularity(self.allowing(cells))
        size = min(self.terms.list_size or 1, len(labels))
        if size > 1 and math.comb(len(labels), min(size, len(labels) - size, 20)) > MAX_LISTS:
            raise InvalidCertificate(f"upper: an instance has more than {MAX_LISTS:,} lists")
        return Menu(self, cells, list(map(Labels, combinations(labels, size))))

    @abstractmethod
    def usual_facts(self, menus: Collection[Menu]) -> Facts:
        """Return the facts of a strategy that claims none. The core confirms them all the same."""

    @property
    def can_lie(self) -> bool:
        return self.terms.lies > 0 and len(self.table.all_labels) > 1


class CellShown(ModelRules):
    """Ldim, LDset and ListLdim: the learner is shown the target's cell or, by a lie, any label."""

    def blocks(self, shown: Labels, cells: Cells) -> list[Block]:
        honest = cells & {self.table.code_of.get(shown)}
        found = [Block(honest, MISTAKE, shown, all_but=True)]
        if self.can_lie and shown <= self.table.all_labels:
            liars = cells - honest - {self.table.code_of.get(Labels())}
            found.append(Block(liars, LIE, shown, all_but=True))
        return [block for block in found if block.cells]

    def feedbacks(self, cells: Cells) -> Iterable[Labels]:
        if self.can_lie:
            return [Labels([y]) for y in sorted(self.table.all_labels, key=repr)]
        return filter(None, map(self.table.cells.__getitem__, sorted(cells)))

    def read_round(self, name: list[Any], place: str) -> tuple[Label | None, Labels]:
        return UNUSED, self.table.labels(name, place)

    def usual_facts(self, menus: Collection[Menu]) -> Facts:
        return Facts(visible=True, halving=not self.terms.lies, factor=Fraction((self.terms.list_size or 1) + 1))


class SetShown(CellShown):
    """LDset, whose feedback is written as a set."""

    shows_right_predictions = True

    def read_shown(self, item: Any, place: str) -> Labels:
        return self.table.labels(item, place)


class MistakeKnown(ModelRules):
    """LDknown: the learner is shown a label that the target allows, and hears that its own was wrong."""

    @cached_property
    def holders(self) -> dict[Label, set[int]]:
        return self.allowing(Cells(range(len(self.table.cells))))

    def blocks(self, shown: Labels, cells: Cells) -> list[Block]:
        (y,) = shown
        able = sorted(cells & self.holders.get(y, set()))
        return [Block(Cells([cell]), MISTAKE, self.table.cells[cell], all_but=True) for cell in able]

    def feedbacks(self, cells: Cells) -> Iterable[Labels]:
        return [Labels([y]) for y in sorted(self.in_use(cells), key=repr)]

    def read_round(self, name: list[Any], place: str) -> tuple[Label | None, Labels]:
        p, y = array(name, place, 2, 2)
        return self.read_prediction(p, place), self.read_shown(y, place)

    def usual_menu(self, cells: Cells) -> Menu:
        """Make the menu without any label whose cells all allow one that is kept."""
        allowing = self.allowing(cells)
        kept: list[Label] = []
        for y in self.limits.each(self.by_popularity(allowing)):
            if not any(allowing[y] <= allowing[other] for other in kept):
                kept.append(y)
        singles = [Labels([y]) for y in kept]
        return Menu(self, cells, singles or [Labels()], singles)

    def usual_facts(self, menus: Collection[Menu]) -> Facts:
        return Facts(visible=True, halving=True, factor=None)


class MistakeUnknown(MistakeKnown):
    """LDunknown: the same, but the learner does not hear whether it was wrong."""

    def blocks(self, shown: Labels, cells: Cells) -> list[Block]:
        wrong = super().blocks(shown, cells)
        return wrong + [block._replace(cost=Cost(loss=0), all_but=False) for block in wrong]

    def usual_facts(self, menus: Collection[Menu]) -> Facts:
        return Facts(visible=False, halving=True, factor=None)


class FamilyShown(ModelRules):
    """SLdim and MSdim: the learner is shown a set of the family that holds the target's label."""

    shows_right_predictions = True

    @cached_property
    def holders(self) -> dict[Labels, Cells]:
        """The cells that each set holds."""
        code = {y: code for cell, code in self.table.code_of.items() for y in cell}
        return {shown: Cells(code[y] for y in shown if y in code) for shown in self.limits.each(self.table.family)}

    def blocks(self, shown: Labels, cells: Cells) -> list[Block]:
        able = cells & self.holders.get(shown, Cells())
        return [Block(able, MISTAKE, shown, all_but=True)] if able else []

    def feedbacks(self, cells: Cells) -> Iterable[Labels]:
        return [shown for shown, able in self.holders.items() if not able.isdisjoint(cells)]

    def allowing(self, cells: Cells) -> dict[Label, set[int]]:
        found: dict[Label, set[int]] = defaultdict(set)
        for shown in self.limits.each(self.feedbacks(cells)):
            able = cells & self.holders[shown]
            for y in shown:
                found[y] |= able
        return found

    def is_symmetric(self, moved: dict[Label, Label]) -> bool:
        labels = Labels(moved)
        parted = (shown for shown in self.holders if labels & shown and not labels <= shown)
        return all(renamed(shown, moved) in self.holders for shown in parted)

    def read_shown(self, item: Any, place: str) -> Labels:
        if type(item) is int:
            return self.table.family[number(item, f"{place} (a set of the family)", 0, len(self.table.family))]
        return self.table.labels(item, place)

    def read_round(self, name: list[Any], place: str) -> tuple[Label | None, Labels]:
        return UNUSED, self.read_shown(number(array(name, place, 1, 1)[0], place), place)

    def usual_facts(self, menus: Collection[Menu]) -> Facts:
        return Facts(visible=True, halving=False, factor=Fraction(1))


class Bandit(ModelRules):
    """BLdim: the learner hears only that it was wrong, which is the empty feedback. That may be a lie."""

    def blocks(self, shown: Labels, cells: Cells) -> list[Block]:
        allowed = {Cells([cell]): self.table.cells[cell] for cell in sorted(cells) if self.table.cells[cell]}
        found = [Block(cell, MISTAKE, labels, all_but=True) for cell, labels in allowed.items()]
        if self.can_lie:
            found += [Block(cell, LIE, labels, all_but=False) for cell, labels in allowed.items()]
        return found

    def feedbacks(self, cells: Cells) -> Iterable[Labels]:
        return [Labels()]

    def read_shown(self, item: Any, place: str) -> Labels:
        raise InvalidCertificate(f"{place}: nothing is shown in this model")

    def read_round(self, name: list[Any], place: str) -> tuple[Label | None, Labels]:
        return self.read_prediction(array(name, place, 1, 1)[0], place), Labels()

    def usual_facts(self, menus: Collection[Menu]) -> Facts:
        return Facts(visible=True, halving=False, factor=trivial_factor(menus))


def trivial_factor(menus: Iterable[Menu]) -> Fraction:
    """Return the factor that follows because no cover needs more replies than there are predictions."""
    most = max([2, *(menu.count for menu in menus)])
    return Fraction(most, most - 1)


class StatedRules(ModelRules):
    """The rules that a file states, in which a prediction and a feedback are positions.

    A *table* holds at some instances, and `outcomes[cell][p][feedback]` is a cost there. A file with one table is that
    table. One with several is only their frame, and has no outcomes of its own.
    """

    predictions: Labels

    def __init__(self, table: Table, terms: Terms, predictions: Sequence[int], feedback_count: int) -> None:
        super().__init__(table, terms)
        self.offered = predictions
        self.predictions = Labels(predictions)
        self.feedback_count = feedback_count
        self.outcomes: dict[Labels, dict[int, dict[int, Cost]]] = {}
        self.table_at: dict[int, StatedRules] = {}
        self.blocks_of = cache(self._blocks_of)

    def at(self, x: int) -> "StatedRules":
        return self.table_at.get(x, self)

    def read_rounds(self, items: Any, place: str, cells: Iterable[int], most_loss: int) -> None:
        """Read the outcomes of these cells, and of any others that are listed."""
        for i, item in enumerate(self.limits.each(array(items, place))):
            where = f"{place}[{i}]"
            record(item, where, "cell outcomes")
            cell = Labels() if item["cell"] is None else self.table.labels(item["cell"], f"{where}.cell")
            if cell in self.outcomes:
                raise InvalidCertificate(f"{where}: the cell is listed twice")
            by_prediction = array(item["outcomes"], f"{where}.outcomes", len(self.offered), len(self.offered))
            outcomes = [self.read_outcomes(some, where, most_loss) for some in by_prediction]
            if len(set(map(bool, outcomes))) > 1:  # the truth is fixed before the prediction
                raise InvalidCertificate(f"{where}: the cell has outcomes for some predictions, and none for others")
            self.outcomes[cell] = dict(zip(self.offered, outcomes, strict=True))
        if any(self.table.cells[cell] not in self.outcomes for cell in cells):
            raise InvalidCertificate(f"{place} lacks a cell of the class")

    def read_outcomes(self, items: Any, place: str, most_loss: int) -> dict[int, Cost]:
        found = {}
        is_priced, budget = self.table.version >= 3, self.terms.budget
        for item in array(items, f"{place}: the outcomes of a prediction", 0):
            feedback, loss, lies, spent, *_ = *array(item, f"{place}: an outcome", 3, 4 if is_priced else 3), 0
            if number(feedback, f"{place}: a feedback", 0, self.feedback_count) in found:
                raise InvalidCertificate(f"{place}: a prediction has the same feedback twice")
            number(lies, f"{place}: lies", 0, self.terms.lies + 1)
            number(spent, f"{place}: what is spent")
            is_infinite = is_priced and loss == INFINITE
            if not is_infinite:
                number(loss, f"{place}: a loss", 0, most_loss + 1)
            found[feedback] = Cost(0, lies, budget + 1) if is_infinite or spent > budget else Cost(loss, lies, spent)
        return found

    def _blocks_of(self, cell: int) -> dict[Labels, list[Block]]:
        answered: dict[tuple[int, Cost], list[Label]] = defaultdict(list)
        for p, outcomes in self.limits.each(self.outcomes.get(self.table.cells[cell], {}).items()):
            for outcome in outcomes.items():
                answered[outcome].append(p)
        found = defaultdict(list)
        for (feedback, cost), predictions in answered.items():
            found[Labels([feedback])].append(Block(Cells([cell]), cost, Labels(predictions), all_but=False))
        return dict(found)

    def blocks(self, shown: Labels, cells: Cells) -> list[Block]:
        return [block for cell in sorted(cells) for block in self.blocks_of(cell).get(shown, ())]

    def feedbacks(self, cells: Cells) -> Iterable[Labels]:
        return sorted({shown for cell in cells for shown in self.blocks_of(cell)}, key=min)

    def in_use(self, cells: Cells) -> Collection[Label]:
        return self.offered

    def is_symmetric(self, moved: dict[Label, Label]) -> bool:
        return moved.keys() <= self.interchangeable

    @cached_property
    def interchangeable(self) -> Labels:
        """The labels in the cells, if the table treats them all alike, and otherwise none."""
        labels = sorted(Labels().union(*self.outcomes), key=repr)
        swap = dict(zip(labels[:2], reversed(labels[:2]), strict=True))
        cycle = dict(zip(labels, labels[1:] + labels[:1], strict=True))
        original = self.without_names({})
        # These two permutations make all others.
        return Labels(labels if self.without_names(swap) == self.without_names(cycle) == original else [])

    def without_names(self, moved: dict[Label, Label]) -> tuple[set[Labels], Counter[Hashable]]:
        """Describe the table once its cells are renamed: a prediction is its replies, and a reply is its costs."""
        images = {cell: renamed(cell, moved) for cell in self.outcomes}
        predictions = Counter[Hashable]()
        for p in self.limits.each(self.offered):
            replies = defaultdict(set)
            for cell, outcomes in self.outcomes.items():
                for feedback, cost in outcomes[p].items():
                    replies[feedback].add((images[cell], cost))
            predictions[frozenset(map(frozenset, replies.values()))] += 1
        return set(images.values()), predictions

    def read_prediction(self, item: Any, place: str) -> Label:
        if number(item, place) not in self.predictions:
            raise InvalidCertificate(f"{place}: the rules have no prediction {item} there")
        return int(item)

    def read_shown(self, item: Any, place: str) -> Labels:
        return Labels([number(item, place, 0, self.feedback_count)])

    def read_round(self, name: list[Any], place: str) -> tuple[Label | None, Labels]:
        p, feedback = array(name, place, 2, 2)
        return self.read_prediction(p, place), self.read_shown(feedback, place)

    def usual_menu(self, cells: Cells) -> Menu:
        """Make the menu with the last of any predictions that have the same outcomes."""
        tables = {cell: self.outcomes[self.table.cells[cell]] for cell in cells}
        numbers = self.limits.each(self.offered)
        alike = {tuple(frozenset(outcomes[p].items()) for outcomes in tables.values()): p for p in numbers}
        allowing: dict[Label, set[int]] = {
            p: {cell for cell in cells if MISTAKE not in tables[cell][p].values()} for p in alike.values()
        }
        return Menu(self, cells, [Labels([p]) for p in self.by_popularity(allowing)])

    def usual_facts(self, menus: Collection[Menu]) -> Facts:
        prices = set[Price]().union(*(menu.prices for menu in menus))
        useful = [menu for menu in menus if menu.is_of_use]
        visible = not self.terms.offsets and prices <= {ONE_MISTAKE}
        if prices <= {FREE, ONE_MISTAKE} and all(menu.is_resolving for menu in useful):
            return Facts(visible, not self.terms.lies, Fraction(2) if visible else None)
        has_factor = visible and all(menu.is_shrinking for menu in useful)
        return Facts(visible, False, trivial_factor(useful) if has_factor else None)


def read_stated_rules(data: Any, table: Table, terms: Terms, most_loss: int) -> StatedRules:
    """Read the rules of a file: one table for all instances, or several."""
    by_instance = table.version >= 3 and type(data) is dict and "tables" in data
    record(data, "rules", f"predictions feedbacks {'tables' if by_instance else 'rounds'}")
    count = len(distinct(array(data["predictions"], "rules.predictions"), "rules.predictions", table.limits))
    feedbacks = len(distinct(array(data["feedbacks"], "rules.feedbacks", 0), "rules.feedbacks", table.limits))
    rules = StatedRules(table, terms, range(count), feedbacks)
    if not by_instance:
        rules.read_rounds(data["rounds"], "rules.rounds", range(len(table.cells)), most_loss)
        return rules
    for i, item in enumerate(table.limits.each(array(data["tables"], "rules.tables"))):
        place = f"rules.tables[{i}]"
        record(item, place, "instances predict rounds")
        offered = [number(p, f"{place}.predict", 0, count) for p in array(item["predict"], f"{place}.predict")]
        distinct(offered, f"{place}.predict", table.limits)
        instances = [table.find(x, "instances", place) for x in array(item["instances"], f"{place}.instances")]
        if not rules.table_at.keys().isdisjoint(instances):
            raise InvalidCertificate(f"{place}: an instance has two tables")
        local = StatedRules(table, terms, offered, feedbacks)
        cells = Cells().union(*map(table.cells_at, table.limits.each(instances)))
        local.read_rounds(item["rounds"], f"{place}.rounds", cells, most_loss)
        rules.table_at |= dict.fromkeys(instances, local)
    if len(rules.table_at) < table.width:
        raise InvalidCertificate("rules.tables lacks an instance")
    return rules


VC = "VC"  # no game: its proof is a shattered set
RULES: dict[str, type[ModelRules]] = {
    "Ldim": CellShown,
    "LDset": SetShown,
    "LDknown": MistakeKnown,
    "LDunknown": MistakeUnknown,
    "SLdim": FamilyShown,
    "MSdim": FamilyShown,
    "BLdim": Bandit,
    "ListLdim": CellShown,
    VC: CellShown,
}
IN_VERSION_1 = ("Ldim", "LDset", "LDknown", "LDunknown", "SLdim", "MSdim")
MULTI_LABEL = ("LDset", "LDknown", "LDunknown")  # in increasing order
WITH_FAMILY = ("SLdim", "MSdim")
WITH_LIES = ("Ldim", "BLdim", "ListLdim")


# ------------------------------------------------------------------------------------------------ reading a file


class Claim(NamedTuple):
    """What a file says that it proves. `lower` and `upper` are the verdict's, in the file's unit."""

    verdict: Verdict
    rules: ModelRules
    lower: int | float
    upper: int | None
    unit: Fraction


def read_version(data: Any) -> int:
    kind = data.get("format") if type(data) is dict else None
    if kind == WIRED_FORMAT:
        raise InvalidCertificate("a wired tree holds no class, so only dimsolve's verify(path, H) can check it")
    if kind == RANDOMIZED_FORMAT:
        raise InvalidCertificate("this is a certificate for a randomised learner; check it with randomized_checker.py")
    if kind == PARAMETER_FORMAT:
        raise InvalidCertificate("this certificate needs parameter_checker.py, in the folder of checker.py")
    if kind != FORMAT:
        raise InvalidCertificate(f'this is not a certificate: it does not say "format": "{FORMAT}"')
    if number(data.get("version"), "version", 1) > VERSION:
        raise InvalidCertificate(f"the file has a newer format than version {VERSION}; update dimsolve")
    return int(data["version"])


def read_model(data: dict[str, Any], version: int) -> str:
    """Return the file's model, and check that the file has the keys that go with it."""
    model = data.get("model")
    is_stated = version > 1 and "rules" in data
    known = tuple(RULES) if version > 1 else IN_VERSION_1
    if is_stated and (type(model) is not str or not model.isidentifier() or model.lower() in map(str.lower, known)):
        raise InvalidCertificate(f"model: {model!r:.40} cannot name a model whose rules the file states")
    if not is_stated and model not in known:
        raise InvalidCertificate(f"model: {model!r:.40} is not one of {', '.join(known)}")
    required = {"gamma": model == "MSdim", "list_size": model == "ListLdim", "rules": is_stated}
    optional = {
        "offsets": is_stated or model == "LDunknown",
        "lies": version > 1 and (is_stated or model in WITH_LIES),
        "unit budget": version > 2 and is_stated,
        "horizon subtable": model != VC,
    }
    record(
        data, "the file", f"format version model class lower {keys_of(required)}", f"upper comment {keys_of(optional)}"
    )
    if model == VC:
        record(data["lower"], "lower", "bound shattered")
    else:
        record(data["lower"], "lower", "bound tree", "nodes")
    in_upper = {
        "states model": True,
        "mixtures": model == "MSdim",
        "helly": version == 2 or (version == 1 and model in WITH_FAMILY),
        "cover": version == 2,
        "cites": version > 1,
        "renamed matched order": version > 1 and model != "MSdim",
        "menus facts": version > 2,
        "weights": version > 2 and is_stated,
    }
    if "upper" in data:
        record(data["upper"], "upper", "bound", "" if model == VC else keys_of(in_upper))
    return str(model)


def keys_of(allowed: dict[str, bool]) -> str:
    return " ".join(keys for keys, is_allowed in allowed.items() if is_allowed)


def read_terms(data: dict[str, Any], table: Table) -> Terms:
    offsets = gamma = None
    if "offsets" in data:
        offsets = tuple(number(n, "an offset") for n in array(data["offsets"], "offsets", table.size, table.size))
    if "gamma" in data:
        gamma = fraction(data["gamma"], "gamma", "between 0 and 1", lambda scale: scale <= 1)
    return Terms(
        lies=number(data.get("lies", 0), "lies", 0, MAX_LIES + 1),
        budget=number(data.get("budget", 0), "budget", 0, MAX_BUDGET + 1),
        horizon=number(data["horizon"], "horizon") if "horizon" in data else None,
        offsets=offsets,
        list_size=number(data["list_size"], "list_size", 1) if "list_size" in data else None,
        gamma=gamma,
    )


def named_rules(model: str, table: Table, terms: Terms) -> ModelRules:
    """Make a named model's round table, if the class fits the model."""
    takes_sets = model in (*MULTI_LABEL, "BLdim") and not terms.lies
    if not takes_sets and max(map(len, table.cells)) > 1:
        game = f"{model} with lies" if terms.lies else model
        raise InvalidCertificate(f"class.rows: {game} needs one label in each cell")
    if model in WITH_FAMILY and not table.family:
        raise InvalidCertificate(f'class has no "family", which {model} needs')
    if model == VC and len(table.code_of.keys() - {Labels()}) > 2:
        raise InvalidCertificate("class.rows: VC needs at most two labels")
    return RULES[model](table, terms)


def family_of(data: dict[str, Any]) -> Family | None:
    """Return the family of a file whose class has been read, in the labels' values, if the model has one."""
    if data["model"] not in WITH_FAMILY:
        return None
    labels = list(map(value_of, data["class"].get("labels", ())))
    sets = data["class"]["family"]
    return frozenset(frozenset(labels[y] if labels and type(y) is int else y for y in as_list(s)) for s in sets)


def as_list(cell: Any) -> list[Any]:
    if cell is None:
        return []
    return cell if type(cell) is list else [cell]


def read_claim(data: Any, limits: Limits, read_table: Callable[[Any, int, Limits], Table] = Table) -> Claim:
    """Read all of a file but its proofs."""
    version = read_version(data)
    model = read_model(data, version)
    table = read_table(data["class"], version, limits)
    terms = read_terms(data, table)
    if "rules" in data:
        rules: ModelRules = read_stated_rules(data["rules"], table, terms, MAX_LOSS if version > 2 else 1)
    else:
        rules = named_rules(model, table, terms)
    is_infinite = version > 2 and "rules" in data and data["lower"]["bound"] == INFINITE
    lower = math.inf if is_infinite else number(data["lower"]["bound"], "lower.bound")
    upper = number(data["upper"]["bound"], "upper.bound") if "upper" in data else None
    subtable = flag(data.get("subtable", False), "subtable")
    if subtable and upper is not None:
        raise InvalidCertificate("a sub-table proves no upper bound")
    if is_infinite and upper is not None:
        raise InvalidCertificate("upper.bound is below lower.bound")
    unit = fraction(data.get("unit", "1"), "unit", "above 0", lambda size: size > 0)

    def in_full(units: int) -> int | Fraction:
        value = units * unit
        return value.numerator if value.denominator == 1 else value

    bounds: tuple[Value, Value | None] = math.inf, math.inf
    if not is_infinite:
        bounds = in_full(int(lower)), None if upper is None else in_full(upper)
    verdict = Verdict(
        model,
        *bounds,
        table.size,
        table.width,
        gamma=terms.gamma,
        offsets=terms.offsets and tuple(map(in_full, terms.offsets)),
        horizon=terms.horizon,
        subtable=subtable,
        list_size=terms.list_size,
        lies=terms.lies,
        own_model="rules" in data,
        family=family_of(data),
        budget=data.get("budget"),
    )
    return Claim(verdict, rules, lower, upper, unit)


def read_edge(item: Any, place: str, rules: ModelRules) -> Edge:
    """Read all of an edge but its child."""
    if rules.terms.gamma is not None:
        record(item, place, "show child weight")
    elif rules.terms.list_size:
        record(item, place, "show child")
    elif isinstance(rules, StatedRules) and rules.table.version > 2 and rules.terms.horizon is None:
        record(item, place, "show child", "predict again")
    else:
        record(item, place, "child" if isinstance(rules, Bandit) else "show child", "predict")
    shown = rules.read_shown(item["show"], f"{place}.show") if "show" in item else Labels()
    predictions = None
    if "predict" in item:
        listed = array(item["predict"], f"{place}.predict", 0)
        predictions = Labels(rules.read_prediction(p, f"{place}.predict") for p in listed)
    share = number(item.get("weight", 1), f"{place}.weight", 1)
    return Edge(predictions, shown, 0, share, flag(item.get("again", False), f"{place}.again"))


def read_renaming(item: Any, place: str, rules: ModelRules) -> Renaming:
    """Read all of a renamed node but its original."""
    table = rules.table
    record(item, place, "renamed", "hypotheses instances labels")

    def rename(moved: dict[Any, Any], old: Label, new: Label, key: str) -> None:
        if moved.setdefault(old, new) != new:
            raise InvalidCertificate(f"{place}.{key}: {old!r:.40} is renamed twice")

    renaming = Renaming({}, {}, {})
    for key, kind, moved in (
        ("hypotheses", "names", renaming.hypotheses),
        ("instances", "instances", renaming.instances),
    ):
        for pair in array(item.get(key, []), f"{place}.{key}", 0):
            old, new = (table.find(one, kind, f"{place}.{key}") for one in array(pair, f"{place}.{key}: a pair", 2, 2))
            rename(moved, old, new, key)
    for triple in array(item.get("labels", []), f"{place}.labels", 0):
        x, y, z = array(triple, f"{place}.labels: an entry", 3, 3)
        at_x = renaming.labels.setdefault(table.find(x, "instances", f"{place}.labels"), {})
        rename(at_x, table.label(y, place), table.label(z, place), "labels")
    return renaming


def read_tree(lower: dict[str, Any], rules: ModelRules) -> list[Node]:
    """List every node after its children, and the root last. A number names an earlier node, so there is no cycle."""
    table = rules.table
    nodes: list[Node] = []
    named: list[int] = []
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
        predictions, shown, _, share, again = read_edge(item, place, rules)
        return Edge(shared(predictions), shared(shown), node(item["child"], f"{place}.child"), share, again)

    for i, item in enumerate(array(lower.get("nodes", []), "lower.nodes", 0)):
        named.append(node(item, f"lower.nodes[{i}]"))
    root = node(lower["tree"], "lower.tree")
    return nodes[: root + 1]


def read_menus(items: Any, rules: ModelRules) -> list[Menu]:
    """Return the menu of each instance. The last menu takes all that no other lists."""
    table = rules.table
    menu_at: dict[int, Menu] = {}
    for i, item in enumerate(rules.limits.each(array(items, "upper.menus"))):
        place = f"upper.menus[{i}]"
        if i == len(items) - 1:
            record(item, place, "predict", "show")
            instances = [x for x in range(table.width) if x not in menu_at]
        else:
            listed = array(record(item, place, "predict instances", "show")["instances"], f"{place}.instances")
            instances = [table.find(x, "instances", f"{place}.instances") for x in listed]
        if not menu_at.keys().isdisjoint(instances):
            raise InvalidCertificate(f"{place}: an instance has two menus")
        by_rules = defaultdict(list)
        for x in instances:
            by_rules[rules.at(x)].append(x)
        for local, some in (by_rules or {rules: []}).items():
            if len(some) == table.width and local is rules:  # this spares a look at every cell
                cells = Cells(range(len(table.cells)))
            else:
                cells = Cells().union(*map(table.cells_at, rules.limits.each(some)))
            menu_at |= dict.fromkeys(some, read_menu(item, place, cells, local))
    return [menu_at[x] for x in range(table.width)]


def read_menu(item: dict[str, Any], place: str, cells: Cells, rules: ModelRules) -> Menu:
    choices = array(item["predict"], f"{place}.predict", 1, MAX_LISTS if rules.terms.list_size else math.inf)
    rules.limits.hold(len(choices) * len(choices) // 16, "the replies")
    if rules.terms.list_size:
        predictions = [rules.table.labels(some, f"{place}: a list", rules.terms.list_size) for some in choices]
    else:
        predictions = [Labels([rules.read_prediction(p, f"{place}.predict")]) for p in choices]
    if "show" not in item:
        return Menu(rules, cells, predictions)
    shown = [rules.read_shown(some, f"{place}.show") for some in array(item["show"], f"{place}.show", 0)]
    return Menu(rules, cells, predictions, shown)


def read_weights(items: Any, rules: Rules) -> Weights:
    """Read a table whose needs rise from 1, and in which a hypothesis with more lies left weighs no less."""
    weights = Weights([], [])
    budget, lies = rules.terms.budget, rules.terms.lies
    for i, item in enumerate(array(items, "upper.weights")):
        place = f"upper.weights[{i}]"
        need, *row = array(item, place, 2, budget + 2)
        least, below = (weights.needs[-1] + 1, MAX_NEED) if i else (1, 2)
        weights.needs.append(number(need, f"{place}: the need", least, below))
        weights.rows.append([])
        for some in rules.limits.each(row):
            weight = [number(n, f"{place}: a weight", 0, CERTAIN + 1) for n in array(some, place, lies + 1, lies + 1)]
            if weight != sorted(weight):
                raise InvalidCertificate(f"{place}: a weight falls as the lies that are left rise")
            weights.rows[-1].append(tuple(weight))
    return weights


def read_claimed_facts(item: Any, place: str) -> Facts:
    record(item, place, "", "visible halving factor overlap finite settles heaviest")
    flags = {key: flag(item.get(key, False), f"{place}.{key}") for key in ("visible", "halving", "finite", "settles")}
    factor = fraction(item["factor"], f"{place}.factor", "from 1 up", lambda g: g >= 1) if "factor" in item else None
    span = f"below 1, with a denominator of at most {FINEST_OVERLAP}"
    overlap = fraction(
        item.get("overlap", "0"), f"{place}.overlap", span, lambda c: c < 1 and c.denominator <= FINEST_OVERLAP
    )
    heaviest = None
    if "heaviest" in item:
        loss, spent = array(item["heaviest"], f"{place}.heaviest", 2, 2)
        place = f"{place}.heaviest"
        heaviest = number(loss, f"{place}: the loss", 1, MAX_LOSS + 1), number(spent, place, 0, MAX_BUDGET + 2)
    return Facts(flags["visible"], flags["halving"], factor, overlap, flags["finite"], flags["settles"], heaviest)


def read_facts(upper: dict[str, Any], rules: ModelRules, menus: Collection[Menu]) -> Facts:
    if "facts" in upper:
        facts = read_claimed_facts(upper["facts"], "upper.facts")
        return facts._replace(weights=read_weights(upper["weights"], rules)) if "weights" in upper else facts
    if "weights" in upper:
        raise InvalidCertificate('upper has no "facts", which its weights need')
    facts = rules.usual_facts(menus)
    factors = [facts.factor] if facts.factor else []
    if "helly" in upper:  # versions 1 and 2 claim a factor by the most or the fewest replies in a cover
        factors.append(1 + Fraction(1, number(upper["helly"], "upper.helly", 2) - 1))
    if "cover" in upper:
        factors.append(Fraction(number(upper["cover"], "upper.cover", 2)))
    return facts._replace(factor=max(factors, default=None))


def read_board(upper: dict[str, Any], claim: Claim) -> tuple[ModelRules, Board, State | None]:
    """Return the round table of a strategy, its board, and its start unless counting refutes that."""
    rules, model = claim.rules, claim.verdict.model
    if upper["bound"] < claim.lower or upper["bound"] < max(rules.terms.offsets or [0]):
        raise InvalidCertificate("upper.bound is below lower.bound or an offset")
    played = upper.get("model", model)
    if played != model:
        if model not in MULTI_LABEL or played not in MULTI_LABEL[MULTI_LABEL.index(model) :]:  # U8
            raise InvalidCertificate(f"upper.model: a strategy for {played!r:.40} does not bound {model}")
        rules = named_rules(played, rules.table, rules.terms)
    if "menus" in upper:
        menu_at = read_menus(upper["menus"], rules)
    else:
        usual_menu = cache(lambda local, cells: local.usual_menu(cells))
        menu_at = [
            usual_menu(rules.at(x), rules.table.cells_at(x)) for x in rules.limits.each(range(rules.table.width))
        ]
    board = Board(rules, menu_at, read_facts(upper, rules, set(menu_at)))
    return rules, board, board.start(upper["bound"] + 1)


def read_step(step: list[Any], place: str, rules: ModelRules, board: Board) -> tuple[int, Reply]:
    """Read an entry of upper.states, without its parent."""
    x = rules.table.find(array(step, f"{place}, after the parent,", 2)[0], "instances", f"{place}: the instance")
    reply = board.menu_at[x].reply(*rules.at(x).read_round(step[1:], place))
    if not board.is_usual(reply):
        raise InvalidCertificate(f"{place}: the round has other prices than those in the menus")
    return x, reply


def read_links(upper: dict[str, Any], key: str, count: int, table: Table) -> Iterator[list[int]]:
    """Yield the entries of upper.cites, upper.renamed or upper.matched: states, then hypotheses, then instances."""
    for i, entry in enumerate(table.limits.each(array(upper.get(key, []), f"upper.{key}", 0))):
        place = f"upper.{key}[{i}]"
        size = len(array(entry, place, 4 if key == "matched" else 2))
        states, rows = {"cites": (size, size), "renamed": (2, size), "matched": (2, 4)}[key]
        if (size - rows) % 2:
            raise InvalidCertificate(f"{place}: the instances must come in pairs")
        found = [number(n, f"{place}: a state", 0, count) for n in entry[:states]]
        found += [table.find(h, "names", place) for h in entry[states:rows]]
        yield found + [table.find(x, "instances", place) for x in entry[rows:]]


def read_ranks(upper: dict[str, Any], table: Table) -> list[int]:
    """Return the place of each hypothesis in upper.order."""
    if "order" not in upper:
        return list(range(table.size))
    ranks = [-1] * table.size
    for rank, h in enumerate(table.limits.each(array(upper["order"], "upper.order", table.size, table.size))):
        ranks[table.find(h, "names", "upper.order")] = rank
    if -1 in ranks:
        raise InvalidCertificate("upper.order holds a hypothesis twice")
    return ranks


def read_mixtures(items: Any, table: Table, count: int) -> dict[tuple[int, int], dict[Label, int]]:
    """Return the learner's distribution at each state and instance where it draws."""
    found = {}
    for i, item in enumerate(table.limits.each(array(items, "upper.mixtures", 0))):
        place = f"upper.mixtures[{i}]"
        pairs = (array(pair, place, 2, 2) for pair in array(record(item, place, "weights at")["weights"], place))
        weights = {table.label(label, place): number(share, f"{place}: a weight", 1) for label, share in pairs}
        for pair in array(item["at"], f"{place}.at"):
            n, x = array(pair, f"{place}.at", 2, 2)
            found[number(n, f"{place}.at", 0, count), table.find(x, "instances", place)] = weights
    return found


def read_strategy(upper: dict[str, Any], rules: ModelRules, board: Board, start: State) -> Strategy:
    table = rules.table
    rounds, depths = [], [0]
    under = defaultdict(list)
    for n, entry in enumerate(rules.limits.each(array(upper.get("states", []), "upper.states", 0)), 1):
        parent = number(array(entry, place_of(n))[0], f"{place_of(n)}: the parent", 0, n)
        rounds.append((parent, *read_step(entry[1:], place_of(n), rules, board)))
        depths.append(depths[parent] + 1)
        under[parent].append(n)
    count = len(depths)
    for n, *cited in read_links(upper, "cites", count, table):
        under[n] += cited
    counts_anywhere = table.version == 1
    hold_states(board, start, count if counts_anywhere else max([0, *map(len, under.values())]), max(depths))
    likenesses = [Likeness(n, t, rest, []) for n, t, *rest in read_links(upper, "renamed", count, table)]
    likenesses += [Likeness(n, t, [], rest) for n, t, *rest in read_links(upper, "matched", count, table)]
    mixtures = read_mixtures(upper.get("mixtures", []), table, count)
    return Strategy(rounds, under, likenesses, read_ranks(upper, table), mixtures, counts_anywhere)


def check_upper(upper: dict[str, Any], claim: Claim) -> None:
    rules, board, start = read_board(upper, claim)
    if start:
        check_strategy(read_strategy(upper, rules, board, start), board, start)


def check_shattered(items: Any, claim: Claim) -> None:
    """Check both bounds on the VC dimension."""
    table = claim.rules.table
    if claim.lower >= table.size.bit_length():
        raise InvalidCertificate(f"lower.bound: {table.size} hypotheses cannot shatter {claim.lower} instances")
    chosen = array(items, "lower.shattered", int(claim.lower), claim.lower)
    check_set([table.find(x, "instances", "lower.shattered") for x in chosen], table)
    if claim.upper is not None:
        check_no_larger_set(claim.upper, table)


@contextmanager
def shallow() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise InvalidCertificate("the file is nested too deeply; list deep subtrees in lower.nodes") from None


@shallow()
def check_proofs(data: Any, limits: Limits) -> Claim:
    """Return the claim of a certificate's JSON value. Raise `InvalidCertificate` unless all of it is proved."""
    claim = read_claim(data, limits)
    if claim.verdict.model == VC:
        check_shattered(data["lower"]["shattered"], claim)
        return claim
    check_tree(read_tree(data["lower"], claim.rules), claim.lower, claim.rules)
    if "upper" in data:
        check_upper(data["upper"], claim)
    return claim


def check(data: Any, limits: Limits) -> Verdict:
    return check_proofs(data, limits).verdict


# ============================================================================== 4. Folders, and the command line

TABLE = "table.csv"
COLUMNS = ["|H|", "|X|", "game", "lower", "upper", "certificate"]  # after the parameters
PART = " on a sub-table"
CLAIMS, CLAIM_COLUMNS = "claims.csv", ["claim", "outcome"]
FOLDER_VERSION = 2  # of a folder that holds this file; the checker of version 1 has no such line


class Proved(NamedTuple):
    """A valid file."""

    verdict: str
    line: list[str]  # what a table must say of it: COLUMNS, but for the last
    family: Family | None
    cells: Callable[[], Hashable]  # gives equal values for equal classes
    labels: int  # that its class lists


def as_line(verdict: Verdict, text_of: Callable[[Any], str] = str) -> list[str]:
    """Return what a folder's table says of a verdict."""
    game = verdict.game
    if verdict.own_model:
        game += " by the file's rules"
    if verdict.subtable:
        game += PART
    upper = "" if verdict.upper is None else text_of(verdict.upper)
    return [str(verdict.hypotheses), str(verdict.instances), game, text_of(verdict.lower), upper]


def read_lines(folder: Path, name: str = TABLE, columns: list[str] = COLUMNS) -> tuple[list[str], list[list[str]]]:
    """Return the parameters of one of a folder's tables, which come before its other columns, and its lines."""
    path = folder / name
    if not path.is_file():
        raise InvalidCertificate(f"{folder} has no {name}; name its certificates one by one")
    try:
        text = path.read_text("utf-8-sig")
        parting = re.search(rf"([,;\t]) *\"?{columns[-1]}\"? *$", text, re.MULTILINE)  # a spreadsheet has its own
        rows = csv.reader(text.split("\n"), delimiter=parting[1] if parting else ",", strict=True)
        header, *lines = [list(map(str.strip, row)) for row in rows if "".join(row).strip()] or [[]]
    except (UnicodeError, csv.Error) as error:
        raise InvalidCertificate(f"{path} is not CSV in UTF-8: {error}") from None
    if header[-len(columns) :] != columns or not lines or any(len(line) != len(header) for line in lines):
        raise InvalidCertificate(f"{path} needs a header that ends in {','.join(columns)}, and whole lines below it")
    if not all(cell.isprintable() for line in (header, *lines) for cell in line):
        raise InvalidCertificate(f"{path} holds a control character")
    names = Counter(name.removeprefix("'") for name in header[: -len(columns)])
    if repeated := [name for name, count in names.items() if count > 1]:
        raise InvalidCertificate(f"{path} has the column {repeated[0]!r:.40} twice")
    return header[: -len(columns)], lines


def certificates_in(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir() if re.fullmatch(r"(?i)[^.].*\.json(\.gz)?", path.name)}


def check_nothing_unlisted(folder: Path, listed: Iterable[str]) -> None:
    """Refuse a file that no line names, which would pass for a checked one. A folder of version 1 may have some."""
    checker = folder / "checker.py"
    is_version_1 = checker.is_file() and b"FOLDER_VERSION" not in checker.read_bytes()
    unlisted = certificates_in(folder).difference(listed)
    if unlisted and not is_version_1:
        raise InvalidCertificate(f"{folder} holds {min(unlisted)!r:.80}, which {TABLE} does not list")


def check_line(stated: list[str], proved: Proved, name: str) -> None:
    """Check that a line says what its file proves. The tables of version 1 leave the family out of the game."""
    for column, ours, theirs in zip(COLUMNS, proved.line, stated, strict=False):
        spellings = [ours]
        if column == "game" and proved.family:
            family = f"family {family_text(proved.family)}"
            spellings.append(ours.replace(f"({family})", "").replace(f"; {family}", ""))
        if theirs.removeprefix("'") not in spellings:  # an apostrophe keeps a spreadsheet from making 1/3 a date
            raise InvalidCertificate(f"the table has {column} {theirs!r:.200}, but {name} has {ours!r:.200}")


def check_claims(folder: Path, parameters: list[str], proved: dict[tuple[str, ...], list[Any]]) -> list[str]:
    """Have claim_checker.py, which must lie beside this file, check a folder's claim. Return its sentences."""
    beside = Path(__file__).with_name("claim_checker.py")
    if not beside.is_file():
        raise InvalidCertificate(f"{folder} has {CLAIMS}, but {beside.name} does not lie beside the checker")
    other = runpy.run_path(str(beside))
    stated_parameters, lines = read_lines(folder, CLAIMS, CLAIM_COLUMNS)
    if stated_parameters != parameters:
        raise InvalidCertificate(f"{folder / CLAIMS} must have the parameters of {TABLE}")
    try:
        return list(other["check"](parameters, lines, proved))
    except other["Refused"] as error:
        raise InvalidCertificate(f"{folder / CLAIMS}: {error}") from None


def check_all(
    paths: Sequence[str],
    prove: Callable[[Path, dict[str, str] | None], Proved],
    tell: Callable[[str], None] = print,
    program: str = "",
) -> bool:
    """Say whether every file is valid, and every folder's files prove its table.

    `prove` checks one file. For a line of a table it is also given the line's parameters.
    """
    faults: list[str] = []

    @contextmanager
    def noting(place: object) -> Iterator[None]:
        try:
            yield
        except InvalidCertificate as error:
            faults.append(f"{place}{error}")
            print(f"{program}invalid certificate: {faults[-1]}", file=sys.stderr)

    def check_folder(folder: Path) -> None:
        parameters, lines = read_lines(folder)
        earlier_faults = len(faults)
        classes: dict[tuple[str, ...], Hashable] = {}
        families: dict[tuple[str, ...], Family] = {}
        by_point: dict[tuple[str, ...], list[tuple[list[str], int]]] = defaultdict(list)
        for *values, name in lines:
            point, stated = tuple(values[: len(parameters)]), values[len(parameters) :]
            arguments = dict(zip(parameters, point, strict=True))
            place = ", ".join(f"{key} = {value}" for key, value in arguments.items()) or name
            with noting(f"{folder / TABLE}: {place}, {stated[2]}: "):
                if Path(name).name != name or not (folder / name).is_file():
                    raise InvalidCertificate(f"the folder has no certificate {name!r:.80}")
                proved = prove(folder / name, arguments)
                check_line(stated, proved, name)
                if not stated[2].endswith(PART):
                    cells = proved.cells()
                    if classes.setdefault(point, cells) != cells:
                        raise InvalidCertificate(f"{name} is about another class than an earlier line for this point")
                if proved.family and families.setdefault(point, proved.family) != proved.family:
                    raise InvalidCertificate(f"{name} is about another family than an earlier line for this point")
                by_point[point].append((proved.line, proved.labels))
                tell(f"valid: {place}: {proved.verdict}")
        check_nothing_unlisted(folder, (line[-1] for line in lines))
        exact = [line for line in lines if line[-3] == line[-2]]
        if len(faults) == earlier_faults:
            tell(f"valid: all {len(lines)} lines of {folder / TABLE} are proved, {len(exact)} of them as exact values")
            for sentence in check_claims(folder, parameters, by_point) if (folder / CLAIMS).exists() else ():
                tell(f"valid: {sentence}")

    for path in map(Path, paths):
        place = f"{path}: " if len(paths) > 1 else ""
        with noting(place):
            if path.is_dir():
                check_folder(path)
            else:
                tell(f"valid: {place}{prove(path, None).verdict}")
    return not faults


def class_text(data: dict[str, Any], rows: Iterable[Iterable[Any]]) -> tuple[list[list[str]], list[list[str]]]:
    """Write out a valid file's class, given its rows: the table under a header, and then the labels and the family."""
    labels = data.get("labels")

    def name_text(value: Any) -> str:
        is_tuple = type(value) is dict and type(value.get("tuple")) is list
        return f"({', '.join(map(name_text, value['tuple']))})" if is_tuple else json.dumps(value)

    def cell_text(item: Any) -> str:
        values = (labels[y] if labels and type(y) is int else y for y in as_list(item))
        return "|".join(sorted(set(map(name_text, values)))) or "*"

    cells = [list(map(cell_text, row)) for row in rows]
    names, instances = data.get("names", range(len(cells))), data.get("instances", range(len(cells[0])))
    table = [["", *map(name_text, instances)]]
    table += [[name_text(h), *row] for h, row in zip(names, cells, strict=True)]
    lists = [("labels", name_text), ("family", cell_text)]
    return table, [[f"{key}:", *map(text_of, data[key])] for key, text_of in lists if key in data]


def randomized_verdict(data: dict[str, Any], lower: Any, upper: Any) -> Verdict:
    """Return the verdict on a randomised game's file, with the bounds that its own checker has read."""
    rows = data["class"]["rows"]
    given = {key: data[key] for key in ("quantity", "horizon", "list_size", "lies") if key in data}
    own_model = "rules" in data
    return Verdict(
        data["model"], lower, upper, len(rows), len(rows[0]), own_model=own_model, family=family_of(data), **given
    )


def check_randomized(text: bytearray, limits: Limits) -> tuple[dict[str, Any], str] | None:
    """Have a randomised game's file checked by the checker for those, which must lie beside this one.

    Return its JSON value and that checker's verdict, or None if it is no such file.
    """
    beside = Path(__file__).with_name("randomized_checker.py")
    if RANDOMIZED_FORMAT.encode() not in text or not beside.is_file():
        return None
    other = runpy.run_path(str(beside))
    try:
        data = other["parse"](text)
        if type(data) is not dict or data.get("format") != RANDOMIZED_FORMAT:
            return None
        other["check"](data, limits.max_bytes)
    except other["InvalidCertificate"] as error:
        raise InvalidCertificate(str(error)) from None
    return data, other["verdict"](data)


def check_parameter(
    data: Any, other: dict[str, Any], limits: Limits, read_table: Callable[..., Table] = Table, proofs: bool = True
) -> tuple[Verdict, Table]:
    """Read the file of a combinatorial parameter, and have it checked by the names of parameter_checker.py."""
    record(data, "the file", "format version model class lower", "upper")
    try:
        lower, upper = other["read_claim"](data)
        table = read_table(data["class"], VERSION, limits)
        if not table.positions["labels"] or any(len(cell) != 1 for cell in table.cells):
            raise InvalidCertificate(f"class: {data['model']} needs a list of labels, and one label in each cell")
        if proofs:
            limits.hold(24 * table.size * table.width, "the class")
            labels = [label for (label,) in table.cells]
            rows = (tuple(map(labels.__getitem__, row)) for row in table.rows)
            other["check"](data, rows, len(table.positions["labels"]), limits.poll)
    except other["Refused"] as error:
        raise (TooManySets if isinstance(error, other["TooLong"]) else InvalidCertificate)(str(error)) from None
    return Verdict(data["model"], lower, upper, table.size, table.width), table


def prove_alone(path: Path, limits: Limits, shows_class: bool) -> Proved:
    text = read(path, limits)
    if randomized := check_randomized(text, limits):
        data, sentence = randomized
        verdict = randomized_verdict(data, data["lower"]["bound"], data.get("upper", {}).get("bound"))
    else:
        data = parse(text, limits)
        beside = Path(__file__).with_name("parameter_checker.py")
        if type(data) is dict and data.get("format") == PARAMETER_FORMAT and beside.is_file():
            verdict, coded = check_parameter(data, runpy.run_path(str(beside)), limits)
        else:
            claim = check_proofs(data, limits)
            verdict, coded = claim.verdict, claim.rules.table
        verdict = replace(verdict, compared=False)
        sentence = str(verdict)

    def written() -> tuple[list[list[str]], list[list[str]]]:
        table = data["class"]
        if "rows" in table:
            return class_text(table, table["rows"])
        return class_text(table, ([table["cells"][code] for code in row] for row in coded.rows))

    if shows_class:
        for row in chain(*written()):
            print(*row, sep="\t")

    def cells() -> Hashable:
        return digest([row[1:] for row in written()[0][1:]])

    return Proved(sentence, as_line(verdict), verdict.family, cells, len(data["class"].get("labels", ())))


def main() -> int:
    parser = argparse.ArgumentParser(description="Check dimsolve certificates, or a folder of them against its table.")
    parser.add_argument("paths", nargs="+", metavar="FILE_OR_FOLDER")
    parser.add_argument("--show-class", action="store_true", help="print the class of each valid file")
    parser.add_argument("--max-bytes", type=int, default=MAX_BYTES, help="the largest file to read, unpacked")
    args = parser.parse_args()
    limits = Limits(args.max_bytes)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return 0 if check_all(args.paths, lambda path, _: prove_alone(path, limits, args.show_class)) else 1
    except (OSError, MemoryError) as error:
        print(f"cannot check the file: {str(error) or 'out of memory'}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
