"""Hands a `Packed` tree or strategy to the compiled checker.

The claim, the replies and every distinct piece of the lists are read by the one-file checker's own code.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from dimsolve import _checker
from dimsolve.checker import checker
from dimsolve.checker.checker import InvalidCertificate, Label, Reply, Rules
from dimsolve.proofs.coded_table import CodedTable, last_levels
from dimsolve.proofs.fast_reading import Packed
from dimsolve.proofs.flat_tree import CheckedTree, Numbers, TreeArrays
from dimsolve.proofs.strategy import Links
from dimsolve.support.bitsets import to_words
from dimsolve.support.limits import Budget
from dimsolve.support.machine import cores

VECTOR_BITS = 512  # the widest of the processor's vector instructions to use
_FAR = 1 << 40  # no list of states comes near a need or a horizon that is this far away


@contextmanager
def _refusals(place: Any) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        n, edge, cause = error.args
        raise InvalidCertificate(f"{place(n)}{f'.edges[{edge}]' * (edge >= 0)}: {cause}") from None


def _all_below(numbers: Numbers, limits: Any, place: Any) -> None:
    if len(faults := np.flatnonzero(numbers >= limits)):
        i = int(faults[0])
        checker.number(int(numbers[i]), place(i), 0, int(np.broadcast_to(limits, numbers.shape)[i]))


def check_tree(packed: Packed, rules: Rules, table: CodedTable, budget: Budget) -> CheckedTree:
    subjects, starts, heads, children, named, renamed = packed.arrays

    def place(n: int) -> str:
        i = int(np.argmax(named >= n))  # a node is written within the first entry that ends with it, or after it
        return "lower.tree" if i == len(named) - 1 else f"lower.nodes[{i}]"

    def edge_place(head: int) -> str:
        n = int(np.searchsorted(starts, edge := np.argmax(heads == head), "right")) - 1
        return f"{place(n)}.edges[{edge - starts[n]}]"

    def read(reader: Any, items: list[Any], place: Any) -> Iterator[Any]:
        for i, item in enumerate(rules.limits.each(items)):
            try:
                yield reader(item, "", rules)
            except InvalidCertificate:  # finding the place takes long, so it is found only now
                yield reader(item, place(i), rules)

    copies, pieces = renamed[::2], renamed[1::2]
    if len(copies) and table.version == 1:
        raise InvalidCertificate(f'{place(copies[0])} has no "instance"')
    counts = np.where(np.diff(starts), table.width, table.size)
    counts[copies] = len(subjects)
    _all_below(subjects, counts, lambda n: f"{place(n)}: an instance or a witness")
    edges = list(read(checker.read_edge, packed.pieces[0], edge_place))
    distinct = list(read(checker.read_renaming, packed.pieces[1], lambda i: place(copies[np.argmax(pieces == i)])))
    root = int(named[-1])
    renamings = {n: distinct[i] for n, i in zip(copies.tolist(), pieces.tolist(), strict=True) if n <= root}
    wiring = TreeArrays(
        subjects[: root + 1], starts[: root + 2], heads[: starts[root + 1]], children[: starts[root + 1]]
    )

    numbers = {y: i for i, y in enumerate(table.all_labels)}

    def labels(some: Iterable[Label]) -> list[int]:
        return sorted(numbers.setdefault(y, len(numbers)) for y in some)

    def words(some: Any) -> list[int]:
        return sorted(some) if rules.own else labels(some)

    model = _checker.Model(
        "" if rules.own else rules.model,
        [labels(cell) for cell in rules.limits.each(table.numbered)],
        [labels(shown) for shown in rules.limits.each(table.family)],
        min(rules.claim.list_size or 0, len(heads) + 1),
        len(table.all_labels),
        bool(rules.claim.lies) and len(table.all_labels) > 1,
        [rules.own[cell] for cell in table.numbered] if rules.own else [],
    )
    moved = {
        n: (rows, columns, {x: {numbers[y]: numbers[z] for y, z in some.items()} for x, some in at.items()})
        for n, (rows, columns, at) in rules.limits.each(renamings.items())
    }
    given = [
        (None if e.predictions is None else words(e.predictions), words(e.shown)) for e in rules.limits.each(edges)
    ]
    room = min(rules.limits.memory // checker.WITNESS_BYTES, 1 << 62)
    poll = budget.counting(f"checking the tree: {{:,}} of {root + 1:,} nodes")
    with _refusals(place):
        depths, worst = _checker.check_tree(table.codes, model, wiring, given, moved, room, poll)
    rules.limits.hold(0 if len(worst) else rules.limits.memory + 1, "the tree's witnesses")
    rows, mistakes, lies = worst.reshape(-1, 3).T
    if not rules.claim.offsets:  # only the worst two can fail
        rows, mistakes, lies = worst.reshape(-1, 3)[[mistakes.argmin(), lies.argmax()]].T
    paths = zip(rows.tolist(), zip(mistakes.tolist(), lies.tolist(), strict=True), strict=True)
    checker.check_paths(int(depths[-1]), paths, rules)
    return CheckedTree(wiring, depths, edges, renamings)


def check_strategy(upper: dict[str, Any], rules: Rules, table: CodedTable, budget: Budget) -> None:
    game, root = checker.read_game(upper, rules)
    if root is None:
        return
    (parents, steps), (pieces,) = upper.get("states") or Packed([np.zeros(0, np.int32)] * 2, [[]])
    count = len(parents) + 1
    _all_below(parents, np.arange(1, count), lambda i: f"{checker.place_of(i + 1)}: the parent")
    cites, renamed, matched = (
        Links(*upper[key].arrays) if key in upper else Links.of() for key in ("cites", "renamed", "matched")
    )
    _all_below(cites.numbers, count, lambda i: "upper.cites: a state")
    most = np.where(renamed.places < 2, count, table.size)
    _all_below(renamed.numbers, most, lambda i: "upper.renamed: a state or a hypothesis")
    if ((lengths := np.diff(matched.starts)) < 4).any() or (lengths % 2).any():
        raise InvalidCertificate("upper.matched: an entry must have two states, two hypotheses, and pairs of instances")
    most = np.array([count, table.size, table.width])[np.minimum(matched.places // 2, 2)]
    _all_below(matched.numbers, most, lambda i: "upper.matched: a state, a hypothesis or an instance")

    # A step may name a reply that the learner never has to meet. It joins the menu, and answers no prediction.
    replies = {menu: {tuple(reply.name): reply for reply in menu.replies} for menu in game.menus}
    named = []
    for i, piece in enumerate(game.limits.each(pieces)):
        try:
            x, name = checker.read_step(piece, "", game)
        except InvalidCertificate:  # finding the place takes long, so it is found only now
            x, name = checker.read_step(piece, checker.place_of(int(np.argmax(steps == i)) + 1), game)
        named.append((x, tuple(replies[game.rules.menu(x)].setdefault(tuple(name.name), name).name)))
    position = {menu: {name: i for i, name in enumerate(some)} for menu, some in replies.items()}
    widest, deepest = _checker.find_extent(parents, cites, poll := lambda done: budget.check())
    checker.hold_states(game, root, count if table.version == 1 else widest, deepest)

    def to_compiled(reply: Reply, predictions: int) -> tuple[list[int], list[tuple[int, int, int]]]:
        fates = [(table.code_of[cell], int(loss), int(lies)) for cell, (loss, lies) in reply.fates.items()]
        return to_words(reply.wrong, predictions), fates

    menus = [
        (
            len(menu.predictions),
            [to_compiled(reply, len(menu.predictions)) for reply in game.limits.each(some.values())],
        )
        for menu, some in replies.items()
    ]
    number = {menu: i for i, menu in enumerate(replies)}
    compiled = _checker.Game(
        menus,
        [number[game.rules.menu(x)] for x in game.limits.each(range(table.width))],
        game.hidden,
        game.halving,
        game.lies + 1,
        [min(size, table.size + 1) for size in game.least],
        game.chances if game.lies and game.growth else [],
    )
    order = np.argsort(checker.read_order(upper, table)) if "order" in upper else np.arange(table.size)
    tops, (need, _, rounds) = last_levels(game, root), root
    rows = order[tops[order] >= 0].astype(np.int32)
    poll = budget.counting(f"checking the strategy: {{:,}} of {count:,} states")
    with _refusals(checker.place_of):
        _checker.check_strategy(
            table.codes,
            len(table.numbered),
            compiled,
            rows,
            tops[rows],
            min(need, _FAR),
            min(need, _FAR) + min(rounds - need, _FAR) if isinstance(rounds, int) else None,
            parents,
            steps,
            [(x, position[game.rules.menu(x)][name]) for x, name in named],
            cites,
            renamed,
            matched,
            table.version == 1,
            cores(),
            VECTOR_BITS,
            poll,
        )
