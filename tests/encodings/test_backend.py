"""The one interface to SAT and CP-SAT, as a formula grows."""

from collections import Counter
from itertools import product
from random import Random

import pytest

from dimsolve.encodings.formula import Count, Formula
from dimsolve.encodings.solvers.choice import new_backend
from dimsolve.support.limits import Timer

every_solver = pytest.mark.parametrize(("engine", "short_calls"), [("sat", False), ("sat", True), ("cpsat", False)])


@every_solver
def test_an_assumption_holds_for_one_question_and_a_clause_for_all(engine, short_calls):
    formula, stats = Formula(), Counter()
    a, b = formula.new(2)
    formula.add(a, b)
    backend = new_backend(engine, formula, 1, stats, short_calls)
    assert backend.solve(Timer(), [-a, -b]) is None
    assert backend.solve(Timer(), [-a]) == {-a, b}
    formula.add(-b)
    assert backend.solve(Timer(), [-a]) is None
    assert backend.solve(Timer()) == {a, -b}
    assert (stats["formulas"], stats["solver calls"]) == (1, 4)


@every_solver
@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 10))])
def test_counts_and_choices_match_trying_every_assignment(engine, short_calls, seed):
    rng, size, guards = Random(seed), 7, 2

    def literals(count):
        return [rng.choice((v, -v)) for v in rng.sample(range(1, size + 1), count)]

    for _ in range(3 if engine == "cpsat" else 30):
        formula = Formula()
        variables = formula.new(size + guards)
        backend = new_backend(engine, formula, short_calls=short_calls)
        formula.clauses += [(v, -v, v % size + 1) for v in variables]
        models = [set(signs) for signs in product(*((v, -v) for v in variables))]
        for _ in range(8):
            terms = literals(rng.randint(0, size))
            if rng.random() < 0.7:
                count = Count(
                    rng.choice(variables[size:]), terms, [rng.randint(1, 4) for _ in terms], rng.randint(1, 9)
                )
                formula.counts.append(count)
                weights = dict(zip(terms, count.weights, strict=True))
                models = [m for m in models if -count.guard in m or sum(weights.get(v, 0) for v in m) >= count.bound]
            elif rng.random() < 0.5:
                formula.at_most_one.append(terms)
                models = [m for m in models if len(m.intersection(terms)) <= 1]
            else:
                formula.add(*(terms := literals(rng.randint(1, 3))))
                models = [m for m in models if m.intersection(terms)]
            for _ in range(3):
                assumptions = [*literals(rng.randint(0, 4)), *rng.sample(variables[size:], rng.randint(0, guards))]
                found = backend.solve(Timer(), assumptions)
                if found is None:
                    assert not any(set(assumptions) <= m for m in models)
                else:
                    assert set(assumptions) <= found
                    assert any(all((v in found) == (v in m) for v in variables) for m in models)
