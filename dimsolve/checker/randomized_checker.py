"""Check a certificate of expected mistakes or minimax regret:  python randomized_checker.py FILE

This file stands alone, and needs only Python 3.10 or later. It solves no program: it finds, in rationals, the best
reply to the file's adversary and the worst stream for the file's learner. specs/randomized-certificates.md gives the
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
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

FORMAT = "dimsolve-certificate-randomized"
VERSION = 2
MISTAKES = "expected_mistakes"
REGRET = "minimax_regret"

MAX_BYTES = 256 << 20  # of a file, unpacked
MEMORY = 20  # a check may hold this many times as much
MAX_PAIRS = 5_000_000
MAX_SET_LABELS = 12
MAX_DIGITS = 100_000
MAX_LIES = 500
MAX_LOSS = 10**9

ANY_SET = ("LDset", "LDknown", "LDunknown")
WITH_LIES = ("Ldim", "BLdim", "ListLdim")
MODELS = (*ANY_SET, *WITH_LIES, "SLdim")

LabelNumbers = tuple[int, ...]  # a set of labels, as their sorted positions
MoveOutcomes = dict[Any, tuple[Any, int]]  # for each prediction, the feedback and the loss
Explainers = dict[LabelNumbers, int]  # the cells that explain a move, each with the lies that this takes
Costs = tuple[tuple[int, int], ...]  # each cost so far, lowest first, with the hypotheses that have it as a bitset
Belief = tuple[tuple[int, int], ...]  # nodes of a strategy, with whole weights
Calls = Generator[tuple[Any, ...], Fraction, Fraction]  # a recursion that yields the arguments of its calls to itself
END = -1  # the node after the last


class InvalidCertificate(ValueError):
    """The file is damaged, or does not prove what it claims."""


def need(holds: object, message: str) -> None:
    if not holds:
        raise InvalidCertificate(message)


# ---------------------------------------------------------------------------------------------------- reading


def parse(text: bytes | bytearray, poll: Callable[[], None] = lambda: None) -> Any:
    """Read JSON, in which no key may repeat. `poll` is called often, and may raise to stop the work."""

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
    """Return an object that has the required keys, and no others but the optional ones. Spaces separate the keys."""
    need(type(item) is dict, f"{place} must be an object")
    for key in required.split():
        need(key in item, f'{place} has no "{key}"')
    for key in item:
        need(key in f"{required} {optional}".split(), f"{place}: the key {key!r:.40} does not belong here")
    return dict(item)


def array(item: Any, place: str, *lengths: int) -> list[Any]:
    """Return an array, which must have one of the lengths if any is given."""
    if type(item) is not list or (lengths and len(item) not in lengths):
        of_length = f" of length {' or '.join(map(str, lengths))}" if lengths else ""
        raise InvalidCertificate(f"{place} must be an array{of_length}")
    return item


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
    """Return a prediction, a truth or a feedback, which is a plain value or an array of such."""
    parts = item if type(item) is list else [item]
    need(all(part is None or type(part) in (int, bool) for part in parts), f"{place} names nothing")
    return tuple(item) if type(item) is list else item


# --------------------------------------------------------------------------------------------------- the game


class ListedMove(NamedTuple):
    """A move on cells."""

    outcomes: MoveOutcomes
    explainers: Explainers
    losses: dict[LabelNumbers, int] | None = None  # of each cell, for regret; by default 1 unless it explains the move
    instances: set[int] | None = None  # at which it may be played; by default all


class CostedMove(NamedTuple):
    outcomes: MoveOutcomes
    costs: Costs  # each hypothesis's loss or, for expected mistakes, its lies

    def explained_by(self) -> int:
        """Return the hypotheses for which the move costs nothing."""
        cost, hypotheses = self.costs[0]
        return hypotheses if cost == 0 else 0


class RandomizedGame:
    """The file's game. `moves[x]` holds the moves at an instance, by their truth and what is shown of it.

    Losses are whole numbers of the `unit`.
    """

    def __init__(self, data: dict[str, Any], max_bytes: int, poll: Callable[[], None]) -> None:
        self.poll = poll
        self.room = MEMORY * max(max_bytes, MAX_BYTES)
        self.model = data["model"]
        self.regret = data["quantity"] == REGRET
        self.lies = number(data.get("lies", 0), "lies", 0, MAX_LIES + 1)
        self.list_size = number(data.get("list_size", 1), "list_size", 1)
        self.horizon = number(data["horizon"], "horizon", 0, 1 << 32) if "horizon" in data else math.inf
        self.unit = fraction(data.get("unit", "1"), "unit")
        need(self.unit > 0, "unit must be above 0")
        self.read_class(data["class"])
        self.stated = self.read_rules(data["rules"], data["version"]) if "rules" in data else None
        takes_sets = self.stated is not None or (self.model in (*ANY_SET, "BLdim") and not self.lies)
        need(takes_sets or not self.multi_label, f"class.rows: {self.model} needs one label in each cell")
        need(self.model != "SLdim" or (self.family and all(self.family)), "SLdim needs a family of sets with labels")
        self.moves = [self.moves_at(x) for x in range(len(self.rows[0]))]
        need(any(self.moves) or not self.regret, "rules: there is no stream")
        self.everyone = (1 << len(self.rows)) - 1
        self.start: Costs = ((0, self.everyone),)
        self.find_facts()

    def hold(self, size: int) -> None:
        """Count so many bytes against the limit on memory."""
        self.poll()
        self.room -= size
        need(self.room >= 0, "the check would take too much memory; --max-bytes raises the limit")

    def cell(self, item: Any) -> LabelNumbers:
        """Read a cell, which is null, a label or an array of labels."""
        self.poll()
        if item is None:
            return ()
        labels = item if type(item) is list else [item]
        return tuple(sorted({number(y, "a label's position", 0, len(self.labels)) for y in labels}))

    def read_class(self, item: Any) -> None:
        """Read the labels, the family and the rows. Equal rows are one hypothesis."""
        table = record(item, "class", "labels rows", "instances names family format version")
        self.labels = range(distinct(table["labels"], "class.labels"))
        for key in ("instances", "names"):
            if key in table:
                distinct(table[key], f"class.{key}")
        self.family = [self.cell(item) for item in array(table.get("family", []), "class.family")]
        rows = array(table["rows"], "class.rows")
        need(rows and array(rows[0], "a row") and self.labels, "the class is empty")
        self.rows = list(dict.fromkeys(tuple(map(self.cell, array(row, "a row", len(rows[0])))) for row in rows))
        self.multi_label = any(len(cell) > 1 for row in self.rows for cell in row)

    def read_rules(self, item: Any, version: int) -> list[ListedMove]:
        """Read the moves of a user's model. Version 1 has only losses of 0 and 1, and one set of moves."""
        rules = record(item, "rules", "predictions feedbacks moves")
        predictions = distinct(rules["predictions"], "rules.predictions")
        feedbacks = distinct(rules["feedbacks"], "rules.feedbacks")
        too_heavy = MAX_LOSS + 1 if version > 1 else 2

        def outcome(pair: Any) -> tuple[int, int]:
            feedback, loss = array(pair, "an outcome", 2)
            return number(feedback, "a feedback", 0, feedbacks), number(loss, "a loss", 0, too_heavy)

        def by_cell(items: Any, noun: str, below: int) -> dict[LabelNumbers, int]:
            pairs = [array(pair, f"a cell with its {noun}", 2) for pair in array(items, "the cells of a move")]
            return {self.cell(cell): number(count, f"a cell's {noun}", 0, below) for cell, count in pairs}

        moves = []
        for entry in array(rules["moves"], "rules.moves"):
            move = record(entry, "a move of the rules", "outcomes cells", "losses instances" if version > 1 else "")
            listed = enumerate(array(move["outcomes"], "outcomes", predictions))
            outcomes = {p: outcome(pair) for p, pair in listed if pair is not None or version == 1}
            need(outcomes, "rules: a move has no prediction")
            losses = by_cell(move["losses"], "loss", too_heavy) if "losses" in move else None
            instances = None
            if "instances" in move:
                instances = {
                    number(x, "an instance", 0, len(self.rows[0])) for x in array(move["instances"], "instances")
                }
            moves.append(ListedMove(outcomes, by_cell(move["cells"], "lies", self.lies + 1), losses, instances))
        return moves

    def truths(self, cell: LabelNumbers) -> dict[LabelNumbers, int]:
        """Return what may be correct in a built-in model if the target has this cell, with the lies that it takes."""
        if not cell:
            return {}
        if self.model == "SLdim":
            return {truth: 0 for truth in self.family if cell[0] in truth}
        if self.lies:
            return {(y,): 0 if y in cell else 1 for y in self.labels}
        return {cell: 0}

    def outcome(self, truth: LabelNumbers, shown: int | None, prediction: Any) -> tuple[Any, int]:
        """Return the feedback and the loss of a prediction in a built-in model."""
        is_right = truth[0] in prediction if self.model == "ListLdim" else prediction in truth
        loss = 0 if is_right else 1
        label = truth[0] if shown is None else shown
        if self.model in ("LDset", "SLdim"):
            return truth, loss
        if self.model == "LDknown":
            return (label, not is_right), loss
        if self.model == "BLdim":
            return is_right, loss
        return label, loss

    def other_cells(self) -> list[LabelNumbers]:
        """Return the cells whose truths a stream may hold even if no hypothesis has them (R1)."""
        if not self.regret:
            return []
        if self.model == "LDknown" or (self.model == "BLdim" and self.multi_label):
            need(len(self.labels) <= MAX_SET_LABELS, f"the limit is {MAX_SET_LABELS} labels")
            return [cell for size in range(1, len(self.labels) + 1) for cell in combinations(self.labels, size)]
        return [(y,) for y in self.labels]

    def predictions(self, truths: Iterable[LabelNumbers]) -> Sequence[Any]:
        """Return what the learner may predict in a built-in model, at an instance with these truths (R2)."""
        labels = self.labels if self.regret else sorted({y for truth in truths for y in truth})
        if self.model != "ListLdim":
            return labels
        size = min(self.list_size, len(labels))
        need(math.comb(len(labels), min(size, len(labels) - size, 30)) <= MAX_PAIRS, "too many lists")
        return list(combinations(labels, size))

    def list_moves(self, x: int, cells: Iterable[LabelNumbers]) -> Iterator[tuple[Any, ListedMove]]:
        """Yield each move at an instance with these cells, after its name."""
        if self.stated is not None:
            for position, move in enumerate(self.stated):
                self.poll()
                if move.instances is None or x in move.instances:
                    yield (position, None), move
            return
        by_truth: dict[LabelNumbers, Explainers] = defaultdict(dict)
        for cell in (*cells, *self.other_cells()):
            self.poll()
            for truth, lies in self.truths(cell).items():
                by_truth[truth][cell] = lies
        predictions = self.predictions(by_truth)
        for truth, explainers in by_truth.items():
            has_choice = self.model in ("LDknown", "LDunknown") and len(truth) > 1
            choices = truth if has_choice else [None]
            for shown in choices:
                self.hold(150 * len(predictions))
                yield (truth, shown), ListedMove({p: self.outcome(truth, shown, p) for p in predictions}, explainers)

    def holders(self, column: list[LabelNumbers]) -> dict[LabelNumbers, int]:
        """Return, for each cell of a column, the bitset of the hypotheses that have it."""
        packed: dict[LabelNumbers, bytearray] = {}
        for h, cell in enumerate(column):
            self.poll()
            if cell not in packed:
                self.hold(len(column) // 4)
                packed[cell] = bytearray((len(column) + 7) // 8)
            packed[cell][h // 8] |= 1 << (h % 8)
        return {cell: int.from_bytes(bits, "little") for cell, bits in packed.items()}

    def moves_at(self, x: int) -> dict[Any, CostedMove]:
        """Return the moves at an instance. For expected mistakes, some hypothesis must explain each."""
        column = [row[x] for row in self.rows]
        holders = self.holders(column)
        moves: dict[Any, CostedMove] = {}
        for key, (outcomes, explainers, losses, _) in self.list_moves(x, holders):
            self.hold(300 + len(column) // 4)
            costs: dict[int, int] = defaultdict(int)
            for cell, hypotheses in holders.items():
                if self.regret and losses is not None:
                    need(cell in losses, "rules: a move lacks the loss of a cell")
                    costs[losses[cell]] |= hypotheses
                elif cell in explainers:
                    costs[explainers[cell]] |= hypotheses
                elif self.regret:
                    costs[1] |= hypotheses
            if costs:
                moves[key] = CostedMove(outcomes, tuple(sorted(costs.items())))
                first = next(iter(moves.values()))
                need(
                    outcomes.keys() == first.outcomes.keys(), f"rules: the moves at instance {x} differ in predictions"
                )
        return moves

    def find_facts(self) -> None:
        """Find what the rules R4, R5 and R7 need to know of the game."""
        instances = [list(moves.values()) for moves in self.moves if moves]
        self.guess = Fraction(0)  # the highest mean loss of the predictions, in one move
        losses = {1}  # of the learner and, for regret, of the hypotheses
        explaining = 0
        can_be_right = True
        for moves in instances:
            for move in moves:
                self.poll()
                own = [loss for _, loss in move.outcomes.values()]
                self.guess = max(self.guess, Fraction(sum(own), len(own)))
                losses.update(own, [cost for cost, _ in move.costs if self.regret])
                can_be_right = can_be_right and 0 in own
                explaining |= move.explained_by()
        self.heaviest = max(losses)
        # What a round may take off the regret after the adversary's stream has ended.
        self.idle_cost = self.heaviest if self.regret and explaining != self.everyone else 0
        is_honest = not self.regret and not self.lies
        self.is_open = all(map(self.tells_moves_apart, instances))
        self.splits = is_honest and self.is_open and can_be_right and all(map(self.parts_hypotheses, instances))
        self.allows_renaming = self.splits and self.heaviest == 1 and all(map(self.has_plain_labels, instances))
        self.settles = is_honest and all(map(self.leaves_safe_prediction, instances))

    def tells_moves_apart(self, moves: list[CostedMove]) -> bool:
        """Return whether, after any prediction, no two of the moves at an instance give the same feedback."""
        for p in moves[0].outcomes:
            self.poll()
            if len({move.outcomes[p][0] for move in moves}) < len(moves):
                return False
        return True

    def parts_hypotheses(self, moves: list[CostedMove]) -> bool:
        """Return whether no hypothesis explains two of the moves at an instance."""
        seen = 0
        for move in moves:
            self.poll()
            if seen & move.explained_by():
                return False
            seen |= move.explained_by()
        return True

    def has_plain_labels(self, moves: list[CostedMove]) -> bool:
        """Return whether no prediction is right for two of the moves at an instance."""
        for p in moves[0].outcomes:
            self.poll()
            if [move.outcomes[p][1] for move in moves].count(0) > 1:
                return False
        return True

    def leaves_safe_prediction(self, moves: list[CostedMove]) -> bool:
        """Return whether, after any feedback at an instance, some prediction is right for all who could give it."""
        at_risk = dict.fromkeys(moves[0].outcomes, 0)  # the hypotheses for which each prediction can be wrong
        survivors: dict[tuple[Any, Any], int] = defaultdict(int)  # by prediction and feedback
        for move in moves:
            self.poll()
            hypotheses = move.explained_by()
            for p, (feedback, loss) in move.outcomes.items():
                survivors[p, feedback] |= hypotheses
                if loss:
                    at_risk[p] |= hypotheses
        for live in set(survivors.values()):
            self.poll()
            if all(live & hypotheses for hypotheses in at_risk.values()):
                return False
        return True

    def advance(self, costs: Costs, move: CostedMove, rounds_left: float) -> tuple[int, Costs]:
        """Return what a round adds to the best hypothesis's loss, and the costs after it, counted from that loss."""
        later: dict[int, int] = defaultdict(int)
        for before, live in costs:
            for added, paying in move.costs:
                if live & paying:
                    later[before + added] |= live & paying
        least = min(later) if self.regret else 0
        most_behind = max(rounds_left * self.heaviest - 1, 0) if self.regret else self.lies  # R3
        return least, tuple(sorted((cost - least, live) for cost, live in later.items() if cost - least <= most_behind))

    def ceiling(self, rounds: float, live: int) -> Fraction | float:
        """Return what a learner with no strategy in the file concedes on a version space (R5)."""
        if self.splits:
            size = live.bit_count()
            depth = size.bit_length() - 1
            mistakes = (depth - 1 + Fraction(size, 1 << depth)) / 2
            return min(self.guess * int(min(rounds, size - 1)), self.heaviest * mistakes)
        return self.guess * rounds if self.guess else Fraction(0)  # the rounds may be infinite

    def renamed(self, live: int, rows: Any, place: str) -> int:
        """Return the image of a version space, if every way to split it is also a way to split the image (R7)."""
        need(self.allows_renaming, f"{place}: this game allows no renaming")
        ours = [h for h, digit in enumerate(reversed(bin(live))) if digit == "1"]
        theirs = [number(h, f"{place}: a row", 0, len(self.rows)) for h in array(rows, place, len(ours))]
        need(len(set(theirs)) == len(ours), f"{place}: a row is named twice")
        their_partitions = set(self.partitions(theirs))
        for parts in self.partitions(ours):
            need(len(parts) < 2 or parts in their_partitions, f"{place}: the tables differ")
        return sum(1 << h for h in theirs)

    def partitions(self, hypotheses: list[int]) -> Iterator[frozenset[tuple[int, ...]]]:
        """Yield how each instance parts some hypotheses. A part has a 0 or a 1 for each of them in turn."""
        for moves in self.moves:
            self.poll()
            explainers = [move.explained_by() for move in moves.values()]
            parts = {tuple([bits >> h & 1 for h in hypotheses]) for bits in explainers}
            yield frozenset(part for part in parts if any(part))

    def unwind(self, function: Callable[..., Calls], most_depth: float, *arguments: Any) -> Fraction:
        """Run a recursion that yields its calls' arguments, with a memo and without the call stack."""
        room_before = self.room
        memo: dict[tuple[Any, ...], Fraction] = {}
        stack = [(arguments, function(*arguments))]
        answer: Any = None  # to the latest call; None starts a new one
        while stack:
            self.poll()
            running, frame = stack[-1]
            try:
                call = frame.send(answer)
            except StopIteration as returned:
                answer = memo[running] = returned.value
                stack.pop()
                continue
            answer = memo.get(call)
            if answer is None:
                need(len(stack) <= most_depth, "a strategy goes round in a circle")
                self.hold(600 + len(self.rows) // 4 + 120 * sum(len(part) for part in call if type(part) is tuple))
                stack.append((call, function(*call)))
        self.room = room_before
        return memo[arguments]


def certain(node: int) -> Belief:
    return ((node, 1),)


def reduced(weights: dict[int, int]) -> Belief:
    """Return the belief with these weights on the nodes, in lowest terms."""
    common = math.gcd(*weights.values())
    return tuple(sorted((node, weight // common) for node, weight in weights.items()))


def link(item: Any, place: str, nodes: list[Any]) -> int:
    """Read a next node."""
    return END if item is None else number(item, f"{place}: the next node", 0, len(nodes))


# ---------------------------------------------------------------------- the lower bound: the adversary's streams


class WeightedEdge(NamedTuple):
    weight: int
    instance: int
    move: CostedMove
    after: int


def forced(game: RandomizedGame, nodes: list[Any]) -> Fraction:
    """Return the least that any learner concedes on average to the adversary with these nodes."""

    @cache
    def edges(node: int) -> list[WeightedEdge]:
        if node == END:
            return []
        place = f"lower.nodes[{node}]"
        found = []
        for item in array(nodes[node], place):
            weight, x, truth, shown, after = array(item, f"{place}: an edge", 5)
            moves = game.moves[number(x, f"{place}: an instance", 0, len(game.moves))]
            key = name(truth, place), name(shown, place)
            need(key in moves, f"{place}: an edge is no move of the game")
            found.append(
                WeightedEdge(number(weight, f"{place}: a weight", 1), x, moves[key], link(after, place, nodes))
            )
        return found

    @cache
    def total(node: int) -> int:
        return sum(edge.weight for edge in edges(node))

    def best_loss(node: int, costs: Costs, rounds: float) -> Calls:
        """Return the mean loss of the best hypothesis from here on, and check that every stream is allowed."""
        if not edges(node):
            return Fraction(rounds) * game.idle_cost if game.idle_cost else Fraction(0)  # R4
        need(rounds > 0, "lower: a stream is longer than the horizon")
        weighted_loss = Fraction(0)
        for weight, _, move, after in edges(node):
            loss_now, later_costs = game.advance(costs, move, rounds - 1)
            need(later_costs, f"lower.nodes[{node}]: no hypothesis explains a stream")
            loss_later = yield after, later_costs, rounds - 1
            weighted_loss += weight * (loss_now + loss_later)
        return weighted_loss / total(node)

    def mistakes(belief: Belief) -> Calls:
        """Return the mean mistakes of the best learner, from where it believes the adversary to be."""
        # An edge's mass is its chance times `scale` times the belief's total weight, which is a whole number.
        scale = math.lcm(*(total(node) for node, _ in belief if edges(node)))
        by_instance = defaultdict(list)
        for node, weight in belief:
            for share, x, move, after in edges(node):
                mass = weight * share * (scale // total(node))
                by_instance[x].append((mass, move.outcomes, after))
        weighted_mistakes = Fraction(0)
        for draws in by_instance.values():
            _, predictions, _ = draws[0]
            risks = []
            for p in predictions:
                game.poll()
                wrong_mass = 0
                by_feedback: dict[Any, Counter[int]] = defaultdict(Counter)
                for mass, outcomes, after in draws:
                    feedback, loss = outcomes[p]
                    wrong_mass += mass * loss
                    by_feedback[feedback][after] += mass
                risk = Fraction(wrong_mass)
                for masses in by_feedback.values():
                    mistakes_later = yield (reduced(masses),)
                    risk += masses.total() * mistakes_later
                risks.append(risk)
            weighted_mistakes += min(risks)
        return weighted_mistakes / (scale * sum(weight for _, weight in belief))

    root = 0 if nodes else END
    best = game.unwind(best_loss, len(nodes) + 1, root, game.start, game.horizon)
    return game.unwind(mistakes, len(nodes) + 1, certain(root)) - best


# ----------------------------------------------------------------------- the upper bound: the learner's strategy


class LearnerEntry(NamedTuple):
    weights: dict[Any, int]  # of the predictions
    total: int  # of the weights
    links: dict[tuple[Any, ...], int]  # the next node, by (feedback,) or by (prediction, feedback)


def conceded(game: RandomizedGame, nodes: list[Any], length: float) -> Fraction:
    """Return the most that the learner with these nodes concedes on any stream of this length."""

    @cache
    def entry(node: int, x: int) -> LearnerEntry:
        place = f"upper.nodes[{node}][{x}]"
        play, then = array(array(nodes[node], place, len(game.moves))[x], place, 2)
        pairs = [array(pair, f"{place}: a prediction with its weight", 2) for pair in array(play, place)]
        weights = {name(p, place): number(weight, f"{place}: a weight", 1) for p, weight in pairs}
        any_move = next(iter(game.moves[x].values()))
        fits = weights and weights.keys() <= any_move.outcomes.keys()
        need(fits, f"{place}: these are no predictions at the instance")
        items = [array(item, f"{place}: a link", 2, 3) for item in array(then, place)]
        links = {tuple(name(part, place) for part in heard): link(after, place, nodes) for *heard, after in items}
        return LearnerEntry(weights, sum(weights.values()), links)

    def play_round(belief: Belief, x: int, move: CostedMove) -> tuple[Fraction, Belief]:
        """Return the mean loss, and where the learner may be after the round. Past its nodes, it guesses."""
        # A mass is a chance times `scale` times the belief's total weight, which is a whole number.
        scale = math.lcm(*(game.guess.denominator if node == END else entry(node, x).total for node, _ in belief))
        wrong_mass = 0
        masses: Counter[int] = Counter()
        for node, weight in belief:
            if node == END:
                wrong_mass += weight * (scale // game.guess.denominator) * game.guess.numerator
                masses[END] += weight * scale
                continue
            weights, total, links = entry(node, x)
            unit = weight * (scale // total)
            for p, share in weights.items():
                feedback, loss = move.outcomes[p]
                after = links.get((p, feedback), links.get((feedback,), END))
                wrong_mass += unit * share * loss
                masses[after] += unit * share
        return Fraction(wrong_mass, masses.total()), reduced(masses)

    def worst(belief: Belief, costs: Costs, rounds: float) -> Calls:
        """Return what the learner concedes on the worst stream from here on."""
        _, live = costs[0]
        if not rounds or belief == certain(END):
            bound = game.ceiling(rounds, live)
            need(bound < math.inf, "upper: the strategy has no bound without a horizon")
            return Fraction(bound)
        node, _ = belief[0]
        if len(belief) == 1 and type(nodes[node]) is dict:
            place = f"upper.nodes[{node}]"
            renaming = record(nodes[node], place, "renamed rows")
            image = game.renamed(live, renaming["rows"], place)
            return (yield certain(link(renaming["renamed"], place, nodes)), ((0, image),), rounds)
        totals = [] if game.regret else [Fraction(0)]  # a stream that a hypothesis explains may end here
        for x, moves in enumerate(game.moves):
            for move in moves.values():
                game.poll()
                best_loss, later_costs = game.advance(costs, move, rounds - 1)
                if not later_costs:
                    continue
                risk, later_belief = play_round(belief, x, move)
                if not game.regret and not risk and later_belief == belief and later_costs == costs:
                    continue  # R6
                conceded_later = yield later_belief, later_costs, rounds - 1
                totals.append(risk - best_loss + conceded_later)
        return max(totals, default=Fraction(0))

    # The worst stream is the worst for some target. A learner who sees every move is quicker to check against all.
    targets = [game.everyone] if game.is_open else (1 << h for h in range(len(game.rows)))
    most_rounds = length if length < math.inf else len(game.rows) * (1 + game.lies)
    return max(game.unwind(worst, len(nodes) + most_rounds, certain(0), ((0, live),), length) for live in targets)


def upper_bound(game: RandomizedGame, upper: dict[str, Any]) -> Fraction | float:
    """Return the least upper bound that the file's learner, or one that needs no strategy, proves."""
    bound = game.ceiling(game.horizon, game.everyone)
    if game.settles:
        bound = min(bound, game.heaviest * (len(game.rows).bit_length() - 1))  # R5
    nodes = array(upper["nodes"], "upper.nodes")
    if not nodes:
        return bound
    if "rounds" not in upper:
        need(not game.regret, 'upper has no "rounds", which regret needs')
        return min(bound, conceded(game, nodes, math.inf))
    need(game.horizon < math.inf, 'upper: "rounds" needs a horizon')
    length = number(upper["rounds"], "upper.rounds", 1, 1 << 32)
    whole_games, other_rounds = divmod(game.horizon, length)
    return min(bound, whole_games * conceded(game, nodes, length) + game.guess * other_rounds)  # R4


# --------------------------------------------------------------------------------------------- the whole file


def check_head(data: Any) -> None:
    """Check the format, the model and the quantity, and that the file has the keys that go with them."""
    need(type(data) is dict and data.get("format") == FORMAT, f'the file does not say "format": "{FORMAT}"')
    version = number(data.get("version"), "version", 1)
    need(version <= VERSION, f"the file is newer than version {VERSION}; update dimsolve")
    model = data.get("model")
    need(type(model) is str and model.isidentifier(), "model must be a name")
    required = "format version quantity model class lower"
    optional = "horizon upper comment"
    if "rules" in data:
        built_in = [known.lower() for known in (*MODELS, "MSdim", "VC")]
        need(model.lower() not in built_in, f"model: {model!r:.40} is taken")
    else:
        need(model in MODELS, f"model: {model!r:.40} is unknown")
    need(data.get("quantity") in (MISTAKES, REGRET), f'quantity must be "{MISTAKES}" or "{REGRET}"')
    if data["quantity"] == REGRET:
        required += " horizon"
    elif "rules" in data or model in WITH_LIES:
        optional += " lies"
    if "rules" in data:
        required += " rules"
        optional += " unit" if version > 1 else ""
    if model == "ListLdim":
        required += " list_size"
    record(data, "the file", required, optional)


def read_claim(data: Any, max_bytes: int, poll: Callable[[], None]) -> tuple[RandomizedGame, Fraction, Fraction | None]:
    """Return the file's game, and the lower and the upper bound that it claims."""
    check_head(data)
    lower = fraction(record(data["lower"], "lower", "bound nodes")["bound"], "lower.bound")
    upper = None
    if "upper" in data:
        upper = fraction(record(data["upper"], "upper", "bound nodes", "rounds")["bound"], "upper.bound")
    return RandomizedGame(data, max_bytes, poll), lower, upper


def check(
    data: Any, max_bytes: int = MAX_BYTES, poll: Callable[[], None] = lambda: None
) -> tuple[Fraction, Fraction | None]:
    """Return the lower and the upper bound that the file claims. Raise `InvalidCertificate` unless it proves them."""
    game, lower, upper = read_claim(data, max_bytes, poll)
    nodes = array(data["lower"]["nodes"], "lower.nodes")
    need(game.unit * forced(game, nodes) >= lower, "lower: some learner does better than the bound")
    if upper is not None:
        need(
            upper_bound(game, data["upper"]) <= upper / game.unit,
            "upper: on some stream the learner does worse than the bound",
        )
    return lower, upper


def verdict(data: dict[str, Any]) -> str:
    """Return, in words, what a file that has passed the check proves."""
    game = [data["model"], *(f"{key} {data[key]}" for key in ("list_size", "lies", "horizon") if key in data)]
    if data["model"] == "SLdim":
        labels = data["class"]["labels"]
        sets = [item if type(item) is list else [item] for item in data["class"]["family"]]
        text = json.dumps([[labels[y] for y in members] for members in sets])
        game.append(f"family {text}" if len(text) <= 200 else f"family of the file's {len(sets)} sets")
    claim = f"{data['lower']['bound']} <= {data['quantity']}({'; '.join(game)})"
    claim += f" <= {data['upper']['bound']}" if "upper" in data else " (no upper bound is proved)"
    subject = "model and the class" if "rules" in data else "class"
    rows = data["class"]["rows"]
    sizes = f"hypotheses: {len(rows)}, instances: {len(rows[0])}"
    return f"{claim} for the {subject} in the file ({sizes}); no class was given to compare it with"


def read(path: str, max_bytes: int) -> bytes:
    """Return the bytes of a file, unpacked if it is gzip."""
    with open(path, "rb") as file:
        is_packed = file.peek(2).startswith(b"\x1f\x8b")
        source = gzip.GzipFile(fileobj=file) if is_packed else file
        text = source.read(max_bytes + 1)
    need(len(text) <= max_bytes, f"the file holds more than {max_bytes:,} bytes; --max-bytes raises the limit")
    return text


def main() -> int:
    parser = argparse.ArgumentParser(description="Check a dimsolve certificate of expected mistakes or minimax regret.")
    parser.add_argument("file")
    parser.add_argument("--max-bytes", type=int, default=MAX_BYTES, help="the largest file to read, unpacked")
    args = parser.parse_args()
    try:
        data = parse(read(args.file, args.max_bytes))
        check(data, args.max_bytes)
    except (InvalidCertificate, EOFError, zlib.error, gzip.BadGzipFile) as error:
        print(f"invalid certificate: {error}", file=sys.stderr)
        return 1
    except (OSError, MemoryError) as error:
        print(f"cannot check the file: {str(error) or 'out of memory'}", file=sys.stderr)
        return 2
    print(f"valid: {verdict(data)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
