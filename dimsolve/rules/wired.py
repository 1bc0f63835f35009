"""Wired trees of a rule class: made from a circuit, and proved on all paths at once."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from dimsolve.classes.table import in_order
from dimsolve.classes.tree_circuit import Fault, TreeCircuit
from dimsolve.encodings.circuit import FALSE, TRUE, Bits, Circuit, Subcircuit
from dimsolve.encodings.solvers.query import BYTES_PER_OPERAND, Query
from dimsolve.proofs.tree import Node
from dimsolve.proofs.wired_tree import WiredTree
from dimsolve.rules.domain import Side
from dimsolve.rules.menu import RuleMenu
from dimsolve.rules.rule import Rule
from dimsolve.support.bitsets import members
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import USUAL_MEMORY, Budget

Pair = tuple[int, int]  # two replies that answer every prediction between them


def wire(
    cells: Sequence[frozenset[frozenset[Hashable]]], circuit: Circuit, words: Sequence[Sequence[int]]
) -> TreeCircuit:
    """`words` are the instances and then the witness, in a circuit whose first variables are the answers."""
    rounds, plain = len(words) - 1, Circuit()
    program = Subcircuit(circuit, range(2, 2 + rounds), [literal for word in words for literal in word])
    bits = iter(program.copy(plain, plain.new(rounds)))  # without the gates that are not needed
    *instances, witness = ([next(bits) for _ in word] for word in words)
    return TreeCircuit(cells, list(plain.gates.values()), instances, witness)


def _words(wiring: TreeCircuit, circuit: Circuit, answers: Sequence[int], budget: Budget) -> list[list[int]]:
    """The instances and the witness, as literals of the circuit."""
    image = [FALSE, TRUE, *answers]

    def literals(word: Sequence[int]) -> list[int]:
        budget.check()
        return [image[literal] if literal > 0 else -image[-literal] for literal in word]

    for is_xor, operands in wiring.gates:
        image.append(circuit.xor(*literals(operands)) if is_xor else circuit.all(literals(operands)))
    return [literals(word) for word in (*wiring.instances, wiring.witness)]


def shortened(wiring: TreeCircuit, rounds: int) -> TreeCircuit:
    """The top of the tree, with the witnesses of the paths that go on by the first answer."""
    circuit = Circuit()
    words = _words(wiring, circuit, [*circuit.new(rounds), *[FALSE] * (len(wiring.instances) - rounds)], Budget())
    return wire(wiring.cells, circuit, [*words[:rounds], words[-1]])


class PathCheck:
    """One formula, which a path satisfies if the wiring fails on it. A limit leaves what the solver has learnt."""

    def __init__(
        self,
        rule: Rule,
        cell_sets: Sequence[frozenset[Hashable]],
        wiring: TreeCircuit,
        budget: Budget,
        engine: str = "sat",
        memory: int = USUAL_MEMORY,
        stats: Counter[str] | None = None,
    ) -> None:
        self.rule, self.cell_sets, self.wiring, self.query = rule, cell_sets, wiring, Query(engine, stats=stats)
        reader = rule.reader([sum(1 << cell_sets.index(cell) for cell in cells) for cells in wiring.cells])
        if len(wiring.instances) * (reader.size + rule.instances.constraint.size) * BYTES_PER_OPERAND > memory:
            raise LimitReached("memory", "the formula for all paths would pass the memory limit")
        circuit = self.query.circuit
        self.answers = circuit.new(len(wiring.instances))
        *instances, witness = _words(wiring, circuit, self.answers, budget)
        # What must hold: each instance is one, the witness is one, and it gives each answer.
        checks = [rule.instances.constraint.copy(circuit, x)[0] for x in instances]
        checks += rule.hypotheses.constraint.copy(circuit, witness)
        for answer, x in zip(self.answers, instances, strict=True):
            budget.check()
            first, second = reader.copy(circuit, witness, x)
            checks.append(circuit.choose(answer, second, first))
        self.query.require(-circuit.all(checks))

    def fault(self, budget: Budget) -> Fault | None:
        if not self.query.solve(budget):
            return None
        rule, answers = self.rule, tuple(self.query.read(self.answers).tolist())
        *instances, witness = (np.array(self.wiring.run(answers[:t])) for t in range(len(answers) + 1))
        for t, x in enumerate(instances, 1):
            if not rule.instances.holds(x[None])[0]:
                return Fault(answers, f"round {t} asks {_shown(rule.instances, x)}, which is no instance of the class")
        named = f"the witness is {_shown(rule.hypotheses, witness)}"
        if not rule.hypotheses.holds(witness[None])[0]:
            return Fault(answers, f"{named}, which is no hypothesis of the class")
        cells = [self.cell_sets[code] for code in rule.codes(witness[None], np.array(instances), Budget())[0]]
        t = next(t for t, cell in enumerate(cells) if cell not in self.wiring.cells[answers[t]])
        asked = f"round {t + 1} asks {_shown(rule.instances, instances[t])} and answers {int(answers[t])}"
        return Fault(answers, f"{asked}, but {named}, which allows {in_order(cells[t])} there")


def _shown(side: Side, bits: Bits) -> str:
    return "a position past the list" if side.items and not side.holds(bits[None])[0] else f"{side.value(bits)!r:.200}"


def wired_tree(wiring: TreeCircuit, menu: RuleMenu, pair: Pair) -> WiredTree:
    edges = menu.node(None, {r: Node(witness=answer) for r, answer in zip(pair, (False, True), strict=True)}).edges
    answers = [(edge, bool(edge.child.witness)) for edge in edges]
    return WiredTree(wiring, menu.rule.hypotheses.value, menu.rule.instances.value, answers)


def cells_of(
    menu: RuleMenu, pair: Pair, cell_sets: Sequence[frozenset[Hashable]]
) -> list[frozenset[frozenset[Hashable]]]:
    return [frozenset(cell_sets[c] for c in members(menu.replies[r].charged)) for r in pair]
