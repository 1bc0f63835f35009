"""Hands a `Packed` tree or strategy to the compiled checker.

The claim, the round table and every distinct piece of the lists are read by the one-file checker's own code.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from dimsolve import _checker
from dimsolve.checker import checker
from dimsolve.checker.checker import Board, Claim, InvalidCertificate, Label, Limits, Menu, ModelRules, Reply
from dimsolve.proofs.coded_table import CodedTable
from dimsolve.proofs.fast_reading import Packed
from dimsolve.proofs.flat_tree import Numbers, TreeArrays
from dimsolve.proofs.strategy import Links
from dimsolve.support.bitsets import to_flags, to_words
from dimsolve.support.limits import Timer
from dimsolve.support.machine import cores

T = TypeVar("T")
Place = Callable[[int], str]  # where in the file the thing of some number stands

VECTOR_BITS = 512  # the widest of the processor's vector instructions to use


@contextmanager
def _refusals(place: Place) -> Iterator[None]:
    """Raise the compiled checker's refusal as `InvalidCertificate`."""
    try:
        yield
    except ValueError as error:
        n, edge, cause = error.args
        where = place(n) if edge < 0 else f"{place(n)}.edges[{edge}]"
        raise InvalidCertificate(f"{where}: {cause}") from None


def _all_below(numbers: Numbers, limits: Any, place: Place) -> None:
    """Refuse the first number that is not below its limit."""
    for i in np.flatnonzero(numbers >= limits)[:1].tolist():
        checker.number(int(numbers[i]), place(i), 0, int(np.broadcast_to(limits, numbers.shape)[i]))


def _each_of(action: Callable[[Any, str], T], items: Iterable[Any], place: Place, limits: Limits) -> list[T]:
    """Call `action(item, its place)` for each item. Finding a place takes long, so it is found only for a refusal."""
    found = []
    for i, item in enumerate(limits.each(items)):
        try:
            found.append(action(item, ""))
        except InvalidCertificate:
            action(item, place(i))
            raise
    return found


def _codes(rules: ModelRules) -> Any:
    assert isinstance(rules.table, CodedTable)
    return rules.table.codes


def check_tree(
    packed: Packed, claim: Claim, timer: Timer
) -> tuple[TreeArrays, Numbers, list[checker.Edge], dict[int, checker.Renaming]]:
    """Check a tree, and return its arrays, its depths, its distinct edges and its renamings."""
    rules, limits = claim.rules, claim.rules.limits
    named = packed.arrays[4]

    def place(n: int) -> str:
        i = int(np.argmax(named >= n))  # a node is written within the first entry that ends with it, or after it
        return "lower.tree" if i == len(named) - 1 else f"lower.nodes[{i}]"

    arrays, edges, renamings = _read_tree(packed, rules, place)
    copies = list(renamings)
    _each_of(
        lambda renaming, where: checker.check_permutations(where, renaming, rules),
        renamings.values(),
        lambda i: place(copies[i]),
        limits,
    )
    _check_listed_answers(arrays, edges, rules, place)

    numbers = {y: i for i, y in enumerate(rules.table.all_labels)}
    table, labels = _round_table(edges, rules, numbers, len(arrays.children))
    moved = {
        n: (rows, columns, {x: {numbers[y]: numbers[z] for y, z in some.items()} for x, some in at.items()})
        for n, (rows, columns, at) in limits.each(renamings.items())
    }
    room = min(limits.memory // checker.WITNESS_BYTES, 1 << 62)
    poll = timer.counting(f"checking the tree: {{:,}} of {len(arrays.subjects):,} nodes")
    with _refusals(place):
        depths, paths = _checker.check_tree(_codes(rules), table, arrays, labels, moved, room, poll)
    if not len(paths):
        limits.hold(limits.memory + 1, "the tree's witnesses")
    worst = paths.reshape(-1, 4)  # each witness with its least loss, its most lies, and what is spent
    if not rules.terms.offsets:  # then only two can fail
        unfinished = np.where(worst[:, 3] > rules.terms.budget, np.iinfo(np.int64).max, worst[:, 1])
        worst = worst[[unfinished.argmin(), worst[:, 2].argmax()]]
    witnesses = ((h, checker.Cost(*cost)) for h, *cost in worst.tolist())
    checker.check_paths(int(depths[-1]), witnesses, claim.lower, rules)
    return arrays, depths, edges, renamings


def _read_tree(
    packed: Packed, rules: ModelRules, place: Place
) -> tuple[TreeArrays, list[checker.Edge], dict[int, checker.Renaming]]:
    """Check that every number of a tree is in range, read its pieces, and drop the nodes after its root."""
    subjects, starts, labels, children, named, renamed = packed.arrays
    table, limits = rules.table, rules.limits
    copies, pieces = renamed[::2], renamed[1::2]
    if len(copies) and table.version == 1:
        raise InvalidCertificate(f'{place(copies[0])} has no "instance"')
    counts = np.where(np.diff(starts), table.width, table.size)
    counts[copies] = len(subjects)
    _all_below(subjects, counts, lambda n: f"{place(n)}: an instance or a witness")

    def edge_place(label: int) -> str:
        edge = int(np.argmax(labels == label))
        n = int(np.searchsorted(starts, edge, "right")) - 1
        return f"{place(n)}.edges[{edge - starts[n]}]"

    edges = _each_of(lambda item, where: checker.read_edge(item, where, rules), packed.pieces[0], edge_place, limits)
    distinct = _each_of(
        lambda item, where: checker.read_renaming(item, where, rules),
        packed.pieces[1],
        lambda i: place(copies[np.argmax(pieces == i)]),
        limits,
    )
    count = int(named[-1]) + 1
    renamings = {n: distinct[i] for n, i in zip(copies.tolist(), pieces.tolist(), strict=True) if n < count}
    end = starts[count]
    return TreeArrays(subjects[:count], starts[: count + 1], labels[:end], children[:end]), edges, renamings


def _check_listed_answers(arrays: TreeArrays, edges: list[checker.Edge], rules: ModelRules, place: Place) -> None:
    """Check T1 at the nodes where no edge takes all other predictions. dimsolve itself seldom writes one."""
    takes_the_rest = np.array([edge.predictions is None for edge in edges], np.bool_)[arrays.labels]
    before = np.concatenate([[0], np.cumsum(takes_the_rest)])[arrays.starts]
    nodes = np.flatnonzero((np.diff(arrays.starts) > 0) & (np.diff(before) == 0))

    def check(n: int, where: str) -> None:
        own = [edges[label] for label in arrays.labels[arrays.starts[n] : arrays.starts[n + 1]].tolist()]
        x = int(arrays.subjects[n])
        checker.check_answers(where, x, own, rules.at(x))

    _each_of(check, nodes.tolist(), lambda i: place(nodes[i]), rules.limits)


def _round_table(
    edges: list[checker.Edge], rules: ModelRules, numbers: dict[Label, int], edge_count: int
) -> tuple[_checker.RoundTable, list[tuple[list[int] | None, int, bool]]]:
    """Compile the round table for the feedback that a tree shows, and its edges. New labels join `numbers`."""
    each = rules.limits.each

    def labels(some: Iterable[Label]) -> list[int]:
        return sorted(numbers.setdefault(y, len(numbers)) for y in some)

    def predictions(some: Any) -> list[int]:
        return labels(some) if rules.predictions is None else sorted(some)

    count = len(rules.table.cells)
    cells = checker.Cells(range(count))
    number_of: dict[ModelRules, int] = {}
    rules_of = [number_of.setdefault(rules.at(x), len(number_of)) for x in range(rules.table.width)]

    def outcomes(shown: checker.Labels) -> list["_checker._Outcome"]:
        return [
            ([n * count + cell for cell in block.cells], block.cost, predictions(block.predictions), block.all_but)
            for local, n in each(number_of.items())
            for block in each(local.blocks(shown, cells))
        ]

    position = {shown: i for i, shown in enumerate(dict.fromkeys(edge.shown for edge in edges))}
    feedbacks = [(predictions(shown), outcomes(shown)) for shown in each(position)]
    table = _checker.RoundTable(
        [labels(cell) for cell in each(rules.table.cells)],
        feedbacks,
        rules_of,
        [predictions(local.predictions) for local in number_of if local.predictions is not None],
        rules.shows_right_predictions,
        min(rules.terms.list_size or 0, edge_count + 1),
        rules.terms.budget,
    )
    listed = [None if edge.predictions is None else predictions(edge.predictions) for edge in each(edges)]
    return table, [(some, position[edge.shown], edge.again) for some, edge in zip(listed, edges, strict=True)]


def check_strategy(upper: dict[str, Any], claim: Claim, timer: Timer) -> None:
    rules, board, start = checker.read_board(upper, claim)
    if start is None:
        return
    table = rules.table
    (parents, steps), (pieces,) = upper.get("states") or Packed([np.zeros(0, np.int32)] * 2, [[]])
    count = len(parents) + 1
    _all_below(parents, np.arange(1, count), lambda i: f"{checker.place_of(i + 1)}: the parent")
    cites, renamed, matched = _read_links(upper, count, table)
    rounds = _each_of(
        lambda piece, where: checker.read_step(piece, where, rules, board),
        pieces,
        lambda i: checker.place_of(int(np.argmax(steps == i)) + 1),
        rules.limits,
    )
    widest, deepest = _checker.find_extent(parents, cites, lambda done: timer.check())
    counts_anywhere = table.version == 1
    checker.hold_states(board, start, count if counts_anywhere else widest, deepest)

    compiled, numbered_rounds = _compile_board(board, rounds)
    order = np.argsort(checker.read_ranks(upper, table)) if "order" in upper else np.arange(table.size)
    groups = np.full(table.size, -1, np.int32)  # that of each row
    for group, (_, alive) in enumerate(rules.limits.each(start.groups)):
        groups[to_flags(alive, table.size)] = group
    rows = order[groups[order] >= 0].astype(np.int32)
    poll = timer.counting(f"checking the strategy: {{:,}} of {count:,} states")
    with _refusals(checker.place_of):
        _checker.check_strategy(
            _codes(rules),
            len(table.cells),
            compiled,
            rows,
            groups[rows],
            [standing for standing, _ in start.groups],
            start.rounds if isinstance(start.rounds, int) else None,
            parents,
            steps,
            numbered_rounds,
            cites,
            renamed,
            matched,
            counts_anywhere,
            cores(),
            VECTOR_BITS,
            poll,
        )


def _read_links(upper: dict[str, Any], count: int, table: checker.Table) -> tuple[Links, Links, Links]:
    """Return "cites", "renamed" and "matched", with every number in range."""
    cites, renamed, matched = (
        Links(*upper[key].arrays) if key in upper else Links.of() for key in ("cites", "renamed", "matched")
    )
    _all_below(cites.numbers, count, lambda i: "upper.cites: a state")
    most = np.where(renamed.places < 2, count, table.size)
    _all_below(renamed.numbers, most, lambda i: "upper.renamed: a state or a hypothesis")
    lengths = np.diff(matched.starts)
    if (lengths < 4).any() or (lengths % 2).any():
        raise InvalidCertificate("upper.matched: an entry must have two states, two hypotheses, and pairs of instances")
    most = np.array([count, table.size, table.width])[np.minimum(matched.places // 2, 2)]
    _all_below(matched.numbers, most, lambda i: "upper.matched: a state, a hypothesis or an instance")
    return cites, renamed, matched


def _compile_board(board: Board, rounds: list[tuple[int, Reply]]) -> tuple[_checker.Board, list[tuple[int, int]]]:
    """Compile a board, and number the reply of each round within its menu.

    A round may name a reply that the learner never has to meet. That joins the menu, and answers no prediction.
    """
    each = board.limits.each
    replies = {menu: list(menu.replies) for menu in board.menus}
    by_costs = {
        menu: {frozenset(reply.costs.items()): i for i, reply in enumerate(each(menu.replies))} for menu in board.menus
    }
    numbers: dict[Reply, int] = {}
    for x, reply in each(rounds):
        if reply not in numbers:
            menu = board.menu_at[x]
            numbers[reply] = by_costs[menu].setdefault(frozenset(reply.costs.items()), len(replies[menu]))
            if numbers[reply] == len(replies[menu]):
                replies[menu].append(reply)

    def compiled(reply: Reply, menu: Menu) -> "_checker._Reply":
        by_cost: dict[tuple[int, int, int], list[int]] = defaultdict(list)
        for cell, cost in reply.costs.items():
            by_cost[cost].append(cell)
        return to_words(reply.wrong, menu.count), list(by_cost.items())

    position = {menu: i for i, menu in enumerate(board.menus)}
    return _checker.Board(
        [(menu.count, [compiled(reply, menu) for reply in each(some)]) for menu, some in replies.items()],
        [position[menu] for menu in board.menu_at],
        board.facts.visible,
        board.facts.halving,
        board.is_finite,
        (board.heaviest, board.most_spent),
        (board.threshold.numerator, board.threshold.denominator, board.must_pass),
        [min(size, board.table.size + 1) for size in board.least],
        board.weights or ([], []),
    ), [(x, numbers[reply]) for x, reply in rounds]
