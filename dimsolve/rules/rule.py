"""The translated rule: which cell, a set of labels, a hypothesis has at an instance."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimsolve.encodings.cells import condition_for, meets
from dimsolve.encodings.circuit import TRUE, Bits, Circuit, Subcircuit
from dimsolve.encodings.solvers.query import Query
from dimsolve.rules.calling import call
from dimsolve.rules.domain import Side
from dimsolve.rules.python_ints import are_flags
from dimsolve.rules.translate import UNDEFINED, Translator
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer

MAX_SETS = 1024

CellCodes = NDArray[np.uint16]

_RUN_BYTES = 16 << 20


class RuleReader:
    """Some outputs for a hypothesis and an instance: one subcircuit, or one for each item if a side is a plain list."""

    def __init__(self, rule: "Rule", outputs: Iterable[Sequence[int]]) -> None:
        self.hypothesis_is_listed = rule.hypotheses.items is not None
        self.subcircuits = [Subcircuit(rule.circuit, rule.inputs, literals) for literals in outputs]
        self.size = sum(subcircuit.size for subcircuit in self.subcircuits)

    def copy(self, circuit: Circuit, h: Sequence[int], x: Sequence[int]) -> list[int]:
        """Return the outputs as literals of the circuit, given its literals for the bits of h and x."""
        inputs = [*h, *x]
        if len(self.subcircuits) == 1:
            return self.subcircuits[0].copy(circuit, inputs)
        position = h if self.hypothesis_is_listed else x
        if all(abs(bit) == TRUE for bit in position):
            item = sum(1 << place for place, bit in enumerate(position) if bit == TRUE)
            return self.subcircuits[item].copy(circuit, inputs)
        rows = []
        for item, subcircuit in enumerate(self.subcircuits):
            is_item = circuit.all([bit if item >> place & 1 else -bit for place, bit in enumerate(position)])
            rows.append([circuit.all([is_item, output]) for output in subcircuit.copy(circuit, inputs)])
        return [circuit.any(column) for column in zip(*rows, strict=True)]


class Rule:
    """`cells` are the sets of labels that occur, as positions in `labels`, and `cell_sets` the same as sets of labels.

    A cell's *code* is its position in those lists, and a set of cells is a mask over them. At most one of the sides is
    a plain list. `declared` is what the user's function gets for each side.
    """

    def __init__(
        self,
        hypotheses: Side,
        instances: Side,
        declared: tuple[Any, Any],
        labels: Sequence[Hashable],
        allows: Callable[[Any, Any, Any], Any],
    ) -> None:
        if shared := set(hypotheses.names).intersection(instances.names):
            raise InputError(f"the hypotheses and the instances both have a variable named {min(shared)}")
        self.hypotheses = hypotheses
        self.instances = instances
        self.circuit = Circuit()
        self.inputs = self.circuit.new(hypotheses.width + instances.width)
        conditions = self._translate(declared, labels, allows)
        self._allows = [row for row, _ in conditions]  # for each item of a plain list, a literal for each label
        self._check_defined([[defined] for _, defined in conditions])
        self.cells, self.examples = self._find_cells(len(labels))
        self.cell_sets = [frozenset(labels[y] for y in cell) for cell in self.cells]
        codes = range(len(self.cells))
        places = range(max(1, codes[-1].bit_length()))
        self.code_reader = self.reader([sum(1 << code for code in codes if code >> place & 1) for place in places])

    def reader(self, masks: Sequence[int]) -> RuleReader:
        """Return a reader whose outputs say, for each mask, whether the cell is in it."""
        conditions = [condition_for(self.cells, mask, len(self._allows[0])) for mask in masks]
        outputs = ([meets(self.circuit, allows, condition) for condition in conditions] for allows in self._allows)
        return RuleReader(self, outputs)

    def codes(self, hypotheses: Bits, instances: Bits, timer: Timer) -> CellCodes:
        """Return the table of these hypotheses' cells at these instances."""
        subcircuits = self.code_reader.subcircuits
        if len(subcircuits) == 1:
            return _run(subcircuits[0], hypotheses, instances, timer)
        codes = np.empty((len(hypotheses), len(instances)), np.uint16)
        if self.code_reader.hypothesis_is_listed:
            for i, h in enumerate(hypotheses):
                (item,) = self.hypotheses.integers(h)
                codes[i] = _run(subcircuits[item], instances, h[None], timer, swapped=True)[:, 0]
        else:
            for i, x in enumerate(instances):
                (item,) = self.instances.integers(x)
                codes[:, i] = _run(subcircuits[item], hypotheses, x[None], timer)[:, 0]
        return codes

    def _translate(
        self, declared: tuple[Any, Any], labels: Sequence[Hashable], allows: Callable[[Any, Any, Any], Any]
    ) -> list[tuple[list[int], int]]:
        """Return a literal for each label, and one that says that all are defined; once for each item of a list."""
        hypotheses, instances = self.hypotheses, self.instances
        h_variables, x_variables = declared
        variables = hypotheses.variables(h_variables, self.inputs[: hypotheses.width])
        variables |= instances.variables(x_variables, self.inputs[hypotheses.width :])
        if hypotheses.items:
            calls = [(f"the rule for {h!r:.60}", h, x_variables) for h in hypotheses.items]
        elif instances.items:
            calls = [(f"the rule for {x!r:.60}", h_variables, x) for x in instances.items]
        else:
            calls = [("the rule", h_variables, x_variables)]
        flags = [are_flags(hypotheses.items), are_flags(instances.items), are_flags(labels)]
        found = []
        for name, h, x in calls:
            translator = Translator(self.circuit, variables, name)
            row = []
            for y in labels:
                translator.place = f"{name} at label {y!r}"
                row.append(translator.condition(call(translator.place, allows, h, x, y, flags=flags)))
            found.append(([truth.holds for truth in row], self.circuit.all(truth.defined for truth in row)))
        return found

    def _check_defined(self, defined: list[list[int]]) -> None:
        """Prove that no cell of the class is one at which Python would raise an error."""
        if all(literals == [TRUE] for literals in defined):
            return
        query = Query()
        h, x = self.hypotheses.new(query), self.instances.new(query)
        (is_defined,) = RuleReader(self, defined).copy(query.circuit, h, x)
        if query.solve(Timer(), [-is_defined]):
            raise InputError(f"the rule for {self._place(query, h, x)} {UNDEFINED}")

    def _place(self, query: Query, h: Sequence[int], x: Sequence[int]) -> str:
        """Name the cell of the solver's last solution."""
        hypothesis, instance = self.hypotheses.value(query.read(h)), self.instances.value(query.read(x))
        return f"hypothesis {hypothesis!r:.200} at instance {instance!r:.200}"

    def _find_cells(self, labels: int) -> tuple[list[tuple[int, ...]], list[str]]:
        """Let the solver list the cells, each with a place where it occurs."""
        query = Query()
        h, x = self.hypotheses.new(query), self.instances.new(query)
        allowed = query.circuit.new(labels)
        for given, literal in zip(allowed, RuleReader(self, self._allows).copy(query.circuit, h, x), strict=True):
            query.require(-query.circuit.xor(given, literal))
        found = {}
        for cell in islice(query.solutions(allowed, Timer()), MAX_SETS + 1):
            place = self._place(query, h, x)
            if not cell.any():
                raise InputError(f"the rule allows no label for {place}; every cell needs a correct label")
            found[tuple(np.flatnonzero(cell).tolist())] = place
        if len(found) > MAX_SETS:
            raise InputError(f"the rule gives more than the limit of {MAX_SETS:,} distinct sets of labels")
        cells = sorted(found)
        return cells, [found[cell] for cell in cells]


def _run(subcircuit: Subcircuit, many: Bits, few: Bits, timer: Timer, swapped: bool = False) -> CellCodes:
    """Run on every pair of a row of `many` and a row of `few`. The first are the hypotheses, unless `swapped`."""
    codes = np.zeros((len(few), len(many)), np.uint16)
    # So many bytes of cases, at eight cases to a byte, are run at a time.
    room = max(1, _RUN_BYTES // (len(subcircuit.steps) + many.shape[1] + few.shape[1]))
    for top in range(0, len(many), 8 * room):
        rows = many[top : top + 8 * room]
        packed = np.packbits(rows.T, axis=1)
        size = packed.shape[1]
        for left in range(0, len(few), room // size):
            timer.check()
            columns = few[left : left + room // size]
            planes = [np.tile(packed, len(columns)), np.repeat(columns.T * np.uint8(255), size, axis=1)]
            outputs = subcircuit.run(np.concatenate(planes[::-1] if swapped else planes))
            bits = np.unpackbits(outputs.reshape(-1, len(columns), size), axis=2, count=len(rows))
            block = codes[left : left + len(columns), top : top + len(rows)]
            for place, plane in enumerate(bits):
                block |= plane.astype(np.uint16) << place
    return codes.T
