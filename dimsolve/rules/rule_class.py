"""A hypothesis class given by variables, constraints and a rule."""

import copy
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Self

import numpy as np

from dimsolve.classes.hypothesis_class import Family, GivenByRule, HypothesisClass, as_family
from dimsolve.classes.table import MAX_CELLS, check_size, first_cell, in_order, listed
from dimsolve.classes.tree_circuit import Fault, TreeCircuit
from dimsolve.encodings.circuit import TRUE, Circuit
from dimsolve.rules.calling import call
from dimsolve.rules.domain import Side, has_variables
from dimsolve.rules.python_ints import are_flags
from dimsolve.rules.rule import CellCodes, Rule
from dimsolve.rules.translate import UNDEFINED, Translator, private_copy
from dimsolve.rules.wired import PathCheck
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer, default_memory

MAX_LABELS = 64


class RuleClass(GivenByRule):
    """A class in which hypothesis h allows label y at instance x when `rule(h, x, y)` holds.

    `hypotheses` and `instances` are each a CPMpy variable, an array of them, a tuple of these, or a plain list of
    hashable values. The rule gets each side as it was declared (or one item of a plain list) and one of `labels`, and
    returns a CPMpy condition. `hypothesis_constraints` and `instance_constraints` are functions that take their side
    and return a condition or a list of conditions. `family` is the default for SLdim.

    Each operation in these functions means what it does in Python, or is refused.

    A hypothesis or an instance comes back as integers in tuples, nested like its variables.

    >>> import cpmpy as cp
    >>> from dimsolve import solve_dimension
    >>> H = RuleClass(
    ...     hypotheses=cp.boolvar(shape=16),
    ...     instances=cp.boolvar(shape=16),
    ...     labels=[0, 1],
    ...     rule=lambda h, x, y: cp.any(h & x) == y,
    ...     hypothesis_constraints=lambda h: cp.sum(h) == 2,
    ... )
    >>> solve_dimension(H, "Ldim").value
    6
    """

    def __init__(
        self,
        hypotheses: Any,
        instances: Any,
        labels: Iterable[Hashable],
        rule: Callable[[Any, Any, Any], Any],
        *,
        hypothesis_constraints: Any = None,
        instance_constraints: Any = None,
        family: Iterable[Iterable[Hashable]] | None = None,
    ) -> None:
        given = listed(labels, "labels", MAX_LABELS)
        if not given:
            raise InputError("the class has no labels")
        self.labels = HypothesisClass([given[:1]], labels=given).labels
        if any(isinstance(label, frozenset) for label in self.labels):
            raise InputError("a label cannot be a set; let the rule allow each of its members")
        if not callable(rule):
            raise InputError(f"the rule must be a function of (h, x, y), not {rule!r:.60}")
        self.family: Family | None = None if family is None else as_family(family)
        if has_variables(hypotheses):
            hypotheses = private_copy(hypotheses)
        if has_variables(instances):
            instances = private_copy(instances)
        self._hypotheses = Side(hypotheses, hypothesis_constraints, "hypothesis", "hypotheses")
        self._instances = Side(instances, instance_constraints, "instance", "instances")
        self._rule: Rule | HypothesisClass
        if self._hypotheses.items and self._instances.items:
            self._rule = self._tabulate(rule, self._hypotheses.items, self._instances.items)
        else:
            self._rule = Rule(self._hypotheses, self._instances, (hypotheses, instances), self.labels, rule)
        self.cell_sets = list(self._rule.cell_sets)
        self._names = self._hypotheses.items

    def allowed(self, hypothesis: Any, instance: Any) -> frozenset[Hashable]:
        """Return the labels that the hypothesis allows at the instance."""
        return self.cell_sets[self._codes([hypothesis], [instance]).item()]

    def to_table(self) -> HypothesisClass:
        """Return the whole class as a table, if it is within a table's limits of size. Equal rows are kept."""
        return self._whole_table(Timer())

    def with_family(self, family: Iterable[Iterable[Hashable]]) -> Self:
        """Return the same class with another family."""
        other = copy.copy(self)
        other.family = as_family(family)
        if not isinstance(self._rule, Rule):
            other._rule = self._rule.with_family(other.family)
        return other

    def confirm(self, sub_table: HypothesisClass) -> None:
        """Raise `InputError` unless the table's hypotheses and instances are the class's, with the rule's cells."""
        if missing := set(self.labels).difference(sub_table.labels):
            raise InputError(f"the table lacks the label {in_order(missing)[0]!r}, which a learner may predict")
        names, instances = sub_table.names, sub_table.instances
        codes = self._codes(names, instances)
        cells = self.cell_sets
        their_codes = {cell: code for code, cell in enumerate(sub_table.cell_sets)}
        as_theirs = np.array([their_codes.get(cell, -1) for cell in cells], np.int32)
        wrong = as_theirs[codes] != sub_table.table.codes
        if wrong.any():
            h, x = first_cell(wrong)
            raise InputError(
                f"hypothesis {names[h]!r:.200} allows {in_order(cells[codes[h, x]])} at instance {instances[x]!r:.200} "
                f"by the rule, but {in_order(sub_table.allowed(names[h], instances[x]))} in the table"
            )

    def _ranges(self) -> dict[str, list[tuple[int, int]]]:
        return {"hypotheses": self._hypotheses.ranges, "instances": self._instances.ranges}

    def _translation(self) -> object:
        if not isinstance(self._rule, Rule):
            return self._rule.table.codes.tolist()
        parts = [self._hypotheses.constraint, self._instances.constraint, *self._rule.code_reader.subcircuits]
        return self._ranges(), [(part.reads, part.steps, part.outputs) for part in parts]

    def _rule_for_wiring(self) -> Rule:
        """Return the translated rule, or refuse a class that has none."""
        if not isinstance(self._rule, Rule):
            raise InputError("two plain lists make a table, which has no wired trees; use H.to_table()")
        return self._rule

    def _fault(self, tree: TreeCircuit, timer: Timer) -> Fault | None:
        return PathCheck(self._rule_for_wiring(), tree, timer, memory=default_memory()).fault(timer)

    def _first_set(self) -> str:
        rule = self._rule
        if not isinstance(rule, Rule):
            return rule._first_set()
        place = next(place for cell, place in zip(rule.cells, rule.examples, strict=True) if len(cell) > 1)
        return f"the rule allows several for {place}"

    def _codes(self, hypotheses: Sequence[Any], instances: Sequence[Any]) -> CellCodes:
        """Return the cells of hypotheses and instances that are written in the user's terms, or refuse them."""
        rows, columns = self._hypotheses.rows(hypotheses), self._instances.rows(instances)
        rule = self._rule
        if isinstance(rule, Rule):
            return rule.codes(rows, columns, Timer())
        chosen = np.ix_([rule.row_of(h) for h in hypotheses], [rule.column_of(x) for x in instances])
        return rule.table.codes[chosen].astype(np.uint16)

    def _sub_table(self, hypotheses: Sequence[Hashable], instances: Sequence[Hashable]) -> HypothesisClass:
        instances = instances or [self._instances.value(self._instances.example)]
        if len(hypotheses) * len(instances) > MAX_CELLS:
            raise InputError(
                f"the tree uses {len(hypotheses):,} hypotheses and {len(instances):,} instances, too many for a table; "
                "solve with a lower horizon to certify a smaller bound"
            )
        return self._table(self._codes(hypotheses, instances), hypotheses, instances)

    def _whole_table(self, timer: Timer) -> HypothesisClass:
        if not isinstance(self._rule, Rule):
            return self._rule
        check_size(self._hypotheses.measure(timer), self._instances.measure(timer))
        rows, columns = self._hypotheses.members(timer), self._instances.members(timer)
        names = [self._hypotheses.value(h) for h in rows]
        instances = [self._instances.value(x) for x in columns]
        return self._table(self._rule.codes(rows, columns, timer), names, instances)

    def _table(self, codes: CellCodes, names: Sequence[Hashable], instances: Sequence[Hashable]) -> HypothesisClass:
        options = {"names": names, "instances": instances, "labels": self.labels, "family": self.family}
        return HypothesisClass._from_codes(codes, self.cell_sets, **options)

    def _tabulate(
        self, rule: Callable[[Any, Any, Any], Any], hypotheses: Sequence[Hashable], instances: Sequence[Hashable]
    ) -> HypothesisClass:
        """Return the table of two plain lists, in which there is nothing for a solver to choose."""
        flags = list(map(are_flags, (hypotheses, instances, self.labels)))

        def cell(h: Hashable, x: Hashable) -> frozenset[Hashable]:
            place = f"the rule for {h!r:.60} at {x!r:.60}"
            translator = Translator(Circuit(), {}, place)
            conditions = {y: translator.condition(call(place, rule, h, x, y, flags=flags)) for y in self.labels}
            if any(condition.defined != TRUE for condition in conditions.values()):
                raise InputError(f"{place} {UNDEFINED}")
            return frozenset(y for y, condition in conditions.items() if condition.holds == TRUE)

        return HypothesisClass.from_function(cell, hypotheses, instances, labels=self.labels, family=self.family)

    def __repr__(self) -> str:
        kind = "multi-label" if self.is_multi_label else "single-label"
        return f"<RuleClass, {kind}: {self._hypotheses}, {self._instances}, {len(self.labels)} labels>"
