"""Check the bounds on a combinatorial parameter, for checker.py, which must lie beside this file and reads the class.

This file needs only Python 3.10 or later. docs/parameters.md gives the format. One bound has a witness in the file,
which is checked against the definition. The other is proved here by a plain search or, for NCTD, by a DRAT proof,
within `STEPS` and `DEPTH`.

A set of rows is an integer with a bit for each distinct row. A *part* is the set with one label at one instance.
"""

import re
import runpy
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import combinations, pairwise, product
from math import comb
from pathlib import Path
from typing import Any, NamedTuple

VERSION = 1
STEPS = 100_000_000  # each is about one operation on a set of up to 1,024 rows
DEPTH = 100  # of a search
MOST_BITS = 1 << 33  # of all the parts

Row = tuple[int, ...]


class Refused(ValueError):
    """The file does not prove what it claims. The message says where."""


class TooLong(Refused):
    """The check passed one of its limits."""


class Class:
    """The distinct rows of a class, whose labels are below `labels`. `poll` may raise, to stop the check."""

    def __init__(self, given: Iterable[Row], labels: int, poll: Callable[[], None]) -> None:
        self.poll = poll
        self.labels = labels
        self.steps = 0
        numbers: dict[Row, int] = {}
        self.row_of = [numbers.setdefault(row, len(numbers)) for row in self.each(given)]
        self.rows = list(numbers)
        self.size, self.width = len(self.rows), len(self.rows[0])
        self.everyone = (1 << self.size) - 1
        self.parts: list[dict[int, int]] = []  # by instance and label
        bits = 0
        for column in self.each(zip(*self.rows, strict=True)):
            bits += len(set(column)) * self.size
            if bits > MOST_BITS:
                raise TooLong("class: it has too many rows and labels to be checked")
            flags = {label: bytearray(self.size // 8 + 1) for label in set(column)}
            for r, label in enumerate(column):
                flags[label][r // 8] |= 1 << r % 8
            self.parts.append({label: int.from_bytes(flags[label], "little") for label in sorted(flags)})

    def each(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            self.poll()
            yield item

    def spend(self, operations: int, depth: int = 0) -> None:
        """Count a step of a search, at this depth of it."""
        self.poll()
        self.steps += (10 + operations) * (1 + self.size // 1024)
        if self.steps > STEPS or depth > DEPTH:
            raise TooLong("the checker's search is too long")

    def remembering(self, search: Callable[[int, int], bool]) -> Callable[[int, int], bool]:
        """Return a search on sets of rows that keeps its latest answers, in about 250 MB."""
        return lru_cache((1 << 31) // (self.size + 2000))(search)

    def splits(self, rows: int, depth: int = 0) -> list[list[int]]:
        """Return the parts of these rows, at each instance that splits them."""
        self.spend(sum(2 + len(parts) for parts in self.parts), depth)
        found = ([part & rows for part in parts.values() if part & rows] for parts in self.parts)
        return [parts for parts in found if len(parts) > 1]

    def agreeing(self, r: int, instances: Iterable[int]) -> int:
        """Return the rows that agree with a row on the instances."""
        rows = self.everyone
        for x in instances:
            rows &= self.parts[x][self.rows[r][x]]
        return rows


def members(rows: int) -> list[int]:
    return [r for r, digit in enumerate(reversed(bin(rows))) if digit == "1"]


def positions(items: Any, place: str, *counts: int) -> list[int]:
    """Return an array of positions, which are all below one count, or each below its own."""
    if type(items) is not list or len(counts) not in (1, len(items)):
        raise Refused(f"{place} must be an array" + f" of length {len(counts)}" * (len(counts) != 1))
    for item, count in zip(items, counts * len(items), strict=False):
        if type(item) is not int or not 0 <= item < count:
            raise Refused(f"{place} must hold positions below {count}, not {item!r:.40}")
    return items


def read_instances(H: Class, items: Any, place: str) -> list[int]:
    if len(set(positions(items, place, H.width))) < len(items):
        raise Refused(f"{place} holds an instance twice")
    return list(items)


def read_rows(H: Class, items: Any, place: str) -> list[int]:
    return [H.row_of[h] for h in positions(items, place, len(H.row_of))]


def read_entries(H: Class, items: Any, place: str) -> Iterator[tuple[str, list[Any]]]:
    """Yield the arrays in an array, each after its place."""
    if type(items) is not list or any(type(item) is not list for item in items):
        raise Refused(f"{place} must be an array of arrays")
    return H.each((f"{place}[{i}]", item) for i, item in enumerate(items))


# ========================================================================================= Patterns: lower bounds
# Each function says whether some traces, in the file's order, make the pattern on d instances.


def differences(one: Row, other: Row) -> Row:
    return tuple(x for x, (a, b) in enumerate(zip(one, other, strict=True)) if a != b)


def is_natarajan(traces: list[Row], d: int) -> bool:
    """The first and the last differ everywhere, and 2^d distinct traces are mixtures of them."""
    pairs = list(zip(traces[0], traces[-1], strict=True))
    mixtures = {trace for trace in traces if all(label in pair for label, pair in zip(trace, pairs, strict=True))}
    return len(mixtures) == 1 << d


def is_graph(traces: list[Row], d: int) -> bool:
    return len({differences(traces[0], trace) for trace in traces}) == 1 << d


def with_neighbours(traces: set[Row], d: int) -> set[Row]:
    """Return the traces that have an x-neighbour among these, for every x."""
    lines = Counter((x, trace[:x] + trace[x + 1 :]) for trace in traces for x in range(d))
    return {trace for trace in traces if all(lines[x, trace[:x] + trace[x + 1 :]] > 1 for x in range(d))}


def is_pseudo_cube(traces: list[Row], d: int) -> bool:
    return with_neighbours(set(traces), d) == set(traces)


def is_star(traces: list[Row], d: int) -> bool:
    return [differences(traces[0], trace) for trace in traces[1:]] == [(x,) for x in range(d)]


def is_chain(traces: list[Row], d: int) -> bool:
    """The first has one label everywhere, and the instances change one by one. The class has only two labels."""
    return len(set(traces[0])) < 2 and [differences(*pair) for pair in pairwise(traces)] == [(x,) for x in range(d)]


def is_eluding(traces: list[Row], d: int) -> bool:
    """Trace i agrees with the last one's examples before the example i, which removes it."""
    return [differences(trace, traces[-1])[:1] for trace in traces[:-1]] == [(x,) for x in range(d)]


def pattern_size(is_pattern: Callable[[list[Row], int], bool], H: Class, lower: dict[str, Any]) -> int:
    instances = read_instances(H, lower["instances"], "lower.instances")
    rows = H.each(read_rows(H, lower["rows"], "lower.rows"))
    traces = [tuple(H.rows[r][x] for x in instances) for r in rows]
    if "centre" in lower:
        centre = tuple(positions(lower["centre"], "lower.centre", H.labels))
        if len(centre) != len(instances):
            raise Refused("lower.centre must have a label for each instance")
        if instances and any(tuple(row[x] for x in instances) == centre for row in H.each(H.rows)):
            raise Refused("lower.centre is a trace of the class")
        traces.insert(0, centre)
    if not traces or not is_pattern(traces, len(instances)):
        raise Refused("lower.rows do not make the pattern on lower.instances")
    return len(instances)


# ========================================================================================= Patterns: upper bounds
# Each function says whether the class has a pattern on `size` instances or more, where 1 <= size <= H.width.


def has_shattered_cuts(H: Class, size: int, cuts_of: Callable[[list[int]], Iterable[Sequence[int]]]) -> bool:
    """A cut is two disjoint sets of rows. Each block of a shattered set needs 2^k rows for k more cuts."""

    def grows(blocks: list[int], cuts: Sequence[Sequence[int]], more: int) -> bool:
        least = 1 << more - 1
        for block in sorted(blocks, key=int.bit_count):
            H.spend(3 * len(cuts))
            cuts = [c for c in cuts if (c[0] & block).bit_count() >= least and (c[1] & block).bit_count() >= least]
            if len(cuts) < more:
                return False
        halves = ([block & side for block in blocks for side in cut] for cut in cuts)
        return more == 1 or any(grows(split, cuts[i + 1 :], more - 1) for i, split in enumerate(halves))

    if size >= H.size.bit_length():
        return False
    cuts = set()
    for parts in H.splits(H.everyone):
        for cut in cuts_of([part for part in parts if part.bit_count() >= 1 << size - 1]):
            H.spend(100)  # for its memory
            cuts.add(tuple(sorted(cut)))
    return grows([H.everyone], sorted(cuts), size)


def has_natarajan(H: Class, size: int) -> bool:
    return has_shattered_cuts(H, size, lambda parts: combinations(parts, 2))


def has_graph(H: Class, size: int) -> bool:
    return has_shattered_cuts(H, size, lambda parts: ((part, H.everyone ^ part) for part in parts))


def has_pseudo_cube(H: Class, size: int) -> bool:
    """The rows of a pseudo-cube make one on each subset of its instances, and it has 2^size of them or more."""

    def grows(instances: list[int], rows: list[Row]) -> bool:
        traces = [tuple(row[x] for x in instances) for row in rows]
        cube, before = set(traces), 0
        while len(cube) != before:
            H.spend(len(rows) * (10 + 10 * len(instances)))
            cube, before = with_neighbours(cube, len(instances)), len(cube)
        rows = [row for row, trace in zip(rows, traces, strict=True) if trace in cube]
        if len(rows) < 1 << size:
            return False
        later = range(max(instances, default=-1) + 1, H.width - size + len(instances) + 1)
        return len(instances) == size or any(grows([*instances, x], rows) for x in later)

    return grows([], H.rows)


def has_star(H: Class, size: int, hollow: bool = False) -> bool:
    """Examples are added in order. Each leaves a neighbour for every earlier one, and makes one from the centre."""

    def grows(centre: int, neighbours: list[int], examples: list[tuple[int, int]]) -> bool:
        more = size - len(neighbours)
        if (not centre) == hollow and more <= 0:
            return True
        H.spend(len(examples) * (2 + len(neighbours)), len(neighbours))
        examples = [(x, part) for x, part in examples if centre & part != centre and (hollow or centre & part)]
        for rows in neighbours:
            examples = [example for example in examples if example[1] & rows]
        if len({x for x, _ in examples}) < more or centre.bit_count() < more:
            return False
        return any(
            grows(centre & part, [*(rows & part for rows in neighbours), centre & ~part], later)
            for i, (x, part) in enumerate(examples)
            for later in [[example for example in examples[i:] if example[0] > x]]
        )

    if hollow and size == 1 and any(len(parts) < H.labels for parts in H.parts):
        return True
    examples = [(x, part) for x, parts in enumerate(H.parts) for part in parts.values()]
    return size + (not hollow) <= H.size and grows(H.everyone, [], examples)


def has_chain(H: Class, size: int) -> bool:
    """`steps[i]` has the rows with the second label at the first i instances alone, and `top` those with it at all."""

    def grows(steps: list[int], top: int, columns: list[int]) -> bool:
        more = size - len(steps)
        if not more or top.bit_count() <= more:
            return not more
        H.spend(len(columns) * (2 + len(steps)), len(steps))
        for rows in (*steps, top):
            columns = [zeros for zeros in columns if zeros & rows and top & ~zeros]
        return len(columns) >= more and any(
            grows([rows & zeros for rows in (*steps, top)], top & ~zeros, columns) for zeros in columns
        )

    return grows([], H.everyone, sorted({parts[0] for parts in H.splits(H.everyone)}))


def has_eluding(H: Class, size: int) -> bool:
    @H.remembering
    def goes_on(rows: int, more: int) -> bool:
        if not more or rows.bit_count() <= more:
            return not more
        splits = H.splits(rows, size - more)
        return len(splits) >= more and any(goes_on(part, more - 1) for parts in splits for part in parts)

    return goes_on(H.everyone, size)


# ======================================================================================================= Teaching


def teaching_size(is_taught: Callable[[Class, dict[int, list[int]]], bool], H: Class, upper: dict[str, Any]) -> int:
    sets = {}
    for place, entry in read_entries(H, upper["sets"], "upper.sets"):
        if len(entry) != 2:
            raise Refused(f"{place} must be a row and its instances")
        sets[read_rows(H, entry[:1], place)[0]] = read_instances(H, entry[1], place)
    if not len(sets) == len(upper["sets"]) == H.size:
        raise Refused("upper.sets must list each distinct row once")
    if not is_taught(H, sets):
        raise Refused("upper.sets do not tell the rows apart")
    return max(map(len, sets.values()))


def specifies_each(H: Class, sets: dict[int, list[int]]) -> bool:
    return all(H.agreeing(r, instances) == 1 << r for r, instances in H.each(sets.items()))


def specifies_in_turn(H: Class, sets: dict[int, list[int]]) -> bool:
    later = H.everyone
    for r, instances in H.each(sets.items()):
        later ^= 1 << r
        if H.agreeing(r, instances) & later:
            return False
    return True


def has_no_clash(H: Class, sets: dict[int, list[int]]) -> bool:
    pairs = ((r, other) for r in H.each(sets) for other in members(H.agreeing(r, sets[r])) if other > r)
    return all(any(H.rows[r][x] != H.rows[other][x] for x in sets[other]) for r, other in H.each(pairs))


def is_specified(H: Class, r: int, among: int, most: int) -> bool:
    """Say whether `most` instances tell a row from the others among some. One of them must rule out each rival."""

    def rules_out(rivals: int, agreements: list[int], most: int, depth: int) -> bool:
        if not rivals or not most:
            return not rivals
        H.spend(3 * len(agreements), depth)
        agreements = sorted((rows & rivals for rows in agreements), key=int.bit_count, reverse=True)
        count = rivals.bit_count()
        if sum(count - rows.bit_count() for rows in agreements[-most:]) < count:
            return False
        for rows in agreements:  # to a rival that few instances rule out
            rivals = rivals & rows or rivals
        needed = [rows for rows in agreements if not rows & rivals]
        others = [rows for rows in agreements if rows & rivals]
        return any(rules_out(rows, needed[i + 1 :] + others, most - 1, depth + 1) for i, rows in enumerate(needed))

    return rules_out(among & ~(1 << r), [H.agreeing(r, [x]) for x in range(H.width)], most, 0)


# Each function says whether `most` is enough. The rows are those at which the file says that it is not.


def can_teach_each(H: Class, most: int, rows: list[int]) -> bool:
    return all(is_specified(H, r, H.everyone, most) for r in rows)


def can_teach_in_turn(H: Class, most: int, rows: list[int]) -> bool:
    left, before = sum(1 << r for r in set(rows)), 0
    while left != before:
        before = left
        for r in members(left):
            if is_specified(H, r, left, most):
                left ^= 1 << r
    return not left


def may_teach_without_clash(H: Class, most: int, rows: list[int]) -> bool:
    """Say whether counting allows it. A teacher of the class serves any part of it.

    No two rows can get the same examples; and of the rows that differ at x alone, all but one must get x.
    """
    table = {H.rows[r] for r in rows}
    if len(table) > comb(H.width, most) * H.labels**most:
        return False
    H.spend(len(table) * H.width * (10 + H.width // 10))
    needed = sum(len(table) - len({row[:x] + row[x + 1 :] for row in table}) for x in H.each(range(H.width)))
    return needed <= most * len(table)


def no_clash_formula(H: Class, most: int, rows: list[int]) -> list[list[int]]:
    """Return clauses that have a model if each of the rows can get `most` instances without a clash.

    With j = 0, variable(i, x, j) says that the i-th row gets x; and otherwise that it gets j or more before x.
    """

    def variable(i: int, x: int, j: int = 0) -> int:
        return 1 + (i * (H.width + 1) + x) * (most + 1) + j

    table = [H.rows[r] for r in sorted(set(rows))]
    H.spend(10 * len(table) * (len(table) + 10 * most) * H.width)
    clauses = []
    for (i, one), (k, other) in H.each(combinations(enumerate(table), 2)):
        clauses.append([variable(either, x) for either in (i, k) for x in differences(one, other)])
    for i, x in H.each(product(range(len(table)), range(H.width))):
        gets = variable(i, x)
        clauses += [[-variable(i, x, j), variable(i, x + 1, j)] for j in range(1, most + 1)]
        clauses += [[-gets, -variable(i, x, j), variable(i, x + 1, j + 1)] for j in range(most)]
        clauses.append([-gets, -variable(i, x, most)])
    return clauses


class Propagation:
    """Clauses, with the literals that follow from them by unit propagation. Each clause watches its first two."""

    def __init__(self, H: Class) -> None:
        self.spend = H.spend
        self.true: set[int] = set()
        self.is_refuted = False
        self.watching: defaultdict[int, list[list[int]]] = defaultdict(list)
        self.stored: dict[frozenset[int], list[int]] = {}

    def add(self, literals: frozenset[int]) -> None:
        clause = [literal for literal in literals if -literal not in self.true]
        if len(clause) > 1:
            self.stored[literals] = clause
            self.watching[clause[0]].append(clause)
            self.watching[clause[1]].append(clause)
        elif not clause or self.conflicts(self.true, clause):
            self.is_refuted = True

    def delete(self, literals: frozenset[int]) -> None:
        self.stored.pop(literals, []).clear()

    def implies(self, literals: frozenset[int]) -> bool:
        return self.conflicts(set(self.true), [-literal for literal in literals])

    def conflicts(self, true: set[int], assumed: list[int]) -> bool:
        """Add the literals, and all that follow from them, to a set. Say whether that leads to a contradiction."""
        self.spend(len(true) // 10)
        for literal in assumed:
            if -literal in true:
                return True
            if literal in true:
                continue
            true.add(literal)
            clauses, self.watching[-literal] = self.watching[-literal], []
            self.spend(3 * len(clauses))
            for clause in filter(None, clauses):
                if clause[0] != -literal:
                    clause[0], clause[1] = clause[1], clause[0]
                if clause[1] not in true:
                    free = next((i for i in range(2, len(clause)) if -clause[i] not in true), 0)
                    clause[0], clause[free] = clause[free], clause[0]
                    if not free:
                        assumed.append(clause[1])
                self.watching[clause[0]].append(clause)
        return False


def check_drat(H: Class, clauses: list[list[int]], steps: Any) -> None:
    """Check a DRAT proof in which each clause follows by unit propagation."""
    known = Propagation(H)
    for clause in H.each(clauses):
        known.add(frozenset(clause))
    for i, step in enumerate(steps if type(steps) is list else [None]):
        if known.is_refuted:
            break
        H.spend(30)
        if type(step) is not str or not re.fullmatch(r"(d )?(-?[1-9][0-9]{0,9} )*0", step):
            raise Refused(f"lower.drat[{i}] must be a line of a DRAT proof, not {step!r:.40}")
        literals = frozenset(map(int, step.removeprefix("d").split()[:-1]))
        if step.startswith("d"):
            known.delete(literals)
        elif known.implies(literals):
            known.add(literals)
        else:
            raise Refused(f"lower.drat[{i}] does not follow by unit propagation")
    if not known.is_refuted:
        raise Refused("lower.drat reaches no contradiction")


# ============================================================================================ Other orders of moves


def strategy_cost(game: str, H: Class, upper: dict[str, Any]) -> int:
    """Return the most that the file's strategy can cost. Without a move, each round uses up a row and a split."""
    counts = {"SelfDirected": (H.width, H.labels), "Membership": (H.width,), "Proper": (len(H.row_of),)}[game]
    states: list[int] = []
    answers: dict[int, list[tuple[int, int]]] = {}  # the cost of each, and the rows that it leaves
    for place, entry in read_entries(H, upper["moves"], "upper.moves"):
        way = (len(states), H.width, H.labels) if states else ()
        if len(positions(entry, place, *way, *counts)) != len(way) + len(counts):
            raise Refused(f"{place} must be an array of length {len(way) + len(counts)}")
        rows = states[entry[0]] & H.parts[entry[1]].get(entry[2], 0) if states else H.everyone
        chosen, *prediction = entry[len(way) :]
        if game == "Proper":
            r = H.row_of[chosen]
            if not rows >> r & 1:
                raise Refused(f"{place} names a row that is not left")
            shown = [(1, part) for parts in H.parts for part in parts.values() if not part >> r & 1]
        else:
            shown = [(int([label] != prediction), part) for label, part in H.parts[chosen].items()]
        if rows in answers or any(part & rows == rows for _, part in shown):
            raise Refused(f"{place} repeats a set of rows, or its instance does not split them")
        states.append(rows)
        answers[rows] = [(cost, part & rows) for cost, part in shown if part & rows]
    costs: dict[int, int] = {}

    def cost_of(rows: int) -> int:
        if rows not in costs and rows & (rows - 1):
            H.poll()
            splits = {frozenset(part & rows for part in parts.values()) - {0} for parts in H.parts}
            costs[rows] = min(rows.bit_count() - 1, len(splits - {frozenset([rows])}))
        return costs.get(rows, 0)

    for rows in H.each(sorted(answers, key=int.bit_count)):
        costs[rows] = max((cost + cost_of(left) for cost, left in answers[rows]), default=0)
    return cost_of(H.everyone)


def can_direct_itself(H: Class, most: int, _: list[int]) -> bool:
    """Halving is always enough. Fewer rows never cost more, so the first instance with one hard label decides."""

    @H.remembering
    def within(rows: int, budget: int) -> bool:
        while budget and rows.bit_count() >= 2 << budget:
            for parts in H.splits(rows):
                parts.sort(key=int.bit_count)
                hard = [part for part in parts[:-1] if not within(part, budget - 1)]
                if not hard or (len(hard) == 1 and within(parts[-1], budget - 1)):
                    rows = (hard or parts)[-1]
                    break
            else:
                return False
        return rows.bit_count() < 2 << budget

    return most >= H.size.bit_length() or within(H.everyone, most)


def can_ask(H: Class, most: int, _: list[int]) -> bool:
    """No later query has more answers, or removes more rows when it gets the commonest, than the best one here."""

    @H.remembering
    def within(rows: int, budget: int) -> bool:
        count = rows.bit_count()
        if count <= budget + 1 or not budget:
            return count <= budget + 1
        splits = H.splits(rows, most - budget)
        removed = max(count - max(map(int.bit_count, parts)) for parts in splits)
        capacity = min(max(map(len, splits)) ** min(budget - 1, 64), 1 + removed * (budget - 1))
        ordered = (sorted(parts, key=int.bit_count, reverse=True) for parts in splits)
        fitting = (parts for parts in ordered if parts[0].bit_count() <= capacity)
        return any(all(within(part, budget - 1) for part in parts) for parts in fitting)

    return within(H.everyone, most)


def can_name(H: Class, most: int, _: list[int]) -> bool:
    """The row that the learner names must be in every part that is too hard for the rest of the budget."""

    @H.remembering
    def within(rows: int, budget: int) -> bool:
        if rows.bit_count() <= budget + 1 or not budget:
            return rows.bit_count() <= budget + 1
        parts = sorted((part for some in H.splits(rows, most - budget) for part in some), key=int.bit_count)
        while rows and parts:
            part = parts.pop()
            if rows & part != rows and not within(part, budget - 1):
                rows &= part
        return bool(rows)

    return within(H.everyone, most)


def order_cost(H: Class, order: Sequence[int], rest: Callable[[int], int] = lambda rows: 0) -> int:
    """Return the mistake bound of an order, or of its beginning if `rest` gives that of the rows that it leaves."""
    levels = [[H.everyone]]
    for x in H.each(order):
        levels.append([part & rows for rows in levels[-1] for part in H.parts[x].values() if part & rows])
    costs = {rows: rest(rows) for rows in levels.pop()}
    for x in H.each(reversed(order)):
        for rows in levels.pop():
            *others, most = sorted(costs[part & rows] for part in H.parts[x].values() if part & rows)
            costs[rows] = most + (most in others)
    return costs[H.everyone]


def given_order_cost(H: Class, side: dict[str, Any]) -> int:
    order = read_instances(H, side["order"], "the order")
    if len(order) < H.width:
        raise Refused("the order must list every instance")
    splitting, blocks = [], [H.everyone]  # only these instances count, and there are fewer of them than rows
    for x in H.each(order):
        finer = [part & rows for rows in blocks for part in H.parts[x].values() if part & rows]
        splitting += [x] * (len(finer) > len(blocks))
        blocks = finer
    return order_cost(H, splitting)


def has_order(H: Class, fits: Callable[[int], bool]) -> bool:
    """Say whether the cost of some order fits, which is monotone. The rest of one costs from 1 to what halving does."""

    def goes_on(order: list[int]) -> bool:
        H.spend(10 * len(order) * min(H.size, 1 << len(order)) * H.labels, len(order))
        least = order_cost(H, order, lambda rows: min(1, rows.bit_count() - 1))
        most = order_cost(H, order, lambda rows: rows.bit_count().bit_length() - 1)
        if fits(least) == fits(most):
            return fits(least)
        return any(goes_on([*order, x]) for x in range(H.width) if x not in order)

    return goes_on([])


def has_good_order(H: Class, most: int, rows: list[int]) -> bool:
    """A self-directed learner can follow any order."""
    return can_direct_itself(H, most, rows) and has_order(H, lambda cost: cost <= most)


def has_bad_order(H: Class, size: int) -> bool:
    """No order costs more than the Littlestone dimension, which is the depth of the deepest shattered tree."""

    @H.remembering
    def shatters(rows: int, depth: int) -> bool:
        if not depth or rows.bit_count() < 1 << depth:
            return not depth
        large = ([part for part in parts if part.bit_count() >= 1 << depth - 1] for parts in H.splits(rows))
        return any(sum(shatters(part, depth - 1) for part in parts) > 1 for parts in large if len(parts) > 1)

    return shatters(H.everyone, size) and has_order(H, lambda cost: cost >= size)


# ====================================================================================================== The claim


class Largest(NamedTuple):
    """The lower bound has a witness with these keys."""

    keys: str
    shown: Callable[[Class, dict[str, Any]], int]
    reaches: Callable[[Class, int], bool]


class Least(NamedTuple):
    """The upper bound has a witness with this key. If there is a `formula`, the file may refute that instead."""

    keys: str
    shown: Callable[[Class, dict[str, Any]], int]
    suffices: Callable[[Class, int, list[int]], bool]
    formula: Callable[[Class, int, list[int]], list[list[int]]] | None = None


PARAMETERS: dict[str, Largest | Least] = {
    "Natarajan": Largest("instances rows", partial(pattern_size, is_natarajan), has_natarajan),
    "Graph": Largest("instances rows", partial(pattern_size, is_graph), has_graph),
    "DS": Largest("instances rows", partial(pattern_size, is_pseudo_cube), has_pseudo_cube),
    "Star": Largest("instances rows", partial(pattern_size, is_star), has_star),
    "HollowStar": Largest("instances rows centre", partial(pattern_size, is_star), partial(has_star, hollow=True)),
    "Threshold": Largest("instances rows", partial(pattern_size, is_chain), has_chain),
    "Eluder": Largest("instances rows", partial(pattern_size, is_eluding), has_eluding),
    "TD": Least("sets", partial(teaching_size, specifies_each), can_teach_each),
    "RTD": Least("sets", partial(teaching_size, specifies_in_turn), can_teach_in_turn),
    "NCTD": Least("sets", partial(teaching_size, has_no_clash), may_teach_without_clash, no_clash_formula),
    "SelfDirected": Least("moves", partial(strategy_cost, "SelfDirected"), can_direct_itself),
    "Membership": Least("moves", partial(strategy_cost, "Membership"), can_ask),
    "Proper": Least("moves", partial(strategy_cost, "Proper"), can_name),
    "BestOrder": Least("order", given_order_cost, has_good_order),
    "WorstOrder": Largest("order", given_order_cost, has_bad_order),
}


def read_bound(side: Any, place: str, keys: str, optional: str = "") -> int:
    required = {"bound", *keys.split()}
    if type(side) is not dict or side.keys() - set(optional.split()) != required:
        raise Refused(f"{place} must be an object with the keys {', '.join(sorted(required))}")
    if type(side["bound"]) is not int or side["bound"] < 0:
        raise Refused(f"{place}.bound must be a whole number, not {side['bound']!r:.40}")
    return side["bound"]


def read_claim(data: dict[str, Any]) -> tuple[int, int | None]:
    """Return the bounds that a file claims."""
    if type(data["version"]) is not int or data["version"] != VERSION:
        raise Refused(f"the file has another format than version {VERSION}; update dimsolve")
    if type(data["model"]) is not str or data["model"] not in PARAMETERS:
        raise Refused(f"model must be one of {', '.join(PARAMETERS)}, not {data['model']!r:.40}")
    parameter = PARAMETERS[data["model"]]
    if isinstance(parameter, Least):
        lower = read_bound(data["lower"], "lower", "", "rows drat" if parameter.formula else "rows")
        return lower, read_bound(data.get("upper"), "upper", parameter.keys)
    lower = read_bound(data["lower"], "lower", parameter.keys)
    return lower, read_bound(data["upper"], "upper", "") if "upper" in data else None


def check(data: dict[str, Any], rows: Iterable[Row], labels: int, poll: Callable[[], None]) -> None:
    """Raise `Refused` unless a file proves its claim about these rows."""
    lower, upper = read_claim(data)
    name, parameter = data["model"], PARAMETERS[data["model"]]
    H = Class(rows, labels, poll)
    if name == "Threshold" and len(set().union(*H.parts)) > 2:
        raise Refused("class.rows: Threshold needs at most two labels")
    if isinstance(parameter, Largest):
        if (shown := parameter.shown(H, data["lower"])) < lower:
            raise Refused(f"lower.bound: the witness shows only {shown}")
        if upper is not None and upper < H.width and parameter.reaches(H, upper + 1):
            raise Refused(f"upper.bound: {name} is more than {upper}")
        return
    assert upper is not None
    if (shown := parameter.shown(H, data["upper"])) > upper:
        raise Refused(f"upper.bound: the witness shows only {shown}")
    hard = read_rows(H, data["lower"]["rows"], "lower.rows") if "rows" in data["lower"] else list(range(H.size))
    if parameter.formula and "drat" in data["lower"] and 0 < lower <= shown:
        check_drat(H, parameter.formula(H, lower - 1, hard), data["lower"]["drat"])
    elif lower > shown or (lower and parameter.suffices(H, lower - 1, hard)):
        raise Refused(f"lower.bound: it is not shown that {name} is at least {lower}")


if __name__ == "__main__":
    runpy.run_path(str(Path(__file__).with_name("checker.py")), run_name="__main__")
