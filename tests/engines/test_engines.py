"""One conformance suite for every engine: values and trees against the brute force."""

from math import inf
from random import Random

import brute_rounds
import pytest
from brute import forced, minimax, parse, reference
from hypothesis import given, settings
from hypothesis import strategies as st
from own_models import KINDS, PRICED_KINDS, random_question, true_value
from strategies import MODELS, SEPARATING, chain, problems, random_problem

from dimsolve import InputError, Solver, catalog, solve_dimension

SLOW = pytest.mark.slow

# Without the relaxation, an offset game gets the offset game's formula for its trees too.
ENGINES = {
    "search": {"engine": "search"},
    "sat": {"engine": "sat"},
    "sat-direct": {"engine": "sat", "block_depth": 1, "without": ["dominance", "relaxation"]},
    "sat-two": {"engine": "sat", "block_depth": 2, "without": ["counting", "symmetry", "helly", "relaxation"]},
    "sat-three": {"engine": "sat", "block_depth": 3, "without": ["relaxation"]},
    "sat-whole": {"engine": "sat", "block_depth": "whole"},
    "cpsat": {"engine": "cpsat"},
    "cpsat-two": {"engine": "cpsat", "block_depth": 2, "without": ["relaxation"]},
    "cpsat-whole": {"engine": "cpsat", "block_depth": "whole", "threads": 1},
}


@pytest.fixture(params=ENGINES.values(), ids=ENGINES.keys(), scope="module")
def engine(request):
    return request.param


def seeds(quick, in_all):
    """The first few are for the quick loop, and the others are marked slow."""
    return [*range(quick), *(pytest.param(seed, marks=SLOW) for seed in range(quick, in_all))]


def check(rows, model, options, engine, value):
    result = solve_dimension(rows, model, **options, **engine)
    assert (result.value, result.lower, result.upper, result.exact) == (value, value, value, True)
    assert (result.stopped, result.engine) == (None, engine["engine"])
    assert forced(result.tree, rows, model, options.get("family"), options.get("offsets")) >= value
    assert result.tree.depth <= options.get("horizon", len(rows))


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
@given(data=st.data())
@settings(max_examples=60)
def test_value_and_tree_match_minimax(engine, model, data):
    rows, options = data.draw(problems(model))
    check(rows, model, options, engine, minimax(rows, model, **options))


@pytest.mark.parametrize("seed", seeds(1, 12))
@pytest.mark.parametrize("model", MODELS)
def test_blocks_that_are_shallower_than_the_tree(model, seed):
    """These classes are deep enough for the frontier of a block to be searched and cut."""
    rng = Random(f"{model} {seed}")
    if model == "LDunknown":
        rows, options = random_problem(rng, model, 9, 4, 3)
        options["offsets"] = [rng.choice([0, 0, 1]) for _ in rows]
    else:
        rows, options = random_problem(rng, model, 24, 5, 2 if model == "Ldim" else 3)
    for horizon in ({}, {"horizon": 3}):
        value = reference(rows, model, **options, **horizon)
        for way in ("sat-direct", "sat-two", "sat-three", "cpsat-two"):
            check(rows, model, options | horizon, ENGINES[way], value)


@pytest.mark.parametrize("block_depth", [1, 2, 3, "whole"])
@pytest.mark.parametrize("seed", seeds(3, 30))
def test_every_block_depth_on_lies_lists_and_users_models(seed, block_depth):
    for kind in KINDS:
        H, model, options, rows, game = question = random_question(kind, seed)
        value = true_value(question)
        if value == inf:
            continue
        try:
            result = solve_dimension(H, model, **options, block_depth=block_depth, without=["relaxation"])
        except InputError as error:
            assert block_depth != 1 and (game.lies or kind in PRICED_KINDS)
            assert "cannot count lies" in str(error) or "cannot count a budget" in str(error)
            continue
        if block_depth == "whole" and result.stopped == "memory":  # a user's game can last many rounds
            assert result.lower <= value <= result.upper
            continue
        told = (lambda y: (y, True)) if model == "LDknown" else (lambda y: y)
        assert result.value == value <= brute_rounds.forced(result.tree, rows, game, options.get("offsets"), told)
        assert result.tree.depth <= options.get("horizon", inf)


@pytest.mark.parametrize("name", ["sat", "cpsat"])
def test_the_stats_follow_the_block_depth(name):
    H = catalog.intervals(7)
    level, two, whole = (solve_dimension(H, "Ldim", engine=name, block_depth=depth) for depth in (None, 2, "whole"))
    assert level.value == two.value == whole.value == 4
    assert level.stats["formulas"] > whole.stats["formulas"] > 0
    assert whole.stats["solver calls"] == whole.stats["formulas"] and whole.stats["conflicts"] > 0
    assert two.stats["solver calls"] == two.stats["formulas"] + two.stats["cuts"]


@pytest.mark.parametrize("values", SEPARATING)
def test_separating_classes(engine, values):
    for model, value in zip(MODELS[1:4], values, strict=True):
        check(SEPARATING[values], model, {}, engine, value)


@pytest.mark.parametrize(("values", "by_horizon"), [((1, 1, 2), [0, 1, 1, 2]), ((1, 2, 3), [0, 1, 2, 2, 3])])
def test_ldunknown_is_not_capped_by_the_horizon_alone(engine, values, by_horizon):
    for horizon, value in enumerate(by_horizon):
        check(SEPARATING[values], "LDunknown", {"horizon": horizon}, engine, value)


@pytest.mark.parametrize(("offsets", "value"), [([1, 0, 0], 1), ([1, 1, 0], 1), ([1, 1, 1], 2)])
def test_offsets_on_h3(engine, offsets, value):
    check(parse("12, 02, 01"), "LDunknown", {"offsets": offsets}, engine, value)


def test_huge_offsets_cost_nothing(engine):
    big = 10**30
    check(parse("12, 02, 01, 0"), "LDunknown", {"offsets": [big, big, big, 0]}, engine, big + 1)


def test_a_tree_can_need_a_round_for_each_hypothesis(engine):
    assert [minimax(chain(5), "LDunknown", horizon=rounds) for rounds in (3, 4)] == [1, 2]
    check(chain(5), "LDunknown", {"horizon": 3}, engine, 1)
    check(chain(5), "LDunknown", {}, engine, 2)


@pytest.mark.parametrize("name", ["search", "sat", "cpsat"])
def test_a_long_chain(name):
    result = solve_dimension(chain(24), "LDunknown", engine=name)
    assert (result.value, result.tree.depth) == (2, 23)


@pytest.mark.parametrize("name", ["search", "sat", pytest.param("cpsat", marks=SLOW)])
@pytest.mark.parametrize("model", [*MODELS[:4], pytest.param("SLdim", marks=SLOW)])
def test_hundreds_of_labels(name, model):
    """Labels past the 64th decide the value: the first 150 rows differ only at the first instance."""
    rows = [[y, 0, 0] for y in range(150)] + [[y, a, b] for y in (298, 299) for a in (0, 1) for b in (0, 1)]
    options = {"family": [{y} for y in range(300)]} if model == "SLdim" else {}
    if model in MODELS[1:4]:
        rows = [[{cell, cell + 300} for cell in row] for row in rows]
    result = solve_dimension(rows, model, engine=name, **options)
    assert result.value == forced(result.tree, rows, model, options.get("family")) == 3
    assert max(len(node.edges) for node in result.tree.nodes()) == 2


@pytest.mark.parametrize("name", ["search", "sat"])
def test_a_cover_of_more_than_64_predictions(name):
    family = [set(range(70)) - {y} for y in range(70)]
    rows = [[y] for y in range(70)]
    assert solve_dimension(rows, "SLdim", family=family, horizon=1, engine=name).value == 1
    assert solve_dimension(rows, "SLdim", family=family[:-1], horizon=1, engine=name).value == 0


@pytest.mark.parametrize("model", ["LDknown", *(pytest.param(m, marks=SLOW) for m in MODELS if m != "LDknown")])
def test_one_solver_answers_for_every_version_space(engine, model):
    rng = Random(model)
    rows, options = random_problem(rng, model, 6, 3, 3)
    rows.append(rows[0])
    solver = Solver(rows, model, **options, **engine)
    for _ in range(15):
        kept = sorted(rng.sample(range(7), rng.randint(1, 7)))
        offsets = [rng.randrange(2) for _ in rows] if model == "LDunknown" else None
        value = minimax([rows[h] for h in kept], model, offsets=offsets and [offsets[h] for h in kept], **options)
        result = solver.dimension(kept, offsets)
        assert result.value == value
        assert {node.witness for node in result.tree.nodes() if node.is_leaf} <= set(kept)
        assert (solver.shatters(value, kept, offsets), solver.shatters(value + 1, kept, offsets)) == (True, False)
    assert (solver.dimension([]).value, solver.shatters(0, []), solver.shatters(-1, [])) == (-1, False, True)
