"""Check a dimsolve certificate:  python checker.py FILE

This file stands alone, and needs only Python 3.10 or later. docs/certificates.md gives the format, and proves the
rules that are named here (T1 to T4 for the tree, U1 to U9 for the learner's strategy). Exit status: 0 valid,
1 invalid, 2 unreadable.
"""

import argparse
import gzip
import json
import math
import re
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from itertools import accumulate, combinations, islice, product
from operator import or_
from os import PathLike
from typing import Any, NamedTuple

FORMAT, VERSION = "dimsolve-certificate", 2
MAX_BYTES = 256 << 20  # of a file, unpacked
STATE_BYTES = 8  # the listed states may take this many times as much memory
HELLY_STEPS = 1_000_000
MAX_LIES, MAX_LISTS, MAX_SPREAD = 500, 50_000, 100_000

MULTI_LABEL = ("LDset", "LDknown", "LDunknown")  # in increasing order
WITH_FAMILY = ("SLdim", "MSdim")
SHOWS_A_SET = ("LDset", *WITH_FAMILY)
WITH_LIES = ("Ldim", "BLdim", "ListLdim")
IN_VERSION_1 = ("Ldim", *MULTI_LABEL, *WITH_FAMILY)
MODELS = (*IN_VERSION_1, "BLdim", "ListLdim")

Label = int | str
Labels = frozenset[Label]
Fates = dict[Labels, tuple[int, int]]  # the cells that can give a reply, each with its loss and its lies


class InvalidCertificate(ValueError):
    """The file is damaged, or does not prove what it claims. The message says where."""


# ---------------------------------------------------------------------------------------------------- reading


def read(path: str | PathLike[str], max_bytes: int = MAX_BYTES) -> Any:
    """The JSON value in a file, which may be gzipped."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise ValueError("an object has the same key twice")
        return found

    with open(path, "rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        try:
            text = bytearray()
            while len(text) <= max_bytes and (chunk := stream.read(1 << 20)):
                text += chunk
            if len(text) <= max_bytes:
                return json.loads(text, object_pairs_hook=unique)
        except RecursionError:
            raise InvalidCertificate("the file is nested too deeply") from None
        except (ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InvalidCertificate(f"the file is damaged, or is not JSON: {error}") from None
    raise InvalidCertificate(f"the file holds more than {max_bytes:,} bytes; --max-bytes raises the limit")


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


class Table:
    """The class: rows[h][x] is the set of labels that hypothesis h allows at instance x; empty if it is undefined."""

    def __init__(self, data: Any, version: int) -> None:
        record(data, "class", "rows", "labels instances names family format version")
        rows = array(data["rows"], "class.rows")
        self.size, self.width = len(rows), len(array(rows[0], "class.rows[0]"))
        self.positions: dict[str, dict[object, int]] = defaultdict(dict)
        for key, length in (("labels", None), ("instances", self.width), ("names", self.size)):
            if key in data:
                values = array(data[key], f"class.{key}", length or 1, length or math.inf)
                self.positions[key] = {(repr(v),) if type(v) in (dict, list) else v: i for i, v in enumerate(values)}
                if len(self.positions[key]) < len(values):
                    raise InvalidCertificate(f"class.{key} holds a value twice")
        cell = cache(lambda *labels: self.labels(list(labels), "a cell"))
        alone = cache(lambda item: Labels() if item is None and version > 1 else cell(item))
        self.rows: list[tuple[Labels, ...]] = []
        for h, row in enumerate(rows):
            try:
                row = array(row, "it", self.width, self.width)
                self.rows.append(tuple([cell(*item) if type(item) is list else alone(item) for item in row]))
            except (InvalidCertificate, TypeError) as error:
                raise InvalidCertificate(f"class.rows[{h}] is not a row of labels: {error}") from None
        sets = array(data["family"], "class.family") if "family" in data else []
        self.family = [self.labels(labels, f"class.family[{i}]") for i, labels in enumerate(sets)]
        self.cells = set[Labels]().union(*self.rows)
        self.all_labels = Labels(self.positions["labels"].values()).union(*self.cells, *self.family)
        self.cells_at = cache(lambda x: frozenset(row[x] for row in self.rows))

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


@dataclass(frozen=True)
class Verdict:
    """What a certificate proves about the class that it carries. `upper` is None if it proves no upper bound.

    With `offsets` or a `horizon` the bounds are those of that game, not of the plain dimension. A `subtable` is a
    part of a larger class. An `own_model` is one whose rules the file states.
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

    @property
    def game(self) -> str:
        """The model, with every parameter that changes its value."""
        values = {"gamma": self.gamma, "list_size": self.list_size, "lies": self.lies or None, "horizon": self.horizon}
        given = [f"{key} {value}" for key, value in values.items() if value is not None]
        if self.offsets is not None:
            given.append(f"offsets {','.join(map(str, self.offsets[:12]))}{',...' * (len(self.offsets) > 12)}")
        return f"{self.model}({'; '.join(given)})" if given else self.model

    def __str__(self) -> str:
        name = self.game
        claim = f"{name} = {self.lower}" if self.lower == self.upper else f"{self.lower} <= {name} <= {self.upper}"
        if self.upper is None:
            claim = f"{name} >= {self.lower} (no upper bound is proved)"
        kind = "model in the file, on the " * self.own_model + ("sub-table" if self.subtable else "class")
        return f"{claim} for the {kind} in the file (hypotheses: {self.hypotheses}, instances: {self.instances})"


class Rules:
    """One round of the claim's model. The prediction None stands for a label that is in use nowhere.

    An own model's predictions and feedback are positions, and own[cell][p][feedback] is the loss and the lies.
    """

    def __init__(self, table: Table, claim: Verdict, stated: Any = None) -> None:
        self.table, self.claim, self.model, self.family = table, claim, claim.model, set(table.family)
        self.holding, self.fates = cache(self._holding), cache(self._fates)
        self.own: dict[Labels, list[dict[Label, tuple[int, int]]]] = {}
        if claim.own_model:
            record(stated, "rules", "predictions feedbacks rounds")
            predictions = array(stated["predictions"], "rules.predictions")
            self.counts = len(predictions), len(array(stated["feedbacks"], "rules.feedbacks", 0))
            for i, item in enumerate(array(stated["rounds"], "rules.rounds")):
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

    def _holding(self, x: int) -> dict[Label, list[Labels]]:
        """Each label in use at x, with the cells for which it can be right without a lie."""
        found, cells = defaultdict[Label, list[Labels]](list), self.table.cells_at(x)
        if self.own:  # every prediction, with the cells for which it is never wrong without a lie
            return {p: [c for c in cells if (1, 0) not in self.own[c][p].values()] for p in range(self.counts[0])}
        found.update({y: [] for y in self.table.all_labels if self.claim.lies})
        for truth in self.family if self.model in WITH_FAMILY else cells:
            held = cells & {Labels([y]) for y in truth} if self.model in WITH_FAMILY else [truth]
            for y in truth if held else ():
                found[y] += held
        return dict(found)

    def _fates(self, x: int, p: Label | None, shown: Labels) -> Fates:
        """The cells that can give this reply to p. Where a built-in model's mistake is known, it must be one."""
        cells, lying = self.table.cells_at(x), self.claim.lies and len(self.table.all_labels) > 1
        if self.own:
            outcomes = ((cell, self.own[cell][int(p or 0)]) for cell in cells)
            return {cell: found[feedback] for cell, found in outcomes for feedback in shown if feedback in found}
        if self.model == "BLdim":
            return {cell: (1, p in cell) for cell in cells if cell and (lying or p not in cell)}
        if self.model in ("LDknown", "LDunknown"):
            able = self.holding(x).get(next(iter(shown)), ())
            return {cell: (p not in cell, 0) for cell in able if p not in cell or self.model == "LDunknown"}
        if p in shown:
            return {}
        if self.model in WITH_FAMILY:
            return {Labels([y]): (1, 0) for y in shown if shown in self.family}
        if lying and shown <= self.table.all_labels:
            return {cell: (1, cell != shown) for cell in cells if cell}
        return {shown: (1, 0)}


# ---------------------------------------------------------------------------------- the lower bound: a tree


class Edge(NamedTuple):
    predictions: Labels | None  # None: every label that no other edge lists
    shown: Labels  # of one label, unless the model shows a set; empty for BLdim
    child: int
    weight: int


class Node(NamedTuple):
    place: str
    subject: int  # the instance, or a leaf's witness
    edges: list[Edge]


def read_tree(lower: dict[str, Any], rules: Rules) -> list[Node]:
    """Every node after its children, and the root last. A number names an earlier node, so there is no cycle."""
    table, model = rules.table, rules.model
    nodes: list[Node] = []
    named: list[int] = []
    shared = cache(lambda labels: labels)  # one copy of each set

    def node(item: Any, place: str) -> int:
        if type(item) is int:
            return named[number(item, f"{place} (an earlier entry of lower.nodes)", 0, len(named))]
        if type(item) is dict and "witness" in item:
            nodes.append(Node(place, table.find(record(item, place, "witness")["witness"], "names", place), []))
        else:
            x = table.find(record(item, place, "instance edges")["instance"], "instances", f"{place}.instance")
            edges = [edge(e, f"{place}.edges[{i}]") for i, e in enumerate(array(item["edges"], f"{place}.edges"))]
            if model in ("LDset", "SLdim") and all(edge.predictions is None for edge in edges):
                common = edges[0].shown  # each edge answers the labels that its set is the first to lack
                for i, (_, shown, child, _) in enumerate(edges[1:], 1):
                    edges[i], common = Edge(shared(common - shown), shown, child, 1), common & shown
            nodes.append(Node(place, x, edges))
        return len(nodes) - 1

    def edge(item: Any, place: str) -> Edge:
        keys = {"MSdim": ("show child weight", ""), "BLdim": ("child", "predict"), "ListLdim": ("show child", "")}
        record(item, place, *keys.get(model, ("show child", "predict")))
        if model in WITH_FAMILY and type(item["show"]) is int:
            shown = table.family[number(item["show"], f"{place}.show (a set of the family)", 0, len(table.family))]
        elif model in SHOWS_A_SET:
            shown = shared(table.labels(item["show"], f"{place}.show"))
        else:
            shown = shared(Labels([rules.word(item["show"], f"{place}.show", True)] if "show" in item else []))
        listed = (rules.word(p, f"{place}.predict") for p in array(item.get("predict", []), f"{place}.predict", 0))
        return Edge(
            shared(Labels(listed)) if "predict" in item else None,
            shown,
            node(item["child"], f"{place}.child"),
            number(item.get("weight", 1), f"{place}.weight", 1),
        )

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


def check_tree(nodes: list[Node], rules: Rules) -> None:
    """From the leaves up, find for each node and each witness below it the fewest mistakes and the most lies."""
    table, claim = rules.table, rules.claim
    uses = Counter(edge.child for node in nodes for edge in node.edges)
    worst: dict[int, dict[int, tuple[int, int]]] = {}
    depth: list[int] = []

    @cache
    def fate(x: int, cell: Labels, predictions: Labels | None, listed: Labels, shown: Labels) -> tuple[int, int] | str:
        """The least loss and the most lies of a witness with this cell, over an edge's predictions; or its fault."""
        near = Labels(rules.holding(x)) if rules.own else cell | shown  # every other label fares as None does
        near = Labels() if claim.gamma is not None or claim.list_size else near  # T1 has seen to the predictions
        answered: list[Label | None] = [*(near - listed if predictions is None else near & predictions)]
        found = [rules.fates(x, p, shown).get(cell) for p in (answered if rules.own else [None, *answered])]
        if None in found or not found:  # T2, T3
            if found and found[0] and not rules.own:
                return "a prediction is right for the witness in row {}"
            return "the witness in row {} cannot give this reply"
        return min(pair[0] for pair in found if pair), max(pair[1] for pair in found if pair)

    for n, (place, x, edges) in enumerate(nodes):
        depth.append(max((depth[edge.child] + 1 for edge in edges), default=0))
        here = worst[n] = {} if edges else {x: (0, 0)}
        listed = Labels().union(*(edge.predictions or () for edge in edges))
        if edges:
            check_answers(place, rules, x, edges, listed)
        for i, (predictions, shown, child, _) in enumerate(edges):
            for h, (mistakes, lies) in worst[child].items():
                if isinstance(cost := fate(x, table.rows[h][x], predictions, listed, shown), str):
                    raise InvalidCertificate(f"{place}.edges[{i}]: {cost.format(h)}")
                path = mistakes + cost[0], lies + cost[1]
                here[h] = (min(other[0], path[0]), max(other[1], path[1])) if (other := here.get(h)) else path
            uses[child] -= 1
            if not uses[child]:
                del worst[child]
    if claim.horizon is not None and depth[-1] > claim.horizon:  # T4
        raise InvalidCertificate(f"lower.tree has {depth[-1]} rounds, but the horizon is {claim.horizon}")
    for h, (mistakes, lies) in worst[len(nodes) - 1].items():
        if (total := mistakes + (claim.offsets[h] if claim.offsets else 0)) < claim.lower:
            raise InvalidCertificate(f"lower.tree: a path costs the witness in row {h} only {total} of {claim.lower}")
        if lies > claim.lies:
            raise InvalidCertificate(
                f"lower.tree: a path takes {lies} lies of the witness in row {h}, not {claim.lies}"
            )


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
    if all(edge.predictions is not None for edge in edges) and (missing := rules.holding(x).keys() - listed):
        raise InvalidCertificate(f"{place}: no edge answers the prediction {min(missing, key=str)!r}")


# ---------------------------------------------------------------------- the upper bound: the learner's strategy

# (need, levels, rounds) says: within `rounds`, the adversary cannot give any hypothesis the mistakes that it needs.
# Bit h of levels[j] is set if h is alive and needs at most need - j. Only hidden mistakes make several levels.
# With lies, bit i * size + h is set if h also has i lies or more left.
State = tuple[int, tuple[int, ...], float]


def minimal_subfamilies(family: Sequence[Labels]) -> Iterator[int]:
    """Search the minimal subfamilies with an empty intersection. Each step yields the size of one, or 0."""
    bits = {label: 1 << i for i, label in enumerate(dict.fromkeys(y for s in family for y in sorted(s, key=str)))}
    # common: the labels in every chosen set. owns[i]: those in every chosen set but the i-th, which must not be none.
    stack = [(sum(bits.values()), list[int](), [sum(bits[y] for y in labels) for labels in family])]
    while stack:
        common, owns, usable = stack.pop()
        first = common & -common  # some set must lack this label; branch on the last one that does
        others = [s for s in usable if s & first]
        for s in usable:
            if not s & first:
                if all(kept := [own & s for own in owns]):
                    if common & s:
                        stack.append((common & s, [*kept, common & ~s], [t for t in others if common & s & ~t]))
                    yield 0 if common & s else len(owns) + 1
                    others.append(s)
                else:
                    yield 0


def weight(levels: Sequence[int]) -> int:
    """The sum over the live hypotheses of 2^j, where j is the last level that holds each."""
    return sum([level.bit_count() << max(j - 1, 0) for j, level in enumerate(levels)])


def within(state: State, other: State) -> bool:
    """U3: whether `other` is at least as good for the adversary."""
    (need, levels, rounds), (their_need, theirs, their_rounds) = state, other
    if levels[0] & theirs[0] != levels[0] or rounds > their_rounds:
        return False
    shift = their_need - need
    return len(levels) + shift <= len(theirs) and all(
        level & theirs[max(j + shift, 0)] == level for j, level in enumerate(levels)
    )


class Reply(NamedTuple):
    name: Sequence[Label]  # as in an entry of upper.states
    shown: Labels
    kept: int  # the survivors
    charged: int  # those for which the round is a mistake
    wrong: int  # the predictions that it answers, as a mask over Game.predictions
    liars: dict[int, int]  # the survivors that need 1, 2, ... lies


class Game:
    """The rules on bitsets of hypotheses. A state that a counting rule refutes comes back as None."""

    def __init__(self, rules: Rules, helly: int | None, poll: Callable[[], None] = lambda: None) -> None:
        self.rules, self.poll = rules, poll
        self.column, self.predictions = cache(self._column), cache(self._predictions)
        self.replies, self.lies = cache(self._replies), rules.claim.lies
        table, offsets = rules.table, rules.claim.offsets
        self.tiers = sum(1 << i * table.size for i in range(self.lies + 1))  # a factor that copies a bitset into each
        self.hidden, self.halving, self.growth = self._facts(helly)
        self.least = [1]  # U4, U5: the fewest hypotheses on which 0, 1, 2, ... mistakes can be forced
        while self.growth and not self.lies and (last := self.least[-1]) <= table.size:
            self.least.append(max(last + 1, math.ceil(last * self.growth)))
        kept: dict[tuple[Labels, ...], int] = {}  # U2: of equal rows, the first with the highest offset
        for h in sorted(range(table.size), key=lambda h: -offsets[h] if offsets else 0):
            kept.setdefault(table.rows[h], h)
        self.by_offset = defaultdict(list)
        for h in kept.values():
            self.by_offset[offsets[h] if offsets else 0].append(h)
        longest = len(kept) * (self.lies + 1) - 1 if self.growth else math.inf  # U5
        self.longest = min(longest, table.width) if self.halving else longest  # U6

    def _facts(self, helly: int | None) -> tuple[bool, bool, Fraction | None]:
        """Whether mistakes are hidden, whether U4 and U6 hold, and the factor of U5 and U9, if there is one."""
        rules, claim, table = self.rules, self.rules.claim, self.rules.table
        if rules.model in WITH_FAMILY:
            return False, False, Fraction(helly, helly - 1) if helly else Fraction(1)
        if rules.model == "BLdim":
            most = max(2, *(len(rules.holding(x)) for x in range(table.width)))
            return False, False, Fraction(most, most - 1)
        if not rules.own:
            return rules.model == "LDunknown", not self.lies, Fraction((claim.list_size or 1) + 1)
        hidden, resolving, shrinking, most = claim.offsets is not None, True, True, 2
        for x in {table.cells_at(x): x for x in range(table.width)}.values():
            mistakes = [(reply, rules.fates(x, reply.name[0], reply.shown)) for reply, _ in self.replies(x)]
            hidden = hidden or any(reply.kept != reply.charged for reply, _ in mistakes)
            if len({reply.name[0] for reply, _ in mistakes}) == len(self.predictions(x)):  # or else x is of no use
                safe = [set(rules.holding(x)[p]) for p in self.predictions(x)]
                most = max(most, len(safe))
                honest = {frozenset(cell for cell, (_, lies) in fates.items() if not lies) for _, fates in mistakes}
                resolving = resolving and all(any(cells <= others for others in safe) for cells in honest)
                shrinking = shrinking and table.cells_at(x) <= set().union(*safe)
        if resolving and not (hidden and self.lies):
            return hidden, not self.lies, Fraction(2)
        return hidden, False, Fraction(most, most - 1) if shrinking and not hidden else None

    def _column(self, x: int) -> dict[Labels, int]:
        rows = defaultdict(list)
        for h, row in enumerate(self.rules.table.rows):
            rows[row[x]].append(h)
        return {cell: bitset(members) for cell, members in rows.items()}

    def rows(self, x: int, cells: Iterable[Labels]) -> int:
        return sum([self.column(x).get(cell, 0) for cell in set(cells)]) * self.tiers

    def _predictions(self, x: int) -> dict[Any, int]:
        """The predictions worth making, each with the hypotheses for which it can be right, the most popular first."""
        allows = {label: self.rows(x, cells) for label, cells in self.rules.holding(x).items()}
        if own := self.rules.own:  # U7: one of any predictions with the same outcomes
            alike = {tuple(frozenset(own[cell][int(p)].items()) for cell in self.column(x)): p for p in allows}
            allows = {p: allows[p] for p in alike.values()}
        kept: dict[Label, int] = {}
        for label in sorted(allows, key=lambda label: (-allows[label].bit_count(), str(label))):
            if self.rules.model not in ("LDknown", "LDunknown") or all(allows[label] & ~a for a in kept.values()):  # U7
                kept[label] = allows[label]
        if not (size := min(self.rules.claim.list_size or 0, len(kept))):
            return kept
        if len(lists := list(islice(combinations(kept, size), MAX_LISTS + 1))) > MAX_LISTS:
            raise InvalidCertificate(f"upper: instance {x} has more than {MAX_LISTS:,} lists")
        return {labels: sum(map(kept.__getitem__, labels)) for labels in lists}

    def everything(self, x: int) -> int:
        return (1 << len(self.predictions(x))) - 1

    def reply(self, x: int, name: list[Any], place: str, bits: dict[Any, int]) -> Reply:
        """The reply that an entry of the list names. `bits` has the bit of each prediction."""
        rules, table, model, p = self.rules, self.rules.table, self.rules.model, None
        if rules.own or model in ("LDknown", "LDunknown"):
            p, shown = rules.word(array(name, place, 2, 2)[0], place), Labels([rules.word(name[1], place, True)])
        elif model == "BLdim":
            p, shown = table.label(array(name, place, 1, 1)[0], place), Labels()
        elif model in WITH_FAMILY:
            shown = table.family[number(array(name, place, 1, 1)[0], place, 0, len(table.family))]
        else:
            shown = table.labels(name, place)
        fates = rules.fates(x, p, shown)
        right = [y for y in bits if not shown.isdisjoint(y)] if rules.claim.list_size else shown
        wrong = (1 << len(bits)) - 1 - sum(bits.get(y, 0) for y in right) if p is None else bits.get(p, 0)
        liars = {n: self.rows(x, [c for c in fates if fates[c][1] == n]) for n in {n for _, n in fates.values() if n}}
        return Reply(name, shown, self.rows(x, fates), self.rows(x, [c for c in fates if fates[c][0]]), wrong, liars)

    def _replies(self, x: int) -> list[tuple[Reply, int]]:
        """Every reply that is a mistake for somebody (U1), with the predictions that it and the later ones answer."""
        rules, table, bits = self.rules, self.rules.table, {p: 1 << i for i, p in enumerate(self.predictions(x))}
        names: Iterable[Iterable[Label]] = (sorted(cell, key=str) for cell in self.column(x) if cell)
        if rules.own:
            names = ((p, f) for p in bits for f in sorted({f for cell in self.column(x) for f in rules.own[cell][p]}))
        elif rules.model in ("LDknown", "LDunknown"):
            names = product(bits, repeat=2)
        elif rules.model in WITH_FAMILY:
            names = ([i] for i in range(len(table.family)))
        elif rules.model == "BLdim" or self.lies:
            names = ([y] for y in sorted(rules.holding(x), key=str))
        found = []
        for name in names:
            self.poll()
            if (reply := self.reply(x, list(name), "a reply", bits)).charged:
                found.append(reply)
        return list(zip(found, list(accumulate((reply.wrong for reply in found[::-1]), or_))[::-1], strict=True))

    def start(self, target: int) -> State | None:
        """The state that says: the value is below `target`, which is above every offset."""
        horizon = self.rules.claim.horizon
        rounds = horizon if horizon is not None and horizon < self.longest else math.inf
        able = [offset for offset in self.by_offset if target - offset <= min(self.longest, rounds)]
        if not able:
            return None
        if max(able) - min(able) > MAX_SPREAD:
            raise InvalidCertificate(f"upper: the offsets are more than {MAX_SPREAD:,} apart")
        groups = (bitset(self.by_offset.get(offset, [])) * self.tiers for offset in range(max(able), min(able) - 1, -1))
        levels = list(accumulate(groups))[::-1]
        return self.state(target - min(able), levels, rounds if self.hidden else math.inf)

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
            return alive.bit_count() >= self.least[min(max(need, 0), len(self.least) - 1)]
        (more, less), size, ways = self.growth.as_integer_ratio(), self.rules.table.size, 0
        for i in range(min(self.lies, need) + 1):  # U9
            count = (alive >> i * size & (1 << size) - 1).bit_count()
            ways += count * math.comb(need, i) * (more - less) ** i * less ** (need - i)
        return need < alive.bit_count() and ways >= more**need

    def after(self, state: State, reply: Reply) -> State | None:
        """The state after a reply, or None if it is a mistake for nobody (U1)."""
        need, levels, rounds = state
        for lies, liars in reply.liars.items():
            levels = tuple(level & ~liars | level >> lies * self.rules.table.size & liars for level in levels)
        if not (charged := levels[0] & reply.charged):
            return None
        if not self.hidden:
            return (need - 1, (charged,), rounds) if self.enough(need - 1, charged) else None
        raised = [high & reply.kept | low & charged for low, high in zip(levels, (*levels[1:], 0), strict=True)]
        return self.state(need, [levels[0] & reply.kept, *raised], rounds - 1)

    def few_instances(self, state: State) -> bool:
        """U6: whether the live hypotheses share a prediction at so many instances that too few are left."""
        need, levels, _ = state
        if not self.halving:
            return False
        nearest, alive, width = need - len(levels) + 1, levels[0], self.rules.table.width
        split = (x for x in range(width) if all(alive & a != alive for a in self.predictions(x).values()))
        return len(list(islice(split, min(nearest, width)))) < nearest

    def holds(self, state: State, x: int, refuted: Callable[[State], bool]) -> bool:
        """U1: whether the learner has a prediction at x after which every mistake leads to a refuted state."""
        safe = self.everything(x) or 1
        for reply, rest in self.replies(x):
            if not safe or safe & ~rest:
                break
            if safe & reply.wrong and (child := self.after(state, reply)) and not refuted(child):
                safe &= ~reply.wrong
        return bool(safe)


def bitset(members: Sequence[int]) -> int:
    packed = bytearray(max(members, default=0) // 8 + 1)
    for h in members:
        packed[h >> 3] |= 1 << (h & 7)
    return int.from_bytes(packed, "little")


def footprint(state: State) -> int:
    """Roughly the bytes that a state takes."""
    return 200 + len(state[1]) * (state[1][0].bit_length() // 7 + 40)


def read_game(upper: dict[str, Any], rules: Rules) -> Game:
    table, claim = rules.table, rules.claim
    model, helly = upper.get("model", claim.model), None
    if model != claim.model and not (
        claim.model in MULTI_LABEL and model in MULTI_LABEL[MULTI_LABEL.index(claim.model) :]  # U8
    ):
        raise InvalidCertificate(f"upper.model: a strategy for {model!r:.40} does not bound {claim.model}")
    if "helly" in upper:
        helly = number(upper["helly"], "upper.helly", 2)
        for step, size in enumerate(minimal_subfamilies(table.family)):
            if size > helly or step >= HELLY_STEPS:
                cause = f"is at least {size}" if size > helly else "takes too long to confirm"
                raise InvalidCertificate(f"upper.helly: the family's Helly number {cause}")
    return Game(rules if model == claim.model else Rules(table, replace(claim, model=model)), helly)


def read_mixtures(
    items: Any, table: Table, states: list[State], gamma: Fraction
) -> dict[tuple[State, int], set[Labels]]:
    """For each state and instance at which the learner randomises, the sets that then do not count as a mistake."""
    found = {}
    for i, item in enumerate(array(items, "upper.mixtures", 0)):
        place = f"upper.mixtures[{i}]"
        pairs = (array(pair, place, 2, 2) for pair in array(record(item, place, "weights at")["weights"], place))
        weights = {table.label(label, place): number(share, f"{place}: a weight", 1) for label, share in pairs}
        harmless = {shown for shown in table.family if not misses(weights, shown, gamma)}
        for n, x in (array(pair, f"{place}.at", 2, 2) for pair in array(item["at"], f"{place}.at")):
            found[states[number(n, f"{place}.at", 0, len(states))], table.find(x, "instances", place)] = harmless
    return found


def check_strategy(upper: dict[str, Any], rules: Rules, max_bytes: int) -> None:
    """Every listed state must be refuted by looking one round ahead, to listed states and to the counting rules."""
    table, claim = rules.table, rules.claim
    if upper["bound"] < claim.lower or upper["bound"] < max(claim.offsets or [0]):
        raise InvalidCertificate("upper.bound is below lower.bound or an offset")
    game = read_game(upper, rules)
    root = game.start(upper["bound"] + 1)
    if root is None:
        return
    states, places, memory = [root], {root: "upper (the start)"}, 0
    children: dict[State, list[State]] = defaultdict(list)
    for i, entry in enumerate(array(upper.get("states", []), "upper.states", 0)):
        place = f"upper.states[{i}]"
        parent = states[number(array(entry, place, 3)[0], f"{place}: the parent", 0, len(states))]
        x = table.find(entry[1], "instances", f"{place}: the instance")
        state = game.after(parent, game.reply(x, entry[2:], place, {}))
        if state is None or len(state[1]) > state[0]:
            raise InvalidCertificate(f"{place}: {'the adversary has won' if state else 'counting refutes it already'}")
        if (memory := memory + footprint(state)) > STATE_BYTES * max_bytes:
            raise InvalidCertificate(f"{place}: the states take too much memory; --max-bytes raises the limit")
        states.append(state)
        children[parent].append(state)
        places.setdefault(state, place)
    mixtures = {} if claim.gamma is None else read_mixtures(upper.get("mixtures", []), table, states, claim.gamma)

    def covered(others: Iterable[State], child: State) -> bool:
        return child in places or any(within(child, other) for other in others)

    for state, place in places.items():
        if not game.few_instances(state):
            tests = places.__contains__, partial(covered, children.get(state, ()))  # the first is only a short cut
            for x in range(table.width):
                if any(game.holds(state, x, refuted) for refuted in tests):
                    continue
                harmless = mixtures.get((state, x), ())
                after = (game.after(state, reply) for reply, _ in game.replies(x) if reply.shown not in harmless)
                if not harmless or not all(map(tests[1], filter(None, after))):
                    raise InvalidCertificate(f"{place}: the learner has no safe prediction at instance {x}")


# ---------------------------------------------------------------------------------------------- the whole file


def read_claim(data: Any) -> Rules:
    if type(data) is not dict or data.get("format") != FORMAT:
        raise InvalidCertificate(f'this is not a certificate: it does not say "format": "{FORMAT}"')
    if (version := number(data.get("version"), "version", 1)) > VERSION:
        raise InvalidCertificate(f"the file has a newer format than version {VERSION}; update dimsolve")
    model, own, known = data.get("model"), version > 1 and "rules" in data, MODELS if version > 1 else IN_VERSION_1
    if own and (type(model) is not str or not model.isidentifier() or model.lower() in map(str.lower, (*MODELS, "VC"))):
        raise InvalidCertificate(f"model: {model!r:.40} cannot name a model whose rules the file states")
    if not own and model not in known:
        raise InvalidCertificate(f"model: {model!r:.40} is not one of {', '.join(known)}")
    required = {"MSdim": "gamma", "ListLdim": "list_size"}.get(str(model), "rules" * own)
    optional = " offsets" * (own or model == "LDunknown") + " lies" * (version > 1 and (own or model in WITH_LIES))
    record(
        data, "the file", f"format version model class lower {required}", f"upper horizon subtable comment{optional}"
    )
    table, gamma, offsets, upper = Table(data["class"], version), None, None, None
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
    lower = number(record(data["lower"], "lower", "bound tree", "nodes")["bound"], "lower.bound")
    if type(subtable := data.get("subtable", False)) is not bool or (subtable and "upper" in data):
        raise InvalidCertificate("subtable must be true or false, and a sub-table proves no upper bound")
    if "upper" in data:
        optional = "states model" + " helly" * (model in WITH_FAMILY) + " mixtures" * (model == "MSdim")
        upper = number(record(data["upper"], "upper", "bound", optional)["bound"], "upper.bound")
    game = gamma, offsets, horizon, subtable, list_size, lies, own
    return Rules(table, Verdict(str(model), lower, upper, table.size, table.width, *game), data.get("rules"))


def check(data: Any, max_bytes: int = MAX_BYTES) -> Verdict:
    """What the JSON value of a certificate proves. Raises `InvalidCertificate` unless it proves all that it claims."""
    try:
        rules = read_claim(data)
        check_tree(read_tree(data["lower"], rules), rules)
        if rules.claim.upper is not None:
            check_strategy(data["upper"], rules, max_bytes)
    except RecursionError:
        raise InvalidCertificate("the file is nested too deeply; list deep subtrees in lower.nodes") from None
    return rules.claim


def main() -> int:
    parser = argparse.ArgumentParser(description="Check a dimsolve certificate.")
    parser.add_argument("file")
    parser.add_argument("--max-bytes", type=int, default=MAX_BYTES, help="the largest file to read, unpacked")
    args = parser.parse_args()
    try:
        print(f"valid: {check(read(args.file, args.max_bytes), args.max_bytes)}")
    except InvalidCertificate as error:
        print(f"invalid certificate: {error}", file=sys.stderr)
        return 1
    except (OSError, MemoryError) as error:
        print(f"cannot check the file: {str(error) or 'out of memory'}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
