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
from dimsolve.rules.menu import ReplyPair, RuleMenu
from dimsolve.rules.rule import Rule
from dimsolve.support.bitsets import members
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import USUAL_MEMORY, Timer

_CellSets = frozenset[frozenset[Hashable]]


def charged_cells(menu: RuleMenu, replies: ReplyPair) -> list[_CellSets]:
    """Return for each of the two replies the cells, as sets of labels, that it charges."""
    return [frozenset(menu.rule.cell_sets[c] for c in members(menu.replies[r].charged)) for r in replies]


def tree_circuit(cells: Sequence[_CellSets], circuit: Circuit, words: Sequence[Sequence[int]]) -> TreeCircuit:
    """Return the tree whose instances and witness are the `words`. The circuit's first inputs are the answers."""
    rounds = len(words) - 1
    needed = Subcircuit(circuit, range(2, 2 + rounds), [literal for word in words for literal in word])
    trimmed = Circuit()
    bits = iter(needed.copy(trimmed, trimmed.new(rounds)))
    *instances, witness = ([next(bits) for _ in word] for word in words)
    return TreeCircuit(cells, list(trimmed.gates.values()), instances, witness)


def shortened(tree: TreeCircuit, rounds: int) -> TreeCircuit:
    """Return the top of the tree, with the witnesses of the paths that go on by the first answer."""
    circuit = Circuit()
    later_answers = [FALSE] * (len(tree.instances) - rounds)
    *instances, witness = _copy(tree, circuit, [*circuit.new(rounds), *later_answers], Timer())
    return tree_circuit(tree.cells, circuit, [*instances[:rounds], witness])


def wired_tree(tree: TreeCircuit, menu: RuleMenu, replies: ReplyPair) -> WiredTree:
    """Return the tree in the user's terms."""
    # Every node has the same edges. Those of a node whose leaves are named by the answers show which is which.
    first, second = replies
    sample = menu.node(None, {first: Node(witness=False), second: Node(witness=True)})
    edges = [(edge, bool(edge.child.witness)) for edge in sample.edges]
    return WiredTree(tree, menu.rule.hypotheses.value, menu.rule.instances.value, edges)


class PathCheck:
    """One formula, which a path satisfies if the tree fails on it. A limit leaves what the solver has learnt."""

    def __init__(
        self,
        rule: Rule,
        tree: TreeCircuit,
        timer: Timer,
        engine: str = "sat",
        memory: int = USUAL_MEMORY,
        stats: Counter[str] | None = None,
    ) -> None:
        self.rule = rule
        self.tree = tree
        self.query = Query(engine, stats=stats)
        reader = rule.reader([sum(1 << rule.cell_sets.index(cell) for cell in cells) for cells in tree.cells])
        if len(tree.instances) * (reader.size + rule.instances.constraint.size) * BYTES_PER_OPERAND > memory:
            raise LimitReached("memory", "the formula for all paths would pass the memory limit")
        circuit = self.query.circuit
        self.answers = circuit.new(len(tree.instances))
        *instances, witness = _copy(tree, circuit, self.answers, timer)
        # What must hold: each instance is one, the witness is one, and it gives each answer.
        checks = [rule.instances.contains(circuit, x) for x in instances]
        checks.append(rule.hypotheses.contains(circuit, witness))
        for answer, x in zip(self.answers, instances, strict=True):
            timer.check()
            first, second = reader.copy(circuit, witness, x)
            checks.append(circuit.choose(answer, second, first))
        self.query.require(-circuit.all(checks))

    def fault(self, timer: Timer) -> Fault | None:
        """Return a path on which the tree fails, or None if it holds on all."""
        if not self.query.solve(timer):
            return None
        answers = tuple(self.query.read(self.answers).tolist())
        return Fault(answers, self._cause(answers))

    def _cause(self, answers: tuple[bool, ...]) -> str:
        """Say what goes wrong on a path that fails."""
        rule = self.rule
        *instances, witness = (np.array(self.tree.run(answers[:t])) for t in range(len(answers) + 1))
        for t, x in enumerate(instances, 1):
            if not _is_member(rule.instances, x):
                return f"round {t} asks {_shown(rule.instances, x)}, which is no instance of the class"
        named = f"the witness is {_shown(rule.hypotheses, witness)}"
        if not _is_member(rule.hypotheses, witness):
            return f"{named}, which is no hypothesis of the class"
        cells = [rule.cell_sets[code] for code in rule.codes(witness[None], np.array(instances), Timer())[0]]
        t = next(t for t, cell in enumerate(cells) if cell not in self.tree.cells[answers[t]])
        asked = f"round {t + 1} asks {_shown(rule.instances, instances[t])} and answers {int(answers[t])}"
        return f"{asked}, but {named}, which allows {in_order(cells[t])} there"


def _copy(tree: TreeCircuit, circuit: Circuit, answers: Sequence[int], timer: Timer) -> list[list[int]]:
    """Return the tree's instances and then its witness as literals of the circuit, given those of the answers."""
    image = [FALSE, TRUE, *answers]

    def literals(word: Sequence[int]) -> list[int]:
        timer.check()
        return [image[literal] if literal > 0 else -image[-literal] for literal in word]

    for is_xor, operands in tree.gates:
        image.append(circuit.xor(*literals(operands)) if is_xor else circuit.all(literals(operands)))
    return [literals(word) for word in (*tree.instances, tree.witness)]


def _is_member(side: Side, bits: Bits) -> bool:
    return bool(side.holds(bits[None])[0])


def _shown(side: Side, bits: Bits) -> str:
    if side.items and not _is_member(side, bits):
        return "a position past the list"
    return f"{side.value(bits)!r:.200}"
