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
from dimsolve.support.limits import Budget

MAX_SETS = 1024

Codes = NDArray[np.uint16]

_RUN_BYTES = 16 << 20


class Reader:
    """Some outputs for a hypothesis and an instance: one program, or one for each item if a side is a plain list."""

    def __init__(self, rule: "Rule", outputs: Iterable[Sequence[int]]) -> None:
        self.hypothesis_is_listed = rule.hypotheses.items is not None
        self.programs = [Subcircuit(rule.circuit, rule.inputs, literals) for literals in outputs]
        self.size = sum(program.size for program in self.programs)

    def copy(self, circuit: Circuit, h: Sequence[int], x: Sequence[int]) -> list[int]:
        inputs, position = [*h, *x], h if self.hypothesis_is_listed else x
        if len(self.programs) == 1:
            return self.programs[0].copy(circuit, inputs)
        if all(abs(bit) == TRUE for bit in position):
            return self.programs[sum((bit == TRUE) << i for i, bit in enumerate(position))].copy(circuit, inputs)
        rows = []
        for i, program in enumerate(self.programs):
            picked = circuit.all([bit if i >> place & 1 else -bit for place, bit in enumerate(position)])
            rows.append([circuit.all([picked, output]) for output in program.copy(circuit, inputs)])
        return [circuit.any(column) for column in zip(*rows, strict=True)]


class Rule:
    """`cells` are the sets of labels that occur, as positions in `labels`. A set of cells is a mask over them."""

    def __init__(
        self,
        sides: tuple[Side, Side],
        declared: tuple[Any, Any],
        labels: Sequence[Hashable],
        allows: Callable[[Any, Any, Any], Any],
    ) -> None:
        self.circuit, (self.hypotheses, self.instances) = Circuit(), sides
        self.inputs, width = self.circuit.new(sides[0].width + sides[1].width), sides[0].width
        variables = sides[0].variables(declared[0], self.inputs[:width])
        variables |= sides[1].variables(declared[1], self.inputs[width:])
        if shared := set(sides[0].names).intersection(sides[1].names):
            raise InputError(f"the hypotheses and the instances both have a variable named {min(shared)}")
        self._allows: list[list[int]] = []
        defined: list[list[int]] = []
        flags = list(map(are_flags, (sides[0].items, sides[1].items, labels)))
        for h in sides[0].items or [declared[0]]:
            for x in sides[1].items or [declared[1]]:
                item = f" for {h if sides[0].items else x!r:.60}" if sides[0].items or sides[1].items else ""
                translator, row = Translator(self.circuit, variables, ""), []
                for y in labels:
                    translator.place = f"the rule{item} at label {y!r}"
                    row.append(translator.condition(call(translator.place, allows, h, x, y, flags=flags)))
                self._allows.append([condition.holds for condition in row])
                defined.append([self.circuit.all(condition.defined for condition in row)])
        self._check_defined(defined)
        self.cells, self.examples = self._find_cells(len(labels))
        places = range(max(1, (len(self.cells) - 1).bit_length()))
        self.code_reader = self.reader(
            [sum(1 << c for c in range(len(self.cells)) if c >> place & 1) for place in places]
        )

    def reader(self, masks: Sequence[int]) -> Reader:
        """For each mask, whether the cell is in it."""
        unions = [condition_for(self.cells, mask, len(self._allows[0])) for mask in masks]
        return Reader(self, ([meets(self.circuit, allows, union) for union in unions] for allows in self._allows))

    def codes(self, hypotheses: Bits, instances: Bits, budget: Budget) -> Codes:
        """The table of cells, as positions in `cells`."""
        programs = self.code_reader.programs
        if len(programs) == 1:
            return _run(programs[0], hypotheses, instances, budget)
        codes = np.empty((len(hypotheses), len(instances)), np.uint16)
        if self.code_reader.hypothesis_is_listed:
            for i, h in enumerate(hypotheses):
                program = programs[self.hypotheses.integers(h)[0]]
                codes[i] = _run(program, instances, h[None], budget, swapped=True)[:, 0]
        else:
            for i, x in enumerate(instances):
                codes[:, i] = _run(programs[self.instances.integers(x)[0]], hypotheses, x[None], budget)[:, 0]
        return codes

    def _check_defined(self, defined: list[list[int]]) -> None:
        """Prove that no cell of the class is one at which Python would raise an error."""
        if all(literals == [TRUE] for literals in defined):
            return
        query = Query()
        h, x = self.hypotheses.new(query), self.instances.new(query)
        if query.solve(Budget(), [-Reader(self, defined).copy(query.circuit, h, x)[0]]):
            raise InputError(f"the rule for {self._place(query, h, x)} {UNDEFINED}")

    def _place(self, query: Query, h: Sequence[int], x: Sequence[int]) -> str:
        """Name the cell of the solver's last solution."""
        hypothesis, instance = self.hypotheses.value(query.read(h)), self.instances.value(query.read(x))
        return f"hypothesis {hypothesis!r:.200} at instance {instance!r:.200}"

    def _find_cells(self, labels: int) -> tuple[list[tuple[int, ...]], list[str]]:
        """Let the solver list the cells, each with a place where it occurs."""
        query = Query()
        h, x, allowed = self.hypotheses.new(query), self.instances.new(query), query.circuit.new(labels)
        for given, literal in zip(allowed, Reader(self, self._allows).copy(query.circuit, h, x), strict=True):
            query.require(-query.circuit.xor(given, literal))
        found = {}
        for cell in islice(query.solutions(allowed, Budget()), MAX_SETS + 1):
            place = self._place(query, h, x)
            if not cell.any():
                raise InputError(f"the rule allows no label for {place}; every cell needs a correct label")
            found[tuple(np.flatnonzero(cell).tolist())] = place
        if len(found) > MAX_SETS:
            raise InputError(f"the rule gives more than the limit of {MAX_SETS:,} distinct sets of labels")
        return sorted(found), [found[cell] for cell in sorted(found)]


def _run(program: Subcircuit, many: Bits, few: Bits, budget: Budget, swapped: bool = False) -> Codes:
    """Run on every pair of a row of `many` and a row of `few`. The first are the hypotheses, unless `swapped`."""
    codes = np.zeros((len(few), len(many)), np.uint16)
    room = max(1, _RUN_BYTES // (len(program.steps) + many.shape[1] + few.shape[1]))
    for top in range(0, len(many), 8 * room):
        rows = many[top : top + 8 * room]
        packed = np.packbits(rows.T, axis=1)
        size = packed.shape[1]
        for left in range(0, len(few), room // size):
            budget.check()
            columns = few[left : left + room // size]
            planes = [np.tile(packed, len(columns)), np.repeat(columns.T * np.uint8(255), size, axis=1)]
            outputs = program.run(np.concatenate(planes[::-1] if swapped else planes))
            bits = np.unpackbits(outputs.reshape(-1, len(columns), size), axis=2, count=len(rows))
            block = codes[left : left + len(columns), top : top + len(rows)]
            for place, plane in enumerate(bits):
                block |= plane.astype(np.uint16) << place
    return codes.T
