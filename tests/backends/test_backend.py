"""The one interface to SAT and CP-SAT, as a formula grows."""

import pytest

from dimsolve.backends.backend import new_backend
from dimsolve.backends.formula import Formula
from dimsolve.support.limits import Budget


@pytest.mark.parametrize("engine", ["sat", "cpsat"])
def test_an_assumption_holds_for_one_question_and_a_clause_for_all(engine):
    formula = Formula()
    a, b = formula.new(2)
    formula.add(a, b)
    backend = new_backend(engine, formula)
    assert backend.solve(Budget(), [-a, -b]) is None
    assert backend.solve(Budget(), [-a]) == {b}
    formula.add(-b)
    assert backend.solve(Budget(), [-a]) is None
    assert backend.solve(Budget()) == {a}
