"""The formula that stands for a whole run: that it is kept, and that what it learns of one state is true of others."""

from random import Random

import pytest
from brute import minimax
from strategies import MODELS, random_problem

from dimsolve import Solver, catalog, solve_dimension
from dimsolve.games.game import State
from dimsolve.support.bitsets import members


@pytest.mark.parametrize("way", [{"engine": "sat"}, {"engine": "cpsat", "block_depth": 2}])
def test_one_formula_answers_every_question(way):
    solver = Solver(catalog.intervals(8), "Ldim", **way)
    assert (solver.dimension().value, solver.dimension(solver.H.names[::2]).value) == (4, 4)
    stats = solver.dimension(solver.H.names[:9]).stats
    assert stats["formulas"] == 1
    assert stats["solver calls"] > 5
    assert stats["conflicts"] > 0


def test_a_large_class_has_a_formula_for_each_state():
    result = solve_dimension(catalog.thresholds(300), "Ldim", engine="sat")
    assert result.value == 8
    assert result.stats["formulas"] > 100


def test_a_core_refutes_version_spaces_that_were_never_asked_about():
    memo = solve_dimension(catalog.random_multilabel(20, 5, 3, 2), "LDunknown", engine="sat")._oracle._engine.memo
    assert any(not found.within(state) for state, found in memo.items() if isinstance(found, State))


@pytest.mark.parametrize(
    "way", [{"engine": "sat"}, {"engine": "sat", "block_depth": 1}, {"engine": "cpsat", "block_depth": 2}]
)
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("horizon", [None, 3])
def test_every_widened_state_is_refuted_by_the_brute_force(way, model, horizon):
    rng, checked = Random(model), 0
    for _ in range(4):
        rows, options = random_problem(rng, model, 9, 3, 3)
        solver = Solver(rows, model, horizon=horizon, without=["relaxation"], **options, **way)
        for _ in range(6):
            offsets = [rng.randrange(2) for _ in rows] if model == "LDunknown" else None
            solver.dimension(rng.sample(range(9), rng.randint(3, 9)), offsets)
        engine = solver._oracle._engine
        for state in {found for found in (engine.memo.values() if engine else ()) if isinstance(found, State)}:
            offsets = {h: j for j, level in enumerate(state.levels) for h in members(level)}
            given = list(offsets.values()) if model == "LDunknown" else None
            assert (
                minimax([rows[h] for h in offsets], model, offsets=given, horizon=state.rounds, **options) < state.depth
            )
            checked += 1
    assert checked
