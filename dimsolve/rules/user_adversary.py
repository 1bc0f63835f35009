"""A user's adversary, stated in CPMpy expressions of the answers so far, as a wired tree."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from typing import Any

import cpmpy as cp

from dimsolve.classes.table import in_order, listed
from dimsolve.classes.tree_circuit import Fault
from dimsolve.encodings.circuit import Circuit
from dimsolve.encodings.integers import Arithmetic, Integer, number, weighted
from dimsolve.encodings.solvers.query import Query
from dimsolve.proofs.wired_tree import WiredNode
from dimsolve.rules.calling import call
from dimsolve.rules.domain import Side
from dimsolve.rules.menu import ReplyPair, RuleMenu
from dimsolve.rules.oracle import RuleOracle
from dimsolve.rules.translate import Translator, leaves
from dimsolve.rules.wired import PathCheck, charged_cells, tree_circuit, wired_tree
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer


def prove(
    oracle: RuleOracle,
    rounds: int,
    instance: Callable[[Any], Any],
    witness: Callable[[Any], Any],
    labels: Iterable[Any] | None,
    timer: Timer,
) -> WiredNode | Fault:
    """Return the root of the adversary's tree if it works on every path, and otherwise a path on which it fails."""
    H, settings = oracle.problem.H, oracle.settings
    rule = H._rule_for_wiring()
    menu = RuleMenu(rule, oracle.games(timer)[0], timer)
    replies = _replies(menu, H.labels[:2] if labels is None else labels, oracle.problem.model.name)
    query = Query(settings.engine)
    answers = cp.boolvar(shape=(rounds,))
    literals = query.circuit.new(rounds)
    stated = [(f"the instance of round {t + 1}", instance, rule.instances) for t in range(rounds)]
    stated.append(("the witness", witness, rule.hypotheses))
    words = []
    fitting = {}
    given: dict[int, Integer] = {}  # the answers so far, as a `Translator` takes them
    for t, (place, function, side) in enumerate(stated):
        timer.check()
        bits, fitting[place] = _translate(call(place, function, answers[:t]), side, query.circuit, given, place)
        words.append(bits)
        if t < rounds:
            given[id(answers[t])] = weighted([(literals[t], 1)])
    # The bits of a value past its range would wrap round, and then another argument than the user's would be proved.
    for place, fits in fitting.items():
        if query.solve(timer, [-fits]):
            path = tuple(query.read(literals).tolist())
            return Fault(path, f"{place} is undefined, or outside its variables' ranges")
    tree = tree_circuit(charged_cells(menu, replies), query.circuit, words)
    fault = PathCheck(rule, tree, timer, settings.engine, settings.memory).fault(timer)
    return fault or WiredNode(wired_tree(tree, menu, replies))


def _translate(
    member: Any, side: Side, circuit: Circuit, variables: Mapping[int, Integer], place: str
) -> tuple[list[int], int]:
    """Return the bits of a stated member of the side, and the literal that says that it is defined and in range."""
    parts = list(leaves(member))
    if len(parts) != len(side.ranges):
        raise InputError(f"{place} has {len(parts)} values, but the class declares {len(side.ranges)} variables")
    translator, arithmetic = Translator(circuit, variables, place), Arithmetic(circuit)
    bits: list[int] = []
    conditions: list[int] = []
    for part, (low, high), width in zip(parts, side.ranges, side.widths, strict=True):
        value, is_defined = translator.integer(part)
        bits += arithmetic.bits(value.minus(low), width)
        conditions += is_defined, arithmetic.at_least(value, number(low)), arithmetic.at_least(number(high), value)
    return bits, circuit.all(conditions)


def _replies(menu: RuleMenu, labels: Iterable[Any], model_name: str) -> ReplyPair:
    """Return two replies that answer every prediction, the first for a witness with the first of the labels."""
    given = listed(labels, "labels")
    if len(given) != 2:
        raise InputError(f"labels must be two, one for each answer, not {len(given)}")
    first_cell, second_cell = (_cell(label, menu.rule.cell_sets) for label in given)
    for i, j in menu.pairs():
        for replies in (i, j), (j, i):
            first, second = charged_cells(menu, replies)
            if first_cell in first and second_cell in second:
                return replies
    raise InputError(
        f"in {model_name}, some prediction is a mistake for neither of the labels {given[0]!r} and {given[1]!r}"
    )


def _cell(label: Any, cells: list[frozenset[Hashable]]) -> frozenset[Hashable]:
    """Return the cell that a label, or a set of labels, names. It must be one of the class's."""
    if isinstance(label, Set | Hashable):
        cell = frozenset(label if isinstance(label, Set) else [label])
        if cell in cells:
            return cell
    some = " and ".join(str(set(in_order(cell))) for cell in cells[:2])
    raise InputError(f"labels: no hypothesis allows exactly {label!r:.60} anywhere; the class has cells such as {some}")
