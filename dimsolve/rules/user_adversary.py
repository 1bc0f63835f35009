"""A user's adversary, stated in CPMpy expressions of the answers so far, as a wired tree."""

from collections.abc import Callable, Hashable, Iterable, Set
from typing import Any

import cpmpy as cp

from dimsolve.classes.table import in_order, listed
from dimsolve.classes.tree_circuit import Fault
from dimsolve.encodings.integers import Arithmetic, linear, number, weighted
from dimsolve.encodings.solvers.query import Query
from dimsolve.proofs.wired_tree import WiredNode
from dimsolve.rules.calling import call
from dimsolve.rules.menu import RuleMenu
from dimsolve.rules.oracle import RuleOracle
from dimsolve.rules.rule import Rule
from dimsolve.rules.translate import Translator, leaves
from dimsolve.rules.wired import Pair, PathCheck, cells_of, wire, wired_tree
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Budget

Stated = Callable[[Any], Any]


def prove(
    oracle: RuleOracle, rounds: int, instance: Stated, witness: Stated, labels: Iterable[Any] | None, budget: Budget
) -> WiredNode | Fault:
    H, settings = oracle.problem.H, oracle.settings
    if not isinstance(rule := H._rule, Rule):
        raise InputError("two plain lists make a table, which has no wired trees; use H.to_table()")
    menu = RuleMenu(rule, oracle.games(budget)[0], budget)
    pair = _replies(oracle, menu, H.labels[:2] if labels is None else labels)
    query, answers = Query(settings.engine), cp.boolvar(shape=(rounds,))
    circuit, arithmetic = query.circuit, Arithmetic(query.circuit)
    literals, words, fitting = circuit.new(rounds), [], {}
    variables = {id(answer): weighted([(literal, 1)]) for answer, literal in zip(answers, literals, strict=True)}
    for t in range(rounds + 1):
        budget.check()
        side, place = (
            (rule.instances, f"the instance of round {t + 1}") if t < rounds else (rule.hypotheses, "the witness")
        )
        parts = list(leaves(call(place, instance if t < rounds else witness, answers[:t])))
        if len(parts) != len(side.ranges):
            raise InputError(f"{place} has {len(parts)} values, but the class declares {len(side.ranges)} variables")
        translator = Translator(circuit, {id(answer): variables[id(answer)] for answer in answers[:t]}, place)
        bits, fits = list[int](), list[int]()
        for part, (low, high), width in zip(parts, side.ranges, side.widths, strict=True):
            value, is_defined = translator.integer(part)
            bits += arithmetic.bits(linear((1, value), (-1, number(low))), width)
            fits += is_defined, arithmetic.at_least(value, number(low)), arithmetic.at_least(number(high), value)
        words.append(bits)
        fitting[place] = circuit.all(fits)
    # The bits of a value past its range would wrap round, and then another argument than the user's would be proved.
    for place, literal in fitting.items():
        if query.solve(budget, [-literal]):
            return Fault(
                tuple(query.read(literals).tolist()), f"{place} is undefined, or outside its variables' ranges"
            )
    wiring = wire(cells_of(menu, pair, H.cell_sets), circuit, words)
    fault = PathCheck(rule, H.cell_sets, wiring, budget, settings.engine, settings.memory).fault(budget)
    return fault or WiredNode(wired_tree(wiring, menu, pair))


def _replies(oracle: RuleOracle, menu: RuleMenu, labels: Iterable[Any]) -> Pair:
    """Two replies that answer every prediction, the first for a witness with the first of the labels."""
    given = listed(labels, "labels")
    known, name = oracle.problem.H.cell_sets, oracle.problem.model.name
    if len(given) != 2:
        raise InputError(f"labels must be two, one for each answer, not {len(given)}")
    cells = [frozenset(y) if isinstance(y, Set) else frozenset([y]) if isinstance(y, Hashable) else None for y in given]
    for y, cell in zip(given, cells, strict=True):
        if cell not in known:
            some = " and ".join(str(set(in_order(cell))) for cell in known[:2])
            raise InputError(
                f"labels: no hypothesis allows exactly {y!r:.60} anywhere; the class has cells such as {some}"
            )
    for pair in (ordered for i, j in menu.pairs() for ordered in ((i, j), (j, i))):
        if all(cell in kept for cell, kept in zip(cells, cells_of(menu, pair, known), strict=True)):
            return pair
    raise InputError(f"in {name}, some prediction is a mistake for neither of the labels {given[0]!r} and {given[1]!r}")
