"""Check a certificate of expected mistakes or minimax regret:  python randomized_checker.py FILE

This file stands alone, and needs only Python 3.10 or later. It solves no program: it finds, in rationals, the best
reply to the file's adversary and the worst stream for the file's learner. docs/randomized-certificates.md gives the
format, and proves the rules R1 to R7. Exit status: 0 valid, 1 invalid, 2 unreadable.
"""

import argparse
import gzip
import json
import math
import re
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

FORMAT, VERSION = "dimsolve-certificate-randomized", 1
MISTAKES, REGRET = "expected_mistakes", "minimax_regret"
MAX_BYTES = 256 << 20  # of a file, unpacked
MEMORY = 20  # a check may hold this many times as much
MAX_PAIRS, MAX_SET_LABELS, MAX_DIGITS, MAX_LIES = 5_000_000, 12, 100_000, 500

ANY_SET = ("LDset", "LDknown", "LDunknown")
WITH_LIES = ("Ldim", "BLdim", "ListLdim")
MODELS = (*ANY_SET, *WITH_LIES, "SLdim")

LabelNumbers = tuple[int, ...]
Costs = tuple[tuple[int, int], ...]  # each cost so far, lowest first, with the hypotheses that have it as a bitset
Belief = tuple[tuple[int, int], ...]  # nodes of a strategy, with whole weights
Calls = Generator[tuple[Any, ...], Fraction, Fraction]
END = -1  # the node after the last


class InvalidCertificate(ValueError):
    """The file is damaged, or does not prove what it claims."""


def need(holds: object, message: str) -> None:
    if not holds:
        raise InvalidCertificate(message)


# ---------------------------------------------------------------------------------------------------- reading


def parse(text: bytes | bytearray, poll: Callable[[], None] = lambda: None) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        need(len(dict(pairs)) == len(pairs), "an object has the same key twice")
        return dict(pairs)

    def whole(digits: str) -> int:
        poll()
        need(len(digits) <= MAX_DIGITS, "a number is too long")
        return int(digits if len(digits) < 600 else Decimal(digits))  # int() refuses long strings

    try:
        return json.loads(text, object_pairs_hook=unique, parse_int=whole)
    except (ValueError, RecursionError) as error:
        raise InvalidCertificate(f"the file is damaged, or is not JSON: {error}") from None


def record(item: Any, place: str, required: str, optional: str = "") -> dict[str, Any]:
    need(type(item) is dict, f"{place} must be an object")
    for key in required.split():
        need(key in item, f'{place} has no "{key}"')
    for key in item:
        need(key in f"{required} {optional}".split(), f"{place}: the key {key!r:.40} does not belong here")
    return dict(item)


def array(item: Any, place: str, *lengths: int) -> list[Any]:
    fits = type(item) is list and (not lengths or len(item) in lengths)
    need(fits, f"{place} must be an array" + f" of length {' or '.join(map(str, lengths))}" * bool(lengths))
    return item  # type: ignore[no-any-return]


def number(item: Any, place: str, least: int = 0, below: float = math.inf) -> int:
    need(type(item) is int and least <= item < below, f"{place} must be a whole number in [{least}, {below})")
    return item  # type: ignore[no-any-return]


def fraction(item: Any, place: str) -> Fraction:
    fits = type(item) is str and len(item) <= MAX_DIGITS and re.fullmatch(r"-?[0-9]+(/[1-9][0-9]*)?", item)
    need(fits, f'{place} must be a string such as "1/3"')
    return Fraction(*(int(Decimal(part)) for part in item.split("/")))


def value_of(item: Any) -> Any:
    """Return the value that a label or a name stands for, so that two spellings of one value are equal."""
    match item:
        case {"tuple": list(parts)}:
            return tuple(map(value_of, parts))
        case {"set": list(parts)}:
            return frozenset(map(value_of, parts))
        case {"fraction": str(text)} if re.fullmatch(r"-?\d{1,4000}(/0*[1-9]\d{0,2000})?", text):
            return Fraction(*(int(Decimal(part)) for part in text.split("/")))
        case dict() | list():
            return repr(item).encode()  # as bytes, it equals no value of another form
    return item


def distinct(item: Any, place: str) -> int:
    """Return the length of a list, which may hold no value twice."""
    try:
        count = len(set(map(value_of, array(item, place))))
    except RecursionError:
        raise InvalidCertificate(f"{place} is nested too deeply") from None
    need(count == len(item), f"{place} holds a value twice")
    return count


def name(item: Any, place: str) -> Any:
    """A prediction, a truth or a feedback: a plain value, or an array of such."""
    parts = item if type(item) is list else [item]
    need(all(part is None or type(part) in (int, bool) for part in parts), f"{place} names nothing")
    return tuple(item) if type(item) is list else item


# --------------------------------------------------------------------------------------------------- the game


class CostedMove(NamedTuple):
    outcomes: dict[Any, tuple[Any, int]]  # for each prediction, the feedback and the loss
    costs: Costs  # each hypothesis's loss or, for expected mistakes, its lies


class RandomizedGame:
    """`moves[x]` holds the moves at an instance, by their truth and what is shown of it."""

    def __init__(self, data: dict[str, Any], max_bytes: int, poll: Callable[[], None]) -> None:
        self.model, self.regret, self.poll = data["model"], data["quantity"] == REGRET, poll
        self.room = MEMORY * max(max_bytes, MAX_BYTES)
        self.lies = number(data.get("lies", 0), "lies", 0, MAX_LIES + 1)
        self.list_size = number(data.get("list_size", 1), "list_size", 1)
        self.horizon = number(data["horizon"], "horizon", 0, 1 << 32) if "horizon" in data else math.inf
        table = record(data["class"], "class", "labels rows", "instances names family format version")
        self.labels = range(distinct(table["labels"], "class.labels"))
        for key in table.keys() & {"instances", "names"}:
            distinct(table[key], f"class.{key}")
        self.family = [self.cell(item) for item in array(table.get("family", []), "class.family")]
        need(
            array(table["rows"], "class.rows") and array(table["rows"][0], "a row") and self.labels,
            "the class is empty",
        )
        width = len(table["rows"][0])
        self.rows = list(dict.fromkeys(tuple(map(self.cell, array(row, "a row", width))) for row in table["rows"]))
        self.multi_label = any(len(cell) > 1 for row in self.rows for cell in row)
        self.stated = self.read_rules(data["rules"]) if "rules" in data else None
        takes_sets = self.stated is not None or (self.model in (*ANY_SET, "BLdim") and not self.lies)
        need(takes_sets or not self.multi_label, f"class.rows: {self.model} needs one label in each cell")
        need(self.model != "SLdim" or (self.family and all(self.family)), "SLdim needs a family of sets with labels")
        self.moves = [self.moves_at([row[x] for row in self.rows]) for x in range(width)]
        self.start: Costs = ((0, (1 << len(self.rows)) - 1),)
        need(any(self.moves) or not self.regret, "rules: there is no stream")
        self.read_facts()

    def hold(self, size: int) -> None:
        self.poll()
        self.room -= size
        need(self.room >= 0, "the check would take too much memory; --max-bytes raises the limit")

    def cell(self, item: Any) -> LabelNumbers:
        self.poll()
        labels = [] if item is None else item if type(item) is list else [item]
        return tuple(sorted({number(y, "a label's position", 0, len(self.labels)) for y in labels}))

    def read_rules(self, rules: Any) -> list[tuple[dict[Any, tuple[Any, int]], dict[LabelNumbers, int]]]:
        """A user's model: for each move its outcomes, and the cells that explain it, with their lies."""
        rules, moves = record(rules, "rules", "predictions feedbacks moves"), []
        count, feedbacks = (distinct(rules[key], f"rules.{key}") for key in ("predictions", "feedbacks"))
        need(count, "rules.predictions is empty")
        for item in array(rules["moves"], "rules.moves"):
            move = record(item, "a move of the rules", "outcomes cells")
            pairs = [array(pair, "an outcome", 2) for pair in array(move["outcomes"], "outcomes", count)]
            outcomes = [(number(f, "a feedback", 0, feedbacks), number(loss, "a loss", 0, 2)) for f, loss in pairs]
            cells = [array(pair, "a cell with its lies", 2) for pair in array(move["cells"], "cells")]
            lies = {self.cell(cell): number(n, "a cell's lies", 0, self.lies + 1) for cell, n in cells}
            moves.append((dict(enumerate(outcomes)), lies))
        return moves

    def truths(self, cell: LabelNumbers) -> dict[LabelNumbers, int]:
        """What may be correct if the target has this cell, with the lies that it takes."""
        if self.model == "SLdim":
            return {truth: 0 for truth in self.family if cell and cell[0] in truth}
        if self.lies and cell:
            return {(y,): int(y not in cell) for y in self.labels}
        return {cell: 0} if cell else {}

    def outcome(self, truth: LabelNumbers, shown: int | None, p: Any) -> tuple[Any, int]:
        loss = truth[0] not in p if self.model == "ListLdim" else p not in truth
        label = truth[0] if shown is None else shown
        feedbacks = {"LDset": truth, "SLdim": truth, "LDknown": (label, loss), "BLdim": not loss}
        return feedbacks.get(self.model, label), loss

    def built_in_moves(
        self, cells: Iterable[LabelNumbers]
    ) -> Iterator[tuple[Any, dict[Any, Any], dict[LabelNumbers, int]]]:
        others = [(y,) for y in self.labels] * self.regret  # R1
        if self.regret and (self.model == "LDknown" or (self.model == "BLdim" and self.multi_label)):
            need(len(self.labels) <= MAX_SET_LABELS, f"the limit is {MAX_SET_LABELS} labels")
            others = [some for size in self.labels for some in combinations(self.labels, size + 1)]
        explained: dict[LabelNumbers, dict[LabelNumbers, int]] = defaultdict(dict)
        for cell in (*cells, *others):
            self.poll()
            for truth, lies in self.truths(cell).items():
                explained[truth][cell] = lies
        predictions: Any = self.labels if self.regret else sorted({y for truth in explained for y in truth})  # R2
        if self.model == "ListLdim":
            size = min(self.list_size, len(predictions))
            need(math.comb(len(predictions), min(size, len(predictions) - size, 30)) <= MAX_PAIRS, "too many lists")
            predictions = list(combinations(predictions, size))
        for truth, lies_of in explained.items():
            for shown in truth if self.model in ("LDknown", "LDunknown") and len(truth) > 1 else [None]:
                self.hold(150 * len(predictions))
                yield (truth, shown), {p: self.outcome(truth, shown, p) for p in predictions}, lies_of

    def moves_at(self, column: list[LabelNumbers]) -> dict[Any, CostedMove]:
        digits: dict[LabelNumbers, bytearray] = defaultdict(lambda: bytearray((len(column) + 7) // 8))
        for h, cell in enumerate(column):
            self.hold(0 if cell in digits else len(column) // 4)
            digits[cell][h >> 3] |= 1 << (h & 7)
        holders = {cell: int.from_bytes(bits, "little") for cell, bits in digits.items()}
        stated = [((i, None), *move) for i, move in enumerate(self.stated or ())]
        moves = {}
        for key, outcomes, lies_of in self.built_in_moves(holders) if self.stated is None else stated:
            self.hold(300 + len(column) // 4)
            costs: dict[int, int] = defaultdict(int)
            for cell, rows in holders.items():
                if cell in lies_of or self.regret:
                    costs[lies_of.get(cell, 1)] |= rows
            if costs:
                moves[key] = CostedMove(outcomes, tuple(sorted(costs.items())))
        return moves

    def read_facts(self) -> None:
        self.guess, self.is_open, self.is_plain, explained = Fraction(0), True, True, 0
        self.splits = self.settles = not self.regret and not self.lies
        for moves in (list(at.values()) for at in self.moves if at):
            rows = [move.costs[0][1] if move.costs[0][0] == 0 else 0 for move in moves]  # that explain each
            risky = dict.fromkeys(moves[0].outcomes, 0)  # the hypotheses for which each prediction can be wrong
            told: dict[tuple[Any, Any], int] = defaultdict(int)
            anyone = 0
            for move, some in zip(moves, rows, strict=True):
                self.poll()
                for p, (feedback, loss) in move.outcomes.items():
                    risky[p] |= some * loss
                    told[p, feedback] |= some
                wrong = Fraction(sum(loss for _, loss in move.outcomes.values()), len(risky))
                self.guess, self.splits = max(self.guess, wrong), self.splits and wrong < 1 and not anyone & some
                anyone |= some
            explained |= anyone
            self.is_plain &= all(sum(not move.outcomes[p][1] for move in moves) <= 1 for p in risky)
            self.is_open &= len(told) == len(moves) * len(risky)
            for some in set(told.values()):
                self.poll()
                self.settles = self.settles and not all(some & wronged for wronged in risky.values())
        self.idle_cost = int(self.regret and explained != self.start[0][1])

    def advance(self, costs: Costs, move: CostedMove, rounds: float) -> tuple[int, Costs]:
        """What the round adds to the least loss, and the costs after it, with `rounds` left (R3)."""
        found: dict[int, int] = defaultdict(int)
        for before, live in costs:
            for added, paying in move.costs:
                if live & paying:
                    found[before + added] |= live & paying
        least, most = (min(found), max(rounds - 1, 0)) if self.regret else (0, self.lies)
        return least, tuple(sorted((cost - least, live) for cost, live in found.items() if cost - least <= most))

    def ceiling(self, rounds: float, live: int | None = None) -> Fraction | float:
        """What a learner with no strategy in the file concedes (R5). `live` is given if it knows the version space."""
        if live is not None and self.splits and self.is_open:
            depth = (size := live.bit_count()).bit_length() - 1
            return min(self.guess * int(min(rounds, size - 1)), (depth - 1 + Fraction(size, 1 << depth)) / 2)
        return self.guess and self.guess * rounds

    def renamed(self, live: int, rows: Any, place: str) -> int:
        """The image of a version space, if every way to split it is also a way to split the image (R7)."""
        need(self.splits and self.is_open and self.is_plain, f"{place}: this game allows no renaming")
        ours = [h for h, digit in enumerate(reversed(bin(live))) if digit == "1"]
        theirs = [number(h, f"{place}: a row", 0, len(self.rows)) for h in array(rows, place, len(ours))]
        need(len(set(theirs)) == len(ours), f"{place}: a row is named twice")

        def partitions(order: list[int]) -> Iterator[frozenset[tuple[int, ...]]]:
            for moves in self.moves:
                self.poll()
                parts = {tuple([move.costs[0][1] >> h & 1 for h in order]) for move in moves.values()}
                yield frozenset(filter(any, parts))

        images = set(partitions(theirs))
        need(all(len(parts) < 2 or parts in images for parts in partitions(ours)), f"{place}: the tables differ")
        return sum(1 << h for h in theirs)

    def unwind(self, function: Callable[..., Calls], depth: float, *arguments: Any) -> Fraction:
        """Run a recursion that yields its calls' arguments, with a memo and without the call stack."""
        memo: dict[tuple[Any, ...], Fraction] = {}
        stack, answer = [(arguments, function(*arguments))], None
        room = self.room
        while stack:
            self.poll()
            try:
                call = stack[-1][1].send(answer)  # type: ignore[arg-type]
            except StopIteration as returned:
                memo[stack.pop()[0]] = answer = returned.value
                continue
            if (answer := memo.get(call)) is None:
                need(len(stack) <= depth, "a strategy goes round in a circle")
                self.hold(600 + len(self.rows) // 4 + 120 * sum(len(part) for part in call if type(part) is tuple))
                stack.append((call, function(*call)))
        self.room = room
        return memo[arguments]


def reduced(weights: dict[int, int]) -> Belief:
    common = math.gcd(*weights.values())
    return tuple(sorted((node, weight // common) for node, weight in weights.items()))


def link(item: Any, place: str, nodes: list[Any]) -> int:
    return END if item is None else number(item, f"{place}: the next node", 0, len(nodes))


# ---------------------------------------------------------------------- the lower bound: the adversary's streams


def forced(game: RandomizedGame, nodes: list[Any]) -> Fraction:
    """The least that any learner concedes on average."""

    @cache
    def edges(node: int) -> list[tuple[int, int, CostedMove, int]]:
        found, place = [], f"lower.nodes[{node}]"
        for item in array(nodes[node], place) if node != END else ():
            weight, x, truth, shown, after = array(item, f"{place}: an edge", 5)
            move = game.moves[number(x, f"{place}: an instance", 0, len(game.moves))].get(
                (name(truth, place), name(shown, place))
            )
            need(move, f"{place}: an edge is no move of the game")
            found.append((number(weight, f"{place}: a weight", 1), x, move, link(after, place, nodes)))
        return found  # type: ignore[return-value]

    def total(node: int) -> int:
        return sum(edge[0] for edge in edges(node))

    def best_loss(node: int, costs: Costs, rounds: float) -> Calls:
        """The mean loss of the best hypothesis from here on. It also checks that every stream is allowed."""
        if not edges(node):
            return Fraction(game.idle_cost and rounds)  # R4
        need(rounds > 0, "lower: a stream is longer than the horizon")
        found = Fraction(0)
        for weight, _, move, after in edges(node):
            least, later = game.advance(costs, move, rounds - 1)
            need(later, f"lower.nodes[{node}]: no hypothesis explains a stream")
            found += weight * (least + (yield after, later, rounds - 1))
        return found / total(node)

    def mistakes(belief: Belief) -> Calls:
        """Those of the best reply, from where the learner believes the adversary to be."""
        scale = math.lcm(*(total(node) or 1 for node, _ in belief))
        by_instance, found = defaultdict(list), Fraction(0)
        for node, weight in belief:
            for share, x, move, after in edges(node):
                by_instance[x].append((weight * share * (scale // total(node)), move.outcomes, after))
        for steps in by_instance.values():
            losses = []
            for p in steps[0][1]:
                game.poll()
                told: dict[Any, Counter[int]] = defaultdict(Counter)
                for mass, outcomes, after in steps:
                    told[outcomes[p][0]][after] += mass
                losses.append(Fraction(sum(mass * outcomes[p][1] for mass, outcomes, _ in steps)))
                for masses in told.values():
                    losses[-1] += masses.total() * (yield (reduced(masses),))
            found += min(losses)
        return found / (scale * sum(weight for _, weight in belief))

    root = 0 if nodes else END
    best = game.unwind(best_loss, len(nodes) + 1, root, game.start, game.horizon)
    return game.unwind(mistakes, len(nodes) + 1, ((root, 1),)) - best


# ----------------------------------------------------------------------- the upper bound: the learner's strategy


def conceded(game: RandomizedGame, nodes: list[Any], length: float) -> Fraction:
    """The most that the learner concedes on any stream of this length."""

    @cache
    def turn(node: int, x: int) -> tuple[dict[Any, int], dict[tuple[Any, ...], int]]:
        """The weight of each prediction; and the next node, by the feedback or by the prediction with it."""
        place = f"upper.nodes[{node}][{x}]"
        play, then = array(array(nodes[node], place, len(game.moves))[x], place, 2)
        pairs = [array(pair, f"{place}: a prediction with its weight", 2) for pair in array(play, place)]
        weights = {name(p, place): number(weight, f"{place}: a weight", 1) for p, weight in pairs}
        choices = next(iter(game.moves[x].values())).outcomes
        need(weights and weights.keys() <= choices.keys(), f"{place}: these are no predictions at the instance")
        links = [array(item, f"{place}: a link", 2, 3) for item in array(then, place)]
        return weights, {tuple(name(part, place) for part in item[:-1]): link(item[-1], place, nodes) for item in links}

    def play(belief: Belief, x: int, move: CostedMove) -> tuple[Fraction, Belief]:
        """The chance of a mistake, and where the learner may be after the round."""
        totals = {node: sum(turn(node, x)[0].values()) if node != END else game.guess.denominator for node, _ in belief}
        scale, lost, later = math.lcm(*totals.values()), 0, Counter[int]()
        for node, weight in belief:
            unit = weight * (scale // totals[node])
            if node == END:
                lost, later[END] = lost + unit * game.guess.numerator, later[END] + weight * scale
                continue
            weights, links = turn(node, x)
            for p, share in weights.items():
                feedback, loss = move.outcomes[p]
                lost += unit * share * loss
                later[links.get((p, feedback), links.get((feedback,), END))] += unit * share
        return Fraction(lost, later.total()), reduced(later)

    def worst(belief: Belief, costs: Costs, rounds: float) -> Calls:
        if not rounds or belief == ((END, 1),):
            bound = game.ceiling(rounds, costs[0][1])
            need(bound < math.inf, "upper: the strategy has no bound without a horizon")
            return Fraction(bound)
        if len(belief) == 1 and type(nodes[belief[0][0]]) is dict:
            node = record(nodes[belief[0][0]], place := f"upper.nodes[{belief[0][0]}]", "renamed rows")
            image = game.renamed(costs[0][1], node["rows"], place)
            return (yield ((link(node["renamed"], place, nodes), 1),), ((0, image),), rounds)
        found = [Fraction(0)] * (not game.regret)  # a stream that a hypothesis explains may be shorter
        for x, moves in enumerate(game.moves):
            for move in moves.values():
                game.poll()
                least, later = game.advance(costs, move, rounds - 1)
                if later:
                    loss, after = play(belief, x, move)
                    if game.regret or loss or (after, later) != (belief, costs):  # R6
                        found.append(loss - least + (yield after, later, rounds - 1))
        return max(found, default=Fraction(0))

    # The worst stream is the worst for some target. A learner who sees every move is quicker to check against all.
    starts = [game.start] if game.is_open else (((0, 1 << h),) for h in range(len(game.rows)))
    depth = len(nodes) + (length if length < math.inf else len(game.rows) * (1 + game.lies))
    return max(game.unwind(worst, depth, ((0, 1),), costs, length) for costs in starts)


def upper_bound(game: RandomizedGame, upper: dict[str, Any]) -> Fraction | float:
    bound = game.ceiling(game.horizon, game.start[0][1])
    bound = min(bound, len(game.rows).bit_length() - 1) if game.settles else bound  # R5
    if not (nodes := array(upper["nodes"], "upper.nodes")):
        return bound
    if "rounds" not in upper:
        need(not game.regret, 'upper has no "rounds", which regret needs')
        return min(bound, conceded(game, nodes, math.inf))
    need(game.horizon < math.inf, 'upper: "rounds" needs a horizon')
    games, rest = divmod(game.horizon, length := number(upper["rounds"], "upper.rounds", 1, 1 << 32))
    return min(bound, games * conceded(game, nodes, length) + game.guess * rest)  # R4


def read_claim(data: Any, max_bytes: int, poll: Callable[[], None]) -> tuple[RandomizedGame, Fraction, Fraction | None]:
    """Return the file's game, and the lower and the upper bound that it claims."""
    need(type(data) is dict and data.get("format") == FORMAT, f'the file does not say "format": "{FORMAT}"')
    need(
        number(data.get("version"), "version", 1) <= VERSION,
        f"the file is newer than version {VERSION}; update dimsolve",
    )
    model, own, regret = data.get("model"), "rules" in data, data.get("quantity") == REGRET
    need(type(model) is str and model.isidentifier(), "model must be a name")
    taken = model.lower() in map(str.lower, (*MODELS, "MSdim", "VC"))
    need(not taken if own else model in MODELS, f"model: {model!r:.40} {'is taken' if own else 'is unknown'}")
    need(regret or data.get("quantity") == MISTAKES, f'quantity must be "{MISTAKES}" or "{REGRET}"')
    required = " horizon" * regret + " rules" * own + " list_size" * (model == "ListLdim")
    optional = " lies" * (not regret and (own or model in WITH_LIES))
    record(data, "the file", f"format version quantity model class lower{required}", f"horizon upper comment{optional}")
    least, most = fraction(record(data["lower"], "lower", "bound nodes")["bound"], "lower.bound"), None
    if "upper" in data:
        most = fraction(record(data["upper"], "upper", "bound nodes", "rounds")["bound"], "upper.bound")
    return RandomizedGame(data, max_bytes, poll), least, most


def check(
    data: Any, max_bytes: int = MAX_BYTES, poll: Callable[[], None] = lambda: None
) -> tuple[Fraction, Fraction | None]:
    """The lower and the upper bound that the file claims. Raises `InvalidCertificate` unless it proves them."""
    game, least, most = read_claim(data, max_bytes, poll)
    nodes = array(data["lower"]["nodes"], "lower.nodes")
    need(forced(game, nodes) >= least, "lower: some learner does better than the bound")
    if most is not None:
        need(upper_bound(game, data["upper"]) <= most, "upper: on some stream the learner does worse than the bound")
    return least, most


def main() -> int:
    parser = argparse.ArgumentParser(description="Check a dimsolve certificate of expected mistakes or minimax regret.")
    parser.add_argument("file")
    parser.add_argument("--max-bytes", type=int, default=MAX_BYTES, help="the largest file to read, unpacked")
    args = parser.parse_args()
    try:
        with open(args.file, "rb") as file:
            text = (gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file).read(
                args.max_bytes + 1
            )
        need(
            len(text) <= args.max_bytes,
            f"the file holds more than {args.max_bytes:,} bytes; --max-bytes raises the limit",
        )
        check(data := parse(text), args.max_bytes)
    except (InvalidCertificate, EOFError, zlib.error, gzip.BadGzipFile) as error:
        print(f"invalid certificate: {error}", file=sys.stderr)
        return 1
    except (OSError, MemoryError) as error:
        print(f"cannot check the file: {str(error) or 'out of memory'}", file=sys.stderr)
        return 2
    print(f"valid: {verdict(data)}")
    return 0


def verdict(data: dict[str, Any]) -> str:
    given = [data["model"], *(f"{key} {data[key]}" for key in ("list_size", "lies", "horizon") if key in data)]
    if data["model"] == "SLdim":
        labels, sets = data["class"]["labels"], data["class"]["family"]
        text = json.dumps([[labels[y] for y in (item if type(item) is list else [item])] for item in sets])
        given.append(f"family {text}" if len(text) <= 200 else f"family of the file's {len(sets)} sets")
    claim = f"{data['lower']['bound']} <= {data['quantity']}({'; '.join(given)})"
    claim += f" <= {data['upper']['bound']}" if "upper" in data else " (no upper bound is proved)"
    rows, kind = data["class"]["rows"], "model and the class" if "rules" in data else "class"
    sizes = f"hypotheses: {len(rows)}, instances: {len(rows[0])}"
    return f"{claim} for the {kind} in the file ({sizes}); no class was given to compare it with"


if __name__ == "__main__":
    sys.exit(main())
