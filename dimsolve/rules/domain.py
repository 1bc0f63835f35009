"""The two sides of a class, its hypotheses and its instances. A member of either is a row of bits."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from math import prod
from numbers import Integral
from typing import Any

import numpy as np
from cpmpy.expressions.core import Expression

from dimsolve.classes.table import listed, plain_values
from dimsolve.encodings.circuit import TRUE, Bits, Circuit, Subcircuit
from dimsolve.encodings.integers import Arithmetic, Integer, binary, number
from dimsolve.encodings.solvers.query import Query
from dimsolve.rules.calling import call
from dimsolve.rules.diagram import Diagram
from dimsolve.rules.translate import UNDEFINED, Translator, is_variable, leaves
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Timer

# The nesting of the declared variables: None for one variable, and a tuple for a list or an array.
Shape = tuple["Shape", ...] | None

# Without a diagram the solver lists members one at a time.
_MOST_BY_SOLVER = 5000


class Side:
    """Integers in `ranges`, each stored as its distance from the low end. A plain list is one integer, its position.

    It keeps no CPMpy object, so it pickles. `declared` is what the user's functions get: a `private_copy`.
    """

    def __init__(self, declared: Any, constraints: Any, noun: str, plural: str) -> None:
        self.noun = noun
        self.plural = plural
        self.names: list[str] = []  # of the variables
        self.items: list[Hashable] | None = None
        self.shape: Shape = None
        if has_variables(declared):
            variables = list(leaves(declared))
            if strays := [part for part in variables if not is_variable(part)]:
                raise InputError(f"the {plural} must be CPMpy variables or plain values, not a mix: {strays[0]!r:.60}")
            self.shape = _shape(declared)
            self.ranges = [(int(variable.lb), int(variable.ub)) for variable in variables]
            self.names = [variable.name for variable in variables]
            if len(set(self.names)) < len(self.names):
                raise InputError(f"the {plural} have two variables named {max(self.names, key=self.names.count)}")
        else:
            if constraints is not None:
                raise InputError(f"the {plural} are a plain list, which takes no constraints; filter the list")
            self.items, self._positions = _items(declared, plural)
            self.ranges = [(0, len(self.items) - 1)]
        self.widths = [max(1, (high - low).bit_length()) for low, high in self.ranges]
        self.width = sum(self.widths)
        self.constraint = self._constraint(declared, constraints)
        self.count = prod(high - low + 1 for low, high in self.ranges)  # an upper bound; `measure` lowers it
        self._diagram: Diagram | None = None
        self._solved: Bits | None = None
        example = next(self._by_solver(Timer()), None)
        if example is None:
            raise InputError(f"the class has no {plural}: {noun}_constraints cannot be met")
        self.example: Bits = example

    def __str__(self) -> str:
        if self.items:
            return f"{len(self.items)} listed {self.plural}"
        return f"{self.plural} of {self.width} bits"

    def variables(self, declared: Any, bits: Sequence[int]) -> dict[int, Integer]:
        """Return the declared variables, as a `Translator` takes them, in terms of these literals."""
        if self.items is not None:
            return {}
        return dict(zip(map(id, leaves(declared)), self._terms(bits), strict=True))

    def contains(self, circuit: Circuit, bits: Sequence[int]) -> int:
        """Return the literal that says that these literals are the bits of a member."""
        (is_member,) = self.constraint.copy(circuit, bits)
        return is_member

    def new(self, query: Query) -> range:
        """Return the bits of a member that the solver chooses."""
        bits = query.circuit.new(self.width)
        query.require(self.contains(query.circuit, bits))
        return bits

    def holds(self, rows: Bits) -> Bits:
        """Return for each row whether it meets the constraints."""
        (packed,) = self.constraint.run(np.packbits(rows.T, axis=1))
        return np.unpackbits(packed, count=len(rows)).view(np.bool_)

    def integers(self, bits: Bits) -> list[int]:
        """Return the value of each variable in a row of bits."""
        packed = int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")
        found = []
        for (low, _), width in zip(self.ranges, self.widths, strict=True):
            found.append(low + (packed & ((1 << width) - 1)))
            packed >>= width
        return found

    def value(self, bits: Bits) -> Hashable:
        """Return a member as the user sees it: an item of the list, or integers nested like the variables."""
        integers = self.integers(bits)
        return _nest(self.shape, iter(integers)) if self.items is None else self.items[integers[0]]

    def rows(self, members: Sequence[Any]) -> Bits:
        """Return the bits of members that come from outside, and refuse anything else."""
        found = np.array([self._bits(member) for member in members], np.bool_)
        valid = self.holds(found)
        if not valid.all():
            raise InputError(f"{members[int(valid.argmin())]!r:.200} breaks the class's {self.noun}_constraints")
        return found

    def measure(self, timer: Timer) -> int:
        """Count the members; the count is exact unless the constraints defeat both the diagram and the solver."""
        if self._diagram is None and self._solved is None:
            orders = [self._by_variable(), self._by_place()]
            if max(self.widths) > 12:
                orders.reverse()
            for order in orders:
                try:
                    self._diagram = Diagram(self.constraint, order, timer)
                except LimitReached:
                    timer.check()
                else:
                    self.count = self._diagram.count
                    return self.count
            self._solved = np.array(list(islice(self._by_solver(timer), _MOST_BY_SOLVER + 1)))
            if len(self._solved) <= _MOST_BY_SOLVER:
                self.count = len(self._solved)
        return self.count

    def members(self, timer: Timer) -> Bits:
        """Return every member, in rising order; a plain list comes in its own."""
        self.measure(timer)
        found = np.array(list(self._by_solver(timer))) if self._diagram is None else self._diagram.members()
        return found[np.lexsort(np.packbits(found[:, self._by_variable()], axis=1).T[::-1])]

    def sample(self, size: int, random: np.random.Generator, timer: Timer) -> Bits:
        """Draw at most `size` distinct members."""
        self.measure(timer)
        if self._diagram is None:
            assert self._solved is not None
            return random.permutation(self._solved)[:size]
        drawn = self._diagram.sample(size, random)
        distinct = {row.tobytes(): i for i, row in enumerate(drawn)}
        return drawn[list(distinct.values())]

    def small(self, size: int, random: np.random.Generator) -> Bits:
        """Draw rows whose integers are near 0, where additive constants matter. They may break the constraints."""
        drawn = np.rint(random.normal(size=(size, len(self.ranges))) * np.exp2(4 * random.random((size, 1))))
        rows = []
        for row in drawn.astype(int).tolist():
            in_range = [min(max(value, low), high) for value, (low, high) in zip(row, self.ranges, strict=True)]
            rows.append(self._encode(in_range))
        return np.array(rows, np.bool_)

    def _constraint(self, declared: Any, constraints: Any) -> Subcircuit:
        """Return the circuit that says that each integer is in its range, and that the user's constraints hold."""
        circuit = Circuit()
        inputs = circuit.new(self.width)
        pairs = zip(self._terms(inputs), self.ranges, strict=True)
        valid = [Arithmetic(circuit).at_least(number(high), value) for value, (_, high) in pairs]
        if constraints is not None:
            valid.append(self._translate(constraints, declared, circuit, inputs, circuit.all(valid)))
        return Subcircuit(circuit, inputs, [circuit.all(valid)])

    def _translate(self, constraints: Any, declared: Any, circuit: Circuit, inputs: range, in_range: int) -> int:
        """Return the literal that says that the user's constraints hold."""
        place = f"{self.noun}_constraints"
        if not callable(constraints):
            raise InputError(
                f"{place} must be a function of the variables, as in lambda h: cp.sum(h) == 2; "
                "in a condition that was built beforehand, CPMpy may have silently dropped one half of an `or`"
            )
        translator = Translator(circuit, self.variables(declared, inputs), place)
        holds, defined = translator.condition(call(place, constraints, declared))
        if defined != TRUE:
            query = Query()
            bits = query.circuit.new(self.width)
            fails = Subcircuit(circuit, inputs, [circuit.all([in_range, -defined])])
            if query.solve(Timer(), fails.copy(query.circuit, bits)):
                raise InputError(f"{place} on {self.value(query.read(bits))!r:.200} {UNDEFINED}")
        return holds

    def _by_variable(self) -> list[int]:
        """Return the bits of one variable after another, each from its highest. That order suits sums."""
        places = [(i, -place) for i, width in enumerate(self.widths) for place in range(width)]
        return sorted(range(self.width), key=places.__getitem__)

    def _by_place(self) -> list[int]:
        """Return the highest bits of all variables first. That order suits wide comparisons."""
        places = [(-place, i) for i, width in enumerate(self.widths) for place in range(width)]
        return sorted(range(self.width), key=places.__getitem__)

    def _terms(self, bits: Sequence[int]) -> list[Integer]:
        """Return each variable as a number on these literals."""
        rest = iter(bits)
        fields = zip(self.ranges, self.widths, strict=True)
        return [binary(list(islice(rest, width)), low) for (low, _), width in fields]

    def _encode(self, integers: Sequence[int]) -> list[int]:
        fields = zip(integers, self.ranges, self.widths, strict=True)
        return [(value - low) >> place & 1 for value, (low, _), width in fields for place in range(width)]

    def _by_solver(self, timer: Timer) -> Iterator[Bits]:
        query = Query()
        return query.solutions(self.new(query), timer)

    def _bits(self, member: Any) -> list[int]:
        try:
            integers = list(_flatten(self.shape, member)) if self.items is None else [self._positions[member]]
            if all(low <= value <= high for value, (low, high) in zip(integers, self.ranges, strict=True)):
                return self._encode(integers)
        except (KeyError, TypeError, ValueError):
            pass
        form = "it is not in the list" if self.items else f"one is {self.value(self.example)!r:.200}"
        raise InputError(f"the class has no {self.noun} {member!r:.200}; {form}")


def has_variables(declared: Any) -> bool:
    """Return whether a side is declared by CPMpy variables, and not as a plain list."""
    return any(isinstance(part, Expression) for part in leaves(declared))


def _items(declared: Any, plural: str) -> tuple[list[Hashable], dict[Hashable, int]]:
    """Check a plain list, and return its items and the position of each."""
    if isinstance(declared, dict | set | frozenset):
        raise InputError(f"the {plural} must be CPMpy variables, or a list or a tuple, not a {type(declared).__name__}")
    items = plain_values(listed(declared, plural, 1 << 20))
    if not items:
        raise InputError(f"the class has no {plural}")
    try:
        positions = {item: i for i, item in enumerate(items)}
    except TypeError as error:
        raise InputError(f"listed {plural} must be hashable, such as tuples: {error}") from None
    if len(positions) < len(items):
        repeat = next(item for i, item in enumerate(items) if positions[item] != i)
        raise InputError(f"{plural} must be distinct, but {repeat!r:.60} repeats")
    return items, positions


def _shape(declared: Any) -> Shape:
    return tuple(map(_shape, declared)) if isinstance(declared, list | tuple | np.ndarray) else None


def _nest(shape: Shape, integers: Iterator[int]) -> Hashable:
    return next(integers) if shape is None else tuple([_nest(part, integers) for part in shape])


def _flatten(shape: Shape, member: Any) -> Iterator[int]:
    """Yield the integers of a member. One that is not nested like the variables raises TypeError or ValueError."""
    if shape is None and isinstance(member, Integral | np.bool_):
        yield int(member)
    elif shape is not None and isinstance(member, list | tuple | np.ndarray):
        for part, entry in zip(shape, member, strict=True):
            yield from _flatten(part, entry)
    else:
        raise TypeError
