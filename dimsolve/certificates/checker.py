"""Check a dimsolve certificate:  python checker.py FILE

This file stands alone, and needs only Python 3.10 or later. docs/certificates.md gives the format, and proves the
rules that are named here (T1 to T4 for the tree, U1 to U8 for the learner's strategy). Exit status: 0 valid,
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
from itertools import accumulate, islice, product
from operator import or_
from os import PathLike
from typing import Any, NamedTuple

FORMAT, VERSION = "dimsolve-certificate", 1
MAX_BYTES = 256 << 20  # of a file, unpacked
STATE_BYTES = 8  # the listed states may take this many times as much memory
HELLY_STEPS = 1_000_000

MULTI_LABEL = ("LDset", "LDknown", "LDunknown")  # in increasing order
WITH_FAMILY = ("SLdim", "MSdim")
SHOWS_A_SET = ("LDset", *WITH_FAMILY)

Label = int | str
Labels = frozenset[Label]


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
    """The class: rows[h][x] is the set of labels that hypothesis h allows at instance x."""

    def __init__(self, data: Any) -> None:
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
        self.rows: list[tuple[Labels, ...]] = []
        for h, row in enumerate(rows):
            try:
                row = array(row, "it", self.width, self.width)
                self.rows.append(tuple([cell(*item) if type(item) is list else cell(item) for item in row]))
            except (InvalidCertificate, TypeError) as error:
                raise InvalidCertificate(f"class.rows[{h}] is not a row of labels: {error}") from None
        sets = array(data["family"], "class.family") if "family" in data else []
        self.family = [self.labels(labels, f"class.family[{i}]") for i, labels in enumerate(sets)]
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
    part of a larger class.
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

    @property
    def game(self) -> str:
        """The model, with every parameter that changes its value."""
        given = [f"{key} {value}" for key in ("gamma", "horizon") if (value := getattr(self, key)) is not None]
        if self.offsets is not None:
            given.append(f"offsets {','.join(map(str, self.offsets[:12]))}{',...' * (len(self.offsets) > 12)}")
        return f"{self.model}({'; '.join(given)})" if given else self.model

    def __str__(self) -> str:
        name = self.game
        claim = f"{name} = {self.lower}" if self.lower == self.upper else f"{self.lower} <= {name} <= {self.upper}"
        if self.upper is None:
            claim = f"{name} >= {self.lower} (no upper bound is proved)"
        kind = "sub-table" if self.subtable else "class"
        return f"{claim} for the {kind} in the file (hypotheses: {self.hypotheses}, instances: {self.instances})"


class Rules:
    """One round of the claim's model. The prediction None stands for a label that is in use nowhere."""

    def __init__(self, table: Table, claim: Verdict) -> None:
        self.table, self.claim, self.model, self.family = table, claim, claim.model, set(table.family)
        self.holding, self.fates = cache(self._holding), cache(self._fates)

    def _holding(self, x: int) -> dict[Label, list[Labels]]:
        """Each label in use at x, with the cells for which it can be right."""
        found, cells = defaultdict[Label, list[Labels]](list), self.table.cells_at(x)
        for truth in self.family if self.model in WITH_FAMILY else cells:
            held = cells & {Labels([y]) for y in truth} if self.model in WITH_FAMILY else [truth]
            for y in truth if held else ():
                found[y] += held
        return dict(found)

    def _fates(self, x: int, p: Label | None, shown: Labels) -> dict[Labels, bool]:
        """The cells that can give this reply to p, each with its loss. Where a mistake is known, it must be one."""
        if self.model in ("LDknown", "LDunknown"):
            cells = self.holding(x).get(next(iter(shown)), ())
            return {cell: p not in cell for cell in cells if p not in cell or self.model == "LDunknown"}
        if p in shown:
            return {}
        if self.model in WITH_FAMILY:
            return {Labels([y]): True for y in shown if shown in self.family}
        return {shown: True}


# ---------------------------------------------------------------------------------- the lower bound: a tree


class Edge(NamedTuple):
    predictions: Labels | None  # None: every label that no other edge lists
    shown: Labels  # of one label, unless the model shows a set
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
        record(item, place, *(("show child weight", "") if model == "MSdim" else ("show child", "predict")))
        if model in WITH_FAMILY and type(item["show"]) is int:
            shown = table.family[number(item["show"], f"{place}.show (a set of the family)", 0, len(table.family))]
        else:
            shown = shared(table.labels(item["show"] if model in SHOWS_A_SET else [item["show"]], f"{place}.show"))
        return Edge(
            shared(table.labels(item["predict"], f"{place}.predict", 0)) if "predict" in item else None,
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
    """From the leaves up, find for each node the fewest mistakes below it of each witness below it."""
    table, claim = rules.table, rules.claim
    uses = Counter(edge.child for node in nodes for edge in node.edges)
    fewest: dict[int, dict[int, int]] = {}
    depth: list[int] = []

    @cache
    def loss(x: int, cell: Labels, predictions: Labels | None, listed: Labels, shown: Labels) -> bool | str:
        """The least loss of a witness with this cell, over an edge's predictions; or why it has none."""
        near = Labels() if claim.gamma is not None else cell | shown  # every other label fares as None does
        found = [
            rules.fates(x, p, shown).get(cell)
            for p in (None, *(near - listed if predictions is None else near & predictions))
        ]
        if None in found:  # T2, T3
            return (
                "a prediction is right for the witness in row {}"
                if found[0]
                else "the witness in row {} cannot give this reply"
            )
        return all(found)

    for n, (place, x, edges) in enumerate(nodes):
        depth.append(max((depth[edge.child] + 1 for edge in edges), default=0))
        here = fewest[n] = {} if edges else {x: 0}
        listed = Labels().union(*(edge.predictions or () for edge in edges))
        if edges and claim.gamma is not None:  # T1
            total, right = sum(edge.weight for edge in edges), Counter[Label]()
            for edge in edges:
                right.update(dict.fromkeys(edge.shown, edge.weight))
            p, share = right.most_common(1)[0]
            if not costly(1 - Fraction(share, total), claim.gamma):
                raise InvalidCertificate(f"{place}: the prediction {p!r} is too seldom wrong for gamma {claim.gamma}")
        elif (
            edges
            and all(edge.predictions is not None for edge in edges)
            and (missing := rules.holding(x).keys() - listed)
        ):
            raise InvalidCertificate(f"{place}: no edge answers the prediction {min(missing, key=str)!r}")
        for i, (predictions, shown, child, _) in enumerate(edges):
            for h, mistakes in fewest[child].items():
                if isinstance(lost := loss(x, table.rows[h][x], predictions, listed, shown), str):
                    raise InvalidCertificate(f"{place}.edges[{i}]: {lost.format(h)}")
                if mistakes + lost < here.get(h, math.inf):
                    here[h] = mistakes + lost
            uses[child] -= 1
            if not uses[child]:
                del fewest[child]
    if claim.horizon is not None and depth[-1] > claim.horizon:  # T4
        raise InvalidCertificate(f"lower.tree has {depth[-1]} rounds, but the horizon is {claim.horizon}")
    for h, mistakes in fewest[len(nodes) - 1].items():
        if (total := mistakes + (claim.offsets[h] if claim.offsets else 0)) < claim.lower:
            raise InvalidCertificate(f"lower.tree: a path costs the witness in row {h} only {total} of {claim.lower}")


# ---------------------------------------------------------------------- the upper bound: the learner's strategy

# (need, levels, rounds) says: within `rounds`, the adversary cannot give any hypothesis the mistakes that it needs.
# Bit h of levels[j] is set if h is alive and needs at most need - j. Only LDunknown has several levels.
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


class Game:
    """The rules on bitsets of hypotheses. A state that a counting rule refutes comes back as None."""

    def __init__(self, rules: Rules, helly: int | None, poll: Callable[[], None] = lambda: None) -> None:
        self.rules, self.poll = rules, poll
        self.column, self.predictions, self.replies = (
            cache(self._column),
            cache(self._predictions),
            cache(self._replies),
        )
        table, model, offsets = rules.table, rules.model, rules.claim.offsets
        self.hidden = model == "LDunknown"
        self.least = [1]  # U4, U5: the fewest hypotheses on which 0, 1, 2, ... mistakes can be forced
        k = helly if model in WITH_FAMILY else 2
        while (last := self.least[-1]) <= table.size:
            self.least.append(last + 1 if k is None else -(-last * k // (k - 1)))
        kept: dict[tuple[Labels, ...], int] = {}  # U2: of equal rows, the first with the highest offset
        for h in sorted(range(table.size), key=lambda h: -offsets[h] if offsets else 0):
            kept.setdefault(table.rows[h], h)
        self.by_offset = defaultdict(list)
        for h in kept.values():
            self.by_offset[offsets[h] if offsets else 0].append(h)
        self.longest = len(kept) - 1 if model in WITH_FAMILY else min(len(kept) - 1, table.width)  # U5, U6

    def _column(self, x: int) -> dict[Labels, int]:
        rows = defaultdict(list)
        for h, row in enumerate(self.rules.table.rows):
            rows[row[x]].append(h)
        return {cell: bitset(members) for cell, members in rows.items()}

    def rows(self, x: int, cells: Iterable[Labels]) -> int:
        return sum([self.column(x).get(cell, 0) for cell in set(cells)])

    def _predictions(self, x: int) -> dict[Label, int]:
        """The predictions worth making, each with the hypotheses for which it can be right, the most popular first."""
        allows = {label: self.rows(x, cells) for label, cells in self.rules.holding(x).items()}
        kept: dict[Label, int] = {}
        for label in sorted(allows, key=lambda label: (-allows[label].bit_count(), str(label))):
            if self.rules.model not in ("LDknown", "LDunknown") or all(allows[label] & ~a for a in kept.values()):  # U7
                kept[label] = allows[label]
        return kept

    def everything(self, x: int) -> int:
        return (1 << len(self.predictions(x))) - 1

    def reply(self, x: int, name: list[Any], place: str, bits: dict[Label, int]) -> Reply:
        """The reply that an entry of the list names. `bits` has the bit of each prediction."""
        table, model, p = self.rules.table, self.rules.model, None
        if model in ("LDknown", "LDunknown"):
            p, shown = table.label(array(name, place, 2, 2)[0], place), table.labels(name[1:], place)
        elif model in WITH_FAMILY:
            shown = table.family[number(array(name, place, 1, 1)[0], place, 0, len(table.family))]
        else:
            shown = table.labels(name, place)
        fates = self.rules.fates(x, p, shown)
        wrong = (1 << len(bits)) - 1 - sum(bits.get(y, 0) for y in shown) if p is None else bits.get(p, 0)
        return Reply(name, shown, self.rows(x, fates), self.rows(x, filter(fates.get, fates)), wrong)

    def _replies(self, x: int) -> list[tuple[Reply, int]]:
        """Every reply that is a mistake for somebody (U1), with the predictions that it and the later ones answer."""
        table, model, bits = self.rules.table, self.rules.model, {p: 1 << i for i, p in enumerate(self.predictions(x))}
        names: Iterable[Iterable[Label]] = (sorted(cell, key=str) for cell in self.column(x))
        if model in ("LDknown", "LDunknown"):
            names = product(bits, repeat=2)
        elif model in WITH_FAMILY:
            names = ([i] for i in range(len(table.family)))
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
        groups = (bitset(self.by_offset.get(offset, [])) for offset in range(max(able), min(able) - 1, -1))
        levels = list(accumulate(groups))[::-1]
        return self.state(target - min(able), levels, rounds if self.hidden else math.inf)

    def state(self, need: int, levels: list[int], rounds: float) -> State | None:
        while levels and not levels[-1]:
            levels.pop()
        while levels and (need > rounds or (len(levels) > 1 and levels[0] == levels[1])):  # U2
            need, levels = need - 1, levels[1:]
        if len(levels) == 1:
            return (need, (levels[0],), rounds) if levels[0].bit_count() >= self.enough(need) else None
        return (need, tuple(levels), rounds) if levels and weight(levels).bit_length() > need else None  # U4

    def enough(self, need: int) -> int:
        return self.least[min(max(need, 0), len(self.least) - 1)]

    def after(self, state: State, reply: Reply) -> State | None:
        """The state after a reply, or None if it is a mistake for nobody (U1)."""
        need, levels, rounds = state
        if not (charged := levels[0] & reply.charged):
            return None
        if not self.hidden:
            return (need - 1, (charged,), rounds) if charged.bit_count() >= self.enough(need - 1) else None
        raised = [high & reply.kept | low & charged for low, high in zip(levels, (*levels[1:], 0), strict=True)]
        return self.state(need, [levels[0] & reply.kept, *raised], rounds - 1)

    def few_instances(self, state: State) -> bool:
        """U6: whether the live hypotheses share a label at so many instances that too few are left."""
        need, levels, _ = state
        if self.rules.model in WITH_FAMILY:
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
    if number(data.get("version"), "version", 1) > VERSION:
        raise InvalidCertificate(f"the file has a newer format than version {VERSION}; update dimsolve")
    model = data.get("model")
    if model not in ("Ldim", *MULTI_LABEL, *WITH_FAMILY):
        raise InvalidCertificate(f"model: {model!r:.40} is not one of Ldim, {', '.join(MULTI_LABEL + WITH_FAMILY)}")
    required = "format version model class lower" + " gamma" * (model == "MSdim")
    record(data, "the file", required, "upper horizon subtable comment" + " offsets" * (model == "LDunknown"))
    table, gamma, offsets, upper = Table(data["class"]), None, None, None
    if model not in MULTI_LABEL and any(len(cell) > 1 for cell in set[Labels]().union(*table.rows)):
        raise InvalidCertificate(f"class.rows: {model} needs one label in each cell")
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
    return Rules(table, Verdict(model, lower, upper, table.size, table.width, gamma, offsets, horizon, subtable))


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
